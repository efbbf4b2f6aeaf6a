package replication_test

import (
	"math/rand/v2"
	"net/netip"
	"runtime"
	"strings"
	"testing"
	"time"

	"repprof/internal/bitio"
	"repprof/internal/simnet"
	"repprof/internal/wire"
	"repprof/replication"
	"repprof/replication/internal/transport"
)

// A forger follows one direction of a connection, and writes its next packet.
type forger struct {
	fromServer bool
	last       wire.PacketHeader
	seq        map[uint32]uint16 // the last reliable bunch on each channel
	first      uint16            // the one before the first
}

func (f *forger) watch(payload []byte) {
	in := transport.Inbox{Dialect: &testDialect}
	if in.Open(payload); in.Frame.Handshake {
		return
	}
	f.last.Read(&in.Reader, &testDialect, f.fromServer)
	if f.seq == nil {
		f.seq, f.first = map[uint32]uint16{}, uint16(f.last.Seq)
	}
	for in.Reader.Left() > 0 {
		var h wire.BunchHeader
		if h.Read(&in.Reader, &testDialect); h.Reliable {
			f.seq[h.Channel] = h.Seq
		}
		in.Reader.Skip(int(h.Bits))
	}
}

// packet wraps any bits in a header that the receiver takes.
func (f *forger) packet(body *bitio.Writer) []byte {
	var w bitio.Writer
	var frame wire.Frame
	f.last.Seq = (f.last.Seq + 1) & wire.SeqMask
	frame.Write(&w, &testDialect)
	f.last.Write(&w, &testDialect, f.fromServer)
	w.Append(body)
	frame.Finish(&w, &testDialect)
	return w.Bytes()
}

// bunch makes a packet of one bunch. A reliable one is h.Seq past the next in its turn.
func (f *forger) bunch(h wire.BunchHeader, payload *bitio.Writer) []byte {
	if h.Reliable {
		last, ok := f.seq[h.Channel]
		if !ok {
			last = f.first
		}
		h.Seq = (last + 1 + h.Seq) & wire.ChannelSeqMask
		f.seq[h.Channel] = h.Seq
	}
	var body bitio.Writer
	h.Name, h.Bits = wire.NameActor, int32(payload.Len())
	h.Write(&body, &testDialect)
	body.Append(payload)
	return f.packet(&body)
}

func bitsOf(data []byte) *bitio.Writer {
	w := new(bitio.Writer)
	w.WriteBytes(data)
	return w
}

// heroChannel is that of the first player's pawn, which follows its controller.
const heroChannel = wire.FirstActorChannel + 1

// A siege is a game of two, in which the test can speak for either end of the first connection.
type siege struct {
	*rig
	rogue, honest *player
	up, down      forger
}

func newSiege(t testing.TB) *siege {
	s := &siege{rig: newRig(t), down: forger{fromServer: true}}
	s.rogue = s.dial(simnet.Link{})
	s.Tap = func(_ time.Duration, src, dst netip.AddrPort, payload []byte) {
		if src == s.rogue.host.Addr {
			s.up.watch(payload)
		} else if dst == s.rogue.host.Addr {
			s.down.watch(payload)
		}
	}
	s.frames(8)
	s.honest = s.dial(simnet.Link{})
	s.frames(8)
	return s
}

func (s *siege) toServer(datagram []byte) { s.server.Receive(s.Now(), s.rogue.host.Addr, datagram) }
func (s *siege) toClient(datagram []byte) { s.rogue.Receive(s.Now(), simnet.ServerAddr, datagram) }

func (s *siege) checkHonestPlaysOn() {
	s.t.Helper()
	gold := s.honest.hero.Get("Gold").Int() + 1
	s.honest.hero.Set("Gold", gold)
	s.frames(3)
	check(s.t, "the honest player's gold", s.honest.Pawn().Get("Gold").Int(), gold)
}

// field returns an actor's block that holds one field of the Hero.
func field(name string, payload *bitio.Writer) *bitio.Writer {
	hero := testClasses().Class("Hero")
	var fields, block bitio.Writer
	for i, f := range hero.Fields {
		if f.RPC != nil && f.RPC.Name == name || f.Property != nil && f.Property.Name == name {
			wire.WriteField(&fields, i, len(hero.Fields), payload.Len())
		}
	}
	fields.Append(payload)
	(&wire.BlockHeader{IsActor: true, Bits: fields.Len()}).Write(&block, &testDialect, false)
	block.Append(&fields)
	return &block
}

func TestABrokenRuleCostsOnlyThatConnection(t *testing.T) {
	onHero := func(payload *bitio.Writer) func(*siege) {
		return func(s *siege) { s.toServer(s.up.bunch(wire.BunchHeader{Channel: heroChannel}, payload)) }
	}
	var endless bitio.Writer
	endless.Bool(true)
	endless.Uint(65535, 16)
	slice := bitsOf(make([]byte, sliceBytes))
	for _, c := range []struct {
		want  string
		abuse func(*siege)
	}{
		{"header does not parse", func(s *siege) { s.toServer(s.up.packet(bitsOf([]byte{0xff, 0xff}))) }},
		{"no channel 900", func(s *siege) { s.toServer(s.up.bunch(wire.BunchHeader{Channel: 900}, slice)) }},
		{"cannot export", func(s *siege) {
			s.toServer(s.up.bunch(wire.BunchHeader{Channel: heroChannel, HasExports: true}, slice))
		}},
		{"control message does not parse", func(s *siege) { s.toServer(s.up.bunch(wire.BunchHeader{}, bitsOf([]byte{200}))) }},
		{"block for Hero does not parse", onHero(bitsOf([]byte{0b11, 0}))},
		{"not a server RPC", onHero(field("ClientCount", bitsOf([]byte{0})))},
		{"not a server RPC", onHero(field("Stacks", bitsOf([]byte{0})))},
		{"parameters of Hero.ServerCount", onHero(field("ServerCount", bitsOf([]byte{1})))},
		{"parameters of Hero.ServerList", onHero(field("ServerList", &endless))},
		{"pass its limits", func(s *siege) { s.rogue.Pawn().Call("ServerList", make([]int, 5), "") }},
		{"pass its limits", func(s *siege) { s.rogue.Pawn().Call("ServerList", nil, "123456789") }},
		{"out of order", func(s *siege) {
			s.toServer(s.up.bunch(wire.BunchHeader{Channel: heroChannel, Reliable: true, Partial: true}, slice))
		}},
		{"exceeding max allowed size", func(s *siege) {
			for i := range 70 {
				s.toServer(s.up.bunch(wire.BunchHeader{Channel: heroChannel, Partial: true, Initial: i == 0}, slice))
			}
		}},
		{"too many bytes wait", func(s *siege) {
			for channel := range uint32(6) {
				for i := range 500 {
					h := wire.BunchHeader{Channel: channel, Reliable: true}
					if i == 0 {
						h.Seq = 1 // leaves a gap, for which all the rest wait
					}
					s.toServer(s.up.bunch(h, slice))
				}
			}
		}},
	} {
		s := newSiege(t)
		c.abuse(s)
		s.checkHonestPlaysOn()
		if got := s.rogue.conn.Reason(); !strings.Contains(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestCountsAtTheLimitAreTaken(t *testing.T) {
	s := newSiege(t)
	s.server.Handle("Hero.ServerList", func(c *replication.Call) { s.note(c.Params()) })
	s.rogue.Pawn().Call("ServerList", make([]int, 4), "ééééàààà")
	s.expect("{Ids:[0 0 0 0] Note:ééééàààà}")
}

func TestAClientCannotCallOnAnothersComponent(t *testing.T) {
	s := newSiege(t)
	s.server.Handle("Bag.ServerCount", func(c *replication.Call) { s.note(c.Object.Actor() == s.rogue.hero) })
	bag := testClasses().Class("Bag")
	for _, owner := range []*player{s.honest, s.rogue} {
		var call, block bitio.Writer
		wire.WriteField(&call, len(bag.Fields)-1, len(bag.Fields), 1)
		call.Bool(false)
		(&wire.BlockHeader{Object: owner.hero.AddComponent("Bag", "Bag").ID(), Bits: call.Len()}).Write(&block, &testDialect, false)
		block.Append(&call)
		s.toServer(s.up.bunch(wire.BunchHeader{Channel: heroChannel}, &block))
	}
	s.expect("true")
}

func handshake(h wire.Handshake) []byte {
	var w bitio.Writer
	frame := wire.Frame{Handshake: true}
	h.Lowest, h.Version = wire.HandshakeLowest, wire.HandshakeLatest
	frame.Write(&w, &testDialect)
	h.Write(&w, make([]byte, wire.MinFiller))
	frame.Finish(&w, &testDialect)
	return w.Bytes()
}

// ask returns the server's answers to a handshake packet.
func ask(server *replication.Server, now time.Duration, from netip.AddrPort, h wire.Handshake) (answers []wire.Handshake) {
	server.Receive(now, from, handshake(h))
	server.Drain(func(_ netip.AddrPort, datagram []byte) {
		in := transport.Inbox{Dialect: &testDialect}
		in.Open(datagram)
		h.Read(&in.Reader)
		answers = append(answers, h)
	})
	return answers
}

func stranger(i int) netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{192, 0, 2, byte(i >> 16)}), uint16(i))
}

func TestACookieIsGoodForOneAddressForAWhile(t *testing.T) {
	server := newRig(t).server
	good := ask(server, 0, stranger(1), wire.Handshake{})[0]
	good.Type = wire.HandshakeResponse
	forged, redated := good, good
	forged.Cookie[19]++
	redated.Timestamp++
	check(t, "forged", len(ask(server, 5*time.Second, stranger(1), forged)), 0)
	check(t, "redated", len(ask(server, 5*time.Second, stranger(1), redated)), 0)
	check(t, "stolen", len(ask(server, 5*time.Second, stranger(2), good)), 0)
	check(t, "good", len(ask(server, 39*time.Second, stranger(1), good)), 1)
	check(t, "expired", len(ask(server, 41*time.Second, stranger(1), good)), 0)
}

func heapInUse() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestStrangersTakeBoundedMemory(t *testing.T) {
	s := newSiege(t)
	random, garbage := rand.NewChaCha8([32]byte{}), make([]byte, 1500)
	before, accepted := heapInUse(), 0
	for i := range 20000 {
		random.Read(garbage)
		s.server.Receive(s.Now(), stranger(i), garbage[:i%len(garbage)])
		s.toServer(garbage[:i%len(garbage)])
		// Each proves its address, and is never heard from again.
		answers := ask(s.server, s.Now(), stranger(i), wire.Handshake{})
		response := answers[len(answers)-1]
		response.Type = wire.HandshakeResponse
		accepted += len(ask(s.server, s.Now(), stranger(i), response))
	}
	if grown := heapInUse() - before; grown > 1<<20 || accepted > s.settings.MaxClients+64 {
		t.Errorf("the heap grew by %d bytes, for %d connections", grown, accepted)
	}
	s.checkHonestPlaysOn()
	s.Run(s.settings.Timeout + time.Second)
	s.join()
}

func TestALongGameTakesLevelMemory(t *testing.T) {
	c := newChaos(t, 1, roughLink)
	c.Run(20 * time.Second)
	before := heapInUse()
	c.Run(2 * time.Minute)
	if grown := heapInUse() - before; grown > 1<<20 || len(c.server.Conns()) != len(c.players) {
		t.Errorf("the heap grew by %d bytes, with %d players left", grown, len(c.server.Conns()))
	}
}

func TestAClientThatNeverAcksIsCutOff(t *testing.T) {
	s := newSiege(t)
	s.rogue.host.Up.Loss = 1
	s.Tap = nil
	s.server.OnTick(func(now time.Duration) {
		s.toServer(s.up.packet(bitsOf(nil)))
		s.rogue.hero.Set("Gold", now)
	})
	s.RunUntil(10*time.Minute, s.rogue.conn.Closed)
	check(t, "reason", s.rogue.conn.Reason(), "too many packets are unacknowledged")
	s.checkHonestPlaysOn()
}
