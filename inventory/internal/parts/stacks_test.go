package parts_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"repprof/inventory/internal/game"
	"repprof/inventory/internal/gametest"
	"repprof/inventory/internal/parts"
	"repprof/inventory/internal/scenario"
	"repprof/replication"
)

const (
	sword = "Item.Sword.Iron"
	arrow = "Item.Arrow.Flint"
	// settle is ample for a request and its answer on a clean link.
	settleStacks = 300 * time.Millisecond
)

// empty gives each player an inventory, and leaves the playing to the test.
var empty = game.Part{Serve: func(s *game.Server) {
	parts.InventoryStacks.Serve(s.Server)
	s.OnJoin(func(c *replication.Conn) { parts.InventoryStacks.Attach(c.Pawn()) })
}}

// startStacks returns a match of two, with both sides of the first player's inventory.
func startStacks(t *testing.T, world parts.Pawns) (*scenario.Match, *parts.StackComponent, parts.StackReplica) {
	m := gametest.Table{Map: "V1/Inventory", World: world, Clients: 2}.Start(t, empty)
	m.Run(settleStacks)
	return m, parts.InventoryStacks.Of(gametest.Pawn(m, 0)), parts.InventoryStacks.Replica(m.Bots[0].Pawn())
}

func TestAddingRaisesAStackAndZeroRemovesIt(t *testing.T) {
	m, server, client := startStacks(t, gametest.Together)
	list := m.Bots[0].Pawn().Component("Inventory").FastArray("Inventory")
	for _, step := range []struct {
		do             func(string, int) bool
		tag            string
		count          int
		arrows, stacks int
	}{
		{client.Add, arrow, 5, 5, 1},
		{client.Add, arrow, 7, 12, 1},
		{client.Add, sword, 1, 12, 2},
		{client.Remove, arrow, 11, 1, 2},
		{client.Remove, arrow, 1, 0, 1},
		{client.Remove, arrow, 1, 0, 1},
		{client.Add, arrow, 2, 2, 2},
		{client.Remove, arrow, 99, 0, 1},
		{client.Add, "Effect.Dust", 1, 0, 1},
		{client.Add, arrow, math.MaxInt32, math.MaxInt32, 2},
		{client.Add, arrow, 1, math.MaxInt32, 2},
	} {
		step.do(step.tag, step.count)
		m.Run(settleStacks)
		if server.Quantity(arrow) != step.arrows || client.Quantity(arrow) != step.arrows || list.Len() != step.stacks {
			t.Fatalf("after %d of %s: %d arrows on the server, %d on the client, in %d stacks; want %d in %d",
				step.count, step.tag, server.Quantity(arrow), client.Quantity(arrow), list.Len(), step.arrows, step.stacks)
		}
	}
}

func TestACountBelowOneIsRefusedOnBothSides(t *testing.T) {
	for _, count := range []int{0, -3} {
		for _, rpc := range []string{"ServerAddItem", "ServerRemoveItem"} {
			m, server, client := startStacks(t, gametest.Together)
			server.Add(arrow, 5)
			if client.Add(arrow, count) || client.Remove(arrow, count) || server.Add(arrow, count) || server.Remove(arrow, count) {
				t.Errorf("a count of %d was taken", count)
			}
			m.Run(settleStacks)
			if m.Bots[0].Closed() {
				t.Fatalf("the client sent a count of %d", count)
			}

			m.Bots[0].Pawn().Component("Inventory").Call(rpc, arrow, count)
			m.Run(settleStacks)
			if server.Quantity(arrow) != 5 || !m.Bots[0].Closed() || m.Bots[1].Closed() {
				t.Errorf("a forged %s of %d left %d arrows; closed: %v, and the other client %v",
					rpc, count, server.Quantity(arrow), m.Bots[0].Closed(), m.Bots[1].Closed())
			}
		}
	}
}

func TestOneEventFiresOnClientsAndOnTheServer(t *testing.T) {
	m, server, client := startStacks(t, gametest.Together)
	var events [3][]string
	record := func(side int) func(parts.StackChange) {
		return func(c parts.StackChange) { events[side] = append(events[side], fmt.Sprint(c.Tag, " ", c.Quantity)) }
	}
	parts.InventoryStacks.Watch(m.Bots[0].Client, record(0))
	parts.InventoryStacks.Watch(m.Bots[1].Client, record(1))
	server.OnChange = record(2)

	server.Add(arrow, 5)
	if len(events[2]) != 1 {
		t.Error("the server's event did not fire at once")
	}
	m.Run(settleStacks)
	client.Add(arrow, 2)
	m.Run(settleStacks)
	client.Remove(arrow, 7)
	m.Run(settleStacks)
	want := []string{arrow + " 5", arrow + " 7", arrow + " 0"}
	for side, name := range []string{"the owner", "the other client", "the server"} {
		if !slices.Equal(events[side], want) {
			t.Errorf("%s saw %q, want %q", name, events[side], want)
		}
	}
}

func TestStacksGoWhereverThePawnIsRelevant(t *testing.T) {
	m, server, _ := startStacks(t, gametest.Together)
	server.Add(sword, 3)
	m.Run(settleStacks)
	seen := m.Bots[1].Object(m.Bots[0].Pawn().ID())
	if seen == nil || parts.InventoryStacks.Replica(seen).Quantity(sword) != 3 {
		t.Error("a player in sight does not have the other's stacks")
	}

	m, server, _ = startStacks(t, parts.Pawns{InSight: 0.01})
	parts.InventoryStacks.Watch(m.Bots[1].Client, func(c parts.StackChange) { t.Errorf("a player out of sight heard of %s", c.Tag) })
	server.Add(sword, 3)
	m.Run(settleStacks)
	if m.Bots[1].Object(m.Bots[0].Pawn().ID()) != nil {
		t.Error("a player has a pawn that is past the cull distance")
	}
}

func TestNobodyAsksForAnothersInventory(t *testing.T) {
	m, server, _ := startStacks(t, gametest.Together)
	if parts.InventoryStacks.Replica(m.Bots[1].Object(m.Bots[0].Pawn().ID())).Add(sword, 1) {
		t.Error("the request was sent")
	}
	m.Run(settleStacks)
	refusals := m.Bots[1].Refusals()
	if server.Quantity(sword) != 0 || len(refusals) != 1 || refusals[0].Name != "InventoryComponent.ServerAddItem" {
		t.Errorf("the server has %d swords, and the client refused %v", server.Quantity(sword), refusals)
	}
}
