package profile_test

import (
	"runtime"
	"testing"
	"time"

	"repprof/capture"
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
	// By then the timeline has all its buckets, and the logs have all their pages.
	for range 400 {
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

// channelCount is the actor channels that are open.
type channelCount int

func (n *channelCount) Packet(p *span.Packet) {
	for change, objects := range map[channelCount][]*span.Object{1: p.Created, -1: p.Destroyed} {
		for _, o := range objects {
			if o.Actor == o {
				*n += change
			}
		}
	}
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// BenchmarkHeap gives all that is held in the middle of a large match, for each open channel.
func BenchmarkHeap(b *testing.B) {
	datagrams, opts := simulate(b, 400, 20*time.Second), decode.Options{Maps: inventory.Schema}
	datagrams = datagrams[:len(datagrams)*9/10] // before anyone leaves
	play := func(take func(*capture.Datagram) error) {
		for i := range datagrams {
			if err := take(&datagrams[i]); err != nil {
				b.Fatal(err)
			}
		}
	}
	var channels channelCount
	d, err := decode.New(opts, &channels)
	if err != nil {
		b.Fatal(err)
	}
	play(d.Datagram)
	for b.Loop() {
		before := liveHeap()
		feed, err := profile.NewFeed(profile.Options{Decode: opts, Warmup: profile.DefaultWarmup})
		if err != nil {
			b.Fatal(err)
		}
		play(feed.Datagram)
		b.ReportMetric((liveHeap()-before)/float64(channels), "B/channel")
		b.ReportMetric(float64(channels), "channels")
		runtime.KeepAlive(feed)
	}
}
