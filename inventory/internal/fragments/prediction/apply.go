package prediction

import (
	"fmt"
	"slices"

	"repprof/inventory/internal/fragments/registry"
)

func (t *Transaction) apply(op Op) error {
	if err := op.checkSides(); err != nil {
		return err
	}
	var target registry.Node
	var err error
	if !op.Target.IsZero() {
		if target, err = t.locate(op.Target, op.To); err != nil {
			return err
		}
	}
	switch op.Kind {
	case Add:
		return t.add(op.Snapshot, op)
	case PickUp:
		return t.pickUp(op)
	}
	item, err := t.locate(op.Item, op.From)
	if err != nil {
		return err
	}
	switch op.Kind {
	case Drop:
		return t.drop(item)
	case Remove:
		if op.Quantity == 0 {
			op.Quantity = item.Quantity
		}
		return t.take(item, op.Quantity)
	case Move:
		return t.place(item.Handle, op.container(), op.Slot)
	}
	// Across inventories, it is enough that one side knows the definition.
	d := t.world.Items.Resolve(item.Definition, op.From, op.To)
	if d == nil {
		return fmt.Errorf("item %v: %w %d", item.Handle, registry.ErrUnresolved, item.Definition)
	}
	switch op.Kind {
	case Transfer:
		return t.place(item.Handle, op.container(), op.Slot)
	case Split:
		return t.split(item, op)
	case Merge:
		return t.merge(item, target, d, op.Quantity)
	case Equip:
		return t.equip(item, d, op.To)
	}
	return ErrInvalid
}

func (t *Transaction) locate(h registry.Handle, in registry.InventoryID) (registry.Node, error) {
	n, ok := t.world.Items.Find(h)
	switch {
	case !ok:
		return n, fmt.Errorf("item %v: %w", h, registry.ErrStale)
	case t.world.Items.InventoryOf(h) != in:
		return n, fmt.Errorf("item %v: %w", h, ErrElsewhere)
	}
	return n, nil
}

func (t *Transaction) place(h registry.Handle, to registry.Container, slot int) error {
	return t.change(h, func(r *registry.Registry) error { return r.Place(h, to, slot) })
}

// take shrinks a stack, and destroys it when nothing is left.
func (t *Transaction) take(item registry.Node, quantity int) error {
	if quantity < 1 || quantity > item.Quantity {
		return fmt.Errorf("%d from a stack of %d: %w", quantity, item.Quantity, registry.ErrQuantity)
	}
	return t.change(item.Handle, func(r *registry.Registry) error {
		if quantity < item.Quantity {
			return r.SetQuantity(item.Handle, item.Quantity-quantity)
		}
		r.Destroy(item.Handle)
		return nil
	})
}

func (t *Transaction) split(item registry.Node, op Op) error {
	if op.Quantity == item.Quantity {
		return fmt.Errorf("a split must leave something: %w", registry.ErrQuantity)
	}
	slot, err := t.world.Items.FindSlot(op.container(), op.Slot, 1)
	if err != nil {
		return err
	}
	if err := t.take(item, op.Quantity); err != nil {
		return err
	}
	part := item
	part.Handle, part.Quantity, part.Parent, part.Slot = t.newHandle(), op.Quantity, op.container(), slot
	return t.change(part.Handle, func(r *registry.Registry) error { return r.Insert(part) })
}

func (t *Transaction) merge(item, onto registry.Node, d *registry.Definition, quantity int) error {
	room := d.MaxStack - onto.Quantity
	switch {
	case onto.Handle.IsZero() || onto.Handle == item.Handle:
		return fmt.Errorf("%w: a merge needs a second stack", ErrInvalid)
	case item.Definition != onto.Definition, d.MatchFragments && !slices.Equal(item.Fragments, onto.Fragments):
		return fmt.Errorf("items %v and %v: %w", item.Handle, onto.Handle, ErrMismatch)
	case room < max(quantity, 1):
		return fmt.Errorf("item %v: %w", onto.Handle, registry.ErrNoRoom)
	case quantity == 0:
		quantity = min(room, item.Quantity)
	}
	if err := t.take(item, quantity); err != nil {
		return err
	}
	return t.change(onto.Handle, func(r *registry.Registry) error {
		return r.SetQuantity(onto.Handle, onto.Quantity+quantity)
	})
}

func (t *Transaction) equip(item registry.Node, d *registry.Definition, in registry.InventoryID) error {
	if d.Equip == registry.NotEquippable {
		return fmt.Errorf("%w: %s cannot be equipped", ErrInvalid, d.Name)
	}
	slot := int(d.Equip) - 1
	if worn := t.world.Items.Slots(registry.Equipment(in))[slot]; !worn.IsZero() && worn != item.Handle {
		if err := t.place(worn, registry.Bag(in), registry.AnySlot); err != nil {
			return err
		}
	}
	return t.place(item.Handle, registry.Equipment(in), slot)
}

func (t *Transaction) add(s registry.Snapshot, op Op) error {
	root, err := registry.Import(t.world.Items, s, op.container(), op.Slot, t.newHandle)
	if err == nil {
		t.changes = append(t.changes, change{after: registry.TakeSnapshot(t.world.Items, root)})
	}
	return err
}

func (t *Transaction) drop(item registry.Node) error {
	s := registry.TakeSnapshot(t.world.Items, item.Handle)
	if len(s) > registry.MaxSnapshotItems {
		return fmt.Errorf("a pickup holds at most %d items: %w", registry.MaxSnapshotItems, registry.ErrNoRoom)
	}
	if err := t.take(item, item.Quantity); err != nil {
		return err
	}
	s[0].Parent, s[0].Slot = registry.Container{}, 0
	t.world.Pickups[item.Handle] = s
	t.changes = append(t.changes, change{ground: true, after: s})
	return nil
}

func (t *Transaction) pickUp(op Op) error {
	s, ok := t.world.Pickups[op.Item]
	if !ok {
		return fmt.Errorf("%v: %w", op.Item, ErrNoPickup)
	}
	if err := t.add(s, op); err != nil {
		return err
	}
	delete(t.world.Pickups, op.Item)
	t.changes = append(t.changes, change{ground: true, before: s})
	return nil
}
