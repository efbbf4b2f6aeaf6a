package profile_test

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"
	"time"

	"repprof/capture"
	"repprof/decode"
	"repprof/decode/profile"
	"repprof/internal/testenv"
	"repprof/inventory"
	"repprof/replication/schema"
)

func profileTape(t *testing.T, s tape, opts profile.Options) *profile.Profile {
	t.Helper()
	p, err := profile.FromCapture(t.Context(), &s, opts)
	if err != nil {
		t.Fatal(err)
	}
	return checked(t, p)
}

func (s tape) from(cut time.Duration) tape {
	return s[slices.IndexFunc(s, func(d capture.Datagram) bool { return d.Time.Sub(s[0].Time) >= cut }):]
}

// namedShares returns the shares of the true game data that got has under the right name,
// and under a wrong one. A row under a parent of its class is neither.
func namedShares(got, truth *profile.Profile) (right, wrong float64) {
	left, all := map[profile.Key]int64{}, 0.0
	for _, c := range truth.Costs {
		left[c.Key], all = c.Bits, all+float64(c.Bits)
	}
	for _, c := range got.Costs {
		if c.Kind == profile.KindUnattributed {
			continue
		}
		same := min(c.Bits, left[c.Key])
		rest := c.Bits - same
		for key, bits := range left {
			for parent := truth.Parents[key.Class]; parent != "" && key.Name == c.Name; parent = truth.Parents[parent] {
				if parent == c.Class {
					rest -= min(rest, bits)
				}
			}
		}
		right, wrong = right+float64(same), wrong+float64(rest)
	}
	return right / all, wrong / all
}

// wantNamed profiles what follows a cut, and holds it to that part of the whole capture.
func wantNamed(t *testing.T, whole tape, cut time.Duration, opts profile.Options, least float64) *profile.Profile {
	t.Helper()
	got := profileTape(t, whole.from(cut), opts)
	opts.From = cut
	right, wrong := namedShares(got, profileTape(t, whole, opts))
	text := fmt.Sprintf("from %v: %.1f%% right and %.2f%% wrong", cut, 100*right, 100*wrong)
	if t.Log(text); right < least || wrong > 0.01 {
		t.Error(text)
	}
	return got
}

var anyMap = decode.Options{Maps: inventory.Schema, MapNames: inventory.Maps()}

func TestAServerThatIsAlreadyRunningIsNamed(t *testing.T) {
	match := playGame(t, "match", 4, 7*time.Second, 0.01)
	for _, cut := range []time.Duration{time.Second, 3 * time.Second, 6 * time.Second} {
		p := wantNamed(t, match, cut, profile.Options{Decode: decode.Options{Schema: inventory.Schema("/Game/RepProf/V1/Match")}}, 0.9)
		i := slices.IndexFunc(p.Classes, func(c profile.Class) bool { return c.Name == "InventoryCharacter" })
		if c := p.Classes[i]; !c.InferredObjects || !slices.Contains(c.Alternatives, "Character") || !p.Costs[0].Inferred {
			t.Errorf("%s is not marked: %v, %v", c.Name, c.InferredObjects, c.Alternatives)
		}
	}
}

func TestTheReferenceGameIsRecognisedWithoutItsWelcome(t *testing.T) {
	for _, scenario := range []string{"match", "reliable-flood", "fat-struct"} {
		wantNamed(t, playGame(t, scenario, 3, 6*time.Second, 0), 2*time.Second, profile.Options{Decode: anyMap}, 0.9)
	}
}

// The cure of plain-array sends what the inventory of other maps does, under another name.
func TestMapsThatDisagreeNameNothingWrongly(t *testing.T) {
	game, err := inventory.New("plain-array")
	if err != nil {
		t.Fatal(err)
	}
	game.Clients, game.Duration, game.WithFix = 3, 6*time.Second, true
	var all tape
	_, err = game.Simulate(t.Context(), func(at time.Time, src, dst netip.AddrPort, payload []byte) {
		all = append(all, capture.Datagram{Time: at, Src: src, Dst: dst, Payload: slices.Clone(payload), Transport: 28})
	})
	if err != nil {
		t.Fatal(err)
	}
	wantNamed(t, all, 2*time.Second, profile.Options{Decode: anyMap}, 0.8)
}

func TestALateStartDoesNotDependOnShardsOrSnapshots(t *testing.T) {
	game, random := reel(playGame(t, "match", 5, 6*time.Second, 0.02).from(1500*ms)), rand.New(rand.NewPCG(1, 1))
	hidden, err := schema.Parse("hidden.yaml", []byte("classes: {Actor: {properties: [{name: ReplicatedMovement, type: opaque}]}}"))
	if err != nil {
		t.Fatal(err)
	}
	for _, o := range []decode.Options{anyMap, {}, {Schema: inventory.Schema("/Game/RepProf/V1/Match").Then(hidden)}} {
		opts := profile.Options{Decode: o}
		want := jsonOf(t, fed(t, game, opts, random))
		for _, shards := range []int{1, 3} {
			p, err := profile.FromShards(new(game), opts, shards, func(int) int { return random.IntN(shards) })
			if err != nil {
				t.Fatal(err)
			}
			sameBytes(t, "a late start", jsonOf(t, p), want)
		}
	}
}

func TestLyraFromAnyTime(t *testing.T) {
	whole := readTape(t, "unreal/lyra/session.pcap")
	for cut := time.Second; cut <= 5*time.Second; cut += time.Second {
		wantNamed(t, whole, cut, withSchema(t, "unreal/lyra"), 0.8)
	}
	for _, c := range profileTape(t, whole.from(time.Second), profile.Options{Decode: anyMap}).Classes {
		if c.Name == "InventoryCharacter" {
			t.Error("Lyra is taken for the reference game")
		}
	}
}

func TestAShippedGamesValuesOfUnknownSize(t *testing.T) {
	names, err := schema.Load(testenv.Shared(t, "unreal/values/names.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	got := profileOf(t, "unreal/values/capture.pcap", profile.Options{Decode: decode.Options{Schema: names}})
	right, wrong := namedShares(got, expected(t, "unreal/values"))
	t.Logf("%.1f%% right and %.2f%% wrong", 100*right, 100*wrong)
	if largest := got.Costs[0]; right < 0.9 || wrong > 0.01 || largest.EstimatedBits != largest.Bits {
		t.Errorf("%.3f is right and %.3f wrong; %d of the %d bits of %s are estimated", right, wrong, largest.EstimatedBits, largest.Bits, largest.Subject())
	}
}
