package replication_test

import (
	"strings"
	"testing"
	"time"

	"repprof/replication"
)

func TestRelevancy(t *testing.T) {
	r := newRig(t)
	owner, other := r.join(), r.join()
	for name, c := range map[string]struct {
		policy   replication.Policy
		distance float64
		toOther  bool
	}{
		"near":            {replication.Policy{}, 14999, true},
		"far":             {replication.Policy{}, 15000, false},
		"past its own":    {replication.Policy{CullDistance: 100}, 101, false},
		"always relevant": {replication.Policy{AlwaysRelevant: true}, 1e9, true},
		"owner only":      {replication.Policy{OwnerOnly: true}, 0, false},
	} {
		actor := r.server.Spawn("Actor")
		actor.SetPolicy(c.policy)
		actor.SetOwner(owner.hero)
		actor.SetLocation(replication.Vector{Y: c.distance})
		r.settle()
		check(t, name+", to its owner", owner.of(actor) != nil, true)
		check(t, name+", to another", other.of(actor) != nil, c.toOther)
	}
}

func TestAChannelClosesAndOpensWithRelevancy(t *testing.T) {
	r := newRig(t)
	p := r.join()
	p.OnSpawn("Champion", func(o *replication.Object) { r.note("spawn", o.Component("Bag").Get("Gold")) })
	p.OnDestroy("Champion", func(*replication.Object) { r.note("gone") })
	actor := r.server.Spawn("Champion")
	bag := actor.AddComponent("Bag", "Bag")
	r.expect("spawn 0")
	p.hero.SetMovement(replication.Movement{Location: replication.Vector{X: 20000.25}})
	r.Run(r.settings.RelevantTimeout - 2*time.Second)
	r.expect()
	check(t, "movement", p.Pawn().Get("ReplicatedMovement").Movement().Location.X, 20000.25)
	r.settle()
	r.expect("gone")
	check(t, "sent while culled", r.spent("Bag.Gold", func() { bag.Set("Gold", 1) }), 0)
	p.hero.SetMovement(replication.Movement{})
	r.expect("spawn 1")
}

func TestAFormerOwnerHearsNoMore(t *testing.T) {
	r := newRig(t)
	p, actor := r.join(), r.server.Spawn("Champion")
	actor.SetPolicy(replication.Policy{OwnerOnly: true})
	actor.SetOwner(p.hero)
	r.settle()
	actor.SetOwner(nil)
	check(t, "bits", r.spent("Champion.Gold", func() { actor.Set("Gold", 1) }), 0)
	r.Run(r.settings.RelevantTimeout)
	check(t, "still there", p.of(actor) != nil, false)
}

func TestFrequency(t *testing.T) {
	r := newRig(t)
	p := r.join()
	p.hero.SetPolicy(replication.Policy{Frequency: 5})
	r.server.OnTick(func(now time.Duration) { p.hero.Set("Gold", now.Milliseconds()) })
	r.Run(10 * time.Second)
	check(t, "updates", r.cost("Hero.Gold").Count, 50)
	for range 10 {
		p.hero.ForceUpdate()
		r.frames(1)
	}
	check(t, "forced too", r.cost("Hero.Gold").Count, 60)
}

func TestTheRateLimitFavoursPriorityAndStarvesNone(t *testing.T) {
	const rate = 5000
	r := newRig(t, func(s *replication.Settings) { s.Limits.ClientRate = rate })
	p := r.join()
	urgent, idle := r.server.Spawn("Champion"), r.server.Spawn("Hero")
	urgent.SetPolicy(replication.Policy{Priority: 4})
	r.server.OnTick(func(now time.Duration) {
		for _, o := range []*replication.Object{idle, urgent} {
			o.Set("All.Words", strings.Repeat("x", 500)+now.String())
		}
	})
	before := p.conn.Stats()
	r.Run(20 * time.Second)
	after := p.conn.Stats()
	if got := ((after.Bits-before.Bits)/8 + 28*(after.Packets-before.Packets)) / 20; got < rate*0.97 || got > rate*1.03 {
		t.Errorf("%d bytes a second, want %d", got, rate)
	}
	if high, low := r.cost("Champion.All.Words").Count, r.cost("Hero.All.Words").Count; high < 2*low || low < 20 {
		t.Errorf("%d updates at priority 4, and %d at 1", high, low)
	}
}

func TestAPlayersOwnActorsGoFirst(t *testing.T) {
	r := newRig(t)
	other, p := r.join(), r.join()
	p.OnRep("Hero.Gold", func(o *replication.Object) { r.note(o.Owned()) })
	other.hero.Set("Gold", 1)
	p.hero.Set("Gold", 1)
	r.expect("true", "false")
}

func TestSaturationDropsOnlyUnreliableRPCs(t *testing.T) {
	r := newRig(t)
	p := r.join()
	p.Handle("Hero.ClientCount", func(*replication.Call) { r.note("reliable") })
	p.hero.Call("ClientSay", strings.Repeat("x", 30000))
	check(t, "saturated", p.conn.Saturated(), true)
	check(t, "unreliable", p.hero.Call("ClientHint", ""), false)
	p.hero.Call("ClientCount", 1)
	p.hero.Set("Gold", 1)
	r.frames(5)
	check(t, "a property, while the debt lasts", p.Pawn().Get("Gold").Int(), 0)
	r.expect("reliable")
	check(t, "and after", p.Pawn().Get("Gold").Int(), 1)
	checkRefusals(t, r.server.Refusals(), refusal(replication.RefusedSaturated, "Hero.ClientHint", 1))
}
