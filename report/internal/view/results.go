package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"repprof/budget"
	"repprof/decode/profile"
	"repprof/internal/safetext"
	"repprof/internal/units"
)

// OfReplay reports whether a verdict is on an Unreal replay.
func OfReplay(v *budget.Verdict) bool {
	return v.Source != nil && v.Source.Kind == profile.SourceReplay
}

// Checked says what was held against what: "match.pcap against budget.yaml".
func Checked(v *budget.Verdict) string {
	text := "the schema"
	if v.Source != nil {
		text = Files(*v.Source)
	}
	text += " against " + cmp.Or(safetext.Relative(v.Budget), "the budget")
	if v.Baseline != nil {
		text += ", with the baseline " + Files(*v.Baseline)
	}
	return text
}

// Results parts a verdict's results into those that need a reader, worst first,
// and the rest, with the least headroom first.
func Results(v *budget.Verdict) (faults, rest []budget.Result) {
	for _, r := range v.Results {
		if r.Status == budget.Passed || r.Status == budget.Skipped {
			rest = append(rest, r)
		} else {
			faults = append(faults, r)
		}
	}
	slices.SortStableFunc(rest, func(a, b budget.Result) int { return cmp.Compare(Used(b), Used(a)) })
	return faults, rest
}

// Used is the share of its limit that a result takes, or -1 if it has no figure.
func Used(r budget.Result) float64 {
	if r.Unit == "" || r.Limit <= 0 {
		return -1
	}
	return r.Value / r.Limit
}

// Headroom says how far a result is from its limit: "12.0% left", "8.5% over".
func Headroom(r budget.Result) string {
	switch used := Used(r); {
	case r.Status == budget.Skipped:
		return "skipped"
	case r.Unit == "" || r.Limit <= 0:
		return ""
	case used > 1:
		return units.Percent(used-1) + " over"
	default:
		return units.Percent(1-max(used, 0)) + " left"
	}
}

// Judged names a result's subject, and its direction if that is to the server.
func Judged(r budget.Result) string {
	if r.Direction == profile.Up {
		return r.Subject + ", to server"
	}
	return r.Subject
}

// Rule names the rule behind a result: "struct: Inventory* (budget.yaml:7)".
func Rule(v *budget.Verdict, r budget.Result) string {
	rule := cmp.Or(r.Rule, r.Check)
	if r.Line == 0 {
		return r.Rule
	}
	return fmt.Sprintf("%s (%s:%d)", rule, cmp.Or(safetext.Relative(v.Budget), "budget"), r.Line)
}

// Details are the lines that explain a result below its message: the rule and the
// worst packet.
func Details(v *budget.Verdict, r budget.Result) (lines []string) {
	if rule := Rule(v, r); rule != "" {
		lines = append(lines, "Rule: "+rule)
	}
	var of *profile.Profile
	if v.Source != nil {
		of = &profile.Profile{Source: *v.Source}
	}
	if place := Place(of, r.Place); place != "" {
		lines = append(lines, "Worst: "+place)
	}
	return lines
}

// Blame lists the members that grew or weigh most, the one most to blame first.
func Blame(r budget.Result) (lines []string) {
	for _, m := range r.Members {
		lines = append(lines, Subject(m.Name, m.Source)+": "+m.Text)
	}
	return lines
}

// SplitSource parts "file:line". The line is empty if there is none.
func SplitSource(source string) (file, line string) {
	i := strings.LastIndexByte(source, ':')
	if i < 0 || strings.Trim(source[i+1:], "0123456789") != "" {
		return source, ""
	}
	return source[:i], source[i+1:]
}
