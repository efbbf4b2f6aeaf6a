package fragments

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"repprof/internal/simnet"
	"repprof/inventory/internal/fragments/prediction"
	"repprof/inventory/internal/fragments/registry"
	"repprof/inventory/internal/fragments/worldtest"
)

// A race has players make random requests on the same few items, and checks every frame.
type race struct {
	*rig
	rng        *rand.Rand
	ends       time.Duration // the last request is made by then
	census     string
	live, dead map[registry.Handle]bool // on the server
}

func newRace(t *testing.T, seed uint64, players int) *race {
	link := simnet.Link{
		Latency: 60 * time.Millisecond, Jitter: 60 * time.Millisecond,
		Loss: 0.1 * float64(1+seed%3), Reorder: 0.05, Duplicate: 0.05,
	}
	r := &race{rig: newRig(t, seed, players, link), rng: rand.New(rand.NewPCG(seed, 1)), dead: map[registry.Handle]bool{}}
	for _, chest := range r.chests {
		backpack := r.put(chest, bag, registry.Backpack, 1)
		r.put(chest, r.put(chest, backpack, registry.Pouch, 1), registry.Rifle, 1)
		r.put(chest, backpack, registry.Ration, 6)
		r.put(chest, bag, registry.Bullets, 40)
	}
	r.settle()
	r.census = worldtest.Census(r.server.World, r.seenBy(r.players...)...)
	return r
}

// run plays for a while, calling also after each frame, and then lets all settle.
func (r *race) run(also func()) {
	r.ends = r.Now() + 5*time.Second
	r.RunUntil(r.ends-r.Now(), func() bool {
		r.check()
		also()
		for _, p := range r.players {
			if r.rng.IntN(2) == 0 {
				ops := make([]prediction.Op, 1+r.rng.IntN(5)/4)
				for i := range ops {
					ops[i] = p.World.Random(r.rng, p.Inventories())
				}
				_, _ = p.Request(ops...) // many break a rule, and go no further
			}
		}
		return false
	})
	r.RunUntil(settleTime, func() bool { r.check(); also(); return r.difference() == nil })
	r.settle()
	for _, p := range r.players {
		r.checkDead(p.World)
	}
}

func (r *race) check() {
	all := r.seenBy(r.players...)
	worldtest.Must(r.t, worldtest.Sound(r.server.World, all...))
	if got := worldtest.Census(r.server.World, all...); got != r.census {
		r.t.Fatalf("the server began with %s, and has %s", r.census, got)
	}
	for _, p := range r.players {
		worldtest.Must(r.t, worldtest.Sound(p.World, r.seenBy(p)...))
	}

	live := map[registry.Handle]bool{}
	for _, id := range all {
		for _, n := range r.server.World.Items.Contents(id) {
			live[n.Handle] = true
		}
	}
	for h := range r.live {
		if !live[h] {
			r.dead[h] = true
		}
	}
	r.live = live
	r.checkDead(r.server.World)
}

func (r *race) checkDead(w *prediction.World) {
	for h := range r.dead {
		if n, ok := w.Items.Find(h); ok {
			r.t.Fatalf("the stale handle %v resolves to %v", h, n)
		}
	}
}

// fire has the server change the ammo of a rifle, so that the two arrays change apart.
func (r *race) fire() {
	for _, n := range r.server.World.Contents(r.chests[r.rng.IntN(len(r.chests))]) {
		if n.Definition == registry.Rifle && r.rng.IntN(4) == 0 {
			worldtest.Must(r.t, r.server.SetRuntime(n.Handle, registry.Fragment{Kind: registry.Ammo, Value: r.rng.Uint32N(30)}))
		}
	}
	r.census = worldtest.Census(r.server.World, r.seenBy(r.players...)...)
}

func TestClientsRaceForTheSameItems(t *testing.T) {
	var confirmed, refused, dead int
	for seed := range uint64(18) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := newRace(t, seed, 4)
			r.run(func() {
				if r.rng.IntN(2) == 0 && r.Now() < r.ends {
					r.fire()
				}
			})
			dead += len(r.dead)
			for _, p := range r.players {
				for _, a := range p.answers {
					if a.Refusal == nil {
						confirmed++
					} else {
						refused++
					}
				}
			}
		})
	}
	if min(confirmed, refused, dead) < 100 {
		t.Errorf("too tame a race: %d confirmed, %d refused, %d handles gone stale", confirmed, refused, dead)
	}
}

// With no rival, every prediction is right. So the client must never show one
// twice, by halves or not at all, whatever is lost or late.
func TestALonePlayerNeverSeesAnItemTwiceOrMissing(t *testing.T) {
	for seed := range uint64(18) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := newRace(t, seed, 1)
			p := r.players[0]
			r.run(func() {
				if got := worldtest.Census(p.World, r.seenBy(p)...); got != r.census {
					t.Fatalf("the client began with %s, and has %s", r.census, got)
				}
			})
			for _, a := range p.answers {
				if a.Refusal != nil {
					t.Errorf("transaction %d: %v", a.Key, a.Refusal)
				}
			}
		})
	}
}
