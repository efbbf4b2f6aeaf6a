package profile

import (
	"cmp"
	"math"
	"slices"

	"repprof/decode/profile/internal/sum"
)

const maxSamples = 32

// The samples that are offered are kept in this order, but the largest packets always are.
const (
	rankBuffers = iota
	rankBunches
	rankMismatches
	rankRows    // and on, by the row's index
	rankLargest = math.MaxInt
)

// leastShare is the part of its direction below which no row is worth curing.
const leastShare = 0.05

type offer struct {
	rank   int
	sample Sample
}

// offer lets the profile show a proof's packet, if it was kept and there is room.
func (s *summary) offer(rank int, subject string, p proof) {
	if p.sample != nil {
		sample := *p.sample.drawn()
		sample.Place, sample.Subject = s.place(p.Position), subject
		s.offers = append(s.offers, offer{rank, sample})
	}
}

// witness offers a proof of evidence about a row.
func (s *summary) witness(cost int, p proof) Witness {
	s.offer(rankRows+cost, s.Rows.List[cost].Own.Key.Subject(), p)
	return Witness{cost, s.place(p.Position)}
}

// isLarge reports whether a row is worth curing.
func (s *summary) isLarge(row *sum.Row) bool {
	return float64(row.Bits) >= leastShare*float64(s.p.Traffic(directions[row.Own.Key.Dir]).Bits)
}

func (s *summary) writeSamples() {
	slices.SortStableFunc(s.offers, func(a, b offer) int { return cmp.Compare(a.rank, b.rank) })
	room := maxSamples
	for _, o := range s.offers {
		if o.rank == rankLargest {
			room--
		}
	}
	for _, o := range s.offers {
		same := func(have Sample) bool { return have.Place == o.sample.Place && have.Subject == o.sample.Subject }
		if (o.rank == rankLargest || len(s.p.Samples) < room) && !slices.ContainsFunc(s.p.Samples, same) {
			s.p.Samples = append(s.p.Samples, o.sample)
		}
	}
}
