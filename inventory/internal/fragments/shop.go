// Package fragments is the third inventory of the reference game: items that come
// from definitions, carry fragments, nest in containers and are moved by prediction.
//
// This package has its server, its client and the parts that scenarios are made
// of. Packages registry and prediction, beneath it, need no network.
package fragments

import (
	"math/rand/v2"
	"time"

	"repprof/inventory/internal/fragments/prediction"
	"repprof/inventory/internal/fragments/registry"
	"repprof/inventory/internal/game"
	"repprof/replication"
)

// Each counter is an actor of its own, which keeps its opening bunch well under the limit.
const (
	counters     = 6
	counterWares = 64
	counterSlots = 80 // the rest take what players sell
)

// Shop is a large shop, whose wares have only read-only fragments. The mistake
// keeps those as runtime fragments, and the cure as static ones. Nothing else differs.
var Shop = game.Part{Serve: serveShop, Play: playShop}

func shopGoods(fixed bool) *registry.Catalog {
	if fixed {
		return registry.Goods(registry.Static)
	}
	return registry.Goods(registry.Runtime)
}

func serveShop(g *game.Server) {
	s := NewServer(g.Server, shopGoods(g.Fixed))
	s.OnJoin = func(_ *replication.Conn, pack registry.InventoryID) {
		add(s, pack, registry.Handle{}, registry.AnySlot, registry.Rifle, 1)
	}
	rng := g.Rand("shop", 0)
	var shops [counters]registry.InventoryID
	for i := range shops {
		shops[i] = s.Open(s.NewHost(), ShopClass, counterSlots)
		for slot := range counterWares {
			restock(s, rng, shops[i], slot)
		}
	}
	g.Every(500*time.Millisecond, func() { restock(s, rng, shops[rng.IntN(counters)], rng.IntN(counterSlots)) })
}

// restock clears a slot and, if it is one for wares, puts a new one there.
func restock(s *Server, rng *rand.Rand, shop registry.InventoryID, slot int) {
	if old := s.World.Items.Slots(registry.Bag(shop))[slot]; !old.IsZero() {
		must(s.Execute(prediction.Op{Kind: prediction.Remove, From: shop, To: shop, Item: old}))
	}
	if slot < counterWares {
		add(s, shop, registry.Handle{}, slot, registry.FirstWare+registry.DefinitionID(rng.IntN(registry.Wares)), 1+rng.IntN(100))
	}
}

// playShop has a bot buy a ware and sell it again, by turns.
func playShop(b *game.Bot) {
	const basket = 1 // the slot of the pack that a ware goes to
	c, rng := newClient(b, shopGoods(b.Fixed)), b.Rand("shop")
	// The shop takes longer to arrive in the mistake than in the cure. Waiting keeps their actions the same.
	arrived := false
	b.After(2*time.Second, func(*replication.Object) { arrived = true })
	b.Every(2*time.Second, func(*replication.Object) {
		shop, slot := registry.InventoryID(1+rng.IntN(counters)), rng.IntN(counterWares)
		pack, ok := c.Pack()
		wares, carried := c.World.Items.Slots(registry.Bag(shop)), c.World.Items.Slots(registry.Bag(pack))
		if !arrived || !ok || len(wares) < counterWares || len(carried) <= basket {
			return
		}
		op := prediction.Op{Kind: prediction.Transfer, From: shop, To: pack, Item: wares[slot], Slot: basket}
		if bought := carried[basket]; !bought.IsZero() {
			op = prediction.Op{Kind: prediction.Transfer, From: pack, To: shop, Item: bought, Slot: registry.AnySlot}
		}
		_, _ = c.Request(op) // the slot may be empty, or the counter full
	})
}
