package view

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"repprof/decode/profile"
	"repprof/internal/units"
)

// leastChange, in bits a second, is the least that shows as 0.01 kB/s.
const leastChange = 40

// DiffOfReplay reports whether either side of a diff is a replay.
func DiffOfReplay(d *profile.Diff) bool {
	return d.Old.Source.Kind == profile.SourceReplay || d.New.Source.Kind == profile.SourceReplay
}

// Side describes one side of a diff: "old.pcap, 30 s, 8 connections".
func Side(s profile.Side) string {
	what := units.Plural(s.Connections, "connection")
	if s.Source.Kind == profile.SourceReplay {
		what = "replay"
	}
	return Files(s.Source) + ", " + Span(s.DurationSeconds) + ", " + what
}

// Totals lists the whole directions that have traffic on either side.
func Totals(d *profile.Diff) []profile.Change {
	if d.Up.Old.Bits+d.Up.New.Bits+d.Up.Old.JoinBits+d.Up.New.JoinBits == 0 {
		return []profile.Change{d.Down}
	}
	return []profile.Change{d.Down, d.Up}
}

// DiffToward names a direction of a diff: "to client".
func DiffToward(d *profile.Diff, dir profile.Direction) string {
	return Toward(&profile.Profile{Source: d.New.Source}, dir)
}

// Changed keeps one direction's changes that show in kB/s, or that came or went.
func Changed(changes []profile.Change, d profile.Direction) []profile.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c profile.Change) bool {
		largest := max(math.Abs(c.Delta), math.Abs(c.BySize), math.Abs(c.ByFrequency), math.Abs(c.ByInstances))
		if c.Kind == profile.KindCategory {
			largest = math.Abs(c.Delta) // views do not split it
		}
		return c.Direction != d || largest < leastChange && (c.Status == "" || c.Delta == 0)
	})
}

func comparesJoins(d *profile.Diff) bool { return d.Steady && !d.Old.LacksJoins && !d.New.LacksJoins }

// JoinSize writes what joining cost on one side of a diff, if that side shows it.
func JoinSize(side profile.Side, r profile.Rate) string {
	if side.LacksJoins {
		return units.None
	}
	return units.Size(r.JoinBits)
}

// JoinChanged lists the rows whose cost at a join moved by 100 bytes or more,
// most first. Steady rates do not show these.
func JoinChanged(d *profile.Diff) []profile.Change {
	const least = 800
	moved := func(c profile.Change) float64 { return math.Abs(c.New.JoinBits - c.Old.JoinBits) }
	rows := slices.DeleteFunc(slices.Clone(d.Rows), func(c profile.Change) bool {
		return !comparesJoins(d) || moved(c) < least
	})
	slices.SortStableFunc(rows, func(a, b profile.Change) int { return int(moved(b) - moved(a)) })
	return rows
}

// ChangeName is a change's row, marked if it is a guess, or if only one side has it.
func ChangeName(c profile.Change) string { return Name(c.Key) + ChangeGuess(c).Mark() + Status(c) }

// Status follows the name of what only one side has: " (added)".
func Status(c profile.Change) string {
	if c.Status == "" {
		return ""
	}
	return " (" + c.Status + ")"
}

// A ChangeList is one way to divide a diff.
type ChangeList struct {
	Title   string
	Changes []profile.Change // those that show
	Whole   bool             // with those that do not, they add up to the direction
}

// ChangeLists divides one direction of a diff in every way, rows first.
func ChangeLists(d *profile.Diff, dir profile.Direction) []ChangeList {
	toward := DiffToward(d, dir)
	return []ChangeList{
		{"Rows " + toward, Changed(d.Rows, dir), true},
		{"Structs in those rows", Changed(d.Structs, dir), false},
		{"Actors " + toward, Changed(d.Actors, dir), true},
		{"Categories " + toward, Changed(d.Categories, dir), true},
	}
}

// Delta writes a change in bits a second as kB/s, with its sign.
func Delta(bits float64) string {
	if math.Abs(bits) < leastChange {
		return "0.00"
	}
	return units.Signed(bits, units.KB)
}

// Growth writes a change as a share of the old figure: "+12.5%".
func Growth(before, after float64) string {
	if before <= 0 {
		return ""
	}
	if math.Abs(after-before) < before*0.0005 {
		return "0.0%"
	}
	return units.Signed(after/before-1, units.Percent)
}

// Cause says which of a change's three parts did most: "size: 96 to 160 bits a send".
func Cause(c profile.Change) string {
	size, frequency, instances := math.Abs(c.BySize), math.Abs(c.ByFrequency), math.Abs(c.ByInstances)
	fromTo := func(before, after float64) string { return units.Decimal(before) + " to " + units.Decimal(after) }
	send := "send"
	switch {
	case c.Kind == profile.KindOverhead && (c.Name == "bunch_header" || c.Name == "block_header"):
		send = "block"
	case c.Kind == profile.KindOverhead, c.Kind == profile.KindCategory, c.Name == profile.Unowned:
		send = "packet"
	}
	switch {
	case c.Status != "":
		return c.Status
	case size >= frequency && size >= instances:
		return "size: " + fromTo(c.Old.MeanBits, c.New.MeanBits) + " bits a " + send
	case frequency >= instances:
		return "frequency: " + fromTo(c.Old.Sends, c.New.Sends) + " " + send + "s a second"
	}
	return "instances: " + fromTo(c.Old.Instances, c.New.Instances)
}

// ValueAndFraming parts the mean size of a row's sends, as a replay's views must:
// "32 + 16". It is empty for what is not a row, or was not sent.
func ValueAndFraming(r profile.Rate) string {
	if r.ValueBits == 0 {
		return ""
	}
	return units.Count(r.ValueBits) + " + " + units.Count(max(r.MeanBits-r.ValueBits, 0))
}

// MemberChanges names the members that changed most, and then all the rest, so that
// they add up to one send: "Name 0 to 96 bits; the rest 64 to 72 bits".
func MemberChanges(c profile.Change) string {
	const most = 3
	var parts []string
	rest := profile.MemberChange{Name: "the rest", Old: c.Old.MeanBits, New: c.New.MeanBits}
	add := func(m profile.MemberChange) {
		if c.Kind == profile.KindActor {
			m.Name = Category(m.Name)
		}
		parts = append(parts, fmt.Sprintf("%s %s to %s bits", Subject(m.Name, m.Source), units.Decimal(m.Old), units.Decimal(m.New)))
	}
	for _, m := range c.Members {
		// A member that moved against its holder explains nothing.
		explains := c.Status == "" && (m.New-m.Old)*c.BySize > 0 && c.BySize*c.Delta > 0
		if explains && len(parts) < most && math.Abs(m.New-m.Old) >= max(1, c.Old.MeanBits*0.02) {
			add(m)
			rest.Old, rest.New = rest.Old-m.Old, rest.New-m.New
		}
	}
	if len(parts) > 0 && max(rest.Old, rest.New) >= 0.5 {
		rest.Old, rest.New = math.Round(rest.Old*100)/100, math.Round(rest.New*100)/100
		add(rest)
	}
	return strings.Join(parts, "; ")
}

// DiffSentence gives a diff's result: the change in rate, and in joining if that is the larger matter.
func DiffSentence(d *profile.Diff) string {
	const leastBits, leastShare, leastSeconds = 8000, 0.1, 10
	c, text := d.Down, rateSentence(d)
	join := c.New.JoinBits - c.Old.JoinBits
	if !comparesJoins(d) || math.Abs(join) < max(leastBits, leastShare*c.Old.JoinBits, leastSeconds*math.Abs(c.Delta)) {
		return text
	}
	return fmt.Sprintf("%s Joining costs %s, where it cost %s.", text, units.Size(c.New.JoinBits), units.Size(c.Old.JoinBits))
}

func rateSentence(d *profile.Diff) string {
	c, subject := d.Down, "Each client receives"
	switch {
	case d.New.Source.Kind == profile.SourceReplay:
		subject = "The replay records"
	case math.Abs(d.Up.Delta) > max(math.Abs(c.Delta), leastChange):
		c, subject = d.Up, "Each client sends"
	}
	if math.Abs(c.Delta) < max(leastChange, c.Old.Bits*0.005) {
		return fmt.Sprintf("%s about as much as before: %s.", subject, units.Rate(c.New.Bits))
	}
	way := "more"
	if c.Delta < 0 {
		way = "less"
	}
	text := fmt.Sprintf("%s %s %s than before", subject, units.Rate(math.Abs(c.Delta)), way)
	if growth := Growth(c.Old.Bits, c.New.Bits); growth != "" {
		text += " (" + growth + ")"
	}
	// Against a side that cannot be read, every row seems to have come or gone.
	if slices.ContainsFunc(slices.Concat(d.Raised, d.Cured), func(f profile.Finding) bool { return f.ID == "unreadable" }) {
		return text + ", but one side has traffic that cannot be read."
	}
	for _, row := range Changed(d.Rows, c.Direction) {
		if row.Delta*c.Delta > 0 {
			return text + ", led by " + Name(row.Key) + ChangeGuess(row).Mark() + "."
		}
	}
	return text + "."
}

// DiffBasis says what a diff's rates are, and what makes them hard to compare.
func DiffBasis(d *profile.Diff) []string {
	notes := []string{"Rates are per client, and include joining."}
	if d.Steady {
		notes[0] = "Rates are per client, and leave out each client's warm-up."
	}
	if DiffOfReplay(d) {
		notes = []string{ReplayNote}
	}
	if slices.ContainsFunc(slices.Concat(d.Rows, d.Actors), func(c profile.Change) bool {
		return (c.Inferred || c.Estimated) && len(Changed([]profile.Change{c}, c.Direction)) > 0
	}) {
		notes = append(notes, "A ~ marks what is inferred or estimated on either side.")
	}
	return slices.Concat(notes, noiseNotes(d), d.Notes)
}

// SumChanges adds up the rates of changes.
func SumChanges(changes []profile.Change) (sum profile.Change) {
	for _, c := range changes {
		sum.Old.Bits += c.Old.Bits
		sum.New.Bits += c.New.Bits
		sum.Delta += c.Delta
		sum.BySize += c.BySize
		sum.ByFrequency += c.ByFrequency
		sum.ByInstances += c.ByInstances
	}
	return sum
}
