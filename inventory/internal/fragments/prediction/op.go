package prediction

import (
	"errors"
	"fmt"

	"repprof/inventory/internal/fragments/registry"
)

// Operations are the rules of play: what can be done to items, who may
// do it, and how it is undone. The server and a predicting client run the same code.

// MaxOps bounds a client's transaction.
const MaxOps = 8

// MaxItems bounds an inventory at all depths, and the ground. A client that joins
// is sent either in one update, which must stay within the engine's limits.
const MaxItems = 512

// Ground stands in an Op for the place where pickups lie.
const Ground registry.InventoryID = 0

// The reasons for which an operation is refused, beside those of packages registry and snapshot.
var (
	ErrServerOnly = errors.New("only the server creates or destroys items")
	ErrForbidden  = errors.New("the inventory is not open to this player")
	ErrInvalid    = errors.New("invalid operation")
	ErrElsewhere  = errors.New("the item is in another inventory")
	ErrMismatch   = errors.New("the stacks differ")
	ErrNoPickup   = errors.New("no such pickup")
)

// A Kind is one thing that can be done.
type Kind uint8

// The kinds. Their numbers are on the wire.
const (
	Move     Kind = iota // Item to Slot of Target, within one inventory
	Transfer             // the same, between two inventories
	Split                // Quantity of Item, as a new stack in Slot of Target
	Merge                // Quantity of Item onto the stack Target; 0 is as many as fit
	Equip                // Item to its equipment slot; what was there goes to the bag
	Drop                 // Item becomes a pickup, named by the handle that it had
	PickUp               // the pickup Item, under new handles, to Slot of Target
	Add                  // Snapshot, under new handles, to Slot of Target; server only
	Remove               // Quantity of Item; 0 is all of it; server only
	Kinds                // how many there are
)

func (k Kind) String() string {
	if k >= Kinds {
		return fmt.Sprintf("Kind(%d)", k)
	}
	return [Kinds]string{"move", "transfer", "split", "merge", "equip", "drop", "pick up", "add", "remove"}[k]
}

// An Op is one operation. It changes only the two inventories that it names, and
// is refused if its items have left them, so a client knows whose state will show it.
//
// Nothing in it says who started it. That follows from the method that runs it,
// and so cannot come from the wire.
type Op struct {
	Kind     Kind
	From, To registry.InventoryID
	Item     registry.Handle // in From
	Target   registry.Handle // in To; as a container, none means To's bag
	Slot     int             // or registry.AnySlot
	Quantity int
	Snapshot registry.Snapshot
}

func (op Op) container() registry.Container {
	if op.Target.IsZero() {
		return registry.Bag(op.To)
	}
	return registry.Inside(op.Target)
}

// checkSides refuses an operation whose inventories do not suit its kind.
func (op Op) checkSides() error {
	ok := (op.From == Ground) == (op.Kind == PickUp) && (op.To == Ground) == (op.Kind == Drop)
	switch op.Kind {
	case Move, Equip, Add, Remove:
		ok = ok && op.From == op.To
	case Transfer:
		ok = ok && op.From != op.To
	}
	if !ok {
		return fmt.Errorf("%w: from inventory %d to %d", ErrInvalid, op.From, op.To)
	}
	return nil
}

// checkRequest refuses what no client may ask for, whatever the state.
func checkRequest(ops []Op) error {
	if len(ops) == 0 || len(ops) > MaxOps {
		return fmt.Errorf("%w: a transaction has 1 to %d operations, not %d", ErrInvalid, MaxOps, len(ops))
	}
	for _, op := range ops {
		if op.Kind == Add || op.Kind == Remove {
			return fmt.Errorf("%v: %w", op.Kind, ErrServerOnly)
		}
	}
	return nil
}
