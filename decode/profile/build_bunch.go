package profile

import (
	"cmp"
	"slices"

	"repprof/decode/span"
)

// maxContents is how many rows of a large bunch are listed.
const maxContents = 8

// A largeBunch is the largest bunch in which one line was the largest.
type largeBunch struct {
	Bunch
	proof proof
}

type split struct {
	proof
	updates, promoted, oneActor int64
	pieces                      int
}

// weighBunch finds the largest row of a bunch that is reliable or may be a record.
func (b *builder) weighBunch(u *span.Bunch, heaviest *line) {
	p := b.packet
	var largest *line
	for _, k := range p.Blocks[u.Blocks.From:u.Blocks.To] {
		for i := k.Spans.From; i < k.Spans.To; i++ {
			s := &p.Spans[i]
			if s.Kind != span.Top {
				continue
			}
			l := b.bound(s.Row).line
			if l.sends++; l.sends == 1 {
				b.weighed = append(b.weighed, l)
			}
			if l.weight += int64(s.Bits); largest == nil || l.weight > largest.weight {
				largest = l
			}
		}
	}
	if u.Flags.Has(span.Reliable) {
		b.name(u, largest)
	}
	if largest != nil {
		if record := largest.sides[b.dir].bunch; record == nil || int64(u.Bits) > record.Bits {
			b.recordBunch(u, largest)
		}
		if u.Slices > 1 && !u.Flags.Has(span.Open) && !b.conn.src.Server.Replay {
			b.watchSplit(u, largest)
		}
	}
	if heaviest != nil {
		side := &heaviest.sides[b.dir]
		side.weighedBunch = max(side.weighedBunch, u.Bits)
	}
	for _, l := range b.weighed {
		l.weight, l.sends = 0, 0
	}
	b.weighed = b.weighed[:0]
}

func (b *builder) recordBunch(u *span.Bunch, largest *line) {
	record := &largeBunch{proof: proof{spot: b.here}, Bunch: Bunch{
		Direction: directions[b.dir], Bits: int64(u.Bits), Pieces: int(max(u.Pieces, 1)),
		Reliable: u.Flags.Has(span.Reliable), Items: b.itemsOf(u, largest),
	}}
	rows := slices.DeleteFunc(slices.Clone(b.weighed), func(l *line) bool { return l == largest })
	slices.SortStableFunc(rows, func(x, y *line) int { return cmp.Compare(y.weight, x.weight) })
	for _, l := range append([]*line{largest}, rows[:min(len(rows), maxContents-1)]...) {
		content := l.content()
		content.Count, content.Bits = l.sends, l.weight
		record.Contents = append(record.Contents, content)
	}
	if 2*int(u.Bits) >= 8*limitsOf(b.conn.src.Schema).MaxBunchBytes {
		b.prove(&record.proof)
	}
	largest.sides[b.dir].bunch = record
}

// itemsOf counts the items or elements of a line's outermost arrays in a bunch.
func (b *builder) itemsOf(u *span.Bunch, l *line) (items int64) {
	p := b.packet
	for _, k := range p.Blocks[u.Blocks.From:u.Blocks.To] {
		for _, s := range p.Spans[k.Spans.From:k.Spans.To] {
			if s.Kind == span.Item || s.Kind == span.Element {
				if r := b.bound(s.Row); r.line == l && !r.inArray {
					items++
				}
			}
		}
	}
	return items
}

// watchSplit follows a bunch whose data took several pieces. A property update is
// unreliable, so one that is reliable at the threshold was promoted.
func (b *builder) watchSplit(u *span.Bunch, l *line) {
	threshold := limitsOf(b.conn.src.Schema).PartialReliableThreshold
	reliable := u.Flags.Has(span.Reliable)
	promoted := reliable && threshold > 0 && int(u.Pieces) >= threshold && !mayBeReliable(l)
	if reliable && !promoted || u.Actor == nil {
		return
	}
	actor := b.object(u.Actor)
	put(&actor.splits, l, actor.splits[l]+1)
	s := &b.cluesOf(l).split
	s.updates++
	s.oneActor = max(s.oneActor, actor.splits[l])
	if promoted {
		s.promoted++
	}
	if int(u.Pieces) > s.pieces {
		s.pieces = int(u.Pieces)
		b.prove(&s.proof)
	}
}

// mayBeReliable reports whether a line could be a reliable RPC.
func mayBeReliable(l *line) bool {
	if l.row != nil && l.row.RPC != nil && l.row.RPC.Reliable != nil {
		return *l.row.RPC.Reliable
	}
	return l.kind == span.RPC || l.kind == span.Unattributed
}
