package report

import (
	"fmt"
	"slices"
	"strings"

	"repprof/decode/profile"
	"repprof/internal/screen"
	"repprof/report/internal/view"
)

// suggestions lists the changes that would save most.
func (t *terminal) suggestions() {
	list := view.Suggestions(t.p)
	if len(list) == 0 {
		return
	}
	t.Say(screen.Strong, view.SuggestedTogether(t.p))
	for _, s := range list {
		rate, share := view.SuggestedSaving(t.p, s)
		if s.Direction != list[0].Direction {
			rate += " " + view.Toward(t.p, s.Direction)
		}
		if alone := view.SuggestedAlone(t.p, s); alone != "" {
			rate += " (" + alone + ")"
		}
		t.Hang(screen.Good, share, labelWidth, screen.Strong, view.Subject(t.marked(s.Subject, view.SuggestionGuess(t.guesses, s)), s.Source)+"  saves "+rate)
		t.Hang(screen.Plain, "", labelWidth, screen.Plain, s.Action)
		t.Hang(screen.Plain, "", labelWidth, screen.Faint, s.Tradeoff)
		t.toCopy("code", s.Code)
		t.toCopy("whatif", s.Change)
	}
	if slices.ContainsFunc(list, func(s profile.Suggestion) bool { return s.Change != "" }) {
		t.Command("To price one, save its whatif text as "+view.ChangeFile+":", t.command("whatif", "--change", view.ChangeFile))
	}
	t.Gap()
}

// toCopy writes lines that must stay whole, under a suggestion.
func (t *terminal) toCopy(label, text string) {
	for line := range strings.Lines(text) {
		t.Command(fmt.Sprintf("%*s%-7s", labelWidth, "", label), strings.TrimRight(line, "\r\n"))
		label = ""
	}
}
