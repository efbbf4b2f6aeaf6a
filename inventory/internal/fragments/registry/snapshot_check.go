package registry

import (
	"fmt"
)

// fit checks that s is one tree and that the slot has room for it.
func (s Snapshot) fit(r *Registry, to Container, slot int) (int, error) {
	if len(s) == 0 {
		return 0, fmt.Errorf("%w: no items", ErrMalformed)
	}
	type holder struct{ level, capacity int }
	type place struct {
		in   Handle
		slot int
	}
	seen := make(map[Handle]holder, len(s))
	filled := map[place]bool{}
	levels := 0
	for i, n := range s {
		if _, twice := seen[n.Handle]; twice || n.Handle.IsZero() {
			return 0, fmt.Errorf("%w: item %d has no handle of its own", ErrMalformed, i+1)
		}
		var parent holder
		if i > 0 {
			at := place{n.Parent.Holder, n.Slot}
			parent = seen[at.in]
			if n.Parent != Inside(at.in) || at.slot < 0 || at.slot >= parent.capacity || filled[at] {
				return 0, fmt.Errorf("%w: item %v is not in a free slot of an earlier item", ErrMalformed, n.Handle)
			}
			filled[at] = true
		}
		seen[n.Handle] = holder{parent.level + 1, n.Capacity}
		levels = max(levels, parent.level+1)
	}
	return r.FindSlot(to, slot, levels)
}

// checkNode checks one item against its definition.
func checkNode(n Node, d *Definition) error {
	switch {
	case d == nil:
		return fmt.Errorf("item %v: %w %d", n.Handle, ErrUnresolved, n.Definition)
	case n.Quantity < 1 || n.Quantity > d.MaxStack:
		return fmt.Errorf("%d of %s, which stacks to %d: %w", n.Quantity, d.Name, d.MaxStack, ErrQuantity)
	case n.Capacity != d.Slots:
		return fmt.Errorf("%w: %s has %d slots, not %d", ErrMalformed, d.Name, d.Slots, n.Capacity)
	}
	for i, f := range n.Fragments {
		if _, ok := d.Fragment(Runtime, f.Kind); !ok {
			return fmt.Errorf("%s: %v is %w", d.Name, f.Kind, ErrNotRuntime)
		}
		if err := f.Check(); err != nil {
			return fmt.Errorf("%w: %s: %v", ErrMalformed, d.Name, err)
		}
		if IndexFragment(n.Fragments, f.Kind) != i {
			return fmt.Errorf("%w: %s has a second %v fragment", ErrMalformed, d.Name, f.Kind)
		}
	}
	return nil
}
