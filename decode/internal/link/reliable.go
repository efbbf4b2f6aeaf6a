package link

import (
	"time"

	"repprof/decode/span"
	"repprof/internal/wire"
)

// maxInFlight bounds the reliable bunches that one side waits to hear about.
const maxInFlight = 1 << 16

// A buffer is the sender's reliable buffer for one channel, which the engine
// frees only from its head.
type buffer struct {
	head    int32 // the sequence of the first slot
	slots   fifo[slot]
	waiters int   // slots that are acked, and wait behind one that is not
	packet  int64 // that last carried a new bunch
}

type slot struct {
	// packet last carried it. For a bunch that the capture has not shown yet,
	// it is the one that carried the bunch before.
	packet int64
	time   time.Duration // when the packet that got through was sent
	seen   bool
	acked  bool
}

// sent records that the packet being decoded carries a reliable bunch, and
// returns the depth of its buffer, or 0 if that cannot be known.
func (c *Conn) sent(s *stream, seq int32, packet int64) uint16 {
	side, b := &c.sides[s.dir], &s.buffer
	if packet == 0 || !c.sides[1-s.dir].present || side.inFlight.len() >= maxInFlight {
		// Nothing will be heard of this one.
		b.slots.drop(b.slots.len())
		b.head, b.waiters, b.packet = max(b.head, seq+1), 0, side.newest
		return 0
	}
	for b.head+int32(b.slots.len()) <= seq {
		b.slots.push(slot{packet: b.packet})
	}
	if seq >= b.head {
		slot := &b.slots.items()[seq-b.head]
		slot.packet, slot.seen, b.packet = packet, true, max(b.packet, packet)
		if packet > side.settled {
			side.inFlight.push(sentBunch{packet: packet, time: c.p.Time, stream: s, seq: seq})
		} else if len(c.cookies) == 0 && !c.p.Stale {
			slot.acked = true // sent before the capture could follow acks
			b.waiters++
		}
	}
	b.free(side)
	return uint16(b.slots.len())
}

// free drops the head of the buffer for as long as it is acked. A bunch that may
// have gone in a packet that the capture lacks is given the benefit of the doubt.
func (b *buffer) free(sender *side) {
	slots, n := b.slots.items(), 0
	for ; n < len(slots); n++ {
		s := &slots[n]
		doubt := sender.unseen >= s.packet && (!s.seen || s.packet <= sender.known)
		if s.acked {
			b.waiters--
		} else if !doubt && len(slots)-n <= wire.ChannelSeqMask {
			break
		}
	}
	b.slots.drop(n)
	b.head += int32(n)
}

func (c *Conn) acked(bunch *sentBunch) {
	s := bunch.stream
	b := &s.buffer
	i := int(bunch.seq - b.head)
	slots := b.slots.items()
	if i < 0 || i >= len(slots) || slots[i].acked {
		return
	}
	if i == 0 && b.waiters > 0 {
		since := bunch.time
		for _, later := range slots {
			if later.acked {
				since = min(since, later.time)
			}
		}
		if since < bunch.time {
			c.event(span.Event{Kind: span.Stall, Dir: s.dir, Channel: s.channel.index, Value: int64(bunch.seq), Wait: bunch.time - since, Object: s.channel.actor})
		}
	}
	slots[i].acked, slots[i].time = true, bunch.time
	b.waiters++
	b.free(&c.sides[s.dir])
}
