package decode

import (
	"math/rand/v2"
	"testing"
	"time"

	"repprof/decode/internal/iris"
	"repprof/decode/internal/iris/iristest"
	"repprof/decode/span"
	"repprof/internal/wire"
)

// These are the bits of an Iris object that count with its state.
const (
	irisFlagBits      = 3 + 1 + 1
	irisStateOverhead = irisFlagBits + 1 // the writer's last flag is hidden in the state
)

func irisBunch(l iristest.Layout, batches ...iristest.Batch) bunch {
	b := unreliable(iris.Channel, l.Bunch(iristest.Bunch{Batches: batches}))
	b.Name = wire.NameDataStream
	return b
}

// irisSpawn creates an actor, and exports its archetype unless class is empty.
func irisSpawn(id, archetype, protocol uint64, class string, state int) iristest.Batch {
	created := &iristest.Creation{Protocol: protocol, Source: archetype, Spawned: true}
	b := iristest.Batch{Root: id, Objects: []iristest.Object{{ID: id, State: state, Creation: created}}}
	if class != "" {
		b.Exports = [][]iristest.Name{{{ID: archetype, Token: archetype, Text: "Default__" + class}, {ID: archetype + 2, Token: archetype + 2, Text: "/Game/" + class}}}
	}
	return b
}

func irisUpdate(id uint64, state int) iristest.Batch {
	return iristest.Batch{Root: id, Objects: []iristest.Object{{ID: id, State: state}}}
}

func irisCall(id uint64) iristest.Batch {
	return iristest.Batch{Root: id, Objects: []iristest.Object{{ID: id, Calls: []iristest.Call{{Descriptor: 1, Function: 7, Parameters: 63}}}}}
}

func irisParts(parts ...iristest.Part) iristest.Batch {
	return iristest.Batch{Objects: []iristest.Object{{Parts: parts}}}
}

// irisSession is a whole connection, with a huge object of which a part is lost and sent again.
func (s *script) irisSession(port uint16, l iristest.Layout, ticks int) {
	c := s.join(port)
	for _, dir := range []span.Direction{down, up} {
		open := c.numbered(dir, unreliable(iris.Channel))
		open.Open, open.Name = true, wire.NameDataStream
		c.send(dir, open)
	}
	c.send(down, irisBunch(l, irisSpawn(2, 3, 1, "Hero_C", 500)))
	huge := l.Huge(40, irisSpawn(4, 7, 2, "Ship_C", 2000))
	c.lose(true, down, irisBunch(l, irisParts(huge[0])))
	c.send(down, irisBunch(l, irisParts(huge[1:]...)))
	c.send(up)
	c.send(down, irisBunch(l, irisParts(huge[0])))
	for range ticks {
		c.now += 48 * time.Millisecond
		c.send(down, irisBunch(l, irisUpdate(2, 100), irisUpdate(4, 50)))
		c.send(up, irisBunch(l, irisCall(2)))
	}
	c.settle()
}

func TestAWholeIrisSession(t *testing.T) {
	const ticks = 20
	for minor := 5; minor <= 8; minor++ {
		s := newScript(t)
		if minor == 8 {
			s.dialect.NetVersion = wire.VersionHistoryAnchor
		}
		s.irisSession(5000, iristest.Layout{Minor: minor}, ticks)
		got := s.decode(Options{})
		got.wantRows(map[string]int{
			"property Hero_C.(state) down": 500 + ticks*100 + (ticks+1)*irisStateOverhead,
			"property Ship_C.(state) down": 2000 + ticks*50 + (ticks+1)*irisStateOverhead,
			"rpc Hero_C.#1:7 up":           ticks * 100,
		})
		if got.lost[down] != 1 || got.categories[span.Resent] < 1024 || got.summary.Servers[0].Unreadable != "" {
			t.Errorf("5.%d: lost %v, categories %v, server %+v", minor, got.lost, got.categories, got.summary.Servers[0])
		}
	}
}

// The packets are one direction's, behind an idle handler, with any sequences and any time between them.
func TestSingleIrisPacketsAreEachRead(t *testing.T) {
	l := iristest.Layout{Minor: 6}
	huge := l.Huge(900, irisSpawn(8, 21, 1, "", 6500))
	packets := [][]iristest.Batch{
		{irisSpawn(2, 3, 1, "Hero_C", 500), irisUpdate(90, 70)},
		{irisCall(2)},
		{irisSpawn(4, 11, 1, "", 300), irisSpawn(6, 15, 2, "", 200)},
		{irisParts(huge[:3]...)},
		{irisUpdate(2, 100)},
	}
	for seed := range uint64(40) {
		random, s := rand.New(rand.NewPCG(seed, 0)), newScript(t)
		s.dialect.PrefixBits = 8
		for _, batches := range packets {
			c := s.session(5000, random.IntN(wire.SeqMask), random.IntN(wire.SeqMask))
			c.clientID = uint8(random.IntN(8))
			s.now += time.Duration(random.IntN(3)*random.IntN(4000)) * time.Millisecond
			c.send(down, irisBunch(l, batches...))
		}
		got := s.decode(Options{Port: int(serverAddr.Port())})
		const hugeHeaderBits = 18 + 1 + 11 + 32 + 2 + 37 + 14
		got.wantRows(map[string]int{
			"property Hero_C.(state) down":            500 + 300 + 100 + 3*irisStateOverhead + 3*1024 - hugeHeaderBits,
			"rpc Hero_C.#1:7 down":                    100,
			"property object 90.(state) down":         70 + irisStateOverhead,
			"property protocol 00000002.(state) down": 200 + irisStateOverhead,
		})
		if t.Failed() {
			t.Fatalf("with seed %d", seed)
		}
	}
}
