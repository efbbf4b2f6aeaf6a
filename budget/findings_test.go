package budget_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"repprof/budget"
	"repprof/capture"
	"repprof/decode"
	"repprof/decode/profile"
	"repprof/internal/testenv"
	"repprof/replication/schema"
)

// The findings that come from traffic are tested in package profile, with the
// builder that gathers their evidence.

func TestOversizeFromTheSchemaAlone(t *testing.T) {
	for declaration, want := range map[string]string{
		"type: array<int64>, max_items: 5000":    "",
		"type: array<int64>":                     "",
		"type: array<int64>, max_items: 9000":    "at 9,000 items, and it can pass the 65.5 kB bunch limit from",
		"type: array<string>, max_items: 20000":  "even the smallest pass",
		"type: fastarray<Flag>, max_items: 2048": "",
		"type: fastarray<Flag>, max_items: 2049": "one update may change only 2,048",
	} {
		set, err := schema.Parse("game.yaml", fmt.Appendf(nil, `version: 1
structs: {Flag: {members: [{name: Set, type: bool}]}}
classes: {Stash: {parent: Actor, properties: [{name: Items, source: "Stash.h:9", %s}]}}`, declaration))
		if err != nil {
			t.Fatal(err)
		}
		compiled, err := set.Compile(43)
		if err != nil {
			t.Fatal(err)
		}
		found := budget.Findings(&profile.Profile{Limits: profile.Limits(compiled.Limits), Declared: compiled.Sizes()})
		if want == "" && len(found) == 0 {
			continue
		}
		if len(found) != 1 || want == "" || !strings.Contains(found[0].Message, want) ||
			found[0].Subject != "Stash.Items" || found[0].Source != "Stash.h:9" || found[0].Value <= found[0].Limit {
			t.Errorf("%s: got %+v, want %q", declaration, found, want)
		}
	}
}

func TestASavingAtTheJoinSaysSo(t *testing.T) {
	for joinBits, want := range map[int64]bool{8000: false, 12000: true} {
		p := &profile.Profile{
			SteadySeconds: 8, Totals: profile.Totals{Connections: 1},
			Costs:    []profile.Cost{{Key: profile.Key{Class: "Bag", Name: "List"}, Usage: profile.Usage{Bits: 16000, JoinBits: joinBits}}},
			Evidence: profile.Evidence{Shifts: []profile.Shift{{Updates: 3, Moved: 8}}},
		}
		if message := budget.Findings(p)[0].Message; strings.Contains(message, "sent as clients joined, 1.5 kB each") != want {
			t.Errorf("%d bits at the join: %s", joinBits, message)
		}
	}
}

func TestFindingsAboutTheCaptureComeFirst(t *testing.T) {
	p := &profile.Profile{
		Limits:  profile.Limits{ReliableBuffer: 100},
		Buffers: []profile.Buffer{{Subject: "A.Half", Depth: 50}, {Subject: "A.Full", Depth: 60}, {Subject: "A.Full", Depth: 99}},
		Gaps:    profile.Gaps{MissedPackets: 1},
	}
	var got []string
	for _, f := range budget.Findings(p) {
		got = append(got, fmt.Sprint(f.Severity, " ", f.Subject))
	}
	if want := []string{"warning capture", "error A.Full", "warning A.Half"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFindingsOfRealRecordings(t *testing.T) {
	lyra, err := schema.Load(testenv.Shared(t, "unreal/lyra/schema.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	const nearMiss = "captures/forms/near-misses/"
	for _, c := range []struct {
		path   string
		schema *schema.Set
		want   string // in the only finding, if there is one
	}{
		{"unreal/lyra/session.pcap", lyra, ""},
		{"unreal/lyra/session.pcap", nil, ""},
		{"unreal/client-4.27/session.pcap", nil, "one direction only"},
		{nearMiss + "cut.pcapng", nil, "cut.pcapng is cut short"},
		{nearMiss + "snaplen-96.pcap", nil, "28 packets were cut short by the snap length"},
		{nearMiss + "mid-connection.pcap", nil, "start of 1 connection is missing"},
		{nearMiss + "server-only.pcap", nil, "acks are missing"},
	} {
		src, err := capture.Open(testenv.Shared(t, c.path))
		if err != nil {
			t.Fatal(err)
		}
		p, err := profile.FromCapture(t.Context(), src, profile.Options{Decode: decode.Options{Schema: c.schema}})
		if src.Close(); err != nil {
			t.Fatal(err)
		}
		// Lyra's client acks so seldom that names are repeated, which is advice and no fault.
		found := slices.DeleteFunc(budget.Findings(p), func(f profile.Finding) bool { return f.ID == "repeated-export" && f.Severity == profile.Info })
		if c.want == "" && len(found) == 0 {
			continue
		}
		if len(found) != 1 || c.want == "" || found[0].ID != "incomplete-capture" || !strings.Contains(found[0].Message, c.want) {
			t.Errorf("%s: got %+v, want %q", c.path, found, c.want)
		}
	}
}
