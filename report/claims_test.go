package report_test

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"repprof/decode/profile"
	"repprof/report"
)

var markup = regexp.MustCompile(`(?s)<style>.*?</style>|<script>.*?</script>|<[^>]*>`)

func TestViewsClaimNoMoreThanWasSeen(t *testing.T) {
	t.Setenv("COLUMNS", "")
	calm := func(p *profile.Profile) { p.Findings, p.Buffers[0].Depth = nil, 3 }
	const safe = "No limit of the engine is near"
	for name, c := range map[string]struct {
		change     func(*profile.Profile)
		says, lies string
	}{
		"all seen":      {calm, safe, "could be measured"},
		"one direction": {func(p *profile.Profile) { calm(p); p.Gaps.OneWayConnections = 1 }, "hides its reliable buffer", safe},
		"cut packets":   {func(p *profile.Profile) { calm(p); p.Gaps.CutPackets = 9 }, "cut short may hide more", safe},
		"encrypted after the first bunches": {func(p *profile.Profile) {
			calm(p)
			p.Gaps.UnreadableConnections, p.Costs, p.Connections = 2, p.Costs[4:], nil
			p.Totals.Categories = profile.Categories{Unattributed: kBs}
		}, "depth is not known", "3 of 512"},
		"no schema can name cut packets": {func(p *profile.Profile) { p.Costs[4].Class = "(packets)" }, "Largest gap: packets", "see repprof schema check"},
		"a heavy join": {func(p *profile.Profile) { calm(p); p.SteadySeconds, p.Totals.Down.JoinBits = 20, 15*kBs },
			"20.0 kB/s with its join, and 10.0 kB/s after it", "of its limit"},
		"opaque items": {func(p *profile.Profile) { p.Costs[1].FastArray.ItemBits = 100 }, "Items sent400", "would have cost"},
		"an unnamed bunch": {func(p *profile.Profile) {
			p.Bunches[0].Contents[0] = profile.Content{Subject: "Gate.unknown class", Kind: profile.KindUnattributed}
		}, "Gate (unknown class)", "Gate.unknown"},
		"a sample without a finding": {func(p *profile.Profile) { p.Findings = nil }, "shows Hero.MulticastHit", "evidence for"},
		"one packet kept for two rows": {func(p *profile.Profile) {
			p.Samples = append(p.Samples, p.Samples[0])
			p.Samples[0].Subject = "Bag.Items"
			p.Findings = p.Findings[1:]
		}, "evidence for reliable-pressure", "shows "},
		"a reliable RPC in every tick, and an empty buffer": {func(p *profile.Profile) {
			calm(p)
			p.Findings = []profile.Finding{{ID: "reliable-spam", Severity: profile.Warning, Subject: "Hero.MulticastHit"}}
		}, safe, "being disconnected"},
		"a profile without actors": {func(p *profile.Profile) {
			p.Actors, p.Exports, p.Totals.Down.Unowned, p.Totals.Up.Unowned = nil, nil, profile.Categories{}, profile.Categories{}
		}, "saved before actors and exports were measured", "No name was exported"},
		"a replay": {func(p *profile.Profile) { p.Source.Kind = profile.SourceReplay }, "packet 812", "Wireshark"},
	} {
		p := madeUp(t, same)
		c.change(p)
		text := markup.ReplaceAllString(pageOf(t, p), "") + render(t, func(w io.Writer) error { return report.WriteText(w, p, report.TextOptions{}) })
		if !strings.Contains(text, c.says) {
			t.Errorf("%s: no view says %q", name, c.says)
		}
		if strings.Contains(text, c.lies) {
			t.Errorf("%s: a view says %q", name, c.lies)
		}
	}
}

func TestASuggestedDumpNamesTheCaptureOfASavedProfile(t *testing.T) {
	o := report.TextOptions{Files: []string{"saved.json"}}
	text := render(t, func(w io.Writer) error { return report.WriteText(w, madeUp(t, same), o) })
	if !strings.Contains(text, "Next: repprof dump match.pcap ") {
		t.Errorf("dump cannot read a saved profile:\n%s", text)
	}
}

func TestADiffBlamesNoRowIfASideIsUnreadable(t *testing.T) {
	p := madeUp(t, same)
	p.Findings = []profile.Finding{{ID: "unreadable", Severity: profile.Error, Subject: "capture", Capture: true}}
	if text := views(t, p, same)["diff.md"]; strings.Contains(text, "led by") || !strings.Contains(text, "cannot be read") {
		t.Errorf("the diff should say that it cannot tell:\n%s", text)
	}
}
