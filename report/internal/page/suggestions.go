package page

import (
	"net/url"
	"slices"

	"repprof/decode/profile"
	"repprof/internal/safetext"
	"repprof/internal/units"
	"repprof/report/internal/view"
)

const maxSuggestionParts = 8

type suggestions struct {
	Together, Command, File string
	List                    []suggestion
}

type suggestion struct {
	profile.Suggestion
	Guess                                view.Guess
	Rate, Share, Toward, Alone, Declared string
	Link                                 string // to its subject in a table
	Pieces                               []gauge
}

func (b *builder) suggestions() *suggestions {
	list := view.Suggestions(b.Profile)
	if len(list) == 0 {
		return nil
	}
	all := &suggestions{Together: view.SuggestedTogether(b.Profile), File: view.ChangeFile,
		Command: view.Command(b.Profile, nil, "whatif", "--change", view.ChangeFile)}
	for _, s := range list {
		card := suggestion{Suggestion: s, Guess: view.SuggestionGuess(b.guesses, s), Alone: view.SuggestedAlone(b.Profile, s),
			Declared: safetext.Relative(s.Source), Link: b.subjectLink(s.Subject, s.Direction)}
		card.Rate, card.Share = view.SuggestedSaving(b.Profile, s)
		if s.Direction != list[0].Direction {
			card.Toward = view.Toward(b.Profile, s.Direction)
		}
		parts := slices.Clone(first(s.Parts, maxSuggestionParts))
		if left := s.SavingBits - view.SumShares(parts); left > 0 && len(parts) > 0 {
			parts = append(parts, profile.Share{Name: "(the rest)", Bits: left})
		}
		for _, part := range parts {
			card.Pieces = append(card.Pieces, gauge{Name: view.Category(part.Name), Figure: units.Rate(b.PerClient(part.Bits)),
				Share: units.Ratio(part.Bits, s.SavingBits), Colour: restColour})
		}
		all.List = append(all.List, card)
	}
	return all
}

// subjectLink is the address of a search for a subject, in the table that has it. It is empty if none does.
func (b *builder) subjectLink(subject string, d profile.Direction) string {
	query := "q=" + url.QueryEscape(safetext.Line(subject))
	if d == profile.Up {
		query += "&dir=up"
	}
	holds := func(name string) bool {
		return name != "" && (subject == name || len(subject) > len(name) && subject[:len(name)+1] == name+".")
	}
	switch {
	case slices.ContainsFunc(b.Costs, func(c profile.Cost) bool { return holds(c.Subject()) || subject == c.Class+"."+c.Property }):
		return "#costs?" + query
	case slices.ContainsFunc(b.Structs, func(s profile.Struct) bool { return holds(s.Name) }):
		return "#costs?by=struct&" + query
	case slices.ContainsFunc(b.Actors, func(a profile.Actor) bool { return a.Class == subject }):
		return "#actors?" + query
	case slices.ContainsFunc(b.Exports, func(e profile.Export) bool { return e.Path == subject }):
		return "#exports?" + query
	}
	return ""
}
