package link

import (
	"cmp"
	"slices"
	"time"

	"repprof/decode/internal/channel"
	"repprof/decode/internal/emit"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// A bunch waits for a missing one for this long, or until this many wait with it,
// or this many channels of its connection are waiting.
const (
	maxWait    = 10 * time.Second
	maxWaiters = 1024
)

// A piece is a bunch as it came in a packet, less its exports.
type piece struct {
	channel.Piece
	head   int32 // of the reliable buffer, when it was first seen
	packet int64
	// since is the earliest packet that can have carried the unseen reliable bunches just before it.
	since int64
}

type heldBunch struct {
	piece
	time time.Duration
	data []byte
}

// heldCost is roughly what a heldBunch takes besides its data.
const heldCost = 96

func (s *backlog) findEarly(seq int32) (int, bool) {
	return slices.BinarySearchFunc(s.early, seq, func(b heldBunch, seq int32) int { return cmp.Compare(b.Sequence, seq) })
}

// order passes a new bunch on when its turn has come.
func (c *Conn) order(s *stream, b *piece) {
	switch {
	case b.Reliable && b.Sequence > s.next:
		c.own(s)
		i, _ := s.findEarly(b.Sequence)
		if i < len(s.early) {
			b.since = s.early[i].since
		}
		s.early = slices.Insert(s.early, i, c.hold(s, b))
	case b.Reliable && b.Sequence < s.next:
		c.outOfTurn(b)
	case b.Reliable:
		s.next++
		c.join(s, b)
		if s.backlog != nil && s.listed {
			c.drain(s)
		}
	case c.awaitsOpen(s, b):
		c.own(s)
		s.unopened = append(s.unopened, c.hold(s, b))
	default:
		c.join(s, b)
	}
}

// awaitsOpen reports whether an unreliable bunch has overtaken the one that opens its channel.
func (c *Conn) awaitsOpen(s *stream, b *piece) bool {
	ch := c.channels.State(b.Channel)
	if ch.Open || b.Open || s.dir == span.Up || ch.Name != wire.NameActor || s.backlog != nil && s.partial.Open {
		return false
	}
	if ch.Actor == nil {
		return !c.Info.Late
	}
	return !b.Stale
}

func (c *Conn) hold(s *stream, b *piece) heldBunch {
	var w bitio.Writer
	w.Copy(c.p.Data, int(b.Start), int(b.Bits))
	held := heldBunch{*b, c.p.Time, w.Bytes()}
	held.OnWire = -1
	c.shared.channels.HeldBytes += heldCost + len(held.data)
	if !s.listed {
		s.listed, c.waiting = true, append(c.waiting, s)
	}
	return held
}

// resume passes on a bunch that was held.
func (c *Conn) resume(s *stream, b heldBunch) {
	c.shared.channels.HeldBytes -= heldCost + len(b.data)
	b.Start = emit.Data(c.p, b.data)
	c.join(s, &b.piece)
}

// drain passes on the held bunches whose turn has come.
func (c *Conn) drain(s *stream) {
	n := 0
	for ; n < len(s.early) && s.early[n].Sequence == s.next; n++ {
		s.next++
		c.resume(s, s.early[n])
	}
	s.early = slices.Delete(s.early, 0, n)
	if c.channels.State(s.index).Open {
		c.resumeUnopened(s)
	}
}

func (c *Conn) resumeUnopened(s *stream) {
	for _, b := range s.unopened {
		c.resume(s, b)
	}
	s.unopened = nil
}

// expire stops waiting for bunches that the capture is not going to show.
func (c *Conn) expire(all bool) {
	p, side := c.p, &c.sides[c.p.Dir]
	all = all || c.shared.holdsTooMuch() || len(c.waiting) > maxWaiters
	overdue := func(held []heldBunch) bool {
		return all || p.Time-held[0].time > maxWait || len(held) > maxWaiters
	}
	c.waiting = slices.DeleteFunc(c.waiting, func(s *stream) bool {
		if s.dir != p.Dir {
			return false
		}
		for len(s.early) > 0 && (side.unseen >= s.early[0].since || overdue(s.early)) {
			c.skip(s)
			c.drain(s)
		}
		if len(s.unopened) > 0 && (overdue(s.unopened) || len(s.early) == 0 && side.missedOpening(&s.unopened[0], p.Time)) {
			c.channels.OpenBlind(s.index)
			c.resumeUnopened(s)
		}
		listed := len(s.early)+len(s.unopened) > 0
		s.listed = listed
		c.tidy(s)
		return !listed
	})
}

// resendTime is how long a lost bunch may take to come again.
const resendTime = 400 * time.Millisecond

// missedOpening reports whether the opening that b waits for was in a packet that the
// capture lacks. To wait on would count seconds of the channel's traffic in one packet.
func (s *side) missedOpening(b *heldBunch, now time.Duration) bool {
	mayBeResent := s.settled < b.packet-1 || s.vanished > b.packet-resendWithin
	return s.unseen > 0 && (!mayBeResent || now-b.time > resendTime)
}

// maxSkipped bounds Conn.skipped.
const maxSkipped = 4096

type skippedBunch struct {
	stream *stream
	seq    int32
}

// skip passes over the missing bunches before the first that s holds.
func (c *Conn) skip(s *stream) {
	if c.skipped == nil || len(c.skipped) >= maxSkipped {
		c.skipped = map[skippedBunch]bool{}
	}
	if s.partial.Begun() && !s.partial.Reliable {
		c.abandon(&s.partial)
	}
	s.partial.trailing = 0
	for ; s.next < s.early[0].Sequence; s.next++ {
		c.skipped[skippedBunch{s, s.next}] = true
		s.partial.Lacks++
	}
}

// turnsUp reports whether a bunch is one that was skipped, and so is no repeat.
func (c *Conn) turnsUp(s *stream, b *piece) bool {
	key := skippedBunch{s, b.Sequence}
	skipped := c.skipped[key]
	delete(c.skipped, key)
	return skipped
}

// outOfTurn takes a bunch that was skipped. What depends on its place cannot be read any more.
func (c *Conn) outOfTurn(b *piece) {
	if b.Partial || b.Open || b.Close {
		c.channels.Unread(b.Channel, span.ReasonUnfinished, b.Start, b.Bits)
	} else {
		c.deliver(b)
	}
}
