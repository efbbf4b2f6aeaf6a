package price

import (
	"fmt"
	"slices"
	"strings"

	"repprof/internal/codec"
	"repprof/internal/names"
	"repprof/replication/schema"
)

// A mapping says how the values of a recorded type are sent as a new one.
type mapping struct {
	from, to *schema.Type
	// same is set if both give the same bits. moves is set if it holds a
	// RepMovement, whose bits also depend on the class.
	same, moves bool
	handles     int // that the new type takes

	record           // of a struct
	elem    *mapping // of an array
	inner   *mapping // where a value becomes the one member of a struct
	convert converter
}

// A record maps the members of a struct, or the parameters of an RPC.
type record struct {
	old, kept []*part // as recorded, and in their new order
	values    int     // with static arrays written out
}

// A part is one member.
type part struct {
	*mapping
	was, now *schema.Member // now is nil if it is removed
	offset   int            // of its first value in the record; -1 for the value itself
}

// A mapper makes the mappings between two schemas.
type mapper struct {
	from, to *schema.Schema
	made     map[[2]*schema.Type]*mapping
	reached  map[string]bool // the new structs that some value is sent as
}

func flattened(t *schema.Type) bool { return t.Kind == schema.Composite && !t.Struct.NetSerialize }

func repeats(t *schema.Type) bool {
	return t.Kind == schema.Array || t.Kind == schema.FastArray || t.Kind == schema.List
}

// mapping's errors call the value by name.
func (x *mapper) mapping(name string, from, to *schema.Type) (*mapping, error) {
	if m := x.made[[2]*schema.Type{from, to}]; m != nil {
		return m, nil
	}
	m := &mapping{from: from, to: to, handles: 1}
	var err error
	switch {
	case from.Kind == schema.Composite && to.Kind == schema.Composite:
		err = x.structs(m)
	case repeats(from) && repeats(to):
		err = x.arrays(name, m)
	case to.Kind == schema.Composite && len(to.Struct.Members) == 1 && to.Struct.Members[0].Count == 1:
		err = x.wrap(name, m)
	default:
		err = x.leaf(name, m)
	}
	if err != nil {
		return nil, err
	}
	x.made[[2]*schema.Type{from, to}] = m
	return m, nil
}

func (x *mapper) structs(m *mapping) (err error) {
	from, to := m.from.Struct, m.to.Struct
	x.reached[to.Name] = true
	m.record, err = x.record(to.Name, from.Members, to.Members)
	if err != nil {
		return err
	}
	m.same = from.NetSerialize == to.NetSerialize && m.record.same() && codec.Same(codec.Of(from), codec.Of(to), true)
	if flattened(m.to) {
		m.handles = 0
	}
	for _, p := range m.kept {
		m.moves = m.moves || p.moves
		if flattened(m.to) {
			m.handles += p.now.Count * p.handles
		}
	}
	if !m.same && codec.Of(from).Assumed {
		return fmt.Errorf("the layout of %s is only assumed, so its members cannot be read", from.Name)
	}
	return nil
}

func (r *record) same() bool {
	return slices.Equal(r.old, r.kept) && !slices.ContainsFunc(r.kept, func(p *part) bool { return !p.mapping.same })
}

func (x *mapper) record(owner string, from, to []*schema.Member) (r record, err error) {
	byName := make(map[string]*part, len(from))
	for _, member := range from {
		p := &part{was: member, offset: r.values}
		r.old, r.values, byName[strings.ToLower(member.Name)] = append(r.old, p), r.values+member.Count, p
	}
	for _, member := range to {
		p, name := byName[strings.ToLower(member.Name)], owner+"."+member.Name
		switch {
		case p == nil:
			return r, isNew(name, member.Name, memberNames(from))
		case p.was.Count != member.Count:
			return r, countChanges(name, p.was, member)
		}
		p.now, r.kept = member, append(r.kept, p)
		p.mapping, err = x.mapping(name, p.was.Type, member.Type)
		if err != nil {
			return r, err
		}
	}
	for _, p := range r.old {
		if p.now == nil {
			p.mapping = x.unchanged(p.was.Type)
		}
	}
	return r, nil
}

// unchanged maps a type to itself, which is how a removed member is read past.
func (x *mapper) unchanged(t *schema.Type) *mapping {
	m, _ := newMapper(x.from, x.from).mapping("", t, t) // only a difference is refused
	return m
}

func newMapper(from, to *schema.Schema) *mapper {
	return &mapper{from, to, map[[2]*schema.Type]*mapping{}, map[string]bool{}}
}

func memberNames(members []*schema.Member) (list []string) {
	for _, m := range members {
		list = append(list, m.Name)
	}
	return list
}

func isNew(subject, name string, known []string) error {
	return fmt.Errorf("%s is new, so the capture does not show its values or how often it is sent%s", subject, names.Hint(name, known))
}

func countChanges(name string, was, now *schema.Member) error {
	return fmt.Errorf("%s has %d elements and would have %d, and the capture does not show which values would move", name, was.Count, now.Count)
}

func (x *mapper) arrays(name string, m *mapping) (err error) {
	if m.from.Kind == schema.FastArray && m.to.Kind != schema.FastArray {
		return fmt.Errorf("%s is a fast array, which does not send the order of its items, and a plain array's cost depends on that order", name)
	}
	if m.from.Kind == schema.List && m.to.Kind == schema.FastArray {
		return unrelated(name, m)
	}
	m.elem, err = x.mapping(name, m.from.Elem, m.to.Elem)
	if err != nil {
		return err
	}
	m.same = m.from.Kind == m.to.Kind && m.elem.same && codec.Same(codec.Of(m.from).Count, codec.Of(m.to).Count, true)
	m.moves = m.elem.moves
	return nil
}

func (x *mapper) wrap(name string, m *mapping) (err error) {
	member := m.to.Struct.Members[0]
	x.reached[m.to.Struct.Name] = true
	m.inner, err = x.mapping(name, m.from, member.Type)
	if err != nil {
		return err
	}
	m.kept, m.moves = []*part{{m.inner, member, member, -1}}, m.inner.moves
	if flattened(m.to) {
		m.handles = m.inner.handles
	}
	return nil
}

func (x *mapper) leaf(name string, m *mapping) error {
	sameTags := tagFormat(x.from) == tagFormat(x.to)
	m.same = m.from.Kind == m.to.Kind && codec.Same(codec.Of(m.from), codec.Of(m.to), sameTags)
	m.moves = m.from.Kind == schema.RepMovement
	m.convert = converterFor(m.from, m.to, x.to.Tags)
	switch {
	case m.same || m.convert != nil:
		return nil
	case m.from.Kind == schema.Opaque || m.from.Kind == schema.Delta:
		return fmt.Errorf("%s is %s, so its values cannot be read: give its present type in a --schema file first", name, m.from.Name)
	case m.to.Kind == schema.Opaque || m.to.Kind == schema.Delta:
		return fmt.Errorf("%s would be %s, whose size is unknown", name, m.to.Name)
	case m.to.Kind == schema.Tag || m.to.Kind == schema.TagContainer:
		return fmt.Errorf("%s can be priced as a %s only from a name or a tag, and with fast tags of a known width", name, m.to.Name)
	}
	return unrelated(name, m)
}

func unrelated(name string, m *mapping) error {
	return fmt.Errorf("%s is recorded as %s, and that does not show what it would hold as %s", name, m.from.Name, m.to.Name)
}

// recorded is the mapping by which the value is read.
func (m *mapping) recorded() *mapping {
	for m.inner != nil {
		m = m.inner
	}
	return m
}
