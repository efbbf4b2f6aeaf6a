package replication_test

import (
	"net/netip"
	"strings"
	"testing"
	"time"

	"repprof/internal/simnet"
	"repprof/replication"
)

// sliceBytes is how much of a large bunch goes in each piece.
const sliceBytes = 952

func TestALargeSendIsPromotedToReliable(t *testing.T) {
	for pieces, promoted := range map[int]bool{7: false, 8: true} {
		r := newRig(t)
		p := r.join()
		arrived := false
		p.Handle("Hero.ClientHint", func(*replication.Call) { arrived = true })
		before := r.server.Count().Bunches
		p.hero.Call("ClientHint", strings.Repeat("x", pieces*sliceBytes-100))
		check(t, "pieces", r.server.Count().Bunches-before, int64(pieces))
		r.lose(p)
		r.settle()
		check(t, "arrived in spite of loss", arrived, promoted)
	}
}

func TestUpdatesPauseUntilAPromotedOneIsAcked(t *testing.T) {
	r := newRig(t)
	p := r.join()
	p.hero.Set("All.Words", strings.Repeat("x", 8*sliceBytes))
	p.hero.Set("Gold", 1)
	p.host.Up.Loss = 1
	r.lose(p)
	check(t, "while paused", r.spent("Hero.Gold", func() { p.hero.Set("Gold", 2) }), 0)
	p.host.Up.Loss = 0
	r.settle()
	check(t, "gold", p.Pawn().Get("Gold").Int(), 2)
	check(t, "sends of the large value", r.cost("Hero.All.Words").Count, 1)
}

func TestAnOversizeBunchIsRefusedByName(t *testing.T) {
	r := newRig(t)
	p := r.join()
	r.server.Handle("Hero.ServerSay", func(c *replication.Call) { r.note(len(c.Get("Text").String())) })
	check(t, "just under", p.Pawn().Call("ServerSay", strings.Repeat("x", 65500)), true)
	check(t, "over", p.Pawn().Call("ServerSay", strings.Repeat("x", 65536)), false)
	r.expect("65500")
	checkRefusals(t, p.Refusals(), refusal(replication.RefusedOversize, "Hero.ServerSay", 1))

	pages := p.hero.FastArray("Pages")
	page := pages.Add(replication.Fields{"Text": strings.Repeat("x", 70000)})
	page.MarkDirty()
	p.hero.Set("Gold", 1)
	r.frames(10)
	checkRefusals(t, r.server.Refusals(), refusal(replication.RefusedOversize, "Hero.Pages", 1))
	check(t, "counted", r.cost("Hero.Pages").Count+r.cost("Hero.Gold").Count, 0)
	page.Set("Text", "short")
	page.MarkDirty()
	r.settle()
	check(t, "once it fits", items(p.Pawn().FastArray("Pages")), items(pages))
	check(t, "what went with it", p.Pawn().Get("Gold").Int(), 1)
}

func TestTheReliableBufferIsFreedFromItsHeadOnly(t *testing.T) {
	r := newRig(t, func(s *replication.Settings) { s.Limits.ReliableBuffer = 32 })
	p := r.join()
	p.host.Down.Latency, p.host.Up.Latency = 100*time.Millisecond, 100*time.Millisecond
	steady := func() int {
		for range 60 {
			p.hero.Call("ClientCount", 1)
			r.frames(1)
		}
		return p.conn.Stats().ReliablePeak
	}
	clean := steady()
	p.hero.Call("ClientCount", 1)
	r.lose(p)
	// One loss holds every later bunch for a second round trip.
	if lossy := steady(); clean > 8 || lossy < 2*clean {
		t.Errorf("the peak is %d without loss, and %d with one", clean, lossy)
	}
	check(t, "resent", p.conn.Stats().ResentBunches, 1)
}

func TestOverflowDisconnects(t *testing.T) {
	r := newRig(t)
	slow, other := r.join(), r.join()
	slow.host.Up.Loss = 1
	for calls := 1; calls <= 512; calls++ {
		check(t, "sent", slow.hero.Call("ClientCount", 1), calls < 512)
		r.frames(1)
	}
	check(t, "reason", slow.Reason(), "Outgoing reliable buffer overflow")
	check(t, "peak", slow.conn.Stats().ReliablePeak, 511)
	check(t, "the other", other.Closed(), false)
}

func TestAFullChannelTakesNoUpdates(t *testing.T) {
	r := newRig(t, func(s *replication.Settings) { s.Limits.ReliableBuffer = 4 })
	p := r.join()
	p.host.Up.Loss = 1
	for range 3 {
		p.hero.Call("ClientCount", 1)
		r.frames(1)
	}
	p.hero.AddSubObject("Charm") // its update is reliable, and would overflow
	r.settle()
	p.host.Up.Loss = 0
	r.settle()
	check(t, "reason", p.Reason(), "")
	check(t, "sub-objects", len(p.Pawn().SubObjects()), 1)
}

func TestABunchThatOvertakesItsChannelsOpeningIsNotAcked(t *testing.T) {
	r := newRig(t)
	p, actor := r.join(), r.server.Spawn("Hero")
	actor.SetOwner(p.hero)
	r.lose(p)
	actor.Call("ClientHint", "")
	r.settle()
	check(t, "lost packets", p.conn.Stats().LostPackets, 2)
}

func TestASplitUpdateThatMeetsAnUnfinishedReliableBunchIsSentAgain(t *testing.T) {
	r := newRig(t)
	p, long := r.join(), strings.Repeat("x", sliceBytes+200)
	p.hero.Call("ClientSay", long)
	r.server.Drain(func(_ netip.AddrPort, firstPiece []byte) { p.Receive(r.Now(), simnet.ServerAddr, firstPiece) })
	r.lose(p)
	p.hero.Set("All.Words", long)
	r.settle()
	check(t, "arrived", p.Pawn().Get("All.Words").String() == long, true)
	check(t, "sends", r.cost("Hero.All.Words").Count, 2)
}

func TestCallsInARowShareABunch(t *testing.T) {
	r := newRig(t)
	p, calls := r.join(), 0
	p.Handle("Hero.ClientCount", func(*replication.Call) { calls++ })
	before := r.server.Count().Bunches
	for range 100 {
		p.hero.Call("ClientCount", 1)
	}
	check(t, "bunches", r.server.Count().Bunches-before, 1)
	r.lose(p)
	r.settle()
	check(t, "calls", calls, 100)
}

func TestSurplusMulticastsAreDropped(t *testing.T) {
	r := newRig(t)
	p := r.join()
	p.Handle("Hero.MulticastSpark", func(c *replication.Call) { r.note(c.Get("N")) })
	for n := range 5 {
		p.hero.Call("MulticastSpark", n, nil)
	}
	r.frames(1)
	p.hero.Call("MulticastSpark", 5, nil)
	r.expect("0", "1", "5")
	checkRefusals(t, r.server.Refusals(), refusal(replication.RefusedMulticast, "Hero.MulticastSpark", 3))
}

func TestExportsAreSplitOverPieces(t *testing.T) {
	r := newRig(t)
	p := r.join()
	for i := range 100 {
		p.hero.AddComponent("Bag", "Bag"+strings.Repeat("x", i))
	}
	r.lose(p)
	r.settle()
	check(t, "components", len(p.Pawn().SubObjects()), 100)
}
