package trials

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"repprof/capture"
	"repprof/internal/simnet"
	"repprof/replication"
)

// playWithOneEvent plays a quiet game for 8 s, in which one thing happens to the first object that is so named.
func playWithOneEvent(t *testing.T, at time.Duration, name string, event func(*replication.Object)) *game {
	random := rand.New(rand.NewPCG(1, 0))
	w := newWorld(t, random, drawDeclarations(random), false)
	w.OnTick(w.tick)
	w.OnTick(func(now time.Duration) {
		if now >= at && event != nil {
			event(w.objects[slices.IndexFunc(w.objects, func(o *replication.Object) bool { return o.Class() == name || o.Name() == name })])
			event = nil
		}
	})
	return w.play(1, simnet.Link{Latency: 20 * time.Millisecond}, 8*time.Second)
}

func fill(o *replication.Object) {
	for range 20 {
		o.FastArray("Items").Add(replication.Fields{"Label": strings.Repeat("x", 300)}).MarkDirty()
	}
}

func expectFault(t *testing.T, r *recording, text string, codes []int, says string) {
	t.Helper()
	v := check(t, lenient+text, profileOf(t, r))
	if !slices.Contains(codes, v.ExitCode()) || !strings.Contains(v.Results[0].Subject+" "+v.Results[0].Message, says) {
		t.Errorf("%v: exit %d, want one of %v and %q: %+v", r.harms, v.ExitCode(), codes, says, v.Results[0])
	}
}

func TestALargeUpdateDoesNotPassForWantOfAPiece(t *testing.T) {
	t.Parallel()
	const text = "rules: [{property: Chest.Items, max_size: 5.5 kB}]"
	g := playWithOneEvent(t, 4*time.Second, "Chest", fill)
	expectFault(t, g.whole(), text, []int{1}, "over the limit")
	pieces := 0
	for _, d := range g.datagrams {
		if len(d.Payload) > 900 && d.Time.Sub(g.datagrams[0].Time) > 3*time.Second {
			r := g.whole()
			r.files[0] = slices.DeleteFunc(r.files[0], func(other capture.Datagram) bool { return other.Frame == d.Frame })
			r.note("less frame %d", d.Frame)
			expectFault(t, r, text, []int{2}, "unfinished partial bunch")
			pieces++
		}
	}
	if pieces < 6 {
		t.Errorf("the update has only %d full pieces", pieces)
	}
}

func TestALargeUpdateDoesNotPassUnderAnotherName(t *testing.T) {
	t.Parallel()
	for object, c := range map[string]struct {
		rule  string
		spoil func(declarations) declarations
	}{
		"BigChest": {"Chest.Items", func(all declarations) declarations {
			return slices.DeleteFunc(all, func(d declaration) bool { return d.name == "BigChest" })
		}},
		"Stash": {"Pouch.Items", func(all declarations) declarations {
			all[slices.IndexFunc(all, func(d declaration) bool { return d.name == "Pouch" })].instances = []string{"Belt"}
			return all
		}},
	} {
		r := playWithOneEvent(t, 4*time.Second, object, fill).whole()
		r.options.Schema = c.spoil(slices.Clone(r.declared)).parse(t)
		expectFault(t, r, "rules: [{property: "+c.rule+", max_size: 5.5 kB}]", []int{1, 2}, object)
	}
}

func TestABurstOfRPCsSaturatesUnlessTheWarmUpOutlastsIt(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		at    time.Duration
		tiles int
		code  int
	}{{4 * time.Second, 250, 1}, {1500 * time.Millisecond, 400, 1}, {600 * time.Millisecond, 250, 0}, {4 * time.Second, 50, 0}} {
		g := playWithOneEvent(t, c.at, "Hero", func(hero *replication.Object) {
			for range c.tiles {
				hero.Call("ClientTile", make([]byte, 450))
			}
		})
		r := g.whole()
		r.note("%d calls at %v", c.tiles, c.at)
		expectFault(t, r, "fail_on: [saturation]", []int{c.code}, []string{"", "Hero.ClientTile A burst went"}[c.code])
	}
}
