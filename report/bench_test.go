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

// BenchmarkPage opens the page of a match of 100 clients. It reports the file's
// size, and the median time from the start of loading until every chart is drawn
// and the page answers.
func BenchmarkPage(b *testing.B) {
	for _, minutes := range []int{1, 10} {
		b.Run(fmt.Sprintf("minutes=%d", minutes), func(b *testing.B) {
			html := pageOf(b, simulated(b, "match", 100, time.Duration(minutes)*time.Minute))
			tab := newTab(b)
			var times []float64
			for b.Loop() {
				tab.open(html)
				times = append(times, browsertest.Eval[float64](tab.Page,
					`new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))`))
			}
			slices.Sort(times)
			b.ReportMetric(float64(len(html))/1e6, "MB")
			b.ReportMetric(times[len(times)/2], "ms-to-interactive")
		})
	}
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
	if size := len(pageOf(t, p)); size >= 10e6 {
		t.Errorf("the page has %d bytes", size)
	}
}
