// Package registry stores items, the containers that they sit in, and their
// runtime fragment records. It keeps the structure sound: every item is in one
// slot, and no container holds itself. The rules of play are in package prediction.
package registry

import (
	"errors"
	"fmt"
	"slices"
)

// The reasons for which a change is refused. A refused change alters nothing.
var (
	ErrStale       = errors.New("no such item")
	ErrTaken       = errors.New("the handle is not free")
	ErrNoContainer = errors.New("no such container")
	ErrNoRoom      = errors.New("no room")
	ErrCycle       = errors.New("a container cannot hold itself")
	ErrTooDeep     = errors.New("containers are nested too deeply")
	ErrQuantity    = errors.New("bad quantity")
	ErrNotRuntime  = errors.New("not a runtime fragment of the item's definition")
)

// An Item is a stack of one definition, and where it is.
type Item struct {
	Handle     Handle
	Definition DefinitionID
	Quantity   int
	Parent     Container
	Slot       int // in Parent
	Capacity   int // slots of its child container; 0 if it has none
}

// A Node is an item with its runtime fragments.
type Node struct {
	Item
	Fragments []Fragment
}

// Equal reports whether two nodes are the same in every way.
func (n Node) Equal(o Node) bool { return n.Item == o.Item && slices.Equal(n.Fragments, o.Fragments) }

type entry struct {
	// Fragments is in order of kind. It is replaced and never written to, so
	// that nodes which were handed out can share it.
	Node
	inside []Handle
}

// A Registry holds the items of any number of inventories.
type Registry struct {
	// A client may hold two generations of one id, while one of its inventories is behind.
	items       map[Handle]*entry
	inventories map[InventoryID]*inventory
	issuer
}

// New returns a registry with no inventories.
func New() *Registry {
	return &Registry{items: map[Handle]*entry{}, inventories: map[InventoryID]*inventory{}}
}

// Len returns the number of items.
func (r *Registry) Len() int { return len(r.items) }

// Find resolves a handle. The caller must not change the node's fragments.
func (r *Registry) Find(h Handle) (Node, bool) {
	if e := r.items[h]; e != nil {
		return e.Node, true
	}
	return Node{}, false
}

// Subtree returns an item and all that it holds, parents first and then by slot.
func (r *Registry) Subtree(h Handle) []Node { return r.appendSubtrees(nil, []Handle{h}) }

// Contents returns every item of an inventory, in the same order.
func (r *Registry) Contents(id InventoryID) []Node {
	return r.appendSubtrees(r.appendSubtrees(nil, r.Slots(Bag(id))), r.Slots(Equipment(id)))
}

func (r *Registry) appendSubtrees(nodes []Node, roots []Handle) []Node {
	for _, h := range roots {
		if e := r.items[h]; e != nil {
			nodes = r.appendSubtrees(append(nodes, e.Node), e.inside)
		}
	}
	return nodes
}

// Insert adds an item under the handle that it has, with a record for each fragment.
func (r *Registry) Insert(n Node) error {
	switch {
	case n.Handle.ID == 0 || r.items[n.Handle] != nil:
		return fmt.Errorf("item %v: %w", n.Handle, ErrTaken)
	case n.Quantity < 1 || n.Capacity < 0 || n.Capacity > MaxSlots:
		return fmt.Errorf("item %v: %w", n.Handle, ErrQuantity)
	}
	slot, err := r.FindSlot(n.Parent, n.Slot, 1)
	if err != nil {
		return err
	}
	e := &entry{Node: n}
	e.Slot = slot
	e.setRecords(n.Fragments)
	if n.Capacity > 0 {
		e.inside = make([]Handle, n.Capacity)
	}
	r.items[n.Handle] = e
	r.hold(n.Handle.ID)
	r.Slots(n.Parent)[slot] = n.Handle
	return nil
}

// Place moves an item with all that it holds. Handles and records stay as they are.
func (r *Registry) Place(h Handle, to Container, slot int) error {
	e := r.items[h]
	if e == nil {
		return fmt.Errorf("item %v: %w", h, ErrStale)
	}
	if e.Parent == to && e.Slot == slot {
		return nil
	}
	for outer := r.items[to.Holder]; outer != nil; outer = r.items[outer.Parent.Holder] {
		if outer == e {
			return fmt.Errorf("item %v: %w", h, ErrCycle)
		}
	}
	slot, err := r.FindSlot(to, slot, r.levels(e))
	if err != nil {
		return err
	}
	r.Slots(e.Parent)[e.Slot] = Handle{}
	e.Parent, e.Slot = to, slot
	r.Slots(to)[slot] = h
	return nil
}

// SetQuantity changes the size of a stack, to 1 or more.
func (r *Registry) SetQuantity(h Handle, quantity int) error {
	e := r.items[h]
	switch {
	case e == nil:
		return fmt.Errorf("item %v: %w", h, ErrStale)
	case quantity < 1:
		return fmt.Errorf("item %v: %w", h, ErrQuantity)
	}
	e.Quantity = quantity
	return nil
}

// Destroy removes an item, all that it holds, and their records. It ignores a stale handle.
func (r *Registry) Destroy(h Handle) {
	e := r.items[h]
	if e == nil {
		return
	}
	for _, child := range e.inside {
		r.Destroy(child)
	}
	r.Slots(e.Parent)[e.Slot] = Handle{}
	delete(r.items, h)
	r.release(h.ID)
}
