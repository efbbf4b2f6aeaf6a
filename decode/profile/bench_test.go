package profile_test

import (
	"testing"
	"time"

	"repprof/decode"
	"repprof/decode/internal/emit"
	"repprof/decode/profile"
	"repprof/decode/span"
	"repprof/inventory"
)

// A recording is the spans of a game, to hand to builder after builder.
type recording []span.Packet

func (r *recording) Packet(p *span.Packet) {
	*r = append(*r, *emit.Clone(p))
}

func record(t testing.TB, clients int, length time.Duration) recording {
	t.Helper()
	var r recording
	d, err := decode.New(decode.Options{Maps: inventory.Schema}, &r)
	if err != nil {
		t.Fatal(err)
	}
	for _, datagram := range simulate(t, clients, length) {
		if err := d.Datagram(&datagram); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := d.Close(); err != nil {
		t.Fatal(err)
	}
	return r
}

func (r recording) play(b *profile.Builder) *profile.Builder {
	for i := range r {
		b.Packet(&r[i])
	}
	return b
}

func TestNoAllocationInTheSteadyState(t *testing.T) {
	const length = 8 * time.Second
	r := record(t, 2, length)
	r = r[:len(r)*9/10] // before anyone leaves
	b, again := r.play(profile.NewBuilder(profile.Options{})), r[len(r)/2:]
	round := func() {
		for i := range again {
			again[i].Time += length
		}
		again.play(b)
	}
	// By then the timeline has all its buckets.
	for range 20 {
		round()
	}
	if allocations := testing.AllocsPerRun(20, round); allocations > 0 {
		t.Errorf("%v allocations in %d packets", allocations, len(again))
	}
}

func BenchmarkBuilder(b *testing.B) {
	r := record(b, 20, 30*time.Second)
	var bits int64
	for _, p := range r {
		bits += int64(p.Bits)
	}
	b.SetBytes(bits / 8)
	b.ReportAllocs()
	for b.Loop() {
		r.play(profile.NewBuilder(profile.Options{Warmup: profile.DefaultWarmup}))
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(r)), "ns/packet")
}

func BenchmarkSnapshot(b *testing.B) {
	r := record(b, 100, 4*time.Second)
	builder := r[:len(r)*9/10].play(profile.NewBuilder(profile.Options{Warmup: profile.DefaultWarmup}))
	for b.Loop() {
		builder.Profile()
	}
}
