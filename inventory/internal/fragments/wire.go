package fragments

import (
	"errors"
	"slices"

	"repprof/inventory/internal/fragments/prediction"
	"repprof/inventory/internal/fragments/registry"
)

// Each inventory is a component with two fast arrays, of items and of fragment
// records. A player's pack also carries its requests and the server's answers.

// A Class is a kind of inventory. They differ so that a profile tells them apart.
type Class string

// The classes.
const (
	Pack      Class = "FragmentPack"   // a player's own
	Locker    Class = "FragmentLocker" // a player's second
	Chest     Class = "FragmentChest"
	ShopClass Class = "FragmentShop"
	ground    Class = "FragmentGround"
)

const (
	baseClass = "FragmentInventory"
	transact  = "ServerTransact"
	answer    = "ClientAnswer"
)

// A wireOp is an operation in a request. It has no snapshot, and no word of who started it.
type wireOp struct {
	Kind         prediction.Kind
	From, To     registry.InventoryID
	Item, Target registry.Handle
	SlotPlusOne  int // so that registry.AnySlot, the commonest, takes one bit
	Quantity     int
}

func opsToWire(ops []prediction.Op) []wireOp {
	list := make([]wireOp, len(ops))
	for i, op := range ops {
		list[i] = wireOp{op.Kind, op.From, op.To, op.Item, op.Target, op.Slot + 1, op.Quantity}
	}
	return list
}

func opsFromWire(list []wireOp) []prediction.Op {
	ops := make([]prediction.Op, len(list))
	for i, w := range list {
		ops[i] = prediction.Op{Kind: w.Kind, From: w.From, To: w.To, Item: w.Item, Target: w.Target, Slot: w.SlotPlusOne - 1, Quantity: w.Quantity}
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
	prediction.ErrServerOnly, prediction.ErrForbidden, prediction.ErrInvalid, prediction.ErrElsewhere,
	prediction.ErrMismatch, prediction.ErrNoPickup,
	registry.ErrStale, registry.ErrNoContainer, registry.ErrNoRoom, registry.ErrCycle, registry.ErrTooDeep,
	registry.ErrQuantity, registry.ErrNotRuntime,
	registry.ErrMalformed, registry.ErrUnresolved,
}

func refusalCode(err error) int {
	if code := slices.IndexFunc(refusals, func(reason error) bool { return errors.Is(err, reason) }); code >= 0 {
		return code
	}
	return slices.Index(refusals, errRefused)
}

func answersFromWire(list []wireAnswer) []prediction.Answer {
	answers := make([]prediction.Answer, len(list))
	for i, w := range list {
		answers[i] = prediction.Answer{Key: w.Key, Refusal: errRefused, Made: w.Made}
		if w.Refusal < len(refusals) {
			answers[i].Refusal = refusals[w.Refusal]
		}
	}
	return answers
}
