package infer

import (
	"maps"
	"slices"

	"repprof/internal/bitio"
	"repprof/internal/codec"
)

// Bounds on what one class learns from. Past MaxSamples it takes as many again, of
// the blocks that it could not place.
const (
	MaxSamples = 384
	maxWhole   = 512
	maxBytes   = 4 << 20
	// maxLearnSteps bounds one round over all samples.
	maxLearnSteps = 1 << 22
)

// rounds is how often all samples are read again, each time that they have doubled.
const rounds = 3

// A Model is what has been learnt of one class's blocks.
type Model struct {
	class *Class
	rates
	widths  []*widths // by handle; nil for one that has had no value of unknown size
	samples []*sample
	byHash  map[uint64]*sample
	settled map[int32]Learnt

	whole        int // blocks with no unknown value
	read, reread int // how many samples have been read, and how many there were at the last rounds
	bytes, steps int
}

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

// NewModel returns one that has seen nothing.
func NewModel(k *Class) *Model {
	n := len(k.Handles) + 1
	return &Model{class: k, rates: newRates(k), widths: make([]*widths, n), byHash: map[uint64]*sample{}, bytes: 32*n + 4<<10}
}

// Bytes is about how much memory m takes.
func (m *Model) Bytes() int { return m.bytes }

// Wants returns how many more blocks with an unknown value m would take. It wants
// more of those that it could not place.
func (m *Model) Wants(placed bool) int {
	switch {
	case m.bytes >= maxBytes || m.steps >= maxLearnSteps:
		return 0
	case placed:
		return max(MaxSamples-len(m.samples), 0)
	}
	return 2*MaxSamples - len(m.samples)
}

// WantsWhole is Wants for blocks with no unknown value.
func (m *Model) WantsWhole() int { return maxWhole - m.whole }

// Has reports whether the bits that r has left are a sample already.
func (m *Model) Has(r bitio.Reader) bool { return m.byHash[hashOf(r)] != nil }

// AddWhole counts the handles of a block that has no unknown value.
func (m *Model) AddWhole(handles []int32, hasFields bool) {
	fields := 0.0
	if hasFields {
		fields = 1
	}
	m.whole++
	m.add(appendKnown(nil, handles), fields, 1)
}

func appendKnown(sends []send, handles []int32) []send {
	for _, handle := range handles {
		sends = append(sends, send{handle: handle, weight: 1})
	}
	return sends
}

// Add takes a sample: the handles that were read, and the bits from the next one on,
// which m keeps. One that repeats another is no more evidence, and is dropped.
func (s *Solver) Add(m *Model, before []int32, data []byte, bits int) {
	r := bitio.NewReader(data, bits)
	hash := hashOf(*r)
	if m.byHash[hash] != nil {
		return
	}
	one := &sample{bits: int32(bits)}
	m.byHash[hash], m.samples = one, append(m.samples, one)
	if s.build(m.class, *r, nil) {
		one.data, one.before = data, before
		one.lattice = lattice{slices.Clone(s.nodes), slices.Clone(s.matches)}
		for pos := range bits - 7 {
			m.grams[byte(r.PeekAt(pos))]++
		}
		m.allGrams += float64(bits - 7)
	}
	m.steps += min(stepsPerBit*bits, maxSteps) - s.steps
	m.bytes += 512 + len(one.data) + 4*len(before) + 64*len(one.nodes) + 12*len(one.matches)
}

// Learn reads the samples that are new. Now and then it reads them all again, so
// that the work in all stays in proportion to their number.
func (s *Solver) Learn(m *Model) {
	again, times := m.samples[m.read:], 1
	m.read = len(m.samples)
	if len(again) > 0 && m.read >= 2*m.reread {
		again, times, m.reread = m.samples, min(rounds, m.read), m.read
	}
	for range times {
		for _, one := range again {
			s.reread(m, one)
		}
	}
	if len(again) > 0 {
		m.settle()
	}
	m.refresh()
}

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
	const negligible = 0.002
	l := &one.lattice
	if len(l.nodes) == 0 {
		return
	}
	m.count(one, -1)
	m.refresh()
	s.r.Reset(one.data, 0, int(one.bits))
	one.sends = appendKnown(one.sends[:0], one.before)
	one.sizes, one.pieces, one.fields = one.sizes[:0], one.pieces[:0], 0
	s.afterUnsized = slices.Grow(s.afterUnsized[:0], len(l.nodes))[:len(l.nodes)]
	clear(s.afterUnsized)
	unsure := map[int32]float64{}
	s.score(m, l, &s.r, func(i int, visit float64, edges []edge) {
		n := &l.nodes[i]
		one.pieces = appendPiece(one.pieces, l, n, visit, edges)
		switch {
		case n.fields > 0:
			one.fields += visit
		case n.handle == 0:
		case n.next != unsized:
			if guessed := s.afterUnsized[i]; guessed >= negligible {
				one.sends = append(one.sends, send{n.handle, valueKey(l, n, &s.r), guessed})
			}
			if rest := visit - s.afterUnsized[i]; rest >= negligible {
				one.sends = append(one.sends, send{n.handle, 0, rest})
			}
		case visit >= sure:
			one.sends = append(one.sends, send{n.handle, 0, 1})
		default:
			unsure[n.handle] += visit
		}
		if n.next != unsized {
			return
		}
		for len(edges) > 0 {
			same, p := 0, 0.0
			for ; same < len(edges) && edges[same].next == edges[0].next; same++ {
				p += visit * edges[same].p
			}
			s.afterUnsized[edges[0].next] += p
			for _, e := range edges[:same] {
				if visit*e.p >= negligible {
					one.sizes = append(one.sizes, size{n.handle, l.nodes[e.next].pos - n.value, e.typ, visit * e.p, p >= sure})
				}
			}
			edges = edges[same:]
		}
	})
	for _, handle := range slices.Sorted(maps.Keys(unsure)) {
		one.sends = append(one.sends, send{handle, 0, m.prior[handle] * min(unsure[handle]/possible, 1)})
	}
	m.count(one, 1)
}

func (m *Model) likelyTypes(handle int32) []int32 {
	if w := m.widths[handle]; w != nil {
		return w.likely
	}
	return nil
}

// Learnt is what the values of one handle have always been.
type Learnt struct {
	Handle int
	// Types has the width, as bits(N), or else each type that fits them all. For an
	// array they are those of the unknown value in its elements.
	Types   []string
	Samples int // different blocks

	width int
	typ   *codec.Codec
}

// Learnt lists, by rising handle, the values that have always had one width or one type.
func (m *Model) Learnt() (list []Learnt) {
	for _, handle := range slices.Sorted(maps.Keys(m.settled)) {
		list = append(list, m.settled[handle])
	}
	return list
}
