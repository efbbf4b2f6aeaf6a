package prediction

import (
	"errors"
	"slices"

	"repprof/inventory/internal/fragments/registry"
)

// A Source holds the states that the server has sent.
type Source interface {
	// Newest returns the revision of an inventory's newest whole state, and
	// false if the client does not see that inventory.
	Newest(registry.InventoryID) (Revision, bool)
	// Waiting lists the inventories whose newest state is not yet in the world.
	Waiting() []registry.InventoryID
	// Adopt puts the newest states of these inventories into the world.
	Adopt([]registry.InventoryID)
	// Reset rebuilds the world from the states adopted so far.
	Reset()
}

// Reconcile rolls back every prediction, adopts the states that are safe to
// adopt, and replays the predictions that those do not yet show. It returns the
// answers to the ones that it closed.
//
// If a rollback fails, the world is rebuilt from the server's states and the
// failure is returned. The world's Audit has the details.
func (j *Journal) Reconcile(src Source) (closed []Answer, err error) {
	open, held := j.cut(src)
	ready := slices.DeleteFunc(src.Waiting(), func(id registry.InventoryID) bool { return held[id] })
	if len(ready) == 0 && len(open) == len(j.entries) {
		return nil, nil
	}
	for _, e := range slices.Backward(j.entries) {
		if e.effect != nil {
			err = errors.Join(err, e.effect.Rollback())
		}
	}
	if err != nil {
		src.Reset()
	}
	src.Adopt(ready)
	for _, e := range j.entries {
		if !slices.Contains(open, e) {
			j.aliases.Record(e.Key, e.answer.Made)
			closed = append(closed, *e.answer)
		}
	}
	j.entries = open
	for _, e := range open {
		// One that no longer applies stays open with no effect: the server may yet run it.
		_ = j.play(e)
	}
	return closed, err
}

// cut returns the predictions that must stay open, and the inventories whose
// newest state must wait because it may already include one of them. Each can
// force the other, so it runs until neither grows.
func (j *Journal) cut(src Source) (open []*entry, held map[registry.InventoryID]bool) {
	held = map[registry.InventoryID]bool{}
	for before := -1; before != len(held); {
		before, open = len(held), open[:0]
		for _, e := range j.entries {
			if e.answer != nil && (e.answer.Refusal != nil || e.shown(src, held)) {
				continue
			}
			open = append(open, e)
			earliest := e.revision
			if e.answer == nil {
				earliest = j.answered + 1
			}
			for id := range e.inventories {
				if newest, ok := src.Newest(id); ok && newest >= earliest {
					held[id] = true
				}
			}
		}
	}
	return open, held
}

// shown reports whether every inventory that e changed is about to show it.
func (e *entry) shown(src Source, held map[registry.InventoryID]bool) bool {
	for id := range e.inventories {
		if newest, ok := src.Newest(id); ok && (newest < e.revision || held[id]) {
			return false
		}
	}
	return true
}

func (e *entry) inventories(yield func(registry.InventoryID) bool) {
	for _, op := range e.Ops {
		if !yield(op.From) || !yield(op.To) {
			return
		}
	}
}
