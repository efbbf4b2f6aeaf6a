package page

import (
	"cmp"
	"fmt"
	"slices"

	"repprof/decode/profile"
	"repprof/internal/units"
	"repprof/report/internal/view"
)

// An answer is one of the three things that a reader wants first.
type answer struct {
	Question, Subject, Text string
	Culprit                 string // the name in Subject
	Colour                  string
	Tone                    tone
	Badge                   string
	Link, LinkText          string
}

func (b *builder) costsMost() answer {
	a := answer{Question: "What costs most?", Link: "#costs", LinkText: "All costs"}
	d := view.Directions(b.Profile)[0]
	r := view.Rank(b.Profile, d)
	if len(r.Rows) == 0 {
		a.Subject, a.Text = "Not known", "No property or RPC could be named."
		return a
	}
	c := r.Rows[0]
	a.Subject, a.Culprit, a.Colour = c.Subject(), c.Subject(), b.colours.row(c.Key)
	a.Text = fmt.Sprintf("%s, or %s %s.", units.Rate(b.PerClient(c.Bits)), units.Percent(units.Ratio(c.Bits, r.Bits)), view.OfWhole(b.Profile, d))
	if b.replay() {
		a.Text += fmt.Sprintf(" Values are %s of it; the rest is handles and lengths.", units.Percent(units.Ratio(c.ValueBits, c.Bits)))
	}
	steady := slices.MaxFunc(r.Rows, func(x, y *profile.Cost) int { return cmp.Compare(x.Bits-x.JoinBits, y.Bits-y.JoinBits) })
	if steady != c && b.SteadySeconds > 0 && 2*c.JoinBits > c.Bits {
		a.Text += " It is sent mostly on joining; after that, " + steady.Subject() + b.guesses[steady.Subject()].Mark() + " leads."
	}
	if unnamed := view.Sum(r.Unattributed); unnamed > c.Bits {
		a.Text += fmt.Sprintf(" More than that, %s, has no name.", units.Percent(units.Ratio(unnamed, r.Bits)))
	} else if len(r.Overhead) > 0 && r.Overhead[0].Bits > c.Bits {
		a.Text += fmt.Sprintf(" Among the overhead, %s take more: %s.", view.Category(r.Overhead[0].Name), units.Percent(units.Ratio(r.Overhead[0].Bits, r.Bits)))
		if r.Overhead[0].Name == "export" && len(b.Exports) > 0 {
			a.Link, a.LinkText = "#exports", "The exports"
		}
	}
	return a
}

// breaking has the findings about a limit of the engine, as against waste, and
// the section that shows each.
var breaking = map[string]struct{ to, text string }{
	"reliable-overflow": {"#limits", "Limits"}, "reliable-pressure": {"#limits", "Limits"}, "oversize": {"#limits", "Limits"},
	"saturation": {"#timeline", "Timeline"},
}

func (b *builder) aboutToBreak(gauges []gauge) answer {
	a := answer{Question: "Is anything about to break?", Link: "#limits", LinkText: "Limits"}
	for _, f := range b.findings {
		if link, ok := breaking[f.ID]; ok {
			a.Tone, a.Badge, a.Subject, a.Text = tone(f.Severity), "At risk", f.Subject, f.Message
			a.Culprit, a.Link, a.LinkText = f.Subject, link.to, link.text
			if f.Severity == profile.Error {
				a.Badge = "Yes"
			}
			return a
		}
	}
	if len(gauges) == 0 {
		a.Subject, a.Text = "Not known", "Neither the reliable buffer nor the size of an update could be measured."
		return a
	}
	g := slices.MaxFunc(gauges, func(x, y gauge) int { return cmp.Compare(x.Share, y.Share) })
	a.Tone, a.Badge, a.Subject = toneOK, "No", "No limit of the engine is near"
	if g.Tone != toneOK {
		a.Tone, a.Badge, a.Subject = toneWarning, "At risk", g.Name
	}
	a.Text = fmt.Sprintf("%s: %s, or %s.", g.Name, g.Figure, units.Percent(g.Share))
	if len(b.Buffers) == 0 && b.replay() {
		a.Subject = "No size limit is near"
		a.Text += " A replay cannot show the reliable buffer."
	} else if unseen := b.unseen(); unseen != "" && g.Tone == toneOK {
		a.Tone, a.Badge, a.Subject = "", "", "Not in what could be measured"
		a.Text += " " + unseen
	}
	if slices.ContainsFunc(b.findings, func(f profile.Finding) bool { return f.ID == "reliable-spam" }) {
		a.Text += " A worse connection than these would fill the reliable buffer further."
	}
	return a
}

// unseen says why a limit could be near without a gauge showing it, or is empty.
func (b *builder) unseen() string {
	switch g := b.Gaps; {
	case g.UnreadableConnections > 0:
		return units.Plural(g.UnreadableConnections, "connection") + " could not be read."
	case view.IsIris(b.Profile):
		return "Iris sends the game's data outside that buffer, and its own limits are not measured."
	case g.CutPackets > 0:
		return "Packets that were cut short may hide more."
	case g.OneWayConnections > 0:
		return "A connection seen in one direction only hides its reliable buffer."
	}
	return ""
}

func (b *builder) doFirst() answer {
	a := answer{Question: "What should be done first?"}
	f := view.First(b.Profile)
	if list := view.Suggestions(b.Profile); len(list) > 0 && (f == nil || f.Severity == profile.Info && !f.Capture) {
		rate, share := view.SuggestedSaving(b.Profile, list[0])
		a.Subject, a.Culprit, a.Link, a.LinkText = "Cut the cost of "+list[0].Subject, list[0].Subject, "#suggestion-1", "How"
		a.Text = fmt.Sprintf("%s That would save %s, or %s %s.", list[0].Action, rate, share, view.OfWhole(b.Profile, list[0].Direction))
		return a
	}
	if f == nil {
		a.Subject, a.Text = "Nothing needs fixing", "To keep it so, make a budget with “repprof budget init”, and check it in CI."
		if view.WorthNaming(b.Profile) {
			a.Subject, a.Link, a.LinkText = "Name the rest of the traffic", "#trust", "What has no name"
			a.Text = units.Percent(b.UnattributedShare()) + " of the game's data has no name. Run “repprof schema check” to see what the schema lacks."
		}
		return a
	}
	index := slices.IndexFunc(b.findings, func(g profile.Finding) bool { return g.ID == f.ID && g.Subject == f.Subject })
	a.Subject, a.Text, a.Link, a.LinkText = "Fix "+f.Subject, f.Advice, b.findingLink(index), "The evidence"
	a.Culprit = f.Subject
	switch {
	case aboutWholeCapture(f):
		a.Subject = "Capture it again"
	case f.Capture:
		a.Subject = "Fix the schema of " + f.Subject
	case f.Severity == profile.Info:
		a.Subject = "Look at " + f.Subject
	}
	if saving := view.Saving(b.Profile, f); saving != "" {
		a.Text += " " + saving + "."
	}
	return a
}

func aboutWholeCapture(f *profile.Finding) bool { return f.Capture && f.Subject == "capture" }
