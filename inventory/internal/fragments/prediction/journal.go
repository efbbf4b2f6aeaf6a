package prediction

import (
	"errors"
	"fmt"
	"slices"

	"repprof/inventory/internal/fragments/registry"
)

// The journal keeps a client's predictions until the server's state shows
// them, or the server refuses them.
//
// An answer is an RPC and an inventory's state is properties on another channel,
// so they arrive in any order. The journal therefore decides both when a
// prediction may be forgotten and when a new state may be adopted, so that no
// operation is ever shown twice, by halves, or not at all.

// ErrBusy refuses a prediction while the oldest open one is Window keys behind.
var ErrBusy = errors.New("too many predictions are waiting for the server")

// A Revision counts the server's frames in which any inventory changed or any
// transaction was answered.
type Revision uint32

// A Request is a predicted transaction, as the server is to be told of it.
type Request struct {
	Key uint32
	Ops []Op
}

// An Answer is the server's verdict on a request.
type Answer struct {
	Key     uint32
	Refusal error             // nil if the transaction ran
	Made    []registry.Handle // the server's names for its provisional handles
}

type entry struct {
	Request
	effect   *Transaction // nil while it does not apply to the adopted state
	answer   *Answer
	revision Revision // the first that includes it, once it is answered
}

// A Journal lays one client's open predictions over its world.
type Journal struct {
	world    *World
	entries  []*entry // by key
	lastKey  uint32
	answered Revision // whatever is unanswered will run after this
	aliases  Aliases
}

// NewJournal returns an empty journal. From now on, w may be changed only through it.
func NewJournal(w *World) *Journal { return &Journal{world: w} }

// Len returns the number of open predictions.
func (j *Journal) Len() int { return len(j.entries) }

// Resolve returns the server's handle for a provisional one that was settled lately.
func (j *Journal) Resolve(h registry.Handle) registry.Handle { return j.aliases.Resolve(h) }

// Predict applies a transaction at once, and passes it to send. If either
// fails, nothing is changed or queued.
func (j *Journal) Predict(ops []Op, send func(Request) error) (key uint32, err error) {
	e := &entry{Request: Request{Key: j.lastKey + 1, Ops: slices.Clone(ops)}}
	if err := j.play(e); err != nil {
		return 0, err
	}
	if len(j.entries) > 0 && e.Key-j.entries[0].Key >= Window {
		err = ErrBusy
	} else {
		err = send(e.Request)
	}
	if err != nil {
		return 0, errors.Join(err, e.effect.Rollback())
	}
	j.lastKey = e.Key
	j.entries = append(j.entries, e)
	return e.Key, nil
}

func (j *Journal) play(e *entry) (err error) {
	for i, op := range e.Ops {
		e.Ops[i] = j.aliases.Apply(op)
	}
	e.effect, err = j.world.Predict(e.Key, e.Ops)
	return err
}

// Answer notes all the verdicts of one revision. They take effect in Reconcile.
func (j *Journal) Answer(revision Revision, answers []Answer) error {
	j.answered = max(j.answered, revision)
	var err error
	for _, a := range answers {
		i := slices.IndexFunc(j.entries, func(e *entry) bool { return e.Key == a.Key && e.answer == nil })
		if i < 0 {
			err = fmt.Errorf("the server answered transaction %d, which is not waiting", a.Key)
			continue
		}
		j.entries[i].answer, j.entries[i].revision = &a, revision
	}
	return err
}
