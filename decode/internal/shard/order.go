package shard

import (
	"slices"
	"time"

	"repprof/decode/internal/link"
)

// A tap may swap frames that pass it close together. So a datagram that is ahead of its
// turn waits this long, or behind this many of its connection, for those that it overtook.
// Where it was the network that swapped them, the acks then show the loss, as they would
// at the sender.
const (
	reorderTime  = 10 * time.Millisecond
	reorderDepth = 512
	// reorderWindows bounds the wait where the capture's clock stands still.
	reorderWindows = 2
)

// A position is how far the capture has been queued.
type position struct {
	now    time.Duration
	window int32
}

// numbers reports false for a datagram that has none.
func (c *Conn) numbers(d *Datagram) (link.Numbers, bool) {
	if d.Handshake != nil || d.end {
		return link.Numbers{}, false
	}
	if c.Handlers == nil {
		return c.Numbers(d.Data)
	}
	data, isPlain := c.Handlers.Peek(d.Data)
	n, ok := c.Numbers(data)
	return n, ok && isPlain
}

// Skips is how many packets lie between the newest that was decoded and d.
func (c *Conn) Skips(d *Datagram) int {
	n, ok := c.numbers(d)
	if !ok || c.Broken+c.Hidden > c.Parsed {
		return 0
	}
	return c.Skipped(d.Dir, n.Seq)
}

// next takes the datagram whose turn it is. It returns nil if that may be one that has yet to be queued.
func (c *Conn) next(at position) *Datagram {
	for {
		n, ok := c.numbers(*c.pending.At(0))
		if !ok || !c.IsEarly((*c.pending.At(0)).Dir, n) {
			return c.pending.Pop()
		}
		overtaken, certain := c.findOvertaken(n, at)
		switch {
		case overtaken > 0:
			c.advance(overtaken)
		case certain:
			return c.pending.Pop()
		default:
			return nil
		}
	}
}

// findOvertaken returns the place of the first pending datagram that belongs before
// the oldest, or 0. Its answer is certain if later datagrams cannot change it.
func (c *Conn) findOvertaken(early link.Numbers, at position) (place int, certain bool) {
	oldest := *c.pending.At(0)
	deadline := oldest.Time + reorderTime
	for i := 1; i < c.pending.Len(); i++ {
		d := *c.pending.At(i)
		if d.Time > deadline || d.end || i > reorderDepth || d.window-oldest.window >= reorderWindows {
			return 0, true
		}
		n, ok := c.numbers(d)
		if ok && !d.advanced && c.Precedes(d.Dir, n.Seq, oldest.Dir, early) {
			return i, true
		}
	}
	return 0, at.now > deadline || at.window-oldest.window >= reorderWindows
}

// advance moves a pending datagram to the front. Where the tap stamped frames after it
// had swapped them, the times stay in their order.
func (c *Conn) advance(place int) {
	d := *c.pending.At(place)
	for i := place; i > 0; i-- {
		passed := *c.pending.At(i - 1)
		own, others := d.Time-d.Lag, passed.Time-passed.Lag
		if passed.Dir == d.Dir && others < own {
			own, passed.Lag = others, passed.Time-own
		}
		d.Time, d.Lag, d.window = passed.Time, passed.Time-own, passed.window
		*c.pending.At(i) = passed
	}
	*c.pending.At(0), d.advanced = d, true
}

// keep copies the pending datagrams, whose storage the router will use again.
func (c *Conn) keep() {
	for i := range c.pending.Len() {
		if d := c.pending.At(i); !(*d).kept {
			kept := **d
			kept.Data, kept.kept = slices.Clone(kept.Data), true
			*d = &kept
		}
	}
}
