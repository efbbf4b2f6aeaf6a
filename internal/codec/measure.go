package codec

import (
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// MaxInstancedDepth bounds Instanced values within each other. A schema's own
// nesting has a limit, but what an Instanced holds is up to the wire.
const MaxInstancedDepth = 4

// Measure moves r past one value of any type, from any bit. It reports false if the
// size is unknown, and fails r if the value does not fit. It allocates nothing, and
// takes time in proportion to the bits that it reads.
func (c *Codec) Measure(r *bitio.Reader, f *Format) bool { return c.measure(c, r, f) }

// The walk looks at the table, so Go does not let the table name it.
func init() {
	for _, k := range []*Kind{Struct, List, Instanced} {
		k.measure = func(c *Codec, r *bitio.Reader, f *Format) bool { return walk{f: f}.value(c, r) }
	}
}

// Verify is Measure for bits that may be of another type. It also fails r for what
// fits, but is not as the engine writes it: a string with no final NUL, a vector
// wider than it needs, a float that is not finite.
func (c *Codec) Verify(r *bitio.Reader, f *Format) bool { return walk{f: f, verify: true}.value(c, r) }

// SoundMembers returns how many of a Struct's first members can be believed, when r
// is its content and they do not end with it. Those before one of unknown size can.
// If one fails Verify, the flag that called for it is not believed either.
func (c *Codec) SoundMembers(r *bitio.Reader, f *Format) int {
	n, _ := walk{f: f, verify: true}.members(c, r)
	if r.OK() {
		return n
	}
	slot, failed := 0, &c.Members[n]
	for i := range c.Members[:n] {
		if c.Members[i].Tested {
			slot++
			if slot == failed.When.Slot || slot == failed.Unless.Slot {
				return i
			}
		}
	}
	return n
}

// ReadCount reads the count of a List, or the length of a Struct. It fails r for
// one that is negative, or a length that passes its end.
func (c *Codec) ReadCount(r *bitio.Reader) int {
	n := c.Count.Integer(r)
	if !r.OK() || n > uint64(c.Count.MaxCount()) || c.Kind == Struct && int(n) > r.Left() {
		r.Fail()
		return 0
	}
	return int(n)
}

type walk struct {
	f         *Format
	verify    bool
	instanced int // how many it is inside
}

func (w walk) value(c *Codec, r *bitio.Reader) bool {
	switch {
	case w.verify && c.verify != nil:
		return c.verify(c, r, w.f)
	case c.Kind == List:
		return w.elements(c, r)
	case c.Kind == Instanced:
		return w.instance(r)
	case c.Kind != Struct:
		return c.measure(c, r, w.f)
	case c.Count != nil:
		r.Skip(c.ReadCount(r))
		return true
	}
	_, known := w.members(c, r)
	return known
}

// members also returns how many it got past.
func (w walk) members(c *Codec, r *bitio.Reader) (int, bool) {
	tested := make([]uint64, 0, 32)
	for i := range c.Members {
		m, value := &c.Members[i], uint64(0)
		for n := m.Times(tested); n > 0 && r.OK(); n-- {
			if m.PresenceBit && !r.Bool() {
				continue
			}
			if m.Tested {
				value = m.Peek(r)
			}
			if !w.value(m.Codec, r) {
				return i, false
			}
		}
		if !r.OK() {
			return i, true
		}
		if m.Tested {
			tested = append(tested, value)
		}
	}
	return len(c.Members), true
}

// Peek is Integer without moving on.
func (c *Codec) Peek(r *bitio.Reader) uint64 {
	if c.Bits == 1 {
		return r.Peek() & 1
	}
	start := r.Pos()
	n := c.Integer(r)
	r.Seek(start, r.End())
	return n
}

func (w walk) elements(c *Codec, r *bitio.Reader) bool {
	for count := c.ReadCount(r); count > 0 && r.OK(); count-- {
		start := r.Pos()
		if !w.value(c.Elem, r) {
			return false
		}
		if r.Pos() == start {
			break // nor do the others take any bits
		}
	}
	return true
}

func (w walk) instance(r *bitio.Reader) bool {
	guid := wire.ReadObject(r)
	if guid == wire.NullGUID || !r.OK() {
		return true
	}
	if w.f.StructOf == nil || w.instanced == MaxInstancedDepth {
		return false
	}
	w.instanced++
	body := w.f.StructOf(guid)
	return body != nil && w.value(body, r)
}
