package page

import (
	"fmt"
	"slices"

	"repprof/decode/profile"
	"repprof/internal/view"
)

const (
	maxFindings = 300
	// openFindings are shown at once, and so is every error.
	openFindings = 5
)

type finding struct {
	profile.Finding
	Anchor, Name, Declared, Where, Saving, Command string
	Sample                                         string // a link to the packet
	Folded                                         bool
}

func findingLink(index int) string {
	if index >= maxFindings {
		return "#findings"
	}
	return fmt.Sprintf("#finding-%d", index+1)
}

func (b *builder) findingCards() (cards []finding, more int) {
	for i, f := range first(b.findings, maxFindings) {
		card := finding{Finding: f, Anchor: findingLink(i)[1:], Name: f.Subject, Declared: view.Relative(f.Source),
			Where: view.Place(b.Profile, f.Place), Saving: view.Saving(b.Profile, &f),
			Folded: i >= openFindings && f.Severity != profile.Error}
		if aboutWholeCapture(&f) {
			card.Name = "The capture"
		}
		if len(f.Dump) > 0 {
			card.Command = view.Command(b.Profile, nil, "dump", f.Dump...)
		}
		if sample := b.sampleOf(&f); sample >= 0 {
			card.Sample = "#" + packetAnchor(sample)
		}
		cards = append(cards, card)
	}
	return cards, len(b.findings) - len(cards)
}

// sampleOf finds a finding's own packet among the samples, else one of its
// subject, else -1.
func (b *builder) sampleOf(f *profile.Finding) int {
	samples := first(b.Samples, maxSamples)
	if i := slices.IndexFunc(samples, func(s profile.Sample) bool { return s.Place == f.Place }); i >= 0 {
		return i
	}
	return slices.IndexFunc(samples, func(s profile.Sample) bool { return s.Subject == f.Subject })
}
