package page

import (
	"cmp"
	"fmt"
	"slices"

	"repprof/decode/profile"
	"repprof/internal/units"
	"repprof/report/internal/view"
)

// A tone is a class of the style sheet, which has a sign as well as a colour.
type tone string

const (
	toneOK      tone = "ok"
	toneInfo    tone = "info"
	toneWarning tone = "warning"
	toneError   tone = "error"
)

// The shares of a limit at which findings are raised, and gauges change tone.
const (
	nearShare     = 0.5
	criticalShare = 0.9
)

// joinHeavy: a mean this many times the steady rate would seem to contradict the gauges.
const joinHeavy = 1.25

type verdict struct {
	Tone     tone
	Status   string
	Sentence string
	Facts    []string
	Notice   string
	Budget   string // its summary, where that is not the sentence
	Answers  []answer
	Rates    []gauge
	Limits   []gauge
}

// An answer is one of the three things that a reader wants first.
type answer struct {
	Question, Subject, Text string
	Colour                  string
	Tone                    tone
	Badge                   string
	Link, LinkText          string
}

// A gauge is a figure against its limit.
type gauge struct {
	Name, Note, Figure string
	Share              float64
	Tone               tone
	Colour             string
}

func newGauge(name, note, figure string, share float64) gauge {
	g := gauge{Name: name, Note: note, Figure: figure, Share: share, Tone: toneOK}
	switch {
	case share >= criticalShare:
		g.Tone = toneError
	case share >= nearShare:
		g.Tone = toneWarning
	}
	return g
}

func (b *builder) verdict() verdict {
	v := verdict{Facts: []string{view.Files(b.Source), view.Span(b.DurationSeconds), view.Connections(b.Profile)},
		Rates: b.rateGauges(), Limits: b.limitGauges()}
	if b.replay() {
		v.Facts[2], v.Notice = "replay", view.ReplayNote
	}
	if part := view.Part(b.Source); part != "" {
		v.Facts = append(v.Facts, "only "+part)
	}
	v.Answers = []answer{b.costsMost(), b.aboutToBreak(v.Limits), b.doFirst()}
	v.Tone, v.Status, v.Sentence = b.headline(v.Answers[1].Tone == toneOK)
	return v
}

// gameFault returns the gravest warning or error about the game, or nil.
func (b *builder) gameFault() *profile.Finding {
	for i, f := range b.findings {
		if !f.Capture && f.Severity != profile.Info {
			return &b.findings[i]
		}
	}
	return nil
}

func (b *builder) headline(safe bool) (t tone, status, sentence string) {
	d := view.Directions(b.Profile)[0]
	r := view.RatesOf(b.Profile, d)
	steady := units.Ratio(b.Traffic(d).Bits-b.Traffic(d).JoinBits, b.SteadySeconds)
	traffic := "each client receives " + units.Rate(r.Mean)
	switch {
	case b.replay():
		traffic = "the replay records " + units.Rate(r.Mean)
	case d == profile.Up:
		traffic = "each client sends " + units.Rate(r.Mean)
	case steady > 0 && r.Mean > joinHeavy*steady:
		traffic += " with its join, and " + units.Rate(steady) + " after it"
	case r.Limit > 0:
		traffic += ", " + units.Percent(r.Mean/r.Limit) + " of its limit"
	}
	switch f := b.gameFault(); {
	case view.Unreadable(b.Profile):
		return toneError, "Unreadable", "This traffic cannot be read, so only its total is known: " + traffic + "."
	case f != nil && f.Severity == profile.Error:
		return toneError, "Fix now", faultSentence(f)
	case f != nil:
		return toneWarning, "Needs attention", faultSentence(f)
	case view.Named(b.Profile) < 0:
		return toneInfo, "No game data", "No actor was replicated here, so there is nothing to rank."
	case len(b.findings) > 0 && b.findings[0].Capture:
		return toneWarning, "Partly seen", "No fault shows in what could be read: " + traffic + "."
	case !safe || b.replay():
		return toneOK, "No faults found", "No fault was found: " + traffic + "."
	}
	return toneOK, "Healthy", "Nothing is about to break: " + traffic + "."
}

// faultSentence says what a finding means for the players.
func faultSentence(f *profile.Finding) string {
	format := map[string]string{
		"reliable-overflow":  "Players are being disconnected, because %s overflows the reliable buffer.",
		"reliable-pressure":  "Players risk being disconnected, because %s is filling the reliable buffer.",
		"reliable-spam":      "Players on a poor connection risk being disconnected, because %s is called so often.",
		"reliable-stall":     "Players see updates late, because %s waits behind lost packets.",
		"oversize":           "Players risk losing updates, because %s is nearing the most that the engine will send.",
		"saturation":         "Players see updates late, because %s uses up their bandwidth.",
		"array-shift":        "Bandwidth is being wasted, because %s resends elements that only moved.",
		"unchanged":          "Bandwidth is being wasted, because %s resends items that have not changed.",
		"unmapped-reference": "Players may see things missing, because %s refers to objects that they do not have.",
	}[f.ID]
	if f.ID == "oversize" && f.Value > f.Limit {
		format = "Players will lose updates, because %s can outgrow the most that the engine will send."
	}
	return fmt.Sprintf(cmp.Or(format, "%s needs attention."), f.Subject)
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
	a.Subject, a.Colour = c.Subject(), b.colours.row(c.Key)
	whole := "of what a client receives"
	if b.replay() {
		whole = "of the replay"
	} else if d == profile.Up {
		whole = "of what a client sends"
	}
	a.Text = fmt.Sprintf("%s, or %s %s.", units.Rate(b.PerClient(c.Bits)), units.Percent(units.Ratio(c.Bits, r.Bits)), whole)
	if b.replay() {
		a.Text += fmt.Sprintf(" Values are %s of it; the rest is handles and lengths.", units.Percent(units.Ratio(c.ValueBits, c.Bits)))
	}
	steady := slices.MaxFunc(r.Rows, func(x, y *profile.Cost) int { return cmp.Compare(x.Bits-x.JoinBits, y.Bits-y.JoinBits) })
	if steady != c && b.SteadySeconds > 0 && 2*c.JoinBits > c.Bits {
		a.Text += " It is sent mostly on joining; after that, " + steady.Subject() + " leads."
	}
	if unnamed := view.Sum(r.Unattributed); unnamed > c.Bits {
		a.Text += fmt.Sprintf(" More than that, %s, has no name.", units.Percent(units.Ratio(unnamed, r.Bits)))
	} else if len(r.Overhead) > 0 && r.Overhead[0].Bits > c.Bits {
		a.Text += fmt.Sprintf(" Among the overhead, %s take more: %s.", view.Category(r.Overhead[0].Name), units.Percent(units.Ratio(r.Overhead[0].Bits, r.Bits)))
	}
	return a
}

// breaking has the findings about a limit of the engine, as against waste, and
// the section that shows each. The rest of the page may show nothing of a call rate.
var breaking = map[string]struct{ to, text string }{
	"reliable-overflow": {"#limits", "Limits"}, "reliable-pressure": {"#limits", "Limits"}, "oversize": {"#limits", "Limits"},
	"saturation": {"#timeline", "Timeline"}, "reliable-spam": {"", "The evidence"},
}

func (b *builder) aboutToBreak(gauges []gauge) answer {
	a := answer{Question: "Is anything about to break?", Link: "#limits", LinkText: "Limits"}
	for i, f := range b.findings {
		if link, ok := breaking[f.ID]; ok {
			a.Tone, a.Badge, a.Subject, a.Text = tone(f.Severity), "At risk", f.Subject, f.Message
			a.Link, a.LinkText = cmp.Or(link.to, findingLink(i)), link.text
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
	return a
}

// unseen says why a limit could be near without a gauge showing it, or is empty.
func (b *builder) unseen() string {
	switch g := b.Gaps; {
	case g.UnreadableConnections > 0:
		return units.Plural(g.UnreadableConnections, "connection") + " could not be read."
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
	if f == nil {
		a.Subject, a.Text = "Nothing needs fixing", "To keep it so, make a budget with “repprof budget init”, and check it in CI."
		if view.WorthNaming(b.Profile) {
			a.Subject, a.Link, a.LinkText = "Name the rest of the traffic", "#trust", "What has no name"
			a.Text = units.Percent(b.UnattributedShare()) + " of the game's data has no name. Run “repprof schema check” to see what the schema lacks."
		}
		return a
	}
	index := slices.IndexFunc(b.findings, func(g profile.Finding) bool { return g.ID == f.ID && g.Subject == f.Subject })
	a.Subject, a.Text, a.Link, a.LinkText = "Fix "+f.Subject, f.Advice, findingLink(index), "The evidence"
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

func (b *builder) rateGauges() []gauge {
	r := view.RatesOf(b.Profile, profile.Down)
	if r.Limit == 0 || b.Totals.Down.Bits == 0 {
		return nil
	}
	against := func(name, note string, rate float64) gauge {
		g := newGauge(name, note, units.Rate(rate)+" of "+units.Rate(r.Limit), rate/r.Limit)
		if g.Tone == toneError {
			g.Tone = toneWarning // the engine holds a client to its rate, and does not drop it
		}
		return g
	}
	if !r.Steady {
		return []gauge{against("Mean client", "none stayed past the warm-up", r.Mean)}
	}
	second := r.WorstSecond
	return []gauge{
		against("Typical client", "the median", r.Typical),
		against("Worst client", r.WorstClient.Connection, float64(r.WorstClient.Value)),
		against("Worst second", view.When(b.Profile, second.Place), float64(second.Value)),
	}
}

func (b *builder) limitGauges() (gauges []gauge) {
	if view.Unreadable(b.Profile) {
		return nil // the few bunches before encryption began say nothing of the game
	}
	if limit := b.Limits.ReliableBuffer; len(b.Buffers) > 0 && limit > 0 {
		deepest := b.Buffers[0]
		gauges = append(gauges, newGauge("Fullest reliable buffer", view.When(b.Profile, deepest.Place),
			units.Count(deepest.Depth)+" of "+units.Count(limit)+" bunches", units.Ratio(deepest.Depth, limit)))
	}
	if len(b.Bunches) > 0 && b.Limits.MaxBunchBytes > 0 {
		largest := b.Bunches[0]
		gauges = append(gauges, b.bunchGauge("Largest update", view.When(b.Profile, largest.Place), largest.Bits))
	}
	var most profile.Figure
	for _, c := range b.Costs {
		if c.FastArray != nil && c.FastArray.MaxChanges.Value > most.Value {
			most = c.FastArray.MaxChanges
		}
	}
	if limit := b.Limits.FastArrayChanges; most.Value > 0 && limit > 0 {
		gauges = append(gauges, newGauge("Most fast-array changes", view.When(b.Profile, most.Place),
			units.Count(most.Value)+" of "+units.Count(limit)+" items", units.Ratio(most.Value, limit)))
	}
	return gauges
}

func (b *builder) bunchGauge(name, note string, bits int64) gauge {
	limit := b.Limits.MaxBunchBytes
	return newGauge(name, note, units.Size(bits)+" of "+units.Bytes(limit), units.Ratio(bits, limit)/8)
}
