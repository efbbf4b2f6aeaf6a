package infer

import (
	"maps"
	"slices"

	"repprof/internal/bitio"
)

// A sample is a block, from its first value of unknown size.
type sample struct {
	data   []byte
	bits   int32
	before []int32 // the handles that came first
	lattice

	// These are from its last reading.
	sends  []send
	sizes  []size
	fields float64 // the probability that it has any
	pieces []Piece
}

// negligible is the probability below which nothing is counted.
const negligible = 0.002

// proven is the probability at which a width counts in full. While there are few blocks it is
// above sure: the priors then decide, and a wrong width would go on to confirm itself.
func (m *Model) proven() float64 { return sure + 0.9*(1-sure)/(1+m.blocks/16) }

// count adds a sample to the counts, or with a sign of -1 takes it out.
func (m *Model) count(one *sample, sign float64) {
	m.add(one.sends, one.fields, sign)
	for _, s := range one.sizes {
		if m.widths[s.handle] == nil {
			m.widths[s.handle] = new(widths)
		}
		m.widths[s.handle].add(s, sign)
	}
}

// reread reads a sample by the counts of all the others, and counts it anew.
func (s *Solver) reread(m *Model, one *sample) {
	l := &one.lattice
	if len(l.nodes) == 0 {
		return
	}
	m.count(one, -1)
	m.refresh()
	one.sends = appendKnown(one.sends[:0], one.before)
	one.sizes, one.pieces, one.fields = one.sizes[:0], one.pieces[:0], 0
	s.r.Reset(one.data, 0, int(one.bits))
	s.guessed = slices.Grow(s.guessed[:0], len(l.nodes))[:len(l.nodes)]
	clear(s.guessed)
	unsure := map[int32]float64{}
	s.score(m, l, &s.r, func(i int, visit float64, edges []edge) {
		n := &l.nodes[i]
		one.pieces = appendPiece(one.pieces, l, n, visit, edges)
		switch {
		case n.fields > 0:
			one.fields += visit
		case n.handle == 0:
		case n.next != unsized:
			one.addSized(n, &s.r, s.guessed[i], visit-s.guessed[i])
		case visit >= sure:
			one.sends = append(one.sends, send{handle: n.handle, weight: 1})
		default:
			unsure[n.handle] += visit
		}
		if n.next == unsized {
			one.addSizes(n, visit, edges, s.guessed, m.proven())
		}
	})
	// Where a handle of unknown size is only possible, the block says nothing of its rate.
	for _, handle := range slices.Sorted(maps.Keys(unsure)) {
		one.sends = append(one.sends, send{handle: handle, weight: m.prior[handle] * min(unsure[handle]/possible, 1)})
	}
	m.count(one, 1)
}

// addSized takes the probabilities that the value before n is of unknown, and of known size.
func (one *sample) addSized(n *node, r *bitio.Reader, guessed, known float64) {
	if guessed >= negligible {
		one.sends = append(one.sends, send{n.handle, valueKey(&one.lattice, n, r), guessed})
	}
	if known >= negligible {
		one.sends = append(one.sends, send{handle: n.handle, weight: known})
	}
}

// addSizes also adds to guessed, at the nodes where n may end.
func (one *sample) addSizes(n *node, visit float64, edges []edge, guessed []float64, proven float64) {
	for len(edges) > 0 {
		next, same, p := edges[0].next, 0, 0.0
		for ; same < len(edges) && edges[same].next == next; same++ {
			p += visit * edges[same].p
		}
		guessed[next] += p
		for _, e := range edges[:same] {
			if visit*e.p >= negligible {
				one.sizes = append(one.sizes, size{n.handle, one.nodes[next].pos - n.value, e.typ, visit * e.p, p >= proven})
			}
		}
		edges = edges[same:]
	}
}
