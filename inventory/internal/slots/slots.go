// Package slots is the inventory of slots: a fast array of fixed length, whose
// slots are updated at once or in deferred batches.
package slots

import (
	"maps"
	"slices"
	"weak"

	"repprof/replication"
)

// The names of the component in the schema.
const (
	Class    = "SlotInventoryComponent"
	Instance = "SlotInventory"
	Property = "Slots"
)

// Contents is what a slot holds. The zero value is an empty slot.
type Contents struct {
	// Item is a *replication.Object, or an id where the schema says so.
	Item     any
	Quantity int
}

// A slot is the schema's InventorySlot. A fast array's order is not replicated,
// so each slot carries its own index.
type slot struct {
	Contents
	ServerIndex int
}

// An Inventory is the server's side of one player's slots.
type Inventory struct {
	// OnUpdate, if set, is told of each slot that was updated.
	OnUpdate func(index int)

	component *replication.Object
	array     array
	deferred  map[int]Contents
}

// An array is the fast array, with the way back to its owner. In the engine that
// reference is a property, and so reserves a handle of its own.
type array struct {
	slots    *replication.FastArray
	contents []Contents
	owner    weak.Pointer[Inventory]
}

// Attach gives a pawn an inventory with one slot for each of contents.
func Attach(pawn *replication.Object, contents []Contents) *Inventory {
	inv := &Inventory{component: pawn.AddComponent(Class, Instance), deferred: map[int]Contents{}}
	inv.array = array{inv.component.FastArray(Property), slices.Clone(contents), weak.Make(inv)}
	inv.component.Data = inv
	for index, c := range contents {
		inv.array.slots.Add(slot{c, index}).MarkDirty()
	}
	return inv
}

// Of returns the server's side of a pawn's slots.
func Of(pawn *replication.Object) *Inventory { return pawn.Component(Instance).Data.(*Inventory) }

// Len returns the number of slots.
func (inv *Inventory) Len() int { return len(inv.array.contents) }

// At returns what a slot holds, without any update that is still deferred.
func (inv *Inventory) At(index int) Contents { return inv.array.contents[index] }

// Latest returns what a slot will hold after the next Flush.
func (inv *Inventory) Latest(index int) Contents {
	if c, waiting := inv.deferred[index]; waiting {
		return c
	}
	return inv.At(index)
}

// Update copies the values into a slot, marks it dirty whether they differ or not,
// and tells the inventory. It overtakes a deferred update of the same slot.
func (inv *Inventory) Update(index int, c Contents) {
	delete(inv.deferred, index)
	inv.array.update(index, c)
}

func (a *array) update(index int, c Contents) {
	item := a.slots.At(index)
	if a.contents[index] != c {
		a.contents[index] = c
		item.Assign(slot{c, index})
	}
	item.MarkDirty()
	if owner := a.owner.Value(); owner != nil && owner.OnUpdate != nil {
		owner.OnUpdate(index)
	}
}

// Defer keeps an update for the next Flush. Until then nothing shows it.
func (inv *Inventory) Defer(index int, c Contents) { inv.deferred[index] = c }

// Flush updates each deferred slot once, with its last values. An update that
// OnUpdate defers meanwhile belongs to the next batch.
func (inv *Inventory) Flush() {
	if len(inv.deferred) == 0 {
		return
	}
	batch := inv.deferred
	inv.deferred = map[int]Contents{}
	for _, index := range slices.Sorted(maps.Keys(batch)) {
		inv.array.update(index, batch[index])
	}
}

// Find returns a client's copy of the slot with that index, or nil.
func Find(component *replication.Object, index int) *replication.Item {
	for _, item := range component.FastArray(Property).Items() {
		if item.Get("ServerIndex").Int() == index {
			return item
		}
	}
	return nil
}
