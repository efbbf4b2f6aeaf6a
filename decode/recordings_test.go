package decode

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"repprof/decode/span"
	"repprof/internal/testenv"
	"repprof/replication/schema"
)

type expected struct {
	Totals struct {
		Packets, Bunches, Bits int
		Categories             map[string]int
	}
	Connections []struct {
		Down, Up struct {
			Peak int `json:"reliable_peak"`
		}
	}
	Costs, Structs []struct {
		Kind, Class, Name, Direction string
		Count, Bits                  int
		ValueBits                    int `json:"value_bits"`
		MaxBits                      int `json:"max_bits"`
	}
}

func recording(t *testing.T, name string) (path string, set *schema.Set, want expected) {
	t.Helper()
	dir := testenv.Shared(t, "unreal/"+name)
	data, err := os.ReadFile(dir + "/expected.json")
	if err == nil {
		err = json.Unmarshal(data, &want)
	}
	if err == nil {
		set, err = schema.Load(dir + "/schema.yaml")
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir + "/session.pcap", set, want
}

// compare checks the totals, and each category before the one given.
func (e *expected) compare(t *testing.T, got *sums, before span.Category) {
	t.Helper()
	if w := e.Totals; got.packets != w.Packets || got.bunches != w.Bunches || got.bits != w.Bits {
		t.Errorf("got %d packets, %d bunches, %d bits; want %+v", got.packets, got.bunches, got.bits, w)
	}
	for c := range before {
		if want := e.Totals.Categories[c.String()]; got.categories[c] != want {
			t.Errorf("%s: got %d bits, want %d", c, got.categories[c], want)
		}
	}
}

func TestLyraToTheBit(t *testing.T) {
	path, set, want := recording(t, "lyra")
	got := decodeFile(t, path, Options{Schema: set})
	want.compare(t, got, span.Categories)
	for _, w := range want.Costs {
		key := fmt.Sprintf("%s %s.%s %s", w.Kind, w.Class, w.Name, w.Direction)
		if row := got.row(key); row != (sum{w.Count, w.Bits, w.ValueBits, w.MaxBits}) || got.inferred[key] {
			t.Errorf("%s: got %+v, inferred %v; want %+v", key, row, got.inferred[key], w)
		}
	}
	for _, w := range want.Structs {
		if s := entry(got.structs, w.Name); *s != (sum{w.Count, w.Bits, w.Bits, w.MaxBits}) {
			t.Errorf("struct %s: got %+v, want %+v", w.Name, s, w)
		}
	}
	if len(got.rows) != len(want.Costs) || len(got.structs) != len(want.Structs) {
		t.Errorf("got %d rows and %d structs, want %d and %d", len(got.rows), len(got.structs), len(want.Costs), len(want.Structs))
	}
	if c := want.Connections[0]; got.peak != [2]int{c.Down.Peak, c.Up.Peak} || got.lost != [2]int{} || got.missed != [2]int{} {
		t.Errorf("peaks %v, lost %v, missed %v; want peaks %+v and no loss", got.peak, got.lost, got.missed, c)
	}
}

func TestLyraWithNoSchema(t *testing.T) {
	path, _, want := recording(t, "lyra")
	got := decodeFile(t, path, Options{})
	want.compare(t, got, span.BlockHeader)
	if s := got.summary.Servers[0]; s.Oldest != 43 || s.Newest != 43 || !s.Detected {
		t.Errorf("detected %+v", s)
	}
	if share := float64(got.categories[span.Unattributed]) / float64(got.bits); share >= 0.05 {
		t.Errorf("%.1f%% is unattributed", 100*share)
	}
	const hero = "property B_Hero_ShooterMannequin_C.ReplicatedMovement down"
	truth := map[string]int{}
	for _, w := range want.Costs {
		key := fmt.Sprintf("%s %s.%s %s", w.Kind, w.Class, w.Name, w.Direction)
		truth[w.Name] += w.Bits
		if row := got.row(key); key == hero && (row.Count != w.Count || row.Bits != w.Bits || !got.inferred[key]) {
			t.Errorf("%s: got %+v, inferred %v; want %+v", key, row, got.inferred[key], w)
		}
	}
	misnamed := 0
	for key, row := range got.rows {
		_, name, _ := strings.Cut(strings.TrimSuffix(key, " down"), ".")
		if !strings.HasPrefix(key, "unattributed") {
			truth[name] -= row.Bits
		}
	}
	for name, bits := range truth {
		if bits < 0 {
			t.Logf("misnamed: %d bits as %s", -bits, name)
			misnamed -= bits
		}
	}
	t.Logf("%d of %d bits are unattributed, and %d misnamed", got.categories[span.Unattributed], got.bits, misnamed)
	if 1000*misnamed > got.bits {
		t.Errorf("%d bits are misnamed", misnamed)
	}
	if mismatches := got.eventsOf(span.Mismatch); len(mismatches) > 0 {
		t.Errorf("mismatches without a schema: %+v", mismatches)
	}
}

func TestOlderClient(t *testing.T) {
	path, set, want := recording(t, "client-4.27")
	for name, opts := range map[string]Options{"given": {Schema: set}, "detected": {}} {
		t.Run(name, func(t *testing.T) {
			got := decodeFile(t, path, opts)
			want.compare(t, got, span.BlockHeader)
			if got.categories[span.Unattributed] > 0 || got.row("rpc Character.ServerMovePacked up").Count == 0 {
				t.Errorf("its channels are not named: %v", got.rows)
			}
			s := got.summary.Servers[0]
			if d := s.Dialect; d.Handlers || d.BunchLengthBound != 1<<23 || s.Oldest > 17 || s.Newest < 17 {
				t.Errorf("server %+v", s)
			}
			if got.lost != [2]int{} || got.peak != [2]int{} {
				t.Errorf("one direction gave loss %v and depth %v", got.lost, got.peak)
			}
		})
	}
}
