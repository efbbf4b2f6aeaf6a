package link

import (
	"repprof/decode/internal/catalog"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// otherBunch reads a bunch of a channel that is not an actor's.
func (c *Conn) otherBunch(b *piece) {
	p := c.p
	if c.channels.State(b.Channel).Name == wire.NameDataStream {
		c.dataStream(b)
		return
	}
	p.Overhead[span.Control] += b.Bits
	if b.Channel != wire.ControlChannel {
		return
	}
	if b.Open {
		c.Info.Late = false // only the handshake is missing, or the dialect has none
	}
	c.messages(b)
	if b.Close {
		c.Closed = true
		c.event(span.Event{Kind: span.Closed, Dir: p.Dir})
	}
}

func (c *Conn) messages(b *piece) {
	var r bitio.Reader
	r.Reset(c.p.Data, int(b.Start), int(b.Start+b.Bits))
	if b.HasMustBeMapped {
		c.shared.guids = wire.ReadMustBeMapped(&r, c.shared.guids[:0])
	}
	for r.Left() > 0 {
		var m wire.Message
		m.Read(&r, &c.dialect)
		if !r.OK() {
			// Hello alone tells of the net version; games add messages of their own.
			if b.Open {
				c.faults++
			}
			return
		}
		switch m.ID {
		case wire.Hello:
			c.saysIris = c.saysIris || m.Numbers[2]&wire.FeatureIris != 0
			c.Encrypted = c.Encrypted || m.Strings[0] != ""
			if !r.Done() {
				c.faults++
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
	if c.p.Dir != span.Down {
		return
	}
	c.Map = mapName
	if in := c.Info.Schema; in != nil {
		c.Info.Schema = c.shared.Welcomed(mapName, schema.Release{Engine: in.Engine, NetVersion: in.NetVersion})
	}
}
