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
	openChanges = 15
	// leadItems is how many changes or failures the verdict lists.
	leadItems = 3
	// notableGrowth is the rise in traffic that a diff's verdict warns of.
	notableGrowth = 0.05
)

type changes struct {
	Old, New      string
	Notes         []string
	Lead          []change
	Tables        []changeTable
	Joins         []joinChange
	Raised, Cured []profile.Finding
}

type changeTable struct {
	Title string
	Rows  []change
	Total *change
}

type change struct {
	profile.Change
	Title, Colour, Why, Growth string
	Share                      float64 // of the table's largest change
	Folded                     bool
}

type joinChange struct{ Title, Colour, Toward, Old, New, Delta string }

// addDiff adds the changes, and makes them the page's verdict.
func (s *sections) addDiff(d *profile.Diff, colours palette) {
	c := &changes{Old: view.Side(d.Old), New: view.Side(d.New), Notes: view.DiffBasis(d),
		Raised: first(d.Raised, maxFindings), Cured: first(d.Cured, maxFindings)}
	for _, total := range view.Totals(d) {
		toward := view.DiffToward(d, total.Direction)
		rows := changeRows(d, view.Changed(d.Rows, total.Direction), colours)
		c.Tables = append(c.Tables, changeTable{"Rows " + toward, rows,
			&change{Change: total, Growth: view.Growth(total.Old.Bits, total.New.Bits)}})
		if len(rows) > 0 && (len(c.Lead) == 0 || math.Abs(rows[0].Delta) > math.Abs(c.Lead[0].Delta)) {
			c.Lead = first(rows, leadItems)
		}
		if structs := changeRows(d, view.Changed(d.Structs, total.Direction), colours); len(structs) > 0 {
			c.Tables = append(c.Tables, changeTable{Title: "Structs in those rows", Rows: structs})
		}
	}
	for _, row := range first(view.JoinChanged(d), openChanges) {
		c.Joins = append(c.Joins, joinChange{view.ChangeName(row), colours.row(row.Key), view.DiffToward(d, row.Direction),
			units.Size(row.Old.JoinBits), units.Size(row.New.JoinBits), units.Signed(row.New.JoinBits-row.Old.JoinBits, units.Size)})
	}
	s.Changes = c

	v := &s.Verdict
	v.Sentence, v.Facts = view.DiffSentence(d), []string{view.Files(d.Old.Source) + " → " + view.Files(d.New.Source)}
	v.Tone, v.Status = diffStatus(d)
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
	case growth >= notableGrowth:
		return toneWarning, "More traffic"
	case growth <= -notableGrowth:
		return toneOK, "Less traffic"
	case len(d.Cured) > 0:
		return toneOK, units.Plural(len(d.Cured), "finding") + " cured"
	}
	return toneInfo, "Little change"
}

func changeRows(d *profile.Diff, list []profile.Change, colours palette) (rows []change) {
	largest := 0.0
	for _, c := range list {
		largest = max(largest, math.Abs(c.Delta))
	}
	for i, c := range first(list, maxChanges) {
		row := change{Change: c, Title: view.Name(c.Key), Colour: colours.row(c.Key), Why: capital(view.Cause(c)),
			Growth: view.Growth(c.Old.Bits, c.New.Bits), Share: units.Ratio(math.Abs(c.Delta), largest), Folded: i >= openChanges}
		if c.Kind == profile.KindStruct {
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
