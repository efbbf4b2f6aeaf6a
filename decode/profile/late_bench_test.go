package profile_test

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"
	"time"

	"repprof/capture"
	"repprof/decode"
	"repprof/decode/profile"
	"repprof/internal/testenv"
	"repprof/replication/schema"
)

func benchmarkTape(b *testing.B, s tape, opts decode.Options) {
	for b.Loop() {
		if _, err := profile.FromCapture(b.Context(), new(s), profile.Options{Decode: opts}); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkLateStart reads a match from its start, and the same with its first second cut off.
func BenchmarkLateStart(b *testing.B) {
	match := playGame(b, "match", 32, 10*time.Second, 0)
	b.Run("whole", func(b *testing.B) { benchmarkTape(b, match, anyMap) })
	b.Run("late", func(b *testing.B) { benchmarkTape(b, match.from(time.Second), anyMap) })
}

// BenchmarkUnknownSizes reads a shipped game's values once, and ten times over as ten clients in turn.
func BenchmarkUnknownSizes(b *testing.B) {
	names, err := schema.Load(testenv.Shared(b, "unreal/values/names.yaml"))
	if err != nil {
		b.Fatal(err)
	}
	once := readTape(b, "unreal/values/capture.pcap")
	client, length := once[0].Src, once[len(once)-1].Time.Sub(once[0].Time)+time.Second
	for _, times := range []int{1, 10} {
		var all tape
		for i := range times {
			for _, d := range once {
				d.Time = d.Time.Add(time.Duration(i) * length)
				for _, end := range []*netip.AddrPort{&d.Src, &d.Dst} {
					if *end == client {
						*end = netip.AddrPortFrom(client.Addr(), client.Port()+uint16(i))
					}
				}
				all = append(all, d)
			}
		}
		b.Run(fmt.Sprint(times), func(b *testing.B) { benchmarkTape(b, all, decode.Options{Schema: names}) })
	}
}

func readTape(t testing.TB, path string) (all tape) {
	src, err := capture.Open(testenv.Shared(t, path))
	if err != nil {
		t.Fatal(err)
	}
	defer src.Close()
	for d := (capture.Datagram{}); src.Read(&d) == nil; {
		kept := d
		kept.Payload = slices.Clone(d.Payload)
		all = append(all, kept)
	}
	return all
}
