package budget

import (
	"slices"
	"testing"

	"repprof/decode/profile"
	"repprof/decode/span"
)

func TestANewerFindingPassesOnlyWhereItWasLookedFor(t *testing.T) {
	inputs := map[string]func(*profile.Profile){
		"whole":    func(*profile.Profile) {},
		"released": func(p *profile.Profile) { p.Actors, p.Totals.Down.ByCategory = nil, nil },
		"replay":   func(p *profile.Profile) { p.Source.Kind = profile.SourceReplay },
		"one way":  func(p *profile.Profile) { p.Gaps.OneWayConnections = 1 },
		"iris":     func(p *profile.Profile) { p.Iris.Connections = 1 },
		"unnamed":  func(p *profile.Profile) { addUnread(p, "Door", span.ReasonUnknownClass, 9000) },
		"cut":      func(p *profile.Profile) { addUnread(p, span.NoClass, span.ReasonCut, 9000) },
	}
	for id, blind := range map[string][]string{
		"silent-client":   {"released", "replay", "one way"},
		"resynchronising": {"released", "replay", "one way"},
		"repeated-rpc":    {"released", "iris", "unnamed", "cut"},
		"repeated-export": {"released", "replay", "iris", "cut"},
	} {
		for name, change := range inputs {
			p := withOwners(sample(t))
			change(p)
			v := check(t, "allow_incomplete: true\nfail_on: ["+id+"]", Input{Profile: p})
			if unsure := v.ExitCode() == 2; unsure != slices.Contains(blind, name) {
				t.Errorf("%s, %s:\n%s", id, name, outline(v))
			}
		}
	}
}
