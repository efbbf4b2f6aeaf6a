package live

import (
	"io"
	"net/netip"
	"runtime"
	"slices"
	"testing"
	"time"

	"repprof/capture"
	"repprof/cmd/repprof/internal/session"
	"repprof/decode"
	"repprof/decode/profile"
	"repprof/inventory"
)

const clientsPerRound = 10

// A churn is a source that plays one short game over and over, each time with
// clients from a new address.
type churn struct {
	game         []capture.Datagram
	read, rounds int
	round        func(done int)
}

func (c *churn) Read(d *capture.Datagram) error {
	round := c.read / len(c.game)
	if c.read%len(c.game) == 0 {
		if c.round(round); round == c.rounds {
			return io.EOF
		}
	}
	*d = c.game[c.read%len(c.game)]
	c.read++
	d.Frame, d.Time = int64(c.read), d.Time.Add(time.Duration(round)*5*time.Second)
	client := &d.Src
	if d.Src == c.game[0].Dst {
		client = &d.Dst
	}
	*client = netip.AddrPortFrom(netip.AddrFrom4([4]byte{10, byte(round >> 8), byte(round), client.Addr().As4()[3]}), client.Port())
	return nil
}

func (c *churn) Stats() capture.Stats { return capture.Stats{} }
func (c *churn) Close() error         { return nil }

// BenchmarkChurn watches nearly three hours of play in which 20,000 clients come and go,
// and gives the heap that is in use along the way.
func BenchmarkChurn(b *testing.B) {
	g, err := inventory.New("inventory")
	if err != nil {
		b.Fatal(err)
	}
	g.Clients, g.Duration = clientsPerRound, 4*time.Second
	var game []capture.Datagram
	if _, err := g.Simulate(b.Context(), func(at time.Time, src, dst netip.AddrPort, payload []byte) {
		game = append(game, capture.Datagram{Time: at, Src: src, Dst: dst, Payload: slices.Clone(payload), Transport: 28})
	}); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		feed, err := profile.NewFeed(profile.Options{Decode: decode.Options{Maps: inventory.Schema}, Warmup: profile.DefaultWarmup})
		if err != nil {
			b.Fatal(err)
		}
		source := &churn{game: game, rounds: 2000, round: func(done int) {
			if unit := map[int]string{200: "MB-at-10%", 1000: "MB-at-50%", 2000: "MB-at-end"}[done]; unit != "" {
				var memory runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&memory)
				b.ReportMetric(float64(memory.HeapAlloc)/1e6, unit)
			}
		}}
		p, err := Watch(&session.Session{Source: source, Stop: func() {}}, feed, NewBoard("churn"), session.Pace{Speed: 1}, Extras{})
		if err != nil {
			b.Fatal(err)
		}
		if p.Totals.Connections != source.rounds*clientsPerRound || p.Totals.Categories.Unattributed != 0 {
			b.Fatalf("%d connections, with %+v", p.Totals.Connections, p.Totals.Categories)
		}
	}
}
