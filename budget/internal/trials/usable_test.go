package trials

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"repprof/budget"
	"repprof/capture"
	"repprof/decode/profile"
	"repprof/decode/span"
	"repprof/inventory"
)

func scenario(t *testing.T, name string, change func(*inventory.Game)) *game {
	play, err := inventory.New(name)
	if err != nil {
		t.Fatal(err)
	}
	change(&play)
	return simulate(t, play)
}

func profileOf(t *testing.T, r *recording) *profile.Profile {
	t.Helper()
	return r.mustProfile(t, t.TempDir(), profile.DefaultWarmup)
}

// less returns the game without a share of its frames.
func (g *game) less(share float64, seed uint64) *recording {
	r, random := g.whole(), rand.New(rand.NewPCG(seed, 1))
	r.files[0] = slices.DeleteFunc(r.files[0], func(capture.Datagram) bool { return random.Float64() < share })
	return r
}

func draft(t *testing.T, p *profile.Profile) string {
	t.Helper()
	text, err := budget.Draft(p, 0.1)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestAHealthyMatchPassesWithAFewFramesMissed(t *testing.T) {
	t.Parallel()
	g := scenario(t, "match", func(play *inventory.Game) { play.WithFix, play.Clients, play.Duration = true, 4, 30*time.Second })
	text := draft(t, profileOf(t, g.whole()))
	passes := 0
	for seed := *first; seed < *first+uint64(*games); seed++ {
		p := profileOf(t, g.less(0.001, seed))
		// Now and then the frame is a piece of a large bunch, or opens a channel.
		inDoubt := slices.ContainsFunc(p.Costs, func(row profile.Cost) bool { return row.Inferred || row.Kind == profile.KindUnattributed })
		switch v := check(t, text, p); {
		case v.ExitCode() == 0:
			passes++
		case v.ExitCode() == 1 || !inDoubt:
			t.Errorf("seed %d: %s %s: %s", seed, v.Summary, v.Results[0].Subject, v.Results[0].Message)
		}
	}
	t.Logf("%d of %d pass", passes, *games)
	if 3*passes < 2**games {
		t.Error("too few pass")
	}
}

// The schema lacks Lamp, whose properties are like no other class's. The rules have no headroom.
func TestAnUnrelatedUnknownClassDoesNotStopAPass(t *testing.T) {
	t.Parallel()
	for seed := *first; seed < *first+uint64(*games); seed++ {
		random := rand.New(rand.NewPCG(seed, 0))
		declared := drawDeclarations(random)
		lamp := len(declared) - 1
		declared[lamp].members = []member{{"Watts", "uint16"}, {"Colour", "string"}}
		g := playDeclared(t, random, declared)
		rules := slices.DeleteFunc(limitsOf(t, profileOf(t, g.whole())), func(c limit) bool {
			return !slices.Contains([]string{"Item", "Pouch.Items", "Pouch", "Hero.ServerSay", "Hero.ClientTile", "Hero"}, c.subject)
		})
		for i := range rules {
			rules[i].most = rules[i].figure
		}
		r := g.whole()
		r.options.Schema = declared[:lamp].parse(t)
		p := profileOf(t, r)
		for i, code := range exitCodes(t, rules, p)[:len(rules)] {
			if code != 0 {
				t.Errorf("seed %d: %s%s", seed, &rules[i], check(t, lenient+"rules:\n"+rules[i].String(), p).Results[0].Message)
				break
			}
		}
	}
}

func reliablePeak(p *profile.Profile) (peak int) {
	for _, c := range p.Connections {
		peak = max(peak, c.Down.ReliablePeak, c.Up.ReliablePeak)
	}
	return peak
}

func TestMissedFramesDoNotInflateTheReliablePeak(t *testing.T) {
	t.Parallel()
	g := scenario(t, "match", func(play *inventory.Game) { play.Clients, play.Duration, play.Loss = 2, 30*time.Second, 0.03 })
	want := reliablePeak(profileOf(t, g.whole()))
	for seed := *first; seed < *first+uint64(*games); seed++ {
		// A missed ack is learnt of a packet later.
		if got := reliablePeak(profileOf(t, g.less(0.005, seed))); got > want+2 {
			t.Errorf("seed %d: the peak is %d, and %d in the whole capture", seed, got, want)
		}
	}
}

func TestALateStartKeepsTheSidesOfAFlood(t *testing.T) {
	t.Parallel()
	g := scenario(t, "reliable-flood", func(*inventory.Game) {})
	for _, late := range []int{100, 500, 900} {
		r := g.whole()
		r.files[0] = r.files[0][late:]
		var want [2]int64
		for _, d := range r.files[0] {
			want[directionOf(&d)]++
		}
		p := profileOf(t, r)
		if got := [2]int64{span.Down: p.Totals.Down.Count, span.Up: p.Totals.Up.Count}; got != want {
			t.Errorf("less the first %d frames: %v packets go down and up, want %v", late, got, want)
		}
	}
}

func TestALateStartInAShuffledBurstLosesNoFrames(t *testing.T) {
	t.Parallel()
	r := scenario(t, "fragments", func(play *inventory.Game) { play.Clients, play.Duration = 1, 3*time.Second }).whole()
	frames := r.files[0][6:]
	for i := 0; i+1 < 100; i += 2 {
		if a, b := &frames[i], &frames[i+1]; a.Src == b.Src && b.Time.Sub(a.Time) < mostDelay {
			a.Payload, b.Payload = b.Payload, a.Payload
		}
	}
	r.files[0] = frames
	if p := profileOf(t, r); p.Totals.Packets != int64(len(frames)) {
		t.Errorf("%d of %d frames were read; ignored: %v", p.Totals.Packets, len(frames), p.Source.Ignored)
	}
}
