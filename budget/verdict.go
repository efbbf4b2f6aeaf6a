package budget

import (
	"encoding/json"
	"io"

	"repprof/decode/profile"
)

// The format and version that a verdict's JSON states.
const (
	VerdictFormat  = "repprof.verdict"
	VerdictVersion = 1
)

// A Status is the outcome of one check, or of all of them.
type Status string

// The statuses, worst first.
const (
	Failed  Status = "fail"    // a limit is broken
	Unsure  Status = "unsure"  // the gate could not look, or cannot vouch for what it saw
	Warned  Status = "warning" // a limit of severity warning is broken
	Passed  Status = "pass"
	Skipped Status = "skipped" // the rule matches nothing, and has allow_missing
)

// A Verdict is what a budget makes of a profile, or of a schema alone.
type Verdict struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	// Status is the worst of the results', and is never Skipped.
	Status Status `json:"status"`
	// Summary is one sentence: "Over budget: 2 of 14 checks failed."
	Summary string `json:"summary"`
	// Budget is the budget file: its path as given if that is relative, or else its base name.
	Budget string `json:"budget"`
	// Source is nil if a schema was checked alone, and Baseline if none was given.
	Source   *profile.Source `json:"source,omitempty"`
	Baseline *profile.Source `json:"baseline,omitempty"`
	// Results has the worst status first, and is otherwise in the budget's order.
	Results []Result `json:"results"`
}

// A Result is one limit held against one subject.
type Result struct {
	Status Status `json:"status"`
	// Rule is the rule's selector, as in "struct: Inventory*". It is empty for a
	// check of the whole input. Line is in the budget file, or 0 if none applies.
	Rule string `json:"rule,omitempty"`
	Line int    `json:"line,omitempty"`
	// Check is the budget's key: "max_size", "fail_on", "max_growth of max_size".
	// It is "capture" or "baseline" for a doubt about those.
	Check string `json:"check"`
	// Subject is what was judged: "InventoryItem", "Class.Field", "c3", "capture".
	Subject   string            `json:"subject"`
	Direction profile.Direction `json:"direction,omitempty"`

	// Unit is "bits", "bits/s", "calls/s", "bunches", "%", or a finding's own. It
	// is empty if there is no figure. ValueText and LimitText are for people, and
	// differ whenever the figures do.
	Value     float64 `json:"value"`
	Limit     float64 `json:"limit"`
	Unit      string  `json:"unit,omitempty"`
	ValueText string  `json:"value_text,omitempty"`
	LimitText string  `json:"limit_text,omitempty"`
	// Baseline is the same figure in the baseline, if it has one.
	Baseline *float64 `json:"baseline,omitempty"`

	// Message is whole sentences, with the figure and the limit or else the reason.
	// It does not repeat the subject, the place or the members.
	Message string `json:"message"`
	// Place is the worst packet. It may be zero, or name a connection alone.
	Place profile.Place `json:"place,omitzero"`
	// Source is the file:line of the game's code to look at: that of the member
	// most to blame, or else the subject's.
	Source string `json:"source,omitempty"`
	// Members are those that grew or weigh most, the one most to blame first. Only
	// a broken limit has them.
	Members []Member `json:"members,omitempty"`
}

// A Member is a part of a Result's subject: a member, a parameter or a row.
type Member struct {
	Name string `json:"name"`
	// Value is in Unit, which need not be the result's.
	Value float64 `json:"value"`
	Unit  string  `json:"unit"`
	// Baseline is nil without a baseline, and 0 for a member that is new.
	Baseline *float64 `json:"baseline,omitempty"`
	// Text says all that for people: "40 bits", "72 bits, was 40", "40 bits, new".
	Text   string `json:"text"`
	Source string `json:"source,omitempty"` // file:line
}

// ExitCode is 0 within budget, 1 over it, and 2 if the gate cannot vouch.
func (v *Verdict) ExitCode() int {
	switch v.Status {
	case Failed:
		return 1
	case Unsure:
		return 2
	}
	return 0
}

// Count returns how many results have that status.
func (v *Verdict) Count(s Status) int {
	n := 0
	for i := range v.Results {
		if v.Results[i].Status == s {
			n++
		}
	}
	return n
}

// WriteJSON writes the verdict. Equal input gives equal bytes.
func (v *Verdict) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}
