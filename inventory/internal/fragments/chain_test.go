package fragments

import (
	"errors"
	"testing"

	"repprof/internal/simnet"
	"repprof/inventory/internal/fragments/prediction"
	"repprof/inventory/internal/fragments/registry"
	"repprof/inventory/internal/fragments/worldtest"
)

var bag registry.Handle // as a target

// chain moves a backpack to a chest's first slot, and at once a weapon into it.
func (r *rig) chain(p *rigPlayer, backpack, weapon registry.Handle) (first, second uint32) {
	return r.request(p, prediction.Op{Kind: prediction.Transfer, From: p.id, To: r.chests[0], Item: backpack}),
		r.request(p, prediction.Op{Kind: prediction.Transfer, From: p.id, To: r.chests[0], Item: weapon, Target: backpack, Slot: registry.AnySlot})
}

func TestTheChainIsConfirmedWithItsHandlesUnchanged(t *testing.T) {
	var lost int64
	for seed := range uint64(20) {
		r := newRig(t, seed, 1, badLink)
		p := r.players[0]
		backpack, rifle := r.put(p.id, bag, registry.Backpack, 1), r.put(p.id, bag, registry.Rifle, 1)
		r.put(p.id, backpack, registry.Ration, 2)
		r.settle()

		first, second := r.chain(p, backpack, rifle)
		predicted := worldtest.Describe(p.World, r.seenBy(p)...)
		r.RunUntil(settleTime, func() bool {
			if got := worldtest.Describe(p.World, r.seenBy(p)...); got != predicted {
				t.Fatalf("seed %d: while waiting, the client showed\n%s", seed, got)
			}
			return p.Pending() == 0
		})
		r.settle()

		if len(p.answers) != 2 || p.answers[first].Refusal != nil || p.answers[second].Refusal != nil {
			t.Errorf("seed %d: answers %v", seed, p.answers)
		}
		items := r.server.World.Items
		if n, _ := items.Find(rifle); n.Parent != registry.Inside(backpack) || len(n.Fragments) != 2 || items.InventoryOf(backpack) != r.chests[0] {
			t.Errorf("seed %d: the server has\n%s", seed, worldtest.Describe(r.server.World, r.seenBy(p)...))
		}
		lost += r.server.net.Conns()[0].Stats().LostPackets
	}
	if lost == 0 {
		t.Error("the link lost nothing")
	}
}

func TestARefusedChainEndsInTheServersState(t *testing.T) {
	for seed := range uint64(20) {
		r := newRig(t, seed, 1, badLink)
		slow, quick := r.players[0], r.join(simnet.Link{})
		backpack, rifle := r.put(slow.id, bag, registry.Backpack, 1), r.put(slow.id, bag, registry.Rifle, 1)
		vest := r.put(quick.id, bag, registry.Vest, 1)
		r.settle()
		before := worldtest.Describe(slow.World, slow.id)

		first, second := r.chain(slow, backpack, rifle)
		r.request(quick, prediction.Op{Kind: prediction.Transfer, From: quick.id, To: r.chests[0], Item: vest})
		r.settle()

		if !errors.Is(slow.answers[first].Refusal, registry.ErrNoRoom) || !errors.Is(slow.answers[second].Refusal, prediction.ErrElsewhere) {
			t.Errorf("seed %d: answers %v", seed, slow.answers)
		}
		if got := worldtest.Describe(slow.World, slow.id); got != before {
			t.Errorf("seed %d: the pack ends as\n%s", seed, got)
		}
	}
}
