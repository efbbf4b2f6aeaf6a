package runs

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/netip"
	"slices"
	"testing"
	"time"

	"repprof/capture"
	"repprof/decode"
	"repprof/decode/profile"
	"repprof/inventory"
)

var evening = time.Date(2026, time.March, 1, 20, 0, 0, 0, time.UTC)

// play returns a game's datagrams. Each seed has a server of its own, and all start together.
func play(t testing.TB, scenario string, seed uint64, clients int, duration time.Duration) (datagrams []capture.Datagram) {
	t.Helper()
	game, err := inventory.New(scenario)
	if err != nil {
		t.Fatal(err)
	}
	game.Seed, game.Clients, game.Duration = seed, clients, duration
	own := func(a netip.AddrPort) netip.AddrPort {
		ip := a.Addr().As4()
		ip[1] = byte(seed)
		return netip.AddrPortFrom(netip.AddrFrom4(ip), a.Port())
	}
	var start time.Time
	_, err = game.Simulate(t.Context(), func(at time.Time, src, dst netip.AddrPort, payload []byte) {
		if start.IsZero() {
			start = at
		}
		datagrams = append(datagrams, capture.Datagram{
			Time: evening.Add(at.Sub(start)), Src: own(src), Dst: own(dst), Payload: bytes.Clone(payload), Transport: 28,
		})
	})
	if err != nil {
		t.Fatal(err)
	}
	return datagrams
}

func profileOf(t testing.TB, file string, datagrams []capture.Datagram, from, until time.Duration) *profile.Profile {
	t.Helper()
	feed, err := profile.NewFeed(profile.Options{Decode: decode.Options{Maps: inventory.Schema}, Warmup: time.Second, From: from, Until: until})
	if err != nil {
		t.Fatal(err)
	}
	for i, d := range datagrams {
		d.Frame, d.File = int64(i+1), file
		if err := feed.Datagram(&d); err != nil {
			t.Fatal(err)
		}
	}
	p, err := feed.Close(capture.Stats{Files: []string{file}})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// sumOf adds profiles, and returns the sum as it is read back from its file.
func sumOf(t testing.TB, profiles ...*profile.Profile) *profile.Profile {
	t.Helper()
	var s Sum
	for _, p := range profiles {
		if err := s.Add(p); err != nil {
			t.Fatal(err)
		}
	}
	p, err := profile.Read("sum.json", bytes.NewReader(fileOf(t, s.Profile())))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func fileOf(t testing.TB, p *profile.Profile) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := p.WriteJSON(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// difference names the first place at which the JSON of two values differs, outside
// the keys that are ignored. Only figures that were rounded may differ, and only by that.
func difference(a, b any, ignored ...string) string {
	tree := func(v any) (out any) {
		text, _ := json.Marshal(v)
		json.Unmarshal(text, &out)
		return out
	}
	var walk func(path string, a, b any) string
	walk = func(path string, a, b any) string {
		switch x := a.(type) {
		case map[string]any:
			y, _ := b.(map[string]any)
			for _, key := range slices.Concat(slices.Sorted(maps.Keys(x)), slices.Sorted(maps.Keys(y))) {
				if slices.Contains(ignored, key) {
					continue
				}
				if d := walk(path+"."+key, x[key], y[key]); d != "" {
					return d
				}
				delete(x, key)
				delete(y, key)
			}
			return ""
		case []any:
			y, _ := b.([]any)
			if len(x) != len(y) {
				return fmt.Sprintf("%s has %d entries and %d", path, len(x), len(y))
			}
			for i := range x {
				if d := walk(fmt.Sprintf("%s[%d]", path, i), x[i], y[i]); d != "" {
					return d
				}
			}
			return ""
		case float64:
			const rounding = 3e-4
			if y, isNumber := b.(float64); isNumber && math.Abs(x-y) < rounding {
				return ""
			}
		}
		if a != b {
			return fmt.Sprintf("%s is %.200v and %.200v", path, fmt.Sprint(a), fmt.Sprint(b))
		}
		return ""
	}
	return walk("", tree(a), tree(b))
}
