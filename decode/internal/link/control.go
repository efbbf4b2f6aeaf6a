package link

import (
	"repprof/decode/internal/catalog"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// exports reads the GUID exports that lead a bunch, and takes them off it. The
// engine reads them on arrival, whether or not the bunch has to wait.
func (c *Conn) exports(ch *channel, b *piece) {
	var r bitio.Reader
	start, end := b.start, b.start+b.Bits
	r.Reset(c.p.Data, int(start), int(end))
	c.shared.current = c
	c.shared.exports.ReadBunch(&r)
	if !r.OK() {
		c.Faults++
		c.loose(c.classOf(ch), span.ReasonBadBunch, start, b.Bits)
		b.start, b.Bits = end, 0
		return
	}
	if b.start = int32(r.Pos()); b.Partial {
		b.start = end // an export piece adds nothing to the joined payload
	}
	c.p.Overhead[span.Export] += b.start - start
	b.Bits = end - b.start
}

func (c *Conn) exported(guid uint64, name []byte) {
	if guid != wire.DefaultGUID && c.p.Dir == span.Down {
		c.mapped(guid, c.shared.paths.Set(catalog.GUID{Server: c.Server, Value: guid}, name))
	}
}

func (c *Conn) mapped(guid uint64, name string) {
	c.event(span.Event{Kind: span.Mapped, Value: int64(guid), Text: name})
}

func (c *Conn) nameOf(guid uint64) string {
	return c.shared.paths.Name(catalog.GUID{Server: c.Server, Value: guid})
}

// otherBunch reads a bunch of a channel that is not an actor's.
func (c *Conn) otherBunch(ch *channel, b *piece) {
	p := c.p
	if ch.name == wire.NameDataStream {
		c.Iris = true
		c.loose(c.shared.Catalog.None(), span.ReasonUnreadable, b.start, b.Bits)
		return
	}
	p.Overhead[span.Control] += b.Bits
	if ch.index != wire.ControlChannel {
		return
	}
	if info := c.Info; b.Open && c.late {
		// Only the handshake is missing, or the dialect has none.
		c.late = false
		p.Updates = append(p.Updates, func() { info.Late = false })
	}
	c.messages(b)
	if b.Close {
		c.Closed = true
		c.event(span.Event{Kind: span.Closed, Dir: p.Dir})
	}
}

func (c *Conn) messages(b *piece) {
	var r bitio.Reader
	r.Reset(c.p.Data, int(b.start), int(b.start+b.Bits))
	if b.HasMustBeMapped {
		c.shared.guids = wire.ReadMustBeMapped(&r, c.shared.guids[:0])
	}
	for r.Left() > 0 {
		var m wire.Message
		if m.Read(&r, &c.dialect); !r.OK() {
			// Hello alone tells of the net version; games add messages of their own.
			if b.Open {
				c.Faults++
			}
			return
		}
		switch m.ID {
		case wire.Hello:
			c.Iris = c.Iris || m.Numbers[2]&wire.FeatureIris != 0
			c.Encrypted = c.Encrypted || m.Strings[0] != ""
			if !r.Done() {
				c.Faults++
			}
		case wire.EncryptionAck:
			c.Encrypted = true
		case wire.Welcome:
			m.Strings[0] = catalog.WithoutPIE(m.Strings[0])
			c.welcome(m.Strings[0])
		}
		c.event(span.Event{Kind: span.Message, Dir: c.p.Dir, ID: m.ID, Text: m.Strings[0], Value: int64(m.Numbers[0])})
	}
}

func (c *Conn) welcome(mapName string) {
	if c.shared.Welcomed == nil || c.p.Dir != span.Down {
		return
	}
	if info, schema := c.Info, c.shared.Welcomed(c, mapName); schema != c.schema {
		c.schema = schema
		c.p.Updates = append(c.p.Updates, func() { info.Schema = schema })
	}
}
