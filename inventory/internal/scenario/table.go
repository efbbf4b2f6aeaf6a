package scenario

import (
	"time"

	"repprof/internal/simnet"
	"repprof/inventory/internal/game"
	"repprof/inventory/internal/parts"
)

// The links that scenarios play on, each way.
var (
	broadband = simnet.Link{Latency: 20 * time.Millisecond, Jitter: 4 * time.Millisecond}
	poorLink  = simnet.Link{Latency: 80 * time.Millisecond, Jitter: 60 * time.Millisecond, Loss: 0.05}
)

// The culprits.
const (
	backpackItems = "BackpackComponent.Items"
	stackItems    = "InventoryComponent.Inventory"
	slotItems     = "SlotInventoryComponent.Slots"
	playEffect    = "EffectEmitter.MulticastPlayEffect"
)

// table lists the scenarios. Each raises its findings within 10 seconds, which is
// how long the demo plays.
func table() []Scenario {
	return []Scenario{{
		Name: "inventory", Map: "V1/Inventory",
		Mistake: "none: players walk about and use their stacks",
		Clients: 4, Duration: 15 * time.Second, Link: broadband,
		World: parts.Crowd, Parts: []game.Part{parts.Everyday},
	}, {
		Name: "match", Map: "V1/Match",
		Mistake:  "a busy game with a plain array, slots that are always dirty, and reliable effects",
		Cure:     "a fast array, deferred slots, and unreliable effects",
		Findings: []Finding{{"array-shift", backpackItems}, {"unchanged", slotItems}, {"reliable-spam", playEffect}},
		Clients:  8, Duration: 30 * time.Second, Link: broadband,
		World: parts.Crowd,
		Parts: append([]game.Part{
			parts.Scoreboard, parts.Everyday, parts.Backpack(1500 * time.Millisecond), parts.Hotbar(18), parts.Effects(1, 1),
		}, fragmentsInMatch...),
	}, {
		Name: "plain-array", Map: "V1/PlainArray",
		Mistake:  "a plain array of 200 items, used from the front",
		Cure:     "a fast array",
		Findings: []Finding{{"array-shift", backpackItems}},
		Clients:  4, Duration: 15 * time.Second, Link: broadband,
		World: parts.Sparse, Parts: []game.Part{parts.Backpack(500 * time.Millisecond)},
	}, {
		Name: "fat-struct", Map: "V1/FatStruct",
		Mistake:  "InventoryItem has members far wider than their values",
		Cure:     "a packed serializer",
		Findings: []Finding{{"wide-value", stackItems}},
		Clients:  4, Duration: 15 * time.Second, Link: broadband,
		World: parts.Sparse, Parts: []game.Part{parts.Everyday, parts.Loot},
	}, {
		Name: "dirty-slots", Map: "V1/DirtySlots",
		Mistake:  "slots are rewritten and marked dirty every tick, changed or not",
		Cure:     "deferred updates, flushed on change",
		Findings: []Finding{{"unchanged", slotItems}},
		Clients:  4, Duration: 15 * time.Second, Link: broadband,
		World: parts.Sparse, Parts: []game.Part{parts.Hotbar(48)},
	}, {
		Name: "reliable-flood", Map: "V1/ReliableFlood",
		Mistake:  "cosmetic effects are reliable multicasts, until a slow client's buffer overflows",
		Cure:     "unreliable multicasts",
		Findings: []Finding{{"reliable-pressure", playEffect}, {"reliable-spam", playEffect}, {"reliable-overflow", playEffect}},
		Clients:  4, Duration: 15 * time.Second, Link: broadband,
		World: parts.Sparse, Parts: []game.Part{parts.Effects(3, 16), parts.SlowClient},
	}, {
		Name: "huge-inventory", Map: "V1/HugeInventory",
		Mistake:  "a stash nears 64 KiB in one update, and its save RPC is refused for passing that",
		Cure:     "pages, sent a few at a time",
		Findings: []Finding{{"oversize", "StashComponent.Items"}, {"oversize", "StashComponent.ServerSaveStash"}},
		Clients:  2, Duration: 15 * time.Second, Link: broadband,
		World: parts.Sparse, Parts: []game.Part{parts.Stash},
	}, {
		Name: "pickup-race", Map: "V1/PickupRace",
		Mistake:  "a client RPC has the UI redraw on the next frame, whether the item has arrived or not",
		Cure:     "RepNotify",
		Findings: []Finding{{"rpc-before-state", "SlotInventoryComponent.ClientRedrawSlot"}},
		Clients:  4, Duration: 15 * time.Second, Link: poorLink,
		World: parts.Sparse, Parts: []game.Part{parts.Pickups},
	}, {
		Name: "always-relevant", Map: "V1/AlwaysRelevant",
		Mistake:  "everyone's inventory goes to everyone, past the rate limit",
		Cure:     "owner only, and culled",
		Findings: []Finding{{"not-owner", stackItems}, {"saturation", stackItems}},
		Clients:  16, Duration: 10 * time.Second, Link: broadband,
		World: parts.Sparse, Parts: []game.Part{parts.Everyday, parts.Workshops},
	}, {
		Name: "item-pointers", Map: "V1/ItemPointers",
		Mistake:  "slots refer to actors that are not relevant yet",
		Cure:     "stable ids",
		Findings: []Finding{{"unmapped-reference", slotItems}},
		Clients:  4, Duration: 15 * time.Second, Link: broadband,
		World: parts.Sparse, Parts: []game.Part{parts.Pointers},
	}}
}
