package registry

import (
	"errors"
	"fmt"
	"slices"
)

// A snapshot copies an item's subtree out of a registry and back in: as a
// pickup, under new handles, or in a rollback, under the original ones.

// MaxSnapshotItems bounds what Import takes, and so what a pickup may hold.
const MaxSnapshotItems = 128

// The reasons for which a snapshot is rejected, beside those of package registry.
var (
	ErrMalformed  = errors.New("malformed snapshot")
	ErrUnresolved = errors.New("unknown definition")
)

// A Snapshot is an item and all that it holds, parents first, with their runtime
// fragments. Static fragments are not in it: the definition has them.
type Snapshot []Node

// TakeSnapshot copies an item's subtree. It returns nil for a stale handle.
func TakeSnapshot(r *Registry, h Handle) Snapshot { return r.Subtree(h) }

// NewSnapshot describes one new stack. Runtime fragments that are not given take their defaults.
func NewSnapshot(d *Definition, quantity int, fragments ...Fragment) Snapshot {
	item := Item{Handle: Handle{ID: 1}, Definition: d.ID, Quantity: quantity, Capacity: d.Slots}
	return Snapshot{{Item: item, Fragments: fragments}}
}

// Root returns the handle of the outermost item, or none if s is empty.
func (s Snapshot) Root() Handle {
	if len(s) == 0 {
		return Handle{}
	}
	return s[0].Handle
}

// Equal reports whether two snapshots are the same in every way.
func (s Snapshot) Equal(o Snapshot) bool { return slices.EqualFunc(s, o, Node.Equal) }

// Import makes the items anew in a slot, each under a handle from newHandle, and
// returns the root. It checks everything before it changes anything.
func Import(r *Registry, s Snapshot, to Container, slot int, newHandle func() Handle) (Handle, error) {
	if len(s) > MaxSnapshotItems {
		return Handle{}, fmt.Errorf("%w: %d items, and the limit is %d", ErrMalformed, len(s), MaxSnapshotItems)
	}
	slot, err := s.fit(r, to, slot)
	if err != nil {
		return Handle{}, err
	}
	inventory := r.Around(to)
	for _, n := range s {
		if err := checkNode(n, r.Resolve(n.Definition, inventory)); err != nil {
			return Handle{}, err
		}
	}

	renamed := make(map[Handle]Handle, len(s))
	made := slices.Clone(s)
	for i := range made {
		n := &made[i]
		renamed[n.Handle] = newHandle()
		n.Handle, n.Parent = renamed[n.Handle], Inside(renamed[n.Parent.Holder])
		n.Fragments = withDefaults(n.Fragments, r.Resolve(n.Definition, inventory))
	}
	made[0].Parent, made[0].Slot = to, slot
	if err := made.insert(r); err != nil {
		return Handle{}, err
	}
	return made.Root(), nil
}

// insert adds all the items under their own handles, or none. The shape and the
// place have been checked, so only a handle that is taken can stop it.
func (s Snapshot) insert(r *Registry) error {
	for i, n := range s {
		if err := r.Insert(n); err != nil {
			if i > 0 {
				r.Destroy(s.Root())
			}
			return err
		}
	}
	return nil
}

func withDefaults(given []Fragment, d *Definition) []Fragment {
	all := slices.Clone(d.Fragments(Runtime))
	for _, f := range given {
		all[IndexFragment(all, f.Kind)] = f
	}
	return all
}
