package profile_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"repprof/budget"
	"repprof/capture"
	"repprof/decode/profile"
	"repprof/decode/span"
)

// talk has some sides send an empty packet every 100 ms, for so many ms.
func (c *client) talk(millis int, sides ...span.Direction) {
	c.every(100*ms, millis/100, func(int) {
		for _, dir := range sides {
			c.tell(dir)
		}
	})
}

func TestSilentClient(t *testing.T) {
	const down, up = span.Down, span.Up
	closed := span.Event{Kind: span.Closed}
	alone := func(c *client, millis int, dir span.Direction) {
		c.talk(500, down, up)
		c.talk(millis, dir)
	}
	testThresholds(t, []threshold{
		{"silent-client", "for a while", "warning client 2", 2000, 1900, func(c *client, n int) {
			alone(c, n, down)
			c.talk(500, up, down)
		}},
		{"silent-client", "the server", "warning server 2", 2000, 1900, func(c *client, n int) { alone(c, n, up) }},
		{"silent-client", "before a close", "warning client 0.5", 500, 400, func(c *client, n int) {
			alone(c, n, down)
			c.tell(down, closed)
		}},
		{"silent-client", "before the other side's close", "warning client 1", int(down), int(up), func(c *client, n int) {
			alone(c, 1000, down)
			c.tell(span.Direction(n), closed)
		}},
		{"silent-client", "while the other goes on", "warning client 3", 100, 3000, func(c *client, n int) {
			alone(c, 0, down)
			c.every(time.Duration(n)*ms, 3000/n, func(int) { c.tell(down) })
			c.tell(up)
		}},
		{"silent-client", "and not only in the capture", "warning client 3", 0, 1, func(c *client, n int) {
			alone(c, 0, down)
			c.every(100*ms, 30, func(int) { c.emit(span.Packet{Missed: n}) })
		}},
	})
}

func TestAClientThatLoadsTheMapIsNotSilent(t *testing.T) {
	c := newStream(t, profile.Options{}).join()
	c.talk(5000, span.Down) // its last packet was before its first actor
	c.talk(500, span.Up, span.Down)
	if p := c.profile(); len(p.Findings) > 0 {
		t.Errorf("got %+v", p.Findings)
	}
}

func TestEveryEndHasAReason(t *testing.T) {
	game := playGame(t, "inventory", 2, 8*time.Second, 0)
	first, server := game[0].Src, game[0].Dst
	since := func(d capture.Datagram) time.Duration { return d.Time.Sub(game[0].Time) }
	for want, missing := range map[string]func(capture.Datagram) bool{
		"":                        func(d capture.Datagram) bool { return since(d) > 6*time.Second },
		profile.ClosedUnseen:      func(d capture.Datagram) bool { return since(d) > 4*time.Second && (d.Src == first || d.Dst == first) },
		profile.ClosedInHandshake: func(d capture.Datagram) bool { return d.Frame > 1 && (d.Src == first || d.Dst == first) },
	} {
		p := slices.DeleteFunc(slices.Clone(game), missing).profile(t)
		equal(t, "reason", p.Connections[0].Close, want)
	}

	s := newStream(t, profile.Options{})
	vanishes, abandoned, rejoins := s.join(), s.join(), s.join()
	vanishes.conn.Client, abandoned.conn.Client = first, server
	for _, c := range []*client{vanishes, abandoned, rejoins} {
		c.talk(100, span.Down, span.Up)
	}
	s.join()
	s.every(100*ms, 31, func(int) {
		vanishes.tell(span.Down)
		abandoned.tell(span.Up)
	})
	p := s.profile()
	for i, want := range []string{profile.ClosedClientSilent, profile.ClosedServerSilent, profile.ClosedRejoined} {
		equal(t, "reason", p.Connections[i].Close, want)
	}
	equal(t, "silent seconds", p.Connections[0].SilentSeconds, 3.3)
}

func TestTheClientThatOverflowsHadFallenSilent(t *testing.T) {
	p := playGame(t, "reliable-flood", 2, 10*time.Second, 0).profile(t)
	found := budget.Findings(p)
	i := slices.IndexFunc(found, func(f profile.Finding) bool { return f.ID == "silent-client" })
	if i < 0 || found[i].Connection != "c1" || !strings.Contains(found[i].Message, "piled up on one channel, mostly EffectEmitter.MulticastPlayEffect") {
		t.Fatalf("got %+v", found)
	}
	if one, other := p.Connections[0].SilentSeconds, p.Connections[1].SilentSeconds; one < 0.9 || one > 1.1 || other != 0 {
		t.Errorf("they were silent for %v s and %v s", one, other)
	}
}

func TestRepeatFindings(t *testing.T) {
	spark := func(argument int) node { return node{row: "Spark", head: 16, width: 64, value: uint64(argument)} }
	stock := func(first int, count uint64) (items []node) {
		for i := range 10 {
			items = append(items, item(first+i, value("Bag.Count", count+uint64(i))))
		}
		return items
	}
	testThresholds(t, []threshold{
		{"repeated-rpc", "with equal arguments", "info Hero.Spark 3", 0, 1, func(c *client, n int) {
			c.every(20*ms, 200, func(i int) { c.update(spark(i), call("Hit"), spark(i+n), spark(i+2*n)) })
		}},
		{"repeated-rpc", "in one packet", "info Hero.Spark 2", 2, 1, func(c *client, n int) {
			c.every(20*ms, 200, func(int) { c.update(slices.Repeat([]node{spark(7)}, n)...) })
		}},
		{"unchanged", "empty updates", "warning Hero.Bag 100", 20, 19, func(c *client, n int) {
			c.update(bag(1, 0, item(1, value("Bag.Count", 1))))
			c.every(10*ms, n, func(i int) { c.update(bag(i+2, i+1)) })
		}},
		{"unchanged", "deleted and added again", "warning Hero.Bag 100", 0, 100, func(c *client, n int) {
			c.update(bag(1, 0, stock(0, 0)...))
			c.every(50*ms, 30, func(i int) {
				var entries []node
				for id := range 10 {
					entries = append(entries, deleted(10*i+id))
				}
				c.update(bag(i+2, i+1, append(entries, stock(10*i+10, uint64(n*(i+1)))...)...))
			})
		}},
	})
}

func TestRepeatedExport(t *testing.T) {
	const path, bits = "/Game/Anims/Reload", 400
	for wait, want := range map[time.Duration]string{50 * ms: "not slow: 60 ms", 900 * ms: "slow: 910 ms"} {
		c := newStream(t, profile.Options{}).join()
		for i := range 100 {
			p := span.Packet{
				Seq: i, Bits: 2 * bits, Echo: 10 * ms,
				Bunches: []span.Bunch{{Flags: span.OnWire | span.Delivered | span.Exports, Actor: c.hero, Class: c.hero.Class, ExportBits: 2 * bits}},
			}
			p.Overhead[span.Export] = 2 * bits
			for j, name := range []string{path, path + ".Reload"} {
				p.Exports = append(p.Exports, span.ExportedName{Path: name, Actor: c.hero.Class, Bits: int32(bits + 8 - 16*j), Repeat: i > 0, Time: c.now, Frame: c.frame + 1})
			}
			c.emit(p)
		}
		c.every(wait, 1, func(int) { c.emit(span.Packet{Dir: span.Up, Ack: 99}) })
		found := c.profile().Findings
		if len(found) != 1 || summarize(found[0]) != "info "+path+" 99" || found[0].SavingBits != 99*2*bits ||
			!strings.Contains(found[0].Message, "updates of Hero") || !strings.Contains(found[0].Message, "were "+want) {
			t.Errorf("got %+v", found)
		}
	}
}
