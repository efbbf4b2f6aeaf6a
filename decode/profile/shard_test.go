package profile_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net/netip"
	"runtime"
	"slices"
	"testing"
	"time"

	"repprof/capture"
	"repprof/decode"
	"repprof/decode/profile"
	"repprof/inventory"
)

// A reel is a capture in memory.
type reel []capture.Datagram

func (r *reel) Read(d *capture.Datagram) error {
	if len(*r) == 0 {
		return io.EOF
	}
	*d, *r = (*r)[0], (*r)[1:]
	return nil
}

func (*reel) Stats() capture.Stats { return capture.Stats{Files: []string{"reel"}} }
func (*reel) Close() error         { return nil }

// drawGame plays a scenario on a lossy link. The capture may begin late for some clients.
func drawGame(t *testing.T, random *rand.Rand, scenario string) (all reel) {
	game, err := inventory.New(scenario)
	if err != nil {
		t.Fatal(err)
	}
	game.Seed, game.Clients, game.Duration, game.Loss = random.Uint64(), 3+random.IntN(4), 5*time.Second, 0.04*random.Float64()
	late, missed := uint16(random.IntN(6)), random.IntN(400)
	_, err = game.Simulate(t.Context(), func(at time.Time, src, dst netip.AddrPort, payload []byte) {
		if (src.Port()+dst.Port())%6 == late && missed > 0 {
			missed--
			return
		}
		all = append(all, capture.Datagram{Time: at, Src: src, Dst: dst, Payload: slices.Clone(payload), Transport: 28, Frame: int64(len(all) + 1)})
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestTheProfileDoesNotDependOnShardsOrCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for seed, scenario := range inventory.Scenarios() {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		game := drawGame(t, random, scenario.Name)
		// With no schema, every class of the game is inferred.
		for _, opts := range []profile.Options{
			{Decode: decode.Options{Maps: inventory.Schema}, Warmup: time.Second, From: time.Duration(seed%3) * 700 * ms},
			{Warmup: time.Second},
		} {
			whole, err := profile.FromCapture(t.Context(), new(game), opts)
			if err != nil {
				t.Fatal(err)
			}
			want := jsonOf(t, checked(t, whole))
			for _, cores := range []int{1, 2, 8} {
				runtime.GOMAXPROCS(cores)
				shards := 1 + random.IntN(8)
				p, err := profile.FromShards(new(game), opts, shards, func(int) int { return random.IntN(shards) })
				if err != nil {
					t.Fatal(err)
				}
				sameBytes(t, scenario.Name, jsonOf(t, p), want)
			}
			inFull, err := profile.FromSpans(new(game), opts)
			if err != nil {
				t.Fatal(err)
			}
			sameBytes(t, scenario.Name+", without briefs", jsonOf(t, inFull), want)
			sameBytes(t, scenario.Name+", with snapshots", jsonOf(t, fed(t, game, opts, random)), want)
		}
	}
}

// fed takes snapshots on the way, which makes the shards run at other times.
func fed(t *testing.T, game reel, opts profile.Options, random *rand.Rand) *profile.Profile {
	feed, err := profile.NewFeed(opts)
	for i := 0; i < len(game) && err == nil; i++ {
		err = feed.Datagram(&game[i])
		if random.IntN(len(game)) < 4 {
			feed.Snapshot(game.Stats())
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	p, err := feed.Close(game.Stats())
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func sameBytes(t *testing.T, what string, got, want []byte) {
	t.Helper()
	if bytes.Equal(got, want) {
		return
	}
	at := 0
	for at < min(len(got), len(want)) && got[at] == want[at] {
		at++
	}
	around := func(text []byte) []byte { return text[max(at-200, 0):min(at+100, len(text))] }
	t.Fatalf("%s: got\n%s\nwant\n%s", what, around(got), around(want))
}
