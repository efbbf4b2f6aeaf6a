package decode

import (
	"slices"
	"testing"
	"time"

	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// chest is a session with a Chest open on channel 3, and nothing unacknowledged.
func chest(t *testing.T) *session {
	c := newScript(t).join(5000)
	c.send(down, c.open(3, "Chest")...)
	c.settle()
	return c
}

func (c *session) reliableGold() bunch { return c.numbered(down, unreliable(3, c.gold())) }

func TestLossIsTheSameFromEitherEnd(t *testing.T) {
	for _, atServer := range []bool{true, false} {
		c := chest(t)
		lost := c.reliableGold()
		c.lose(atServer, down, lost)
		for range 5 {
			c.send(down, c.reliableGold())
			c.now += 200 * time.Millisecond
			c.settle()
		}
		c.send(down, lost)
		c.settle()
		c.send(down, c.reliableGold())
		got := c.decode(withSchema(t))
		got.wantRows(map[string]int{goldRow: 7 * 40})
		// One lost bunch keeps all later ones in the buffer, acked or not.
		if got.lost != [2]int{1, 0} || got.missed != [2]int{} || got.peak[down] != 6 {
			t.Errorf("at the server %v: lost %v, missed %v, peak %v", atServer, got.lost, got.missed, got.peak)
		}
		if resent := got.categories[span.Resent]; (resent == 46+lost.payload.Len()) != atServer {
			t.Errorf("at the server %v: %d bits resent", atServer, resent)
		}
		if stalls := got.eventsOf(span.Stall); len(stalls) != 1 || stalls[0].Wait.Round(100*time.Millisecond) != time.Second {
			t.Errorf("at the server %v: stalls %+v", atServer, stalls)
		}
	}
}

func TestLostLastPieceCountsFromEitherEnd(t *testing.T) {
	for _, atServer := range []bool{true, false} {
		c := newScript(t).join(5000)
		c.settle()
		open := c.open(3, "Chest")
		c.send(down, open[0])
		c.lose(atServer, down, open[1])
		c.settle()
		c.send(down, open[1])
		if got := c.decode(withSchema(t)); got.peak[down] != 2 {
			t.Errorf("at the server %v: peak %v", atServer, got.peak)
		}
	}
}

func TestAckCountsOnceTheSenderHasIt(t *testing.T) {
	c := chest(t)
	for range 4 {
		c.send(down, c.reliableGold())
		c.lose(true, up)
	}
	if got := c.decode(withSchema(t)); got.peak[down] != 4 {
		t.Errorf("peak %v, though the server never had an ack", got.peak)
	}
}

func TestMissedPacketsInventNoPressure(t *testing.T) {
	c := chest(t)
	c.miss(down, c.reliableGold())
	for range 50 {
		c.send(down, c.reliableGold())
		c.settle()
	}
	got := c.decode(withSchema(t))
	got.wantRows(map[string]int{goldRow: 50 * 40})
	if got.missed != [2]int{1, 0} || got.lost != [2]int{} || got.peak[down] > 2 {
		t.Errorf("missed %v, lost %v, peak %v", got.missed, got.lost, got.peak)
	}
}

func TestSequencesWrap(t *testing.T) {
	c := newScript(t).session(5000, wire.SeqMask-5, wire.SeqMask).handshake().login("Map")
	c.send(down, c.open(3, "Chest")...)
	const sends = 9000
	for range sends {
		c.send(down, c.reliableGold())
		c.send(up)
		c.send(down)
	}
	got := c.decode(withSchema(t))
	got.wantRows(map[string]int{goldRow: sends * 40})
	if got.categories[span.Resent] != 0 || got.lost != [2]int{} || got.missed != [2]int{} || got.peak[down] != 3 {
		t.Errorf("resent %d, lost %v, missed %v, peak %v", got.categories[span.Resent], got.lost, got.missed, got.peak)
	}
}

func TestLongGapInTheCapture(t *testing.T) {
	c := chest(t)
	for range 3000 {
		c.miss(down)
		c.miss(up)
	}
	for range 20 {
		c.send(down, c.reliableGold())
		c.settle()
	}
	got := c.decode(withSchema(t))
	if got.wantRows(map[string]int{goldRow: 20 * 40}); got.lost != [2]int{} || got.missed[down] < 3000 {
		t.Errorf("lost %v, missed %v", got.lost, got.missed)
	}
}

func TestUpdatesWaitForTheirChannel(t *testing.T) {
	c := newScript(t).join(5000)
	open := c.open(3, "Chest", c.gold())
	c.lose(false, down, open[0])
	c.send(down, open[1], unreliable(3, c.gold()))
	c.settle()
	c.send(down, open[0])
	c.decode(withSchema(t)).wantRows(map[string]int{goldRow: 80})
}

func TestReorderedAndRepeatedPackets(t *testing.T) {
	c := chest(t)
	c.send(down, c.reliableGold())
	c.send(down, c.reliableGold())
	n := len(c.datagrams)
	c.datagrams[n-1].Payload, c.datagrams[n-2].Payload = c.datagrams[n-2].Payload, c.datagrams[n-1].Payload
	c.record(down, c.datagrams[n-1].Payload)
	got := c.decode(withSchema(t))
	got.wantRows(map[string]int{goldRow: 80})
	if copies := got.eventsOf(span.Duplicate); len(copies) != 1 || got.categories[span.Resent] != 0 {
		t.Errorf("%d copies, and %d bits resent", len(copies), got.categories[span.Resent])
	}
}

func slice(w *bitio.Writer, from, to int) *bitio.Writer {
	return bits(func(out *bitio.Writer) { out.Copy(w.Bytes(), from, to-from) })
}

func TestPartials(t *testing.T) {
	const unfinished = "unattributed Chest.unfinished partial bunch down"
	for name, test := range map[string]struct {
		lost []int
		rows map[string]int
	}{
		"whole":       {nil, map[string]int{goldRow: 40}},
		"first lost":  {[]int{0}, map[string]int{unfinished: 59 - 16}},
		"middle lost": {[]int{1}, map[string]int{unfinished: 59 - 16}},
		"last lost":   {[]int{2}, map[string]int{unfinished: 32}},
	} {
		t.Run(name, func(t *testing.T) {
			c := chest(t)
			for i, cut := range [][2]int{{0, 16}, {16, 32}, {32, 59}} {
				b := unreliable(3, slice(c.gold(), cut[0], cut[1]))
				if b.Partial, b.Initial, b.Final = true, i == 0, i == 2; slices.Contains(test.lost, i) {
					c.lose(false, down, b)
				} else {
					c.send(down, b)
				}
			}
			c.decode(withSchema(t)).wantRows(test.rows)
		})
	}
}

func TestChannelIsReused(t *testing.T) {
	c := chest(t)
	closing := c.numbered(down, unreliable(3))
	closing.Close = true
	c.send(down, closing)
	// The client has not heard of the close yet.
	c.send(up, unreliable(3, c.field(serverOpen, chestFields)))
	c.send(down, c.open(3, "Actor", c.properties(packed(2), bit(1)))...)
	c.decode(withSchema(t)).wantRows(map[string]int{"rpc Chest.ServerOpen up": 13, "property Actor.bHidden down": 9})
}

func TestRejoinFromTheSameAddress(t *testing.T) {
	old := chest(t)
	old.now += time.Minute
	c := old.session(5000, 4000, 12000)
	c.clientID = 1
	c.step(wire.HandshakeInitial)
	// The server does not know yet that the client has gone.
	old.send(down, unreliable(3, old.gold()))
	c.handshake().login("NextMap")
	old.send(down, unreliable(3, old.gold()))
	c.send(down, c.open(3, "Actor", c.properties(packed(2), bit(1)))...)
	c.settle()
	got := c.decode(withSchema(t))
	got.wantRows(map[string]int{goldRow: 80, "property Actor.bHidden down": 9})
	if len(got.conns) != 2 || got.conns[1].Late || got.lost != [2]int{} || got.missed != [2]int{} {
		t.Errorf("%d connections, lost %v, missed %v", len(got.conns), got.lost, got.missed)
	}
}

func TestRepeatedHandshakeIsOneConnection(t *testing.T) {
	s := newScript(t)
	other := s.session(5000, 7000, 300)
	other.step(wire.HandshakeInitial)
	other.step(wire.HandshakeChallenge)
	c := s.join(5000)
	other.step(wire.HandshakeInitial)
	c.step(wire.HandshakeResponse)
	c.step(wire.HandshakeAck)
	c.send(down, c.open(3, "Chest", c.gold())...)
	got := s.decode(withSchema(t))
	if got.wantRows(map[string]int{goldRow: 40}); len(got.conns) != 1 {
		t.Errorf("%d connections", len(got.conns))
	}
}

func TestLateStart(t *testing.T) {
	c := chest(t)
	c.datagrams = nil
	for range 10 {
		c.send(down, c.reliableGold())
		c.send(up)
	}
	c.send(down, c.open(4, "Chest", c.gold())...)
	got := c.decode(withSchema(t))
	got.wantRows(map[string]int{goldRow: 440})
	if !got.conns[0].Late || got.lost != [2]int{} || got.missed != [2]int{} || got.peak[down] > 2 {
		t.Errorf("late %v, lost %v, missed %v, peak %v", got.conns[0].Late, got.lost, got.missed, got.peak)
	}
}

func TestOneDirection(t *testing.T) {
	c := chest(t)
	for range 600 {
		c.send(down, c.reliableGold())
		c.lose(true, up)
		c.send(up)
	}
	c.datagrams = slices.DeleteFunc(c.datagrams, func(g datagram) bool { return g.Dst == serverAddr })
	got := c.decode(withSchema(t))
	if got.wantRows(map[string]int{goldRow: 600 * 40}); got.lost != [2]int{} || got.missed != [2]int{} || got.peak != [2]int{} {
		t.Errorf("lost %v, missed %v, peak %v", got.lost, got.missed, got.peak)
	}
}

func TestClosedConnectionsAreLetGo(t *testing.T) {
	s := newScript(t)
	for port := range uint16(50) {
		c := s.join(5000 + port)
		c.send(down, c.open(3, "Chest", c.gold())...)
		bye := c.numbered(up, unreliable(wire.ControlChannel))
		bye.Close, bye.Name = true, wire.NameControl
		c.send(up, bye)
		s.now += time.Second
	}
	got := newSums(t)
	d, _ := New(withSchema(t), got)
	for i := range s.datagrams {
		if err := d.Datagram(&s.datagrams[i]); err != nil {
			t.Fatal(err)
		}
	}
	if ended := len(got.eventsOf(span.Ended)); len(got.conns) != 50 || ended < 42 {
		t.Errorf("of %d connections, only %d have been let go", len(got.conns), ended)
	}
}

// The same holds for packets that came before their key.
func TestAChannelsMissedFirstBunchesDoNotStayInTheBuffer(t *testing.T) {
	c := chest(t)
	call := func() bunch { return c.numbered(up, unreliable(3, c.block(up, wire.BlockHeader{IsActor: true}))) }
	c.miss(up, call())
	for range 9 {
		c.settle()
		c.send(up, call())
	}
	if peak := c.decode(withSchema(t)).peak[up]; peak != 1 {
		t.Errorf("the peak is %d", peak)
	}
}
