package view

import (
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
