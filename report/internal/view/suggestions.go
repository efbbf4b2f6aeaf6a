package view

import (
	"fmt"
	"slices"

	"repprof/decode/profile"
	"repprof/internal/units"
)

// ChangeFile is the name under which a reader is to save a suggestion's change.
const ChangeFile = "change.yaml"

// Suggestions lists the changes that a report leads with.
func Suggestions(p *profile.Profile) []profile.Suggestion {
	const most = 5
	return p.Suggestions[:min(len(p.Suggestions), most)]
}

// SuggestedSaving writes what a change saves, and its share of its direction: "about 1.2 kB/s", "14.9%".
func SuggestedSaving(p *profile.Profile, s profile.Suggestion) (rate, share string) {
	return "about " + units.Rate(p.PerClient(s.SavingBits)), units.Percent(units.Ratio(s.SavingBits, p.Traffic(s.Direction).Bits))
}

// SuggestedTogether says what the changes to the first one's direction come to.
func SuggestedTogether(p *profile.Profile) string {
	list := Suggestions(p)
	sum, n := profile.Suggestion{Direction: list[0].Direction}, 0
	for _, s := range list {
		if s.Direction == sum.Direction {
			sum.SavingBits, n = sum.SavingBits+s.SavingBits, n+1
		}
	}
	rate, share := SuggestedSaving(p, sum)
	text := fmt.Sprintf("%s would save %s, or %s %s.", units.Plural(n, "change"), rate, share, OfWhole(p, sum.Direction))
	if slices.ContainsFunc(p.Evidence.Saturations, func(s profile.Saturation) bool { return !s.Burst }) {
		text += " Updates that the rate limit now holds back will use some of that."
	}
	return text
}

// OfWhole says what a share of one direction is of.
func OfWhole(p *profile.Profile, d profile.Direction) string {
	switch {
	case IsReplay(p):
		return "of the replay"
	case d == profile.Up:
		return "of what a client sends"
	}
	return "of what a client receives"
}

// SuggestedAlone says what a change saves without the others, or "" if that is about the same.
func SuggestedAlone(p *profile.Profile, s profile.Suggestion) string {
	const noticeable = 1.1
	if float64(s.AloneBits) < noticeable*float64(s.SavingBits) {
		return ""
	}
	return units.Rate(p.PerClient(s.AloneBits)) + " without the others"
}

// SuggestionGuess is the guess behind a suggestion's subject.
func SuggestionGuess(all Guesses, s profile.Suggestion) Guess {
	if g := all[s.Subject]; g.Tag != "" || !s.Inferred {
		return g
	}
	return Guess{TagInferred, "Its class is not in the schema, and is read as the known class that fits it best."}
}
