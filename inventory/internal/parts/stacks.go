package parts

import (
	"math"

	"repprof/inventory/internal/game"
	"repprof/replication"
)

// The inventory of stacks is a fast array with one item for each
// tag, which only the server changes.

// A StackKind is a component class that holds stacks, and has the two server RPCs.
type StackKind struct{ Class, Instance, Property string }

// InventoryStacks is the kind that the game means by an inventory.
var InventoryStacks = StackKind{Class: "InventoryComponent", Instance: "Inventory", Property: "Inventory"}

// A Stack is the schema's InventoryItem. Most scenarios' schemas have no traits.
type Stack struct {
	ItemTag  string
	Quantity int
	Traits
}

// Traits are what a stack has besides its tag and quantity.
type Traits struct{ Durability, Charges, Level, Quality int }

// A StackChange is the "inventory changed" event. A stack that is gone has Quantity 0.
type StackChange struct {
	Component *replication.Object
	Tag       string
	Quantity  int
}

// A StackComponent is the server's side of one inventory.
type StackComponent struct {
	// OnChange, if set, is called as each change is made.
	OnChange func(StackChange)
	// Traits, if set, gives a stack new traits whenever it is made or changed.
	Traits func() Traits

	stacks *replication.FastArray
	byTag  map[string]*replication.Item
}

// Attach gives a pawn an empty inventory.
func (k StackKind) Attach(pawn *replication.Object) *StackComponent {
	object := pawn.AddComponent(k.Class, k.Instance)
	c := &StackComponent{stacks: object.FastArray(k.Property), byTag: map[string]*replication.Item{}}
	object.Data = c
	return c
}

// Of returns the server's side of a pawn's inventory.
func (k StackKind) Of(pawn *replication.Object) *StackComponent {
	return pawn.Component(k.Instance).Data.(*StackComponent)
}

// A StackStore is what the two RPCs act on. It is in the Data of their component.
type StackStore interface {
	Add(tag string, count int) bool
	Remove(tag string, count int) bool
}

// Serve has the server answer clients' requests. No honest client asks for a
// count below 1, so one that does is disconnected.
func (k StackKind) Serve(s *replication.Server) {
	handle := func(rpc string, apply func(StackStore, string, int) bool) {
		s.Validate(k.Class+rpc, func(c *replication.Call) bool { return c.Get("Count").Int() >= 1 })
		s.Handle(k.Class+rpc, func(c *replication.Call) {
			apply(c.Object.Data.(StackStore), c.Get("ItemTag").String(), c.Get("Count").Int())
		})
	}
	handle(".ServerAddItem", StackStore.Add)
	handle(".ServerRemoveItem", StackStore.Remove)
}

// Quantity returns the size of a tag's stack, or 0.
func (c *StackComponent) Quantity(tag string) int {
	if item := c.byTag[tag]; item != nil {
		return item.Get("Quantity").Int()
	}
	return 0
}

// Add raises a tag's stack, or starts one. It reports whether it did.
func (c *StackComponent) Add(tag string, count int) bool {
	if count < 1 || !game.ItemExists(tag) {
		return false
	}
	c.set(tag, Raised(c.Quantity(tag), count))
	return true
}

// Raised returns a quantity with count more, as far as the wire can carry it.
func Raised(quantity, count int) int { return quantity + min(count, math.MaxInt32-quantity) }

// Remove lowers a tag's stack, and removes it at 0. It reports whether it did.
func (c *StackComponent) Remove(tag string, count int) bool {
	if count < 1 || c.byTag[tag] == nil {
		return false
	}
	c.set(tag, max(c.Quantity(tag)-count, 0))
	return true
}

func (c *StackComponent) set(tag string, quantity int) {
	item, stack := c.byTag[tag], Stack{ItemTag: tag, Quantity: quantity}
	if c.Traits != nil {
		stack.Traits = c.Traits()
	}
	switch {
	case quantity == 0:
		delete(c.byTag, tag)
		c.stacks.Remove(item)
		c.stacks.MarkDirty()
	case item == nil:
		c.byTag[tag] = c.stacks.Add(stack)
		c.byTag[tag].MarkDirty()
	default:
		item.Assign(stack)
		item.MarkDirty()
	}
	// A fast array's callbacks run on clients alone, so the server raises the event itself.
	if c.OnChange != nil {
		c.OnChange(StackChange{c.stacks.Object(), tag, quantity})
	}
}
