package decode

import (
	"encoding/binary"
	"errors"
	"testing"
	"time"

	"repprof/decode/internal/route"
	"repprof/decode/span"
	"repprof/internal/wire"
)

// seedGame has a little of everything, and comes to a few hundred bytes.
func seedGame(t testing.TB, d wire.Dialect) *script {
	s := newScript(t)
	s.dialect = d
	c := s.join(5000)
	c.send(down, c.open(3, "Chest", c.gold())...)
	c.send(down, c.open(4, "BP_C", c.properties(packed(12), c.movement(false)))...)
	lost := c.reliableGold()
	c.lose(true, down, lost)
	c.send(down, c.numbered(down, unreliable(3, c.properties(packed(19), uintN(2, 16), packed(2), uintN(5, 16), packed(0), packed(21), bit(0), bit(0)))))
	c.send(up, unreliable(3, c.field(serverOpen, chestFields)))
	c.send(down, lost, unreliable(3,
		c.field(itemsField, chestFields, bit(1), i32(2), i32(1), i32(0), i32(1), i32(5), bit(1), packed(2), uintN(9, 16), packed(0)),
		c.field(clientHit, chestFields, bit(1), uintN(1, 16), bit(0), bit(0), bit(1), bit(0)),
		c.block(down, wire.BlockHeader{HasProperties: true, Object: 42, Class: 7}, bit(0), packed(0)),
	))
	c.settle()
	return s
}

// A fuzzed capture is a run of datagrams, each led by a byte of flags and a 16-bit size.
const flagUp, flagCut, flagOtherClient, flagPause = 1, 2, 4, 8

func FuzzDatagrams(f *testing.F) {
	old := wire.Dialect{NetVersion: 17, Handlers: true, PrefixBits: 1, BunchLengthBound: 8192}
	for _, d := range []wire.Dialect{wire.Latest(), old} {
		for _, from := range []int{0, 7} {
			var data []byte
			for _, g := range seedGame(f, d).datagrams[from:] {
				flags := byte(0)
				if g.Dst == serverAddr {
					flags = flagUp
				}
				data = append(binary.LittleEndian.AppendUint16(append(data, flags), uint16(len(g.Payload))), g.Payload...)
			}
			f.Add(data, uint8(0))
			f.Add(data, uint8(2))
		}
	}
	compiled := []*route.Schemas{route.NewSchemas(route.Options{}), route.NewSchemas(route.Options(withSchema(f))), route.NewSchemas(route.Options(withSchema(f, "version: 1\nengine: '5.7'")))}
	f.Fuzz(func(t *testing.T, data []byte, which uint8) {
		s := newScript(t)
		clients := [2]*session{s.session(5000, 0, 0), s.session(5001, 0, 0)}
		for len(data) >= 3 {
			flags, size := data[0], min(int(binary.LittleEndian.Uint16(data[1:])), len(data)-3)
			if flags&flagPause != 0 {
				s.now += time.Duration(flags>>4) * time.Second
			}
			clients[flags/flagOtherClient&1].record(span.Direction(flags&flagUp), data[3:3+size])
			s.datagrams[len(s.datagrams)-1].Missing = int(flags & flagCut)
			data = data[3+size:]
		}
		got, err := s.decodeWith(compiled[int(which)%len(compiled)])
		if err != nil && !errors.Is(err, ErrNoGame) {
			t.Fatal(err)
		}
		copies := 0
		for _, e := range got.events {
			if e.Kind == span.Duplicate {
				copies++
			}
		}
		if got.check(); got.packets+copies+int(got.summary.OtherDatagrams) != len(s.datagrams) {
			t.Errorf("%d packets, %d copies and %d others, of %d datagrams", got.packets, copies, got.summary.OtherDatagrams, len(s.datagrams))
		}
	})
}

func TestBitFlipsAreAccountedFor(t *testing.T) {
	s, opts := seedGame(t, wire.Latest()), withSchema(t)
	compiled := route.NewSchemas(route.Options(opts))
	for _, g := range s.datagrams[7:] {
		for i := 0; i < 8*len(g.Payload); i += 1 + len(g.Payload)/16 {
			g.Payload[i/8] ^= 1 << (i % 8)
			got, err := s.decodeWith(compiled)
			if err != nil || got.packets != len(s.datagrams) {
				t.Fatalf("frame %d, bit %d: %d packets, %v", g.Frame, i, got.packets, err)
			}
			got.check()
			g.Payload[i/8] ^= 1 << (i % 8)
		}
	}
}

type discard struct{}

func (discard) Packet(*span.Packet) {}

func TestNoAllocationPerPacket(t *testing.T) {
	c := chest(t)
	for range 3000 {
		c.send(down, c.reliableGold(), unreliable(3, c.properties(packed(12), c.movement(false), packed(17), uintN(1, 8))))
		c.send(up, unreliable(3, c.field(serverOpen, chestFields)))
	}
	d, _ := New(withSchema(t), discard{})
	next := 0
	feed := func() {
		for range 1000 {
			d.Datagram(&c.datagrams[next])
			next++
		}
	}
	feed()
	if allocations := testing.AllocsPerRun(3, feed); allocations > 0 {
		t.Errorf("%v allocations in 1,000 packets", allocations)
	}
}
