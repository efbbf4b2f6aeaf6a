package transport

import (
	"slices"

	"repprof/internal/wire"
)

// A resync keeps acks from falling off the end of the history, from net version 44.
// The history stands still, and what arrives is discarded, until the peer has seen it.
type resync struct {
	active bool
	anchor int64 // the packet at which the history stands
	first  int64 // the first of our packets to say so
}

// discardToResync reports whether a packet that is ahead of the newest is to be
// discarded. Its acks count even so.
func (c *Conn) discardToResync(ahead int) bool {
	overflows := c.newest+int64(ahead)-c.ackSeen > wire.HistoryBits
	if overflows && !c.resync.active && c.out.Dialect.NetVersion >= wire.VersionHistoryAnchor && c.owesAcks() {
		c.resync = resync{active: true, anchor: c.newest, first: c.next}
	}
	if c.resync.active {
		c.newest, c.ackDue = c.newest+int64(ahead), true
	}
	return c.resync.active
}

// owesAcks reports whether the history has a delivery that the peer is not known to have seen.
func (c *Conn) owesAcks() bool {
	unseen := int(min(c.newest-c.ackSeen, wire.HistoryBits))
	whole, rest := unseen/32, unseen%32
	return slices.ContainsFunc(c.history[:whole], func(word uint32) bool { return word != 0 }) ||
		rest > 0 && c.history[whole]&(1<<rest-1) != 0
}

// endResync is told of each of our packets that was delivered.
func (c *Conn) endResync(delivered int64) {
	if c.resync.active && delivered >= c.resync.first {
		discarded := int(c.newest - c.resync.anchor)
		c.newest, c.resync = c.resync.anchor, resync{}
		c.record(discarded, false)
	}
}
