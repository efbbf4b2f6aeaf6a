package prediction

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"repprof/inventory/internal/fragments/registry"
)

// A World is all that operations act on.
type World struct {
	Items   *registry.Registry
	Pickups map[registry.Handle]registry.Snapshot // by root
	Audit   Audit
}

// NewWorld returns an empty world.
func NewWorld() *World {
	return &World{Items: registry.New(), Pickups: map[registry.Handle]registry.Snapshot{}}
}

// Ground lists the pickups, in order of handle.
func (w *World) Ground() []registry.Snapshot {
	return slices.SortedFunc(maps.Values(w.Pickups), func(a, b registry.Snapshot) int { return a.Root().Compare(b.Root()) })
}

// Contents returns every item of an inventory or of the Ground, parents first.
func (w *World) Contents(id registry.InventoryID) []registry.Node {
	if id == Ground {
		return slices.Concat(w.Ground()...)
	}
	return w.Items.Contents(id)
}

// A Transaction is a list of operations that ran, all of them, and can be rolled back.
type Transaction struct {
	Made []registry.Handle // the new items, in order

	world     *World
	key       uint32
	predicted bool
	changes   []change
}

// Execute runs a transaction that the server itself started.
func (w *World) Execute(ops ...Op) (*Transaction, error) {
	t := &Transaction{world: w}
	return t.run(ops, func(op Op) (Op, error) { return op, nil })
}

// Predict runs a transaction on a client. New items get provisional handles.
func (w *World) Predict(key uint32, ops []Op) (*Transaction, error) {
	if err := checkRequest(ops); err != nil {
		return nil, err
	}
	t := &Transaction{world: w, key: key, predicted: true}
	return t.run(ops, func(op Op) (Op, error) { return op, nil })
}

// A Caller is what the server knows of one client.
type Caller struct {
	// May reports whether the client may use an inventory, or the Ground.
	May     func(registry.InventoryID) bool
	aliases Aliases
}

// Serve runs, on the server, a transaction that a client asked for.
func (w *World) Serve(c *Caller, key uint32, ops []Op) (*Transaction, error) {
	if err := checkRequest(ops); err != nil {
		return nil, err
	}
	t := &Transaction{world: w, key: key}
	// Made is empty again if the transaction fails.
	defer func() { c.aliases.Record(key, t.Made) }()
	return t.run(ops, func(op Op) (Op, error) {
		if !c.May(op.From) || !c.May(op.To) {
			return op, ErrForbidden
		}
		c.aliases.Record(key, t.Made)
		return c.aliases.Apply(op), nil
	})
}

// run applies every operation, or rolls back and returns the reason.
func (t *Transaction) run(ops []Op, admit func(Op) (Op, error)) (*Transaction, error) {
	for _, op := range ops {
		op, err := admit(op)
		if err == nil {
			err = t.apply(op)
		}
		if err == nil && len(t.world.Contents(op.To)) > MaxItems {
			err = fmt.Errorf("an inventory holds at most %d items: %w", MaxItems, registry.ErrNoRoom)
		}
		if err != nil {
			return nil, errors.Join(fmt.Errorf("%v: %w", op.Kind, err), t.Rollback())
		}
	}
	return t, nil
}

func (t *Transaction) newHandle() registry.Handle {
	h := registry.Provisional(t.key, len(t.Made))
	if !t.predicted {
		h = t.world.Items.NewHandle()
	}
	t.Made = append(t.Made, h)
	return h
}
