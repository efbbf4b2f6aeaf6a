package infer

import (
	"slices"

	"repprof/internal/bitio"
	"repprof/replication/schema"
)

// typeShare is the prior probability of the engine's types together. It is low, since among so
// many one often fits by chance. A true one proves itself by fitting again.
const typeShare = 0.02

var noWidths widths

// An edge is one way to go on from a node.
type edge struct {
	next int32
	typ  int32 // that explains the value's width, or free
	// p is the probability of going this way from its node.
	p float64
}

// scores is the probability of each part of a lattice.
type scores struct {
	// onward is the odds of all the ways from a node to the end, against those bits being
	// the inside of a value. visit is the probability that the true reading has that node.
	onward, visit []float64
	// rate is that of a node's handle, where it follows a value of unknown size.
	rate  []float64
	edges []edge
}

// score runs the forward-backward algorithm over a lattice, and calls each with
// the edges of every node that the true reading may have. r is at the first node.
func (s *Solver) score(m *Model, l *lattice, r *bitio.Reader, each func(node int, visit float64, edges []edge)) bool {
	const tiny, huge = 1e-4, 1e150
	count := len(l.nodes)
	s.onward, s.visit = slices.Grow(s.onward[:0], count)[:count], slices.Grow(s.visit[:0], count)[:count]
	s.rate = slices.Grow(s.rate[:0], count)[:count]
	withFields := (m.withFields + 0.25) / (m.blocks + 1)
	for i := range l.nodes {
		n := &l.nodes[i]
		var odds float64
		switch {
		case n.handle != 0:
			odds = s.weigh(m, l, int32(i), r)
			s.rate[i] = m.rateAfterUnsized(n.handle, valueKey(l, n, r))
		case n.fields > 0:
			odds = withFields * float64(n.fields)
		default:
			odds = 1 - withFields
		}
		for at := n.pos; at < n.value; at += 8 {
			odds /= m.byChance(byte(r.PeekAt(r.Pos() + int(at))))
		}
		s.onward[i] = odds
		// Only ratios matter, and what this rounds to 0 has no chance.
		if odds > huge {
			for j := range i + 1 {
				s.onward[j] /= huge
			}
		}
	}
	if s.onward[count-1] == 0 {
		return false
	}
	clear(s.visit)
	s.visit[count-1] = 1
	for i := count - 1; i >= 0; i-- {
		n, visit := &l.nodes[i], s.visit[i]
		if visit < tiny {
			continue
		}
		s.edges = s.edges[:0]
		switch {
		case n.handle == 0:
		case n.next != unsized:
			s.edges = append(s.edges, edge{n.next, free, 1})
		default:
			total := s.weigh(m, l, int32(i), r)
			s.edges = slices.DeleteFunc(s.edges, func(e edge) bool { return e.p <= tiny*tiny*total })
			for j := range s.edges {
				s.edges[j].p /= total
			}
		}
		for _, e := range s.edges {
			s.visit[e.next] += visit * e.p
		}
		each(i, visit, s.edges)
	}
	return true
}

// weigh returns the odds of all that can follow the handle of a node. For a value of
// unknown size it leaves them in s.edges, the farthest first.
func (s *Solver) weigh(m *Model, l *lattice, i int32, r *bitio.Reader) (total float64) {
	const near = 0.25
	n := &l.nodes[i]
	if n.next != unsized {
		next := l.nodes[n.next].handle
		return m.follows(n.handle, next, m.rate(next, 0), near) * s.onward[n.next]
	}
	h, isArray := &noWidths, m.class.Handles[n.handle-1].Type.Kind == schema.Array
	if m.widths[n.handle] != nil {
		h = m.widths[n.handle]
	}
	// Here a near handle would often be found by chance, so it yields to what has been seen.
	novel, stillNear := h.novel(), min(near, 4/(m.blocks+1))
	newType := novel * typeShare / float64(len(m.class.types)-maxElementBits)
	first, _ := slices.BinarySearchFunc(l.matches, i, func(a match, node int32) int { return int(a.node - node) })
	matches := l.matches[first:]
	s.edges = s.edges[:0]
	for j := range i {
		next := &l.nodes[j]
		if !n.leadsTo(next) {
			continue
		}
		width, onward := next.pos-n.value, m.follows(n.handle, next.handle, s.rate[j], stillNear)*s.onward[j]
		// An array ends with a handle 0 of its own.
		if isArray {
			onward /= m.byChance(0)
		}
		if !isArray || byte(r.PeekAt(r.Pos()+int(next.pos)-8)) == 0 {
			p := onward * (h.seen(width) + novel*(1-typeShare)*h.newWidth(width))
			s.edges, total = append(s.edges, edge{j, free, p}), total+p
		}
		for ; len(matches) > 0 && matches[0].node == i && matches[0].next == j; matches = matches[1:] {
			p := onward * (h.seen(typeKey(matches[0].typ)) + newType)
			s.edges, total = append(s.edges, edge{j, matches[0].typ, p}), total+p
		}
	}
	return total
}
