package link

import (
	"time"

	"repprof/decode/internal/sparse"
	"repprof/decode/span"
	"repprof/internal/queue"
	"repprof/internal/wire"
)

const (
	// nearSeq is how far a sequence may jump and still be taken on trust.
	nearSeq = 512
	// maxUnsettled bounds the packets that are remembered until they are acked.
	maxUnsettled  = 2048
	usualInFlight = 64
	// origin keeps unwrapped sequences above 0, which stands for none.
	origin = 1 << 20
)

// A side is one end of the connection, as a sender. Its sequences are unwrapped.
type side struct {
	present bool // the capture has packets from it
	synced  bool
	// firstSeq is that of its first packet, if the handshake gave it; otherwise -1.
	firstSeq int
	newest   int64
	far      int // the last sequence that was too far away to believe, plus 1

	// settled is the newest of its packets that the peer has acked or NAKed, and
	// known the newest whose fate this side has since learnt.
	settled, known int64
	// unseen is the newest packet that arrived, but whose bunches the capture lacks.
	unseen int64
	// hidden counts its packets that are in the capture with no sequence that can be read,
	// and that no ack has accounted for yet.
	hidden int
	// vanished is the newest packet that was lost before it passed the capture point.
	vanished int64
	// read is the newest packet whose bunches were read, and gap how many just before it were not.
	read, gap int64
	// joining is the stream whose partial bunch the next packet should go on with.
	joining *stream

	sent     queue.Queue[sentPacket] // in the capture, and not settled
	inFlight queue.Queue[sentBunch]  // reliable bunches whose fate it does not know
	judged   int                     // how many of those are settled

	streams sparse.Table[stream]
}

type sentPacket struct {
	seq  int64
	ack  int64 // its ack field, as a sequence of the peer; 0 if unknown
	time time.Duration
}

type sentBunch struct {
	packet    int64
	time      time.Duration
	stream    *stream
	seq       int32
	delivered bool
}

func (s *side) unwrap(seq int) int64 {
	return s.newest + int64(wire.SeqDiff(seq, int(s.newest&wire.SeqMask)))
}

func (s *side) sync(seq int) {
	s.synced, s.newest, s.firstSeq = true, origin+int64(seq), -1
}

func near(a, b int) bool {
	diff := wire.SeqDiff(a, b)
	return -nearSeq < diff && diff < nearSeq
}

// cookieFor returns the first sequences, by direction, of the handshake that h follows.
func (c *Conn) cookieFor(dir span.Direction, h *wire.PacketHeader) (first [2]int, found bool) {
	least := 2 * nearSeq
	for _, cookie := range c.cookies {
		var seqs [2]int
		seqs[span.Down], seqs[span.Up] = cookie.Sequences()
		if !near(h.Seq, seqs[dir]) {
			continue
		}
		if away := max(wire.SeqDiff(h.Seq, seqs[dir]), wire.SeqDiff(seqs[dir], h.Seq)); away <= least {
			least, first, found = away, seqs, true
		}
	}
	return first, found
}

// plausible reports whether h carries on from what the connection has seen.
func (c *Conn) plausible(dir span.Direction, h *wire.PacketHeader) bool {
	s := &c.sides[dir]
	switch {
	case s.synced:
		return near(h.Seq, int(s.newest&wire.SeqMask)) || s.far > 0 && near(h.Seq, s.far-1)
	case len(c.cookies) == 0:
		return true
	}
	// Some games seed their sequences in another way; then a packet must earn its trust.
	_, found := c.cookieFor(dir, h)
	return found || s.far > 0 && near(h.Seq, s.far-1)
}

// sequence follows the header of the packet being decoded, and returns its
// unwrapped sequence, or 0 if it has no place in the order.
func (c *Conn) sequence(h *wire.PacketHeader, plausible bool) int64 {
	p := c.p
	s, peer := &c.sides[p.Dir], &c.sides[1-p.Dir]
	p.Seq, p.Ack, s.present = h.Seq, h.Ack, true
	if h.Resyncing && plausible {
		c.event(span.Event{Kind: span.Resyncing, Dir: p.Dir})
	}
	if !plausible {
		s.far = h.Seq + 1
		return 0
	}
	if !s.synced {
		c.start(h)
	}
	seq := s.unwrap(h.Seq)
	if s.far > 0 && !near(h.Seq, int(s.newest&wire.SeqMask)) {
		// Two in a row agree: the capture has a long gap.
		seq = s.newest + int64((h.Seq-int(s.newest))&wire.SeqMask)
		s.unseen = seq - 1
	}
	skipped := seq > s.newest+1
	s.far, p.Stale = 0, seq <= s.newest
	s.newest = max(s.newest, seq)
	if !peer.present || !peer.synced {
		s.settled = s.newest
		return seq
	}
	ack := peer.unwrap(h.Ack)
	s.remember(sentPacket{seq, ack, p.Time})
	if !p.Stale && ack > peer.settled {
		c.settle(peer, h, ack, skipped)
	}
	return seq
}

// start places the sequences of the first packet of a direction.
func (c *Conn) start(h *wire.PacketHeader) {
	dir := c.p.Dir
	if first, found := c.cookieFor(dir, h); found && !c.sides[1-dir].synced {
		for dir, seq := range first {
			s := &c.sides[dir]
			s.sync(seq - 1)
			s.firstSeq, s.settled = seq, s.newest
		}
		return
	}
	s := &c.sides[dir]
	s.sync(h.Seq - 1)
	s.settled = s.newest
}

// remember keeps a packet until the peer settles it.
func (s *side) remember(packet sentPacket) {
	if packet.seq <= s.settled {
		return
	}
	q := &s.sent
	if q.Len() == maxUnsettled {
		s.settled = q.Pop().seq
		s.unseen = max(s.unseen, s.settled)
	}
	q.Push(packet)
	for i := q.Len() - 1; i > 0 && packet.seq < q.At(i-1).seq; i-- {
		*q.At(i), *q.At(i - 1) = *q.At(i - 1), packet
	}
}

// settle applies the acks in h to the packets of s, the side that h answers.
// skipped says that the packet before h is not in the capture.
func (c *Conn) settle(s *side, h *wire.PacketHeader, ack int64, skipped bool) {
	p, sender := c.p, &c.sides[c.p.Dir]
	known := sender.known
	for seq := s.settled + 1; seq <= ack; seq++ {
		delivered, captured := h.Delivered(int(ack-seq)), false
		for ; s.sent.Len() > 0 && s.sent.At(0).seq <= seq; s.sent.Drop(1) {
			sent := s.sent.At(0)
			captured = true
			// The sender of h has processed this packet, and so has learnt its acks.
			if delivered || seq == ack {
				known = max(known, sent.ack)
			}
			if seq == ack {
				p.Echo = p.Time - sent.time
			}
		}
		// What is past this history may have been acked by packets that were not seen.
		unknown := skipped && ack-seq >= int64(h.Reach())
		switch {
		case !delivered && !unknown:
			p.Lost++
			c.event(span.Event{Kind: span.Lost, Dir: 1 - p.Dir, Value: seq & wire.SeqMask})
			if !captured {
				s.vanished = seq
			}
		case !captured && s.hidden > 0:
			s.hidden--
			s.unseen = max(s.unseen, seq)
		case !captured:
			p.Missed++
			fallthrough
		case unknown:
			s.unseen = max(s.unseen, seq)
		}
	}
	s.settled, sender.known = ack, known
	for ; s.judged < s.inFlight.Len() && s.inFlight.At(s.judged).packet <= ack; s.judged++ {
		b := s.inFlight.At(s.judged)
		b.delivered = h.Delivered(int(ack - b.packet))
	}
	c.learn(sender)
}

// learn frees the reliable bunches that s now knows to have arrived.
func (c *Conn) learn(s *side) {
	for ; s.judged > 0 && s.inFlight.At(0).packet <= s.known; s.judged-- {
		bunch := s.inFlight.Pop()
		if bunch.delivered {
			c.acked(bunch)
		}
	}
	// A join has far more in flight than the game that follows.
	if s.inFlight.Len() == 0 && s.inFlight.Cap() > usualInFlight {
		s.inFlight = queue.Queue[sentBunch]{}
	}
}
