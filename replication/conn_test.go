package replication_test

import (
	"context"
	"errors"
	"net/netip"
	"strings"
	"testing"
	"time"

	"repprof/internal/simnet"
	"repprof/replication"
	"repprof/replication/schema"
)

func TestLoginAndLeave(t *testing.T) {
	r := newRig(t, func(s *replication.Settings) { s.Name, s.Map = "Zoë", "/Game/Maps/Keep" })
	r.server.OnLeave(func(c *replication.Conn) { r.note("left", c.Name(), c.Reason() == "", c.Pawn().Destroyed()) })
	p, other := r.join(), r.join()
	check(t, "map", p.Map(), "/Game/Maps/Keep")
	check(t, "pawn", p.Pawn().ID(), p.hero.ID())
	check(t, "owns its pawn", p.Pawn().Owned(), true)
	check(t, "owns another's", p.of(other.hero).Owned(), false)
	check(t, "has another's controller", p.of(other.conn.Controller()) != nil, false)
	check(t, "its own role", p.Pawn().Get("RemoteRole").Int(), 2)
	check(t, "another's role", p.of(other.hero).Get("RemoteRole").Int(), 1)
	p.Close()
	r.expect("left Zoë true false")
	check(t, "players", len(r.server.Conns()), 1)
	check(t, "the pawn stays", other.of(p.hero) != nil, false)
}

func TestLoginSurvivesTheLossOfAnyPacket(t *testing.T) {
	for lost := range 16 {
		r := newRig(t)
		p, seen := r.dial(simnet.Link{Latency: 20 * time.Millisecond}), 0
		// A sender's tap runs just before its link decides.
		drop := func(link *simnet.Link) {
			if link.Loss = 0; seen == lost {
				link.Loss = 1
			}
			seen++
		}
		p.host.Tap = func(_ time.Duration, src, _ netip.AddrPort, _ []byte) {
			if src == p.host.Addr {
				drop(&p.host.Up)
			}
		}
		r.Tap = func(_ time.Duration, src, _ netip.AddrPort, _ []byte) {
			if src == simnet.ServerAddr {
				drop(&p.host.Down)
			}
		}
		if r.Run(3 * time.Second); p.Pawn() == nil {
			t.Errorf("no pawn after losing packet %d", lost)
		}
	}
}

func TestAnIdleConnectionIsKeptAlive(t *testing.T) {
	r := newRig(t)
	p := r.join()
	before := p.conn.Stats().Packets
	r.Run(time.Minute)
	if sent := p.conn.Stats().Packets - before; p.Closed() || sent < 250 || sent > 300 {
		t.Errorf("%d packets in a minute, closed %v", sent, p.Closed())
	}
}

func TestSequencesWrap(t *testing.T) {
	r := newRig(t)
	p, next := r.join(), 0
	p.host.Down.Loss = 0.05
	p.Handle("Hero.ClientCount", func(c *replication.Call) {
		check(t, "call", c.Get("N").Int(), next)
		next++
	})
	const calls = 20000
	for i := range calls {
		p.hero.Call("ClientCount", i)
		r.frames(1)
	}
	r.settle()
	check(t, "calls", next, calls)
}

func TestSilenceTimesOutOnBothSides(t *testing.T) {
	r := newRig(t)
	p := r.join()
	p.host.Up.Loss, p.host.Down.Loss = 1, 1
	r.Run(r.settings.Timeout - time.Second)
	check(t, "closed early", p.Closed() || p.conn.Closed(), false)
	r.Run(2 * time.Second)
	check(t, "client", p.Reason(), "the connection timed out")
	check(t, "server", p.conn.Reason(), "the connection timed out")
	check(t, "objects left", len(r.server.Objects()), 0)
}

func TestTheClientIsToldWhy(t *testing.T) {
	r := newRig(t, func(s *replication.Settings) { s.MaxClients = 1 })
	first, second := r.join(), r.dial(simnet.Link{})
	r.settle()
	check(t, "one too many", second.Reason(), "the server is full")
	first.conn.Close("kicked")
	r.settle()
	check(t, "kicked", first.Reason(), "kicked")
	third := r.join()
	r.server.Close()
	r.settle()
	check(t, "server gone", third.Closed() && third.Reason() == "", true)
}

func TestAClientWithAnotherSchemaSaysSo(t *testing.T) {
	r := newRig(t)
	stock, picky := r.dial(simnet.Link{}), r.dial(simnet.Link{})
	stock.OnWelcome(func(string) (*schema.Schema, error) { return (*schema.Set)(nil).Compile(43) })
	picky.OnWelcome(func(name string) (*schema.Schema, error) { return nil, errors.New("not " + name) })
	r.settle()
	check(t, "reason", stock.Reason(), `the server spawned a "Hero", which is not an actor in this schema`)
	check(t, "as the server heard it", stock.conn.Reason(), stock.Reason())
	check(t, "picky", picky.Reason(), "not /Game/Maps/Entry")
}

func TestAClientThatStartsAgainReplacesItself(t *testing.T) {
	r := newRig(t)
	addr, now := netip.MustParseAddrPort("192.0.2.9:1"), time.Duration(0)
	for range 2 {
		c := replication.NewClient(r.settings, simnet.ServerAddr)
		for range 30 {
			now += c.Interval()
			c.Tick(now)
			c.Drain(func(_ netip.AddrPort, d []byte) { r.server.Receive(now, addr, d) })
			r.server.Tick(now)
			r.server.Drain(func(_ netip.AddrPort, d []byte) { c.Receive(now, simnet.ServerAddr, d) })
		}
		check(t, "joined", c.Joined(), true)
		check(t, "players", len(r.server.Conns()), 1)
	}
}

func TestOverSocketsOnLoopback(t *testing.T) {
	r := newRig(t)
	r.server.Handle("Hero.ServerCount", func(c *replication.Call) { c.Object.Set("Gold", c.Get("N")) })
	listener := must(replication.Listen("0"))
	addr := listener.Addr()
	check(t, "loopback", addr.Addr().IsLoopback(), true)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	served := make(chan error)
	go func() { served <- listener.Run(ctx, r.server) }()

	client, gold := replication.NewClient(r.settings, addr), 0
	client.OnRep("PlayerController.Pawn", func(*replication.Object) {
		if pawn := client.Pawn(); pawn != nil {
			pawn.Call("ServerCount", 7)
		}
	})
	client.OnRep("Hero.Gold", func(o *replication.Object) {
		gold = o.Get("Gold").Int()
		client.Close()
	})
	check(t, "client's error", must(replication.Dial(addr)).Run(ctx, client), nil)
	cancel()
	check(t, "server's error", <-served, nil)
	check(t, "gold", gold, 7)
}

func TestMistakesInGameCodePanicWithTheirCause(t *testing.T) {
	r := newRig(t)
	p := r.join()
	for want, mistake := range map[string]func(){
		`no class "Villain"`:           func() { r.server.Spawn("Villain") },
		"Bag is not an Actor":          func() { r.server.Spawn("Bag") },
		`Hero has no "Silver"`:         func() { p.hero.Set("Silver", 1) },
		"cannot hold a string":         func() { p.hero.Set("Gold", "much") },
		"use FastArray":                func() { p.hero.Get("Stacks") },
		`lack "Mauve"`:                 func() { p.hero.Set("All.Tag", "Mauve") },
		"takes 1 arguments, not 0":     func() { p.hero.Call("ClientCount") },
		"not among the instances":      func() { p.hero.AddComponent("Bag", "Purse") },
		"only the server can destroy":  func() { p.Pawn().Destroy() },
		"Hero.Gold is not declared, o": func() { p.OnItems("Hero.Gold", replication.ItemCallbacks{}) },
	} {
		func() {
			defer func() {
				if got, _ := recover().(string); !strings.Contains(got, want) {
					t.Errorf("got %q, want a panic with %q", got, want)
				}
			}()
			mistake()
		}()
	}
}
