package page

import (
	"fmt"

	"repprof/decode/profile"
	"repprof/internal/safetext"
	"repprof/report/internal/view"
)

const (
	maxFindings = 300
	// openFindings are shown at once, and so is every error.
	openFindings = 5
)

type finding struct {
	profile.Finding
	Anchor, Name, Declared, Where, Saving, Command string
	Sample, Moment                                 string // links to the packet, and to its client and time
	Folded                                         bool
}

func (b *builder) findingLink(index int) string {
	if index >= b.cap(maxFindings) {
		return "#findings"
	}
	return fmt.Sprintf("#finding-%d", index+1)
}

func (b *builder) findingCards() (cards []finding, more int) {
	for i, f := range first(b.findings, b.cap(maxFindings)) {
		card := finding{Finding: f, Anchor: b.findingLink(i)[1:], Moment: b.momentLink(f.Place, f.Direction), Name: f.Subject, Declared: safetext.Relative(f.Source),
			Where: view.Place(b.Profile, f.Place), Saving: view.Saving(b.Profile, &f),
			Folded: i >= openFindings && f.Severity != profile.Error}
		if aboutWholeCapture(&f) {
			card.Name = "The capture"
		}
		if len(f.Dump) > 0 {
			card.Command = view.Command(b.Profile, nil, "dump", f.Dump...)
		}
		if sample := b.evidence[i]; sample >= 0 {
			card.Sample = "#" + packetAnchor(sample)
		}
		cards = append(cards, card)
	}
	return cards, len(b.findings) - len(cards)
}
