package schema

import (
	"math"

	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// A packed value, and so an object reference, is taken to fit 32 bits.
var packedValue = between(bitio.PackedLen(0), bitio.PackedLen(math.MaxUint32))

// A slot is a place that holds a value, with the bounds that the schema puts on it.
type slot struct {
	name                string // "Struct.Member", for messages
	typ                 *Type
	maxItems, maxLength int
	movement            Movement
}

// widestMovement serves where the class that holds a RepMovement is not known.
var widestMovement = Movement{LocationScale: 100, VelocityScale: 100, ShortRotation: true}

func slotOf(owner string, m *Member) slot {
	return slot{owner + "." + m.Name, m.Type, m.MaxItems, m.MaxLength, widestMovement}
}

// element is the slot of each element of an array.
func (s slot) element() slot {
	s.typ, s.maxItems = s.typ.Elem, 0
	return s
}

// measure returns what write writes. Sizes are taken from the writers, so that
// each layout is described once.
func measure(write func(*bitio.Writer)) extent {
	var w bitio.Writer
	write(&w)
	return exactly(w.Len())
}

// leaf is the extent of a value that holds no struct and no array.
func (z *sizer) leaf(s slot) extent {
	switch t := s.typ; t.Kind {
	case Ranged:
		// The value with the most low bits set is the first to go without the top one.
		longest := bitio.RangedLen(0, t.Max)
		return between(min(longest, bitio.RangedLen(1<<(longest-1)-1, t.Max)), longest)
	case Packed, Object:
		return packedValue
	case String:
		return stringExtent(s)
	case Name:
		return nameExtent(stringExtent(s))
	case Text:
		invariant := measure(func(w *bitio.Writer) { wire.WriteText(w, "") })
		return exactly(32 + 8).plus(stringExtent(s).times(3)).either(invariant)
	case UniqueNetID:
		return exactly(8).plus(stringExtent(s).times(2).optional())
	case Quantized:
		return overVectors(func(w *bitio.Writer, v wire.Vector) { wire.WriteQuantized(w, &z.dialect, v, t.Scale) })
	case Rotator:
		return between(3, 3+3*wire.ShortRotation)
	case RepMovement:
		return z.movement(s.movement)
	case Tag:
		return z.tag(s)
	case TagContainer:
		count := 1<<z.Tags.ContainerCountBits - 1
		if s.maxItems > 0 {
			count = min(count, s.maxItems)
		}
		return exactly(1).plus(exactly(z.Tags.ContainerCountBits).plus(z.tag(s).times(int64(count))).optional())
	case Opaque, Delta:
		return atLeast(0, s.name+" is "+t.Name+", of unknown size")
	}
	return exactly(s.typ.Bits)
}

// stringExtent allows for UTF-16, which one character beyond ASCII brings about.
func stringExtent(s slot) extent {
	if s.maxLength == 0 {
		return atLeast(32, s.name+" has no max_length")
	}
	return between(32, 32+16*(s.maxLength+1))
}

func nameExtent(text extent) extent {
	return exactly(1).plus(text.plus(exactly(32)).either(exactly(bitio.PackedLen(0))))
}

// overVectors covers the smallest vector and the largest, in both the old form and the new.
func overVectors(write func(*bitio.Writer, wire.Vector)) extent {
	size := func(c float64) extent { return measure(func(w *bitio.Writer) { write(w, wire.Vector{c, c, c}) }) }
	return size(0).either(size(1e12)).either(size(math.MaxFloat64))
}

func (z *sizer) movement(f Movement) extent {
	format := wire.MovementFormat(f)
	return overVectors(func(w *bitio.Writer, v wire.Vector) {
		var m wire.RepMovement
		if v[0] != 0 {
			m = wire.RepMovement{
				Location: v, Velocity: v, AngularVelocity: v, Acceleration: v, Rotation: wire.Rotator{90, 90, 90},
				ServerFrame: math.MaxUint32, PhysicsHandle: math.MaxUint32,
				Physics: true, HasServerFrame: true, HasPhysicsHandle: true, HasAcceleration: true,
			}
		}
		m.Write(w, &z.dialect, &format)
	})
}

func (z *sizer) tag(s slot) extent {
	format := wire.TagFormat{Fast: z.Tags.Fast, Bits: z.Tags.Bits, FirstSegment: z.Tags.FirstSegment}
	size := func(t wire.Tag) extent {
		return measure(func(w *bitio.Writer) { t.Write(w, &z.dialect, &format) })
	}
	e := size(wire.Tag{Name: wire.Name{Builtin: true}})
	switch {
	case format.Fast && format.Bits > 0:
		return e.either(size(wire.Tag{Index: 1<<format.Bits - 1}))
	case format.Fast:
		e.unbounded = s.name + " is a fast tag, and tags.bits is not given"
	case s.maxLength > 0:
		e.most += nameExtent(stringExtent(s)).most - nameExtent(stringExtent(s)).least
	case z.longestTag != "":
		return e.either(size(wire.Tag{Name: wire.Name{Text: z.longestTag}}))
	default:
		e.unbounded = s.name + " is a tag sent by name, with no max_length and no tags.names"
	}
	return e
}

// longestString returns the one that takes the most bits on the wire.
func longestString(list []string) (longest string) {
	var most int64
	for _, s := range list {
		if e := measure(func(w *bitio.Writer) { wire.WriteString(w, s) }); e.most > most {
			longest, most = s, e.most
		}
	}
	return longest
}

// serialized is the extent of a value that is written whole and without
// handles: in an RPC, a net_serialize struct or a plain fast array.
func (z *sizer) serialized(s slot) extent {
	switch s.typ.Kind {
	case Composite:
		return z.serializedStruct(s.typ.Struct)
	case Array:
		g := &growth{name: s.name, maxItems: int64(s.maxItems), item: z.serialized(s.element()).flat()}
		return g.extent().plus(exactly(wire.ArrayCountBits))
	}
	return z.leaf(s)
}

func (z *sizer) serializedStruct(s *Struct) extent {
	u := z.use(s)
	if u.serialized != nil {
		return *u.serialized
	}
	// Members that depend on the same bool in opposite ways never come together.
	type choice struct{ set, clear extent }
	sum := missingFrom(s)
	var choices []*choice
	byFlag := map[string]*choice{}
	for _, m := range s.Members {
		e := z.serializedMember(s, m)
		flag := m.When + m.Unless
		switch {
		case flag == "":
			sum = sum.plus(e)
		case m.When != "" && m.Unless != "" || e.array != nil:
			sum = sum.plus(e.optional())
		default:
			if byFlag[flag] == nil {
				byFlag[flag] = &choice{}
				choices = append(choices, byFlag[flag])
			}
			if c := byFlag[flag]; m.When != "" {
				c.set = c.set.plus(e)
			} else {
				c.clear = c.clear.plus(e)
			}
		}
	}
	for _, c := range choices {
		sum = sum.plus(c.set.either(c.clear))
	}
	u.serialized = &sum
	return sum
}

// missingFrom is the extent of the members that an incomplete struct lacks.
func missingFrom(s *Struct) extent {
	if s.Incomplete == "" {
		return extent{}
	}
	return atLeast(0, s.Name+" is incomplete: "+s.Incomplete)
}

func (z *sizer) serializedMember(owner *Struct, m *Member) extent {
	e := z.serialized(slotOf(owner.Name, m))
	if m.PresenceBit {
		e = e.optional().plus(exactly(1))
	}
	return e.times(int64(m.Count))
}
