package budget

import (
	"slices"
	"testing"

	"repprof/decode/profile"
	"repprof/decode/span"
)

func TestWhatABaselineCouldNotSeeIsNotTakenForNew(t *testing.T) {
	const rules = "max_growth: 5%\nrules: [{connection: '*', max_mean_rate: 1 MB/s}, "
	const items = rules + "{property: Bag.Items, max_mean_rate: 1 MB/s}]"
	without := func() *profile.Profile {
		p := sample(t)
		p.Costs = slices.DeleteFunc(p.Costs, func(c profile.Cost) bool { return c.Name == "Items" })
		p.Properties = nil
		return p
	}
	expect(t, check(t, items, Input{Profile: sample(t), Baseline: without()}), 0, "It is not in the baseline.")

	late := without()
	late.Gaps.LateConnections = 1
	expect(t, check(t, items, Input{Profile: sample(t), Baseline: late}), 2, "the baseline's capture starts late")
	expect(t, check(t, "allow_incomplete: true\n"+items, Input{Profile: sample(t), Baseline: late}), 0)

	encrypted := without()
	addUnread(encrypted, span.NoClass, span.ReasonUnreadable, 1000)
	encrypted.Totals.Categories = profile.Categories{Unattributed: 1e6}
	expect(t, check(t, items, Input{Profile: sample(t), Baseline: encrypted}), 2, "100.0% of the baseline's game data has no name")

	for _, rule := range []string{"actor: Hero", "category: export"} {
		v := check(t, rules+"{"+rule+", max_mean_rate: 1 MB/s}]", Input{Profile: withOwners(sample(t)), Baseline: sample(t)})
		expect(t, v, 2, "Make it again from its capture")
	}
}

func TestAChangeIsWrittenInOneUnit(t *testing.T) {
	if now, then := describeChange(24800, 6930, unitBits); now != "3.1 kB" || then != "866 B" {
		t.Errorf("%s, was %s", now, then)
	}
}

func TestANamelessValueOfAReplayStaysWithinItsObject(t *testing.T) {
	p := sample(t)
	addUnread(p, "Hero", span.ReasonUnknownHandle+"[17]", 9000)
	expectCodes(t, p, map[string]int{"rpc: Bag.ServerAdd, max_size: 1 kB": 0, "class: Bag, max_size: 1 kB": 0, "property: Hero.Aim, max_size: 1 kB": 2})
}
