package profile_test

import (
	"bytes"
	"math"
	"net/netip"
	"slices"
	"testing"
	"time"

	"repprof/budget"
	"repprof/capture"
	"repprof/decode"
	"repprof/decode/profile"
	"repprof/decode/profile/runs"
	"repprof/inventory"
)

// inPeriods plays a scenario into a feed, and returns its periods and its whole profile.
// With an every of 0 the feed has no periods.
func inPeriods(t *testing.T, scenario string, every time.Duration) (periods []*profile.Profile, whole *profile.Profile) {
	t.Helper()
	game, err := inventory.New(scenario)
	if err != nil {
		t.Fatal(err)
	}
	game.Clients, game.Duration = 3, 12*time.Second
	feed, err := profile.NewFeed(profile.Options{Decode: decode.Options{Maps: inventory.Schema}, Warmup: profile.DefaultWarmup, Periods: every > 0})
	if err != nil {
		t.Fatal(err)
	}
	var stats capture.Stats
	var last time.Time
	_, err = game.Simulate(t.Context(), func(at time.Time, src, dst netip.AddrPort, payload []byte) {
		if every > 0 && !last.IsZero() && at.Truncate(every).After(last) {
			periods = append(periods, feed.EndPeriod(stats))
		}
		last, stats.Frames, stats.Dropped = at, stats.Frames+1, stats.Frames/500
		if err := feed.Datagram(&capture.Datagram{Time: at, Src: src, Dst: dst, Payload: payload, Frame: stats.Frames, Transport: 28}); err != nil {
			t.Fatal(err)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	whole, err = feed.Close(stats)
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(append(periods, feed.EndPeriod(stats)), func(p *profile.Profile) bool { return p == nil }), whole
}

func TestPeriodsAddUpToTheSession(t *testing.T) {
	for _, scenario := range []string{"match", "transfers", "huge-inventory"} {
		periods, whole := inPeriods(t, scenario, 5*time.Second)
		var sum runs.Sum
		for i, p := range periods {
			var file bytes.Buffer
			if err := p.WriteJSON(&file); err != nil {
				t.Fatal(err)
			}
			saved, err := profile.Read("period", &file)
			if err != nil {
				t.Fatal(err)
			}
			if err := sum.Add(saved); err != nil {
				t.Fatal(err)
			}
			late := p.StartedAt.Sub(whole.StartedAt.Truncate(time.Minute)) - time.Duration(i)*5*time.Second
			if late < 0 || late > time.Second/2 || p.DurationSeconds > 5 || p.Gaps.LateConnections+p.Gaps.OneWayConnections > 0 {
				t.Errorf("%s: period %d starts at %v, lasts %v s, and has %+v", scenario, i, p.StartedAt, p.DurationSeconds, p.Gaps)
			}
		}
		got := sum.Profile()
		if len(periods) != 3 || got.Totals.Categories != whole.Totals.Categories || got.Totals.Down.JoinCategories != whole.Totals.Down.JoinCategories ||
			got.Totals.Packets != whole.Totals.Packets || got.Gaps.DroppedPackets != whole.Gaps.DroppedPackets || len(got.Costs) != len(whole.Costs) {
			t.Fatalf("%s: %d periods have\n%+v\nand the session\n%+v", scenario, len(periods), got.Totals.Categories, whole.Totals.Categories)
		}
		for _, want := range whole.Costs {
			row := got.Costs[slices.IndexFunc(got.Costs, func(c profile.Cost) bool { return c.Key == want.Key })]
			// A period knows the instances only of the rows that it sent.
			throughout := !slices.ContainsFunc(periods, func(p *profile.Profile) bool {
				return !slices.ContainsFunc(p.Costs, func(c profile.Cost) bool { return c.Key == want.Key })
			})
			if row.Bits != want.Bits || row.Count != want.Count || throughout && math.Abs(row.Instances/want.Instances-1) > 0.02 {
				t.Errorf("%s: %s has %d bits and %v instances, want %d and %v", scenario, want.Subject(), row.Bits, row.Instances, want.Bits, want.Instances)
			}
		}
	}
}

func TestPeriodsLeaveTheSessionAsItWas(t *testing.T) {
	var files [2]bytes.Buffer
	for i, every := range []time.Duration{0, time.Second} {
		_, whole := inPeriods(t, "match", every)
		if err := whole.WriteJSON(&files[i]); err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(files[0].Bytes(), files[1].Bytes()) {
		t.Error("the session's profile depends on its periods")
	}
}

// A period has not seen its clients join, and must not take that for a fault.
func TestAPeriodRaisesOnlyWhatItsSessionDoes(t *testing.T) {
	for scenario, lasting := range map[string]string{"inventory": "", "transfers": "", "fragments": "", "plain-array": "array-shift", "dirty-slots": "unchanged"} {
		periods, whole := inPeriods(t, scenario, 6*time.Second)
		ids := func(p *profile.Profile) (list []string) {
			for _, f := range budget.Findings(p) {
				list = append(list, f.ID)
			}
			return list
		}
		got, allowed := ids(periods[1]), ids(whole)
		if slices.ContainsFunc(got, func(id string) bool { return !slices.Contains(allowed, id) }) || lasting != "" && !slices.Contains(got, lasting) {
			t.Errorf("%s: the second period raises %q, and the session %q", scenario, got, allowed)
		}
	}
}
