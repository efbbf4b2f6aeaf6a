package page

import (
	"cmp"
	"math"

	"repprof/decode/profile"
	"repprof/internal/units"
	"repprof/report/internal/view"
)

const (
	maxChanges  = 300
	openChanges = 8
	maxJoins    = 15
	// notableGrowth is the rise in traffic that a diff's verdict warns of.
	notableGrowth = 0.05
)

type changes struct {
	Old, New      string
	Notes         []string
	Tables        []changeTable
	Joins         []joinChange
	Raised, Cured []profile.Finding
}

type changeTable struct {
	Title   string
	Rows    []change
	Total   *change
	Unsplit bool // its changes are not split into size, frequency and instances
}

type change struct {
	profile.Change
	Title, Colour, Why, Growth string
	Guess                      view.Guess
	Unsplit                    bool
	Share                      float64 // of the table's largest change
	Folded                     bool
}

type joinChange struct {
	Title, Colour, Toward, Old, New, Delta string
	Guess                                  view.Guess
}

// addDiff adds the changes, and makes them the page's verdict.
func (s *sections) addDiff(d *profile.Diff, colours palette) {
	c := &changes{Old: view.Side(d.Old), New: view.Side(d.New), Notes: view.DiffBasis(d),
		Raised: first(d.Raised, maxFindings), Cured: first(d.Cured, maxFindings)}
	for _, total := range view.Totals(d) {
		for i, list := range view.ChangeLists(d, total.Direction) {
			table := changeTable{Title: list.Title, Rows: changeRows(d, list.Changes, colours)}
			table.Unsplit = len(table.Rows) > 0 && table.Rows[0].Unsplit
			if list.Whole {
				table.Total = &change{Change: total, Growth: view.Growth(total.Old.Bits, total.New.Bits), Unsplit: table.Unsplit}
			}
			if i == 0 || len(table.Rows) > 0 {
				c.Tables = append(c.Tables, table)
			}
		}
	}
	for _, row := range first(view.JoinChanged(d), maxJoins) {
		c.Joins = append(c.Joins, joinChange{view.Name(row.Key) + view.Status(row), colours.row(row.Key), view.DiffToward(d, row.Direction),
			units.Size(row.Old.JoinBits), units.Size(row.New.JoinBits), units.Signed(row.New.JoinBits-row.Old.JoinBits, units.Size), view.ChangeGuess(row)})
	}
	s.Changes = c

	v := &s.Verdict
	t, status := diffStatus(d)
	v.giveWay(t, status, view.DiffSentence(d))
	v.Facts = []string{view.Files(d.Old.Source) + " → " + view.Files(d.New.Source)}
	if view.DiffOfReplay(d) {
		v.Notice = view.ReplayNote
	}
}

func diffStatus(d *profile.Diff) (tone, string) {
	for _, severity := range []profile.Severity{profile.Error, profile.Warning} {
		for _, f := range d.Raised {
			if f.Severity == severity {
				return tone(severity), "New " + string(severity) + ": " + f.ID
			}
		}
	}
	switch growth := units.Ratio(d.Down.Delta+d.Up.Delta, d.Down.Old.Bits+d.Up.Old.Bits); {
	case withinNoise(d) && len(d.Cured) == 0:
		return toneInfo, "Within the noise"
	case growth >= notableGrowth:
		return toneWarning, "More traffic"
	case growth <= -notableGrowth:
		return toneOK, "Less traffic"
	case len(d.Cured) > 0:
		return toneOK, units.Plural(len(d.Cured), "finding") + " fixed"
	}
	return toneInfo, "Little change"
}

// withinNoise reports whether runs of one build differ by as much as both totals do.
func withinNoise(d *profile.Diff) bool {
	return d.Down.Noise != nil && !d.Down.Noise.Beyond && (d.Up.Noise == nil || !d.Up.Noise.Beyond)
}

func changeRows(d *profile.Diff, list []profile.Change, colours palette) (rows []change) {
	largest := 0.0
	for _, c := range list {
		largest = max(largest, math.Abs(c.Delta))
	}
	for i, c := range first(list, maxChanges) {
		row := change{Change: c, Title: view.Name(c.Key), Colour: colours.row(c.Key), Why: capital(view.Cause(c)),
			Growth: view.Growth(c.Old.Bits, c.New.Bits), Share: units.Ratio(math.Abs(c.Delta), largest), Folded: i >= openChanges}
		row.Guess = view.ChangeGuess(c)
		switch c.Kind {
		case profile.KindCategory:
			row.Colour, row.Why, row.Unsplit = restColour, capital(c.Status), true
		case profile.KindStruct, profile.KindActor:
			row.Colour = restColour
		}
		if members := view.MemberChanges(c); members != "" {
			row.Why += ". " + members
		}
		if before, after := view.ValueAndFraming(c.Old), view.ValueAndFraming(c.New); view.DiffOfReplay(d) && before+after != "" {
			row.Why += ". Value + framing: " + cmp.Or(before, "0") + " to " + cmp.Or(after, "0") + " bits"
		}
		rows = append(rows, row)
	}
	return rows
}
