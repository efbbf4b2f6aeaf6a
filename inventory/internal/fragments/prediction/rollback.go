package prediction

import (
	"errors"
	"fmt"
	"slices"

	"repprof/inventory/internal/fragments/registry"
)

// A change is one subtree, or one pickup, before and after a step. It has no
// before if the step made it, and no after if the step destroyed it.
type change struct {
	before, after registry.Snapshot
	ground        bool
}

// change runs a step on one item, and notes how to undo it.
func (t *Transaction) change(h registry.Handle, step func(*registry.Registry) error) error {
	r := t.world.Items
	before := registry.TakeSnapshot(r, h)
	if err := step(r); err != nil {
		return err
	}
	t.changes = append(t.changes, change{before: before, after: registry.TakeSnapshot(r, h)})
	return nil
}

// Rollback undoes the transaction, last step first. Later transactions must have
// been rolled back already. A step that finds the registry in a state that it
// cannot explain leaves it so, writes an audit record and makes Rollback fail.
func (t *Transaction) Rollback() error {
	var failures []error
	for _, c := range slices.Backward(t.changes) {
		if err := c.undo(t.world); err != nil {
			t.world.Audit.add(AuditRecord{Key: t.key, Before: c.before, After: c.after, Err: err})
			failures = append(failures, fmt.Errorf("rollback of transaction %d: %w", t.key, err))
		}
	}
	t.changes, t.Made = nil, nil
	return errors.Join(failures...)
}

func (c change) undo(w *World) error {
	if c.ground {
		delete(w.Pickups, c.after.Root())
		if c.before != nil {
			w.Pickups[c.before.Root()] = c.before
		}
		return nil
	}
	present, drift := registry.Compare(w.Items, c.after)
	asLeft := present && drift == nil
	switch {
	case c.before == nil:
		if asLeft {
			w.Items.Destroy(c.after.Root())
		}
		return drift
	case asLeft:
		// The step made no records, so none is removed or rewritten.
		was := c.before[0]
		if err := w.Items.Place(was.Handle, was.Parent, was.Slot); err != nil {
			return err
		}
		return w.Items.SetQuantity(was.Handle, was.Quantity)
	}
	_, err := registry.Restore(w.Items, c.before)
	return err
}

// maxAuditRecords bounds the memory of a world that keeps drifting.
const maxAuditRecords = 64

// An Audit is the log of the rollbacks that failed.
type Audit struct {
	Records []AuditRecord // the latest, oldest first
	Total   int
}

// An AuditRecord is one step that could not be undone.
type AuditRecord struct {
	Key           uint32 // the prediction key; 0 if the server started the transaction
	Before, After registry.Snapshot
	Err           error // a *registry.DriftError, unless the old slot or handle was taken
}

func (a *Audit) add(r AuditRecord) {
	if len(a.Records) == maxAuditRecords {
		a.Records = slices.Delete(a.Records, 0, 1)
	}
	a.Records = append(a.Records, r)
	a.Total++
}
