package schema

import (
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// The framing in a property stream and in a fast array.
const (
	endBits      = 8 // the handle 0 that ends a stream
	itemIDBits   = 32
	emptyItem    = itemIDBits + 1 // marked dirty, with no member changed
	deltaItem    = emptyItem + endBits
	deltaLeadBit = 1
)

// A run is values that each follow a handle of their own.
type run struct {
	values   extent // without the handles
	handles  int64
	cheapest int64 // the least that one value can take
}

func (r run) then(o run) run {
	if r.handles == 0 || o.handles > 0 && o.cheapest < r.cheapest {
		r.cheapest = o.cheapest
	}
	return run{r.values.plus(o.values), r.handles + o.handles, r.cheapest}
}

func (r run) times(n int) run {
	return run{r.values.times(int64(n)), r.handles * int64(n), r.cheapest}
}

// from is the run's extent with its handles, the first of which is given.
func (r run) from(first int64) extent { return r.values.plus(handleBits(first, r.handles)) }

// update is from for an update that may carry as little as one value.
func (r run) update(first int64) extent {
	e := r.from(first)
	e.least = r.cheapest + handleBits(first, min(r.handles, 1)).least
	return e
}

// A use gathers the ways in which one struct is sent.
type use struct {
	serialized *extent // nil unless it is ever written whole
	run        *run
	first      int64   // the first handle at which it costs most; 0 if it never has handles
	bare       bool    // it has handles somewhere other than as an item
	item       *extent // as an item of a fast array
}

func (z *sizer) use(s *Struct) *use {
	if z.uses[s] == nil {
		z.uses[s] = &use{}
	}
	return z.uses[s]
}

// streamed is a value as a property stream carries it.
func (z *sizer) streamed(s slot) run {
	if s.typ.flattened() {
		return z.streamedStruct(s.typ.Struct)
	}
	if s.typ.Kind != Array {
		e := z.serialized(s)
		return run{e, 1, e.least}
	}
	elem := z.streamed(s.element())
	g := &growth{name: s.name, maxItems: int64(s.maxItems), item: elem.values.flat(), handles: elem.handles, counted: true}
	lastFirst := int64(maxHandles)
	if g.maxItems > 0 {
		lastFirst = (g.maxItems-1)*elem.handles + 1
	}
	z.place(s.typ.Elem, lastFirst)
	e := g.extent().plus(exactly(wire.ArrayCountBits + endBits))
	return run{e, 1, e.least}
}

func (z *sizer) streamedStruct(s *Struct) run {
	u := z.use(s)
	if u.run == nil {
		r := run{values: missingFrom(s)}
		for _, m := range s.Members {
			r = r.then(z.streamed(slotOf(s.Name, m)).times(m.Count))
		}
		u.run = &r
	}
	return *u.run
}

// place notes that a struct's handles start at first, since high ones are wider.
func (z *sizer) place(t *Type, first int64) {
	if !t.flattened() {
		return
	}
	u, handles := z.use(t.Struct), z.streamedStruct(t.Struct).handles
	u.bare = true
	if u.first > 0 && handleBits(first, handles).most <= handleBits(u.first, handles).most {
		return
	}
	u.first = first
	for _, m := range t.Struct.Members {
		each := int64(1)
		if m.Type.flattened() {
			each = z.streamedStruct(m.Type.Struct).handles
		}
		first += each * int64(m.Count)
		z.place(m.Type, first-each)
	}
}

// fastArray is the payload of one update. At most it deletes every item, and
// sends as many new ones.
func (z *sizer) fastArray(s slot, m *Member) extent {
	var item, update extent
	u := z.use(s.typ.Elem.Struct)
	if m.Plain {
		item = z.serialized(s.element()).flat().plus(exactly(itemIDBits))
		update = item
	} else {
		item = z.streamed(s.element()).from(1).flat().plus(exactly(deltaItem))
		update = item.either(exactly(emptyItem))
		bare := u.bare
		z.place(s.typ.Elem, 1)
		u.bare = bare
	}
	if u.item != nil {
		update = update.either(*u.item)
	}
	u.item = &update
	e := (&growth{name: s.name, maxItems: int64(s.maxItems), item: item}).extent()
	e.most = min(e.most+int64(s.maxItems)*itemIDBits, mostBits)
	return e.plus(exactly(wire.FastArrayHeaderBits))
}

// customDelta is the payload of a fast array or of another custom delta.
func (z *sizer) customDelta(s slot, m *Member) extent {
	lead := exactly(deltaLeadBit)
	if m.Count > 1 {
		lead = lead.plus(between(bitio.PackedLen(0), bitio.PackedLen(uint64(m.Count-1))))
	}
	if m.Type.Kind == Delta {
		return lead.plus(z.serialized(s))
	}
	return lead.plus(z.fastArray(s, m))
}
