package profile

import (
	"cmp"
	"slices"

	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
)

func init() { register[largest]() }

const (
	largestSamples = 8
	// maxSampledRows is how many of the game's rows keep their largest send, in case it is a finding's.
	maxSampledRows = 256
)

// largest has the largest packets, and the packet with the largest send of each of the game's rows.
type largest struct {
	packets []record[int64] // largest first
	sends   sum.ByField[record[int64]]
}

func (*largest) Follows(span.Direction) bool { return true }

func (e *largest) Observe(b *builder) {
	bits, n := int64(b.Now.Packet.Bits), len(e.packets)
	if b.Counted && bits > 0 && (n < largestSamples || e.packets[n-1].beatenBy(bits, &b.Position)) {
		e.add(record[int64]{bits, b.prove()})
	}
	for _, row := range b.Records {
		if row.Game && (e.sends.Len() < maxSampledRows || e.sends.Get(row.Own.Key).value > 0) {
			e.sends.Of(&b.Now, &row.Own).raise(b, row.Largest.Value)
		}
	}
}

func (e *largest) add(packets ...record[int64]) {
	e.packets = append(e.packets, packets...)
	slices.SortFunc(e.packets, func(a, b record[int64]) int { return cmp.Or(cmp.Compare(b.value, a.value), a.Compare(b.Position)) })
	e.packets = e.packets[:min(len(e.packets), largestSamples)]
}

func (e *largest) Merge(other *largest, _ *builder) {
	e.add(other.packets...)
	e.sends.Merge(&other.sends, func(into, from *record[int64]) { into.merge(*from) })
}

func (e *largest) Write(s *summary) {
	for _, packet := range e.packets {
		s.offer(rankLargest, "", packet.proof)
	}
}

// largestSend is the witness for evidence that no packet shows better than another.
func (s *summary) largestSend(cost int) Witness {
	row := s.Rows.List[cost]
	best := having[*largest](s.evidence)[0].sends.Get(row.Own.Key).proof
	if best.Position != row.Largest.Position {
		best = proof{Position: row.Largest.Position}
	}
	return s.witness(cost, best)
}
