package page

import (
	"cmp"
	"fmt"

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
	// Culprit is the name in the sentence, if it has one.
	Culprit string
	// Aside is a fault in the game, where the sentence is a check's or a diff's.
	Aside     string
	AsideTone tone
	Answers   []answer
	Rates     []gauge
	Limits    []gauge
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
	if f := b.gameFault(); f != nil && !view.Unreadable(b.Profile) {
		v.Culprit = f.Subject
	}
	return v
}

// giveWay puts a check's or a diff's result in the headline.
func (v *verdict) giveWay(t tone, status, sentence string) {
	if v.Culprit != "" {
		v.Aside, v.AsideTone = v.Sentence, v.Tone
	}
	v.Tone, v.Status, v.Sentence = t, status, sentence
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
	case !safe || b.replay() || view.IsIris(b.Profile):
		return toneOK, "No faults found", "No fault was found: " + traffic + "."
	}
	return toneOK, "Healthy", "Nothing is about to break: " + traffic + "."
}

// faultSentence says what a finding means for the players.
func faultSentence(f *profile.Finding) string {
	format := map[string]string{
		"reliable-overflow":  "Players are being disconnected, because %s overflows the reliable buffer.",
		"reliable-pressure":  "Players risk being disconnected, because %s is filling the reliable buffer.",
		"reliable-spam":      "Players who lose a packet see updates late, because %s is reliable and called so often.",
		"reliable-stall":     "Players see updates late, because %s waits behind lost packets.",
		"silent-client":      "A connection stalled, because the %s stopped sending.",
		"resynchronising":    "Players see the game freeze, because the %s discards packets until its acks get through.",
		"repeated-rpc":       "Bandwidth is being wasted, because %s is called again with the same arguments.",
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
