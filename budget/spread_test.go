package budget

import (
	"flag"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"repprof/capture"
	"repprof/decode"
	"repprof/decode/profile"
	"repprof/decode/profile/runs"
	"repprof/inventory"
)

var (
	firstSeed = flag.Uint64("first-seed", 1, "the first of the 28 seeds that a budget from several runs is tried on")
	fullSize  = flag.Bool("full-size", false, "play each scenario with its own clients and duration")
)

// played returns the profile of one seed. A speed above 1 raises every rate by that factor.
func played(t *testing.T, scenario string, seed uint64, speed float64) *profile.Profile {
	t.Helper()
	game, err := inventory.New(scenario)
	if err != nil {
		t.Fatal(err)
	}
	game.Seed = seed
	// Cut short, the inventory scenario has no rate that is steady enough to show a fifth.
	if !*fullSize && scenario != "inventory" {
		game.Clients, game.Duration = 3, 8*time.Second
	}
	feed, err := profile.NewFeed(profile.Options{Decode: decode.Options{Maps: inventory.Schema}, Warmup: profile.DefaultWarmup})
	if err != nil {
		t.Fatal(err)
	}
	var start time.Time
	var frames int64
	_, err = game.Simulate(t.Context(), func(at time.Time, src, dst netip.AddrPort, payload []byte) {
		if frames == 0 {
			start = at
		}
		frames++
		at = start.Add(time.Duration(float64(at.Sub(start)) / speed))
		if err := feed.Datagram(&capture.Datagram{Time: at, Src: src, Dst: dst, Payload: payload, Frame: frames}); err != nil {
			t.Fatal(err)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	p, err := feed.Close(capture.Stats{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func sumOf(t *testing.T, list ...*profile.Profile) *profile.Profile {
	t.Helper()
	var sum runs.Sum
	for _, p := range list {
		if err := sum.Add(p); err != nil {
			t.Fatal(err)
		}
	}
	return sum.Profile()
}

func TestABudgetFromEightSeedsPassesOthersAndFailsGrowth(t *testing.T) {
	for scenario, culprit := range map[string]struct{ item, row string }{
		"inventory":   {"InventoryItem", "InventoryCharacter.ReplicatedMovement"},
		"match":       {"InventorySlot", "SlotInventoryComponent.Slots"},
		"plain-array": {"InventoryItem", "BackpackComponent.Items"},
		"fat-struct":  {"InventoryItem", "InventoryComponent.Inventory"},
		"dirty-slots": {"InventorySlot", "SlotInventoryComponent.Slots"},
	} {
		t.Run(scenario, func(t *testing.T) {
			t.Parallel()
			var all []*profile.Profile
			for i := range uint64(28) {
				all = append(all, played(t, scenario, *firstSeed+i, 1))
			}
			text, err := Draft(sumOf(t, all[:8]...), 0)
			if err != nil {
				t.Fatal(err)
			}
			fails := func(p *profile.Profile, check, subject string) bool {
				return slices.ContainsFunc(verdictOf(t, text, p).Results, func(r Result) bool {
					return r.Status == Failed && r.Check == check && r.Subject == subject
				})
			}
			var passed, caughtByte, caughtFifth int
			for _, p := range all[8:] {
				if v := verdictOf(t, text, p); v.ExitCode() == 0 {
					passed++
				} else {
					t.Log(v.Results[0].Subject, v.Results[0].Message)
				}
				// Only the traffic grows, so that max_declared_size is no help.
				p.Structs[slices.IndexFunc(p.Structs, func(s profile.Struct) bool { return s.Name == culprit.item })].Down.MaxBits += 8
				rate := &p.Costs[slices.IndexFunc(p.Costs, func(c profile.Cost) bool { return c.Subject() == culprit.row })].Worst.MeanRate
				rate.Value += rate.Value / 5
				if fails(p, "max_size", culprit.item) {
					caughtByte++
				}
				if fails(p, "max_mean_rate", culprit.row) {
					caughtFifth++
				}
			}
			t.Logf("of 20 other seeds, %d pass; %d fail with a byte more, and %d with a fifth more", passed, caughtByte, caughtFifth)
			if passed < 19 || caughtByte < 20 || caughtFifth < 19 {
				t.Errorf("with the budget\n%s", text)
			}
			if faster := played(t, scenario, *firstSeed+8, 1.2); !fails(faster, "max_mean_rate", culprit.row) {
				t.Error("a game that runs a fifth faster passes")
			}
		})
	}
}

func verdictOf(t *testing.T, budget []byte, p *profile.Profile) *Verdict {
	t.Helper()
	return check(t, string(budget), Input{Profile: p})
}

// withRate is the sample, with that mean rate for its heaviest row.
func withRate(t *testing.T, bits int64) *profile.Profile {
	p := sample(t)
	p.Costs[0].Worst.MeanRate.Value = bits
	return p
}

func TestGrowthWithinTheBaselinesSpreadPasses(t *testing.T) {
	budget := "max_growth: 2%\n" + oneRule("property: "+sample(t).Costs[0].Subject()+", max_mean_rate: 1 MB/s")
	// These have a mean of 10,000 and a standard deviation of 500.
	noisy := sumOf(t, withRate(t, 9500), withRate(t, 10000), withRate(t, 10500))
	steady := sumOf(t, withRate(t, 10500), withRate(t, 10500), withRate(t, 10500))
	for _, c := range []struct {
		baseline *profile.Profile
		now      int64
		code     int
		want     string
	}{
		{noisy, 12500, 0, "in 3 baselines. That is within what they differ by."},
		{noisy, 12501, 1, "What the baselines differ by explains up to"},
		{steady, 10710, 0, "in 3 baselines."},
		{steady, 10711, 1, "max_growth allows 2%."},
		{withRate(t, 10500), 10711, 1, "max_growth allows 2%."},
	} {
		expect(t, check(t, budget, Input{Profile: withRate(t, c.now), Baseline: c.baseline}), c.code, c.want)
	}
}

func TestADraftSaysWhatItRestsOn(t *testing.T) {
	without := sample(t)
	without.Costs[0].Name = "Another"
	name := sample(t).Costs[0].Subject()
	for want, p := range map[string]*profile.Profile{
		"# One run cannot show":                   sample(t),
		"# So few runs say little":                sumOf(t, sample(t), sample(t)),
		"% above the mean; runs had 1.0 kB/s to ": sumOf(t, withRate(t, 8000), withRate(t, 16000)),
		name + "\n    allow_missing: true":        sumOf(t, sample(t), sample(t), without),
	} {
		text, err := Draft(p, 0)
		if !strings.Contains(string(text), want) {
			t.Errorf("got %v\n%s\nwant it to hold %q", err, text, want)
		}
	}
}

func TestADraftForIrisLimitsActors(t *testing.T) {
	p := sample(t)
	p.Iris.Connections = 1
	p.Actors = []profile.Actor{
		{Class: "Hero", Direction: profile.Down, Usage: p.Costs[0].Usage},
		{Class: "Guess", Direction: profile.Down, Usage: p.Costs[0].Usage, Inferred: true},
	}
	text, err := Draft(p, 0.1)
	if !strings.Contains(string(text), "- actor: Hero\n    max_mean_rate:") || strings.Contains(string(text), "Guess") {
		t.Errorf("got %v\n%s", err, text)
	}
}
