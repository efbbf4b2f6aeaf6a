package link

import "repprof/decode/internal/channel"

// A group is a partial bunch so far.
type group struct {
	channel.Group
	last int64 // the packet of the last piece
	head int32 // the earliest of its pieces'
	// trailing is how many packets the capture lacks just after the last piece.
	trailing int64
}

// join takes a bunch whose turn has come, and delivers it once it is whole.
func (c *Conn) join(s *stream, b *piece) {
	if !b.Partial {
		if b.Reliable && s.backlog != nil && s.partial.Lacks > 0 {
			c.abandon(&s.partial)
		}
		c.deliver(b)
		return
	}
	side, g := &c.sides[s.dir], &c.own(s).partial
	if !b.Reliable && (b.Stale || g.Begun() && g.Reliable) {
		g = &s.stalePartial
	}
	switch {
	case b.Initial:
		c.abandon(g)
		g.head = b.head
	case !g.Begun():
		g.Lacks, g.head = max(g.Lacks, 1), b.head
		if !b.Reliable {
			g.Lacks = max(g.Lacks, side.gap)
		}
	case !b.Reliable && b.packet != g.last && b.packet != g.last+1:
		g.Lacks += max(b.packet-g.last-1, 1)
	}
	g.head, g.trailing = min(g.head, b.head), 0
	if !c.channels.Join(&g.Group, &b.Piece, !c.shared.holdsTooMuch()) {
		return
	}
	g.last = b.packet
	// All pieces entered the reliable buffer at once, even if this one is only seen as a resend.
	if b.Reliable && g.Lacks == 0 {
		c.raiseDepth(b.Channel, b.Sequence-g.head+1)
	}
	if b.Final {
		c.deliver(b)
	} else if !b.Stale {
		side.joining = s
	}
}

// abandon gives up on a group, whose end the capture lacks.
func (c *Conn) abandon(g *group) {
	if g.Lacks == 0 || g.trailing > 0 {
		g.Lacks += max(g.trailing, 1)
	}
	g.trailing = 0
	c.channels.Abandon(&g.Group)
}

// follow notes the packet whose bunches are about to be read, and returns the stream
// whose partial bunch it should go on with, or nil.
func (s *side) follow(packet int64) *stream {
	if packet <= s.read {
		return nil
	}
	if s.read > 0 {
		s.gap = packet - s.read - 1
	}
	waiting := s.joining
	s.read, s.joining = packet, nil
	return waiting
}

// passedOver ends the unreliable groups of s that the newest packet did not go on
// with, since the pieces of a bunch are sent together. A reliable one may be resent.
func (c *Conn) passedOver(s *stream) {
	if s.backlog == nil {
		return
	}
	side := &c.sides[s.dir]
	for _, g := range [...]*group{&s.partial, &s.stalePartial} {
		if !g.Begun() || g.last == side.read || side.gap == 0 {
			continue
		}
		g.trailing = side.gap
		if !g.Reliable {
			c.abandon(g)
		}
	}
	c.tidy(s)
}
