package replication

import (
	"cmp"
	"slices"
)

// A FastArray is a property that replicates item by item. Nothing that the server
// does to it is sent until an item or the array is marked dirty. A client may
// hold the items in another order.
type FastArray struct {
	object *Object
	place  *arrayPlace
	items  []*Item
	// key is the array key: on a client, that of the last update.
	key int32

	lastID int32           // the server's
	latest *snapshot       // the server's
	shared encodedUpdate   // the server's
	byID   map[int32]*Item // a client's
}

// An Item is one element of a [FastArray].
type Item struct {
	// Data is the game's own.
	Data any

	array *FastArray
	id    int32
	// key rises with each mark. On a client it is the array key of the last update
	// that held the item.
	key   int32
	cells []cell

	state     *itemState // the server's
	announced bool       // a client's: a callback is queued
}

// ItemCallbacks are what a client hears of a fast array. Any may be nil.
type ItemCallbacks struct {
	// PreRemove runs while the item is still in the array.
	PreRemove func(*Item)
	// PostAdd and PostChange run once the whole update is in place. PostChange
	// also runs when a reference in the item resolves.
	PostAdd, PostChange func(*Item)
}

// FastArray returns the fast array of that name.
func (o *Object) FastArray(name string) *FastArray {
	for _, a := range o.arrays {
		if a.place.name == name {
			return a
		}
	}
	misuse("%s has no fast array %q", o.Class(), name)
	return nil
}

// Object returns the object that has the array.
func (a *FastArray) Object() *Object { return a.object }

// Len returns the number of items.
func (a *FastArray) Len() int { return len(a.items) }

// At returns the item at an index.
func (a *FastArray) At(i int) *Item { return a.items[i] }

// Items returns a copy of the list of items.
func (a *FastArray) Items() []*Item { return slices.Clone(a.items) }

// Add appends an item, and does not mark it.
func (a *FastArray) Add(value any) *Item {
	a.object.authority("add an item")
	a.lastID++
	item := &Item{array: a, id: a.lastID, cells: make([]cell, a.place.item.width())}
	item.Assign(value)
	a.items = append(a.items, item)
	return item
}

// Remove takes an item out, if it is there, and does not mark the array.
func (a *FastArray) Remove(item *Item) {
	a.object.authority("remove an item")
	// The server's items are in order of id.
	i, found := slices.BinarySearchFunc(a.items, item.id, func(it *Item, id int32) int { return cmp.Compare(it.id, id) })
	if found && a.items[i] == item {
		a.items = slices.Delete(a.items, i, i+1)
	}
}

// MarkDirty has removals sent, and items that were added without a mark. It does
// nothing on a client.
func (a *FastArray) MarkDirty() {
	if a.object.world.server != nil {
		a.key++
		a.object.actor.version++
	}
}

// MarkDirty has the item sent, changed or not, and marks its array.
func (it *Item) MarkDirty() {
	if it.array.object.world.server != nil {
		it.key++
		it.array.MarkDirty()
	}
}

// ID returns the item's replication id, which is the same on every side.
func (it *Item) ID() int { return int(it.id) }

// Array returns the array that the item was made in.
func (it *Item) Array() *FastArray { return it.array }

// Value returns the whole item.
func (it *Item) Value() Value { return it.array.object.world.copyOf(it.array.place.item, it.cells) }

// Get returns one member.
func (it *Item) Get(member string) Value {
	w := it.array.object.world
	v := w.view(it.array.place.item, it.cells).Get(member)
	v.many = slices.Clone(v.many)
	return v
}

// Assign overwrites the whole item, and does not mark it.
func (it *Item) Assign(value any) { it.array.object.world.assign(it.array.place.item, it.cells, value) }

// Set overwrites one member, and does not mark the item.
func (it *Item) Set(member string, value any) {
	w, s, cells := it.array.object.world, it.array.place.item, it.cells
	if s.form == packed {
		s, cells = s.elem, slices.Clone(s.inner(cells[0]))
	}
	at, offset := s.mustFind(member)
	w.assign(at, cells[offset:][:at.width()], value)
	if it.array.place.item.form == packed {
		it.Assign(w.view(s, cells))
	}
}
