package parts

import (
	"time"

	"repprof/inventory/internal/game"
	"repprof/replication"
)

// Players start with a kit of the first few items, and deal in a few more.
const (
	kitStacks, kitQuantity = 6, 5
	everydayStacks         = 16
	useInterval            = 1500 * time.Millisecond
)

// Everyday gives each player an inventory, which bots add to and take from.
var Everyday = game.Part{Serve: serveEveryday, Play: playEveryday}

func serveEveryday(s *game.Server) {
	InventoryStacks.Serve(s.Server)
	s.OnJoin(func(c *replication.Conn) {
		inventory := InventoryStacks.Attach(c.Pawn())
		for i := range kitStacks {
			inventory.Add(game.ItemTag(i), kitQuantity)
		}
	})
}

func playEveryday(b *game.Bot) {
	var held [everydayStacks]int // what the server has, once it has heard every request
	for i := range kitStacks {
		held[i] = kitQuantity
	}
	random := b.Rand("stacks")
	b.Every(useInterval, func(pawn *replication.Object) {
		inventory := InventoryStacks.Replica(pawn)
		i, count, spend := random.IntN(len(held)), 1+random.IntN(6), random.IntN(5) < 3
		if spend && held[i] > 0 {
			if count = min(count, held[i]); inventory.Remove(game.ItemTag(i), count) {
				held[i] -= count
			}
		} else if inventory.Add(game.ItemTag(i), count) {
			held[i] += count
		}
	})
}

// Loot showers each inventory with items whose traits are small numbers. Whether
// those go as 64 bits each or packed is the schema's choice. It follows Everyday.
var Loot = game.Part{Serve: serveLoot}

func serveLoot(s *game.Server) {
	const kinds, perDrop, fullStack = 48, 8, 200
	s.OnJoin(func(c *replication.Conn) {
		random := s.Rand("traits", c.Index())
		InventoryStacks.Of(c.Pawn()).Traits = func() Traits {
			return Traits{1 + random.IntN(100), random.IntN(16), 1 + random.IntN(60), random.IntN(8)}
		}
	})
	random := s.Rand("loot", 0)
	s.Every(250*time.Millisecond, func() {
		for _, c := range s.Conns() {
			inventory := InventoryStacks.Of(c.Pawn())
			for _, i := range random.Perm(kinds)[:perDrop] {
				tag := game.ItemTag(everydayStacks + i)
				if inventory.Quantity(tag) >= fullStack {
					inventory.Remove(tag, inventory.Quantity(tag))
				} else {
					inventory.Add(tag, 1+random.IntN(5))
				}
			}
		}
	})
}

// Workshops keep every inventory busy: a dozen stocks of material, counted in
// grams, grow in each frame. The mistake makes each pawn relevant to everyone.
// The cure leaves pawns to be culled, and its schema makes the stacks owner only.
// It follows Everyday.
var Workshops = game.Part{Serve: serveWorkshops}

func serveWorkshops(s *game.Server) {
	const stocks, firstStock = 12, 2_000_000
	produce := func(c *replication.Conn, grams int) {
		for i := range stocks {
			InventoryStacks.Of(c.Pawn()).Add(game.ItemTag(everydayStacks+i), grams*(1+i))
		}
	}
	s.OnJoin(func(c *replication.Conn) {
		c.Pawn().SetPolicy(replication.Policy{AlwaysRelevant: !s.Fixed})
		produce(c, firstStock)
	})
	s.Every(0, func() {
		for _, c := range s.Conns() {
			produce(c, 3)
		}
	})
}
