package parts_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"repprof/internal/simnet"
	"repprof/inventory/internal/game"
	"repprof/inventory/internal/gametest"
	"repprof/inventory/internal/parts"
	"repprof/inventory/internal/scenario"
	"repprof/inventory/internal/schemas"
	"repprof/replication"
)

const (
	size        = 4
	settleSlots = 300 * time.Millisecond
)

// A bench is one player's empty slots, and what each side hears of them.
type bench struct {
	*scenario.Match
	inv     *parts.SlotInventory
	item    *replication.Object
	told    []int    // the inventory, on the server
	arrived []string // on the client, as "index:quantity"
}

func startSlots(t *testing.T, seed uint64, link simnet.Link) *bench {
	b := &bench{}
	b.Match = gametest.Table{Map: "V1/DirtySlots", World: gametest.Together, Clients: 1, Seed: seed, Link: link}.Start(t, game.Part{
		Serve: func(s *game.Server) {
			b.item = s.Asset("/Game/Items/Rope.Rope")
			s.OnJoin(func(c *replication.Conn) { b.inv = parts.AttachSlots(c.Pawn(), make([]parts.SlotContents, size)) })
		},
	})
	b.Run(settleSlots)
	b.inv.OnUpdate = func(index int) { b.told = append(b.told, index) }
	b.Bots[0].OnItems("SlotInventoryComponent.Slots", replication.ItemCallbacks{PostChange: func(item *replication.Item) {
		b.arrived = append(b.arrived, fmt.Sprint(item.Get("ServerIndex").Int(), ":", item.Get("Quantity").Int()))
	}})
	return b
}

func (b *bench) holding(quantity int) parts.SlotContents {
	return parts.SlotContents{Item: b.item, Quantity: quantity}
}

func (b *bench) replica(index int) *replication.Item {
	return parts.FindSlot(b.Bots[0].Pawn().Component(parts.SlotInstance), index)
}

func (b *bench) updates() int64 { return gametest.Sent(b.Match, parts.SlotClass, parts.Property).Count }

func TestAnUpdateCopiesMarksAndTells(t *testing.T) {
	b := startSlots(t, 1, simnet.Link{})
	b.inv.Update(2, b.holding(7))
	if b.inv.At(2) != b.holding(7) || !slices.Equal(b.told, []int{2}) {
		t.Errorf("the slot holds %v, and the inventory was told of %v", b.inv.At(2), b.told)
	}
	b.Run(settleSlots)
	if !slices.Equal(b.arrived, []string{"2:7"}) || b.replica(2).Get("Item").Object().ID() != b.item.ID() {
		t.Errorf("the client heard %v, and has %v", b.arrived, b.replica(2).Value())
	}

	before := b.updates()
	b.inv.Update(2, b.holding(7))
	b.Run(settleSlots)
	if b.updates() != before+1 {
		t.Error("an update with equal values was not marked dirty")
	}
}

func TestADeferredUpdateWaitsForItsFlush(t *testing.T) {
	b := startSlots(t, 1, simnet.Link{})
	before := b.updates()
	for quantity := 1; quantity <= 3; quantity++ {
		b.inv.Defer(3, b.holding(quantity))
		b.inv.Defer(1, b.holding(10*quantity))
		b.Run(settleSlots)
	}
	if b.inv.At(3) != (parts.SlotContents{}) || len(b.told) > 0 || b.updates() != before {
		t.Fatalf("before the flush the slot holds %v, the inventory was told of %v, and %d updates went", b.inv.At(3), b.told, b.updates()-before)
	}
	for range 2 {
		b.inv.Flush()
		b.Run(settleSlots)
	}
	if !slices.Equal(b.told, []int{1, 3}) || !slices.Equal(b.arrived, []string{"1:30", "3:3"}) || b.updates() != before+1 {
		t.Errorf("the inventory was told of %v, and the client heard %v in %d updates", b.told, b.arrived, b.updates()-before)
	}
}

func TestAnUpdateOvertakesADeferredOne(t *testing.T) {
	b := startSlots(t, 1, simnet.Link{})
	b.inv.Defer(0, b.holding(1))
	b.inv.Update(0, b.holding(2))
	b.inv.Flush()
	if b.inv.At(0) != b.holding(2) || len(b.told) != 1 {
		t.Errorf("the slot holds %v after %d updates", b.inv.At(0), len(b.told))
	}
}

func TestTheArrayReservesTwoHandles(t *testing.T) {
	var handles []string
	for _, h := range schemas.Compile(schemas.Folder + "V1/DirtySlots").Class(parts.SlotClass).Handles {
		handles = append(handles, h.Name)
	}
	// ActorComponent has handles 1 and 2, and the array 3 and 4.
	if got := slices.Index(handles, "SelectedSlot") + 1; got != 5 {
		t.Errorf("SelectedSlot is handle %d of %q, want 5", got, handles)
	}
}

func TestSlotsConvergeOnABadLink(t *testing.T) {
	for seed := range uint64(16) {
		b := startSlots(t, seed, simnet.Link{Latency: 60 * time.Millisecond, Jitter: 40 * time.Millisecond, Loss: 0.3, Reorder: 0.2, Duplicate: 0.2})
		random := rand.New(rand.NewPCG(seed, 0))
		for range 200 {
			index, c := random.IntN(size), b.holding(random.IntN(3))
			if c.Quantity == 0 {
				c.Item = nil
			}
			switch random.IntN(3) {
			case 0:
				b.inv.Update(index, c)
			case 1:
				b.inv.Defer(index, c)
			default:
				b.inv.Flush()
			}
			b.Run(time.Duration(random.IntN(30)) * time.Millisecond)
		}
		b.Run(10 * time.Second)
		for index := range size {
			got, want := b.replica(index), b.inv.At(index)
			if got.Get("Quantity").Int() != want.Quantity || (got.Get("Item").Object() != nil) != (want.Item != nil) {
				t.Errorf("seed %d: slot %d is %v on the client, and %v on the server", seed, index, got.Value(), want)
			}
		}
	}
}

func TestASlotThatIsNotThereCostsTheConnection(t *testing.T) {
	m, _ := gametest.Scenario(t, "dirty-slots", false, 1)
	m.Run(time.Second)
	m.Bots[0].Pawn().Component(parts.SlotInstance).Call("ServerUseSlot", 255)
	m.Run(time.Second)
	if !m.Bots[0].Closed() || len(m.Server.Conns()) != len(m.Bots)-1 {
		t.Errorf("closed: %v, with %d of %d clients left", m.Bots[0].Closed(), len(m.Server.Conns()), len(m.Bots))
	}
}

func TestThePickupRaceIsLostOnAPoorLinkAlone(t *testing.T) {
	emptyShare := func(fixed, clean bool, seed uint64) float64 {
		m, s := gametest.Scenario(t, "pickup-race", fixed, seed)
		if clean {
			m = s.Setup(fixed, seed).Simulate(s.Clients, simnet.Link{})
		}
		m.Run(s.Duration)
		drawn := gametest.Tallied(m, parts.Drawn)
		if drawn < 40 {
			t.Fatalf("seed %d: only %d slots were drawn", seed, drawn)
		}
		return float64(gametest.Tallied(m, parts.DrawnEmpty)) / float64(drawn)
	}
	for seed := range uint64(3) {
		poor, clean, cured := emptyShare(false, false, seed), emptyShare(false, true, seed), emptyShare(true, false, seed)
		if poor < 0.1 || clean > 0.05 || cured > 0 {
			t.Errorf("seed %d: empty slots are %.2f on a poor link, %.2f on a clean one, and %.2f when cured", seed, poor, clean, cured)
		}
	}
}

func TestAnItemIsNullUntilItsActorIsRelevant(t *testing.T) {
	m, _ := gametest.Scenario(t, "item-pointers", false, 1)
	item := func(index int) *replication.Object {
		return parts.FindSlot(m.Bots[0].Pawn().Component(parts.SlotInstance), index).Get("Item").Object()
	}
	const unused = 9 // the bot will not have come to it
	notified := false
	m.Bots[0].OnItems("SlotInventoryComponent.Slots", replication.ItemCallbacks{PostChange: func(slot *replication.Item) {
		notified = notified || slot.Get("ServerIndex").Int() == unused
	}})
	m.Run(3 * time.Second)
	if item(unused) != nil || notified || gametest.Tallied(m, parts.DrawnEmpty) == 0 {
		t.Fatal("an item in the vault has reached the client")
	}
	m.Bots[0].Pawn().Component(parts.SlotInstance).Call("ServerUseSlot", unused)
	m.Run(settleSlots)
	if item(unused) == nil || !notified {
		t.Errorf("once relevant, the item has arrived: %v; and was notified: %v", item(unused) != nil, notified)
	}

	m, _ = gametest.Scenario(t, "item-pointers", true, 1)
	m.Run(3 * time.Second)
	if gametest.Tallied(m, parts.Drawn) == 0 || gametest.Tallied(m, parts.DrawnEmpty) != 0 {
		t.Errorf("with ids, %d of %d slots were empty", gametest.Tallied(m, parts.DrawnEmpty), gametest.Tallied(m, parts.Drawn))
	}
}
