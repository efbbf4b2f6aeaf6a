package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"repprof/internal/testenv"
)

// replayRow is a row of a profile, or of an expected.json.
type replayRow struct {
	Kind, Class, Name string
	Handle            int
	Count, Bits       int64
	ValueBits         int64 `json:"value_bits"`
	Inferred          bool
	AlsoInferred      bool `json:"also_inferred"`
}

func TestRealReplays(t *testing.T) {
	for _, name := range []string{"shootergame-4.23", "creative-4.24"} {
		t.Run(name, func(t *testing.T) {
			var want struct {
				Packets, Bunches int64
				Bits             int64 `json:"packet_bits"`
				Rows             []replayRow
			}
			var got struct {
				Totals struct {
					Packets, Bunches, Bits int64
					Categories             map[string]int64
				}
				Costs []replayRow
			}
			data, err := os.ReadFile(testenv.Shared(t, "unreal/replays/"+name+".expected.json"))
			if err != nil || json.Unmarshal(data, &want) != nil || len(want.Rows) == 0 {
				t.Fatal("cannot read the expected result", err)
			}
			out := mustCLI(t, "analyze", testenv.Shared(t, "unreal/replays/"+name+".replay"), "--json", "-")
			if err := json.Unmarshal([]byte(out), &got); err != nil {
				t.Fatal(err)
			}
			totals := got.Totals
			if totals.Packets != want.Packets || totals.Bunches != want.Bunches || totals.Bits != want.Bits {
				t.Errorf("got %+v, want %d packets, %d bunches, %d bits", totals, want.Packets, want.Bunches, want.Bits)
			}
			if 100*totals.Categories["unattributed"] >= totals.Categories["property"] {
				t.Errorf("too much is unnamed: %v", totals.Categories)
			}
			compareReplayRows(t, got.Costs, want.Rows)
		})
	}
}

func compareReplayRows(t *testing.T, got, want []replayRow) {
	rows := map[string]replayRow{}
	for _, r := range got {
		rows[r.Kind+" "+r.Class+"."+r.Name] = r
	}
	for _, w := range want {
		key := w.Kind + " " + w.Class + "." + w.Name
		if _, ok := rows[key]; !ok {
			key += fmt.Sprintf("[%d]", w.Handle)
		}
		g := rows[key]
		if exact := g.Count == w.Count && g.ValueBits == w.ValueBits; !exact && (!w.AlsoInferred || g.Count < w.Count || g.ValueBits < w.ValueBits) {
			t.Errorf("%s: got %+v, want %+v", key, g, w)
		}
		delete(rows, key)
	}
	for key, r := range rows {
		if !r.Inferred && r.Kind != "unattributed" {
			t.Errorf("%s is not expected, and not marked inferred", key)
		}
	}
}

func TestCommandsTakeReplays(t *testing.T) {
	replays, temp := filepath.Join(testenv.Root(t), "testdata", "replays"), t.TempDir()
	arena, folder := filepath.Join(replays, "arena.replay"), filepath.Join(replays, "Arena")
	data, err := os.ReadFile(arena)
	if err != nil {
		t.Fatal(err)
	}
	cut := writeTestFile(t, filepath.Join(temp, "cut"), string(data[:len(data)-100]))
	lone := writeTestFile(t, filepath.Join(temp, "Lone.demo"), strings.Repeat("\x00", 64))
	budget := func(size string) string {
		return writeTestFile(t, filepath.Join(temp, size+".yaml"), "{version: 1, rules: [{property: Hero_C.Health, max_size: "+size+"}]}")
	}
	const note = "own update rate"
	for _, c := range []struct {
		args []string
		code int
		want []string
	}{
		{[]string{"analyze", arena}, 0, []string{note, "value bits", "Hero_C.Health"}},
		{[]string{"analyze", folder}, 0, []string{note, "Hero_C.Health"}},
		{[]string{"analyze", filepath.Join(folder, "Arena.demo")}, 0, []string{"Hero_C.Health"}},
		{[]string{"analyze", filepath.Join(folder, "Arena.header")}, 0, []string{"Hero_C.Health"}},
		{[]string{"analyze", arena, "--html", "-"}, 0, []string{note}},
		{[]string{"analyze", cut}, 0, []string{"cut short", "Hero_C.Health"}},
		{[]string{"dump", arena, "--field", "Bag"}, 0, []string{note, "array key 9, base key 7", "delete id 8", "Count"}},
		{[]string{"dump", cut}, 0, []string{"warning", "cut short"}},
		{[]string{"diff", folder, arena}, 0, []string{note}},
		{[]string{"check", arena, "--budget", budget("48 bits")}, 0, []string{note}},
		{[]string{"check", arena, "--budget", budget("47 bits")}, 1, []string{"Hero_C.Health"}},
		{[]string{"check", cut, "--budget", budget("48 bits")}, 2, []string{"cut short"}},
		{[]string{"analyze", arena, "--connection", "c2"}, 2, []string{"one connection"}},
		{[]string{"schema", "check", arena}, 2, []string{"needs no schema"}},
		{[]string{"analyze", lone}, 2, []string{".header"}},
		{[]string{"analyze", temp}, 2, []string{"Lone.demo cannot be read without Lone.header"}},
		{[]string{"analyze", replays}, 2, []string{"not a directory-style replay"}},
	} {
		r := cli(t, c.args...)
		for _, want := range c.want {
			if r.code != c.code || !strings.Contains(r.stdout+r.stderr, want) {
				t.Errorf("%q: want exit %d and %q, got exit %d\n%.2000s%s", c.args, c.code, want, r.code, r.stdout, r.stderr)
			}
		}
	}

	var stdout, stderr strings.Builder
	run(context.Background(), []string{"analyze", "-", "--csv", "-"}, &app{stdin: strings.NewReader(string(data)), stdout: &stdout, stderr: &stderr})
	if want := mustCLI(t, "analyze", arena, "--csv", "-"); stdout.String() != want {
		t.Errorf("from standard input, got\n%s%s", &stdout, &stderr)
	}

	t.Chdir(folder)
	if got := mustCLI(t, "analyze", "."); !strings.HasPrefix(got, "Arena ") {
		t.Errorf("from inside its folder, got\n%s", got)
	}
}
