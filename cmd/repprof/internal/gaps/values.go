package gaps

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/units"
	"repprof/replication/schema"
)

// A value is what was seen of one handle whose type does not give its size.
type value struct {
	class              *span.Class
	name               string
	handle             int
	sends, least, most int
}

type valueKey struct {
	class *span.Class
	name  string
}

func (s *Survey) addValue(p *span.Packet, sp span.Span) {
	key, width := valueKey{sp.Row.Class, sp.Row.Name}, int(sp.Bits)-int(sp.Head)
	v := s.values[key]
	if v == nil {
		var r bitio.Reader
		r.Reset(p.Data, int(sp.Start), int(sp.Start+sp.Bits))
		v = &value{class: key.class, name: key.name, handle: int(r.Packed()), least: width}
		if s.values == nil {
			s.values = map[valueKey]*value{}
		}
		s.values[key] = v
	}
	v.sends, v.least, v.most = v.sends+1, min(v.least, width), max(v.most, width)
}

// learnt returns nil unless the value has always had one width or type, also after the samples.
func (v *value) learnt() *span.Learnt {
	i := slices.IndexFunc(v.class.Learnt, func(l span.Learnt) bool { return l.Handle == v.handle })
	if i < 0 || v.class.Schema == nil {
		return nil
	}
	learnt := &v.class.Learnt[i]
	isArray := v.class.Schema.Handles[v.handle-1].Type.Kind == schema.Array
	if v.least != v.most && !isArray && strings.HasPrefix(learnt.Types[0], "bits(") {
		return nil
	}
	return learnt
}

func (v *value) describe() string {
	switch learnt := v.learnt(); {
	case learnt != nil:
		return fmt.Sprintf("always %s, in %s samples", strings.Join(learnt.Types, " or "), units.Count(learnt.Samples))
	case v.least == v.most:
		return fmt.Sprintf("%s, in too few different blocks to be sure", units.Bits(v.least))
	}
	return fmt.Sprintf("%s to %s, and of no known type", units.Count(v.least), units.Bits(v.most))
}

func (s *Survey) sortedValues() []*value {
	return slices.SortedFunc(maps.Values(s.values), func(a, b *value) int {
		return cmp.Or(cmp.Compare(a.class.Name, b.class.Name), cmp.Compare(a.handle, b.handle), cmp.Compare(a.class.ID, b.class.ID))
	})
}

func writeValues(out *strings.Builder, values []*value) {
	if len(values) == 0 {
		return
	}
	width := 0
	for _, v := range values {
		width = min(max(width, len(v.class.Name)+1+len(v.name)), 64)
	}
	comment(out, "")
	comment(out, "Values of unknown size, whose ends were estimated")
	comment(out, "%11s", "sends")
	for _, v := range values {
		comment(out, "%11s  %-*s  %s", units.Count(v.sends), width, v.class.Name+"."+v.name, v.describe())
	}
}

// A declaration is an opaque member of a class or a struct, and the type that it was found to have.
type declaration struct {
	owner   string
	inClass bool
	member  *schema.Member
	typ     string // "" if its uses do not agree
	note    string
	samples int
}

// declaration returns the member that is opaque, if the value has just one and nothing else unknown.
func (v *value) declaration() (d declaration, found bool) {
	if v.class.Schema == nil || v.handle > len(v.class.Schema.Handles) {
		return d, false
	}
	h := v.class.Schema.Handles[v.handle-1]
	d.member = h.Path[len(h.Path)-1].Member
	if len(h.Path) > 1 {
		d.owner = h.Path[len(h.Path)-2].Member.Type.Struct.Name
	} else {
		owner := v.class.Schema
		for !slices.Contains(owner.Properties, d.member) {
			owner = owner.Parent
		}
		d.owner, d.inClass = owner.Name, true
	}
	form, t := "%s", h.Type
	switch {
	case t.Kind == schema.Array && t.Elem.Kind == schema.Opaque:
		form = "array<%s>"
	case t.Kind == schema.Array && t.Elem.Struct != nil && !t.Elem.Struct.NetSerialize:
		opaque := slices.DeleteFunc(slices.Clone(t.Elem.Struct.Members), func(m *schema.Member) bool { return m.Type.Kind != schema.Opaque })
		if len(opaque) != 1 {
			return d, false
		}
		d = declaration{owner: t.Elem.Struct.Name, member: opaque[0]}
	case t.Kind == schema.Composite && len(t.Struct.Members) == 1 && isPlainOpaque(t.Struct.Members[0]):
		d = declaration{owner: t.Struct.Name, member: t.Struct.Members[0]}
	case t.Kind != schema.Opaque:
		return d, false
	}
	if learnt := v.learnt(); learnt != nil {
		d.typ, d.samples = fmt.Sprintf(form, learnt.Types[0]), learnt.Samples
		if len(learnt.Types) > 1 {
			d.note = "; or " + strings.Join(learnt.Types[1:], ", ")
		}
	}
	return d, true
}

func isPlainOpaque(m *schema.Member) bool {
	return m.Type.Kind == schema.Opaque && m.Count == 1 && !m.PresenceBit
}

// declarations returns, by owner, those that every class which sent them agrees on.
func declarations(values []*value, inClass bool) map[string][]*declaration {
	var all []*declaration
	byMember, widths := map[*schema.Member]*declaration{}, map[*schema.Member][]*value{}
	for _, v := range values {
		d, found := v.declaration()
		if !found || d.inClass != inClass {
			continue
		}
		switch known := byMember[d.member]; {
		case d.typ == "":
			widths[d.member] = append(widths[d.member], v)
		case known == nil:
			byMember[d.member], all = &d, append(all, &d)
		case known.typ != d.typ:
			known.typ = ""
		default:
			known.samples = max(known.samples, d.samples)
		}
	}
	byOwner := map[string][]*declaration{}
	for _, d := range all {
		// A class that sent too few to be sure of can still contradict a width.
		differs := func(v *value) bool { return v.least != v.most || d.typ != fmt.Sprintf("bits(%d)", v.least) }
		if d.typ != "" && !(strings.HasPrefix(d.typ, "bits(") && slices.ContainsFunc(widths[d.member], differs)) {
			byOwner[d.owner] = append(byOwner[d.owner], d)
		}
	}
	return byOwner
}

// writeDeclarations writes entries of classes or structs, whose members are under that key.
func writeDeclarations(out *strings.Builder, byOwner map[string][]*declaration, key string) {
	for _, owner := range slices.Sorted(maps.Keys(byOwner)) {
		fmt.Fprintf(out, "  %s:\n    %s:\n", scalar(owner), key)
		for _, d := range byOwner[owner] {
			fmt.Fprintf(out, "      - {name: %s, type: %s}  # %s samples%s\n", scalar(d.member.Name), scalar(d.typ), units.Count(d.samples), d.note)
		}
	}
}
