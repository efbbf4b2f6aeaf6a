// Package snapshot copies an item's subtree out of a registry and back in: as a
// pickup, under new handles, or in a rollback, under the original ones.
package snapshot

import (
	"errors"
	"fmt"
	"slices"

	"repprof/inventory/internal/fragments/catalog"
	"repprof/inventory/internal/fragments/registry"
)

// MaxItems bounds what Import takes, and so what a pickup may hold.
const MaxItems = 128

// The reasons for which a snapshot is rejected, beside those of package registry.
var (
	ErrMalformed  = errors.New("malformed snapshot")
	ErrUnresolved = errors.New("unknown definition")
)

// A Snapshot is an item and all that it holds, parents first, with their runtime
// fragments. Static fragments are not in it: the definition has them.
type Snapshot []registry.Node

// Take copies an item's subtree. It returns nil for a stale handle.
func Take(r *registry.Registry, h registry.Handle) Snapshot { return r.Subtree(h) }

// Of describes one new stack. Runtime fragments that are not given take their defaults.
func Of(d *catalog.Definition, quantity int, fragments ...catalog.Fragment) Snapshot {
	item := registry.Item{Handle: registry.Handle{ID: 1}, Definition: d.ID, Quantity: quantity, Capacity: d.Slots}
	return Snapshot{{Item: item, Fragments: fragments}}
}

// Root returns the handle of the outermost item, or none if s is empty.
func (s Snapshot) Root() registry.Handle {
	if len(s) == 0 {
		return registry.Handle{}
	}
	return s[0].Handle
}

// Equal reports whether two snapshots are the same in every way.
func (s Snapshot) Equal(o Snapshot) bool { return slices.EqualFunc(s, o, registry.Node.Equal) }

// Import makes the items anew in a slot, each under a handle from newHandle, and
// returns the root. It checks everything before it changes anything.
func Import(r *registry.Registry, s Snapshot, to registry.Container, slot int, newHandle func() registry.Handle) (registry.Handle, error) {
	if len(s) > MaxItems {
		return registry.Handle{}, fmt.Errorf("%w: %d items, and the limit is %d", ErrMalformed, len(s), MaxItems)
	}
	slot, err := s.fit(r, to, slot)
	if err != nil {
		return registry.Handle{}, err
	}
	inventory := r.Around(to)
	for _, n := range s {
		if err := checkNode(n, r.Resolve(n.Definition, inventory)); err != nil {
			return registry.Handle{}, err
		}
	}

	renamed := make(map[registry.Handle]registry.Handle, len(s))
	made := slices.Clone(s)
	for i := range made {
		n := &made[i]
		renamed[n.Handle] = newHandle()
		n.Handle, n.Parent = renamed[n.Handle], registry.Inside(renamed[n.Parent.Holder])
		n.Fragments = withDefaults(n.Fragments, r.Resolve(n.Definition, inventory))
	}
	made[0].Parent, made[0].Slot = to, slot
	if err := made.insert(r); err != nil {
		return registry.Handle{}, err
	}
	return made.Root(), nil
}

// insert adds all the items under their own handles, or none. The shape and the
// place have been checked, so only a handle that is taken can stop it.
func (s Snapshot) insert(r *registry.Registry) error {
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

func withDefaults(given []catalog.Fragment, d *catalog.Definition) []catalog.Fragment {
	all := slices.Clone(d.Fragments(catalog.Runtime))
	for _, f := range given {
		all[catalog.Index(all, f.Kind)] = f
	}
	return all
}
