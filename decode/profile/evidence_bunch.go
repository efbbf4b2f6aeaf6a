package profile

import (
	"cmp"
	"slices"

	"repprof/decode/internal/shape"
	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
)

func init() { register[largeBunches]() }

const (
	maxBunches = 32
	// maxContents is how many rows of a large bunch are listed.
	maxContents = 8
)

// largeBunches has, for each row, the largest bunch of which it was the largest part.
type largeBunches struct{ rows sum.ByField[largeBunch] }

type largeBunch struct {
	Bunch
	size record[int64]
}

func (e *largeBunches) ObserveBunches(b *builder) {
	for _, u := range b.Notable {
		if !u.Record {
			continue
		}
		large := e.rows.Of(&b.Now, &u.Row.Own)
		*large = largeBunch{size: record[int64]{int64(u.Bits), b.here()}, Bunch: Bunch{
			Direction: directions[b.Dir], Bits: int64(u.Bits), Pieces: int(max(u.Pieces, 1)), Reliable: u.Flags.Has(span.Reliable), Items: b.itemsOf(u),
		}}
		parts := b.Contents(u.Bunch)
		for _, part := range parts[:min(len(parts), maxContents)] {
			content := contentOf(part.Key)
			content.Count, content.Bits = part.Count, part.Bits
			large.Contents = append(large.Contents, content)
		}
		if 2*int(u.Bits) >= 8*b.limits().MaxBunchBytes {
			large.size.proof = b.prove()
		}
	}
}

// itemsOf counts the items or elements of the outermost arrays of a bunch's largest row.
func (b *builder) itemsOf(u sum.Notable) (items int64) {
	p := b.Now.Packet
	for _, k := range p.Blocks[u.Blocks.From:u.Blocks.To] {
		for _, s := range p.Spans[k.Spans.From:k.Spans.To] {
			switch {
			case s.Kind == span.Struct || b.Bound(s.Row).Row != u.Row || b.Bound(s.Row).InArray:
			case s.Kind == span.Item || s.Kind == span.Element:
				items++
			case s.Kind == shape.EmptyItems:
				items += int64(s.Value)
			}
		}
	}
	return items
}

func (e *largeBunches) Merge(other *largeBunches, _ *builder) {
	e.rows.Merge(&other.rows, func(into, from *largeBunch) {
		if into.size.merge(from.size) {
			into.Bunch = from.Bunch
		}
	})
}

func (e *largeBunches) Write(s *summary) {
	var list []largeBunch
	for _, row := range s.Rows.List {
		if large := e.rows.Get(row.Own.Key); large.Bits > 0 {
			list = append(list, large)
		}
	}
	slices.SortStableFunc(list, func(a, b largeBunch) int { return cmp.Compare(b.Bits, a.Bits) })
	for _, large := range list[:min(len(list), maxBunches)] {
		large.Place = s.place(large.size.Position)
		s.p.Bunches = append(s.p.Bunches, large.Bunch)
		s.offer(rankBunches, large.Contents[0].Subject, large.size.proof)
	}
}
