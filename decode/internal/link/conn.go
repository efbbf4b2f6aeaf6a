// Package link follows one connection as both of its ends would: sequences, acks
// and reliable order. It hands each bunch to package channel when its turn has come.
package link

import (
	"slices"

	"repprof/decode/internal/catalog"
	"repprof/decode/internal/channel"
	"repprof/decode/internal/emit"
	"repprof/decode/internal/iris"
	"repprof/decode/internal/shape"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// A bunchAt is a bunch header, and where its payload starts.
type bunchAt struct {
	wire.BunchHeader
	start, headerBits int32
}

// Counts is how well a dialect has fitted a connection.
type Counts struct {
	Parsed, Broken int // data packets
	// Headed are the broken packets whose sequence made sense, and Recovered the
	// packets that parsed after one had not.
	Headed, Recovered int
	// Hidden counts the data packets that a handler keeps from being read, which are
	// not among the others. Compressed of them are Oodle's.
	Hidden, Compressed int
	// Encrypted is what the connection has said of itself.
	Encrypted bool
}

// Cause returns the likely reason why a connection is unreadable.
func (c *Counts) Cause() string {
	switch {
	case c.Compressed > c.Broken:
		return "compression"
	case c.Encrypted, c.Hidden > c.Broken:
		return "encryption"
	case 2*c.Headed > c.Broken:
		return "dialect"
	case c.Recovered > 1:
		return "compression" // which leaves small packets as they are
	}
	return "encryption"
}

// A Conn follows one connection.
type Conn struct {
	Info *span.Conn
	Counts
	// GUIDs is the names that it has been sent, over those of other connections.
	GUIDs *catalog.View
	// Unnamed has the new objects that got no class, until the caller takes them.
	Unnamed []Unnamed
	// Map is the one that the last Welcome named.
	Map string
	// Closed is set once either end has closed the control channel.
	Closed bool
	// Unreadable gives packets that do not parse that reason.
	Unreadable bool

	shared   *Shared
	dialect  wire.Dialect
	cookies  []wire.Cookie // of the handshake, newest last
	sides    [2]side
	channels *channel.Table
	waiting  []*stream // those that hold bunches back
	// skipped has the reliable bunches that were taken for missed, in case they were only lost.
	skipped map[skippedBunch]bool
	slots   int // its share of MaxSlots
	faults  int // of control messages

	iris       *iris.Conn // nil until its channel is met
	irisTrials int
	saysIris   bool

	p *span.Packet // being decoded
}

// Faults counts the bunches that did not parse, and the spawns of a size that
// belongs to another net version.
func (c *Conn) Faults() int { return c.faults + c.channels.Faults + c.channels.OddControllers }

// Spawns counts the actors whose opening was read.
func (c *Conn) Spawns() int { return c.channels.Spawns }

// Started reports whether any data packet has followed the handshake.
func (c *Conn) Started() bool { return c.Parsed+c.Broken+c.Hidden > 0 }

// Greeted reports whether the capture has the cookie that its sequences start from.
func (c *Conn) Greeted() bool { return len(c.cookies) > 0 }

// Knows reports whether a cookie was part of this connection's handshake.
func (c *Conn) Knows(cookie wire.Cookie) bool {
	for _, known := range c.cookies {
		if known == cookie {
			return true
		}
	}
	return false
}

// Handshake accounts for p, which is that step of the handshake.
func (c *Conn) Handshake(p *span.Packet, h *wire.Handshake) {
	// A client that repeats itself is sent several challenges, and any may win.
	const maxCookies = 8
	p.Conn, p.Handshake, p.Overhead[span.Handshake] = c.Info, true, int32(p.Bits)
	c.sides[p.Dir].present = true
	c.saysIris = c.saysIris || h.Features&wire.FeatureIris != 0
	if h.Restart || h.Type == wire.HandshakeInitial || h.Type > wire.HandshakeAck || c.Parsed > 0 || c.Knows(h.Cookie) {
		return
	}
	if len(c.cookies) == maxCookies {
		c.cookies = append(c.cookies[:0], c.cookies[1:]...)
	}
	c.cookies = append(c.cookies, h.Cookie)
}

// readHeader reads up to the first bunch of the datagram in the first n bytes of data.
func (c *Conn) readHeader(r *bitio.Reader, h *wire.PacketHeader, data []byte, n int, dir span.Direction) bool {
	var f wire.Frame
	f.Read(r, data, n, &c.dialect)
	h.Read(r, &c.dialect, dir == span.Down)
	return r.OK() && !f.Handshake
}

// Expects reports whether a datagram, with its bitio.Slack, carries on this connection's sequence numbers.
func (c *Conn) Expects(data []byte, dir span.Direction) bool {
	var r bitio.Reader
	var h wire.PacketHeader
	return c.readHeader(&r, &h, data, len(data)-bitio.Slack, dir) && c.plausible(dir, &h)
}

// Receive decodes a data packet. Its Data must be the payload and bitio.Slack
// more bytes; for a packet that was cut short, what was captured of it. With briefs, it adds to those what it can.
func (c *Conn) Receive(p *span.Packet, briefs *shape.Briefs) {
	p.Conn, c.p, c.channels.Packet, c.channels.Briefs = c.Info, p, p, briefs
	var r bitio.Reader
	var h wire.PacketHeader
	n := len(p.Data) - bitio.Slack
	if p.Cut {
		// Stand in for the terminators, so that the header can still be read.
		p.Data = append(p.Data, 0)
		p.Data[n], n = 0b11, n+1
	}
	hasHeader := c.readHeader(&r, &h, p.Data, n, p.Dir)
	plausible := hasHeader && c.plausible(p.Dir, &h)
	// Noise can parse by chance, so a sequence far from the last is believed
	// only on a connection that has mostly made sense.
	trusted := c.Parsed >= c.Broken && !c.Unreadable
	parsed := hasHeader && !p.Cut && (plausible || trusted) && c.readBunches(&r)
	var seq int64
	if parsed || plausible && trusted {
		seq = c.sequence(&h, plausible)
	}
	if parsed {
		c.Parsed++
		c.Recovered += min(c.Broken, 1)
		c.bunches(&r, seq)
	} else {
		c.unparsed(seq, plausible)
	}
	if len(c.waiting) > 0 {
		c.expire(false)
	}
}

// readBunches reads the header of every bunch, so that nothing is believed of a
// packet until it is known to end on its last bit.
func (c *Conn) readBunches(r *bitio.Reader) bool {
	s, lengthBits := c.shared, c.dialect.PlainLengthBits()
	s.extents, s.flagged = s.extents[:0], s.flagged[:0]
	for r.Left() > 0 {
		s.extents = slices.Grow(s.extents, 1)
		if lengthBits > 0 {
			pos, n := plainBunches(r.View(), r.Pos(), r.End(), lengthBits, s.extents[len(s.extents):cap(s.extents)])
			if n > 0 {
				s.extents = s.extents[:len(s.extents)+n]
				r.Seek(pos, r.End())
				continue
			}
		}
		h, start := emit.Extend(&s.flagged), r.Pos()
		h.Read(r, &c.dialect)
		s.extents = append(s.extents, channel.Extent{Channel: channel.Flagged, Start: int32(r.Pos()), HeaderBits: int32(r.Pos() - start), Bits: h.Bits})
		r.Advance(int(h.Bits))
	}
	return r.Done()
}

// plainBunches fills room with the bunches from pos on that have no flags. It returns where they end, and how many they are.
func plainBunches(v bitio.View, pos, end, lengthBits int, room []channel.Extent) (next, n int) {
	mask := uint64(1)<<lengthBits - 1
	for ; n < len(room) && pos < end; n++ {
		head := v.At(pos)
		index, lengthAt := wire.PeekPlainBunch(head)
		if lengthAt == 0 {
			break
		}
		b, bits := &room[n], int(head>>(lengthAt&63)&mask)
		pos += lengthAt + lengthBits
		b.Channel, b.Start, b.HeaderBits, b.Bits = index, int32(pos), int32(lengthAt+lengthBits), int32(bits)
		pos += bits
	}
	return pos, n
}

func (c *Conn) bunches(r *bitio.Reader, packet int64) {
	p, left, flagged := c.p, c.shared.extents, c.shared.flagged
	p.Overhead[span.PacketHeader] = int32(p.Bits)
	if len(left) > 0 {
		p.Overhead[span.PacketHeader] -= int32(r.End()) - (left[0].Start - left[0].HeaderBits)
	}
	joining := c.sides[p.Dir].follow(packet)
	for ; len(left) > 0; left = left[1:] {
		if left = left[c.channels.Updates(r.View(), left):]; len(left) == 0 {
			break
		}
		b := bunchAt{start: left[0].Start, headerBits: left[0].HeaderBits}
		if b.Channel, b.Bits = left[0].Channel, left[0].Bits; b.Channel == channel.Flagged {
			b.BunchHeader, flagged = flagged[0], flagged[1:]
		}
		c.bunch(&b, packet)
	}
	if joining != nil {
		c.passedOver(joining)
	}
}

// unparsed accounts for a packet whose bunches cannot be read.
func (c *Conn) unparsed(seq int64, headed bool) {
	p, reason := c.p, span.ReasonBadPacket
	switch {
	case p.Cut:
		reason = span.ReasonCut
	case c.Unreadable:
		reason = span.ReasonUnreadable
	}
	if p.Broken = !p.Cut; p.Broken {
		c.Broken++
		if headed {
			c.Headed++
		}
	}
	s := &c.sides[p.Dir]
	s.unseen = max(s.unseen, seq)
	c.unread(reason, 0, int32(p.Bits))
}

// Hide accounts for a data packet that is still encrypted or compressed, as its Handled says.
func (c *Conn) Hide(p *span.Packet) {
	p.Conn, c.p, p.Broken = c.Info, p, true
	c.Hidden++
	c.Compressed += int(min(p.Handled.PlainBytes, 1))
	c.sides[p.Dir].hidden++
	c.unread(span.ReasonUnreadable, 0, int32(p.Bits))
}

// unread accounts for bits that belong to no object.
func (c *Conn) unread(reason string, start, bits int32) {
	if catalog := c.shared.channels.Catalog; bits > 0 {
		emit.Loose(c.p, catalog.Unattributed(catalog.None(), reason), start, bits)
	}
}

func (c *Conn) event(e span.Event) { c.p.Events = append(c.p.Events, e) }

// Flush puts in p, which is empty, all that the connection still holds of p's
// direction. The connection is over once both directions are flushed.
func (c *Conn) Flush(p *span.Packet) {
	p.Conn, c.p, c.channels.Packet = c.Info, p, p
	emit.Data(p, nil)
	c.expire(true)
	for _, s := range c.sides[p.Dir].streams.All() {
		if s.backlog != nil {
			c.abandon(&s.partial)
			c.abandon(&s.stalePartial)
		}
	}
	if c.iris != nil {
		c.iris.Flush(p)
	}
	if p.Dir == span.Down {
		c.channels.FlushExports()
	}
}
