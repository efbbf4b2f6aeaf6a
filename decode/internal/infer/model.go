package infer

import (
	"slices"

	"repprof/internal/bitio"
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
	settled map[int32]settled

	whole        int // blocks with no unknown value
	read, reread int // how many samples have been read, and how many there were at the last rounds
	bytes, steps int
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
	if s.build(m, *r, true) {
		one.data, one.before = data, before
		one.lattice = lattice{slices.Clone(s.nodes), slices.Clone(s.matches)}
		for pos := range bits - 7 {
			m.grams[byte(r.PeekAt(pos))]++
		}
		m.allGrams += float64(bits - 7)
	}
	m.steps += stepsFor(bits) - s.steps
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

func (m *Model) likelyTypes(handle int32) []int32 {
	if w := m.widths[handle]; w != nil {
		return w.likely
	}
	return nil
}
