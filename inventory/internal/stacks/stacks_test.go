package stacks_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"repprof/inventory/internal/game"
	"repprof/inventory/internal/gametest"
	"repprof/inventory/internal/pawns"
	"repprof/inventory/internal/scenario"
	"repprof/inventory/internal/stacks"
	"repprof/replication"
)

const (
	sword = "Item.Sword.Iron"
	arrow = "Item.Arrow.Flint"
	// settle is ample for a request and its answer on a clean link.
	settle = 300 * time.Millisecond
)

// empty gives each player an inventory, and leaves the playing to the test.
var empty = game.Part{Serve: func(s *game.Server) {
	stacks.Inventory.Serve(s.Server)
	s.OnJoin(func(c *replication.Conn) { stacks.Inventory.Attach(c.Pawn()) })
}}

// start returns a match of two, with both sides of the first player's inventory.
func start(t *testing.T, world pawns.World) (*scenario.Match, *stacks.Component, stacks.Replica) {
	m := gametest.Table{Map: "V1/Inventory", World: world, Clients: 2}.Start(t, empty)
	m.Run(settle)
	return m, stacks.Inventory.Of(gametest.Pawn(m, 0)), stacks.Inventory.Replica(m.Bots[0].Pawn())
}

func TestAddingRaisesAStackAndZeroRemovesIt(t *testing.T) {
	m, server, client := start(t, gametest.Together)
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
		m.Run(settle)
		if server.Quantity(arrow) != step.arrows || client.Quantity(arrow) != step.arrows || list.Len() != step.stacks {
			t.Fatalf("after %d of %s: %d arrows on the server, %d on the client, in %d stacks; want %d in %d",
				step.count, step.tag, server.Quantity(arrow), client.Quantity(arrow), list.Len(), step.arrows, step.stacks)
		}
	}
}

func TestACountBelowOneIsRefusedOnBothSides(t *testing.T) {
	for _, count := range []int{0, -3} {
		for _, rpc := range []string{"ServerAddItem", "ServerRemoveItem"} {
			m, server, client := start(t, gametest.Together)
			server.Add(arrow, 5)
			if client.Add(arrow, count) || client.Remove(arrow, count) || server.Add(arrow, count) || server.Remove(arrow, count) {
				t.Errorf("a count of %d was taken", count)
			}
			m.Run(settle)
			if m.Bots[0].Closed() {
				t.Fatalf("the client sent a count of %d", count)
			}

			m.Bots[0].Pawn().Component("Inventory").Call(rpc, arrow, count)
			m.Run(settle)
			if server.Quantity(arrow) != 5 || !m.Bots[0].Closed() || m.Bots[1].Closed() {
				t.Errorf("a forged %s of %d left %d arrows; closed: %v, and the other client %v",
					rpc, count, server.Quantity(arrow), m.Bots[0].Closed(), m.Bots[1].Closed())
			}
		}
	}
}

func TestOneEventFiresOnClientsAndOnTheServer(t *testing.T) {
	m, server, client := start(t, gametest.Together)
	var events [3][]string
	record := func(side int) func(stacks.Change) {
		return func(c stacks.Change) { events[side] = append(events[side], fmt.Sprint(c.Tag, " ", c.Quantity)) }
	}
	stacks.Inventory.Watch(m.Bots[0].Client, record(0))
	stacks.Inventory.Watch(m.Bots[1].Client, record(1))
	server.OnChange = record(2)

	server.Add(arrow, 5)
	if len(events[2]) != 1 {
		t.Error("the server's event did not fire at once")
	}
	m.Run(settle)
	client.Add(arrow, 2)
	m.Run(settle)
	client.Remove(arrow, 7)
	m.Run(settle)
	want := []string{arrow + " 5", arrow + " 7", arrow + " 0"}
	for side, name := range []string{"the owner", "the other client", "the server"} {
		if !slices.Equal(events[side], want) {
			t.Errorf("%s saw %q, want %q", name, events[side], want)
		}
	}
}

func TestStacksGoWhereverThePawnIsRelevant(t *testing.T) {
	m, server, _ := start(t, gametest.Together)
	server.Add(sword, 3)
	m.Run(settle)
	seen := m.Bots[1].Object(m.Bots[0].Pawn().ID())
	if seen == nil || stacks.Inventory.Replica(seen).Quantity(sword) != 3 {
		t.Error("a player in sight does not have the other's stacks")
	}

	m, server, _ = start(t, pawns.World{InSight: 0.01})
	stacks.Inventory.Watch(m.Bots[1].Client, func(c stacks.Change) { t.Errorf("a player out of sight heard of %s", c.Tag) })
	server.Add(sword, 3)
	m.Run(settle)
	if m.Bots[1].Object(m.Bots[0].Pawn().ID()) != nil {
		t.Error("a player has a pawn that is past the cull distance")
	}
}

func TestNobodyAsksForAnothersInventory(t *testing.T) {
	m, server, _ := start(t, gametest.Together)
	if stacks.Inventory.Replica(m.Bots[1].Object(m.Bots[0].Pawn().ID())).Add(sword, 1) {
		t.Error("the request was sent")
	}
	m.Run(settle)
	refusals := m.Bots[1].Refusals()
	if server.Quantity(sword) != 0 || len(refusals) != 1 || refusals[0].Name != "InventoryComponent.ServerAddItem" {
		t.Errorf("the server has %d swords, and the client refused %v", server.Quantity(sword), refusals)
	}
}
