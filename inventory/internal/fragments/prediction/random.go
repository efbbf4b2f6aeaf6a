package prediction

import (
	"math/rand/v2"
	"slices"

	"repprof/inventory/internal/fragments/registry"
)

// Random makes up an operation that a client may ask for, on the items of these
// inventories and the ground. It is plausible, but the rules may refuse it.
func (w *World) Random(rng *rand.Rand, inventories []registry.InventoryID) Op {
	op := Op{From: pick(rng, inventories), To: pick(rng, inventories), Slot: registry.AnySlot}
	item := pick(rng, w.Items.Contents(op.From))
	op.Item = item.Handle
	if rng.IntN(2) == 0 {
		op.Target = w.randomItem(rng, op.To, func(n registry.Node) bool { return n.Capacity > 0 })
	}
	switch roll := rng.IntN(12); {
	case roll < 2 && len(w.Pickups) > 0:
		op.Kind, op.From, op.Item = PickUp, Ground, pick(rng, w.Ground()).Root()
	case roll == 2:
		op.Kind, op.To, op.Target = Drop, Ground, registry.Handle{}
	case roll == 3:
		op.Kind, op.To, op.Target = Equip, op.From, registry.Handle{}
	case roll < 6 && item.Quantity > 1:
		op.Kind, op.Quantity = Split, 1+rng.IntN(item.Quantity-1)
	case roll < 9:
		op.Kind = Merge
		op.Target = w.randomItem(rng, op.To, func(n registry.Node) bool { return n.Definition == item.Definition })
	case op.From == op.To:
		op.Kind = Move
	default:
		op.Kind = Transfer
	}
	return op
}

func (w *World) randomItem(rng *rand.Rand, in registry.InventoryID, suits func(registry.Node) bool) registry.Handle {
	return pick(rng, slices.DeleteFunc(w.Items.Contents(in), func(n registry.Node) bool { return !suits(n) })).Handle
}

// pick returns the zero value if the list is empty.
func pick[T any](rng *rand.Rand, list []T) (one T) {
	if len(list) > 0 {
		one = list[rng.IntN(len(list))]
	}
	return one
}
