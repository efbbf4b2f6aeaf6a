package shadow

import (
	"slices"

	"repprof/internal/bitio"
)

// MaxItems is the most items of one fast array that are remembered.
const MaxItems = 8192

// itemWords is the size of an item.
const itemWords = 3

// Items is a fast array. Set Members before its first use.
type Items struct {
	Members int
	// Bits is the sum of the largest size at which each item was sent.
	Bits int64

	items   []item   // by id
	digests []uint32 // Members for each slot
	free    []int32  // slots
	newest  int32
	next    int // see Has
}

type item struct{ id, slot, bits int32 }

// Len is how many items are remembered.
func (a *Items) Len() int { return len(a.items) }

func (a *Items) find(id int32) (int, bool) {
	low, high := 0, len(a.items)
	// Until one is deleted, ids count up from the first.
	if high > 0 {
		if i := int(id) - int(a.items[0].id); uint(i) < uint(high) && a.items[i].id == id {
			return i, true
		}
	}
	for low < high {
		if mid := (low + high) / 2; a.items[mid].id < id {
			low = mid + 1
		} else {
			high = mid
		}
	}
	return low, low < len(a.items) && a.items[low].id == id
}

// Has reports whether an item is remembered. It is quickest for the one after the last that it was asked for.
func (a *Items) Has(id int32) (found bool) {
	if uint(a.next) >= uint(len(a.items)) || a.items[a.next].id != id {
		return a.search(id)
	}
	a.next++
	return true
}

// HasNext is Has for up to most ids that lie a stride apart from pos on. It goes on for as
// long as each is the next that is remembered, and returns how many that was.
func (a *Items) HasNext(v bitio.View, pos, stride, most int) (count int) {
	next := a.items[min(a.next, len(a.items)):]
	for next = next[:min(most, len(next))]; count < len(next) && next[count].id == int32(v.At(pos)); pos += stride {
		count++
	}
	a.next += count
	return count
}

func (a *Items) search(id int32) bool {
	i, found := a.find(id)
	a.next = i + 1
	return found
}

// Digest stands for the values of an item that is remembered.
func (a *Items) Digest(id int32) (h uint64) {
	i, _ := a.find(id)
	for _, digest := range a.digests[int(a.items[i].slot)*a.Members:][:a.Members] {
		h = mix(h+1, uint64(digest))
	}
	return h
}

// Send notes that an item was sent, and returns its members' digests for the
// caller to bring up to date. They are nil if there is no room for the item.
func (a *Items) Send(id, bits int32, budget *Budget) (digests []uint32, added bool) {
	i, found := a.find(id)
	if !found {
		slot, ok := a.slot(budget)
		// Ids rise, which tells an addition where the item itself is forgotten.
		added, a.newest = ok || id > a.newest, max(a.newest, id)
		if !ok {
			return nil, added
		}
		a.items = slices.Insert(a.items, i, item{id: id, slot: slot})
	}
	it := &a.items[i]
	if bits > it.bits {
		a.Bits, it.bits = a.Bits+int64(bits-it.bits), bits
	}
	digests = a.digests[int(it.slot)*a.Members:][:a.Members]
	if added {
		clear(digests)
	}
	return digests, added
}

func (a *Items) slot(budget *Budget) (int32, bool) {
	if n := len(a.free); n > 0 {
		slot := a.free[n-1]
		a.free = a.free[:n-1]
		return slot, true
	}
	if len(a.items) >= MaxItems || !budget.take(itemWords+a.Members) {
		return 0, false
	}
	a.digests = append(a.digests, make([]uint32, a.Members)...)
	return int32(len(a.items)), true
}

// Delete forgets an item.
func (a *Items) Delete(id int32) {
	if i, found := a.find(id); found {
		a.Bits -= int64(a.items[i].bits)
		a.free = append(a.free, a.items[i].slot)
		a.items = slices.Delete(a.items, i, i+1)
	}
}

// Release gives back all that the array took.
func (a *Items) Release(budget *Budget) {
	*budget += Budget((len(a.items) + len(a.free)) * (itemWords + a.Members))
	*a = Items{Members: a.Members}
}
