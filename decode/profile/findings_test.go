package profile_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"repprof/decode/profile"
	"repprof/decode/span"
	"repprof/internal/wire"
)

// A threshold plays a game that raises a finding at one figure, and not at another.
type threshold struct {
	id, when      string
	want          string // severity, subject and value
	raised, quiet int
	play          func(c *client, n int)
}

func summarize(f profile.Finding) string {
	return fmt.Sprintf("%s %s %g", f.Severity, f.Subject, f.Value)
}

func (c threshold) findings(t *testing.T, n int) []profile.Finding {
	s := newStream(t, profile.Options{Warmup: time.Second})
	first := s.join()
	s.now = time.Second
	c.play(first, n)
	return slices.DeleteFunc(s.profile().Findings, func(f profile.Finding) bool { return f.ID != c.id })
}

func testThresholds(t *testing.T, cases []threshold) {
	for _, c := range cases {
		t.Run(c.id+" "+c.when, func(t *testing.T) {
			found := c.findings(t, c.raised)
			if len(found) != 1 || summarize(found[0]) != c.want {
				t.Fatalf("at %d: got %+v, want %s", c.raised, found, c.want)
			}
			if f := found[0]; f.Packet == 0 || len(f.Dump) == 0 || !strings.HasSuffix(f.Message, ".") || f.Advice == "" || f.Unit == "" {
				t.Errorf("the finding is not whole: %+v", f)
			}
			for _, f := range c.findings(t, c.quiet) {
				if f.Severity == found[0].Severity {
					t.Errorf("at %d: got %+v", c.quiet, f)
				}
			}
		})
	}
}

func fill(c *client, depth int) {
	// The largest row of the capture is not what is in the buffer.
	c.update(blob("Blob", 60000))
	c.reliable(1, call("Redraw"))
	for i := 2; i <= depth; i++ {
		c.reliable(i, call("Hit"))
	}
}

func TestReliableFindings(t *testing.T) {
	closed := span.Event{Kind: span.Closed}
	testThresholds(t, []threshold{
		{"reliable-pressure", "half", "warning Hero.Hit 256", 256, 255, fill},
		{"reliable-pressure", "nearly full", "error Hero.Hit 461", 461, 460, fill},
		{"reliable-overflow", "stated", "error Hero.Hit 100", 1, 0, func(c *client, n int) {
			fill(c, 100)
			c.tell(span.Down, span.Event{Kind: span.Message, ID: wire.Failure, Text: []string{"Kicked", wire.OverflowFailure}[n]}, closed)
		}},
		{"reliable-overflow", "stated by the receiver", "error Hero.Hit 100", 1, 0, func(c *client, n int) {
			fill(c, 100)
			c.tell(span.Up, span.Event{Kind: span.Message, ID: wire.CloseReason, Text: []string{"Cleanup", "MaxReliableExceeded"}[n]}, closed)
		}},
		{"reliable-overflow", "deep before a close", "error Hero.Hit 461", 461, 460, func(c *client, n int) {
			fill(c, n)
			c.tell(span.Down, closed)
		}},
		{"reliable-overflow", "soon before a close", "error Hero.Hit 500", 1000, 1001, func(c *client, n int) {
			fill(c, 500)
			c.every(time.Duration(n)*ms, 1, func(int) { c.tell(span.Down, closed) })
		}},
		{"reliable-spam", "rate", "warning Hero.Hit 15", 15, 14, func(c *client, n int) {
			c.every(time.Second/time.Duration(n), 60, func(int) { c.reliable(1, call("Hit")) })
		}},
		{"reliable-spam", "length", "warning Hero.Hit 50", 101, 100, func(c *client, n int) {
			c.every(20*ms, n, func(int) { c.reliable(1, call("Hit")) })
		}},
		{"reliable-spam", "on one channel", "warning Hero.Hit 20", 1, 2, func(c *client, n int) {
			clients := []*client{c, c.join()}
			c.every(50*ms, 100, func(i int) { clients[i%n].reliable(1, call("Hit")) })
		}},
		{"reliable-spam", "of a reliable RPC", "warning Hero.Hit 20", 1, 0, func(c *client, n int) {
			c.every(50*ms, 100, func(int) { c.reliable(1, call([]string{"Spark", "Hit"}[n])) })
		}},
		{"reliable-stall", "wait", "warning Hero.Redraw 500", 500, 499, func(c *client, n int) {
			fill(c, 3)
			c.emit(span.Packet{
				Bunches: []span.Bunch{{Flags: span.OnWire | span.Reliable, Channel: 3, Seq: c.seqs[span.Down] + 1, Depth: 1}},
				Events:  []span.Event{{Kind: span.Stall, Channel: 3, Value: int64(c.seqs[span.Down] - 2), Wait: time.Duration(n) * ms}},
			})
		}},
	})
}

func TestSizeFindings(t *testing.T) {
	large := func(c *client, n int) { c.update(blob("Blob", 8*n-40), value("Gold", 1)) }
	many := func(entry func(int) node) func(*client, int) {
		return func(c *client, n int) {
			var entries []node
			for id := range n {
				entries = append(entries, entry(id+1))
			}
			c.update(bag(1, 0, entries...))
		}
	}
	split := func(u span.Bunch) func(*client, int) {
		return func(c *client, n int) {
			c.every(time.Second, n, func(int) { c.send(span.Down, u, blob("Blob", 9000)) })
		}
	}
	// One packet of this many bytes every 10 ms is that share of the limit, in thousandths.
	steady := func(c *client, bytes, packets int) {
		c.every(10*ms, packets, func(int) { c.update(blob("Blob", 8*bytes-packetHeaderBits-bunchHeaderBits)) })
	}
	burst := func(c *client, bytes int, pause time.Duration) {
		c.every(0, bytes/1000, func(int) { c.update(blob("Blob", 8000-packetHeaderBits-bunchHeaderBits)) })
		c.every(pause, 2, func(int) { c.update(value("Gold", 1)) })
	}
	testThresholds(t, []threshold{
		{"oversize", "half a bunch", "warning Hero.Blob 32768", 32768, 32767, large},
		{"oversize", "nearly a bunch", "error Hero.Blob 58983", 58983, 58982, large},
		{"oversize", "changes", "warning Hero.Bag 1024", 1024, 1023, many(func(id int) node { return item(id) })},
		{"oversize", "deletes", "error Hero.Bag 1844", 1844, 1843, many(deleted)},
		{"split-update", "again and again", "info Hero.Blob 2", 5, 4, split(span.Bunch{Pieces: 2, Slices: 2})},
		{"split-update", "promoted", "info Hero.Blob 8", 8, 7, func(c *client, n int) {
			split(span.Bunch{Flags: span.Reliable, Pieces: uint16(n), Slices: uint16(n)})(c, 5)
		}},
		{"split-update", "by size and not by an export", "info Hero.Blob 2", 2, 1, func(c *client, n int) {
			split(span.Bunch{Pieces: 2, Slices: uint16(n)})(c, 9)
		}},
		{"saturation", "rate", "warning Hero.Blob 95000", 950, 949, func(c *client, n int) { steady(c, n, 400) }},
		{"saturation", "length", "warning Hero.Blob 100000", 330, 280, func(c *client, n int) { steady(c, 1000, n) }},
		{"saturation", "of the client's own speed", "warning Hero.Blob 20000", 20000, 30000, func(c *client, n int) {
			c.tell(span.Up, span.Event{Kind: span.Message, ID: wire.Netspeed, Value: int64(n)})
			steady(c, 200, 400)
		}},
		{"saturation", "debt", "warning Hero.Blob 107000", 107000, 106000, func(c *client, n int) { burst(c, n, time.Second) }},
		{"saturation", "debt that the sender knows of", "warning Hero.Blob 140000", 0, 100, func(c *client, n int) {
			c.every(0, 140, func(int) { c.update(blob("Blob", 8000-packetHeaderBits-bunchHeaderBits)) })
			steady(c, 1000, n)
			c.every(2*time.Second, 1, func(int) { c.update() })
		}},
		{"saturation", "debt that stops replication", "warning Hero.Blob 120000", 1200, 30, func(c *client, n int) {
			burst(c, 120000, time.Duration(n)*ms)
		}},
	})
}

// shift removes the first of length distinct elements, again and again.
func shift(c *client, length, times int, element func(i int) uint64) {
	var all []uint64
	for i := range length + times {
		all = append(all, element(i))
	}
	c.update(list(nil, all[:length]))
	c.every(time.Second, times, func(i int) { c.update(list(all[i:i+length], all[i+1:i+1+length])) })
}

func distinct(i int) uint64 { return uint64(i+1) * 1000003 }

// resend sends a bag's ten items again and again, of which changed differ each time.
func resend(c *client, updates, changed int, base func(key int) int) {
	c.every(10*ms, updates+1, func(i int) {
		var items []node
		for id := range 10 {
			count := uint64(0)
			if id < changed {
				count = distinct(i)
			}
			items = append(items, item(id+1, value("Bag.Count", count)))
		}
		c.update(bag(i+1, base(i+1), items...))
	})
}

func previous(key int) int { return key - 1 }

func TestArrayFindings(t *testing.T) {
	shop := func(c *client, items, kinds int) {
		c.every(10*ms, items, func(i int) {
			kind := blob("Bag.Kind", 200)
			kind.value = uint64(i % kinds)
			c.update(bag(i+1, i, item(i+1, kind, value("Bag.Count", distinct(i)))))
		})
	}
	audience := func(c *client, others, toOwner, toOthers int) {
		clients := []*client{c}
		for range others {
			clients = append(clients, c.join())
		}
		for i, each := range clients {
			c.every(10*ms, []int{toOwner, toOthers}[min(i, 1)], func(k int) { each.update(bag(k+1, k)) })
		}
		c.own()
	}
	testThresholds(t, []threshold{
		{"array-shift", "elements", "warning Hero.List 8", 9, 8, func(c *client, n int) { shift(c, n, 3, distinct) }},
		{"array-shift", "updates", "warning Hero.List 49", 3, 2, func(c *client, n int) { shift(c, 50, n, distinct) }},
		{"array-shift", "of elements that can be told apart", "warning Hero.List 49", 1000, 2, func(c *client, n int) {
			shift(c, 50, 5, func(i int) uint64 { return uint64(i % n) })
		}},
		{"unchanged", "share", "warning Hero.Bag 50", 5, 6, func(c *client, n int) { resend(c, 50, n, previous) }},
		{"unchanged", "items", "warning Hero.Bag 100", 10, 9, func(c *client, n int) { resend(c, n, 0, previous) }},
		{"unchanged", "and not resent", "warning Hero.Bag 100", 1, 2, func(c *client, n int) {
			resend(c, 50, 0, func(key int) int { return max(key-n, 0) })
		}},
		{"unchanged", "worth its share", "warning Hero.Bag 100", 1, 40, func(c *client, n int) {
			c.every(0, n, func(int) { c.update(blob("Blob", 30000)) })
			resend(c, 50, 0, previous)
		}},
		{"unchanged", "worth its rate", "warning Hero.Bag 100", 1, 100, func(c *client, n int) {
			c.now += time.Duration(n) * time.Second
			resend(c, 50, 0, previous)
		}},
		{"constant-member", "items", "info Hero.Bag 40000", 200, 199, func(c *client, n int) { shop(c, n, 5) }},
		{"constant-member", "values", "info Hero.Bag 40000", 32, 33, func(c *client, n int) { shop(c, 200, n) }},
		{"constant-member", "changes", "info Hero.Bag 40040", 0, 1, func(c *client, n int) {
			shop(c, 200, 5)
			c.update(bag(201, 200, item(1, value("Bag.Kind", uint64(n)))))
		}},
		{"constant-member", "in records that hold nothing else", "info Hero.Bag 86800", 200, 199, func(c *client, n int) {
			c.every(10*ms, n, func(i int) {
				c.update(bag(i+1, i, item(i+1, blob("Bag.Kind", 200), blob("Bag.Actor", 16), value("Bag.Count", distinct(i)))))
			})
		}},
		{"not-owner", "share", "info Hero.Bag 60", 40, 41, func(c *client, n int) { audience(c, 2, n, 30) }},
		{"not-owner", "connections", "info Hero.Bag 80", 2, 1, func(c *client, n int) { audience(c, n, 25, 100/n) }},
		{"not-owner", "of an actor that has an owner", "info Hero.Bag 75", 100, 0, func(c *client, n int) { audience(c, 3, n, 100) }},
	})
}

func TestValueAndOrderFindings(t *testing.T) {
	dangle := func(c *client, count int, wait time.Duration, inItem bool) {
		for i := range count {
			if guid := uint64(10 + 2*i); inItem {
				c.update(bag(i+1, i, item(i+1, reference("Bag.Actor", guid))))
			} else {
				c.update(reference("Target", guid), reference("Owner", guid+50))
			}
		}
		c.now += wait
		for i := range count {
			c.tell(span.Down, span.Event{Kind: span.Mapped, Value: int64(10 + 2*i)})
		}
		c.every(2*time.Second, 1, func(int) { c.update() })
	}
	race := func(c *client, calls, followed int, before bool) {
		c.own()
		c.reliable(1, call("Redraw"))
		c.every(time.Second, calls, func(i int) {
			if before {
				c.update(value("Gold", 1))
			}
			c.every(30*ms, 1, func(int) { c.reliable(1, call("Redraw")) })
			if i < followed {
				c.every(30*ms, 1, func(int) { c.update(value("Gold", 1)) })
			}
		})
	}
	sparks := func(c *client, updates, calls int) {
		c.every(30*ms, updates, func(int) { c.update(slices.Repeat([]node{call("Spark")}, calls)...) })
	}
	numbers := func(c *client, row string, count int, v uint64) {
		c.every(ms, count, func(int) { c.update(value(row, v)) })
	}
	testThresholds(t, []threshold{
		{"wide-value", "width", "info Hero.Gold 6400", 1<<16 - 1, 1 << 16, func(c *client, n int) { numbers(c, "Gold", 200, uint64(n)) }},
		{"wide-value", "sign", "info Hero.Gold 6400", -1 << 15, -1<<15 - 1, func(c *client, n int) { numbers(c, "Gold", 200, uint64(uint32(n))) }},
		{"wide-value", "count", "info Hero.Gold 6400", 200, 199, func(c *client, n int) { numbers(c, "Gold", n, 7) }},
		{"wide-value", "whole floats", "info Hero.Health 6400", 200, 199, func(c *client, n int) {
			numbers(c, "Health", 200, uint64(math.Float32bits(float32(n)/2)))
		}},
		{"unmapped-reference", "count", "warning Hero.Bag 5", 5, 4, func(c *client, n int) { dangle(c, n, 2*time.Second, true) }},
		{"unmapped-reference", "wait", "info Hero.Target 5", 1001, 1000, func(c *client, n int) { dangle(c, 5, time.Duration(n)*ms, false) }},
		{"unmapped-reference", "in a whole capture", "warning Hero.Bag 5", 0, 1, func(c *client, n int) {
			dangle(c, 5, 2*time.Second, true)
			c.emit(span.Packet{Dir: span.Up, Missed: n})
		}},
		{"rpc-before-state", "share", "info Hero.Redraw 80", 16, 15, func(c *client, n int) { race(c, 20, n, false) }},
		{"rpc-before-state", "calls", "info Hero.Redraw 100", 10, 9, func(c *client, n int) { race(c, n, n, false) }},
		{"rpc-before-state", "and not before", "info Hero.Redraw 100", 0, 1, func(c *client, n int) { race(c, 20, 20, n == 1) }},
		{"multicast-cap", "share", "info Hero.Spark 50", 20, 21, func(c *client, n int) { sparks(c, 20, 2); sparks(c, n, 1) }},
		{"multicast-cap", "updates", "info Hero.Spark 100", 10, 9, func(c *client, n int) { sparks(c, n, 2) }},
		{"multicast-cap", "not raised by the game", "info Hero.Spark 100", 2, 3, func(c *client, n int) { sparks(c, 20, 2); sparks(c, 1, n) }},
	})
}

func TestCaptureFindings(t *testing.T) {
	emit := func(p span.Packet) func(*client, int) {
		return func(c *client, n int) { c.every(ms, n, func(int) { c.emit(p) }) }
	}
	testThresholds(t, []threshold{
		{"unreadable", "mostly", "error capture 1", 3, 2, emit(span.Packet{Broken: true})},
		{"unreadable", "Iris", "error capture 1", 1, 0, func(c *client, n int) { c.server.Unreadable = []string{"", "iris"}[n] }},
		{"schema-mismatch", "block", "warning Hero 2", 2, 0, func(c *client, n int) {
			emit(span.Packet{Events: []span.Event{{Kind: span.Mismatch, Object: c.hero, Value: 21, Text: "no such handle"}}})(c, n)
		}},
		{"incomplete-capture", "missed", "warning capture 1", 1, 0, emit(span.Packet{Missed: 1})},
		{"incomplete-capture", "cut", "warning capture 1", 1, 0, emit(span.Packet{Cut: true})},
		{"incomplete-capture", "late", "warning capture 1", 1, 0, func(c *client, n int) { c.conn.Late = n == 1 }},
	})
}
