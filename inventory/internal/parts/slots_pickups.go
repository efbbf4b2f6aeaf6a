package parts

import (
	"time"

	"repprof/inventory/internal/game"
	"repprof/replication"
)

// Pickups has bots pick items up, which takes the server a frame. The mistake
// tells the client at once, by RPC, to draw the slot on its next frame. The cure
// draws a slot when it has replicated.
var Pickups = game.Part{Serve: servePickups, Play: playPickups}

const (
	pickupSlots    = 24
	pickupInterval = 700 * time.Millisecond
)

// nextFrame returns a function that puts work off until the next frame. What
// arrives between two frames belongs to the second, as in the engine.
func nextFrame(onTick func(func(time.Duration))) func(work func()) {
	var due, waiting []func()
	onTick(func(time.Duration) {
		for _, work := range due {
			work()
		}
		due, waiting = waiting, nil
	})
	return func(work func()) { waiting = append(waiting, work) }
}

func servePickups(s *game.Server) {
	kinds, later := definitions(s), nextFrame(s.OnTick)
	s.OnJoin(func(c *replication.Conn) { AttachSlots(c.Pawn(), make([]SlotContents, pickupSlots)) })
	handle(s, "ServerPickUp", func(inv *SlotInventory, index int) {
		if !s.Fixed {
			inv.component.Call("ClientRedrawSlot", index)
		}
		later(func() {
			inv.Defer(index, SlotContents{kinds[index%len(kinds)], 1})
			inv.Defer((index+pickupSlots/2)%pickupSlots, SlotContents{}) // the oldest item makes room
			inv.Flush()
		})
	})
}

func playPickups(b *game.Bot) {
	b.NeedComponent(SlotInstance)
	b.Tally[DrawnEmpty] = 0
	picked := 0
	b.Every(pickupInterval, func(pawn *replication.Object) {
		pawn.Component(SlotInstance).Call("ServerPickUp", picked%pickupSlots)
		picked++
	})
	show := func(slot *replication.Item) { draw(b, slot != nil && slot.Get("Item").Object() != nil) }
	if b.Fixed {
		filled := func(slot *replication.Item) {
			if slot.Get("Quantity").Int() > 0 && slot.Get("Item").Object() != nil {
				show(slot)
			}
		}
		b.OnItems(SlotClass+"."+Property, replication.ItemCallbacks{PostAdd: filled, PostChange: filled})
		return
	}
	later := nextFrame(b.OnTick)
	b.Handle(SlotClass+".ClientRedrawSlot", func(c *replication.Call) {
		component, index := c.Object, c.Get("Slot").Int()
		later(func() { show(FindSlot(component, index)) })
	})
}
