package fragments

import (
	"math/rand/v2"
	"time"

	"repprof/inventory/internal/fragments/prediction"
	"repprof/inventory/internal/fragments/registry"
	"repprof/inventory/internal/game"
	"repprof/replication"
)

var staticGoods = registry.Goods(registry.Static)

// Transfers has players race for the contents of two chests and of the ground.
var Transfers = game.Part{
	Serve: func(g *game.Server) {
		s := NewServer(g.Server, staticGoods)
		s.OnJoin = func(_ *replication.Conn, pack registry.InventoryID) { addKit(s, pack) }
		s.OpenGround(s.NewHost())
		for range 2 {
			addKit(s, s.Open(s.NewHost(), Chest, 24))
		}
		g.Every(time.Second, func() { wear(g, s) })
	},
	Play: func(b *game.Bot) { shuffle(b, 400*time.Millisecond) },
}

// Match is the part of a busy game: each player sorts a pack and a locker that
// no one else sees, so its cost for each client does not grow with their number.
var Match = game.Part{
	Serve: func(g *game.Server) {
		s := NewServer(g.Server, staticGoods)
		s.OnJoin = func(c *replication.Conn, pack registry.InventoryID) {
			addKit(s, pack)
			s.Open(c.Controller(), Locker, 12)
		}
		g.Every(2*time.Second, func() { wear(g, s) })
	},
	Play: func(b *game.Bot) { shuffle(b, 2*time.Second) },
}

func addKit(s *Server, to registry.InventoryID) {
	put := func(in registry.Handle, def registry.DefinitionID, quantity int) registry.Handle {
		return add(s, to, in, registry.AnySlot, def, quantity)
	}
	var bag registry.Handle
	backpack := put(bag, registry.Backpack, 1)
	put(put(backpack, registry.Pouch, 1), registry.Bullets, 45)
	put(backpack, registry.Ration, 6)
	put(bag, registry.Vest, 1)
	put(bag, registry.Sword, 1)
	must(s.Execute(prediction.Op{Kind: prediction.Equip, From: to, To: to, Item: put(bag, registry.Rifle, 1)}))
}

// wear takes durability from the weapon in each player's hand, and mends one that has none left.
func wear(g *game.Server, s *Server) {
	for _, c := range g.Conns() {
		weapon := s.World.Items.Slots(registry.Equipment(s.Pack(c)))[registry.Hand-1]
		if view, ok := s.World.Items.Effective(weapon, registry.Durability); ok && view.Mutable() {
			view.Value = (view.Value + 100) % 101
			if err := s.SetRuntime(weapon, view.Fragment); err != nil {
				panic(err) // the view said that it can change
			}
		}
	}
}

// shuffle has a bot play, in each interval, a chain or one operation of any kind.
func shuffle(b *game.Bot, interval time.Duration) {
	const attempts = 8
	c, rng := newClient(b, staticGoods), b.Rand("transfers")
	b.Every(interval, func(*replication.Object) {
		if _, ok := c.Pack(); !ok {
			return
		}
		if rng.IntN(3) == 0 && chain(c, rng) {
			b.Tally["chains of transfers predicted"]++
			return
		}
		for range attempts {
			op := c.World.Random(rng, c.Inventories())
			if op.Kind == prediction.Drop && !c.SeesGround() {
				continue
			}
			if _, err := c.Request(op); err == nil {
				return
			}
		}
	})
}

// chain moves a backpack to another inventory and, without waiting for the server, a weapon into it.
func chain(c *Client, rng *rand.Rand) bool {
	inventories := c.Inventories()
	i := rng.Perm(len(inventories))
	if len(i) < 2 {
		return false
	}
	from, to := inventories[i[0]], inventories[i[1]]
	var backpack, weapon registry.Handle
	for _, n := range c.World.Items.Contents(from) {
		category, _ := c.World.Items.Effective(n.Handle, registry.Category)
		switch {
		case n.Definition == registry.Backpack:
			backpack = n.Handle
		case category.Tag == "Item.Category.Weapon" && n.Parent.Holder.IsZero():
			weapon = n.Handle
		}
	}
	if _, err := c.Request(prediction.Op{Kind: prediction.Transfer, From: from, To: to, Item: backpack, Slot: registry.AnySlot}); err != nil {
		return false
	}
	_, err := c.Request(prediction.Op{Kind: prediction.Transfer, From: from, To: to, Item: weapon, Target: backpack, Slot: registry.AnySlot})
	return err == nil
}
