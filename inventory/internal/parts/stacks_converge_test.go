package parts_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"repprof/internal/simnet"
	"repprof/inventory/internal/game"
	"repprof/inventory/internal/gametest"
	"repprof/inventory/internal/parts"
	"repprof/replication"
)

func contents(pawn *replication.Object) map[string]int {
	all := map[string]int{}
	for _, item := range pawn.Component("Inventory").FastArray("Inventory").Items() {
		all[item.Get("ItemTag").String()] += item.Get("Quantity").Int()
	}
	return all
}

// audit checks each callback against the array at that moment. What it returns
// says which items the callbacks have announced and not yet removed.
func audit(t *testing.T, c *replication.Client) map[*replication.Item]bool {
	live := map[*replication.Item]bool{}
	check := func(callback string, item *replication.Item, announced bool) {
		if live[item] != announced || !slices.Contains(item.Array().Items(), item) || item.Get("Quantity").Int() < 1 {
			t.Errorf("%s of %v: announced before %v, want %v; or it is not readable in its array", callback, item.Value(), live[item], announced)
		}
	}
	c.OnItems("InventoryComponent.Inventory", replication.ItemCallbacks{
		PostAdd:    func(item *replication.Item) { check("post-add", item, false); live[item] = true },
		PostChange: func(item *replication.Item) { check("post-change", item, true) },
		PreRemove:  func(item *replication.Item) { check("pre-remove", item, true); delete(live, item) },
	})
	return live
}

func TestEveryClientEndsWithTheServersInventories(t *testing.T) {
	const clients, seeds, tags = 3, 24, 5
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			link := simnet.Link{
				Latency: time.Duration(random.IntN(120)) * time.Millisecond, Jitter: time.Duration(random.IntN(60)) * time.Millisecond,
				Loss: 0.3 * float64(seed) / (seeds - 1), Reorder: 0.3 * random.Float64(), Duplicate: 0.3 * random.Float64(),
			}
			var live []map[*replication.Item]bool
			audited := game.Part{Play: func(b *game.Bot) { live = append(live, audit(t, b.Client)) }}
			m := gametest.Table{Map: "V1/Inventory", World: gametest.Together, Clients: clients, Seed: seed, Link: link}.Start(t, empty, audited)

			sent, ran := map[uint64][]string{}, map[uint64][]string{}
			for _, rpc := range []string{"ServerAddItem", "ServerRemoveItem"} {
				m.Server.Handle("InventoryComponent."+rpc, func(c *replication.Call) {
					id := c.Object.Actor().ID()
					ran[id] = append(ran[id], fmt.Sprint(rpc, c.Get("ItemTag").String(), c.Get("Count").Int()))
				})
			}
			for range 300 {
				pawn, tag, count := m.Bots[random.IntN(clients)].Pawn(), game.ItemTag(random.IntN(tags)), 1+random.IntN(3)
				rpc, ask := "ServerAddItem", parts.InventoryStacks.Replica(pawn).Add
				if random.IntN(2) == 0 {
					rpc, ask = "ServerRemoveItem", parts.InventoryStacks.Replica(pawn).Remove
				}
				if !ask(tag, count) {
					t.Fatalf("%s was not sent", rpc)
				}
				sent[pawn.ID()] = append(sent[pawn.ID()], fmt.Sprint(rpc, tag, count))
				m.Run(time.Duration(random.IntN(30)) * time.Millisecond)
			}
			m.Run(10 * time.Second) // on the same bad link

			if !maps.EqualFunc(sent, ran, slices.Equal) {
				t.Errorf("the server ran\n%v\nbut the clients sent\n%v", ran, sent)
			}
			for i, bot := range m.Bots {
				held := 0
				for owner := range clients {
					want := contents(gametest.Pawn(m, owner))
					held += len(want)
					if got := contents(bot.Object(m.Bots[owner].Pawn().ID())); !maps.Equal(got, want) {
						t.Errorf("client %d has %v for player %d, and the server %v", i, got, owner, want)
					}
				}
				if len(live[i]) != held {
					t.Errorf("client %d's callbacks leave %d stacks, want %d", i, len(live[i]), held)
				}
			}
		})
	}
}
