package schema

import (
	"math"
	"slices"

	"repprof/internal/bitio"
	"repprof/internal/codec"
	"repprof/internal/wire"
)

// An object reference is taken to fit 32 bits.
var packedValue = between(bitio.PackedLen(0), bitio.PackedLen(math.MaxUint32))

// A slot is a place that holds a value, with the bounds that the schema puts on it.
type slot struct {
	name                         string // "Struct.Member", for messages
	typ                          *Type
	maxItems, maxLength, maxBits int
	movement                     Movement
}

// widestMovement serves where the class that holds a RepMovement is not known.
var widestMovement = Movement{LocationScale: 100, VelocityScale: 100, ShortRotation: true}

func slotOf(owner string, m *Member) slot {
	return slot{owner + "." + m.Name, m.Type, m.MaxItems, m.MaxLength, m.MaxBits, widestMovement}
}

// element is the slot of each element of an array.
func (s slot) element() slot {
	s.typ, s.maxItems = s.typ.Elem, 0
	return s
}

// serialized is the extent of a value that is written whole and without
// handles: in an RPC, a net_serialize struct or a plain fast array.
func (z *sizer) serialized(s slot) extent {
	switch s.typ.Kind {
	case Composite:
		return s.capped(z.serializedStruct(s.typ.Struct))
	case Array:
		g := &growth{name: s.name, maxItems: int64(s.maxItems), item: z.serialized(s.element()).flat(), counted: true}
		return g.extent().plus(exactly(wire.ArrayCountBits))
	case List:
		return z.list(s)
	}
	return s.capped(z.bound(codec.Of(s.typ), s))
}

// bound is the extent of a value that holds no struct and no array.
func (z *sizer) bound(c *codec.Codec, s slot) extent {
	f := z.format
	f.Movement = wire.MovementFormat(s.movement)
	e := c.Bound(&f, &codec.Limits{Name: s.name, Type: s.typ.Name, MaxItems: s.maxItems, MaxLength: s.maxLength, LongestTag: z.longestTag})
	return extent{least: e.Least, most: e.Most, unbounded: e.Unbounded}
}

// capped applies max_bits to a value that nothing else bounds. A text is one, since
// it may be formatted from any number of others.
func (s slot) capped(e extent) extent {
	if s.maxBits == 0 || s.typ.flattened() || e.unbounded == "" && s.typ.Kind != Text {
		return e
	}
	return extent{least: e.least, most: max(e.least, int64(s.maxBits))}
}

// list needs no max_items if its count is narrower than an array's.
func (z *sizer) list(s slot) extent {
	count := codec.Of(s.typ).Count
	most := count.MaxCount()
	if s.maxItems > 0 {
		most = min(most, int64(s.maxItems))
	}
	elements := z.serialized(s.element()).flat().times(most).optional()
	if s.maxItems == 0 && most >= math.MaxUint16 {
		elements = atLeast(0, s.name+" has no max_items")
	}
	return z.bound(count, s).plus(elements)
}

func (z *sizer) serializedStruct(s *Struct) extent {
	u := z.use(s)
	if u.serialized != nil {
		return *u.serialized
	}
	sum, c := missingFrom(s), codec.Of(s)
	var choices []*choice // by slot, less 1
	for i, m := range s.Members {
		e, sent := z.serializedMember(s, m), &c.Members[i]
		switch when, unless := sent.When, sent.Unless; {
		case when.Slot == 0 && unless.Slot == 0:
			sum = sum.plus(e)
		case when.Slot != 0 && unless.Slot != 0 || e.array != nil:
			sum = sum.plus(e.optional())
		case when.Slot != 0:
			choices[when.Slot-1].add(e, when.Values, true)
		default:
			choices[unless.Slot-1].add(e, unless.Values, false)
		}
		if sent.Tested {
			choices = append(choices, &choice{})
		}
	}
	for _, c := range choices {
		sum = sum.plus(c.extent())
	}
	if c.Count != nil {
		length := z.bound(c.Count, slot{typ: &Type{}})
		sum = length.plus(atLeast(0, s.Name+" has a length of its own, and no max_bits"))
	}
	u.serialized = &sum
	return sum
}

// A choice is the members that depend on one bool or integer. Those for different
// values never come together.
type choice struct {
	values []uint64
	sums   []extent // for each of the values
	other  extent   // for any value besides
}

// add takes a member that is sent for these values, or else for all but these.
func (c *choice) add(e extent, values []uint64, sent bool) {
	for _, v := range values {
		if !slices.Contains(c.values, v) {
			c.values, c.sums = append(c.values, v), append(c.sums, c.other)
		}
	}
	for i, v := range c.values {
		if slices.Contains(values, v) == sent {
			c.sums[i] = c.sums[i].plus(e)
		}
	}
	if !sent {
		c.other = c.other.plus(e)
	}
}

func (c *choice) extent() extent {
	e := c.other
	for _, sum := range c.sums {
		e = sum.either(e)
	}
	return e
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
