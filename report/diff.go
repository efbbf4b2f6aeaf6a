package report

import (
	"io"
	"slices"

	"repprof/decode/profile"
	"repprof/internal/screen"
	"repprof/internal/units"
	"repprof/report/internal/view"
)

// A grid is a table that the terminal and Markdown both show.
type grid struct {
	columns []screen.Column
	rows    []screen.Row
}

// WriteDiffText writes a diff's terminal view.
func WriteDiffText(w io.Writer, d *profile.Diff, o TextOptions) error {
	s := screen.For(w)
	s.Hang(screen.Faint, "old", 5, screen.Plain, view.Side(d.Old))
	s.Hang(screen.Faint, "new", 5, screen.Plain, view.Side(d.New))
	s.Gap()
	s.Say(screen.Strong, view.DiffSentence(d))
	for _, note := range view.DiffBasis(d) {
		s.Say(screen.Plain, note)
	}
	s.Gap()
	for _, f := range d.Raised {
		s.Hang(severityTones[f.Severity], "raised", labelWidth, screen.Strong,
			f.ID+"  "+view.Subject(f.Subject, f.Source)+"  "+string(f.Severity))
		s.Hang(screen.Plain, "", labelWidth, screen.Plain, f.Message)
		s.Hang(screen.Plain, "", labelWidth, screen.Faint, f.Advice)
	}
	for _, f := range d.Cured {
		s.Hang(screen.Good, "fixed", labelWidth, screen.Plain, f.ID+"  "+view.Subject(f.Subject, f.Source))
	}
	for _, g := range diffGrids(d, o.Top) {
		s.Gap()
		s.Table(g.columns, g.rows)
	}
	s.Gap()
	for _, c := range memberChanges(d) {
		s.Say(screen.Plain, "In one send of "+view.ChangeName(c)+": "+view.MemberChanges(c))
	}
	return s.Flush(w)
}

// WriteDiffMarkdown writes a diff as a comment for a pull request.
func WriteDiffMarkdown(w io.Writer, d *profile.Diff) error {
	var m markdown
	m.heading("repprof diff")
	m.paragraph(strong(view.DiffSentence(d)))
	m.item("Old: " + escape(view.Side(d.Old)))
	m.item("New: " + escape(view.Side(d.New)))
	for _, note := range view.DiffBasis(d) {
		m.item(escape(note))
	}
	m.gap()
	for _, f := range d.Raised[:min(len(d.Raised), markdownRows)] {
		m.item(strong("Raised, "+string(f.Severity)+":") + " " +
			escape(f.ID+" in "+view.Subject(f.Subject, f.Source)+". "+f.Message+" "+f.Advice))
	}
	m.more(len(d.Raised) - markdownRows)
	for _, f := range d.Cured[:min(len(d.Cured), markdownRows)] {
		m.item(strong("Fixed:") + " " + escape(f.ID+" in "+view.Subject(f.Subject, f.Source)))
	}
	m.more(len(d.Cured) - markdownRows)
	for _, g := range diffGrids(d, markdownRows) {
		m.table(g)
	}
	for _, c := range memberChanges(d) {
		m.item(escape("In one send of " + view.ChangeName(c) + ": " + view.MemberChanges(c)))
	}
	return m.flush(w)
}

// diffGrids lays out the totals, then whichever parts and joins changed.
func diffGrids(d *profile.Diff, top int) []grid {
	totals := grid{columns: []screen.Column{{Title: "kB/s"}, {Title: "old"}, {Title: "new"}, {Title: "change"}, {Title: "%"},
		{Title: "old join", Spare: true}, {Title: "new join", Spare: true}}}
	var parts []grid
	for _, c := range view.Totals(d) {
		toward := view.DiffToward(d, c.Direction)
		totals.rows = append(totals.rows, screen.Row{Cells: []string{toward, units.KB(c.Old.Bits), units.KB(c.New.Bits),
			view.Delta(c.Delta), view.Growth(c.Old.Bits, c.New.Bits), view.JoinSize(d.Old, c.Old), view.JoinSize(d.New, c.New)}})
		for _, list := range view.ChangeLists(d, c.Direction) {
			parts = append(parts, changeGrid(list.Title+", kB/s", list.Changes, top))
		}
	}
	grids := []grid{totals}
	for _, g := range append(parts, valueGrid(d, top), joinGrid(d, top)) {
		if len(g.rows) > 0 {
			grids = append(grids, g)
		}
	}
	return grids
}

func changeGrid(title string, changes []profile.Change, top int) grid {
	g := grid{columns: []screen.Column{{Title: title}, {Title: "change"}, {Title: "size"}, {Title: "frequency"},
		{Title: "instances"}, {Title: "old", Spare: true}, {Title: "new", Spare: true}}}
	// A category has no sends or instances of its own to split a change among.
	unsplit := len(changes) > 0 && changes[0].Kind == profile.KindCategory
	if unsplit {
		g.columns = slices.Delete(g.columns, 2, 5)
	}
	add := func(tone screen.Tone, name string, c profile.Change) {
		cells := []string{name, view.Delta(c.Delta), view.Delta(c.BySize),
			view.Delta(c.ByFrequency), view.Delta(c.ByInstances), units.KB(c.Old.Bits), units.KB(c.New.Bits)}
		if unsplit {
			cells = slices.Delete(cells, 2, 5)
		}
		g.rows = append(g.rows, screen.Row{Tone: tone, Cells: cells})
	}
	shown, rest := split(changes, top)
	for _, c := range shown {
		add(screen.Plain, view.ChangeName(c), c)
	}
	if len(rest) > 0 {
		add(screen.Faint, units.Plural(len(rest), "other"), view.SumChanges(rest))
	}
	return g
}

// valueGrid keeps value bits apart from a replay's own handles and lengths.
func valueGrid(d *profile.Diff, top int) grid {
	g := grid{columns: []screen.Column{{Title: "Bits of one send, value + framing"}, {Title: "old"}, {Title: "new"}}}
	shown, _ := split(view.Changed(d.Rows, profile.Down), top)
	for _, c := range shown {
		before, after := view.ValueAndFraming(c.Old), view.ValueAndFraming(c.New)
		if view.DiffOfReplay(d) && before+after != "" {
			g.rows = append(g.rows, screen.Row{Cells: []string{view.Name(c.Key), before, after}})
		}
	}
	return g
}

func joinGrid(d *profile.Diff, top int) grid {
	g := grid{columns: []screen.Column{{Title: "At each join"}, {Title: "change"}, {Title: "old"}, {Title: "new"}}}
	shown, _ := split(view.JoinChanged(d), top)
	for _, c := range shown {
		name := view.ChangeName(c)
		if c.Direction == profile.Up {
			name += ", to server"
		}
		g.rows = append(g.rows, screen.Row{Cells: []string{name,
			units.Signed(c.New.JoinBits-c.Old.JoinBits, units.Size), units.Size(c.Old.JoinBits), units.Size(c.New.JoinBits)}})
	}
	return g
}

// memberChanges lists the few rows whose members best explain a change in size.
func memberChanges(d *profile.Diff) []profile.Change {
	const most = 5
	var rows []profile.Change
	for _, total := range view.Totals(d) {
		for _, c := range view.Changed(d.Rows, total.Direction) {
			if len(rows) < most && view.MemberChanges(c) != "" {
				rows = append(rows, c)
			}
		}
	}
	return rows
}

// split cuts a list after its top entries. A top of 0 keeps all.
func split[T any](list []T, top int) (shown, rest []T) {
	if top <= 0 || top > len(list) {
		top = len(list)
	}
	return list[:top], list[top:]
}
