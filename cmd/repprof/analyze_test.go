package main

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"repprof/decode/profile"
	"repprof/internal/testenv"
)

// analyzed runs analyze, and checks what holds on every input.
func analyzed(t *testing.T, args ...string) (p profile.Profile, findings []string) {
	t.Helper()
	args = append([]string{"analyze", "--json", "-"}, args...)
	out := mustCLI(t, args...)
	if again := mustCLI(t, args...); again != out {
		t.Errorf("%v: two runs give different JSON", args)
	}
	if err := json.Unmarshal([]byte(out), &p); err != nil {
		t.Fatal(err)
	}
	if sum := p.Totals.Categories.Sum(); sum != p.Totals.Bits {
		t.Errorf("%v: the categories add up to %d of %d bits", args, sum, p.Totals.Bits)
	}
	for _, f := range p.Findings {
		findings = append(findings, f.ID+": "+f.Message+" "+f.Advice)
	}
	return p, findings
}

func TestEveryFormGivesTheSameProfile(t *testing.T) {
	dir := testenv.Shared(t, "captures/forms")
	rows := func(p profile.Profile) map[string][2]int64 {
		rows := map[string][2]int64{}
		for _, c := range p.Costs {
			rows[c.Class+"."+c.Name+string(c.Direction)] = [2]int64{c.Count, c.Bits}
		}
		return rows
	}
	clean, _ := analyzed(t, filepath.Join(dir, "clean.pcap"))
	forms, _ := filepath.Glob(filepath.Join(dir, "*.*"))
	if len(forms) < 2 || len(clean.Costs) == 0 {
		t.Fatalf("%d forms, and %d rows", len(forms), len(clean.Costs))
	}
	for _, path := range forms {
		p, findings := analyzed(t, path)
		if p.Totals.Bits != 138912 || math.Abs(p.DurationSeconds-0.301039) > 2e-6 || !reflect.DeepEqual(rows(p), rows(clean)) || len(findings) > 0 {
			t.Errorf("%s: %d bits in %v s, %d rows, findings %q", filepath.Base(path), p.Totals.Bits, p.DurationSeconds, len(p.Costs), findings)
		}
	}
}

func TestNearMisses(t *testing.T) {
	dir := testenv.Shared(t, "captures/forms/near-misses")
	for name, want := range map[string]struct {
		packets, bits int64
		says          string
	}{
		"cut.pcap":            {39, 136744, "cut"},
		"cut.pcapng":          {39, 136744, "cut"},
		"snaplen-96.pcap":     {40, 138912, "tcpdump -s 0"},
		"mid-connection.pcap": {20, 99056, "start"},
		"server-only.pcap":    {32, 136912, "acks"},
	} {
		p, findings := analyzed(t, filepath.Join(dir, name))
		if p.Totals.Packets != want.packets || p.Totals.Bits != want.bits {
			t.Errorf("%s: %d packets, %d bits", name, p.Totals.Packets, p.Totals.Bits)
		}
		if len(findings) != 1 || !strings.HasPrefix(findings[0], "incomplete-capture") || !strings.Contains(findings[0], want.says) {
			t.Errorf("%s: findings %q, want one that says %q", name, findings, want.says)
		}
	}
	for name, says := range map[string]string{"empty.pcap": "is empty", "header-only.pcap": "has no packets", "text.pcap": "not a capture, replay or profile"} {
		if r := cli(t, "analyze", filepath.Join(dir, name)); r.code != exitFailed || !strings.Contains(r.stderr, says) || !strings.Contains(r.stderr, name) {
			t.Errorf("%s: %+v", name, r)
		}
	}
}

func TestOtherProjectsCapturesSayWhatTheyHold(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "captures/public"), "*", "*.pcap*"))
	if len(files) == 0 {
		t.Fatal("no files")
	}
	for _, path := range files {
		if r := cli(t, "analyze", path); r.code != exitFailed || !strings.Contains(r.stderr, filepath.Base(path)) {
			t.Errorf("%s: %+v", path, r)
		}
	}
}

func TestDumpGivesLyrasLocations(t *testing.T) {
	dir := testenv.Shared(t, "unreal/lyra")
	type location struct {
		Packet   int
		Location [3]float64
	}
	var want struct{ Locations []location }
	data, _ := os.ReadFile(filepath.Join(dir, "expected.json"))
	if err := json.Unmarshal(data, &want); err != nil || len(want.Locations) == 0 {
		t.Fatal("no locations are expected: ", err)
	}
	for _, flags := range [][]string{nil, {"--schema", filepath.Join(dir, "schema.yaml")}} {
		out := mustCLI(t, append(flags, "dump", filepath.Join(dir, "session.pcap"), "--class", "B_Hero*", "--field", "replicatedmovement", "--json", "-")...)
		var dump struct {
			Packets []struct {
				Packet  int
				Bunches []struct {
					Blocks []struct{ Fields []struct{ Value location } }
				}
			}
		}
		if err := json.Unmarshal([]byte(out), &dump); err != nil {
			t.Fatal(err)
		}
		var got []location
		for _, p := range dump.Packets {
			for _, b := range p.Bunches {
				got = append(got, location{p.Packet, b.Blocks[0].Fields[0].Value.Location})
			}
		}
		if got = got[:min(len(got), len(want.Locations))]; !slices.Equal(got, want.Locations) {
			t.Errorf("%v: got %v", flags, got)
		}
	}
}

func TestDraftOfSchemaCheckLosesNothing(t *testing.T) {
	session := testenv.Shared(t, "unreal/lyra/session.pcap")
	draft := writeTestFile(t, filepath.Join(t.TempDir(), "draft.yaml"), mustCLI(t, "schema", "check", session))
	inferred, before := analyzed(t, session)
	declared, findings := analyzed(t, session, "--schema", draft)
	if declared.Totals.Categories != inferred.Totals.Categories || len(findings) > len(before) {
		t.Errorf("got %+v and %q, want %+v", declared.Totals.Categories, findings, inferred.Totals.Categories)
	}
	if !inferred.Costs[0].Inferred || declared.Costs[0].Inferred {
		t.Errorf("the draft does not declare %s", declared.Costs[0].Class)
	}
}

func TestInterruptLeavesNoOutput(t *testing.T) {
	dir := t.TempDir()
	capture := filepath.Join(dir, "game.pcap")
	mustCLI(t, "reference", "simulate", "--clients", "1", "--duration", "1s", "--write", capture)
	ctx, interrupt := context.WithCancel(context.Background())
	interrupt()
	for _, command := range []string{"analyze", "dump"} {
		var out bytes.Buffer
		code := run(ctx, []string{command, capture, "--json", filepath.Join(dir, "out.json")}, &app{nil, &out, &out})
		if left, _ := os.ReadDir(dir); code != exitFailed || len(left) != 1 {
			t.Errorf("%s: exit %d, files %v, output %q", command, code, left, &out)
		}
	}
}
