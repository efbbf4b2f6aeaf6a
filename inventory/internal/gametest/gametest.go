// Package gametest starts small matches for the tests of the game's parts.
package gametest

import (
	"slices"
	"testing"
	"time"

	"repprof/internal/simnet"
	"repprof/inventory/internal/game"
	"repprof/inventory/internal/parts"
	"repprof/inventory/internal/scenario"
	"repprof/replication"
)

// Together is a world so small that every player sees every other.
var Together = parts.Pawns{InSight: 1000}

// A Table describes a match that is made of a test's own parts.
type Table struct {
	Map     string // an entry of package schemas
	World   parts.Pawns
	Clients int
	Seed    uint64
	Link    simnet.Link
}

// Start runs a match until every bot has its pawn.
func (table Table) Start(t testing.TB, parts ...game.Part) *scenario.Match {
	t.Helper()
	s := scenario.Scenario{Map: table.Map, World: table.World, Parts: parts}
	m := s.Setup(false, table.Seed).Simulate(table.Clients, table.Link)
	joined := func() bool { return !slices.ContainsFunc(m.Bots, func(b *game.Bot) bool { return b.Pawn() == nil }) }
	if !m.RunUntil(time.Minute, joined) {
		for _, b := range m.Bots {
			t.Logf("joined: %v; closed: %v, for %q", b.Joined(), b.Closed(), b.Reason())
		}
		t.Fatal("not every bot has a pawn")
	}
	return m
}

// Scenario returns a scenario's match, with its own clients, before any time has passed.
func Scenario(t testing.TB, name string, fixed bool, seed uint64) (*scenario.Match, scenario.Scenario) {
	t.Helper()
	s, err := scenario.Find(name)
	if err != nil {
		t.Fatal(err)
	}
	return s.Setup(fixed, seed).Simulate(s.Clients, s.Link), s
}

// Pawn returns the server's side of a bot's pawn.
func Pawn(m *scenario.Match, bot int) *replication.Object {
	return m.Server.Object(m.Bots[bot].Pawn().ID())
}

// Sent returns the server's count of one row, which is zero if it was never sent.
func Sent(m *scenario.Match, class, name string) replication.Cost {
	for _, cost := range m.Server.Count().Costs {
		if cost.Class == class && cost.Name == name {
			return cost
		}
	}
	return replication.Cost{}
}

// Tallied sums one figure of the bots' tallies.
func Tallied(m *scenario.Match, what string) int {
	sum := 0
	for _, b := range m.Bots {
		sum += b.Tally[what]
	}
	return sum
}
