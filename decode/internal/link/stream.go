package link

import (
	"repprof/decode/internal/channel"
	"repprof/decode/span"
	"repprof/internal/wire"
)

// A stream is one direction of a channel.
type stream struct {
	// Each of these is nil while it would be empty, which for most streams is nearly always.
	*buffer
	*backlog
	// since is the earliest packet that can carry a bunch after newest.
	since int64
	// Reliable sequences are unwrapped. head is that of the reliable buffer's first slot.
	next, newest, head int32
	index              uint32
	dir                span.Direction
	started            bool // a sequence is known
	// lone stands in for a buffer that holds one bunch, which is the usual case even when all channels
	// close at once. It is 1 more than how far that bunch's packet lies after since, or 0.
	lone uint8
}

// A backlog is the bunches of a stream that have yet to be delivered.
type backlog struct {
	early    []heldBunch // reliable ones that wait for an earlier one, in order
	unopened []heldBunch // unreliable ones that wait for the channel to open
	listed   bool        // in Conn.waiting

	// A packet out of order must not break up a group that is in order.
	partial, stalePartial group
}

// What a buffer and a backlog themselves take, counted in slots.
const bufferSlots, backlogSlots = 2, 10

// spares keeps a few of what streams have let go of.
type spares[T any] []*T

func (s *spares[T]) take() *T {
	last := len(*s) - 1
	if last < 0 {
		return new(T)
	}
	spare := (*s)[last]
	*s = (*s)[:last]
	return spare
}

// keep takes one that has room for so many bunches, unless it is large.
func (s *spares[T]) keep(spare *T, room int) {
	const maxSpare, worthKeeping = 256, 16
	if len(*s) < maxSpare && room <= worthKeeping {
		*s = append(*s, spare)
	}
}

// own gives s a backlog, if it has none.
func (c *Conn) own(s *stream) *backlog {
	if s.backlog == nil {
		s.backlog = c.shared.backlogs.take()
		c.takeSlots(backlogSlots)
	}
	return s.backlog
}

// tidy takes back what is empty.
func (c *Conn) tidy(s *stream) {
	if b := s.buffer; b != nil && b.slots.Len() == 0 {
		s.buffer = nil
		c.takeSlots(-bufferSlots - b.slots.Cap())
		c.shared.buffers.keep(b, b.slots.Cap())
	}
	if b := s.backlog; b != nil && !b.listed && !b.partial.Begun() && !b.stalePartial.Begun() {
		s.backlog = nil
		c.takeSlots(-backlogSlots)
		c.shared.backlogs.keep(b, cap(b.early))
	}
}

func (c *Conn) takeSlots(n int) {
	c.slots += n
	c.shared.slots += n
}

// bunch takes one bunch of the packet whose sequence is packet.
func (c *Conn) bunch(b *bunchAt, packet int64) {
	p := c.p
	u := c.channels.Arrive(&b.BunchHeader, b.start, b.headerBits)
	if c.irisTrials < maxIrisTrials {
		c.detectIris(b)
	}
	state := c.channels.State(b.Channel)
	next := piece{Piece: channel.Piece{BunchHeader: b.BunchHeader, Stale: p.Stale, Start: b.start, OnWire: int32(len(p.Bunches) - 1)}, packet: packet}
	if u.Flags == span.OnWire && state.Open {
		p.Overhead[span.BunchHeader] += b.headerBits
		c.deliver(&next)
		return
	}
	s := c.sides[p.Dir].streams.At(b.Channel)
	s.index, s.dir = b.Channel, p.Dir
	if b.Reliable && c.isRepeat(s, &next) {
		p.Overhead[span.Resent] += b.headerBits + b.Bits
		u.Flags |= span.Repeated
		if state.Name != wire.NameActor {
			u.Flags |= span.NoActor
		} else if state.Actor != nil {
			u.Actor, u.Class = state.Actor, state.Actor.Class
		}
	} else {
		p.Overhead[span.BunchHeader] += b.headerBits
		if b.HasExports {
			c.channels.ReadExports(&next.Piece)
		}
		c.order(s, &next)
	}
	c.tidy(s)
}

// isRepeat numbers a reliable bunch, and reports whether it was seen before.
func (c *Conn) isRepeat(s *stream, b *piece) bool {
	if side := &c.sides[s.dir]; !s.started {
		s.next = int32(b.Seq)
		if side.synced && side.firstSeq >= 0 {
			s.next = int32(side.firstSeq+1) & wire.ChannelSeqMask
		}
		s.started, s.newest, s.head = true, s.next-1, s.next
		s.since = min(side.settled+1, side.firstSent())
		if side.unseen > 0 && s.next != int32(b.Seq) {
			s.since = min(s.since, side.unseen) // the ones before it may have come and gone unseen
		}
	}
	b.Sequence = s.newest + int32(wire.ChannelSeqDiff(int(b.Seq), int(s.newest&wire.ChannelSeqMask)))
	u := &c.p.Bunches[b.OnWire]
	if u.Seq, u.Depth = b.Sequence, 1; !c.sentAlone(s, b.Sequence, b.packet) {
		u.Depth = c.sent(s, b.Sequence, b.packet)
	}
	b.head, b.since = s.head, s.since
	if b.Sequence > s.newest {
		s.newest, s.since = b.Sequence, s.nextSince(&c.sides[s.dir])
	}
	waits := false
	if s.backlog != nil {
		_, waits = s.findEarly(b.Sequence)
	}
	return b.Sequence < s.next && !c.turnsUp(s, b) || waits
}

// nextSince is what since becomes with a new bunch.
func (s *stream) nextSince(of *side) int64 { return max(s.since, of.firstSent()) }

// raiseDepth corrects the depth at the channel's newest reliable bunch in this packet.
func (c *Conn) raiseDepth(channel uint32, depth int32) {
	for i := len(c.p.Bunches) - 1; i >= 0; i-- {
		if u := &c.p.Bunches[i]; u.Channel == channel && u.Depth > 0 {
			u.Depth = max(u.Depth, uint16(min(depth, wire.ChannelSeqMask)))
			return
		}
	}
}

func (c *Conn) deliver(b *piece) {
	if !c.channels.Deliver(&b.Piece) {
		c.otherBunch(b)
	}
}
