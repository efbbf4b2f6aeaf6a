package replication

import (
	"math"
	"slices"

	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// unknown stands for a value that a client may or may not have. It equals nothing
// that a game can set.
var unknown = cell{n: math.MaxUint64, x: struct{}{}}

// writeDelta writes the value of one handle for a client that has old. A plain
// array is compared by index, and an element that is new goes whole.
func (c *coder) writeDelta(w *encoded, s *shape, old, now cell) {
	if !s.byElement() {
		c.writeCell(w, s, now)
		return
	}
	w.Uint(now.n, wire.ArrayCountBits)
	had := s.inner(old)
	for i, v := range s.inner(now) {
		before := unknown
		if i < len(had) {
			before = had[i]
		}
		if !equal(before, v) {
			w.Packed(uint64(i + 1))
			c.writeDelta(w, s.elem.leaves[i%s.elem.width()], before, v)
		}
	}
	w.Packed(0)
}

// readDelta returns what old becomes.
func (c *coder) readDelta(r *bitio.Reader, s *shape, old cell) cell {
	if !s.byElement() {
		return c.readCell(r, s)
	}
	count := int(r.Uint(wire.ArrayCountBits))
	elements, ok := c.claim(r, count*s.elem.width())
	if !ok {
		return old
	}
	copy(elements, s.inner(old))
	c.readHandles(r, s.elem, elements)
	return arrayCell(count, elements)
}

// readHandles applies pairs of handle and value to cells, which repeat the shape.
func (c *coder) readHandles(r *bitio.Reader, s *shape, cells []cell) {
	for i := nextHandle(r, -1, len(cells)); i >= 0; i = nextHandle(r, i, len(cells)) {
		cells[i] = c.readDelta(r, s.leaves[i%s.width()], cells[i])
	}
}

// nextHandle returns the cell that the next handle names, or -1 at the end of a
// stream. Handles must rise.
func nextHandle(r *bitio.Reader, previous, cells int) int {
	handle := r.Packed()
	if handle != 0 && (handle > uint64(cells) || int(handle)-1 <= previous) {
		r.Fail()
	}
	if !r.OK() {
		return -1
	}
	return int(handle) - 1
}

// forget returns what a client is known to have, once the delta from before to
// sent is lost. Of an array, only the handles in that delta become unknown.
func forget(s *shape, known, before, sent cell) cell {
	if !s.byElement() {
		return unknown
	}
	elements, had, got := slices.Clone(s.inner(known)), s.inner(before), s.inner(sent)
	for i := range min(len(elements), len(got)) {
		if i >= len(had) {
			elements[i] = unknown
		} else if !equal(had[i], got[i]) {
			elements[i] = forget(s.elem.leaves[i%s.elem.width()], elements[i], had[i], got[i])
		}
	}
	return cell{n: unknown.n, x: elements}
}
