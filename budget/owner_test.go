package budget

import (
	"testing"

	"repprof/decode/profile"
	"repprof/decode/span"
)

// withOwners adds the actors and categories that the first profiles lacked.
func withOwners(p *profile.Profile) *profile.Profile {
	p.Actors = []profile.Actor{{
		Class: "Hero", Direction: profile.Down, Usage: usage(700),
		Categories: profile.Categories{Export: 48000}, Rows: []profile.ActorRow{{Cost: 0, Bits: 16000}},
	}}
	p.Totals.Down.ByCategory = map[string]profile.Usage{"export": usage(300), "rpc": usage(50)}
	return p
}

func TestActorAndCategoryRules(t *testing.T) {
	p := withOwners(sample(t))
	expectCodes(t, p, map[string]int{
		"actor: 'H*', max_mean_rate: 3500 bit/s":     0,
		"actor: 'H*', max_mean_rate: 3499 bit/s":     1,
		"actor: Bag, max_mean_rate: 1 MB/s":          2,
		"category: export, max_join_size: 1800 bits": 0,
		"category: export, max_join_size: 1799 bits": 1,
		"category: resent, max_mean_rate: 0 bit/s":   0,
	})
	expect(t, check(t, oneRule("actor: Hero, max_mean_rate: 1 B/s"), Input{Profile: p}), 1, "[(export) 375 B/s for the average client] [Bag.Items 125 B/s for the average client]")

	addUnread(p, "Hero", span.ReasonUnknownField, 10)
	addUnread(p, span.NoClass, span.ReasonCut, 100)
	expectCodes(t, p, map[string]int{
		"actor: Hero, max_mean_rate: 3999 bit/s":     2,
		"actor: Hero, max_mean_rate: 4000 bit/s":     0,
		"category: export, max_join_size: 2399 bits": 2,
		"category: export, max_join_size: 2400 bits": 0,
		"category: rpc, max_mean_rate: 799 bit/s":    2,
		"category: rpc, max_mean_rate: 800 bit/s":    0,
	})
}

func TestAProfileWithoutOwnersCannotPassTheirRules(t *testing.T) {
	for _, rule := range []string{"actor: '*'", "category: export"} {
		expect(t, check(t, oneRule(rule+", max_mean_rate: 1 MB/s, allow_missing: true"), Input{Profile: sample(t)}), 2, "Make it again")
	}
}
