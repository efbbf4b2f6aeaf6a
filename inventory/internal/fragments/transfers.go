package fragments

import (
	"math/rand/v2"
	"time"

	"repprof/inventory/internal/fragments/catalog"
	"repprof/inventory/internal/fragments/goods"
	"repprof/inventory/internal/fragments/operation"
	"repprof/inventory/internal/fragments/registry"
	"repprof/inventory/internal/fragments/replica"
	"repprof/inventory/internal/game"
	"repprof/replication"
)

var staticGoods = goods.Catalog(catalog.Static)

// Transfers has players race for the contents of two chests and of the ground.
var Transfers = game.Part{
	Serve: func(g *game.Server) {
		s := replica.NewServer(g.Server, staticGoods)
		s.OnJoin = func(_ *replication.Conn, pack registry.InventoryID) { addKit(s, pack) }
		s.OpenGround(s.NewHost())
		for range 2 {
			addKit(s, s.Open(s.NewHost(), replica.Chest, 24))
		}
		g.Every(time.Second, func() { wear(g, s) })
	},
	Play: func(b *game.Bot) { shuffle(b, 400*time.Millisecond) },
}

// Match is the part of a busy game: each player sorts a pack and a locker that
// no one else sees, so its cost for each client does not grow with their number.
var Match = game.Part{
	Serve: func(g *game.Server) {
		s := replica.NewServer(g.Server, staticGoods)
		s.OnJoin = func(c *replication.Conn, pack registry.InventoryID) {
			addKit(s, pack)
			s.Open(c.Controller(), replica.Locker, 12)
		}
		g.Every(2*time.Second, func() { wear(g, s) })
	},
	Play: func(b *game.Bot) { shuffle(b, 2*time.Second) },
}

func addKit(s *replica.Server, to registry.InventoryID) {
	put := func(in registry.Handle, def catalog.ID, quantity int) registry.Handle {
		return add(s, to, in, registry.AnySlot, def, quantity)
	}
	var bag registry.Handle
	backpack := put(bag, goods.Backpack, 1)
	put(put(backpack, goods.Pouch, 1), goods.Bullets, 45)
	put(backpack, goods.Ration, 6)
	put(bag, goods.Vest, 1)
	put(bag, goods.Sword, 1)
	must(s.Execute(operation.Op{Kind: operation.Equip, From: to, To: to, Item: put(bag, goods.Rifle, 1)}))
}

// wear takes durability from the weapon in each player's hand, and mends one that has none left.
func wear(g *game.Server, s *replica.Server) {
	for _, c := range g.Conns() {
		weapon := s.World.Items.Slots(registry.Equipment(s.Pack(c)))[catalog.Hand-1]
		if view, ok := s.World.Items.Effective(weapon, catalog.Durability); ok && view.Mutable() {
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
			if op.Kind == operation.Drop && !c.SeesGround() {
				continue
			}
			if _, err := c.Request(op); err == nil {
				return
			}
		}
	})
}

// chain moves a backpack to another inventory and, without waiting for the server, a weapon into it.
func chain(c *replica.Client, rng *rand.Rand) bool {
	inventories := c.Inventories()
	i := rng.Perm(len(inventories))
	if len(i) < 2 {
		return false
	}
	from, to := inventories[i[0]], inventories[i[1]]
	var backpack, weapon registry.Handle
	for _, n := range c.World.Items.Contents(from) {
		category, _ := c.World.Items.Effective(n.Handle, catalog.Category)
		switch {
		case n.Definition == goods.Backpack:
			backpack = n.Handle
		case category.Tag == "Item.Category.Weapon" && n.Parent.Holder.IsZero():
			weapon = n.Handle
		}
	}
	if _, err := c.Request(operation.Op{Kind: operation.Transfer, From: from, To: to, Item: backpack, Slot: registry.AnySlot}); err != nil {
		return false
	}
	_, err := c.Request(operation.Op{Kind: operation.Transfer, From: from, To: to, Item: weapon, Target: backpack, Slot: registry.AnySlot})
	return err == nil
}
