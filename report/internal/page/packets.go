package page

import (
	"cmp"
	"fmt"
	"strings"

	"repprof/decode/profile"
	"repprof/internal/plain"
	"repprof/internal/units"
	"repprof/internal/view"
)

const (
	maxSamples  = 32
	openSamples = 6
	maxParts    = 600 // of one sample
	maxSiblings = 120
)

type packet struct {
	Anchor, Where, Toward, Why string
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
	Bits   int64  `json:"bits"`
	Parts  []part `json:"parts,omitempty"`
}

func packetAnchor(index int) string { return fmt.Sprintf("packet-%d", index+1) }

func (b *builder) packets() (packets []packet, details []packetData) {
	for i, s := range first(b.Samples, maxSamples) {
		packets = append(packets, packet{Anchor: packetAnchor(i), Where: view.Place(b.Profile, s.Place),
			Toward: view.Toward(b.Profile, s.Direction), Why: s.Subject, Bits: s.Bits, Folded: i >= openSamples})
		room := maxParts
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
		made := part{Name: plain.Line(cmp.Or(p.Name, strings.ReplaceAll(p.Kind, "_", " "))), Bits: p.Bits,
			Colour: cmp.Or(rowColour, b.colours.of(d, profile.Kind(p.Kind), p.Name))}
		inherited := made.Colour
		switch {
		case p.Kind == "piece":
			made.Colour, inherited = restColour, ""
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
