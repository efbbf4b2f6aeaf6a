package registry

import (
	"cmp"
	"fmt"
	"math"
)

// A Handle names an item. Ids are reused, each time with a higher generation,
// so a handle to an item that is gone never resolves. The zero Handle names none.
type Handle struct {
	ID, Generation uint32
}

// provisional marks the ids that a predicting client makes up. A registry never issues one.
const provisional = 1 << 31

// Provisional names the nth item made by the transaction with this prediction
// key, until the server has named it.
func Provisional(key uint32, n int) Handle {
	return Handle{ID: provisional | key, Generation: uint32(n)}
}

// Provisional undoes the function of that name.
func (h Handle) Provisional() (key, n uint32, ok bool) {
	return h.ID &^ provisional, h.Generation, h.ID&provisional != 0
}

// IsZero reports whether h names no item.
func (h Handle) IsZero() bool { return h == Handle{} }

// Compare orders handles by id, and then by generation.
func (h Handle) Compare(o Handle) int {
	return cmp.Or(cmp.Compare(h.ID, o.ID), cmp.Compare(h.Generation, o.Generation))
}

func (h Handle) String() string {
	if key, n, ok := h.Provisional(); ok {
		return fmt.Sprintf("predicted %d.%d", key, n)
	}
	return fmt.Sprintf("%d.%d", h.ID, h.Generation)
}

// issuer hands out handles, and never the same one twice.
type issuer struct {
	ids  []issued // ids[0] is id 1
	free []uint32
}

type issued struct {
	generation uint32 // the highest so far, which a rollback does not lower
	listed     bool   // in free
	live       int    // items that have the id
}

// NewHandle returns a handle that the registry has never issued before.
func (r *Registry) NewHandle() Handle {
	for len(r.free) > 0 {
		id := r.free[0]
		r.free = r.free[1:]
		state := &r.ids[id-1]
		state.listed = false
		// A rollback may have put an item back under a freed id.
		if state.live == 0 && state.generation < math.MaxUint32 {
			state.generation++
			return Handle{id, state.generation}
		}
	}
	r.ids = append(r.ids, issued{})
	return Handle{ID: uint32(len(r.ids))}
}

// hold and release ignore an id that was issued elsewhere, as all of a client's are.
func (s *issuer) hold(id uint32) {
	if id <= uint32(len(s.ids)) {
		s.ids[id-1].live++
	}
}

func (s *issuer) release(id uint32) {
	if id > uint32(len(s.ids)) {
		return
	}
	state := &s.ids[id-1]
	if state.live--; !state.listed {
		state.listed = true
		s.free = append(s.free, id)
	}
}
