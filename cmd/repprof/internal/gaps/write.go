package gaps

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"repprof/decode/span"
	"repprof/internal/safetext"
	"repprof/internal/units"
	"repprof/replication/schema"
)

const (
	maxDraftHandles = 4096
	// maxOthers is how many classes are listed whose loss no schema entry would cure.
	maxOthers = 10
)

// Write writes the gaps as comments, and the drafts as YAML, so that all of it
// can be saved as a schema file.
func (s *Survey) Write(w io.Writer) error {
	if s.isIris && s.data == 0 {
		return errors.New("the game replicates with Iris, whose properties no schema can name: repprof analyze --by actor needs none")
	}
	var out strings.Builder
	var lost int64
	for _, g := range s.classes {
		lost += g.lost
	}
	mismatches := s.sorted(func(g *gap) bool { return g.mismatch != nil })
	unknown := s.sorted((*gap).unknown)
	others := s.sorted(func(g *gap) bool { return g.lost > 0 && g.mismatch == nil && !g.unknown() && !g.class.Inferred })
	inferred, values := s.sorted(func(g *gap) bool { return g.class.Inferred }), s.sortedValues()
	if lost == 0 && len(unknown)+len(inferred)+len(values) == 0 {
		_, err := fmt.Fprintf(w, "# The schema explains all %s of game data, in %s.\n", units.Bits(s.data), classCount(len(s.classes)))
		return err
	}
	comment(&out, "%s of %s of game data (%s) are unattributed.", units.Count(lost), units.Bits(s.data), units.Percent(float64(lost)/float64(s.data)))
	if s.estimated > 0 {
		comment(&out, "%s (%s) are named by an estimate of where a value of unknown size ends.", units.Count(s.estimated), units.Percent(float64(s.estimated)/float64(s.data)))
	}
	table(&out, "Mismatches: the schema is out of date, or is for another engine", mismatches, func(g *gap) string {
		text := fmt.Sprintf("packet %d, handle or field %d: %s", g.mismatchFrame, g.mismatch.Value, g.mismatch.Text)
		if source := g.class.Schema.Source; source != "" {
			text += " (" + source + ")"
		}
		return text
	})
	table(&out, "Unknown classes", unknown, func(g *gap) string {
		switch doubt := g.doubt(); {
		case doubt != "":
			return doubt
		case g.class.Parent == "":
			return "no known class fits"
		}
		return "reads as " + g.class.Parent + g.alsoFitting(g.class.Parent)
	})
	table(&out, "Objects whose class the capture lacks, as when their channels opened before it began", inferred, func(g *gap) string {
		switch {
		case g.class.Schema == nil && len(g.class.Alternatives) > 0:
			return "could be " + either(g.class.Alternatives)
		case g.class.Name == "Actor":
			return "nothing that they sent tells more"
		}
		return "inferred" + g.alsoFitting(g.class.Name)
	})
	table(&out, "Other losses", others[:min(len(others), maxOthers)], func(g *gap) string { return explain(g.reason()) })
	if len(others) > maxOthers {
		comment(&out, "and %d more", len(others)-maxOthers)
	}
	writeValues(&out, values)
	writeEntries(&out, unknown, values)
	_, err := io.WriteString(w, out.String())
	return err
}

func (g *gap) alsoFitting(chosen string) string {
	others := slices.DeleteFunc(slices.Clone(g.fitting()), func(name string) bool { return name == chosen })
	if len(others) == 0 {
		return ""
	}
	return "; could also be " + either(others)
}

// writeEntries writes the part that is no comment: the types that were learnt, and the drafts.
func writeEntries(out *strings.Builder, unknown []*gap, values []*value) {
	structs, classes := declarations(values, false), declarations(values, true)
	if len(unknown)+len(structs)+len(classes) == 0 {
		return
	}
	out.WriteString("\n")
	if len(structs)+len(classes) > 0 {
		out.WriteString("# A type with its samples is what every one of them had. Once it is in a schema it counts as\n" +
			"# known, so check it against the serializer: a case that was never sent may be another size.\n")
	}
	if len(unknown) > 0 {
		out.WriteString("# Paste these into a schema, and put the real declarations in place of Unknown and FieldN.\n")
	}
	out.WriteString("version: 1\n")
	if len(structs) > 0 {
		out.WriteString("structs:\n")
		writeDeclarations(out, structs, "members")
	}
	if len(unknown)+len(classes) > 0 {
		out.WriteString("classes:\n")
		writeDeclarations(out, classes, "properties")
	}
	drafted := map[string]bool{}
	for name := range classes {
		drafted[strings.ToLower(name)] = true
	}
	for _, g := range unknown {
		if name := strings.ToLower(g.class.Name); !drafted[name] {
			drafted[name] = true
			g.draft(out)
		}
	}
}

func classCount(n int) string {
	if n == 1 {
		return "1 class"
	}
	return units.Count(n) + " classes"
}

func comment(out *strings.Builder, format string, args ...any) {
	fmt.Fprintln(out, strings.TrimRight("# "+safetext.Line(fmt.Sprintf(format, args...)), " "))
}

func table(out *strings.Builder, title string, gaps []*gap, detail func(*gap) string) {
	if len(gaps) == 0 {
		return
	}
	width := 0
	for _, g := range gaps {
		width = min(max(width, len(g.class.Name)), 48)
	}
	comment(out, "")
	comment(out, "%s", title)
	comment(out, "%11s  %11s", "bits lost", "of")
	for _, g := range gaps {
		comment(out, "%11s  %11s  %-*s  %s", units.Count(g.lost), units.Count(g.bits), width, g.class.Name, detail(g))
	}
}

func explain(reason string) string {
	switch reason {
	case span.ReasonOpaque:
		return reason + ": describe its serializer, or give the width of fast tags"
	case span.ReasonNotOpened:
		return reason + ": capture from before the client connects"
	}
	return reason
}

// draft writes an entry under which the class reads as well as it did by inference.
func (g *gap) draft(out *strings.Builder) {
	if doubt := g.doubt(); doubt != "" {
		out.WriteString("  ")
		comment(out, "%s has no draft, since its parent is in doubt: it %s.", scalar(g.class.Name), doubt)
		return
	}
	var keys []string
	var parent schema.Class
	if known := g.in.Class(g.class.Parent); known != nil {
		parent = *known
	} else if g.class.Actor {
		parent = *g.in.Class("Actor")
	}
	// An object that is named after a known class only needs to be listed under it.
	if known := g.in.Class(g.class.Name); known != nil {
		parent = *known
	} else if parent.Name != "" {
		keys = append(keys, "parent: "+scalar(parent.Name))
	}
	if g.class.Instance {
		keys = append(keys, fmt.Sprintf("instances: [%s, %s]", scalar(g.class.Name), scalar(g.class.Name+"_*")))
	}
	if m := g.movement; m != nil && m.ShortRotation != parent.Movement.ShortRotation {
		keys = append(keys, "movement: {rotation: "+map[bool]string{true: "short", false: "byte"}[m.ShortRotation]+"}")
	}
	fields := len(parent.Fields)
	if more := g.handle - len(parent.Handles); more > 0 {
		keys = append(keys, "properties:", fmt.Sprintf("  - {name: Unknown, type: opaque, count: %d}  # handles %d to %d at least", more, len(parent.Handles)+1, g.handle))
		fields++
	}
	if g.fields > fields {
		keys = append(keys, "rpcs:  # or fast arrays")
		for i := fields; i < g.fields; i++ {
			keys = append(keys, fmt.Sprintf("  - {name: Field%03d}", i))
		}
	}
	// Without its number of fields, declaring the class would only turn it into a mismatch.
	off := ""
	if g.unreadFields {
		off = "# "
		fmt.Fprintf(out, "  # This one has RPCs or fast arrays, and needs all its declarations.\n")
	}
	if len(keys) == 0 {
		fmt.Fprintf(out, "  %s%s: {}\n", off, scalar(g.class.Name))
		return
	}
	fmt.Fprintf(out, "  %s%s:\n", off, scalar(g.class.Name))
	for _, key := range keys {
		fmt.Fprintf(out, "  %s  %s\n", off, key)
	}
}

var (
	bareWord  = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	yamlWords = regexp.MustCompile(`(?i)^(null|true|false|yes|no|on|off|y|n)$`)
)

// scalar writes a name from the wire so that it stays one string in YAML.
func scalar(name string) string {
	if bareWord.MatchString(name) && !yamlWords.MatchString(name) {
		return name
	}
	return strconv.Quote(name)
}
