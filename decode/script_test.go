package decode

import (
	"bytes"
	"net/netip"
	"testing"
	"time"

	"repprof/capture"
	"repprof/decode/internal/route"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

const (
	down = span.Down
	up   = span.Up
)

var serverAddr = netip.MustParseAddrPort("192.0.2.1:7777")

// A script is a capture that a test writes packet by packet.
type script struct {
	t         testing.TB
	dialect   wire.Dialect
	now       time.Duration
	datagrams []capture.Datagram
}

func newScript(t testing.TB) *script { return &script{t: t, dialect: wire.Latest()} }

// A session is both ends of one connection.
type session struct {
	*script
	client   netip.AddrPort
	clientID uint8
	cookie   wire.Cookie
	seq      [2]int          // the next to send
	ack      [2]int          // the newest that the other direction's receiver has
	arrived  [2]map[int]bool // by unwrapped sequence
	reliable [2]map[uint32]int
	first    [2]int
}

func (s *script) session(port uint16, serverSeq, clientSeq int) *session {
	c := &session{script: s, client: netip.AddrPortFrom(netip.MustParseAddr("198.51.100.9"), port), first: [2]int{serverSeq, clientSeq}}
	c.cookie = wire.Cookie{byte(serverSeq), byte(serverSeq >> 8), byte(clientSeq), byte(clientSeq >> 8), 9, 9}
	c.seq, c.ack = c.first, [2]int{serverSeq - 1, clientSeq - 1}
	c.arrived, c.reliable = [2]map[int]bool{{}, {}}, [2]map[uint32]int{{}, {}}
	return c
}

// join is a session that has shaken hands and logged in.
func (s *script) join(port uint16) *session {
	return s.session(port, 1000+int(port)%5000, 9000).handshake().login("/Game/Maps/Test")
}

func (c *session) record(dir span.Direction, payload []byte) {
	g := capture.Datagram{Src: serverAddr, Dst: c.client, Payload: bytes.Clone(payload), Transport: 28, File: "test.pcap"}
	if dir == up {
		g.Src, g.Dst = g.Dst, g.Src
	}
	c.now += time.Millisecond
	g.Time, g.Frame = time.Unix(1_700_000_000, 0).Add(c.now), int64(len(c.datagrams)+1)
	c.datagrams = append(c.datagrams, g)
}

func (c *session) step(kind wire.HandshakeType) {
	h := wire.Handshake{Type: kind, Cookie: c.cookie, Timestamp: 12.5}
	if c.dialect.SessionIDs {
		h.Lowest, h.Version = wire.HandshakeLowest, wire.HandshakeLatest
	}
	dir := down
	switch kind {
	case wire.HandshakeInitial:
		dir, h.Cookie, h.Timestamp = up, wire.Cookie{}, 0
	case wire.HandshakeResponse:
		dir = up
	case wire.HandshakeAck:
		h.SecretID, h.Timestamp = true, -1
	}
	var w bitio.Writer
	f := wire.Frame{Handshake: true, ClientID: c.clientID}
	f.Write(&w, &c.dialect)
	h.Write(&w, []byte("0123456789"))
	f.Finish(&w, &c.dialect)
	c.record(dir, w.Bytes())
}

func (c *session) handshake() *session {
	for kind := range wire.HandshakeAck + 1 {
		if c.dialect.Handlers {
			c.step(kind)
		}
	}
	return c
}

func (c *session) login(mapName string) *session {
	hello := c.message(up, wire.Message{ID: wire.Hello, Numbers: [3]uint64{1, 77}})
	hello.Open = true
	c.send(up, hello)
	c.send(down, c.message(down, wire.Message{ID: wire.Welcome, Strings: [3]string{mapName}}))
	c.send(up, c.message(up, wire.Message{ID: wire.Join}))
	return c
}

type bunch struct {
	wire.BunchHeader
	payload *bitio.Writer
}

// bits builds a payload from writers, and from functions that write.
func bits(parts ...any) *bitio.Writer {
	w := new(bitio.Writer)
	for _, part := range parts {
		switch part := part.(type) {
		case *bitio.Writer:
			w.Append(part)
		case func(*bitio.Writer):
			part(w)
		default:
			panic("not a part of a payload")
		}
	}
	return w
}

func uintN(v uint64, n int) *bitio.Writer { return bits(func(w *bitio.Writer) { w.Uint(v, n) }) }
func packed(v uint64) *bitio.Writer       { return bits(func(w *bitio.Writer) { w.Packed(v) }) }
func bit(v uint64) *bitio.Writer          { return uintN(v, 1) }
func i32(v int) *bitio.Writer             { return uintN(uint64(v), 32) }

func unreliable(channel uint32, parts ...any) bunch {
	return bunch{wire.BunchHeader{Channel: channel, Name: wire.NameActor}, bits(parts...)}
}

// numbered makes b the next reliable bunch of its channel.
func (c *session) numbered(dir span.Direction, b bunch) bunch {
	c.reliable[dir][b.Channel]++
	b.Reliable, b.Seq = true, uint16((c.first[dir]+c.reliable[dir][b.Channel])&wire.ChannelSeqMask)
	return b
}

func (c *session) message(dir span.Direction, m wire.Message) bunch {
	b := unreliable(wire.ControlChannel, func(w *bitio.Writer) { m.Write(w, &c.dialect) })
	b.Name = wire.NameControl
	return c.numbered(dir, b)
}

func exports(channel uint32, names map[uint64]string) bunch {
	var list []*wire.Export
	for guid := range uint64(256) {
		if name := names[guid]; name != "" {
			list = append(list, &wire.Export{GUID: guid, HasPath: true, Name: name})
		}
	}
	b := unreliable(channel, func(w *bitio.Writer) { wire.WriteExports(w, list) })
	b.HasExports, b.Partial, b.Initial = true, true, true
	return b
}

// open spawns an actor of that class, with what follows its spawn header. Its
// GUID is twice its channel, and that of its archetype one more.
func (c *session) open(channel uint32, class string, rest ...any) []bunch {
	guid := 2 * uint64(channel)
	first := exports(channel, map[uint64]string{guid + 1: "Default__" + class})
	first.Open = true
	spawn := wire.Spawn{Actor: guid, Archetype: guid + 1, Location: wire.Vector{100, -200.5, 30}}
	last := unreliable(channel, func(w *bitio.Writer) { spawn.Write(w, &c.dialect) }, bits(rest...))
	last.Partial, last.Final = true, true
	return []bunch{c.numbered(down, first), c.numbered(down, last)}
}

func (c *session) block(dir span.Direction, h wire.BlockHeader, parts ...any) *bitio.Writer {
	payload := bits(parts...)
	h.Bits = payload.Len()
	return bits(func(w *bitio.Writer) { h.Write(w, &c.dialect, dir == down) }, payload)
}

// properties is the actor's own block, with these handles and values.
func (c *session) properties(parts ...any) *bitio.Writer {
	return c.block(down, wire.BlockHeader{IsActor: true, HasProperties: true}, bit(0), bits(parts...), packed(0))
}

// field is the actor's own block, with one field.
func (c *session) field(index, total int, parts ...any) *bitio.Writer {
	payload := bits(parts...)
	return c.block(down, wire.BlockHeader{IsActor: true}, func(w *bitio.Writer) { wire.WriteField(w, index, total, payload.Len()) }, payload)
}

// build makes the next packet of a direction, which has not arrived yet.
func (c *session) build(dir span.Direction, bunches ...bunch) (seq int, payload []byte) {
	seq, ack := c.seq[dir], c.ack[1-dir]
	c.seq[dir]++
	h := wire.PacketHeader{Seq: seq & wire.SeqMask, Ack: ack & wire.SeqMask, HistoryWords: 1, HasInfo: true}
	for back := range 32 {
		if c.arrived[1-dir][ack-back] {
			h.History[0] |= 1 << back
		}
	}
	var w bitio.Writer
	f := wire.Frame{ClientID: c.clientID}
	f.Write(&w, &c.dialect)
	h.Write(&w, &c.dialect, dir == down)
	for _, b := range bunches {
		b.Bits = int32(b.payload.Len())
		b.Write(&w, &c.dialect)
		w.Append(b.payload)
	}
	f.Finish(&w, &c.dialect)
	return seq, w.Bytes()
}

func (c *session) arrive(dir span.Direction, seq int) { c.arrived[dir][seq], c.ack[dir] = true, seq }

// send is a packet that is captured, and arrives.
func (c *session) send(dir span.Direction, bunches ...bunch) {
	seq, payload := c.build(dir, bunches...)
	c.record(dir, payload)
	c.arrive(dir, seq)
}

// lose is a packet that does not arrive. It is captured if the tap is before the loss.
func (c *session) lose(captured bool, dir span.Direction, bunches ...bunch) {
	if _, payload := c.build(dir, bunches...); captured {
		c.record(dir, payload)
	}
}

// miss is a packet that arrives, and that the capture drops.
func (c *session) miss(dir span.Direction, bunches ...bunch) {
	seq, _ := c.build(dir, bunches...)
	c.arrive(dir, seq)
}

// settle lets each side hear that the other has all its packets.
func (c *session) settle() {
	for _, dir := range []span.Direction{up, down, up, down} {
		c.send(dir)
	}
}

func (s *script) tryDecode(opts Options) (*sums, error) {
	got := newSums(s.t)
	d, err := New(opts, got)
	if err != nil {
		return nil, err
	}
	return s.feed(d, got)
}

// decodeWith spares a test of many runs the compiling of their schemas.
func (s *script) decodeWith(compiled *route.Schemas) (*sums, error) {
	got := newSums(s.t)
	d, _ := New(Options{}, got)
	d.router.Schemas = compiled
	return s.feed(d, got)
}

func (s *script) feed(d *Decoder, got *sums) (_ *sums, err error) {
	for i := 0; i < len(s.datagrams) && err == nil; i++ {
		err = d.Datagram(&s.datagrams[i])
	}
	got.summary, err = d.Close()
	return got, err
}

func (s *script) decode(opts Options) *sums {
	s.t.Helper()
	got, err := s.tryDecode(opts)
	if err != nil {
		s.t.Fatal(err)
	}
	got.check()
	return got
}

// Chest has handles 16 to 23, and fields 10 to 18.
const testSchema = `
version: 1
structs:
  Pair: {members: [{name: A, type: uint8}, {name: B, type: uint16}]}
  Hit:
    net_serialize: true
    members:
      - {name: Hard, type: bool}
      - {name: Damage, type: int(1000), when: Hard}
      - {name: Where, type: uint8, presence_bit: true}
classes:
  Chest:
    parent: Actor
    properties:
      - {name: Gold, type: int32}
      - {name: Lock, type: Pair}
      - {name: Rows, type: array<Pair>}
      - {name: Items, type: fastarray<Pair>}
      - {name: Last, type: Hit}
      - {name: Secret, type: opaque}
      - {name: Label, type: string}
    rpcs:
      - {name: ClientHit, to: client, params: [{name: Hits, type: array<Hit>}, {name: Loud, type: bool}, {name: By, type: object}]}
      - {name: ServerOpen, to: server, params: []}
  Gem: {instances: ["Gem*"], properties: [{name: Carats, type: uint8}]}
`

const chestFields, itemsField, clientHit, serverOpen = 19, 13, 17, 18

func withSchema(t testing.TB, more ...string) Options {
	t.Helper()
	var set *schema.Set
	for _, text := range append([]string{testSchema}, more...) {
		layer, err := schema.Parse("test.yaml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		set = set.Then(layer)
	}
	return Options{Schema: set}
}

func (c *session) gold() *bitio.Writer { return c.properties(packed(16), i32(7)) }

const goldRow = "property Chest.Gold down"

// wantRows fails unless the rows are exactly these, by their bits.
func (s *sums) wantRows(want map[string]int) {
	s.t.Helper()
	for key, row := range s.rows {
		if row.Bits != want[key] {
			s.t.Errorf("%s: got %d bits, want %d", key, row.Bits, want[key])
		}
	}
	for key := range want {
		if s.rows[key] == nil {
			s.t.Errorf("%s is missing", key)
		}
	}
}

func mapsOf(byName map[string]Options) func(string) *schema.Set {
	return func(name string) *schema.Set { return byName[name].Schema }
}
