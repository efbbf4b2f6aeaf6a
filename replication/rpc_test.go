package replication_test

import (
	"testing"
	"time"

	"repprof/replication"
)

func TestEachKindOfRPCRunsWhereItShould(t *testing.T) {
	r := newRig(t)
	owner, near, far := r.join(), r.join(), r.join()
	far.hero.SetLocation(replication.Vector{X: 20000})
	r.Run(2 * r.settings.RelevantTimeout)
	ran := map[string]string{}
	for _, rpc := range []string{"ServerCount", "ClientCount", "MulticastCount", "MulticastSpark"} {
		for i, p := range r.players {
			p.Handle("Hero."+rpc, func(*replication.Call) { ran[rpc] += []string{"owner ", "near ", "far "}[i] })
		}
		r.server.Handle("Hero."+rpc, func(*replication.Call) { ran[rpc] += "server " })
	}
	owner.Pawn().Call("ServerCount", 1)
	owner.hero.Call("ClientCount", 1)
	owner.hero.Call("MulticastCount", 1)
	owner.hero.Call("MulticastSpark", 1, nil)
	near.of(owner.hero).Call("MulticastSpark", 1, nil) // a client's multicast stays there
	r.settle()
	check(t, "server", ran["ServerCount"], "server ")
	check(t, "client", ran["ClientCount"], "owner ")
	check(t, "reliable multicast", ran["MulticastCount"], "server owner near ")
	check(t, "unreliable multicast", ran["MulticastSpark"], "server near owner near ")
}

func TestAnRPCOnAnUnownedActorIsRefusedAndIgnored(t *testing.T) {
	r := newRig(t)
	p, other := r.join(), r.join()
	r.server.Handle("Hero.ServerCount", func(c *replication.Call) { r.note(c.Get("N")) })
	check(t, "sent", p.of(other.hero).Call("ServerCount", 1), false)
	checkRefusals(t, p.Refusals(), refusal(replication.RefusedUnowned, "Hero.ServerCount", 1))

	check(t, "sent while it seems owned", p.Pawn().Call("ServerCount", 2), true)
	p.conn.Possess(nil)
	check(t, "a client RPC with no owner", p.hero.Call("ClientCount", 3), false)
	r.expect()
	check(t, "closed", p.Closed(), false)
	checkRefusals(t, r.server.Refusals(),
		refusal(replication.RefusedUnowned, "Hero.ClientCount", 1), refusal(replication.RefusedUnowned, "Hero.ServerCount", 1))
}

func TestFailedValidationClosesTheConnection(t *testing.T) {
	r := newRig(t)
	p, other := r.join(), r.join()
	r.server.Validate("Hero.ServerCount", func(c *replication.Call) bool { return c.Get("N").Int() > 0 })
	r.server.Handle("Hero.ServerCount", func(c *replication.Call) { r.note(c.Get("N")) })
	for _, n := range []int{1, 0, 2} {
		p.Pawn().Call("ServerCount", n)
	}
	r.expect("1")
	check(t, "reason", p.Reason(), "Hero.ServerCount failed validation")
	check(t, "the other", other.Closed(), false)
}

func TestAnRPCComesBeforeTheFramesPropertiesAndAnUnreliableMulticastAfter(t *testing.T) {
	r := newRig(t)
	p := r.join()
	for _, rpc := range []string{"ClientHint", "MulticastSpark"} {
		p.Handle("Hero."+rpc, func(c *replication.Call) { r.note(c.Name, c.Object.Get("Gold")) })
	}
	before := r.server.Count().Bunches
	p.hero.Set("Gold", 1)
	p.hero.Call("MulticastSpark", 0, nil)
	p.hero.Call("ClientHint", "")
	r.expect("ClientHint 0", "MulticastSpark 1")
	check(t, "bunches, once merged", r.server.Count().Bunches-before, 1)
}

func TestOnlyReliableRPCsOfOneChannelWaitForALostOne(t *testing.T) {
	r := newRig(t)
	p := r.join()
	other := r.server.Spawn("Hero")
	other.SetOwner(p.hero)
	r.settle()
	p.Handle("Hero.ClientCount", func(c *replication.Call) { r.note(c.Get("N")) })
	p.Handle("Hero.ClientHint", func(c *replication.Call) { r.note(c.Get("Text")) })
	p.OnRep("Hero.Gold", func(*replication.Object) { r.note("property") })
	p.hero.Call("ClientCount", 1)
	p.hero.Call("ClientHint", "lost")
	r.lose(p)
	p.hero.Call("ClientCount", 2)
	p.hero.Call("ClientHint", "unreliable")
	other.Call("ClientCount", 3)
	p.hero.Set("Gold", 1)
	r.expect("unreliable", "3", "property", "1", "2")
}

func TestAnRPCBringsItsObjectFirst(t *testing.T) {
	r := newRig(t)
	p := r.join()
	p.Handle("Charm.ClientCount", func(c *replication.Call) { r.note(c.Get("N"), c.Object.Get("Gold")) })
	hero := r.server.Spawn("Hero")
	hero.SetOwner(p.hero)
	for n := range 2 {
		charm := hero.AddSubObject("Charm")
		charm.Set("Gold", 5)
		charm.Call("ClientCount", n)
	}
	r.expect("0 5", "1 5")
}

func TestALateCallDoesNotReachTheNextActorOnItsChannel(t *testing.T) {
	r := newRig(t)
	p := r.join()
	r.server.Handle("Hero.ServerCount", func(c *replication.Call) { r.note(c.Object == p.hero) })
	p.host.Up.Loss = 1
	p.Pawn().Call("ServerCount", 1)
	r.frames(2)
	p.hero.Destroy()
	p.host.Up.Loss = 0
	r.server.OnTick(func(time.Duration) { r.server.Spawn("Hero").SetOwner(p.conn.Controller()) })
	r.expect()
	check(t, "reason", p.Reason(), "")
}
