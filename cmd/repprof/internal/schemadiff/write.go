package schemadiff

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"repprof/internal/safetext"
	"repprof/internal/screen"
	"repprof/internal/units"
)

// WriteJSON writes every change.
func (d *Diff) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(d)
}

// WriteText lists the top changes and sizes, or all for a top of 0.
func (d *Diff) WriteText(w io.Writer, top int) error {
	s := screen.For(w)
	s.Hang(screen.Faint, "old", 5, screen.Plain, d.Old)
	s.Hang(screen.Faint, "new", 5, screen.Plain, d.New)
	s.Gap()
	s.Say(screen.Strong, d.summary())
	s.Gap()
	changes, moreChanges := cut(d.Changes, top)
	for _, c := range changes {
		tone := map[Effect]screen.Tone{More: screen.Strong, Other: screen.Faint, Less: screen.Good}[c.Effect]
		s.Hang(tone, string(c.Effect), 7, screen.Plain, c.Subject+"  "+c.sentence()+bracketed(c.Source))
	}
	if moreChanges > 0 {
		s.Say(screen.Faint, fmt.Sprintf("and %s more; --top 0 lists all", units.Count(moreChanges)))
	}
	sizes, moreSizes := cut(d.Sizes, top)
	var rows []screen.Row
	for _, c := range sizes {
		rows = append(rows, screen.Row{Cells: c.cells()})
	}
	if moreSizes > 0 {
		rows = append(rows, screen.Row{Tone: screen.Faint, Cells: []string{units.Plural(moreSizes, "other")}})
	}
	if s.Gap(); len(rows) > 0 {
		s.Table([]screen.Column{{Title: sizesTitle}, {Title: "old"}, {Title: "new"}, {Title: "change"}}, rows)
	}
	s.Gap()
	for _, note := range d.notes() {
		s.Say(screen.Plain, note)
	}
	return s.Flush(w)
}

const sizesTitle = "Most bits in one update"

// A comment may hold only 65,536 characters.
const (
	markdownRows  = 100
	markdownBytes = 28_000 // of each table
)

// WriteMarkdown writes a comment for a pull request.
func (d *Diff) WriteMarkdown(w io.Writer) error {
	var b strings.Builder
	fmt.Fprintf(&b, "### repprof diff\n\n**%s**\n\n- Old: %s\n- New: %s\n", d.summary(), safetext.Markdown(d.Old), safetext.Markdown(d.New))
	var changes, sizes [][]string
	for _, c := range d.Changes {
		changes = append(changes, []string{string(c.Effect), c.Subject, c.sentence(), c.Source})
	}
	for _, c := range d.Sizes {
		sizes = append(sizes, c.cells())
	}
	writeTable(&b, "| Costs | What | Change | Where |\n|:--|:--|:--|:--|", changes)
	writeTable(&b, "| "+sizesTitle+" | old | new | change |\n|:--|--:|--:|--:|", sizes)
	for _, note := range d.notes() {
		b.WriteString("\n" + safetext.Markdown(note) + "\n")
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func writeTable(b *strings.Builder, head string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	b.WriteString("\n" + head + "\n")
	start := b.Len()
	for i, cells := range rows {
		line := "|"
		for _, cell := range cells {
			line += " " + safetext.Markdown(cell) + " |"
		}
		if i == markdownRows || b.Len()+len(line)-start > markdownBytes {
			fmt.Fprintf(b, "\nAnd %s more.\n", units.Count(len(rows)-i))
			return
		}
		b.WriteString(line + "\n")
	}
}

func cut[T any](list []T, top int) (shown []T, more int) {
	if top <= 0 || top >= len(list) {
		return list, 0
	}
	return list[:top], len(list) - top
}

func (d *Diff) summary() string {
	more, grown := 0, 0
	for _, c := range d.Changes {
		if c.Effect == More {
			more++
		}
	}
	for _, c := range d.Sizes {
		if c.Old != nil && c.growth() > 0 {
			grown++
		}
	}
	switch {
	case len(d.Changes)+len(d.Sizes) > 0:
	case d.Incomplete:
		return "No change was seen, but not everything could be compared."
	default:
		return "Nothing changes on the wire."
	}
	return fmt.Sprintf("%s on the wire, of which %s can cost more. %s grew.",
		units.Plural(len(d.Changes), "change"), units.Count(more), units.Plural(grown, "declared size"))
}

func (d *Diff) notes() []string {
	notes := slices.Clone(d.Notes)
	defaulted := func(s *Size) bool { return s != nil && s.Defaulted }
	if slices.ContainsFunc(d.Sizes, func(c SizeChange) bool { return defaulted(c.Old) || defaulted(c.New) }) {
		notes = append(notes, "A size marked * rests on the schema's defaults, and not on a bound of its own.")
	}
	return notes
}

func (c Change) sentence() string {
	switch c.Key {
	case "added", "removed":
		return fmt.Sprintf("%s %s: %s", strings.Replace(c.Kind, "rpc", "RPC", 1), c.Key, cmp.Or(c.New, c.Old))
	case "reliable":
		return c.Old + " -> " + c.New
	}
	return c.Key + ": " + c.Old + " -> " + c.New
}

func bracketed(source string) string {
	if source == "" {
		return ""
	}
	return "  (" + source + ")"
}

func (c SizeChange) cells() []string {
	change := ""
	if c.Old != nil && c.New != nil && !c.Old.Unbounded && !c.New.Unbounded {
		change = units.Signed(float64(c.growth()), units.Count[float64])
	}
	return []string{c.Subject, c.Old.text(), c.New.text(), change}
}

// text allows a nil Size.
func (s *Size) text() string {
	if s == nil {
		return units.None
	}
	text := units.Count(s.MaxBits)
	switch {
	case s.Unbounded:
		text = units.Count(s.MinBits) + " to no bound"
	case s.Defaulted:
		text += "*"
	}
	if s.Refused {
		text += ", oversize"
	}
	return text
}
