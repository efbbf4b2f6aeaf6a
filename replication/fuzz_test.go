package replication_test

import (
	"net/netip"
	"slices"
	"testing"
	"time"

	"repprof/internal/bitio"
	"repprof/internal/simnet"
	"repprof/internal/wire"
	"repprof/replication"
	"repprof/replication/internal/transport"
)

// The ways in which a fuzzer's bytes are wrapped, from not at all to one field.
const (
	asDatagram = iota
	asBunches
	asPayload
	asField
	wrappings
)

func (f *forger) wrap(wrapping, choice uint8, data []byte, fields []string) []byte {
	data = data[:min(len(data), 900)]
	bits := bitsOf(data)
	if wrapping%wrappings != asDatagram {
		bits.Truncate(max(bitio.Terminated(data), 0))
	}
	switch wrapping % wrappings {
	case asDatagram:
		return data
	case asBunches:
		return f.packet(bits)
	case asPayload:
		return f.bunch(wire.BunchHeader{
			Channel: uint32(choice & 7), Reliable: choice&8 != 0, Open: choice&16 != 0, Close: choice&32 != 0,
			HasExports: choice&64 != 0, HasMustBeMapped: choice&128 != 0,
		}, bits)
	}
	return f.bunch(wire.BunchHeader{Channel: heroChannel}, field(fields[int(choice)%len(fields)], bits))
}

// seedWithTraffic adds what one side of a game sends, as datagrams, bunches and payloads.
func seedWithTraffic(f *testing.F, fromServer bool) {
	c, seeds := newChaos(f, 1, simnet.Link{}), 0
	add := func(wrapping, choice uint8, r bitio.Reader) {
		var w bitio.Writer
		for r.Left() > 0 {
			w.Bool(r.Bool())
		}
		w.Bool(true)
		f.Add(wrapping, choice, w.Bytes())
	}
	c.players[0].host.Tap = func(_ time.Duration, src, _ netip.AddrPort, payload []byte) {
		in := transport.Inbox{Dialect: &testDialect}
		if seeds++; src == simnet.ServerAddr != fromServer || seeds > 60 || !in.Open(payload) {
			return
		}
		if in.Frame.Handshake {
			f.Add(uint8(asDatagram), uint8(0), slices.Clone(payload))
			return
		}
		new(wire.PacketHeader).Read(&in.Reader, &testDialect, fromServer)
		add(asBunches, 0, in.Reader)
		for in.Reader.Left() > 0 {
			var h wire.BunchHeader
			h.Read(&in.Reader, &testDialect)
			add(asPayload, uint8(h.Channel&7)|8, in.Reader.Sub(int(h.Bits)))
		}
	}
	c.settle()
	for choice := range uint8(6) {
		f.Add(uint8(asField), choice, append(make([]byte, 16), 2))
	}
}

func FuzzServerReceive(f *testing.F) {
	seedWithTraffic(f, false)
	rpcs := []string{"ServerCount", "ServerList", "ServerShow", "ServerSay", "ServerRaw"}
	f.Fuzz(func(t *testing.T, wrapping, choice uint8, data []byte) {
		s := newSiege(t)
		// Whatever is taken in goes out again, to the other player too.
		s.server.Handle("Hero.ServerShow", func(c *replication.Call) { c.Object.Set("All", c.Get("All")) })
		s.toServer(s.up.wrap(wrapping, choice, data, rpcs))
		s.checkHonestPlaysOn()
	})
}

func FuzzClientReceive(f *testing.F) {
	seedWithTraffic(f, true)
	fields := []string{"Stacks", "Plain", "Hits", "Pages", "Belts", "MulticastSpark"}
	f.Fuzz(func(t *testing.T, wrapping, choice uint8, data []byte) {
		s := newSiege(t)
		s.watch(s.rogue, "Stacks")
		s.rogue.OnRep("Hero.Target", func(o *replication.Object) { s.note(o.Get("Target").Object().ID()) })
		s.rogue.Handle("Hero.MulticastSpark", func(c *replication.Call) { s.note(c.Params()) })
		s.toClient(s.down.wrap(wrapping, choice, data, fields))
		for _, o := range s.rogue.Objects() {
			check(t, "found by its ID", s.rogue.Object(o.ID()), o)
			if o.Is("Hero") && o.Owned() {
				o.Call("ServerCount", len(items(o.FastArray("Stacks"))))
			}
		}
		s.checkHonestPlaysOn()
	})
}
