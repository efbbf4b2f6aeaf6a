package parts

import (
	"math"
	"time"

	"repprof/inventory/internal/game"
	"repprof/replication"
)

// Pointers fills each player's slots with items that are actors. An item waits out
// of everyone's sight until its slot is used. The mistake has a slot refer to the
// actor, which is null on the client until then. The cure gives the item's id.
var Pointers = game.Part{Serve: servePointers, Play: playPointers}

const pointerSlots = 16

// vault is far below the map.
var vault = replication.Vector{Z: -200_000}

func servePointers(s *game.Server) {
	actors := map[*replication.Conn][]*replication.Object{}
	spawned := 0
	s.OnJoin(func(c *replication.Conn) {
		contents := make([]SlotContents, pointerSlots)
		for i := range contents {
			item, id := s.Spawn("ItemActor"), 1+spawned%math.MaxUint16
			spawned++
			item.Set("ItemId", id)
			item.SetLocation(vault)
			actors[c] = append(actors[c], item)
			if contents[i] = (SlotContents{item, 1}); s.Fixed {
				contents[i].Item = id
			}
		}
		AttachSlots(c.Pawn(), contents)
	})
	s.OnLeave(func(c *replication.Conn) {
		for _, item := range actors[c] {
			item.Destroy()
		}
		delete(actors, c)
	})
	handle(s, "ServerUseSlot", func(inv *SlotInventory, index int) {
		pawn := inv.component.Actor()
		actors[pawn.Conn()][index].SetMovement(replication.Movement{Location: pawn.Location()})
	})
}

func playPointers(b *game.Bot) {
	b.NeedComponent(SlotInstance)
	b.Tally[DrawnEmpty] = 0
	used := 0
	b.Every(2*time.Second, func(pawn *replication.Object) {
		component := pawn.Component(SlotInstance)
		for _, slot := range component.FastArray(Property).Items() {
			if item := slot.Get("Item"); b.Fixed {
				draw(b, item.Int() != 0)
			} else {
				draw(b, item.Object() != nil)
			}
		}
		component.Call("ServerUseSlot", used%pointerSlots)
		used++
	})
}
