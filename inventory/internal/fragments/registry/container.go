package registry

import (
	"fmt"
	"slices"
)

// MaxDepth is how many containers may lie around an item, the inventory's own included.
const MaxDepth = 5

// AnySlot asks for a container's first free slot.
const AnySlot = -1

// An InventoryID names an inventory. They start at 1.
type InventoryID uint32

// A Container is an inventory's bag or equipment, or the inside of an item. An
// item's container has no inventory of its own, so it travels with its holder.
type Container struct {
	Holder    Handle
	Inventory InventoryID
	Equipment bool
}

// Bag returns an inventory's main container.
func Bag(id InventoryID) Container { return Container{Inventory: id} }

// Equipment returns the container of what an inventory's owner wears.
func Equipment(id InventoryID) Container { return Container{Inventory: id, Equipment: true} }

// Inside returns the container that an item holds.
func Inside(h Handle) Container { return Container{Holder: h} }

func (c Container) String() string {
	switch {
	case !c.Holder.IsZero():
		return fmt.Sprintf("item %v", c.Holder)
	case c.Equipment:
		return fmt.Sprintf("the equipment of inventory %d", c.Inventory)
	}
	return fmt.Sprintf("the bag of inventory %d", c.Inventory)
}

type inventory struct {
	catalog        *Catalog
	bag, equipment []Handle
}

// AddInventory opens an empty inventory that resolves definitions through c.
func (r *Registry) AddInventory(id InventoryID, c *Catalog, slots int) error {
	switch {
	case id == 0 || r.inventories[id] != nil:
		return fmt.Errorf("inventory id %d is not free", id)
	case slots < 1 || slots > MaxSlots:
		return fmt.Errorf("inventory %d: a bag has 1 to %d slots, not %d", id, MaxSlots, slots)
	}
	r.inventories[id] = &inventory{c, make([]Handle, slots), make([]Handle, EquipSlots)}
	return nil
}

// RemoveInventory destroys an inventory and all that is in it.
func (r *Registry) RemoveInventory(id InventoryID) {
	for _, h := range slices.Concat(r.Slots(Bag(id)), r.Slots(Equipment(id))) {
		r.Destroy(h)
	}
	delete(r.inventories, id)
}

// Resolve returns a definition from the first of the inventories that knows it, or nil.
func (r *Registry) Resolve(def DefinitionID, sides ...InventoryID) *Definition {
	for _, id := range sides {
		if inv := r.inventories[id]; inv != nil {
			if d := inv.catalog.Definition(def); d != nil {
				return d
			}
		}
	}
	return nil
}

// Slots returns what is in each slot of a container, or nil if there is no such
// container. The caller must not change it, and it follows later changes.
func (r *Registry) Slots(c Container) []Handle {
	if e := r.items[c.Holder]; e != nil && c == Inside(c.Holder) {
		return e.inside
	}
	inv := r.inventories[c.Inventory]
	switch {
	case inv == nil || !c.Holder.IsZero():
		return nil
	case c.Equipment:
		return inv.equipment
	}
	return inv.bag
}

// InventoryOf returns the inventory that an item is in, at any depth, or 0.
func (r *Registry) InventoryOf(h Handle) InventoryID { return r.Around(Inside(h)) }

// Around returns the inventory that a container is in, or 0.
func (r *Registry) Around(c Container) InventoryID {
	for e := r.items[c.Holder]; e != nil; e = r.items[c.Holder] {
		c = e.Parent
	}
	return c.Inventory
}

// FindSlot checks that a slot, or AnySlot, is free for a subtree of so many
// levels, and returns its number.
func (r *Registry) FindSlot(c Container, slot, levels int) (int, error) {
	slots := r.Slots(c)
	if slots == nil {
		return 0, fmt.Errorf("%v: %w", c, ErrNoContainer)
	}
	for e := r.items[c.Holder]; e != nil; e = r.items[e.Parent.Holder] {
		levels++
	}
	if levels > MaxDepth {
		return 0, fmt.Errorf("%v: %w", c, ErrTooDeep)
	}
	if slot == AnySlot {
		slot = slices.Index(slots, Handle{})
	}
	if slot < 0 || slot >= len(slots) || !slots[slot].IsZero() {
		return 0, fmt.Errorf("%v: %w", c, ErrNoRoom)
	}
	return slot, nil
}

// levels is the height of an item's subtree: 1 if it holds nothing.
func (r *Registry) levels(e *entry) int {
	below := 0
	for _, h := range e.inside {
		if child := r.items[h]; child != nil {
			below = max(below, r.levels(child))
		}
	}
	return below + 1
}
