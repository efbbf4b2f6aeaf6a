package infer

import (
	"slices"

	"repprof/internal/bitio"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// The work for one block is counted in steps: a way to go on from a value of unknown
// size, or a byte that is measured. A block that needs more is left unread.
const (
	stepsPerBit = 32
	minSteps    = 1 << 13
	maxSteps    = 1 << 21
	// MaxBits is the most that is read of a block, from its first unknown value.
	MaxBits = 1 << 17
)

func stepsFor(bits int) int { return min(minSteps+stepsPerBit*bits, maxSteps) }

// A node is a bit at which a handle may start, and from which the block's end can be reached.
type node struct {
	pos    int32
	handle int32 // 0 ends the properties
	// value is where the value starts. One of unknown size ends at least or later.
	value, least int32
	// next is the node that follows a value of known size, or else unsized.
	next int32
	// fields is, for handle 0, the odds that the fields which follow are no accident. It is 0 if none do.
	fields float32
}

const unsized = -1

// A lattice is all the ways to read a block, from its first value of unknown size.
type lattice struct {
	// nodes go backwards, so each leads only to earlier ones, and the last is where reading starts.
	nodes []node
	// matches are the types that end a value where another node starts, by node and then by next.
	matches []match
}

type match struct {
	node, next int32
	typ        int32
}

// A Solver holds the storage for reading blocks. It is not safe for concurrent use.
type Solver struct {
	// Fields, if not nil, reports whether r holds fields that fit their declarations.
	Fields func(k *Class, r bitio.Reader) bool

	r      bitio.Reader
	steps  int
	nodeAt []int32 // 1 more than the index of the node at each bit, or 0
	lattice
	scores
	pieces []Piece
	// guessed is, by node, the probability of coming there straight from a value of unknown size.
	guessed []float64
}

// build makes the lattice of the bits that r has left, which start with a handle.
// Positions count from there. It reports false if the end cannot be reached.
func (s *Solver) build(m *Model, r bitio.Reader, learning bool) bool {
	k, start, end := m.class, r.Pos(), r.End()
	bits := end - start
	if bits > MaxBits {
		return false
	}
	s.r, s.steps = r, stepsFor(bits)
	s.nodes, s.matches = s.nodes[:0], s.matches[:0]
	s.nodeAt = slices.Grow(s.nodeAt[:0], bits+1)[:bits+1]
	clear(s.nodeAt)
	first, last := int(r.Packed()), len(k.Handles)
	for pos := bits - 8; pos >= 0 && s.steps > 0; pos-- {
		head := r.PeekAt(start + pos)
		handle, headBits := int(head>>1&0x7f), 8
		if head&1 != 0 {
			// The engine writes no group that it does not need.
			more := int(head >> 9 & 0x7f)
			if head&0x100 != 0 || more == 0 {
				continue
			}
			handle, headBits = handle|more<<7, 16
		}
		n := node{pos: int32(pos), handle: int32(handle), value: int32(pos + headBits)}
		if handle > last || handle != 0 && handle <= first && pos > 0 || int(n.value) > bits {
			continue
		}
		s.r.Seek(start+int(n.value), end)
		if handle == 0 && s.ends(k, &n) || handle != 0 && s.leadsOn(k, &n, start) {
			if n.next == unsized {
				s.matchTypes(m, &n, start, learning)
			}
			s.nodes = append(s.nodes, n)
			s.nodeAt[pos] = int32(len(s.nodes))
		}
	}
	return s.steps > 0 && s.nodeAt[0] != 0
}

// ends reports whether the block ends where the reader is, or goes on with whole fields.
func (s *Solver) ends(k *Class, n *node) bool {
	// A length is about as likely to be under 100 bits as over.
	const lengthOdds, fastArrayOdds = 1.0 / 8, 1 << 16
	r := s.r
	if r.Done() {
		return true
	}
	odds := 1.0
	for r.Left() > 0 {
		at := r.Pos()
		index, bits := wire.ReadField(&r, len(k.Fields))
		if !r.OK() || !k.sendsField(index) {
			return false
		}
		odds *= float64(uint64(1)<<min(r.Pos()-at, 32)) * lengthOdds / float64(len(k.Fields)*(bits+8))
		if p := k.Fields[index].Property; p != nil && p.Type.Kind == schema.FastArray {
			if bits < wire.FastArrayHeaderBits {
				return false
			}
			odds *= fastArrayOdds
		}
		r.Advance(bits)
		s.steps--
	}
	s.steps -= s.r.Left() / 8
	n.fields = float32(min(max(odds, 1e-20), 1e20))
	return s.Fields == nil || s.Fields(k, s.r)
}

// leadsOn reports whether the value at the reader can end at a node that may follow n.
func (s *Solver) leadsOn(k *Class, n *node, start int) bool {
	r, t := &s.r, k.Handles[n.handle-1].Type
	if t.Kind == schema.FastArray || t.Kind == schema.Delta {
		return false
	}
	sized := true
	if t.Bits > 0 {
		r.Advance(t.Bits)
	} else {
		sized = s.measure(k, n, -1)
	}
	switch {
	case !r.OK():
		return false
	case sized && n.pos > 0:
		n.next = s.follower(n, r.Pos()-start)
		return n.next >= 0
	}
	n.next, n.least = unsized, n.value+1
	if t.Kind == schema.Array {
		n.least = max(n.value+wire.ArrayCountBits+8, int32(r.Pos()-start))
	}
	s.steps -= len(s.nodes)
	return slices.ContainsFunc(s.nodes, func(next node) bool { return n.leadsTo(&next) })
}

// measure takes the index of the type to guess, or -1.
func (s *Solver) measure(k *Class, n *node, typ int) bool {
	r, from := &s.r, s.r.Pos()
	var sized bool
	if typ < 0 {
		sized = k.measure(r, int(n.handle), nil)
	} else {
		sized = k.measure(r, int(n.handle), k.types[typ].codec)
	}
	s.steps -= 1 + (min(r.Pos(), r.End())-from)/64
	return sized
}

// follower returns the index of the node at pos if it may follow n, or else -1.
func (s *Solver) follower(n *node, pos int) int32 {
	i := s.nodeAt[pos] - 1
	if i < 0 || !n.leadsTo(&s.nodes[i]) {
		return -1
	}
	return i
}

func (n *node) leadsTo(next *node) bool {
	return next.pos >= n.least && (next.handle == 0 || next.handle > n.handle)
}

// matchTypes tries the types that the handle has had before. In learning it tries all, but
// not far into a large block, where most nodes are there by chance.
func (s *Solver) matchTypes(m *Model, n *node, start int, learning bool) {
	const smallBlock = 1024
	k, r, first := m.class, &s.r, len(s.matches)
	try := func(typ int) {
		r.Seek(start+int(n.value), r.End())
		if !s.measure(k, n, typ) || !r.OK() {
			return
		}
		next := s.follower(n, r.Pos()-start)
		if next >= 0 {
			s.matches = append(s.matches, match{int32(len(s.nodes)), next, int32(typ)})
		}
	}
	if !learning || n.pos > 0 && r.End()-start > smallBlock {
		for _, typ := range m.likelyTypes(n.handle) {
			try(int(typ))
		}
	} else {
		types := len(k.types)
		if k.Handles[n.handle-1].Type.Kind != schema.Array {
			types -= maxElementBits
		}
		for typ := range types {
			try(typ)
		}
	}
	slices.SortStableFunc(s.matches[first:], func(a, b match) int { return int(a.next - b.next) })
}
