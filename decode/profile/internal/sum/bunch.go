package sum

import (
	"cmp"
	"slices"

	"repprof/decode/span"
)

// A load is what the blocks of one bunch add up to.
type load struct {
	bits, rowBits int64 // with their headers, and of the rows alone
	// heaviest has the largest single send.
	heaviest     *Row
	heaviestBits int32
	// repeats is set if some row may have been sent more than once.
	repeats bool
}

func (s *Sum) bunch(u *span.Bunch) {
	if u.Flags.Has(span.OnWire) {
		s.Bunches++
	}
	if u.Flags != span.OnWire|span.Delivered || u.ExportBits > 0 {
		s.unusualBunch(u)
	}
	if !u.Flags.Has(span.Delivered) {
		return
	}
	var owner *Class
	if u.Class != nil {
		owner = s.ClassOf(u.Class)
	}
	l := load{repeats: u.Blocks.To-u.Blocks.From > 1}
	for i := u.Blocks.From; i < u.Blocks.To; i++ {
		s.block(u, &s.Packet.Blocks[i], owner, &l)
	}
	if owner != nil {
		s.own(owner, u, &l)
	}
	if u.Flags.Has(span.Iris) {
		return // the engine's limits on a bunch are not those of a batch
	}
	largest := l.heaviest
	if l.repeats {
		largest = s.weigh(u)
		s.unweigh()
	}
	record := largest != nil && largest.LargestBunch.Raise(int64(u.Bits), &s.Position)
	if record || u.Flags.Has(span.Reliable) || u.Slices > 1 {
		s.Notable = append(s.Notable, Notable{u, largest, record})
	}
}

// unusualBunch counts what a small, whole, unreliable bunch does not have.
func (s *Sum) unusualBunch(u *span.Bunch) {
	switch {
	case u.Flags.Has(span.Repeated):
		s.Flow.Resent++
	case u.Depth > 0:
		s.Flow.Depth.Peak(&s.Clock, int64(u.Depth))
		s.Traffic[s.Dir].Depth.Peak(&s.Clock, int64(u.Depth))
	}
	if u.ExportBits > 0 {
		s.ExportBunches++
	}
	s.ownUnusual(u)
}

func (s *Sum) block(u *span.Bunch, k *span.Block, owner *Class, l *load) {
	s.BlockBits += int64(k.Bits)
	spans, dir := s.Packet.Spans, s.Dir&1
	var top, whole *Row
	var total, wholeBits int64
	for i := k.Spans.From; i < k.Spans.To; i++ {
		sp := &spans[i]
		b, bits := s.known(sp.Row), int64(sp.Bits)
		if b == nil {
			b = s.bind(sp.Row)
		}
		watch := b.Watch
		switch sp.Kind {
		case span.Top:
			top = b.Row
			total += bits
			s.add(&top.Meter, bits, 1)
			top.HeadBits += int64(sp.Head)
			top.Inferred = top.Inferred || b.inferred
			if top.Class != owner {
				top.partOf(owner).add(1, bits, s.Joining)
			}
			if sp.Bits > l.heaviestBits {
				l.heaviest, l.heaviestBits = top, sp.Bits
			}
			if b.whole != whole {
				s.addWhole(whole, wholeBits)
				whole, wholeBits = b.whole, 0
			}
			wholeBits += bits
			if sp.Row.Kind == span.Property {
				s.Replicated = true
			} else {
				s.field(top, u.Flags.Has(span.Reliable) || k.Iris && sp.Value == 1, l)
			}
		case span.Member:
			b.Field.add(1, bits, s.Joining)
			s.History.gather(&b.Field.trace, 1, bits)
			b.Field.MaxBits = max(b.Field.MaxBits, bits)
		case span.Element:
			watch = b.ElementWatch
		case span.Struct:
			st := b.structure
			s.add(&st.Instances[dir], bits, 1+int64(sp.Value))
			if top != nil && st.latest != top.Class {
				st.latest = top.Class
				st.seenIn(top.Class.Name)
			}
		default:
			continue
		}
		if watch != 0 {
			s.Watched = append(s.Watched, Send{b, u, k, i})
		}
	}
	s.addWhole(whole, wholeBits)
	if top != nil {
		s.add(&top.Class.Blocks[dir], total, 1)
		s.Flow.reportedBits += total
	}
	l.bits += int64(k.HeaderBits + k.Bits)
	l.rowBits += total
}

// field notes a send that is not a property.
func (s *Sum) field(row *Row, reliable bool, l *load) {
	l.repeats = true
	if row.Own.Key.Kind != span.RPC {
		s.Replicated = true
	} else if reliable {
		row.ReliableCalls++
	}
}

func (s *Sum) addWhole(whole *Row, bits int64) {
	if whole != nil {
		s.add(&whole.Meter, bits, 1)
	}
}

// watchOnly lists what evidence needs of a bunch that is not counted.
func (s *Sum) watchOnly(u *span.Bunch) {
	p := s.Packet
	for i := u.Blocks.From; i < u.Blocks.To; i++ {
		k := &p.Blocks[i]
		for j := k.Spans.From; j < k.Spans.To; j++ {
			if sp := &p.Spans[j]; sp.Kind == span.Top && s.Bound(sp.Row).Watch != 0 {
				s.Watched = append(s.Watched, Send{s.Bound(sp.Row), u, k, j})
			}
		}
	}
	if u.Flags.Has(span.Reliable | span.Delivered) {
		s.Notable = append(s.Notable, Notable{Bunch: u, Row: s.weigh(u)})
		s.unweigh()
	}
}

// loose counts bits that lie in no block.
func (s *Sum) loose(row *Row, bits int64) {
	k := row.Class
	s.add(&row.Meter, bits, 1)
	s.add(&k.Blocks[s.Dir], bits, 1)
	s.Flow.reportedBits += bits
	if k.Src != nil && k.Src.Actor {
		s.add(&k.Actor[s.Dir].Meter, bits, 1)
	} else {
		row.partOf(nil).add(1, bits, s.Joining)
	}
}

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
