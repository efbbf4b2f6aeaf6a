package sum

import (
	"repprof/decode/internal/emit"
	"repprof/decode/span"
)

// A load is a bunch that is being counted, and what its blocks add up to.
type load struct {
	bunch *span.Bunch
	owner *Class // nil if the channel has no actor
	block *span.Block
	// top is the row of the block's latest send.
	top           *Row
	bits, rowBits int64 // with their headers, and of the rows alone
	// largest is the row with the most bits.
	largest     *Row
	largestBits int64
	// whole is the flattened property whose parts are being summed.
	whole     *Row
	wholeBits int64
}

// isUsual reports whether a bunch is whole and unreliable, and holds nothing but blocks.
func isUsual(u *span.Bunch) bool {
	return u.Flags == span.OnWire|span.Delivered && u.ExportBits|u.SpawnBits == 0
}

// bunches counts those of the packet in hand.
func (s *Sum) bunches() {
	var l load
	p := s.Packet
	s.Bunches += int64(len(p.Bunches))
	for i := range p.Bunches {
		u := &p.Bunches[i]
		if !isUsual(u) {
			s.unusualBunch(u)
			if !u.Flags.Has(span.Delivered) {
				continue
			}
		}
		s.weighing++
		l.bunch, l.owner, l.largest, l.largestBits, l.bits, l.rowBits = u, nil, nil, 0, 0, 0
		if u.Class != nil {
			l.owner = s.ClassOf(u.Class)
		}
		for j := u.Blocks.From; j < u.Blocks.To; j++ {
			l.block = &p.Blocks[j]
			s.block(&l)
		}
		if l.owner != nil {
			s.own(&l)
		}
		if u.Flags.Has(span.Iris) {
			continue // the engine's limits on a bunch are not those of a batch
		}
		record := l.largest != nil && l.largest.LargestBunch.Raise(int64(u.Bits), &s.Position)
		if record || u.Flags.Has(span.Reliable) || u.Slices > 1 {
			s.Notable = append(s.Notable, Notable{u, l.largest, record})
		}
	}
	s.addShapes()
}

// unusualBunch counts what a usual bunch does not have.
func (s *Sum) unusualBunch(u *span.Bunch) {
	s.HasReliable = s.HasReliable || u.Flags.Has(span.Reliable)
	if !u.Flags.Has(span.OnWire) {
		s.Bunches--
	}
	switch {
	case u.Flags.Has(span.Repeated):
		s.Flow.Resent++
	case u.Depth > 0:
		quiet := &s.Conn.Flows[1-s.Dir&1].silences.current
		quiet.Depth = max(quiet.Depth, u.Depth)
		s.Flow.Depth.Peak(&s.Clock, int64(u.Depth))
		s.Traffic[s.Dir].Depth.Peak(&s.Clock, int64(u.Depth))
	}
	if u.ExportBits > 0 {
		s.ExportBunches++
	}
	if u.Flags.Has(span.OnWire | span.Exports) {
		s.Conn.exportAcks.sent(s.Packet)
	}
	s.ownUnusual(u)
}

// block is the hottest loop of all. What is rare is kept out of it, since Go saves
// and restores every live variable around a call.
func (s *Sum) block(l *load) {
	k, before := l.block, l.rowBits
	s.BlockBits += int64(k.Bits)
	l.bits, l.top = l.bits+int64(k.HeaderBits+k.Bits), nil
	spans := s.Packet.Spans[:k.Spans.To]
	for i := int(k.Spans.From); uint(i) < uint(len(spans)); i++ {
		sp := &spans[i]
		if sp.Kind != span.Top {
			i = s.inside(l, spans, i) - 1
			continue
		}
		b := s.Known(sp.Row)
		if b == nil || !b.plain || b.Row.Class != l.owner {
			b = s.unusualSend(l, i)
		} else {
			s.Replicated = true
		}
		row, bits := b.Row, int64(sp.Bits)
		row.HeadBits += int64(sp.Head)
		if row.bunch != s.weighing {
			row.bunch, row.inBunch = s.weighing, 0
		}
		row.inBunch += bits
		if row.inBunch > l.largestBits {
			l.largest, l.largestBits = row, row.inBunch
		}
		l.top, l.rowBits = row, l.rowBits+bits
		s.add(&row.Meter, bits)
	}
	if l.whole != nil {
		s.endWhole(l)
	}
	if l.top != nil {
		s.Flow.reportedBits += l.rowBits - before
		s.rowBits[span.Property] += l.rowBits - before // less what unusualSend has moved
		s.add(&l.top.Class.Blocks[s.Dir&1], l.rowBits-before)
	}
}

// unusualSend counts what a plain property of the channel's own actor does not have.
func (s *Sum) unusualSend(l *load, i int) *Binding {
	sp := &s.Packet.Spans[i]
	b, bits := s.Bound(sp.Row), int64(sp.Bits)
	row := b.Row
	s.rowBits[span.Property] -= bits
	s.rowBits[row.category] += bits
	row.Inferred = row.Inferred || b.inferred
	if b.estimated {
		row.EstimatedBits += bits
	}
	if row.Class != l.owner {
		row.partOf(l.owner).add(1, bits, s.Joining)
	}
	if b.whole != l.whole {
		s.endWhole(l)
	}
	l.whole, l.wholeBits = b.whole, l.wholeBits+bits
	if row.category != span.RPC {
		s.Replicated = true
	} else if l.bunch.Flags.Has(span.Reliable) || l.block.Iris && sp.Value == 1 {
		row.ReliableCalls++
	}
	if b.Watch != 0 {
		s.watch(b, l.bunch, l.block, i)
	}
	return b
}

func (s *Sum) endWhole(l *load) {
	if l.whole != nil {
		s.add(&l.whole.Meter, l.wholeBits)
	}
	l.whole, l.wholeBits = nil, 0
}

// inside counts the spans from i on that lie in a send, and returns the index of the next send.
func (s *Sum) inside(l *load, spans []span.Span, i int) int {
	s.sending++
	for ; uint(i) < uint(len(spans)); i++ {
		sp := &spans[i]
		if sp.Kind >= span.Header && sp.Kind != span.Struct {
			continue
		}
		if sp.Kind == span.Top {
			break
		}
		b := s.Known(sp.Row)
		if b == nil {
			b = s.bind(sp.Row)
		}
		switch sp.Kind {
		case span.Member:
			f := b.Field
			if f.stretch.count == 0 {
				s.stretch.fields = append(s.stretch.fields, f)
			}
			f.stretch.add(1, int64(sp.Bits))
			f.MaxBits = max(f.MaxBits, int64(sp.Bits))
			if b.Watch != 0 && b.watchedIn != s.sending {
				b.watchedIn = s.sending
				s.watch(b, l.bunch, l.block, i)
			}
		case span.Element:
			if b.ElementWatch != 0 && b.elementsWatchedIn != s.sending {
				b.elementsWatchedIn = s.sending
				s.watch(b, l.bunch, l.block, i)
			}
		case span.Struct:
			s.instances(b.structure, sp, l.top)
		}
	}
	return i
}

// instances counts a Struct span, which lies in a send of top if that is not nil.
func (s *Sum) instances(st *Struct, sp *span.Span, top *Row) {
	m := &st.Instances[s.Dir&1]
	s.add(m, int64(sp.Bits))
	if sp.Value > 0 {
		m.again(int64(sp.Bits), int64(sp.Value))
	}
	if top != nil && st.latest != top.Class {
		st.latest = top.Class
		st.seenIn(top.Class.Name)
	}
}

func (s *Sum) watch(b *Binding, u *span.Bunch, k *span.Block, i int) {
	send := emit.Extend(&s.Watched)
	send.Binding, send.Bunch, send.Block, send.Index = b, u, k, int32(i)
}

// watchOnly lists what evidence needs of a packet that is not counted.
func (s *Sum) watchOnly() {
	p := s.Packet
	for i := range p.Bunches {
		u := &p.Bunches[i]
		s.HasReliable = s.HasReliable || u.Flags.Has(span.Reliable)
		for j := u.Blocks.From; j < u.Blocks.To; j++ {
			s.watchSends(u, &p.Blocks[j])
		}
		if u.Flags.Has(span.Reliable | span.Delivered) {
			s.Notable = append(s.Notable, Notable{Bunch: u, Row: s.weigh(u)})
			s.unweigh()
		}
	}
}

func (s *Sum) watchSends(u *span.Bunch, k *span.Block) {
	for i := k.Spans.From; i < k.Spans.To; i++ {
		if sp := &s.Packet.Spans[i]; sp.Kind == span.Top && s.Bound(sp.Row).Watch != 0 {
			s.watch(s.Bound(sp.Row), u, k, int(i))
		}
	}
}

// loose counts bits that lie in no block.
func (s *Sum) loose(row *Row, bits int64) {
	k := row.Class
	s.add(&row.Meter, bits)
	s.add(&k.Blocks[s.Dir], bits)
	s.Flow.reportedBits += bits
	s.rowBits[row.category] += bits
	if k.Src != nil && k.Src.Actor {
		s.add(&k.Actor[s.Dir].Meter, bits)
	} else {
		row.partOf(nil).add(1, bits, s.Joining)
	}
}
