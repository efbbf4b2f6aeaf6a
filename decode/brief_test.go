package decode_test

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"repprof/capture"
	"repprof/decode/internal/route"
	"repprof/decode/internal/shape"
	"repprof/decode/internal/shard"
	"repprof/decode/span"
	"repprof/inventory"
)

// A transcript has all that a sink is told of each packet's bunches.
type transcript []string

func (all *transcript) Packet(p *span.Packet) {
	var text strings.Builder
	fmt.Fprintln(&text, p.Frame, p.Overhead, p.Loose)
	for _, u := range p.Bunches {
		if u.Class != nil {
			fmt.Fprint(&text, u.Class.Name, u.Actor.GUID)
		}
		u.Actor, u.Class = nil, nil
		fmt.Fprintln(&text, u)
	}
	for _, k := range p.Blocks {
		fmt.Fprint(&text, k.Class.Name, k.Object.GUID)
		k.Object, k.Class = nil, nil
		fmt.Fprintln(&text, k)
	}
	for _, s := range p.Spans {
		fmt.Fprintln(&text, s.Row.Name, s.Start, s.Bits, s.Value, s.Head, s.Kind, s.Depth)
	}
	*all = append(*all, text.String())
}

type briefTranscript struct {
	transcript
	expander     shape.Expander
	briefs, runs int
}

func (b *briefTranscript) BriefPacket(p *span.Packet, briefs *shape.Briefs) {
	b.briefs += len(briefs.List)
	if slices.ContainsFunc(p.Spans, func(s span.Span) bool { return s.Kind == shape.EmptyItems }) {
		b.runs++
	}
	b.Packet(b.expander.Read(p, briefs.List))
}

func TestExpandedBriefsAreWhatIsReadInFull(t *testing.T) {
	for seed := range uint64(3) {
		game, err := inventory.New("match")
		if err != nil {
			t.Fatal(err)
		}
		game.Seed, game.Clients, game.Duration, game.Loss = seed, 6, 4*time.Second, 0.02*float64(seed)
		var inFull transcript
		var brief briefTranscript
		var routers []*route.Router
		for _, sink := range []span.Sink{&inFull, &brief} {
			r, err := route.New(route.Options{Maps: inventory.Schema}, shard.Sinks{Each: []span.Sink{sink}})
			if err != nil {
				t.Fatal(err)
			}
			routers = append(routers, r)
		}
		random, frame := rand.New(rand.NewPCG(seed, 0)), int64(0)
		_, err = game.Simulate(t.Context(), func(at time.Time, src, dst netip.AddrPort, payload []byte) {
			frame++
			d := capture.Datagram{Time: at, Src: src, Dst: dst, Payload: slices.Clone(payload), Frame: frame}
			if bit := random.IntN(8 * len(payload)); seed > 0 && len(payload) > 80 && bit > 200 && random.IntN(4) == 0 {
				d.Payload[bit/8] ^= 1 << (bit % 8)
			}
			for _, r := range routers {
				r.Datagram(&d) // its error comes again from Close
			}
		})
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range routers {
			if _, err := r.Close(nil); err != nil {
				t.Fatal(err)
			}
		}
		if brief.briefs < 200 || brief.runs < 100 || len(brief.transcript) != len(inFull) {
			t.Fatalf("seed %d: %d briefs and %d runs of items, in %d of %d packets", seed, brief.briefs, brief.runs, len(brief.transcript), len(inFull))
		}
		for i, want := range inFull {
			if got := brief.transcript[i]; got != want {
				t.Fatalf("seed %d: with briefs a packet is\n%s\nand in full\n%s", seed, got, want)
			}
		}
	}
}
