package fragments

import (
	"bytes"
	"errors"
	"net/netip"
	"slices"
	"testing"
	"time"

	"repprof/internal/simnet"
	"repprof/inventory/internal/fragments/prediction"
	"repprof/inventory/internal/fragments/registry"
	"repprof/inventory/internal/fragments/worldtest"
	"repprof/replication"
)

// A client always sends acks, so its traffic is compared with that of one that asks for nothing.
func TestAClientsAddOrRemoveSendsNothing(t *testing.T) {
	traffic := func(kinds ...prediction.Kind) (datagrams []byte) {
		r := newRig(t, 1, 1, simnet.Link{})
		p := r.players[0]
		sword := r.put(p.id, bag, registry.Sword, 1)
		r.settle()
		p.host.Tap = func(_ time.Duration, _, _ netip.AddrPort, payload []byte) { datagrams = append(datagrams, payload...) }
		for _, kind := range kinds {
			op := addOp(p.id, bag, registry.NewSnapshot(worldtest.Goods.Definition(registry.Vest), 1))
			op.Kind, op.Item = kind, sword
			if _, err := p.Request(op); kind != prediction.Move && (!errors.Is(err, prediction.ErrServerOnly) || r.difference() != nil) {
				t.Errorf("%v: got %v, and %v", kind, err, r.difference())
			}
		}
		r.Run(time.Second)
		return datagrams
	}
	idle := traffic()
	if !bytes.Equal(traffic(prediction.Add, prediction.Remove), idle) {
		t.Error("an add and a remove changed the traffic")
	}
	if bytes.Equal(traffic(prediction.Move), idle) {
		t.Error("a move did not change the traffic")
	}
}

// unchanged checks that do alters nothing on the server, and sends no client a row.
func (r *rig) unchanged(do func()) {
	r.t.Helper()
	r.settle()
	all := r.seenBy(r.players...)
	state, bits := worldtest.Describe(r.server.World, all...), r.sent()
	do()
	r.Run(time.Second)
	if got := worldtest.Describe(r.server.World, all...); got != state || r.sent() != bits {
		r.t.Errorf("the server sent %d bits of rows, and has\n%s", r.sent()-bits, got)
	}
}

func TestTheServerRejectsForgedRequests(t *testing.T) {
	r := newRig(t, 1, 2, simnet.Link{})
	p, victim := r.players[0], r.players[1]
	sword, vest := r.put(p.id, bag, registry.Sword, 1), r.put(victim.id, bag, registry.Vest, 1)
	var got []prediction.Answer
	p.OnFault = nil // the journal knows nothing of these requests
	p.net.Handle(string(Pack)+"."+answer, func(c *replication.Call) {
		var list []wireAnswer
		c.Get("Answers").Scan(&list)
		got = answersFromWire(list)
	})
	drop := prediction.Op{Kind: prediction.Drop, From: p.id, Item: sword}
	for name, c := range map[string]struct {
		ops  []prediction.Op
		want error
	}{
		"add":                  {[]prediction.Op{addOp(p.id, bag, nil)}, prediction.ErrServerOnly},
		"remove":               {[]prediction.Op{{Kind: prediction.Remove, From: p.id, To: p.id, Item: sword}}, prediction.ErrServerOnly},
		"add after a good one": {[]prediction.Op{drop, addOp(p.id, bag, nil)}, prediction.ErrServerOnly},
		"another's item":       {[]prediction.Op{drop, {Kind: prediction.Drop, From: victim.id, Item: vest}}, prediction.ErrForbidden},
		"said to be one's own": {[]prediction.Op{{Kind: prediction.Drop, From: p.id, Item: vest}}, prediction.ErrElsewhere},
		"no such inventory":    {[]prediction.Op{{Kind: prediction.Transfer, From: p.id, To: 99, Item: sword}}, prediction.ErrForbidden},
		"nothing":              {nil, prediction.ErrInvalid},
	} {
		got = nil
		r.unchanged(func() { p.pack.Call(transact, 1, opsToWire(c.ops)) })
		if len(got) != 1 || got[0].Refusal != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestTheServerRejectsStaticAndForeignFragments(t *testing.T) {
	r := newRig(t, 1, 1, simnet.Link{})
	for _, f := range []registry.Fragment{{Kind: registry.Rarity, Tag: "Item.Rarity.Legendary"}, {Kind: registry.Ammo, Value: 99}} {
		r.unchanged(func() {
			_, err := r.server.Execute(addOp(r.chests[0], bag, registry.NewSnapshot(worldtest.Goods.Definition(registry.Sword), 1, f)))
			if !errors.Is(err, registry.ErrNotRuntime) {
				t.Errorf("a sword with %v: %v", f.Kind, err)
			}
		})
	}
}

func TestAFloodCostsOnlyItsSender(t *testing.T) {
	r := newRig(t, 1, 2, simnet.Link{})
	honest, flooder := r.players[0], r.players[1]
	sword := r.put(honest.id, bag, registry.Sword, 1)
	r.put(flooder.id, bag, registry.Vest, 1)
	r.settle()

	equip := prediction.Op{Kind: prediction.Equip, From: honest.id, To: honest.id, Item: sword}
	for key := range prediction.Window {
		r.request(honest, equip)
		flooder.pack.Call(transact, key, nil)
	}
	flooder.pack.Call(transact, prediction.Window, nil)
	r.players = slices.Delete(r.players, 1, 2)
	r.Run(time.Second)
	r.settle()
	if !flooder.net.Closed() || len(honest.answers) != prediction.Window || r.server.World.Items.Len() != 1 {
		t.Errorf("closed: %t; %d answers to the other; %d items left", flooder.net.Closed(), len(honest.answers), r.server.World.Items.Len())
	}
}

func TestAnInventoryThatIsNoLongerRelevantLeavesTheClient(t *testing.T) {
	r := newRig(t, 1, 1, badLink)
	p, host := r.players[0], r.server.NewHost()
	crate := r.server.Open(host, Chest, 4)
	sword := r.put(crate, bag, registry.Sword, 1)
	sees := func() bool { _, ok := p.World.Items.Find(sword); return ok }
	for _, relevant := range []bool{true, false, true} {
		host.SetPolicy(replication.Policy{AlwaysRelevant: relevant, OwnerOnly: !relevant})
		if !r.RunUntil(settleTime, func() bool { return sees() == relevant }) {
			t.Fatalf("relevant: %t; the client sees the sword: %t", relevant, sees())
		}
	}
}
