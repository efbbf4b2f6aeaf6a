// Package replica runs the fragments inventory on package replication.
//
// Each inventory is a component with two fast arrays, of items and of fragment
// records. A player's pack also carries its requests and the server's answers.
package replica

import (
	"errors"
	"slices"

	"repprof/inventory/internal/fragments/journal"
	"repprof/inventory/internal/fragments/operation"
	"repprof/inventory/internal/fragments/registry"
	"repprof/inventory/internal/fragments/snapshot"
)

// A Class is a kind of inventory. They differ so that a profile tells them apart.
type Class string

// The classes.
const (
	Pack   Class = "FragmentPack"   // a player's own
	Locker Class = "FragmentLocker" // a player's second
	Chest  Class = "FragmentChest"
	Shop   Class = "FragmentShop"
	ground Class = "FragmentGround"
)

const (
	baseClass = "FragmentInventory"
	transact  = "ServerTransact"
	answer    = "ClientAnswer"
)

// A wireOp is an operation in a request. It has no snapshot, and no word of who started it.
type wireOp struct {
	Kind         operation.Kind
	From, To     registry.InventoryID
	Item, Target registry.Handle
	SlotPlusOne  int // so that registry.AnySlot, the commonest, takes one bit
	Quantity     int
}

func opsToWire(ops []operation.Op) []wireOp {
	list := make([]wireOp, len(ops))
	for i, op := range ops {
		list[i] = wireOp{op.Kind, op.From, op.To, op.Item, op.Target, op.Slot + 1, op.Quantity}
	}
	return list
}

func opsFromWire(list []wireOp) []operation.Op {
	ops := make([]operation.Op, len(list))
	for i, w := range list {
		ops[i] = operation.Op{Kind: w.Kind, From: w.From, To: w.To, Item: w.Item, Target: w.Target, Slot: w.SlotPlusOne - 1, Quantity: w.Quantity}
	}
	return ops
}

type wireAnswer struct {
	Key     uint32
	Refusal int // an index of refusals
	Made    []registry.Handle
}

// errRefused stands for any reason that has no number.
var errRefused = errors.New("refused by the server")

// refusals numbers the reasons that the server gives. Add only at the end.
var refusals = []error{
	nil, errRefused,
	operation.ErrServerOnly, operation.ErrForbidden, operation.ErrInvalid, operation.ErrElsewhere,
	operation.ErrMismatch, operation.ErrNoPickup,
	registry.ErrStale, registry.ErrNoContainer, registry.ErrNoRoom, registry.ErrCycle, registry.ErrTooDeep,
	registry.ErrQuantity, registry.ErrNotRuntime,
	snapshot.ErrMalformed, snapshot.ErrUnresolved,
}

func refusalCode(err error) int {
	if code := slices.IndexFunc(refusals, func(reason error) bool { return errors.Is(err, reason) }); code >= 0 {
		return code
	}
	return slices.Index(refusals, errRefused)
}

func answersFromWire(list []wireAnswer) []journal.Answer {
	answers := make([]journal.Answer, len(list))
	for i, w := range list {
		answers[i] = journal.Answer{Key: w.Key, Refusal: errRefused, Made: w.Made}
		if w.Refusal < len(refusals) {
			answers[i].Refusal = refusals[w.Refusal]
		}
	}
	return answers
}
