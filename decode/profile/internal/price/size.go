package price

import (
	"repprof/internal/bitio"
	"repprof/internal/codec"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// endBits is the handle 0 that ends a stream.
const endBits = 8

// A send is one handle with its value.
type send struct{ handle, bits int }

// A sizer measures values in their new form.
type sizer struct {
	format *codec.Format
	update update
	// all sends every value, and not only those that are due.
	all bool
	// assumed is set once a value that the capture lacks was taken to be zero, and its size depends on that.
	assumed bool
	sends   []send
	scratch bitio.Writer
}

// at returns the value of a member. One that was never sent is zero.
func (v *value) at(p *part, index int) *value {
	switch {
	case p.offset < 0:
		return v
	case len(v.parts) == 0:
		return new(value)
	}
	return &v.parts[p.offset+index]
}

// delta adds the sends of what is due in a value whose first handle is given.
func (s *sizer) delta(m *mapping, v *value, handle int) {
	switch {
	case v.due != s.update && !s.all:
	case flattened(m.to):
		for _, p := range m.kept {
			for i := range p.now.Count {
				s.delta(p.mapping, v.at(p, i), handle)
				handle += p.handles
			}
		}
	case m.to.Kind == schema.Array:
		bits := bitio.PackedLen(uint64(handle)) + wire.ArrayCountBits + endBits
		for i := range v.parts {
			bits += s.stream(m.elem, &v.parts[i], 1+i*m.elem.handles)
		}
		s.sends = append(s.sends, send{handle, bits})
	default:
		bits := bitio.PackedLen(uint64(handle)) + s.whole(m, v)
		s.sends = append(s.sends, send{handle, bits})
	}
}

// stream is the sum of what delta would add.
func (s *sizer) stream(m *mapping, v *value, handle int) (bits int) {
	first := len(s.sends)
	s.delta(m, v, handle)
	for _, one := range s.sends[first:] {
		bits += one.bits
	}
	s.sends = s.sends[:first]
	return bits
}

func (s *sizer) whole(m *mapping, v *value) (bits int) {
	c := codec.Of(m.to)
	switch {
	case v.known && m.inner == nil:
		return int(v.bits)
	case m.to.Kind == schema.Composite:
		bits = s.members(m, v)
		if c.Count != nil {
			bits += s.written(c.Count, uint64(bits))
		}
		return bits
	case repeats(m.to):
		for i := range v.parts {
			bits += s.whole(m.elem, &v.parts[i])
		}
		return bits + s.written(c.Count, uint64(len(v.parts)))
	}
	s.assumed = s.assumed || c.Bits == 0
	return s.written(c, 0)
}

func (s *sizer) written(c *codec.Codec, n uint64) int {
	s.scratch.Reset()
	c.Write(&s.scratch, s.format, codec.Value{N: n})
	return s.scratch.Len()
}

func (s *sizer) members(m *mapping, v *value) (bits int) {
	var tested []uint64
	for i, p := range m.kept {
		member, number := &codec.Of(m.to).Members[i], uint64(0)
		for k := range member.Times(tested) {
			one := v.at(p, k)
			number = one.number
			if member.PresenceBit {
				bits += s.optional(p, one, p.was.PresenceBit && p.offset >= 0)
			} else {
				bits += s.whole(p.mapping, one)
			}
		}
		if member.Tested {
			tested = append(tested, number)
		}
	}
	return bits
}

// optional measures a bit, and the value unless it is the default. If the capture has no
// such bit, the default is taken to be all zeros.
func (s *sizer) optional(p *part, v *value, hadBit bool) int {
	s.assumed = s.assumed || !hadBit
	if v.absent || !hadBit && v.sum() == 0 {
		return 1
	}
	return 1 + s.whole(p.mapping, v)
}

func (s *sizer) parameters(params *record, v *value) (bits int) {
	for _, p := range params.kept {
		for k := range p.now.Count {
			if p.now.Type.Kind == schema.Bool {
				bits += s.whole(p.mapping, v.at(p, k))
			} else {
				bits += s.optional(p, v.at(p, k), p.was.Type.Kind != schema.Bool)
			}
		}
	}
	return bits
}

// itemIDBits leads each changed item of a fast array, and is all of a deleted one.
const itemIDBits = 32

// item measures a changed item of a fast array, in the delta-struct form or whole.
func (s *sizer) item(m *mapping, v *value, delta, all bool) int {
	if !delta {
		return itemIDBits + s.whole(m, v)
	}
	s.all = all
	bits := s.stream(m, v, 1)
	s.all = false
	if bits > 0 {
		bits += endBits
	}
	return itemIDBits + 1 + bits
}
