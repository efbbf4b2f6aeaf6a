package page

import (
	"repprof/budget"
	"repprof/internal/safetext"
	"repprof/internal/units"
	"repprof/report/internal/view"
)

const (
	maxResults = 2000
	openPasses = 12
)

type budgets struct {
	Checked        string
	Faults, Passes []result
	More           int
}

type result struct {
	budget.Result
	Tone                     tone
	Name, Declared, Headroom string
	Moment                   string // a link to its client and time
	Blame                    []gauge
	Details                  []string
	Used                     float64 // below 0 where there is no figure
	Folded                   bool
}

var statuses = map[budget.Status]struct {
	tone tone
	text string
}{
	budget.Failed: {toneError, "Check failed"}, budget.Unsure: {toneWarning, "Check incomplete"},
	budget.Warned: {toneWarning, "Check passed, with warnings"}, budget.Passed: {toneOK, "Check passed"},
	budget.Skipped: {toneInfo, "Skipped"},
}

// addVerdict adds the budgets, and makes them the page's verdict.
func (s *sections) addVerdict(v *budget.Verdict, page *builder) {
	convert := func(list []budget.Result) (results []result) {
		for i, r := range first(list, page.cap(maxResults)) {
			results = append(results, result{Result: r, Tone: statuses[r.Status].tone, Name: view.Judged(r), Declared: safetext.Relative(r.Source),
				Headroom: view.Headroom(r), Details: view.Details(v, r), Blame: blame(r), Used: view.Used(r), Folded: i >= openPasses})
			if page.Profile != nil {
				results[i].Moment = page.momentLink(r.Place, r.Direction)
			}
		}
		return results
	}
	faults, passes := view.Results(v)
	b := &budgets{Checked: view.Checked(v), Faults: convert(faults), Passes: convert(passes)}
	b.More = len(v.Results) - len(b.Faults) - len(b.Passes)
	s.Budgets = b

	top := &s.Verdict
	if s.Profile != nil {
		top.budgetFirst(b.Faults)
	} else {
		top.Facts = []string{capital(b.Checked)}
	}
	top.giveWay(statuses[v.Status].tone, statuses[v.Status].text, v.Summary)
}

// blame draws each member against the heaviest.
func blame(r budget.Result) (gauges []gauge) {
	heaviest := 0.0
	for _, m := range r.Members {
		heaviest = max(heaviest, m.Value)
	}
	for _, m := range r.Members {
		gauges = append(gauges, gauge{Name: m.Name, Note: safetext.Relative(m.Source), Figure: m.Text, Share: units.Ratio(m.Value, heaviest)})
	}
	return gauges
}

// budgetFirst makes a failed check the first thing to do, unless the game has an error.
func (v *verdict) budgetFirst(faults []result) {
	a := &v.Answers[len(v.Answers)-1]
	switch {
	case len(faults) == 0 && a.Link == "":
		a.Text = "There are no findings, and every check passes."
	case len(faults) == 0, v.Tone == toneError, faults[0].Status == budget.Warned && a.Link != "":
	case faults[0].Status == budget.Unsure:
		*a = answer{Question: a.Question, Subject: "Let the check see " + faults[0].Name, Text: faults[0].Message, Link: "#budgets", LinkText: "The check"}
	default:
		*a = answer{Question: a.Question, Subject: "Bring " + faults[0].Name + " within budget", Text: faults[0].Message, Link: "#budgets", LinkText: "The check"}
		if blame := view.Blame(faults[0].Result); len(blame) > 0 {
			a.Text = "Most to blame is " + blame[0] + "."
		}
	}
}
