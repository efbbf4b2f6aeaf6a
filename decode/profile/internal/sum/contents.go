package sum

import (
	"cmp"
	"slices"

	"repprof/decode/span"
)

// weigh sums a bunch by row, and returns the largest. Call unweigh after.
func (s *Sum) weigh(u *span.Bunch) (largest *Row) {
	p := s.Packet
	for i := u.Blocks.From; i < u.Blocks.To; i++ {
		for j := p.Blocks[i].Spans.From; j < p.Blocks[i].Spans.To; j++ {
			sp := &p.Spans[j]
			if sp.Kind != span.Top {
				continue
			}
			row := s.Bound(sp.Row).Row
			if row.sends == 0 {
				s.weighed = append(s.weighed, row)
			}
			row.sends++
			row.weight += int64(sp.Bits)
			if largest == nil || row.weight > largest.weight {
				largest = row
			}
		}
	}
	return largest
}

func (s *Sum) unweigh() {
	for _, row := range s.weighed {
		row.weight, row.sends = 0, 0
	}
	s.weighed = s.weighed[:0]
}

// A Part is one row's share of something.
type Part struct {
	Key Key
	Amount
}

// Contents lists the rows of a bunch of the packet in hand, most bits first.
func (s *Sum) Contents(u *span.Bunch) (parts []Part) {
	largest := s.weigh(u)
	for _, row := range s.weighed {
		part := Part{row.Own.Key, Amount{Count: row.sends, Bits: row.weight}}
		if row == largest {
			parts = slices.Insert(parts, 0, part)
		} else {
			parts = append(parts, part)
		}
	}
	s.unweigh()
	slices.SortStableFunc(parts, func(a, b Part) int { return cmp.Compare(b.Bits, a.Bits) })
	return parts
}
