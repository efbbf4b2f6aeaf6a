package report_test

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"
	"time"

	"repprof/budget"
	"repprof/capture"
	"repprof/decode"
	"repprof/decode/profile"
	"repprof/internal/browsertest"
	"repprof/inventory"
)

// simulated profiles a scenario of the reference game.
func simulated(t testing.TB, scenario string, clients int, duration time.Duration) *profile.Profile {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	game, err := inventory.New(scenario)
	must(err)
	game.Clients, game.Duration = clients, duration
	feed, err := profile.NewFeed(profile.Options{Decode: decode.Options{Maps: inventory.Schema}, Warmup: profile.DefaultWarmup})
	must(err)
	var frame int64
	_, err = game.Simulate(t.Context(), func(at time.Time, src, dst netip.AddrPort, payload []byte) {
		frame++
		must(feed.Datagram(&capture.Datagram{Time: at, Src: src, Dst: dst, Payload: payload, Frame: frame}))
	})
	must(err)
	p, err := feed.Close(capture.Stats{Files: []string{scenario + ".pcapng"}})
	must(err)
	p.Findings = budget.Findings(p)
	return p
}

// BenchmarkPage measures the page of a match of 100 clients, and one at the profile's bounds.
func BenchmarkPage(b *testing.B) {
	for _, minutes := range []int{1, 30} {
		b.Run(fmt.Sprintf("minutes=%d", minutes), func(b *testing.B) {
			measurePage(b, simulated(b, "match", 100, time.Duration(minutes)*time.Minute))
		})
	}
	b.Run("bounds", func(b *testing.B) { measurePage(b, atTheBounds(b)) })
}

// selections change, in turn, all that a reader can.
var selections = []string{
	`{from: data.time.end / 4, to: data.time.end / 2}`, `{client: "c7"}`, `{grouping: "class"}`, `{client: ""}`, `{grouping: "actor"}`,
	`{grouping: "export"}`, `{grouping: "row", direction: "up"}`, `{direction: "down", from: null, to: null}`, `{search: "e"}`, `{search: "zz"}`,
	`{search: "", sort: new Map([["cost", "name"]])}`,
}

// measurePage reports the file's size, and the processor time of the page's thread: until
// all is drawn, and for the slowest of the selections. Each is a median of the rounds.
func measurePage(b *testing.B, p *profile.Profile) {
	const drawn = `new Promise(done => requestAnimationFrame(() => setTimeout(() => done(true))))`
	html, tab := pageOf(b, p), newTab(b)
	var opening, following []time.Duration
	for b.Loop() {
		tab.open("")
		before := tab.Busy()
		tab.open(html)
		browsertest.Eval[bool](tab.Page, drawn)
		opening = append(opening, tab.Busy()-before)
		var times []time.Duration
		for _, selection := range selections {
			tab.find("#treemap-chart", "") // where there is most to draw
			browsertest.Eval[bool](tab.Page, drawn)
			before := tab.Busy()
			// What is out of sight comes later, and is held back so as not to be counted.
			browsertest.Eval[bool](tab.Page, "choose("+selection+"), window.held = [...behind], behind.clear(), "+drawn)
			times = append(times, (tab.Busy() - before).Round(time.Millisecond))
			browsertest.Eval[bool](tab.Page, "held.forEach(([, draw]) => draw()), true")
		}
		b.Log(times)
		following = append(following, slices.Max(times))
	}
	median := func(times []time.Duration) float64 {
		return float64(slices.Sorted(slices.Values(times))[len(times)/2].Milliseconds())
	}
	b.ReportMetric(float64(len(html))/1e6, "MB")
	b.ReportMetric(median(opening), "ms-to-open")
	b.ReportMetric(median(following), "ms-to-follow")
}

// A game far larger than any real one must still give a page that can be mailed.
func TestPageStaysUnderTenMegabytes(t *testing.T) {
	const buckets, big = 2048, 123_456_789
	p := madeUp(t, same)
	full := spread(big*buckets, 0, buckets)
	p.Timeline.Buckets, p.Timeline.ClientMillis, p.DurationSeconds = buckets, full, buckets
	for i := range 20_000 {
		c := p.Costs[i%4]
		c.Class, c.Name = fmt.Sprintf("BP_SomeFairlyLongActorName%d_C", i/10), fmt.Sprintf("ReplicatedPropertyName%d", i)
		if c.Series = (profile.Series{}); i < 1000 {
			c.Series = full
		}
		p.Costs = append(p.Costs, c)
		p.Classes = append(p.Classes, profile.Class{Name: c.Class, Direction: c.Direction, Usage: c.Usage})
	}
	for range 2000 {
		c := p.Connections[0]
		c.Down.Series, c.Up.Series, c.Down.Rows = full, full, slices.Repeat(c.Down.Rows, 20)
		p.Connections = append(p.Connections, c)
		p.Findings = append(p.Findings, p.Findings[1])
	}
	p.Samples[0].Joined = slices.Repeat(p.Samples[0].Parts, 5000)
	p.Samples = slices.Repeat(p.Samples, 100)
	for name, p := range map[string]*profile.Profile{"past the bounds": p, "at the bounds": atTheBounds(t)} {
		if size := len(pageOf(t, p)); size >= 10e6 {
			t.Errorf("%s the page has %d bytes", name, size)
		}
	}
}
