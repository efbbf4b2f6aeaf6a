package budget

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"repprof/decode/profile"
)

func oneRule(rule string) string { return "rules: [{" + rule + "}]" }

func TestALimitEqualToTheFigurePassesAndOneLessFails(t *testing.T) {
	in := Input{Profile: sample(t)}
	for rule, figure := range map[string]int{
		"struct: item, max_size: %d bits":                       99,
		"struct: Item, max_p99_size: %d bits":                   98,
		"struct: Item, max_declared_size: %d bits":              99,
		"struct: Item, max_mean_rate: %d bit/s":                 495,
		"property: Bag.Items, max_peak_rate: %d bps":            3600,
		"property: Bag.Items, max_join_size: %d bits":           2400,
		"property: Hero.Aim, max_size: %d bits":                 80,
		"property: Hero.Aim.Yaw, max_size: %d bits":             40,
		"property: BigBag.Gold, max_declared_size: %d bits":     40,
		"rpc: '*.ServerAdd', max_call_rate: %d/s":               9,
		"rpc: Bag.ServerAdd, max_mean_rate: %d bit/s":           220,
		"class: Bag, max_mean_rate: %d bit/s":                   2050,
		"class: Bag, direction: up, max_mean_rate: %d bit/s":    225,
		"connection: '*', max_mean_rate: %d bit/s":              5000,
		"connection: c2, max_mean_rate: %d bit/s":               4000,
		"connection: '*', max_reliable_buffer: %d bunches":      64,
		"connection: '*', max_reliable_buffer: %d.5%%":          12,
		"connection: c2, direction: down, max_size: %d bits":    800,
		"connection: c1, direction: up, max_join_size: %d bits": 1200,
	} {
		expect(t, check(t, oneRule(fmt.Sprintf(rule, figure)), in), 0)
		v := check(t, oneRule(fmt.Sprintf(rule, figure-1)), in)
		if expect(t, v, 1); v.Count(Failed) != 1 {
			t.Errorf("%s fails %d times", rule, v.Count(Failed))
		}
	}
}

func TestAFailureSaysWhereToLook(t *testing.T) {
	v := check(t, "rules:\n  - struct: I*\n    max_size: 12 B", Input{Profile: sample(t)})
	expect(t, v, 1, "fail Item max_size: The largest update is 99 bits, over the limit of 96 bits (12 B). [Quantity 40 bits] [Tag 18 bits] Item.h:12")
	if r := v.Results[0]; r.Rule != "struct: I*" || r.Line != 3 || r.Place.Packet != 7 || v.Summary != "Over budget: 1 of 3 checks failed." {
		t.Errorf("%s %+v", v.Summary, r)
	}
}

func TestAWildcardJudgesEachMatchAlone(t *testing.T) {
	v := check(t, oneRule("property: '*', max_size: 100 bits, severity: warning"), Input{Profile: sample(t)})
	expect(t, v, 0, "warning Bag.Items", "pass Hero.Aim max_size")
	if v.Status != Warned || strings.Contains(outline(v), "Hero.Aim.Yaw") {
		t.Errorf("%s:\n%s", v.Status, outline(v))
	}
}

func TestTheGateNeverPassesByNotLooking(t *testing.T) {
	const roomy = "struct: Item, max_size: 1 kB"
	stale := func(p *profile.Profile) {
		p.Mismatches = []profile.Mismatch{{Class: "BigBag", Blocks: 2, Detail: "Item has no handle 3", Structs: []string{"Item"}}}
	}
	short := func(p *profile.Profile) { p.SteadySeconds = 0 }
	replay := func(p *profile.Profile) { p.Source.Kind = profile.SourceReplay }
	for _, c := range []struct {
		budget string
		change func(*profile.Profile)
		want   string
	}{
		{oneRule("struct: Itme, max_size: 1 kB"), nil, `No struct of that name was sent; did you mean "Item"?`},
		{oneRule("property: Items, max_size: 1 kB"), nil, `did you mean "Bag.Items"?`},
		{oneRule("property: Bag.ServerAdd, max_size: 1 kB"), nil, `did you mean "rpc: Bag.ServerAdd"?`},
		{oneRule("property: Bag.Gold, max_size: 1 kB"), nil, "although the schema has it"},
		{oneRule("connection: c9, max_size: 1 kB"), nil, "No connection of that name"},
		{oneRule("struct: Item, direction: up, max_mean_rate: 1 kB/s"), nil, "It was never sent up"},
		{oneRule("property: PlayerState.PlayerNamePrivate, max_declared_size: 1 kB"), nil, "Its size has no bound"},
		{oneRule("struct: Item, max_mean_rate: 1 kB/s"), short, "No connection goes on for a second"},
		{oneRule("connection: '*', max_peak_rate: 9 kB/s, allow_missing: true"), short, "No connection goes on for a second"},
		{oneRule("connection: c2, max_mean_rate: 1 kB/s"), func(p *profile.Profile) { p.Connections[1].SteadySeconds = 0 }, "under a second"},
		{oneRule("connection: c1, max_join_size: 1 kB"), func(p *profile.Profile) { p.Connections[0].Late = true }, "a whole join"},
		{oneRule("connection: '*', max_join_size: 1 kB"), func(p *profile.Profile) { p.WarmupSeconds = 0 }, "nothing counts as joining"},
		{oneRule("connection: '*', max_reliable_buffer: 50%"), func(p *profile.Profile) { p.Connections[0].Up = profile.Flow{} }, "acks are missing"},
		{oneRule("connection: '*', max_reliable_buffer: 50%"), replay, "A replay has no acks"},
		{"fail_on: reliable-overflow", replay, "A replay has no acks"},
		{"{fail_on: reliable-pressure, allow_incomplete: true}", func(p *profile.Profile) { p.Gaps.OneWayConnections = 1 }, "cannot show this"},
		{"fail_on: array-shift", replay, "A replay has no types"},
		{"fail_on: unchanged", stale, "There is a schema mismatch in BigBag"},
		{"fail_on: unmapped-reference", func(p *profile.Profile) {
			p.Connections[0].Down.MissedPackets, p.Connections[1].Late = 1, true
		}, "No connection was captured whole"},
		{oneRule("struct: Item, max_declared_size: 1 kB"), func(p *profile.Profile) { p.Structs[0].Down.MaxBits++ }, "allows 99 bits, yet the recording has an update of 100 bits"},
		{oneRule("property: Bag.Items, max_declared_size: 1 kB"), func(p *profile.Profile) {
			p.Costs[0].Class, p.Costs[0].MaxBits, p.Classes[0].Name = "BigBag", 5000, "BigBag"
		}, "yet the recording has an update of 5,000 bits"},
		{"fail_on: oversize", func(p *profile.Profile) { p.Gaps.UnreadableConnections = 1 }, "could not be read"},
		{oneRule(roomy), stale, "unsure BigBag schema: There is a schema mismatch in 2 blocks"},
		{oneRule(roomy + ", allow_missing: true"), func(p *profile.Profile) { stale(p); p.Structs = nil }, "schema mismatch"},
		{oneRule("struct: Item, max_declared_size: 1 kB"), stale, "schema mismatch"},
		{oneRule("property: '*.Items', max_size: 1 kB"), stale, "schema mismatch"},
		{oneRule("property: Bag.Items, max_size: 1 kB"), stale, "schema mismatch"},
		{oneRule("class: '*Bag', max_size: 1 kB"), stale, "schema mismatch"},
		{oneRule(roomy), func(p *profile.Profile) {
			p.Declared = compile(t, "structs: {Item: {members: [{name: Extra, type: opaque}]}}").Sizes()
		}, "It holds Extra, which is opaque"},
		{oneRule(roomy), func(p *profile.Profile) { p.Totals.Categories.Unattributed = 5001 }, "5.001% of the game's data has no name"},
		{oneRule(roomy), func(p *profile.Profile) { p.Gaps.MissedPackets = 5 }, "unsure capture max_missing"},
		{oneRule(roomy), func(p *profile.Profile) { p.Gaps.CutPackets = 5 }, "unsure capture max_missing"},
		{oneRule(roomy), func(p *profile.Profile) { p.Gaps.CutFiles = []string{"a.pcap"} }, "a.pcap is cut short"},
		{oneRule(roomy), func(p *profile.Profile) { p.Gaps.LateConnections = 1 }, "starts after the handshake"},
		{oneRule(roomy), func(p *profile.Profile) { p.Gaps.OneWayConnections = 1 }, "only one direction"},
		{oneRule(roomy), func(p *profile.Profile) { replay(p); p.Source.Warnings = []string{"chunk 3 is damaged"} }, "chunk 3 is damaged"},
		{"warmup: 5s\n" + oneRule("struct: Item, max_mean_rate: 1 bit/s"), nil, "Make it again with --warmup 5s"},
		{"max_growth: 5%\n" + oneRule(roomy), nil, "no baseline was given"},
	} {
		p := sample(t)
		if c.change != nil {
			c.change(p)
		}
		expect(t, check(t, c.budget, Input{Profile: p}), 2, c.want)
	}
}

func TestWhatTheGateMayPassOver(t *testing.T) {
	p := sample(t)
	p.Mismatches = []profile.Mismatch{{Class: "Door"}}
	p.Connections[1].SteadySeconds, p.Gaps.LateConnections, p.Gaps.MissedPackets = 0, 1, 4
	expect(t, check(t, "allow_incomplete: true\n"+wholeBudget+"  - {struct: Absent, max_size: 1 B, allow_missing: true}\n  - {struct: '*', max_declared_size: 1 kB}", Input{Profile: p}),
		0, "skipped Absent")
}

func TestABrokenLimitComesBeforeADoubt(t *testing.T) {
	p := sample(t)
	p.Mismatches = []profile.Mismatch{{Class: "Bag", Structs: []string{"Item"}}}
	v := check(t, oneRule("struct: Item, max_size: 1 B"), Input{Profile: p, BaselineError: errors.New("cannot read old.json")})
	expect(t, v, 1, "fail Item max_size", "unsure Bag schema", "cannot read old.json")
}

func TestGrowth(t *testing.T) {
	grown := func(size int64) *profile.Profile {
		p := sample(t)
		p.Costs[0].Usage = usage(size)
		p.Costs[0].Members = append(p.Costs[0].Members, profile.Member{Name: "Wear", Source: "Item.h:14", MaxBits: 16})
		return p
	}
	budget := "max_growth: 5%\n" + oneRule("property: Bag.Items, max_size: 1 kB")
	expect(t, check(t, budget, Input{Profile: grown(420), Baseline: sample(t)}), 0)
	expect(t, check(t, budget, Input{Profile: grown(421), Baseline: sample(t)}), 1,
		"grew by 5.2%, from 400 bits to 421 bits; max_growth allows 5%. [Wear 16 bits, new] [Quantity 40 bits] [Tag 18 bits] Item.h:14")
	withNoShare := oneRule("property: Bag.Items, max_size: 1 kB, max_growth: 0%")
	expect(t, check(t, withNoShare, Input{Profile: grown(408), Baseline: sample(t)}), 0)
	expect(t, check(t, withNoShare, Input{Profile: grown(409), Baseline: sample(t)}), 1)

	swapped := sample(t)
	swapped.Connections[0].Down, swapped.Connections[1].Down = swapped.Connections[1].Down, swapped.Connections[0].Down
	expect(t, check(t, oneRule("connection: '*', max_mean_rate: 1 kB/s, max_growth: 1%"), Input{Profile: swapped, Baseline: sample(t)}),
		0, "pass c2 max_growth of max_mean_rate")

	for want, change := range map[string]func(*profile.Profile){
		"It is of a replay, and this is a capture": func(p *profile.Profile) { p.Source.Kind = profile.SourceReplay },
		"It was made with a warm-up of 1 s":        func(p *profile.Profile) { p.WarmupSeconds = 1 },
		"max_growth compares nothing":              func(p *profile.Profile) { p.Costs = nil },
		"The baseline lacks this figure":           func(p *profile.Profile) { p.SteadySeconds = 0 },
	} {
		old := sample(t)
		change(old)
		expect(t, check(t, oneRule("property: Bag.Items, max_size: 1 kB, max_mean_rate: 1 kB/s, max_growth: 5%"), Input{Profile: sample(t), Baseline: old}), 2, want)
	}
}

func TestASchemaAlone(t *testing.T) {
	declared := oneRule("struct: Item, max_declared_size: 99 bits")
	expect(t, check(t, declared, Input{Schema: compile(t, "")}), 0)
	expect(t, check(t, wholeBudget, Input{Schema: compile(t, "")}), 2, "This needs a capture")
	expect(t, check(t, wholeBudget, Input{Schema: compile(t, ""), DeclaredOnly: true}), 0, "pass Item max_declared_size")
	expect(t, check(t, oneRule("struct: Item, max_size: 1 B"), Input{Schema: compile(t, ""), DeclaredOnly: true}), 2, "nothing was checked")
	expect(t, check(t, oneRule("struct: Absent, max_declared_size: 1 B, allow_missing: true"), Input{Schema: compile(t, "")}), 0)

	// The new member is neither the last nor the heaviest.
	grown := compile(t, `structs: {Item: {members: [{name: Wear, type: uint8, after: Tag, source: "Item.h:11"}]}}`)
	const blamed = "[Quantity 40 bits] [Tag 18 bits] Item.h:11"
	expect(t, check(t, declared, Input{Schema: grown}), 1, "[Wear 16 bits] "+blamed)
	expect(t, check(t, oneRule("property: Bag.Items, max_declared_size: 1458 bits"), Input{Schema: grown}), 1, "[Wear 16 bits] "+blamed)
	expect(t, check(t, oneRule("struct: Item, max_declared_size: 109 bits"), Input{Schema: grown, Baseline: sample(t)}), 1, "[Wear 16 bits, new] "+blamed)

	unbounded := compile(t, `structs: {Item: {members: [{name: Label, type: string, source: "Item.h:14"}]}}`)
	expect(t, check(t, declared, Input{Schema: unbounded}), 2, "Item.Label has no max_length. Item.h:14")
	endless := compile(t, `classes: {Bag: {properties: [{name: More, type: array<Item>, source: "Bag.h:9"}]}}`)
	expect(t, check(t, oneRule("property: Bag.More, max_declared_size: 1 kB"), Input{Schema: endless}), 2, "has no max_items. Bag.h:9")
}

func TestAProfilePassesItsDraft(t *testing.T) {
	for name, change := range map[string]func(*profile.Profile){
		"healthy":  func(*profile.Profile) {},
		"short":    func(p *profile.Profile) { p.SteadySeconds = 0 },
		"a replay": func(p *profile.Profile) { p.Source.Kind = profile.SourceReplay },
		"incomplete": func(p *profile.Profile) {
			p.Gaps.LateConnections, p.Gaps.MissedPackets, p.Totals.Categories.Unattributed = 1, 99, 7e4
		},
		"stale":     func(p *profile.Profile) { p.Mismatches = []profile.Mismatch{{Class: "Bag", Structs: []string{"Item"}}} },
		"odd names": func(p *profile.Profile) { p.Costs[0].Name, p.Costs[1].Class = "a: \"b\" #\n“c”", "*\xff " },
	} {
		for _, headroom := range []float64{0, 0.1} {
			p := sample(t)
			change(p)
			text, err := Draft(p, headroom)
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			expect(t, check(t, string(text), Input{Profile: p}), 0, "pass Hero.Aim max_size", "pass c1")
		}
	}
	text, err := Draft(sample(t), 0.1)
	if want := "  - struct: Item\n    max_size: 109 bits\n    max_declared_size: 109 bits\n    max_mean_rate: 78 B/s\n"; !strings.Contains(string(text), want) {
		t.Errorf("got %v\n%s\nwant it to hold\n%s", err, text, want)
	}
	if want := "  - connection: \"*\"\n    max_mean_rate: 688 B/s\n"; !strings.Contains(string(text), want) {
		t.Errorf("got\n%s\nwant it to hold\n%s", text, want)
	}
}

func TestAnArrayBreaksWhereItsCountEnds(t *testing.T) {
	for params, code := range map[string]int{
		"{name: Cells, type: array<bool>, max_items: 65534}": 0,
		"{name: Cells, type: array<bool>, max_items: 65535}": 1,
		// It is not the heaviest array of its RPC.
		"{name: Cells, type: array<bool>, max_items: 70000}, {name: Costs, type: array<int32>, max_items: 3000}": 1,
	} {
		s := compile(t, "classes: {Hero: {rpcs: [{name: ClientFog, params: ["+params+"]}]}}")
		v := check(t, "fail_on: oversize", Input{Schema: s, DeclaredOnly: true})
		expect(t, v, code)
		if code == 1 {
			expect(t, v, code, "ClientFog.Cells more items than an array's count can say: it breaks at 65,534")
		}
	}
}
