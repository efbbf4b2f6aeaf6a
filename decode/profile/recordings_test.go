package profile_test

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"repprof/capture"
	"repprof/decode"
	"repprof/decode/profile"
	"repprof/internal/testenv"
	"repprof/replication/schema"
)

func open(t *testing.T, path string) *capture.Reader {
	t.Helper()
	src, err := capture.Open(testenv.Shared(t, path))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { src.Close() })
	return src
}

func profileOf(t *testing.T, path string, opts profile.Options) *profile.Profile {
	t.Helper()
	p, err := profile.FromCapture(t.Context(), open(t, path), opts)
	if err != nil {
		t.Fatal(err)
	}
	return checked(t, p)
}

func withSchema(t *testing.T, folder string) profile.Options {
	t.Helper()
	set, err := schema.Load(testenv.Shared(t, folder+"/schema.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	return profile.Options{Decode: decode.Options{Schema: set}, Warmup: profile.DefaultWarmup}
}

func expected(t *testing.T, folder string) *profile.Profile {
	t.Helper()
	data, err := os.ReadFile(testenv.Shared(t, folder+"/expected.json"))
	if err != nil {
		t.Fatal(err)
	}
	var file struct {
		profile.Profile
		BlockPayloadBits int64 `json:"block_payload_bits"`
	}
	if err := json.Unmarshal(data, &file); err != nil {
		t.Fatal(err)
	}
	file.Totals.BlockPayloadBits = file.BlockPayloadBits
	return &file.Profile
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func sums(p *profile.Profile) []any {
	return []any{p.DurationSeconds, p.Totals.Packets, p.Totals.Bunches, p.Totals.Bits, p.Totals.TransportBits, p.Totals.BlockPayloadBits}
}

const lyra = "unreal/lyra/session.pcap"

func TestLyraToTheBit(t *testing.T) {
	got, want := profileOf(t, lyra, withSchema(t, "unreal/lyra")), expected(t, "unreal/lyra")
	equal(t, "totals", sums(got), sums(want))
	equal(t, "categories", got.Totals.Categories, want.Totals.Categories)
	facts := func(p *profile.Profile) map[any][]any {
		all := map[any][]any{}
		for _, c := range p.Costs {
			all[c.Key] = []any{c.Count, c.Bits, c.ValueBits, c.MaxBits, c.Inferred}
		}
		for _, s := range p.Structs {
			all[s.Name] = []any{s.Count, s.Bits, s.MaxBits}
		}
		for _, c := range p.Connections {
			for _, f := range []profile.Flow{c.Down, c.Up} {
				all[c.ID] = append(all[c.ID], f.Packets, f.Bits, f.LostPackets, f.MissedPackets, f.ResentBunches, f.ReliablePeak)
			}
		}
		return all
	}
	gotFacts, wantFacts := facts(got), facts(want)
	equal(t, "rows, structs and connections", len(gotFacts), len(wantFacts))
	for key, figures := range wantFacts {
		if !slices.Equal(gotFacts[key], figures) {
			t.Errorf("%v: got %v, want %v", key, gotFacts[key], figures)
		}
	}
}

func TestLyrasOwnersToTheBit(t *testing.T) {
	data, err := os.ReadFile(testenv.Shared(t, "unreal/lyra/owners.json"))
	var want profile.Profile
	if err != nil || json.Unmarshal(data, &want) != nil || len(want.Actors) == 0 || len(want.Exports) == 0 {
		t.Fatal("the right answers do not read:", err)
	}
	got := profileOf(t, lyra, withSchema(t, "unreal/lyra"))
	for _, w := range want.Actors {
		if !slices.ContainsFunc(got.Actors, func(a profile.Actor) bool {
			return a.Class == w.Class && a.Direction == w.Direction && a.Bits == w.Bits
		}) {
			t.Errorf("no actor is %s with %d bits", w.Class, w.Bits)
		}
	}
	figures := func(e profile.Export) [5]any { return [5]any{e.Path, e.Count, e.Bits, e.Repeats, e.RepeatBits} }
	for _, w := range want.Exports {
		if !slices.ContainsFunc(got.Exports, func(e profile.Export) bool { return figures(e) == figures(w) }) {
			t.Errorf("no export is %v", figures(w))
		}
	}
}

func TestLyraWithNoSchema(t *testing.T) {
	got, want := profileOf(t, lyra, profile.Options{}), expected(t, "unreal/lyra")
	equal(t, "totals", sums(got), sums(want))
	c, w := got.Totals.Categories, want.Totals.Categories
	equal(t, "exports and spawns", []int64{c.Export, c.Spawn}, []int64{w.Export, w.Spawn})
	top, hero := got.Costs[0], want.Costs[0]
	equal(t, "movement", []any{top.Key, top.Count, top.Bits, top.Inferred}, []any{hero.Key, hero.Count, hero.Bits, true})
	if 20*c.Unattributed >= got.Totals.Bits {
		t.Errorf("%d of %d bits are unattributed", c.Unattributed, got.Totals.Bits)
	}
}

func TestOlderClient(t *testing.T) {
	const folder = "unreal/client-4.27"
	got, want := profileOf(t, folder+"/session.pcap", withSchema(t, folder)), expected(t, folder)
	equal(t, "totals", sums(got), sums(want))
	lumped := func(c profile.Categories) profile.Categories {
		c.Unattributed += c.BlockHeader + c.Property + c.FastArray + c.RPC
		c.BlockHeader, c.Property, c.FastArray, c.RPC = 0, 0, 0, 0
		return c
	}
	equal(t, "categories", lumped(got.Totals.Categories), lumped(want.Totals.Categories))
}

func TestEveryCaptureFormGivesTheSameRows(t *testing.T) {
	rows := func(p *profile.Profile) map[profile.Key]int64 {
		all := map[profile.Key]int64{{Name: "total"}: p.Totals.Bits}
		for _, c := range p.Costs {
			all[c.Key] = c.Bits
		}
		return all
	}
	clean := profileOf(t, "captures/forms/clean.pcap", profile.Options{})
	entries, err := os.ReadDir(testenv.Shared(t, "captures/forms"))
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range entries {
		if !e.IsDir() {
			p := profileOf(t, "captures/forms/"+e.Name(), profile.Options{})
			equal(t, e.Name(), rows(p), rows(clean))
			if off := p.DurationSeconds - clean.DurationSeconds; off*off > 2e-6*2e-6 {
				t.Errorf("%s lasts %g s, not %g", e.Name(), p.DurationSeconds, clean.DurationSeconds)
			}
		}
	}
}

func TestSnapshotsLeaveTheFeedAsItWas(t *testing.T) {
	opts := withSchema(t, "unreal/lyra")
	feed, err := profile.NewFeed(opts)
	if err != nil {
		t.Fatal(err)
	}
	src := open(t, lyra)
	var snapshots []*profile.Profile
	var saved [][]byte
	for d := new(capture.Datagram); err == nil; err = feed.Datagram(d) {
		if d.Frame%15 == 0 {
			p := checked(t, feed.Snapshot(src.Stats()))
			snapshots, saved = append(snapshots, p), append(saved, jsonOf(t, p))
		}
		if err = src.Read(d); err != nil {
			break
		}
	}
	equal(t, "end", err, io.EOF)
	got, err := feed.Close(src.Stats())
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(jsonOf(t, got), jsonOf(t, profileOf(t, lyra, opts))) {
		t.Error("the feed's profile differs from the capture's")
	}
	for i, p := range snapshots {
		if !bytes.Equal(jsonOf(t, p), saved[i]) {
			t.Errorf("snapshot %d changed after it was taken", i)
		}
	}
}

func TestPartsOfACaptureAddUpToIt(t *testing.T) {
	opts := withSchema(t, "unreal/lyra")
	whole := profileOf(t, lyra, opts)
	for _, cut := range []time.Duration{250 * time.Millisecond, 3 * time.Second} {
		early, late := opts, opts
		early.Until, late.From = cut, cut+1
		a, b := profileOf(t, lyra, early).Totals, profileOf(t, lyra, late).Totals
		equal(t, "packets", a.Packets+b.Packets, whole.Totals.Packets)
		equal(t, "bits", a.Bits+b.Bits, whole.Totals.Bits)
		equal(t, "unattributed", a.Categories.Unattributed+b.Categories.Unattributed, 0)
	}
	opts.From = time.Minute
	if _, err := profile.FromCapture(t.Context(), open(t, lyra), opts); err == nil || !strings.Contains(err.Error(), "ends at 5.5 s") {
		t.Errorf("a start past the end gave %v", err)
	}
}
