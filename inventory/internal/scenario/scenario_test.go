package scenario_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"repprof/internal/simnet"
	"repprof/inventory/internal/gametest"
	"repprof/inventory/internal/parts"
	"repprof/inventory/internal/scenario"
	"repprof/replication"
	"repprof/replication/schema"
)

func TestEachScenarioAndCureHasItsOwnMap(t *testing.T) {
	owners := map[string]string{}
	for _, s := range scenario.All() {
		for _, fixed := range sides(s) {
			name := s.Setup(fixed, 1).Settings.Map
			if other, taken := owners[name]; taken {
				t.Errorf("%s and %s both play %s", other, s.Name, name)
			}
			owners[name] = s.Name
		}
	}
}

// sides lists the values of Fixed that make a difference.
func sides(s scenario.Scenario) []bool {
	if s.Cure == "" {
		return []bool{false}
	}
	return []bool{false, true}
}

// actions plays for a while, and returns the calls that reached the server from
// each player, by RPC.
func actions(s scenario.Scenario, fixed bool) map[string][]string {
	setup := s.Setup(fixed, 7)
	s.Link.Loss = 0 // a lost move is not sent again
	m, calls := setup.Simulate(2, s.Link), map[string][]string{}
	for _, class := range setup.Settings.Schema.Classes {
		for _, rpc := range class.RPCs {
			if rpc.To != schema.ToServer || class.Stock && rpc.Name != "ServerMovePacked" {
				continue
			}
			m.Server.Handle(class.Name+"."+rpc.Name, func(c *replication.Call) {
				var args []any
				for _, param := range rpc.Params {
					args = append(args, c.Get(param.Name))
				}
				if rpc.Whole {
					args = append(args, c.Bytes())
				}
				key := c.Conn.Name() + " " + class.Name + "." + rpc.Name
				calls[key] = append(calls[key], fmt.Sprint(args...))
			})
		}
	}
	m.Run(5 * time.Second)
	return calls
}

func TestACureHasTheSamePlayerActions(t *testing.T) {
	for _, s := range scenario.All() {
		if s.Cure == "" {
			continue
		}
		mistake, cure := actions(s, false), actions(s, true)
		if len(mistake) < 2 || len(mistake) != len(cure) {
			t.Errorf("%s: %d kinds of call, and %d when cured", s.Name, len(mistake), len(cure))
		}
		for key, calls := range mistake {
			// One side may have joined a few frames sooner, and got further.
			n := min(len(calls), len(cure[key]))
			if n < len(calls)*3/4 || !slices.Equal(calls[:n], cure[key][:n]) {
				t.Errorf("%s: %s differs:\n%.200q\n%.200q", s.Name, key, strings.Join(calls, " "), strings.Join(cure[key], " "))
			}
		}
	}
}

func TestBothBackpacksHoldTheSameStacks(t *testing.T) {
	var held [2][]string
	for side, fixed := range []bool{false, true} {
		m, _ := gametest.Scenario(t, "plain-array", fixed, 1)
		m.Run(5 * time.Second)
		component := gametest.Pawn(m, 0).Component(parts.BackpackStacks.Instance)
		if fixed {
			for _, item := range component.FastArray("Items").Items() {
				held[side] = append(held[side], item.Value().String())
			}
		} else {
			for i := range component.Get("Items").Len() {
				held[side] = append(held[side], component.Get("Items").Index(i).String())
			}
		}
		slices.Sort(held[side])
	}
	if len(held[0]) != parts.BackpackSize || !slices.Equal(held[0], held[1]) {
		t.Errorf("the plain array holds\n%v\nand the fast array\n%v", held[0], held[1])
	}
}

func TestTheFloodDisconnectsTheSlowClientAlone(t *testing.T) {
	for _, fixed := range []bool{false, true} {
		m, s := gametest.Scenario(t, "reliable-flood", fixed, 1)
		m.Run(s.Duration)
		for i, bot := range m.Bots {
			overflowed := bot.Closed() && strings.Contains(bot.Reason(), "reliable buffer overflow")
			if want := i == 0 && !fixed; bot.Closed() != want || overflowed != want {
				t.Errorf("fixed %v: bot %d closed is %v, with the reason %q", fixed, i, bot.Closed(), bot.Reason())
			}
		}
		if dropped := m.Server.Refusals(); (len(dropped) > 0) != fixed {
			t.Errorf("fixed %v: the server refused %v", fixed, dropped)
		}
	}
}

func TestAHugeSaveIsRefusedAndAPagedOneArrives(t *testing.T) {
	for _, fixed := range []bool{false, true} {
		m, s := gametest.Scenario(t, "huge-inventory", fixed, 1)
		m.Run(s.Duration)
		saved, refused := 0, 1
		if fixed {
			saved, refused = s.Clients*parts.StashSize, 0
		}
		if got := m.Server.Tally[parts.StashSaved]; got != saved {
			t.Errorf("fixed %v: %d items were saved, want %d", fixed, got, saved)
		}
		for _, bot := range m.Bots {
			if r := bot.Refusals(); len(r) != refused || refused > 0 && r[0].Name != "StashComponent.ServerSaveStash" {
				t.Errorf("fixed %v: a bot refused %v", fixed, r)
			}
			if got := bot.Pawn().Component("Stash").FastArray("Items").Len(); got != parts.StashSize {
				t.Errorf("fixed %v: a bot has %d items of its stash", fixed, got)
			}
		}
	}
}

// The server outlives its players, so nothing of theirs may stay behind.
func TestPlayersTakeTheirActorsWithThem(t *testing.T) {
	for _, s := range scenario.All() {
		setup := s.Setup(false, 1)
		m := setup.Simulate(0, s.Link)
		var left []int
		for round := range 3 {
			bot := setup.NewBot(round, simnet.ServerAddr)
			m.Join(bot, simnet.Link{})
			m.Run(time.Second)
			if bot.Pawn() == nil {
				t.Fatalf("%s: a bot has not joined", s.Name)
			}
			bot.Close()
			m.Run(time.Second)
			left = append(left, len(m.Server.Objects()))
		}
		if len(m.Server.Conns()) > 0 || left[2] > left[0] {
			t.Errorf("%s: %d clients are left, and the objects after each number %v", s.Name, len(m.Server.Conns()), left)
		}
	}
}
