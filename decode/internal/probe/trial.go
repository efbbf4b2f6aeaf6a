package probe

import (
	"repprof/decode/internal/link"
	"repprof/decode/internal/shard"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// A Trial is what following a flow's samples under one net version showed.
type Trial struct {
	link.Counts
	Faults, Spawns int
	Map            string // from Welcome
	// named is the bits of properties that have a name, inferred ones too, and of the
	// parameters by which a class was inferred.
	named int
	// Of the blocks of the schema's own classes, exact were named to their last bit, and
	// opaque up to a value of unknown size.
	blocks, exact, opaque int
	exactOf               map[string]int // by class
	// These are for FindMap. Of all blocks and of their bits, some are unnamed.
	allBlocks, unnamedBlocks, data, unnamed int
	own                                     map[ownRow]ownUse
}

// Try follows the samples as one connection. With a schema it also reads the blocks.
func Try(samples []Sample, f *Framing, netVersion int, in *schema.Schema) Trial {
	t := Trial{exactOf: map[string]int{}}
	d := f.Dialect
	d.NetVersion = netVersion
	group := shard.NewGroup(shard.Sinks{Each: []span.Sink{&t}, Trial: true}, func(string, schema.Release) (*schema.Schema, error) { return in, nil })
	conn := group.Open(&span.Conn{Late: true, Schema: in, Server: new(span.Server)}, 0, d, in != nil)
	for _, s := range samples {
		g := &shard.Datagram{Data: s.Data, Bits: int32(8 * (len(s.Data) - bitio.Slack))}
		if s.End != f.Server {
			g.Dir = span.Up
		}
		var h wire.Handshake
		if ReadHandshake(&h, s.Data, &d) {
			g.Handshake = new(h)
		}
		group.Add(conn, g)
	}
	group.EndWindow(0, true)
	group.Drain()
	t.Counts, t.Faults, t.Spawns, t.Map = conn.Counts, conn.Faults(), conn.Spawns(), conn.Map
	return t
}

// Packet implements span.Sink.
func (t *Trial) Packet(p *span.Packet) {
	t.unnamed += unreliablySent(p)
	for _, b := range p.Blocks {
		whole := true
		for _, s := range p.Spans[b.Spans.From:b.Spans.To] {
			if s.Kind == span.Top && s.Row.Kind == span.Property || b.Class.Inferred && s.Depth == 1 && s.Row.Kind == span.RPC {
				t.named += int(s.Bits)
			}
			switch {
			case s.Row.Kind == span.Unattributed:
				whole, t.unnamed = false, t.unnamed+int(s.Bits)
			case s.Kind == span.Top && isGamesOwn(s.Row):
				t.addOwn(&b, &s)
			}
		}
		t.allBlocks, t.data = t.allBlocks+1, t.data+int(b.Bits)
		if !whole {
			t.unnamedBlocks++
		}
		if b.Bits == 0 || b.Class.Schema == nil || b.Class.Inferred {
			continue
		}
		t.blocks++
		if whole {
			t.exact++
			t.exactOf[b.Class.Name]++
		} else if p.Spans[b.Spans.To-1].Row.Name == span.ReasonOpaque {
			t.opaque++
		}
	}
}
