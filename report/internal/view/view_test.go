package view

import (
	"strings"
	"testing"

	"repprof/decode/profile"
)

func TestCommandIsSafeToPaste(t *testing.T) {
	for _, c := range []struct {
		files     []string
		arg, want string
	}{
		{[]string{"a.pcap"}, "Items", `repprof dump a.pcap Items`},
		{[]string{"match.pcap", "match.pcap1", "match.pcap2"}, "My Door", `repprof dump "match.pcap*" "My Door"`},
		{[]string{"-"}, "$(x)`y`\"%z%", `repprof dump FILE "*(x)*y***z*"`},
		{[]string{"standard input"}, "Items", `repprof dump FILE Items`},
		{[]string{`C:\Users\me\a.pcap`, "/home/me/b.pcap"}, "a;b", `repprof dump a.pcap b.pcap "a;b"`},
	} {
		if got := Command(&profile.Profile{Source: profile.Source{Files: c.files}}, nil, "dump", c.arg); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestAFaultInTheGameComesBeforeAnEqualGapInTheCapture(t *testing.T) {
	p := &profile.Profile{Findings: []profile.Finding{
		{ID: "wide-value", Severity: profile.Info},
		{ID: "unchanged", Severity: profile.Warning},
		{ID: "incomplete-capture", Severity: profile.Warning, Capture: true},
	}}
	if listed, first := Findings(p)[0].ID, First(p).ID; listed != "incomplete-capture" || first != "unchanged" {
		t.Errorf("%s is listed first, and %s is to be done first", listed, first)
	}
}

func TestADiffSaysWhenTheJoinChangedMost(t *testing.T) {
	for newJoin, want := range map[float64]bool{80_000: true, 470_000: false} {
		d := &profile.Diff{Steady: true, Down: profile.Change{
			Old: profile.Rate{Bits: 40_000, JoinBits: 480_000}, New: profile.Rate{Bits: 36_000, JoinBits: newJoin}, Delta: -4000,
		}}
		if got := DiffSentence(d); strings.HasSuffix(got, "where it cost 60.0 kB.") != want {
			t.Errorf("with a join of %v bits: %s", newJoin, got)
		}
	}
}
