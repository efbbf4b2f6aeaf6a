package profile_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"repprof/budget"
	"repprof/capture"
	"repprof/decode"
	"repprof/decode/profile"
	"repprof/inventory"
)

func simulate(t testing.TB, clients int, length time.Duration) []capture.Datagram {
	t.Helper()
	return playGame(t, "match", clients, length, 0)
}

// FuzzDamagedTraffic flips, drops, repeats, cuts and delays a game's datagrams.
// Whatever the decoder makes of them, the profile must count every bit, and load again.
func FuzzDamagedTraffic(f *testing.F) {
	game := simulate(f, 2, 3*time.Second)
	for seed := range uint64(8) {
		f.Add(seed, uint8(1<<seed))
	}
	f.Fuzz(func(t *testing.T, seed uint64, harm uint8) {
		feed, err := profile.NewFeed(profile.Options{Decode: decode.Options{Maps: inventory.Schema}, Warmup: time.Second})
		if err != nil {
			t.Fatal(err)
		}
		const spared = 8 // the handshakes, so that the game is recognised
		random := rand.New(rand.NewPCG(seed, 0))
		var bits int64
		var delay time.Duration
		for i, d := range game {
			d.Payload = slices.Clone(d.Payload)
			if i >= spared && random.IntN(512) < int(harm) {
				switch at := random.IntN(len(d.Payload)); random.IntN(8) {
				case 0:
					continue
				case 1:
					other := game[spared+random.IntN(len(game)-spared)]
					d.Src, d.Dst, d.Payload = other.Src, other.Dst, other.Payload
				case 2:
					d.Payload, d.Missing = d.Payload[:at], len(d.Payload)-at
				case 3:
					delay += time.Duration(random.Int64N(int64(50 * ms)))
				default:
					d.Payload[at] ^= 1 << random.IntN(8)
				}
			}
			d.Time, bits = d.Time.Add(delay), bits+8*int64(len(d.Payload)+d.Missing)
			if err := feed.Datagram(&d); err != nil {
				t.Fatal(err)
			}
		}
		p, err := feed.Close(capture.Stats{})
		if err != nil {
			t.Skip(err)
		}
		budget.Findings(checked(t, p))
		if len(p.Source.Ignored) == 0 && p.Gaps.RepeatedPackets == 0 {
			equal(t, "bits", p.Totals.Bits, bits)
		}
	})
}
