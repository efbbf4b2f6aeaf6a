package prediction

import "repprof/inventory/internal/fragments/registry"

// Window is how many prediction keys a client may have open, from its oldest to its newest.
const Window = 32

// Aliases maps one client's provisional handles to the server's, for the last
// Window transactions. It lets a client use a stack that it has only just split off.
type Aliases struct {
	ring [Window]struct {
		key  uint32
		made []registry.Handle
	}
}

// Record notes the items that the server made for a transaction.
func (a *Aliases) Record(key uint32, made []registry.Handle) {
	slot := &a.ring[key%Window]
	slot.key, slot.made = key, made
}

// Resolve returns the server's handle for h, or h itself if none is known.
func (a *Aliases) Resolve(h registry.Handle) registry.Handle {
	if key, n, ok := h.Provisional(); ok {
		if slot := &a.ring[key%Window]; slot.key == key && n < uint32(len(slot.made)) {
			return slot.made[n]
		}
	}
	return h
}

// Apply returns op with its handles resolved.
func (a *Aliases) Apply(op Op) Op {
	op.Item, op.Target = a.Resolve(op.Item), a.Resolve(op.Target)
	return op
}
