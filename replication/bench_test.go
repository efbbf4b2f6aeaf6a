package replication_test

import (
	"math"
	"testing"
	"time"

	"repprof/internal/simnet"
	"repprof/replication"
)

// crowd has each of n players circle, in sight of all the others.
func crowd(t testing.TB, n int) *rig {
	r := newRig(t)
	for range n {
		r.dial(simnet.Link{Latency: 30 * time.Millisecond})
	}
	r.Run(3 * time.Second)
	r.server.OnTick(func(now time.Duration) {
		for i, p := range r.players {
			sin, cos := math.Sincos(now.Seconds()/10 + float64(i))
			p.hero.SetMovement(replication.Movement{
				Location: replication.Vector{X: 5000 * cos, Y: 5000 * sin}, Velocity: replication.Vector{X: -500 * sin, Y: 500 * cos},
			})
		}
	})
	r.settle()
	return r
}

// BenchmarkCrowd runs one frame of a server and 100 clients: 10,000 movement bunches.
func BenchmarkCrowd(b *testing.B) {
	r := crowd(b, 100)
	before := r.server.Count()
	b.ReportAllocs()
	for b.Loop() {
		r.frames(1)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(r.server.Count().Bunches-before.Bunches), "ns/bunch")
}

func TestMovementAllocatesOnceForAllClients(t *testing.T) {
	const players = 10
	r := crowd(t, players)
	if allocs := testing.AllocsPerRun(30, func() { r.frames(1) }); allocs > players {
		t.Errorf("%v allocations a frame, for %d moves sent to %d clients", allocs, players, players)
	}
}
