package registry

import (
	"fmt"
	"slices"
)

// A Drift is a way in which a registry differs from a snapshot.
type Drift uint8

// The drifts.
const (
	Partial        Drift = iota + 1 // some of the items are there, and some are not
	Quantity                        // another stack size
	Placement                       // another slot of the same container
	Parent                          // another container
	ChildContainer                  // the item's own container has another size, or holds something else too
)

func (d Drift) String() string {
	return [...]string{"no drift", "partly present", "quantity", "placement", "parent container", "child container"}[d]
}

// A DriftError says where a registry first differs from a snapshot.
type DriftError struct {
	Drift       Drift
	Want, Found Item // Found is zero if the item is missing
}

func (e *DriftError) Error() string {
	if e.Drift == Partial {
		return fmt.Sprintf("the subtree is partly present: item %v is missing", e.Want.Handle)
	}
	return fmt.Sprintf("item %v differs in its %v: want %s, found %s", e.Want.Handle, e.Drift, describe(e.Want), describe(e.Found))
}

func describe(i Item) string {
	return fmt.Sprintf("%d in slot %d of %v, with %d slots", i.Quantity, i.Slot, i.Parent, i.Capacity)
}

// Compare reports whether the items are in the registry. It returns a
// *DriftError unless they are all absent, or all present with the same
// structure. It does not look at fragments.
func Compare(r *Registry, s Snapshot) (present bool, err error) {
	ours := make(map[Handle]bool, len(s))
	missing := -1
	for i, n := range s {
		if _, ok := r.Find(n.Handle); ok {
			ours[n.Handle] = true
		} else if missing < 0 {
			missing = i
		}
	}
	if len(ours) == 0 {
		return false, nil
	}
	if missing >= 0 {
		return true, &DriftError{Drift: Partial, Want: s[missing].Item}
	}
	stranger := func(h Handle) bool { return !h.IsZero() && !ours[h] }
	for _, want := range s {
		found, _ := r.Find(want.Handle)
		var drift Drift
		switch {
		case found.Quantity != want.Quantity:
			drift = Quantity
		case found.Parent != want.Parent:
			drift = Parent
		case found.Slot != want.Slot:
			drift = Placement
		case found.Capacity != want.Capacity || slices.ContainsFunc(r.Slots(Inside(want.Handle)), stranger):
			drift = ChildContainer
		default:
			continue
		}
		return true, &DriftError{drift, want.Item, found.Item}
	}
	return true, nil
}

// An Outcome is what Restore did.
type Outcome uint8

// The outcomes.
const (
	Failed Outcome = iota
	Imported
	Skipped
)

// Restore puts a subtree back where it was taken, under its original handles.
// When it fails, it has changed nothing.
func Restore(r *Registry, s Snapshot) (Outcome, error) {
	if len(s) == 0 {
		return Skipped, nil
	}
	present, err := Compare(r, s)
	if err != nil {
		return Failed, err
	}
	inventory := r.Around(s[0].Parent)
	for _, n := range s {
		// An inventory can hold an item that only the side it came from could resolve.
		if d := r.Resolve(n.Definition, inventory); d != nil {
			if err := checkNode(n, d); err != nil {
				return Failed, err
			}
		}
	}
	if !present {
		if _, err := s.fit(r, s[0].Parent, s[0].Slot); err != nil {
			return Failed, err
		}
		if err := s.insert(r); err != nil {
			return Failed, err
		}
		return Imported, nil
	}
	// An equal structure says nothing of the fragments, so those are imported all the same.
	if !slices.ContainsFunc(s, func(n Node) bool { return len(n.Fragments) > 0 }) {
		return Skipped, nil
	}
	for _, n := range s {
		r.SetRecords(n.Handle, n.Fragments)
	}
	return Imported, nil
}
