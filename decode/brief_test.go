package decode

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
	"repprof/internal/bitio"
	"repprof/internal/wire"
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

// bothWays decodes with briefs and without, and compares what the two sinks are told.
func bothWays(t *testing.T, schemas *route.Schemas, datagrams []capture.Datagram) *briefTranscript {
	var inFull transcript
	var brief briefTranscript
	for _, sink := range []span.Sink{&inFull, &brief} {
		r, err := route.New(route.Options{}, shard.Sinks{Each: []span.Sink{sink}})
		if err != nil {
			t.Fatal(err)
		}
		r.Schemas = schemas
		for i := range datagrams {
			r.Datagram(&datagrams[i]) // its error comes again from Close
		}
		if _, err := r.Close(nil); err != nil {
			t.Fatal(err)
		}
	}
	if len(brief.transcript) != len(inFull) {
		t.Fatalf("%d packets with briefs, and %d in full", len(brief.transcript), len(inFull))
	}
	for i, want := range inFull {
		if got := brief.transcript[i]; got != want {
			t.Fatalf("with briefs a packet is\n%s\nand in full\n%s", got, want)
		}
	}
	return &brief
}

func TestExpandedBriefsAreWhatIsReadInFull(t *testing.T) {
	for seed := range uint64(3) {
		game, err := inventory.New("match")
		if err != nil {
			t.Fatal(err)
		}
		game.Seed, game.Clients, game.Duration, game.Loss = seed, 6, 4*time.Second, 0.02*float64(seed)
		var datagrams []capture.Datagram
		random := rand.New(rand.NewPCG(seed, 0))
		_, err = game.Simulate(t.Context(), func(at time.Time, src, dst netip.AddrPort, payload []byte) {
			d := capture.Datagram{Time: at, Src: src, Dst: dst, Payload: slices.Clone(payload), Frame: int64(len(datagrams) + 1)}
			if bit := random.IntN(8 * len(payload)); seed > 0 && len(payload) > 80 && bit > 200 && random.IntN(4) == 0 {
				d.Payload[bit/8] ^= 1 << (bit % 8)
			}
			datagrams = append(datagrams, d)
		})
		if err != nil {
			t.Fatal(err)
		}
		if got := bothWays(t, route.NewSchemas(route.Options{Maps: inventory.Schema}), datagrams); got.briefs < 200 || got.runs < 100 {
			t.Errorf("seed %d: only %d briefs and %d runs of items", seed, got.briefs, got.runs)
		}
	}
}

// FuzzBriefs sends blocks of a Chest. Each is a byte of flags, a byte for its size in bits, and its payload.
func FuzzBriefs(f *testing.F) {
	const hasFields, endsPacket, long = 1, 2, 4
	record := func(flags byte, parts ...any) []byte {
		w := bits(parts...)
		return append([]byte{flags | byte(w.Len()>>8)*long, byte(w.Len())}, w.Bytes()...)
	}
	c := newScript(f).join(5000)
	gold := record(endsPacket, bit(0), packed(16), i32(7), packed(0))
	moves := record(0, bit(0), packed(12), c.movement(false), packed(16), i32(7), packed(0))
	items := bits(bit(1), i32(2), i32(1), i32(0), i32(3), i32(5), bit(0), i32(6), bit(0), i32(7), bit(0))
	field := record(hasFields, func(w *bitio.Writer) { wire.WriteField(w, itemsField, chestFields, items.Len()) }, items)
	secret := record(0, bit(0), packed(22), uintN(0x5a5a5a5a5a5, 50), packed(0))
	f.Add(slices.Concat(moves, gold, moves, gold, moves, field, gold, gold, secret, gold, moves, gold))
	schemas := route.NewSchemas(route.Options(withSchema(f, "version: 1\nengine: '5.7'")))
	f.Fuzz(func(t *testing.T, data []byte) {
		s := newScript(t)
		c := s.join(5000)
		c.send(down, c.open(3, "Chest", c.gold())...)
		var packet []bunch
		for len(data) >= 2 {
			flags, size := data[0], min(int(data[1])|int(data[0]&long)<<6, 8*len(data[2:]))
			payload := bits(func(w *bitio.Writer) { w.Copy(data[2:], 0, size) })
			packet = append(packet, unreliable(3, c.block(down, wire.BlockHeader{IsActor: true, HasProperties: flags&hasFields == 0}, payload)))
			if data = data[2+(size+7)/8:]; flags&endsPacket != 0 || len(packet) == 12 {
				c.send(down, packet...)
				packet = nil
			}
		}
		c.settle()
		t.Logf("%d briefs", bothWays(t, schemas, s.datagrams).briefs)
	})
}
