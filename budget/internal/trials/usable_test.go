package trials

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"repprof/budget"
	"repprof/capture"
	"repprof/decode/profile"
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

func (r *recording) mustProfile(t *testing.T) *profile.Profile {
	t.Helper()
	p, err := r.profile(t, t.TempDir(), profile.DefaultWarmup)
	if err != nil {
		t.Fatal(err)
	}
	return p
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
	text := draft(t, g.whole().mustProfile(t))
	for seed := *first; seed < *first+uint64(*games); seed++ {
		if v := check(t, text, g.less(0.001, seed).mustProfile(t)); v.ExitCode() != 0 {
			t.Errorf("seed %d: %s %s: %s", seed, v.Summary, v.Results[0].Subject, v.Results[0].Message)
		}
	}
}
