package budget

import (
	"strings"
	"testing"

	"repprof/decode/profile"
	"repprof/decode/span"
)

// addUnread gives a class a row whose largest run has that size.
func addUnread(p *profile.Profile, class, reason string, size int64) *profile.Cost {
	key := profile.Key{Kind: profile.KindUnattributed, Class: class, Name: reason, Direction: profile.Down}
	p.Costs = append(p.Costs, profile.Cost{Key: key, Usage: usage(size)})
	return &p.Costs[len(p.Costs)-1]
}

// addUnknown adds a class that the schema lacks.
func addUnknown(p *profile.Profile, k profile.Class, size int64) {
	k.Direction, k.Usage = profile.Down, usage(size)
	p.Classes = append(p.Classes, k)
}

func expectCodes(t *testing.T, p *profile.Profile, codes map[string]int) {
	t.Helper()
	for rule, code := range codes {
		if v := check(t, oneRule(rule), Input{Profile: p}); v.ExitCode() != code {
			t.Errorf("%s: exit %d, want %d:\n%s", rule, v.ExitCode(), code, outline(v))
		}
	}
}

func TestAnOpaquePropertyHidesWhatFollowsIt(t *testing.T) {
	p := sample(t)
	p.Declared = compile(t, `classes:
  Bag: {properties: [{name: Seal, type: opaque, source: "Bag.h:7"}]}
  Hero: {properties: [{name: Seal, type: opaque}, {name: Score, type: int32}]}`).Sizes()
	addUnread(p, "Bag", span.ReasonOpaque, 500)
	addUnread(p, "Hero", span.ReasonOpaque, 500)
	expectCodes(t, p, map[string]int{
		"property: Bag.Items, max_size: 399 bits":                      1,
		"property: Bag.Items, max_size: 499 bits":                      2,
		"property: Bag.Items, max_size: 499 bits, severity: warning":   0,
		"property: Bag.Items, max_size: 500 bits":                      0,
		"property: Bag.Items, max_mean_rate: 4499 bit/s":               2,
		"property: Bag.Items, max_mean_rate: 4500 bit/s":               0,
		"struct: Item, max_size: 99 bits":                              2,
		"property: Hero.*, max_size: 80 bits":                          2,
		"property: Hero.Score, max_size: 40 bits, allow_missing: true": 2,
		// These come before it, go the other way, or count it already.
		"property: Hero.Aim, max_size: 80 bits":     0,
		"property: Hero.Aim.Yaw, max_size: 40 bits": 0,
		"rpc: Bag.ServerAdd, max_size: 44 bits":     0,
		"class: Hero, max_size: 90 bits":            0,
	})
	expect(t, check(t, oneRule("struct: Item, max_size: 99 bits"), Input{Profile: p}), 2, "as in Bag.Seal", "may be up to 500 bits", "Bag.h:7")
}

func TestAnUnfinishedBunchCountsAgainstItsActorAndEverySubObject(t *testing.T) {
	p := sample(t)
	p.Classes = append(p.Classes, profile.Class{Name: "Door", Direction: profile.Down, Usage: usage(3000), Known: true, Actor: true})
	addUnread(p, "Door", span.ReasonUnfinished, 3000).MaxWholeBits = 5000
	expectCodes(t, p, map[string]int{
		"property: Bag.Items, max_size: 4999 bits":  2,
		"property: Bag.Items, max_size: 5000 bits":  0,
		"class: Bag, max_mean_rate: 17049 bit/s":    2,
		"class: Bag, max_mean_rate: 17050 bit/s":    0,
		"property: Hero.Aim, max_mean_rate: 50 B/s": 0,
		"class: Hero, max_size: 90 bits":            0,
		"rpc: Bag.ServerAdd, max_size: 44 bits":     0,
		// Its type allows no more.
		"struct: Item, max_size: 99 bits": 0,
		// The bunch is in the figures of Door, and may be a component's.
		"class: Door, max_size: 100 bits":       2,
		"class: Door, max_mean_rate: 100 bit/s": 2,
	})
}

func TestCutPacketsCountAgainstEverything(t *testing.T) {
	p := sample(t)
	addUnread(p, span.NoClass, span.ReasonCut, 200)
	expectCodes(t, p, map[string]int{
		// They may be the pieces of one bunch.
		"property: Bag.Items, max_size: 2999 bits":          2,
		"property: Bag.Items, max_size: 3000 bits":          0,
		"class: Hero, max_peak_rate: 2609 bit/s":            2,
		"class: Hero, max_peak_rate: 2610 bit/s":            0,
		"struct: Item, max_call_rate: 20/s":                 2,
		"class: Ghost, max_size: 1 B, allow_missing: true":  2,
		"connection: '*', max_reliable_buffer: 64 bunches":  2,
		"connection: '*', max_reliable_buffer: 100 bunches": 0,
		"connection: '*', max_mean_rate: 5000 bit/s":        0,
	})
	expect(t, check(t, "fail_on: [oversize, reliable-pressure]", Input{Profile: p}), 0)
	addUnread(p, span.NoClass, span.ReasonBadPacket, 20000)
	expect(t, check(t, "fail_on: [oversize, reliable-pressure]", Input{Profile: p}), 2, "unsure oversize", "unsure reliable-pressure")
}

func TestAnUnknownClassCountsUnlessItIsRuledOut(t *testing.T) {
	rules := []string{
		"property: Bag.Items, max_size: 400 bits", "property: '*.Items', max_size: 400 bits",
		"class: Bag, max_size: 410 bits", "struct: Item, max_mean_rate: 495 bit/s",
	}
	for name, c := range map[string]struct {
		class profile.Class
		codes [4]int
	}{
		"a child, perhaps":            {profile.Class{}, [4]int{2, 2, 2, 2}},
		"a second instance, perhaps":  {profile.Class{ObjectName: true}, [4]int{2, 2, 2, 2}},
		"unrelated":                   {profile.Class{RuledOut: []string{"Bag"}}, [4]int{0, 0, 0, 0}},
		"an unrelated actor":          {profile.Class{Actor: true, RuledOut: []string{"Pawn"}}, [4]int{0, 0, 0, 0}},
		"with a fast array":           {profile.Class{RuledOut: []string{"Bag"}, FastArrayLike: true}, [4]int{0, 2, 0, 2}},
		"read as what it contradicts": {profile.Class{RuledOut: []string{"Bag"}, Parent: "Bag"}, [4]int{2, 2, 1, 2}},
	} {
		t.Run(name, func(t *testing.T) {
			p := sample(t)
			c.class.Name = "Stranger"
			addUnknown(p, c.class, 900)
			addUnread(p, "Stranger", span.ReasonUnknownHandle, 900)
			for i, rule := range rules {
				expectCodes(t, p, map[string]int{rule: c.codes[i]})
			}
			expectCodes(t, p, map[string]int{"property: 'Stranger.*', max_size: 1 B, allow_missing: true": 2, "property: Bag.Items, max_size: 900 bits": 0})
		})
	}
}

func TestARuleCoversWhatIsInferredToBeItsClass(t *testing.T) {
	for _, objectName := range []bool{false, true} {
		p := sample(t)
		addUnknown(p, profile.Class{Name: "Stash", Parent: "BigBag", ObjectName: objectName}, 610)
		key := profile.Key{Kind: profile.KindFastArray, Class: "Stash", Name: "Items", Direction: profile.Down}
		p.Costs = append(p.Costs, profile.Cost{Key: key, Usage: usage(600), Inferred: true})
		// A child has rows of its own, and a second instance adds to those of the class.
		summed := map[bool]int{false: 0, true: 2}[objectName]
		expectCodes(t, p, map[string]int{
			"property: Bag.Items, max_size: 599 bits":        1,
			"property: Bag.Items, max_size: 600 bits":        0,
			"class: Bag, max_size: 609 bits":                 1,
			"property: Bag.Items, max_mean_rate: 4999 bit/s": summed,
			"class: Bag, max_mean_rate: 5099 bit/s":          summed,
			"property: Bag.Items, max_mean_rate: 5000 bit/s": 0,
			"struct: Item, max_mean_rate: 495 bit/s":         0,
		})
		expect(t, check(t, oneRule("class: Bag, max_size: 609 bits"), Input{Profile: p}), 1, "Stash is inferred to be a BigBag")
	}
}

func TestEstimatedBitsMayBeElsewhere(t *testing.T) {
	p := sample(t)
	p.Declared = compile(t, "classes: {Bag: {properties: [{name: Seal, type: opaque}]}}").Sizes()
	key := profile.Key{Kind: profile.KindProperty, Class: "Bag", Name: "Seal", Direction: profile.Down}
	p.Costs = append(p.Costs, profile.Cost{Key: key, Usage: usage(100), EstimatedBits: 10000})
	expectCodes(t, p, map[string]int{
		"property: Bag.Seal, max_size: 99 bits":          2,
		"property: Bag.Seal, max_size: 100 bits":         2,
		"property: Bag.Seal, max_size: 410 bits":         0,
		"property: Bag.Items, max_mean_rate: 2499 bit/s": 2,
		"property: Bag.Items, max_mean_rate: 2500 bit/s": 0,
		"property: Hero.Aim, max_size: 80 bits":          0,
		"class: Bag, max_size: 410 bits":                 0,
	})
}

func TestNothingPassesBehindAnIrisState(t *testing.T) {
	p := withOwners(sample(t))
	p.Iris = profile.Iris{Connections: 2, CombinedBits: 1}
	expectCodes(t, p, map[string]int{
		"property: Bag.Gold, max_size: 1 MB, allow_missing: true": 2,
		"rpc: Bag.ServerAdd, max_size: 1 MB":                      2,
		"rpc: Bag.ServerAdd, max_size: 1 B":                       1,
		"struct: Item, max_mean_rate: 1 MB/s":                     2,
		"class: Bag, max_size: 1 MB":                              2,
		"class: Hero, max_size: 1 MB":                             0,
		"actor: Hero, max_mean_rate: 1 MB/s":                      0,
		"connection: '*', max_mean_rate: 1 MB/s":                  0,
		"connection: '*', max_reliable_buffer: 100%":              2,
	})
	for _, id := range []string{"unchanged", "oversize", "reliable-overflow"} {
		expect(t, check(t, "fail_on: "+id, Input{Profile: p}), 2, "Iris")
	}
}

func TestNothingPassesOnWhatTheSchemaMarksAsIncomplete(t *testing.T) {
	for overlay, codes := range map[string]map[string]int{
		"classes: {Bag: {incomplete: cannot parse Extra}}": {
			"property: Bag.Items, max_size: 1 MB":         2,
			"property: 'Bag.*', max_declared_size: 1 MB":  2,
			"rpc: '*.ServerAdd', max_declared_size: 1 MB": 2,
			"class: Bag, max_size: 1 MB":                  2,
			"struct: Item, max_size: 1 MB":                2,
			"struct: Item, max_declared_size: 1 MB":       0,
			"property: Hero.Aim, max_size: 1 MB":          0,
		},
		"structs: {Item: {incomplete: cannot parse Wear}}": {
			"struct: Item, max_size: 1 MB":          2,
			"struct: Item, max_declared_size: 1 MB": 2,
			"property: Bag.Items, max_size: 1 MB":   2,
			"rpc: Bag.ServerAdd, max_size: 1 MB":    0,
		},
	} {
		for rule, code := range codes {
			v := check(t, oneRule(rule), Input{Profile: sample(t), Schema: compile(t, overlay)})
			if v.ExitCode() != code || code == 2 && !strings.Contains(outline(v), "cannot parse") {
				t.Errorf("%s, %s: exit %d, want %d:\n%s", overlay, rule, v.ExitCode(), code, outline(v))
			}
		}
	}
}

func TestRatesAllowForWhatTheCaptureLacks(t *testing.T) {
	p := sample(t)
	p.Connections[1].Down.MissedPackets = 1
	expectCodes(t, p, map[string]int{
		"property: Bag.Items, max_mean_rate: 2019 bit/s": 2,
		"property: Bag.Items, max_mean_rate: 2020 bit/s": 0,
		"property: Bag.Items, max_call_rate: 9/s":        0,
		"property: Bag.Items, max_size: 400 bits":        0,
		"connection: c1, max_mean_rate: 5000 bit/s":      0,
		"connection: c2, max_mean_rate: 4000 bit/s":      2,
	})
	p = sample(t)
	p.Gaps.ClockSteps, p.Gaps.ClockForwardSeconds = 1, 4
	for limit, code := range map[string]int{"3999": 2, "4000": 0} {
		expect(t, check(t, "allow_incomplete: true\n"+oneRule("property: Bag.Items, max_mean_rate: "+limit+" bit/s"), Input{Profile: p}), code)
	}
}

func TestTheWarmUpOfALateCaptureCountsAgainstRates(t *testing.T) {
	p := sample(t)
	p.Gaps.LateConnections, p.Connections[0].Late = 1, true
	for rule, code := range map[string]int{
		"property: Bag.Items, max_mean_rate: 2299 bit/s": 2,
		"property: Bag.Items, max_mean_rate: 2300 bit/s": 0,
		"property: Bag.Items, max_peak_rate: 5999 bit/s": 2,
		"property: Bag.Items, max_peak_rate: 6000 bit/s": 0,
		"connection: c1, max_mean_rate: 5000 bit/s":      2,
		"connection: c2, max_mean_rate: 4000 bit/s":      0,
	} {
		expect(t, check(t, "allow_incomplete: true\n"+oneRule(rule), Input{Profile: p}), code)
	}
}

func TestAFlattenedStructMayGoOnInUnreadBits(t *testing.T) {
	p := sample(t)
	p.Declared = compile(t, "structs: {Aim: {members: [{name: Lock, type: opaque}]}}").Sizes()
	addUnread(p, "Hero", span.ReasonOpaque, 30)
	expectCodes(t, p, map[string]int{"property: Hero.Aim, max_size: 109 bits": 2, "property: Hero.Aim, max_size: 110 bits": 0})
}

func TestAClassThatContradictsItsSchemaMayHaveGainedAStruct(t *testing.T) {
	p := sample(t)
	p.Structs = append(p.Structs, profile.Struct{Name: "Aim", Down: usage(80), Classes: []string{"Hero"}})
	addUnread(p, "Bag", span.ReasonMismatch, 10)
	expectCodes(t, p, map[string]int{"struct: Aim, max_mean_rate: 400 bit/s": 0})
	addUnread(p, "Bag", span.ReasonMismatch, 100)
	expectCodes(t, p, map[string]int{"struct: Aim, max_mean_rate: 899 bit/s": 2, "struct: Aim, max_mean_rate: 900 bit/s": 0})
}

func TestMissingUpdatesDoNotBreakAPercentile(t *testing.T) {
	p := sample(t)
	p.Costs[0].Sizes = [][2]int64{{100, 98}, {399, 1}, {400, 1}}
	rule := "property: Bag.Items, max_p99_size: 200 bits"
	expectCodes(t, p, map[string]int{rule: 1})
	p.Gaps.MissedPackets = 1
	expectCodes(t, p, map[string]int{rule: 2, "property: Bag.Items, max_p99_size: 99 bits": 1})
}

func TestAnInferredObjectCountsAgainstTheOtherClassesThatFit(t *testing.T) {
	p := sample(t)
	p.Classes[2].InferredObjects, p.Costs[2].Inferred = true, true
	expectCodes(t, p, map[string]int{
		"property: Hero.Aim.Yaw, max_size: 39 bits":      1,
		"property: Hero.Aim.Pitch, max_size: 40 bits":    0,
		"property: Bag.Items, max_mean_rate: 2000 bit/s": 0,
		"struct: Item, max_mean_rate: 495 bit/s":         0,
	})
	p.Classes[2].Alternatives = []string{"Bag"}
	expectCodes(t, p, map[string]int{
		"property: Hero.Aim.Yaw, max_size: 39 bits":      2,
		"property: Bag.Items, max_mean_rate: 2199 bit/s": 2,
		"property: Bag.Items, max_mean_rate: 2200 bit/s": 0,
		"struct: Item, max_mean_rate: 495 bit/s":         2,
	})
}

func TestGrowthMayNotHideInUnreadBits(t *testing.T) {
	with := func(size int64) *profile.Profile {
		p := sample(t)
		addUnread(p, "channel 4", span.ReasonNotOpened, size)
		return p
	}
	budget := "max_growth: 10%\n" + oneRule("property: Bag.Items, max_mean_rate: 1 MB/s")
	expect(t, check(t, budget, Input{Profile: with(40), Baseline: sample(t)}), 0)
	expect(t, check(t, budget, Input{Profile: with(41), Baseline: sample(t)}), 2, "unsure Bag.Items max_growth")
	expect(t, check(t, budget, Input{Profile: with(540), Baseline: with(500)}), 0)
	expect(t, check(t, budget, Input{Profile: with(541), Baseline: with(500)}), 2)
}
