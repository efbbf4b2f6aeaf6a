package scenario_test

import (
	"testing"
	"time"

	"repprof/inventory/internal/gametest"
	"repprof/inventory/internal/parts"
	"repprof/inventory/internal/scenario"
)

// traffic sums up what a match sent to its clients.
type traffic struct {
	kBPerClient, bytesPerBunch float64
	movementShare              float64 // of the bunches
}

func playMatch(tb testing.TB, clients int, d time.Duration) traffic {
	s, err := scenario.Find("match")
	if err != nil {
		tb.Fatal(err)
	}
	m := s.Setup(false, 1).Simulate(clients, s.Link)
	m.Run(d)
	if playing := len(m.Server.Conns()); playing != clients {
		tb.Fatalf("%d of %d clients are playing", playing, clients)
	}
	count := m.Server.Count()
	bytes, bunches := float64(count.Bits)/8, float64(count.Bunches)
	return traffic{
		kBPerClient:   bytes / 1000 / float64(clients) / d.Seconds(),
		bytesPerBunch: bytes / bunches,
		movementShare: float64(gametest.Sent(m, parts.PawnClass, "ReplicatedMovement").Count) / bunches,
	}
}

func TestAMatchLooksLikeARealGame(t *testing.T) {
	t.Parallel()
	for _, clients := range []int{8, 100} {
		got := playMatch(t, clients, 3*time.Second)
		if got.kBPerClient < 5 || got.kBPerClient > 30 || got.movementShare < 0.6 || got.bytesPerBunch > 80 {
			t.Errorf("%d clients: %+v", clients, got)
		}
	}
}

// BenchmarkMatch simulates a minute of play by 100 clients.
func BenchmarkMatch(b *testing.B) {
	var got traffic
	for b.Loop() {
		got = playMatch(b, 100, time.Minute)
	}
	b.ReportMetric(got.kBPerClient, "kB/s/client")
	b.ReportMetric(got.bytesPerBunch, "B/bunch")
	b.ReportMetric(100*got.movementShare, "%movement")
}
