package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"repprof/decode/profile"
	"repprof/internal/safetext"
	"repprof/internal/units"
	"repprof/report/internal/view"
)

const (
	maxSamples  = 32
	openSamples = 6
	maxParts    = 600 // of one sample
	maxSiblings = 120
)

type packet struct {
	Anchor, Where, Toward, Why string
	Place                      *place
	Bits                       int64
	Folded                     bool
}

type packetData struct {
	Parts  []part `json:"parts"`
	Joined []part `json:"joined,omitempty"`
}

type part struct {
	Name   string `json:"name"`
	Colour string `json:"colour"`
	Guess  int    `json:"guess,omitempty"`
	Bits   int64  `json:"bits"`
	Parts  []part `json:"parts,omitempty"`
}

func packetAnchor(index int) string { return fmt.Sprintf("packet-%d", index+1) }

// samplesOf lists each sampled packet once, those that are a finding's evidence
// first and in the findings' order. For each finding it gives an index, or -1.
func samplesOf(p *profile.Profile, findings []profile.Finding) (samples []profile.Sample, evidence []int) {
	add := func(s profile.Sample) int {
		i := slices.IndexFunc(samples, func(have profile.Sample) bool { return have.Place == s.Place })
		if i < 0 {
			i, samples = len(samples), append(samples, s)
		}
		return i
	}
	kept := first(p.Samples, maxSamples)
	for _, f := range findings {
		i := slices.IndexFunc(kept, func(s profile.Sample) bool { return s.Place == f.Place })
		if i < 0 {
			i = slices.IndexFunc(kept, func(s profile.Sample) bool { return s.Subject == f.Subject })
		}
		if i >= 0 {
			i = add(kept[i])
		}
		evidence = append(evidence, i)
	}
	for _, s := range kept {
		add(s)
	}
	return samples, evidence
}

// why says what a sample was kept for.
func (b *builder) why(sample int) string {
	var ids []string
	for i, f := range b.findings {
		if b.evidence[i] == sample && !slices.Contains(ids, f.ID) {
			ids = append(ids, f.ID)
		}
	}
	if len(ids) > 0 {
		return "evidence for " + strings.Join(ids, ", ")
	}
	if subject := b.samples[sample].Subject; subject != "" {
		return "shows " + subject + b.guesses[subject].Mark()
	}
	return "among the largest"
}

func (b *builder) packets() (packets []packet, details []packetData) {
	for i, s := range b.samples {
		packets = append(packets, packet{Anchor: packetAnchor(i), Where: view.Place(b.Profile, s.Place),
			Toward: view.Toward(b.Profile, s.Direction), Why: b.why(i), Place: placeOf(s.Place, s.Direction), Bits: s.Bits, Folded: i >= openSamples})
		room := b.cap(maxParts)
		details = append(details, packetData{b.parts(s.Parts, s.Direction, "", &room), b.parts(s.Joined, s.Direction, "", &room)})
	}
	return packets, details
}

// parts converts one level. Below a row, all has the row's colour.
func (b *builder) parts(list []profile.Part, d profile.Direction, rowColour string, room *int) []part {
	parts := []part{}
	shown := first(list, maxSiblings)
	*room -= len(shown)
	for _, p := range shown {
		made := part{Name: safetext.Line(cmp.Or(rowName(profile.Kind(p.Kind), p.Name), strings.ReplaceAll(p.Kind, "_", " "))), Bits: p.Bits,
			Guess: b.guessID(b.guesses[p.Name]), Colour: cmp.Or(rowColour, b.colours.of(d, profile.Kind(p.Kind), p.Name))}
		inherited := made.Colour
		switch {
		case p.Kind == "piece":
			made.Name, made.Colour, inherited = "piece of a split bunch", restColour, ""
		case p.Kind == "bunch" || p.Kind == "block":
			made.Colour, inherited = "sunk", ""
		case made.Colour == overheadColour:
			inherited = ""
		}
		if len(p.Parts) > 0 && *room > 0 {
			made.Parts = b.parts(p.Parts, d, inherited, room)
		}
		parts = append(parts, made)
	}
	if rest := list[len(shown):]; len(rest) > 0 {
		more := part{Name: units.Count(len(rest)) + " more", Colour: cmp.Or(rowColour, restColour)}
		for _, p := range rest {
			more.Bits += p.Bits
		}
		parts = append(parts, more)
	}
	return parts
}
