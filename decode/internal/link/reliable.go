package link

import (
	"math"
	"time"

	"repprof/decode/span"
	"repprof/internal/queue"
	"repprof/internal/wire"
)

// maxInFlight bounds the reliable bunches that one side waits to hear about.
const maxInFlight = 1 << 16

// A buffer is the sender's reliable buffer, which the engine frees only from its head.
type buffer struct {
	slots   queue.Queue[slot]
	waiters int // slots that are acked, and wait behind one that is not
}

type slot struct {
	// packet last carried it. For a bunch that the capture has not shown yet,
	// it is the earliest that can have.
	packet int64
	time   time.Duration // when the packet that got through was sent
	seen   bool
	acked  bool
}

// ownBuffer gives s a buffer, if it has none.
func (c *Conn) ownBuffer(s *stream) {
	if s.buffer != nil {
		return
	}
	s.buffer = c.shared.buffers.take()
	if s.lone > 0 {
		s.slots.Push(slot{packet: s.since + int64(s.lone) - 1, seen: true})
	}
	s.lone = 0
	c.takeSlots(bufferSlots + s.slots.Cap())
}

// sentAlone is sent for a new bunch that finds the buffer empty. For any other it reports false, and does nothing.
func (c *Conn) sentAlone(s *stream, seq int32, packet int64) bool {
	side := &c.sides[s.dir]
	lone := packet - s.nextSince(side) + 1
	if s.buffer != nil || s.lone > 0 || seq != s.head || seq <= s.newest || lone < 1 || lone > math.MaxUint8 ||
		packet <= max(side.settled, side.known) || !c.sides[1-s.dir].present || side.inFlight.Len() >= maxInFlight {
		return false
	}
	s.lone = uint8(lone)
	side.inFlight.Push(sentBunch{packet: packet, time: c.p.Time, stream: s, seq: seq})
	return true
}

// sent records that the packet being decoded carries a reliable bunch, and
// returns the depth of its buffer, or 0 if that cannot be known.
func (c *Conn) sent(s *stream, seq int32, packet int64) uint16 {
	c.ownBuffer(s)
	side, b := &c.sides[s.dir], s.buffer
	if packet == 0 || !c.sides[1-s.dir].present || side.inFlight.Len() >= maxInFlight {
		// Nothing will be heard of this one.
		b.slots.Drop(b.slots.Len())
		s.head, b.waiters = max(s.head, seq+1), 0
		return 0
	}
	room := b.slots.Cap()
	for s.head+int32(b.slots.Len()) <= seq {
		b.slots.Push(slot{packet: s.since})
	}
	c.takeSlots(b.slots.Cap() - room)
	if seq >= s.head {
		slot := b.slots.At(int(seq - s.head))
		slot.packet, slot.seen = packet, true
		if packet > side.settled {
			side.inFlight.Push(sentBunch{packet: packet, time: c.p.Time, stream: s, seq: seq})
		} else if len(c.cookies) == 0 && !c.p.Stale {
			slot.acked = true // sent before the capture could follow acks
			b.waiters++
		}
	}
	c.free(s)
	return uint16(b.slots.Len())
}

// resendWithin is how many packets after a lost one its bunches may be sent again.
const resendWithin = 128

// firstSent is the earliest packet that can have carried a bunch which the capture
// first shows in the newest. It is an earlier one if this may be a resend.
func (s *side) firstSent() int64 {
	if s.vanished > s.newest-resendWithin {
		return s.newest - resendWithin
	}
	return s.newest
}

// free drops the head of the buffer for as long as it is acked. A bunch that may
// have gone in a packet that the capture lacks is given the benefit of the doubt.
func (c *Conn) free(s *stream) {
	sender, had := &c.sides[s.dir], s.slots.Len()
	for ; s.slots.Len() > 0; s.head++ {
		first := s.slots.At(0)
		doubt := sender.unseen >= first.packet && (!first.seen || first.packet <= sender.known)
		if first.acked {
			s.waiters--
		} else if !doubt && s.slots.Len() <= wire.ChannelSeqMask {
			return
		}
		s.slots.Drop(1)
	}
	if had > 0 {
		c.drained(s)
	}
}

func (c *Conn) drained(s *stream) {
	c.event(span.Event{Kind: span.Drained, Dir: s.dir, Channel: s.index, Value: int64(s.head - 1)})
}

func (c *Conn) acked(bunch sentBunch) {
	s := bunch.stream
	i := int(bunch.seq - s.head)
	if s.lone > 0 && i == 0 {
		s.lone, s.head = 0, s.head+1
		c.drained(s)
		return
	}
	if s.buffer == nil || i < 0 || i >= s.slots.Len() || s.slots.At(i).acked {
		return
	}
	if i == 0 && s.waiters > 0 {
		since := bunch.time
		for k := range s.slots.Len() {
			if later := s.slots.At(k); later.acked {
				since = min(since, later.time)
			}
		}
		if since < bunch.time {
			actor := c.channels.State(s.index).Actor
			c.event(span.Event{Kind: span.Stall, Dir: s.dir, Channel: s.index, Value: int64(bunch.seq), Wait: bunch.time - since, Object: actor})
		}
	}
	slot := s.slots.At(i)
	slot.acked, slot.time = true, bunch.time
	s.waiters++
	c.free(s)
	c.tidy(s)
}
