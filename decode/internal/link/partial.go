package link

import (
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// MaxJoinedBytes bounds one joined bunch. The engine's own limit is 64 KiB,
// which games raise.
const MaxJoinedBytes = 4 << 20

// A group is the pieces of a partial bunch so far.
type group struct {
	wire.BunchHeader // of the first piece
	pieces, slices   int
	last             int64 // the packet of the last piece
	head             int32 // the earliest of its pieces'
	data             bitio.Writer
}

// join takes a bunch whose turn has come, and delivers it once it is whole.
func (c *Conn) join(s *stream, b *piece) {
	if !b.Partial {
		c.deliver(s, b, 1, 1)
		return
	}
	s.ownBacklog()
	g := &s.partial
	if !b.Reliable && (b.stale || g.pieces > 0 && g.Reliable) {
		g = &s.stalePartial
	}
	switch {
	case b.Initial && c.shared.heldBytes <= MaxHeldBytes:
		c.abandon(s, g)
		g.BunchHeader, g.head = b.BunchHeader, b.head
		if last := len(c.shared.spare) - 1; last >= 0 {
			g.data, c.shared.spare = c.shared.spare[last], c.shared.spare[:last]
		}
	case b.Initial || !g.continuedBy(b) || g.data.Len() > 8*MaxJoinedBytes || c.shared.heldBytes > MaxHeldBytes:
		c.abandon(s, g)
		c.loose(c.classOf(s.channel), span.ReasonUnfinished, b.start, b.Bits)
		return
	}
	g.pieces, g.last, g.HasExports = g.pieces+1, b.packet, g.HasExports || b.HasExports
	// All pieces entered the reliable buffer at once, even if this one is only seen as a resend.
	if g.head = min(g.head, b.head); b.Reliable {
		c.raiseDepth(b.Channel, b.seq-g.head+1)
	}
	if !b.HasExports {
		g.slices++
		c.shared.heldBytes -= len(g.data.Bytes())
		g.data.Copy(c.p.Data, int(b.start), int(b.Bits))
		c.shared.heldBytes += len(g.data.Bytes())
	}
	if !b.Final {
		return
	}
	whole := piece{BunchHeader: g.BunchHeader, seq: b.seq, stale: b.stale, start: c.appendData(g.data.Bytes()), onWire: -1}
	whole.Bits, whole.Close, whole.HasMustBeMapped = int32(g.data.Len()), b.Close, b.HasMustBeMapped
	pieces, slices := g.pieces, g.slices
	c.reset(g)
	c.deliver(s, &whole, pieces, slices)
}

// raiseDepth corrects the depth at the channel's newest reliable bunch in this packet.
func (c *Conn) raiseDepth(channel uint32, depth int32) {
	for i := len(c.p.Bunches) - 1; i >= 0; i-- {
		if told := &c.p.Bunches[i]; told.Channel == channel && told.Depth > 0 {
			told.Depth = max(told.Depth, uint16(min(depth, wire.ChannelSeqMask)))
			return
		}
	}
}

func (g *group) continuedBy(b *piece) bool {
	return g.pieces > 0 && g.Reliable == b.Reliable && (b.Reliable || b.packet == g.last || b.packet == g.last+1)
}

// abandon gives up on a group whose other pieces will not come.
func (c *Conn) abandon(s *stream, g *group) {
	if g.pieces > 0 {
		c.loose(c.classOf(s.channel), span.ReasonUnfinished, c.appendData(g.data.Bytes()), int32(g.data.Len()))
		c.reset(g)
	}
}

func (c *Conn) reset(g *group) {
	const worthKeeping, maxSpare = 64 << 10, 64
	s, size := c.shared, len(g.data.Bytes())
	if s.heldBytes -= size; size <= worthKeeping && len(s.spare) < maxSpare {
		g.data.Reset()
		s.spare = append(s.spare, g.data)
	}
	*g = group{}
}

// deliver reads a whole bunch.
func (c *Conn) deliver(s *stream, b *piece, pieces, slices int) {
	p, ch := c.p, s.channel
	if b.onWire < 0 {
		p.Bunches = append(p.Bunches, span.Bunch{Flags: span.FlagsOf(&b.BunchHeader), Channel: b.Channel, Seq: b.seq, Start: b.start, Bits: b.Bits})
		b.onWire = len(p.Bunches) - 1
	}
	told := &p.Bunches[b.onWire]
	told.Pieces, told.Slices = uint16(min(pieces, 1<<16-1)), uint16(min(slices, 1<<16-1))
	if b.Open || b.Reliable && ch.actor == nil {
		ch.name = b.Name
		c.enter(ch)
	}
	if ch.name == wire.NameActor {
		if !b.Open && (ch.actor == nil || !ch.open && s.dir == span.Down && !b.stale && b.Bits > 0) {
			c.openBlind(ch)
		}
		on := entry{channel: ch}
		if !b.Open {
			on.actor, on.class = ch.actor, ch.actor.Class.ID
		}
		c.actorBunch(&on, told, b.HasMustBeMapped, b.start, b.start+b.Bits)
	} else {
		told.Flags |= span.Delivered | span.NoActor
		c.otherBunch(ch, b)
	}
	if b.Close && s.dir == span.Down {
		ch.open = false
		c.enter(ch)
	}
}
