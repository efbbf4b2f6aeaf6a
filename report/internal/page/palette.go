package page

import (
	"strconv"

	"repprof/decode/profile"
	"repprof/report/internal/view"
)

// Colours are variables of the style sheet.
const (
	colouredRows       = 8
	rowColours         = 12
	restColour         = "rest"
	overheadColour     = "overhead"
	unattributedColour = "unattributed"
)

// A palette gives each direction's largest rows a colour, which they keep in
// every chart and for every range of time.
type palette map[paletteKey]string

// Buffers, bunches and samples name a row only by its subject.
type paletteKey struct {
	direction profile.Direction
	subject   string
}

func newPalette(p *profile.Profile) palette {
	colours := palette{}
	if p == nil {
		return colours
	}
	for _, d := range view.Directions(p) {
		for i, c := range first(view.Rank(p, d).Rows, colouredRows) {
			if d == profile.Up {
				i = (i + colouredRows) % rowColours // so that the two directions' leaders differ
			}
			colours[paletteKey{d, c.Subject()}] = "row" + strconv.Itoa(i)
		}
	}
	return colours
}

// rankColour is that of the actor or the export at a place in its list.
func rankColour(rank int) string {
	if rank >= colouredRows {
		return restColour
	}
	return "row" + strconv.Itoa(rank)
}

func (p palette) of(d profile.Direction, kind profile.Kind, subject string) string {
	switch kind {
	case profile.KindUnattributed:
		return unattributedColour
	case profile.KindProperty, profile.KindFastArray, profile.KindRPC:
		if colour, ok := p[paletteKey{d, subject}]; ok {
			return colour
		}
		return restColour
	}
	return overheadColour
}

func (p palette) row(k profile.Key) string { return p.of(k.Direction, k.Kind, k.Subject()) }
