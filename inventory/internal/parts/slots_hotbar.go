package parts

import (
	"time"

	"repprof/inventory/internal/game"
	"repprof/replication"
)

// The bots' tally of what their interface showed.
const (
	Drawn      = "slots drawn"
	DrawnEmpty = "empty slots, drawn before their item had arrived"
)

// definitions returns the assets that slots refer to. A client loads an asset by
// its path, so a reference to one resolves at once.
func definitions(s *game.Server) []*replication.Object {
	var all []*replication.Object
	for _, name := range []string{"Bandage", "Bread", "Elixir", "Flare", "Rope", "Scroll", "Torch", "Whetstone"} {
		all = append(all, s.Asset("/Game/Items/"+name+"."+name))
	}
	return all
}

// handle has the server answer an RPC that names a slot, and disconnect a client
// that names one that is not there.
func handle(s *game.Server, rpc string, do func(inv *SlotInventory, index int)) {
	s.Validate(SlotClass+"."+rpc, func(c *replication.Call) bool { return c.Get("Slot").Int() < c.Object.Data.(*SlotInventory).Len() })
	s.Handle(SlotClass+"."+rpc, func(c *replication.Call) { do(c.Object.Data.(*SlotInventory), c.Get("Slot").Int()) })
}

// draw tallies one slot as a bot's interface shows it.
func draw(b *game.Bot, hasItem bool) {
	b.Tally[Drawn]++
	if !hasItem {
		b.Tally[DrawnEmpty]++
	}
}

// Hotbar gives each player size slots, of which a bot uses one now and then. The
// mistake writes every slot in every frame. The cure flushes those that changed.
func Hotbar(size int) game.Part {
	return game.Part{
		Serve: func(s *game.Server) { serveHotbar(s, size) },
		Play: func(b *game.Bot) {
			b.NeedComponent(SlotInstance)
			random := b.Rand("hotbar")
			b.Every(time.Second, func(pawn *replication.Object) {
				pawn.Component(SlotInstance).Call("ServerUseSlot", random.IntN(size))
			})
		},
	}
}

func serveHotbar(s *game.Server, size int) {
	const fullSlot = 5
	kinds := definitions(s)
	s.OnJoin(func(c *replication.Conn) {
		contents := make([]SlotContents, size)
		for i := range contents {
			contents[i] = SlotContents{kinds[i%len(kinds)], 1 + i%fullSlot}
		}
		AttachSlots(c.Pawn(), contents)
	})
	restocked := 0
	handle(s, "ServerUseSlot", func(inv *SlotInventory, index int) {
		c := inv.Latest(index)
		if c.Quantity--; c.Quantity == 0 {
			restocked++
			c = SlotContents{kinds[restocked%len(kinds)], fullSlot}
		}
		inv.Defer(index, c)
		inv.component.Set("SelectedSlot", index)
	})
	s.Every(0, func() {
		for _, c := range s.Conns() {
			inv := SlotsOf(c.Pawn())
			if s.Fixed {
				inv.Flush()
				continue
			}
			for index := range inv.Len() {
				inv.Update(index, inv.Latest(index))
			}
		}
	})
}
