package profile_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"repprof/decode"
	"repprof/decode/profile"
	"repprof/replication/schema"
)

func whatIf(t testing.TB, game reel, opts profile.Options, text string) (*profile.Prediction, error) {
	change, err := schema.ParseChange("change.yaml", []byte(text))
	if err != nil {
		return nil, err
	}
	return profile.WhatIf(t.Context(), &game, opts, change)
}

func arena(t testing.TB) (reel, profile.Options) {
	set := parsed(t, arenaSchema)
	return playArena(t, set), profile.Options{Decode: decode.Options{Schema: set}}
}

func fighterChange(properties string) string {
	return "classes: {Fighter: {properties: [" + properties + "]}}"
}

// The changes that the arena can be played with. Those that are exact must be right to the bit.
var arenaChanges = []struct {
	text  string
	exact bool
}{
	{fighterChange(`{name: Debug, type: int16}, {name: Speed, type: uint8}, {name: Goal, type: Vector_NetQuantize10}`), true},
	{fighterChange(`{name: Debug, type: packed}, {name: Scores, type: "array<int(300)>"}`), true},
	{fighterChange(`{name: Debug, type: int64}`), true},
	{fighterChange(`{name: Debug, remove: true}`), true},
	{fighterChange(`{name: Spare, remove: true}`), true}, // later handles become a byte shorter
	{fighterChange(`{name: Stats, remove: true}, {name: Log, remove: true}`), true},
	{fighterChange(`{name: Debug, after: Log}`), true},
	{fighterChange(`{name: Debug, condition: initial_only}, {name: Log, condition: never}`), true},
	{fighterChange(`{name: Stats, condition: skip_owner}, {name: Bag, condition: owner_only}`), false},
	{fighterChange(`{name: Goal, condition: simulated_only}, {name: Aim, condition: autonomous_only}`), false},
	{fighterChange(`{name: Bag, delta_struct: false}`), false},
	{`structs: {Stats: {members: [{name: Ammo, type: uint8}, {name: Marks, type: array<uint8>}]}}`, true},
	{`structs: {Stats: {members: [{name: Health, remove: true}]}}`, true},
	{`structs: {Stats: {net_serialize: true}}`, true},
	{`structs: {Aim: {members: [{name: Target, type: Vector_NetQuantize}, {name: Zoom, type: "bits(2)"}]}}`, true},
	{`structs: {Aim: {members: [{name: Pitch, remove: true}]}}`, false},
	{`structs: {Loot: {members: [{name: Count, type: uint8}]}}`, true},
	{`structs: {Loot: {members: [{name: Kind, remove: true}]}}`, true},
	{`structs: {Loot: {members: [{name: Kind, type: name}]}}`, false},
	{`structs: {Loot: {net_serialize: true}}`, true},
	{`classes: {Fighter: {movement: {location: 10}}}`, true},
	{`classes: {Fighter: {rpcs: [{name: ClientPing, remove: true}]}}`, true},
	{`classes: {Fighter: {rpcs: [{name: MulticastHit, params: [{name: At, type: Vector_NetQuantize}, {name: Damage, type: uint8}]}]}}`, true},
}

func TestEachKindOfChangeIsPricedAsItPlays(t *testing.T) {
	game, opts := arena(t)
	for _, c := range arenaChanges {
		p, err := whatIf(t, game, opts, c.text)
		if err != nil {
			t.Errorf("%s: %v", c.text, err)
			continue
		}
		changed := opts.Decode.Schema.Then(parsed(t, c.text))
		after := playArena(t, changed)
		played, err := profile.FromCapture(t.Context(), &after, profile.Options{Decode: decode.Options{Schema: changed}})
		if err != nil {
			t.Fatal(err)
		}
		checkAddsUp(t, p)
		saved, tolerance := p.BeforeBits-played.Totals.Bits, 0.1
		if c.exact {
			tolerance = 0.03 // for the packets that only ack
		}
		if miss := p.SavingBits() - saved; saved == 0 || math.Abs(float64(miss)) > tolerance*math.Abs(float64(saved)) || p.Exact && miss != 0 {
			t.Errorf("%s\npredicted %d bits (exact %v), and the game saved %d\n%+v\n%+v", c.text, p.SavingBits(), p.Exact, saved, p.Rows, p.Overhead)
		}
		bits := map[string]int64{}
		for i := range played.Costs {
			bits[played.Costs[i].Subject()] += played.Costs[i].Bits
		}
		for _, row := range p.Rows {
			if got := bits[row.Class+"."+row.Name]; row.Exact && row.AfterBits != got || c.exact && !row.Exact {
				t.Errorf("%s\npredicted %+v, and the game sent %d bits", c.text, row, got)
			}
		}
	}
}

func checkAddsUp(t testing.TB, p *profile.Prediction) {
	t.Helper()
	var saving int64
	for _, row := range p.Rows {
		saving += row.SavingBits()
	}
	for _, o := range p.Overhead {
		saving += o.SavingBits()
	}
	if saving != p.SavingBits() || p.BeforeBits != p.Profile.Totals.Bits || p.AfterBits < 0 {
		t.Errorf("the parts save %d bits, and the whole goes from %d to %d", saving, p.BeforeBits, p.AfterBits)
	}
}

func TestAChangeOfNothingSavesNothing(t *testing.T) {
	game, opts := arena(t)
	for _, text := range []string{"version: 1", arenaSchema, `classes: {Fighter: {net_update_frequency: 100}}`} {
		p, err := whatIf(t, game, opts, text)
		if err != nil || p.SavingBits() != 0 || !p.Exact || len(p.Rows)+len(p.Overhead) > 0 || len(p.Notes) != 1 {
			t.Errorf("%s: %+v, %v", text, p, err)
		}
	}
}

func TestValuesThatDoNotFitAreCounted(t *testing.T) {
	game, opts := arena(t)
	for _, c := range []struct {
		property, to string
		all, none    bool
	}{{"Speed", "uint8", false, true}, {"Speed", "int8", false, false}, {"Debug", "bool", true, false}, {"Goal", "Vector_NetQuantizeNormal", true, false},
		{"Goal", "Vector_NetQuantize", false, true}} {
		p, err := whatIf(t, game, opts, fighterChange("{name: "+c.property+", type: "+c.to+"}"))
		if err != nil || len(p.Rows) != 1 {
			t.Fatalf("%+v: %+v, %v", c, p, err)
		}
		sends := p.Profile.Costs[slices.IndexFunc(p.Profile.Costs, func(cost profile.Cost) bool { return cost.Name == c.property })].Count
		if n := p.Rows[0].ValuesThatDoNotFit; (n == sends) != c.all || (n == 0) != c.none {
			t.Errorf("%+v: %d of %d values do not fit", c, n, sends)
		}
	}
}

func TestThePartsOfACapturePriceAsItDoes(t *testing.T) {
	game, opts := arena(t)
	var saved []int64
	for _, part := range [][2]time.Duration{{0, 0}, {0, 4010 * time.Millisecond}, {4010*time.Millisecond + 1, 0}} {
		opts.From, opts.Until = part[0], part[1]
		p, err := whatIf(t, game, opts, `structs: {Loot: {net_serialize: true}}`)
		if err != nil {
			t.Fatal(err)
		}
		saved = append(saved, p.SavingBits())
	}
	if saved[0] != saved[1]+saved[2] || saved[1] == 0 || saved[2] == 0 {
		t.Errorf("the whole and its halves save %v", saved)
	}
}

var refusals = [][2]string{
	{fighterChange(`{name: Armour, type: uint8}`), "Fighter.Armour is new"},
	{fighterChange(`{name: Sped, type: uint8}`), `did you mean "Speed"?`},
	{fighterChange(`{name: Speed, type: string}`), "Fighter.Speed is recorded as float"},
	{fighterChange(`{name: Speed, type: opaque}`), "size is unknown"},
	{fighterChange(`{name: Speed, type: unit8}`), "change.yaml:1"},
	{fighterChange(`{name: Spare, count: 4}`), "has 110 elements"},
	{fighterChange(`{name: Bag, type: array<Loot>}`), "order of its items"},
	{fighterChange(`{name: Secret, condition: skip_owner}`), "lacks what it would send"},
	{fighterChange(`{name: Debug, condition: custom}`), "as it runs"},
	{`structs: {Lot: {members: [{name: Count, type: uint8}]}}`, `did you mean "Loot"?`},
	{`structs: {Loot: {members: [{name: Kind, type: GameplayTag}]}}`, "fast tags"},
	{`classes: {Figther: {net_update_frequency: 5}}`, `did you mean "Fighter"?`},
	{`classes: {ActorComponent: {net_update_frequency: 5}}`, "is a component"},
	{`classes: {Fighter: {rpcs: [{name: ClientPing, reliable: false}]}}`, "reliability of Fighter.ClientPing"},
	{fighterChange(`{name: bHidden, remove: true}`), "Actor declares it"},
	{fighterChange(`{name: bHidden, type: uint8}`), "bHidden"},
	{`limits: {client_rate: 5000}`, "other limits"},
	{`engine: "4.27"`, "another engine"},
	{`wire: {magic_bits: 4}`, "--schema"},
	{`dirty_on_change: Fighter.Log`, "no fast array"},
	{`exports: {once: /Nowhere/*}`, "no export of this traffic"},
}

func TestWhatCannotBePricedIsRefused(t *testing.T) {
	game, opts := arena(t)
	for _, c := range refusals {
		if _, err := whatIf(t, game, opts, c[0]); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s: %v", c[0], err)
		}
	}
}

func TestWhatCannotBeReadIsNotPricedAtNothing(t *testing.T) {
	game, opts := arena(t)
	p, err := whatIf(t, game[len(game)/2:], opts, `structs: {Loot: {members: [{name: Count, type: uint8}]}}`)
	if err == nil && (p.Exact || p.SavingBits() == 0) || err != nil && !strings.Contains(err.Error(), "could not be read") {
		t.Errorf("a late capture gives %+v, %v", p, err)
	}
}

// The scale of a location is never sent, so a schema can have it wrong.
func TestMovementThatIsAlreadyCoarseIsNotSoldTwice(t *testing.T) {
	const coarse = `classes: {Fighter: {movement: {location: 1}}}`
	set := parsed(t, arenaSchema)
	game, opts := playArena(t, set.Then(parsed(t, coarse))), profile.Options{Decode: decode.Options{Schema: set}}
	if _, err := whatIf(t, game, opts, coarse); err == nil || !strings.Contains(err.Error(), "the game uses 1") {
		t.Errorf("the error is %v", err)
	}
	p, err := profile.FromCapture(t.Context(), &game, opts)
	if err != nil || slices.ContainsFunc(p.Suggestions, func(s profile.Suggestion) bool { return s.ID == "coarser-movement" }) {
		t.Errorf("the suggestions are %+v, %v", p.Suggestions, err)
	}
}

func TestAVectorIsSuggestedQuantized(t *testing.T) {
	game, opts := arena(t)
	p, err := whatIf(t, game, opts, "version: 1")
	if err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(p.Profile.Suggestions, func(s profile.Suggestion) bool { return s.ID == "quantized-vector" }) {
		t.Errorf("the suggestions are %+v", p.Profile.Suggestions)
	}
	for _, s := range p.Profile.Suggestions {
		priced, err := whatIf(t, game, opts, s.Change)
		checkSuggestion(t, s, priced, err)
	}
}

func checkSuggestion(t *testing.T, s profile.Suggestion, p *profile.Prediction, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%s: %v", s.Change, err)
	}
	t.Logf("%s: suggested %d, priced %d", s.Change, s.AloneBits, p.SavingBits())
	if miss := float64(s.AloneBits)/float64(p.SavingBits()) - 1; !(math.Abs(miss) <= 0.25) {
		t.Errorf("%s: suggested as saving %d bits, and priced at %d", s.Change, s.AloneBits, p.SavingBits())
	}
}

func TestLyrasSuggestionsComeToThirtyPercent(t *testing.T) {
	for _, opts := range []profile.Options{{Warmup: profile.DefaultWarmup}, withSchema(t, "unreal/lyra")} {
		p := profileOf(t, "unreal/lyra/session.pcap", opts)
		var together int64
		for _, s := range p.Suggestions {
			together += s.SavingBits
			change, err := schema.ParseChange("change.yaml", []byte(s.Change))
			if err != nil {
				t.Fatal(err)
			}
			priced, err := profile.WhatIf(t.Context(), open(t, "unreal/lyra/session.pcap"), opts, change)
			checkSuggestion(t, s, priced, err)
		}
		if len(p.Suggestions) < 3 || 100*together < 30*p.Totals.Bits {
			t.Errorf("%d suggestions save %d of %d bits", len(p.Suggestions), together, p.Totals.Bits)
		}
	}
}

func FuzzWhatIf(f *testing.F) {
	for i, c := range arenaChanges {
		f.Add(c.text, uint32(1000*i), byte(i%2))
	}
	for _, c := range refusals {
		f.Add(c[0], uint32(0), byte(0))
	}
	game, opts := arena(f)
	f.Fuzz(func(t *testing.T, text string, at uint32, flip byte) {
		damaged := slices.Clone(game[:len(game)/2])
		d := &damaged[int(at>>8)%len(damaged)]
		d.Payload = slices.Clone(d.Payload)
		d.Payload[int(at&0xff)%len(d.Payload)] ^= flip
		if p, err := whatIf(t, damaged, opts, text); err == nil {
			checkAddsUp(t, p)
		}
	})
}
