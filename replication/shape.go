package replication

import (
	"slices"
	"strconv"
	"strings"

	"repprof/internal/codec"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// A cell holds the value of one handle. The zero cell is the zero of any type.
//
// Numbers and GUIDs are in n. Text, vectors, rotators, movement, tag lists and
// the bytes of a struct that has a length are in x. So are the cells of a net_serialize struct, and of an array, whose
// count is in n; those slices are never changed once made.
type cell struct {
	n uint64
	x any
}

// A form is the way in which a shape is made of others.
type form uint8

const (
	scalar  form = iota
	record       // fields, side by side: a class, a flattened struct or parameters
	static       // count times elem, side by side
	packed       // a net_serialize struct: one cell that holds the record elem
	dynamic      // a plain array or a list: one cell that holds any number of elem
	custom       // a fast array or other custom delta, whose cells stay empty
)

// A shape lays a type out in cells, one for each handle.
type shape struct {
	form   form
	name   string
	t      *schema.Type // of what has one cell
	codec  *codec.Codec
	format *codec.Format
	fields []field
	elem   *shape
	count  int      // of a static array
	limit  int      // max_items or max_length, or 0
	leaves []*shape // by cell
	refs   bool     // it can hold an object reference
}

// A field is a member at its place in a record.
type field struct {
	*schema.Member
	shape  *shape
	offset int
}

func (s *shape) width() int { return len(s.leaves) }

func (f *field) cells(record []cell) []cell { return record[f.offset : f.offset+f.shape.width()] }

// eachMember visits the members of a net_serialize struct in order, and says whether
// each is written at all. That depends on the cells as the visits leave them.
func (s *shape) eachMember(record []cell, visit func(f *field, cells []cell, sent bool)) {
	tested := make([]uint64, 0, 32)
	for i := range s.elem.fields {
		f, m := &s.elem.fields[i], &s.codec.Members[i]
		visit(f, f.cells(record), m.Times(tested) > 0)
		if m.Tested {
			tested = append(tested, record[f.offset].n)
		}
	}
}

// byElement reports whether an update of s holds only the elements that changed.
func (s *shape) byElement() bool { return s.form == dynamic && s.t.Kind == schema.Array }

// maxCount is the most elements that a plain array or a list can hold.
func (s *shape) maxCount() int { return int(min(s.codec.Count.MaxCount(), wire.MaxArrayCount)) }

// hasLength reports whether s is a struct that has a length. As in the engine, its
// content is the game's to write and read: here it is bytes.
func (s *shape) hasLength() bool { return s.form == scalar && s.t.Kind == schema.Composite }

// A shaper makes the shapes of one class, whose settings decide how movement is written.
type shaper struct{ format codec.Format }

func (b *shaper) record(name string, members []*schema.Member) *shape {
	s := &shape{form: record, name: name}
	for _, m := range members {
		f := field{Member: m, shape: b.member(m), offset: s.width()}
		s.fields = append(s.fields, f)
		s.leaves = append(s.leaves, f.shape.leaves...)
		s.refs = s.refs || f.shape.refs
	}
	return s
}

func (b *shaper) member(m *schema.Member) *shape {
	one := b.of(m.Type)
	switch one.form {
	case scalar:
		one.limit = m.MaxLength
	case dynamic:
		one.limit = m.MaxItems
	case custom:
		one.leaves = slices.Repeat(one.leaves, m.Reserved)
	}
	if m.Count <= 1 {
		return one
	}
	name := one.name + "[" + strconv.Itoa(m.Count) + "]"
	return &shape{form: static, name: name, elem: one, count: m.Count, refs: one.refs, leaves: slices.Repeat(one.leaves, m.Count)}
}

func (b *shaper) of(t *schema.Type) *shape {
	s := &shape{name: t.Name, t: t, codec: codec.Of(t), format: &b.format, refs: t.Kind == schema.Object}
	switch t.Kind {
	case schema.Composite:
		if s.codec.Count != nil {
			break
		}
		members := b.record(t.Name, t.Struct.Members)
		if !t.Struct.NetSerialize {
			return members
		}
		s.form, s.elem = packed, members
	case schema.Array, schema.List:
		s.form, s.elem = dynamic, b.of(t.Elem)
	case schema.FastArray:
		s.form, s.elem = custom, b.of(t.Elem)
	case schema.Delta:
		s.form = custom
	}
	s.refs = s.refs || s.elem != nil && s.elem.refs
	s.leaves = []*shape{s}
	return s
}

func (s *shape) field(name string) *field {
	for i := range s.fields {
		if s.fields[i].Name == name {
			return &s.fields[i]
		}
	}
	return nil
}

// find follows a path such as "Stats.Ammo[2]" through flattened structs and
// static arrays. It returns nil if there is no such place.
func (s *shape) find(path string) (at *shape, offset int) {
	for step := range strings.SplitSeq(path, ".") {
		name, index, indexed := strings.Cut(step, "[")
		f := s.field(name)
		if f == nil {
			return nil, 0
		}
		s, offset = f.shape, offset+f.offset
		if indexed {
			i, err := strconv.Atoi(strings.TrimSuffix(index, "]"))
			if err != nil || i < 0 || i >= s.count {
				return nil, 0
			}
			s = s.elem
			offset += i * s.width()
		}
	}
	return s, offset
}

func (s *shape) mustFind(path string) (*shape, int) {
	at, offset := s.find(path)
	if at == nil {
		misuse("%s has no %q", s.name, path)
	}
	return at, offset
}

// inner returns the cells inside a net_serialize struct or a plain array.
func (s *shape) inner(c cell) []cell {
	cells, ok := c.x.([]cell)
	if !ok && s.form == packed {
		return make([]cell, s.elem.width())
	}
	return cells
}

// refersTo reports whether cells, which repeat the shape, hold a GUID that matches.
func (s *shape) refersTo(cells []cell, match func(guid uint64) bool) bool {
	for i, c := range cells {
		switch leaf := s.leaves[i%s.width()]; {
		case !leaf.refs:
		case leaf.form == scalar && match(c.n), leaf.form != scalar && leaf.elem.refersTo(unboxed[[]cell](c), match):
			return true
		}
	}
	return false
}

// isZero reports whether cells hold nothing but zeros, nulls and empty values.
func isZero(cells []cell) bool {
	return !slices.ContainsFunc(cells, func(c cell) bool { return c.n != 0 || c.x != nil })
}

func equal(a, b cell) bool {
	if a.n != b.n {
		return false
	}
	switch x := a.x.(type) {
	case []cell:
		y := unboxed[[]cell](b)
		return len(x) == len(y) && (len(x) == 0 || &x[0] == &y[0] || slices.EqualFunc(x, y, equal))
	case []string:
		return slices.Equal(x, unboxed[[]string](b))
	}
	return a.x == b.x
}

// packedCell makes the cell of a net_serialize struct.
func packedCell(members []cell) cell {
	if isZero(members) {
		return cell{}
	}
	return cell{x: members}
}

// arrayCell makes the cell of a plain array.
func arrayCell(count int, elements []cell) cell {
	if count == 0 {
		return cell{}
	}
	return cell{n: uint64(count), x: elements}
}

// boxed makes a cell of v, keeping the zero value as the zero cell.
func boxed[T comparable](v T) cell {
	var zero T
	if v == zero {
		return cell{}
	}
	return cell{x: v}
}

func unboxed[T any](c cell) T {
	v, _ := c.x.(T)
	return v
}
