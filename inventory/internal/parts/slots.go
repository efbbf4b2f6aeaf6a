package parts

import (
	"maps"
	"slices"
	"weak"

	"repprof/replication"
)

// The inventory of slots is a fast array of fixed length, whose
// slots are updated at once or in deferred batches.

// The names of the component in the schema.
const (
	SlotClass    = "SlotInventoryComponent"
	SlotInstance = "SlotInventory"
	Property     = "Slots"
)

// SlotContents is what a slot holds. The zero value is an empty slot.
type SlotContents struct {
	// Item is a *replication.Object, or an id where the schema says so.
	Item     any
	Quantity int
}

// A slot is the schema's InventorySlot. A fast array's order is not replicated,
// so each slot carries its own index.
type slot struct {
	SlotContents
	ServerIndex int
}

// An SlotInventory is the server's side of one player's slots.
type SlotInventory struct {
	// OnUpdate, if set, is told of each slot that was updated.
	OnUpdate func(index int)

	component *replication.Object
	array     array
	deferred  map[int]SlotContents
}

// An array is the fast array, with the way back to its owner. In the engine that
// reference is a property, and so reserves a handle of its own.
type array struct {
	slots    *replication.FastArray
	contents []SlotContents
	owner    weak.Pointer[SlotInventory]
}

// AttachSlots gives a pawn an inventory with one slot for each of contents.
func AttachSlots(pawn *replication.Object, contents []SlotContents) *SlotInventory {
	inv := &SlotInventory{component: pawn.AddComponent(SlotClass, SlotInstance), deferred: map[int]SlotContents{}}
	inv.array = array{inv.component.FastArray(Property), slices.Clone(contents), weak.Make(inv)}
	inv.component.Data = inv
	for index, c := range contents {
		inv.array.slots.Add(slot{c, index}).MarkDirty()
	}
	return inv
}

// SlotsOf returns the server's side of a pawn's slots.
func SlotsOf(pawn *replication.Object) *SlotInventory {
	return pawn.Component(SlotInstance).Data.(*SlotInventory)
}

// Len returns the number of slots.
func (inv *SlotInventory) Len() int { return len(inv.array.contents) }

// At returns what a slot holds, without any update that is still deferred.
func (inv *SlotInventory) At(index int) SlotContents { return inv.array.contents[index] }

// Latest returns what a slot will hold after the next Flush.
func (inv *SlotInventory) Latest(index int) SlotContents {
	if c, waiting := inv.deferred[index]; waiting {
		return c
	}
	return inv.At(index)
}

// Update copies the values into a slot, marks it dirty whether they differ or not,
// and tells the inventory. It overtakes a deferred update of the same slot.
func (inv *SlotInventory) Update(index int, c SlotContents) {
	delete(inv.deferred, index)
	inv.array.update(index, c)
}

func (a *array) update(index int, c SlotContents) {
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
func (inv *SlotInventory) Defer(index int, c SlotContents) { inv.deferred[index] = c }

// Flush updates each deferred slot once, with its last values. An update that
// OnUpdate defers meanwhile belongs to the next batch.
func (inv *SlotInventory) Flush() {
	if len(inv.deferred) == 0 {
		return
	}
	batch := inv.deferred
	inv.deferred = map[int]SlotContents{}
	for _, index := range slices.Sorted(maps.Keys(batch)) {
		inv.array.update(index, batch[index])
	}
}

// FindSlot returns a client's copy of the slot with that index, or nil.
func FindSlot(component *replication.Object, index int) *replication.Item {
	for _, item := range component.FastArray(Property).Items() {
		if item.Get("ServerIndex").Int() == index {
			return item
		}
	}
	return nil
}
