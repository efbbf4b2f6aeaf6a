package infer

import "repprof/internal/bitio"

// sure is the probability at which a bit is named.
const sure = 0.95

// A Piece is a handle and its value. What lies between pieces is not clear enough to name.
type Piece struct {
	// Handle is 0 for the end of the properties, after which any fields follow.
	Handle int32
	// Start, Value and End count from the first unknown value's handle.
	Start, Value, End int32
	// Unsized is set if the value's type does not give its end. Cut is set if it may go on after End.
	Unsized, Cut bool
}

// appendPiece adds the part of a node's value that is sure.
func appendPiece(pieces []Piece, l *lattice, n *node, visit float64, edges []edge) []Piece {
	if visit < sure {
		return pieces
	}
	p := Piece{Handle: n.handle, Start: n.pos, Value: n.value, End: n.value, Unsized: n.next == unsized}
	// The value reaches each end with the probability of that and all the farther ones.
	var reach, beyond, expected float64
	for _, e := range edges {
		end := l.nodes[e.next].pos
		expected += e.p * float64(end-n.pos)
		if reach < sure && end != p.End {
			p.End, beyond = end, reach
		}
		reach += visit * e.p
	}
	p.Cut = beyond > 1-sure
	// A part of a value would pass for its size, unless it is nearly all.
	const nearlyAll = 0.9
	if p.Cut && float64(p.End-p.Start) < nearlyAll*expected {
		return pieces
	}
	return append(pieces, p)
}

// Place returns what is clear of the bits that r has left, which start with the handle
// of a value of unknown size. The result lasts until the next call. Many Solvers may
// use a Model at once, while it does not learn.
func (s *Solver) Place(m *Model, r bitio.Reader) []Piece {
	if known := m.byHash[hashOf(r)]; known != nil && int(known.bits) == r.Left() {
		return known.pieces
	}
	if s.walk(m, r) {
		return s.pieces
	}
	s.pieces = s.pieces[:0]
	if m.blocks > 0 && s.build(m, r, false) {
		s.score(m, &s.lattice, &r, func(i int, visit float64, edges []edge) {
			s.pieces = appendPiece(s.pieces, &s.lattice, &s.nodes[i], visit, edges)
		})
	}
	return s.pieces
}

// walk is the fast path for a block in which every unknown value has always had one
// type or one width. It reports whether the block then ends on its last bit.
func (s *Solver) walk(m *Model, from bitio.Reader) bool {
	k, r, start, last := m.class, &s.r, from.Pos(), uint64(0)
	s.r, s.pieces = from, s.pieces[:0]
	for {
		at, handle := r.Pos(), r.Packed()
		value := r.Pos()
		p := Piece{Handle: int32(handle), Start: int32(at - start), Value: int32(value - start), End: int32(value - start)}
		switch {
		case !r.OK() || handle > uint64(len(k.Handles)) || handle != 0 && handle <= last:
			return false
		case handle == 0:
			s.pieces = append(s.pieces, p)
			return s.ends(k, new(node))
		}
		if at == start || !k.measure(r, int(handle), nil) {
			learnt := m.settled[p.Handle]
			r.Seek(value, r.End())
			if learnt.Samples == 0 || learnt.typ != nil && !k.measure(r, int(handle), learnt.typ) {
				return false
			}
			r.Advance(learnt.width)
			p.Unsized = true
		}
		p.End, last = int32(r.Pos()-start), handle
		s.pieces = append(s.pieces, p)
	}
}

// hashOf is FNV-1a by words, and the same on every run.
func hashOf(r bitio.Reader) uint64 {
	hash := uint64(r.Left())
	for r.Left() > 0 {
		hash = (hash ^ r.Uint(min(r.Left(), 32))) * 0x100000001b3
		hash ^= hash >> 29
	}
	return hash
}
