package report

import (
	"io"
	"strings"

	"repprof/budget"
	"repprof/internal/screen"
	"repprof/internal/units"
	"repprof/report/internal/view"
)

const blameHeading = "Most to blame:"

var statusTones = map[budget.Status]screen.Tone{
	budget.Failed: screen.Bad, budget.Unsure: screen.Warn, budget.Warned: screen.Warn, budget.Passed: screen.Good,
}

// WriteCheckText writes a verdict's terminal view: every fault in full, the
// passes with the least headroom, and last the verdict, where a log ends.
func WriteCheckText(w io.Writer, v *budget.Verdict, o TextOptions) error {
	s := screen.For(w)
	s.Say(screen.Strong, "Checked "+view.Checked(v))
	if view.OfReplay(v) {
		s.Say(screen.Note, view.ReplayNote)
	}
	faults, passes := view.Results(v)
	for _, r := range faults {
		s.Gap()
		s.Hang(statusTones[r.Status], string(r.Status), labelWidth, screen.Strong, r.Check+"  "+view.Subject(view.Judged(r), r.Source))
		s.Hang(screen.Plain, "", labelWidth, screen.Plain, r.Message)
		for _, line := range view.Details(v, r) {
			s.Hang(screen.Faint, "", labelWidth, screen.Faint, line)
		}
		for i, line := range view.Blame(r) {
			if i == 0 {
				s.Hang(screen.Plain, "", labelWidth, screen.Plain, blameHeading)
			}
			s.Hang(screen.Plain, "", labelWidth+2, screen.Plain, line)
		}
	}
	s.Gap()
	if g := passGrid(passes, o.Top); len(g.rows) > 0 {
		s.Table(g.columns, g.rows)
	}
	s.Gap()
	s.Say(statusTones[v.Status], v.Summary)
	return s.Flush(w)
}

// WriteCheckMarkdown writes a verdict as a comment for a pull request.
func WriteCheckMarkdown(w io.Writer, v *budget.Verdict) error {
	var m markdown
	m.heading("repprof: " + escape(v.Summary))
	m.paragraph("Checked " + escape(view.Checked(v)) + ".")
	if view.OfReplay(v) {
		m.paragraph("> " + escape(view.ReplayNote))
	}
	faults, passes := view.Results(v)
	shown, rest := split(faults, markdownRows)
	for _, r := range shown {
		m.item(strong(string(r.Status)+": "+view.Subject(view.Judged(r), r.Source)) + ", " + escape(r.Check+". "+r.Message))
		for _, line := range view.Details(v, r) {
			m.subItem(escape(line))
		}
		if blame := view.Blame(r); len(blame) > 0 {
			m.subItem(escape(blameHeading + " " + strings.Join(blame, "; ")))
		}
	}
	m.more(len(rest))
	if len(passes) > 0 {
		m.paragraph("<details><summary>" + units.Plural(len(passes), "check") + " within budget, least headroom first</summary>")
		m.table(passGrid(passes, markdownRows))
		m.paragraph("</details>")
	}
	return m.flush(w)
}

func passGrid(passes []budget.Result, top int) grid {
	g := grid{columns: []screen.Column{{Title: "Within budget"}, {Title: "check", Left: true},
		{Title: "figure"}, {Title: "limit"}, {Title: "headroom", Spare: true}}}
	shown, rest := split(passes, top)
	for _, r := range shown {
		figure := r.ValueText
		if r.Status == budget.Skipped {
			figure = units.None
		}
		g.rows = append(g.rows, screen.Row{Cells: []string{view.Judged(r), r.Check, figure, r.LimitText, view.Headroom(r)}})
	}
	if len(rest) > 0 {
		g.rows = append(g.rows, screen.Row{Tone: screen.Faint, Cells: []string{units.Plural(len(rest), "other")}})
	}
	return g
}
