package profile_test

import (
	"encoding/json"
	"io"
	"math"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"repprof/budget"
	"repprof/capture"
	"repprof/decode"
	"repprof/decode/profile"
	"repprof/inventory"
)

// A tape is a capture in memory.
type tape []capture.Datagram

func (s *tape) Stats() capture.Stats { return capture.Stats{} }
func (s *tape) Close() error         { return nil }

func (s *tape) Read(d *capture.Datagram) error {
	if len(*s) == 0 {
		return io.EOF
	}
	*d, *s = (*s)[0], (*s)[1:]
	return nil
}

func playGame(t testing.TB, scenario string, clients int, length time.Duration, loss float64) tape {
	t.Helper()
	game, err := inventory.New(scenario)
	if err != nil {
		t.Fatal(err)
	}
	game.Clients, game.Duration, game.Loss = clients, length, loss
	var all tape
	_, err = game.Simulate(t.Context(), func(at time.Time, src, dst netip.AddrPort, payload []byte) {
		all = append(all, capture.Datagram{Time: at, Src: src, Dst: dst, Payload: slices.Clone(payload), Transport: 28, Frame: int64(len(all) + 1)})
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

var tapOptions = profile.Options{Decode: decode.Options{Maps: inventory.Schema}, Warmup: time.Second}

func (s tape) profile(t *testing.T) *profile.Profile {
	t.Helper()
	p, err := profile.FromCapture(t.Context(), &s, tapOptions)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// shuffled delays each frame by up to 2 ms. A tap stamps a frame either before that or after.
func (s tape) shuffled(seed uint64, restamp bool) tape {
	random := rand.New(rand.NewPCG(seed, 0))
	passed := map[int64]time.Time{}
	for _, d := range s {
		passed[d.Frame] = d.Time.Add(time.Duration(random.Int64N(int64(2 * ms))))
	}
	s = slices.Clone(s)
	slices.SortFunc(s[1:], func(a, b capture.Datagram) int { return passed[a.Frame].Compare(passed[b.Frame]) })
	for i := range s {
		if restamp && i > 0 {
			s[i].Time = passed[s[i].Frame]
		}
	}
	return s
}

// stepped moves the clock from a time on.
func (s tape) stepped(from, by time.Duration) tape {
	s = slices.Clone(s)
	for i := len(s) - 1; s[i].Time.Sub(s[0].Time) >= from; i-- {
		s[i].Time = s[i].Time.Add(by)
	}
	return s
}

func asJSON(t *testing.T, v any) string {
	t.Helper()
	text, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// sizes are the figures of a profile that do not depend on time.
func sizes(t *testing.T, p *profile.Profile) string {
	rows := map[string][3]int64{}
	for _, c := range p.Costs {
		rows[c.Subject()+" "+string(c.Direction)] = [3]int64{c.Count, c.Bits, c.MaxBits}
	}
	var links []string
	for _, c := range p.Connections {
		links = append(links, asJSON(t, []any{c.Down.LostPackets, c.Up.LostPackets, c.Down.ReliablePeak, c.Up.ReliablePeak}))
	}
	slices.Sort(links)
	return asJSON(t, []any{p.Totals.Categories, p.Gaps, rows, links})
}

func incompleteCapture(p *profile.Profile) string {
	for _, f := range budget.Findings(p) {
		if f.ID == "incomplete-capture" {
			return f.Message
		}
	}
	return ""
}

func TestReorderedFramesGiveTheCleanResult(t *testing.T) {
	for _, game := range []tape{playGame(t, "plain-array", 2, 5*time.Second, 0), playGame(t, "match", 3, 4*time.Second, 0.03)} {
		want := sizes(t, game.profile(t))
		for seed := range uint64(4) {
			shuffled := game.shuffled(seed, seed%2 == 1)
			got := shuffled.profile(t)
			equal(t, "sizes", sizes(t, got), want)

			feed, err := profile.NewFeed(tapOptions)
			for i := 0; i < len(shuffled) && err == nil; i++ {
				err = feed.Datagram(&shuffled[i])
				if i%97 == 0 {
					feed.Snapshot(capture.Stats{})
				}
			}
			if err != nil {
				t.Fatal(err)
			}
			fed, err := feed.Close(capture.Stats{})
			if err != nil || asJSON(t, fed) != asJSON(t, got) {
				t.Errorf("seed %d: fed one by one, the profile is another (%v)", seed, err)
			}
		}
	}
}

func TestCopiesAreCountedOnceAndReported(t *testing.T) {
	game := playGame(t, "match", 2, 4*time.Second, 0.02)
	clean := game.profile(t)
	for _, apart := range []time.Duration{20 * time.Microsecond, 85 * ms} {
		twice := slices.Clone(game)
		for _, d := range game {
			d.Time = d.Time.Add(apart)
			twice = append(twice, d)
		}
		slices.SortStableFunc(twice, func(a, b capture.Datagram) int { return a.Time.Compare(b.Time) })
		got := twice.profile(t)
		equal(t, "copies", got.Gaps.RepeatedPackets, int64(len(game)))
		equal(t, "totals", asJSON(t, got.Totals), asJSON(t, clean.Totals))
		equal(t, "costs", asJSON(t, got.Costs), asJSON(t, clean.Costs))
		if message := incompleteCapture(got); !strings.Contains(message, "twice") {
			t.Errorf("%v apart: %q", apart, message)
		}
	}
}

func TestClockStepsAreReported(t *testing.T) {
	game := playGame(t, "match", 2, 8*time.Second, 0)
	clean := game.profile(t)
	for _, by := range []time.Duration{-400 * ms, -5 * time.Second, -24 * time.Hour, 3 * time.Second, 30 * time.Second, 24 * time.Hour} {
		got := game.stepped(5*time.Second, by).profile(t)
		g := got.Gaps
		if g.ClockSteps != 1 || math.Abs(g.ClockForwardSeconds-g.ClockBackSeconds-by.Seconds()) > 0.05 || !strings.Contains(incompleteCapture(got), "clock steps") {
			t.Errorf("a step of %v: %+v", by, g)
		}
		equal(t, "categories", got.Totals.Categories, clean.Totals.Categories)
		peak, want := got.Totals.Down.Worst.PeakRate.Value, clean.Totals.Down.Worst.PeakRate.Value
		if by < 0 && (peak > want*105/100 || math.Abs(got.DurationSeconds-clean.DurationSeconds) > 0.05) {
			t.Errorf("a step of %v: a peak of %d, not %d, in %v s", by, peak, want, got.DurationSeconds)
		}
	}
}

func TestWhatIsNoStepOfTheClock(t *testing.T) {
	game := playGame(t, "match", 2, 8*time.Second, 0)
	since := func(d capture.Datagram) time.Duration { return d.Time.Sub(game[0].Time) }

	stopped := slices.DeleteFunc(slices.Clone(game), func(d capture.Datagram) bool { return since(d)/(3*time.Second) == 1 })
	stray := slices.Clone(game)
	stray[len(stray)/2].Time = time.Unix(0, 0)
	// Each client is on an interface of its own, and those are written half a second at a time.
	batched := slices.Clone(game)
	batch := func(d capture.Datagram) int {
		return int(since(d)/(500*ms))<<17 + int(d.Src.Port()) + int(d.Dst.Port())
	}
	slices.SortStableFunc(batched, func(a, b capture.Datagram) int { return batch(a) - batch(b) })

	for name, capture := range map[string]tape{"the capture stopped": stopped, "one frame has no time": stray, "interfaces in batches": batched} {
		got := capture.profile(t)
		if got.Gaps.ClockSteps != 0 || math.Abs(got.DurationSeconds-8) > 0.5 {
			t.Errorf("%s: %v s, with %+v", name, got.DurationSeconds, got.Gaps)
		}
	}
}

func TestAClockThatIsSetDecadesOnOverflowsNothing(t *testing.T) {
	const clients, week = 12, 7 * 24 * 3600
	game := playGame(t, "match", clients, 2*time.Second, 0)
	for i := len(game) / 2; i < len(game); i++ {
		game[i].Time = game[i].Time.AddDate(56, 0, 0)
	}
	p := checked(t, game.profile(t))
	if each := p.ClientSeconds / clients; each < week || each > week+2 || p.Gaps.ClockSteps != 1 {
		t.Errorf("each client was there for %v s, with %d steps of the clock", each, p.Gaps.ClockSteps)
	}
}

// FuzzTap steps a game's clock, and swaps and copies its frames, as the input says.
// Each bit must be counted once, in a profile that loads again.
func FuzzTap(f *testing.F) {
	game := playGame(f, "match", 2, 2*time.Second, 0.02)
	f.Add([]byte{0, 200, 40, 1, 9, 3, 2, 50, 0})
	f.Add([]byte{3, 255, 62, 0, 1, 62, 0, 1, 62, 3, 0, 61, 3, 0, 62})
	f.Add([]byte{1, 0, 200, 1, 0, 7, 4, 90, 30, 2, 0, 0})
	f.Fuzz(func(t *testing.T, harms []byte) {
		const spared = 16 // the handshakes, so that the game is recognised
		damaged, at := slices.Clone(game), spared
		for harm := range slices.Chunk(harms[:min(len(harms)/3, 64)*3], 3) {
			at = spared + (at-spared+int(harm[1]))%(len(damaged)-spared)
			rest, step := damaged[at:], time.Duration(1)<<(harm[2]%63)
			switch harm[0] % 5 {
			case 0:
				for i := range rest {
					rest[i].Time = rest[i].Time.Add(step)
				}
			case 1:
				slices.Reverse(rest[:min(int(harm[2]), len(rest))])
			case 2:
				damaged = slices.Insert(damaged, at, damaged[at])
			case 3:
				for i := range rest {
					rest[i].Time = rest[i].Time.Add(-step)
				}
			case 4:
				rest[0].Time = rest[0].Time.Add(-step)
			}
		}
		p := checked(t, damaged.profile(t))
		budget.Findings(p)
		if len(p.Source.Ignored) == 0 {
			equal(t, "packets", p.Totals.Packets+p.Gaps.RepeatedPackets, int64(len(damaged)))
		}
	})
}
