package schema

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"repprof/internal/codec"
	"repprof/internal/safetext"
	"repprof/internal/yamlfile"
)

// A want is a member that lacks bounds, and the keys that would give them.
type want struct {
	*Member
	keys []string
}

// A wantFinder walks what a game's own classes send.
type wantFinder struct {
	*sizer
	structs map[*Struct][]want
}

// DraftBounds returns an overlay with a commented line for each max_items, max_length
// and max_bits that the game's properties and RPCs need to have a declared size, and
// how many lines that is. As it stands the overlay changes no size.
func (s *Schema) DraftBounds() (overlay []byte, wanted int) {
	f := wantFinder{s.newSizer(), map[*Struct][]want{}}
	var classes, structs boundsText
	for _, k := range s.Classes {
		if !k.Stock {
			f.writeClass(&classes, k)
		}
	}
	for _, st := range s.Structs {
		if len(f.structs[st]) == 0 {
			continue
		}
		structs.line(1, yamlfile.Scalar(st.Name)+":")
		if st.Stock {
			structs.line(2, "replace: false  # adds to the engine's own")
		}
		structs.members(2, "members", st.Name, f.structs[st])
	}
	var all boundsText
	all.line(0, "# Bounds that the sources do not give. For each one that the game keeps to, take off the\n"+
		"# first \"#\" and put the number for N. Pass this file with --schema, after the imported one.")
	all.line(0, "version: "+strconv.Itoa(fileVersion))
	if structs.wanted > 0 {
		all.WriteString("\nstructs:\n" + structs.String())
	}
	if classes.wanted > 0 {
		all.WriteString("\nclasses:\n" + classes.String())
	}
	return []byte(all.String()), structs.wanted + classes.wanted
}

func (f wantFinder) writeClass(out *boundsText, k *Class) {
	var body boundsText
	body.members(2, "properties", k.Name, f.among(k.Properties))
	first := true
	for _, r := range k.RPCs {
		params := f.among(r.Params)
		if len(params) == 0 {
			continue
		}
		if first {
			body.line(2, "rpcs:")
		}
		first = false
		body.line(3, "- name: "+yamlfile.Scalar(r.Name))
		body.members(4, "params", k.Name+"."+r.Name, params)
	}
	if body.wanted > 0 {
		out.line(1, yamlfile.Scalar(k.Name)+":")
		out.WriteString(body.String())
		out.wanted += body.wanted
	}
}

func (f wantFinder) among(members []*Member) (wants []want) {
	for _, m := range members {
		if keys := f.keys(m); len(keys) > 0 {
			wants = append(wants, want{m, keys})
		}
	}
	return wants
}

// keys returns what a member itself lacks, and notes what the struct in it does.
func (f wantFinder) keys(m *Member) (keys []string) {
	s := slotOf("", m)
	if m.MaxItems == 0 && mostItems(m.Type) >= math.MaxUint16 {
		keys = append(keys, "max_items")
	}
	for s.typ.Elem != nil {
		s = s.element()
	}
	switch st := s.typ.Struct; {
	case f.serialized(s).unbounded == "":
	case st == nil && f.isText(s.typ):
		keys = append(keys, "max_length")
	case st == nil || st.NetSerialize && isBlackBox(st):
		keys = append(keys, "max_bits")
	default:
		if _, seen := f.structs[st]; !seen {
			f.structs[st] = f.among(st.Members)
		}
	}
	return keys
}

// mostItems is what the count of an array or a list can say, or 0 for any other type.
func mostItems(t *Type) int64 {
	switch t.Kind {
	case Array, FastArray:
		return math.MaxInt32
	case List:
		return codec.Of(t).Count.MaxCount()
	}
	return 0
}

// isBlackBox reports whether a struct's size is better given where it is used: it has
// a length of its own, or is the engine's and holds whatever the game puts in it.
func isBlackBox(s *Struct) bool {
	return codec.Of(s).Count != nil || s.Stock && slices.ContainsFunc(s.Members, func(m *Member) bool {
		t := innermost(m.Type)
		return t.Kind == Instanced || t.Kind == Opaque || t.Struct != nil && isBlackBox(t.Struct)
	})
}

func innermost(t *Type) *Type {
	for t.Elem != nil {
		t = t.Elem
	}
	return t
}

type boundsText struct {
	strings.Builder
	wanted int
}

func (b *boundsText) line(level int, text string) {
	b.WriteString(strings.Repeat("  ", level) + text + "\n")
}

func (b *boundsText) members(level int, key, owner string, wants []want) {
	if len(wants) > 0 {
		b.line(level, key+":")
	}
	for _, w := range wants {
		b.line(level+1, "- name: "+yamlfile.Scalar(w.Name))
		about := strings.TrimSuffix(fmt.Sprintf("%s.%s, %s, %s", owner, w.Name, w.Type.Name, w.Source), ", ")
		for _, key := range w.keys {
			b.line(level+2, fmt.Sprintf("# %s: N  # %s", key, safetext.Line(about)))
			b.wanted++
		}
	}
}

// WithBoundsOf returns s with the bounds that it lacks taken from the members of the
// same names in other. Two versions of a game can then be compared with one overlay.
func (s *Schema) WithBoundsOf(other *Schema) *Schema {
	bounded, err := s.index.files.compile(s.index.release)
	if err != nil { // s did not come from Compile
		return s
	}
	bounded.Tags = s.Tags
	for _, st := range bounded.Structs {
		if like := other.Struct(st.Name); like != nil {
			borrowBounds(st.Members, like.Members)
		}
	}
	for _, k := range bounded.Classes {
		like := other.Class(k.Name)
		if like == nil {
			continue
		}
		borrowBounds(k.Properties, like.Properties)
		for _, r := range k.RPCs {
			i := slices.IndexFunc(like.RPCs, func(o *RPC) bool { return strings.EqualFold(o.Name, r.Name) })
			if i >= 0 {
				borrowBounds(r.Params, like.RPCs[i].Params)
			}
		}
	}
	return bounded
}

func borrowBounds(members, from []*Member) {
	byName := make(map[string]*Member, len(from))
	for _, m := range from {
		byName[strings.ToLower(m.Name)] = m
	}
	for _, m := range members {
		like := byName[strings.ToLower(m.Name)]
		if like == nil {
			continue
		}
		before := *m
		// A tag container, and a list with a narrow count, are bounded without max_items.
		if mostItems(m.Type) >= math.MaxUint16 {
			m.MaxItems = cmp.Or(m.MaxItems, like.MaxItems)
		}
		m.MaxLength, m.MaxBits = cmp.Or(m.MaxLength, like.MaxLength), cmp.Or(m.MaxBits, like.MaxBits)
		m.defaulted = m.defaulted || like.defaulted && *m != before
	}
}
