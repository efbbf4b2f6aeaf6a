package scenario_test

import (
	"context"
	"math"
	"slices"
	"testing"
	"time"

	"repprof/decode"
	"repprof/decode/profile"
	"repprof/inventory/internal/game"
	"repprof/inventory/internal/scenario"
	"repprof/inventory/internal/schemas"
	"repprof/replication"
	"repprof/replication/schema"
)

// A trial is a change that is first priced, and then played.
type trial struct {
	name, scenario, change string
	// cure plays the scenario's own. Otherwise the game is played with the changed schema, and with serve.
	cure  bool
	serve func(*game.Server)
	loss  float64
	// tolerance is the share of the real saving by which the prediction may miss.
	tolerance float64
	exactRows bool
}

const packedItem = `structs: {InventoryItem: {replace: true, net_serialize: true, members: [{name: ItemTag, type: GameplayTag},
  {name: Quantity, type: int(1024)}, {name: Durability, type: int(128)}, {name: Charges, type: int(16)},
  {name: Level, type: int(64)}, {name: Quality, type: int(8)}]}}`

const (
	fastBackpack = `classes: {BackpackComponent: {properties: [{name: Items, type: fastarray<InventoryItem>}]}}`
	ownerOnly    = `classes: {InventoryComponent: {properties: [{name: Inventory, condition: owner_only}]}}`
)

func pawnsAt(frequency float64) func(*game.Server) {
	return func(s *game.Server) {
		s.OnJoin(func(c *replication.Conn) { c.Pawn().SetPolicy(replication.Policy{Frequency: frequency}) })
	}
}

// docs/cutting-costs.md has the table that these print with -v.
var trials = []trial{
	{name: "packed serializer", scenario: "fat-struct", change: packedItem, cure: true, tolerance: 0.02, exactRows: true},
	{name: "narrower types", scenario: "fat-struct",
		change: `structs: {InventoryItem: {members: [{name: Quantity, type: uint8}, {name: Durability, type: float}, {name: Level, type: packed}]}}`, exactRows: true},
	{name: "fast array", scenario: "plain-array", change: fastBackpack, cure: true, tolerance: 0.02},
	{name: "narrower elements", scenario: "plain-array", change: `structs: {InventoryItem: {members: [{name: Quantity, type: uint8}]}}`, tolerance: 0.01, exactRows: true},
	{name: "owner only at the rate limit", scenario: "always-relevant", change: ownerOnly, tolerance: 0.1},
	{name: "owner only", scenario: "inventory", change: ownerOnly, tolerance: 0.02},
	{name: "dirty on change", scenario: "dirty-slots", change: `dirty_on_change: SlotInventoryComponent.Slots`, cure: true, tolerance: 0.02},
	{name: "coarser movement", scenario: "inventory", change: `classes: {InventoryCharacter: {movement: {location: 1}}}`, tolerance: 0.001, exactRows: true},
	{name: "no timestamp", scenario: "inventory",
		change: `classes: {Character: {properties: [{name: ReplicatedServerLastTransformUpdateTimeStamp, condition: never}]}}`, exactRows: true},
	{name: "narrower parameter", scenario: "inventory",
		change: `classes: {InventoryComponent: {rpcs: [{name: ServerAddItem, params: [{name: Count, type: uint8}]}]}}`, exactRows: true},
	{name: "10 updates a second", scenario: "inventory", change: `classes: {InventoryCharacter: {net_update_frequency: 10}}`, serve: pawnsAt(10), tolerance: 0.05},
	{name: "10 updates a second, with arrays", scenario: "dirty-slots", change: `classes: {InventoryCharacter: {net_update_frequency: 10}}`, serve: pawnsAt(10), tolerance: 0.05},
	{name: "packed serializer at 5% loss", scenario: "fat-struct", change: packedItem, cure: true, loss: 0.05, tolerance: 0.02},
	{name: "fast array at 5% loss", scenario: "plain-array", change: fastBackpack, cure: true, loss: 0.05, tolerance: 0.1},
}

func findScenario(t testing.TB, name string) scenario.Scenario {
	t.Helper()
	s, err := scenario.Find(name)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func parseChange(t testing.TB, text string) *schema.Change {
	t.Helper()
	change, err := schema.ParseChange("change.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return change
}

func recordFor(setup scenario.Setup, length time.Duration) *tape {
	m, recorded := setup.Simulate(setup.Clients, setup.Link), new(tape)
	m.Tap = recorded.record
	m.Run(length)
	m.Close()
	return recorded
}

func (t *tape) bits() (n int64) {
	for i := range t.datagrams {
		n += 8 * int64(len(t.datagrams[i].Payload))
	}
	return n
}

func (t *tape) whatIf(change *schema.Change) (*profile.Prediction, error) {
	again := &tape{datagrams: t.datagrams}
	return profile.WhatIf(context.Background(), again, profile.Options{Decode: decode.Options{Maps: schemas.Of}}, change)
}

func (one trial) changed(t *testing.T, s scenario.Scenario, change *schema.Change) scenario.Setup {
	setup := s.Setup(one.cure, *seed)
	if one.cure {
		return setup
	}
	var err error
	setup.Settings.Schema, err = setup.Settings.Schema.With(change.Overlay)
	if err != nil {
		t.Fatal(err)
	}
	setup.Parts = append(slices.Clone(setup.Parts), game.Part{Serve: one.serve})
	return setup
}

func TestAPredictionHoldsWhenTheChangeIsPlayed(t *testing.T) {
	for _, one := range trials {
		t.Run(one.name, func(t *testing.T) {
			t.Parallel()
			s, change := findScenario(t, one.scenario), parseChange(t, one.change)
			s.Link.Loss = one.loss
			before := recordFor(s.Setup(false, *seed), s.Duration)
			p, err := before.whatIf(change)
			if err != nil {
				t.Fatal(err)
			}
			after := recordFor(one.changed(t, s, change), s.Duration)
			saved := before.bits() - after.bits()
			miss := float64(p.SavingBits()-saved) / float64(saved)
			t.Logf("| `%s` | %s | %.1f kB | %.1f kB | %+.2f%% |", one.scenario, one.name, float64(p.SavingBits())/8000, float64(saved)/8000, 100*miss)
			if p.BeforeBits != before.bits() {
				t.Errorf("the traffic has %d bits, not %d", before.bits(), p.BeforeBits)
			}
			if !(math.Abs(miss) <= one.tolerance) || p.Exact && miss != 0 {
				t.Errorf("predicted %d bits (exact %v), and the game saved %d\n%+v\n%+v", p.SavingBits(), p.Exact, saved, p.Rows, p.Overhead)
			}
			if one.exactRows {
				checkExactRows(t, p, after, change)
			}
		})
	}
}

func checkExactRows(t *testing.T, p *profile.Prediction, after *tape, change *schema.Change) {
	opts := profile.Options{Decode: decode.Options{Maps: schemas.Of, Schema: change.Overlay}}
	played, err := profile.FromCapture(context.Background(), after, opts)
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range p.Rows {
		var bits int64
		for i := range played.Costs {
			if c := &played.Costs[i]; c.Class == row.Class && c.Name == row.Name && c.Direction == row.Direction {
				bits += c.Bits
			}
		}
		if !row.Exact || row.AfterBits != bits || row.ValuesThatDoNotFit > 0 {
			t.Errorf("predicted %+v, and the game sent %d bits", row, bits)
		}
	}
}

func TestEachSuggestionIsBorneOutByWhatIf(t *testing.T) {
	leads := map[string]string{
		"match": "dirty-on-change", "plain-array": "fast-array", "fat-struct": "narrower-type", "fragments": "constant-member", "inventory": "coarser-movement",
	}
	for name, id := range leads {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			game := recordFor(findScenario(t, name).Setup(false, *seed), demoLength)
			list := (&tape{datagrams: game.datagrams}).analyze(t).Suggestions
			if len(list) < 3 || !slices.ContainsFunc(list, func(s profile.Suggestion) bool { return s.ID == id }) {
				t.Errorf("%s is not among %+v", id, list)
			}
			for _, s := range list {
				p, err := game.whatIf(parseChange(t, s.Change))
				if err != nil {
					t.Fatalf("%s: %v", s.Change, err)
				}
				miss := float64(s.AloneBits)/float64(p.SavingBits()) - 1
				t.Logf("%s: %+.1f%%", s.ID, 100*miss)
				if !(math.Abs(miss) <= 0.15) {
					t.Errorf("%s: suggested as saving %d bits, and priced at %d", s.Change, s.AloneBits, p.SavingBits())
				}
			}
		})
	}
}

func TestALateCaptureDoesNotPriceTheArrayThatClientsAlreadyHad(t *testing.T) {
	s := findScenario(t, "plain-array")
	game := recordFor(s.Setup(false, *seed), demoLength)
	game.next = len(game.datagrams) / 2
	opts := profile.Options{Decode: decode.Options{Schema: schemas.Of(s.MapName(false))}}
	p, err := profile.WhatIf(t.Context(), game, opts, parseChange(t, fastBackpack))
	if err != nil || len(p.Rows) != 1 || p.Rows[0].Exact || 20*p.Rows[0].AfterBits > p.Rows[0].BeforeBits {
		t.Fatalf("%+v, %v", p, err)
	}
	// The finding and the suggestion rest on an estimate of their own.
	game.next = len(game.datagrams) / 2
	measured, err := profile.FromCapture(t.Context(), game, opts)
	if err != nil {
		t.Fatal(err)
	}
	if shifts := measured.Evidence.Shifts; len(shifts) != 1 || 20*shifts[0].FastBits > p.Rows[0].BeforeBits {
		t.Errorf("%+v, against %d bits", shifts, p.Rows[0].BeforeBits)
	}
}
