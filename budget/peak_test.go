package budget

import (
	"math"
	"net/netip"
	"strings"
	"testing"
	"time"

	"repprof/capture"
	"repprof/decode/profile"
	"repprof/internal/units"
	"repprof/inventory"
)

// transfers profiles a short game whose traffic comes in bursts.
func transfers(t *testing.T, opts profile.Options) *profile.Profile {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	game, err := inventory.New("transfers")
	must(err)
	game.Clients, game.Duration, opts.Decode.Maps = 2, 6*time.Second, inventory.Schema
	feed, err := profile.NewFeed(opts)
	must(err)
	_, err = game.Simulate(t.Context(), func(at time.Time, src, dst netip.AddrPort, payload []byte) {
		must(feed.Datagram(&capture.Datagram{Time: at, Src: src, Dst: dst, Payload: payload}))
	})
	must(err)
	p, err := feed.Close(capture.Stats{})
	must(err)
	return p
}

func TestTheBlameForAWorstSecondIsOfThatSecond(t *testing.T) {
	p := transfers(t, profile.Options{Warmup: 2 * time.Second})
	for _, selector := range []string{"connection", "class", "actor", "property", "struct"} {
		blamed := 0
		for _, r := range check(t, oneRule(selector+": '*', max_peak_rate: 1 bit/s"), Input{Profile: p}).Results {
			if len(r.Members) == 0 || len(r.Members) == maxMeasuredShown {
				continue
			}
			blamed++
			var sum float64
			for _, m := range r.Members {
				sum += m.Value
				if exact := selector == "connection" || selector == "class"; strings.HasPrefix(m.Text, "about ") == exact {
					t.Errorf("%s %s: %s is %q", selector, r.Subject, m.Name, m.Text)
				}
			}
			if math.Abs(sum-r.Value) > 16 {
				t.Errorf("%s %s: the parts come to %v of %v", selector, r.Subject, sum, r.Value)
			}
		}
		if blamed == 0 && selector != "connection" {
			t.Errorf("no %s has parts", selector)
		}
	}

	r := check(t, oneRule("connection: c1, max_peak_rate: 1 bit/s"), Input{Profile: p}).Results[0]
	// A place's time is rounded, so the tick at the second's start may lie on either side of it.
	second := map[string]float64{}
	for _, slack := range []time.Duration{-time.Millisecond, time.Millisecond} {
		opts := profile.Options{From: units.Seconds(r.Place.Seconds-1) + slack, Until: units.Seconds(r.Place.Seconds) + time.Millisecond}
		opts.Decode.Connection = "c1"
		if part := transfers(t, opts); float64(part.Totals.Down.Bits) == r.Value {
			for _, c := range part.Costs {
				second[c.Subject()] = float64(c.Bits)
			}
		}
	}
	for _, m := range r.Members {
		if m.Name != restOfPeak && m.Value != second[m.Name] {
			t.Errorf("%s is blamed for %v bits, and that second has %v", m.Name, m.Value, second[m.Name])
		}
	}
}

func TestMeansAreCalledSoWhereTheSecondIsNotKept(t *testing.T) {
	expect(t, check(t, oneRule("property: Bag.Items, max_peak_rate: 1 bit/s"), Input{Profile: sample(t)}), 1, "B/s on average]")
}
