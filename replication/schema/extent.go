package schema

import (
	"cmp"

	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// mostBits is where sizes stop growing, so that nested counts cannot overflow.
const mostBits = 1 << 50

// An extent is the range of bits that something takes when all of it is sent.
type extent struct {
	least, most int64
	unbounded   string  // why most means nothing
	array       *growth // the array in it that can weigh most; may be nil
	overfull    string  // an array in it that may hold more than its count can say
}

// A growth describes an extent as the items of one array, and all the rest.
type growth struct {
	name     string
	maxItems int64
	item     extent
	handles  int64 // of each item, where they are numbered on from item to item
	counted  bool  // it is a plain array, which starts with its count
	rest     extent
}

func exactly(bits int) extent        { return between(bits, bits) }
func between(least, most int) extent { return extent{least: int64(least), most: int64(most)} }
func atLeast(bits int, why string) extent {
	return extent{least: int64(bits), most: int64(bits), unbounded: why}
}

// flat forgets which array is in e.
func (e extent) flat() extent {
	e.array = nil
	return e
}

func (e extent) plus(o extent) extent {
	sum := extent{
		least: min(e.least+o.least, mostBits), most: min(e.most+o.most, mostBits),
		unbounded: cmp.Or(e.unbounded, o.unbounded), overfull: cmp.Or(e.overfull, o.overfull),
	}
	if o.array.weight() > e.array.weight() {
		e, o = o, e
	}
	if e.array != nil {
		sum.array = new(*e.array)
		sum.array.rest = e.array.rest.plus(o.flat())
	}
	return sum
}

func (e extent) times(n int64) extent {
	switch n {
	case 0:
		return extent{}
	case 1:
		return e
	}
	return extent{least: product(e.least, n), most: product(e.most, n), unbounded: e.unbounded, overfull: e.overfull}
}

func product(a, n int64) int64 {
	if n > 0 && a > mostBits/n {
		return mostBits
	}
	return a * n
}

// optional is e, or nothing at all.
func (e extent) optional() extent {
	e.least = 0
	return e
}

// either is the range that covers both.
func (e extent) either(o extent) extent {
	return extent{
		least: min(e.least, o.least), most: max(e.most, o.most),
		unbounded: cmp.Or(e.unbounded, o.unbounded), overfull: cmp.Or(e.overfull, o.overfull),
	}
}

func (g *growth) weight() int64 {
	switch {
	case g == nil:
		return -1
	case g.maxItems == 0:
		return mostBits + g.item.most
	}
	return g.items(g.maxItems).most
}

func (g *growth) items(n int64) extent {
	return g.item.times(n).plus(handleBits(1, product(g.handles, n)))
}

// extent is that of an array that holds from none to maxItems.
func (g *growth) extent() extent {
	e := g.items(g.maxItems).optional()
	if g.maxItems == 0 {
		e.unbounded = g.name + " has no max_items"
	}
	if g.counted && g.maxItems > wire.MaxArrayCount {
		e.overfull = g.name
	}
	e.array = g
	return e
}

// handleBits is what count handles cost, from first on.
func handleBits(first, count int64) extent {
	var bits int64
	for end := first + count; first < end; {
		width := int64(bitio.PackedLen(uint64(first)))
		next := min(end, 1<<(width/8*7))
		bits += (next - first) * width
		first = next
	}
	return extent{least: min(bits, mostBits), most: min(bits, mostBits)}
}

// withLength puts a packed length before e.
func (e extent) withLength() extent {
	return e.plus(between(bitio.PackedLen(uint64(e.least)), bitio.PackedLen(uint64(e.most))))
}
