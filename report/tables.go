package report

import (
	"slices"
	"strings"

	"repprof/decode/profile"
	"repprof/internal/names"
	"repprof/internal/screen"
	"repprof/internal/units"
	"repprof/report/internal/view"
)

// A costTable ranks one direction. Each line starts with a name, a rate and a share.
type costTable struct {
	*terminal
	whole int64 // what shares are of
	grid
}

// newTable takes the columns that follow the share.
func (t *terminal) newTable(title string, whole int64, more ...screen.Column) *costTable {
	columns := append([]screen.Column{{Title: title}, {Title: "kB/s"}, {Title: "share"}}, more...)
	return &costTable{t, whole, grid{columns: columns}}
}

func (c *costTable) add(tone screen.Tone, name string, bits int64, more ...string) {
	cells := []string{name, units.KB(c.p.PerClient(bits)), units.Percent(units.Ratio(bits, c.whole))}
	c.rows = append(c.rows, screen.Row{Tone: tone, Cells: append(cells, more...)})
}

// addOthers sums the entries that --top left out.
func addOthers[T any](c *costTable, indent string, rest []T, bitsOf func(T) int64) {
	var bits int64
	for _, entry := range rest {
		bits += bitsOf(entry)
	}
	if len(rest) > 0 {
		c.add(screen.Faint, indent+units.Plural(len(rest), "other")+" (--top 0 shows all)", bits)
	}
}

// write leaves out the columns that no line reaches.
func (c *costTable) write() {
	used := 0
	for _, row := range c.rows {
		used = max(used, len(row.Cells))
	}
	if used > 0 {
		c.Table(c.columns[:used], c.rows)
	}
}

// heading names a direction at the top of a table.
func (t *terminal) heading(d profile.Direction) string {
	switch {
	case view.IsReplay(t.p):
		return "In the replay"
	case d == profile.Up:
		return "From each client"
	}
	return "To each client"
}

// chosen reports whether a class is among those that were asked for.
func (t *terminal) chosen(class string) bool { return t.Class == "" || names.Match(t.Class, class) }

func spare(titles ...string) (columns []screen.Column) {
	for _, title := range titles {
		columns = append(columns, screen.Column{Title: title, Spare: true})
	}
	return columns
}

// byRow ranks properties, fast arrays and RPCs. Those of a chosen class open to their members.
func (t *terminal) byRow(d profile.Direction) {
	r := view.Rank(t.p, d)
	columns := spare("sends/s", "mean bits", "max bits", "instances")
	if view.IsReplay(t.p) {
		columns = append([]screen.Column{{Title: "value bits"}}, spare("framing", "sends/s", "max bits", "instances")...)
	}
	table := t.newTable(t.heading(d), r.Bits, columns...)
	rows := r.Rows
	if t.Class != "" {
		rows = slices.DeleteFunc(slices.Concat(rows, r.Unattributed), func(c *profile.Cost) bool { return !t.chosen(c.Class) })
	}
	shown, rest := split(rows, t.Top)
	for _, c := range shown {
		sends, largest, instances := units.Decimal(t.p.PerClient(c.Count)), units.Count(c.MaxBits), units.Decimal(c.Instances)
		if view.IsReplay(t.p) {
			value := units.Ratio(c.ValueBits, c.Count)
			table.add(screen.Plain, t.rowName(c), c.Bits, units.Count(value), units.Count(c.MeanBits()-value), sends, largest, instances)
		} else {
			table.add(screen.Plain, t.rowName(c), c.Bits, sends, units.Count(c.MeanBits()), largest, instances)
		}
		if t.Class != "" {
			table.addMembers("  ", c.Members, c.Bits)
		}
	}
	addOthers(table, "", rest, func(c *profile.Cost) int64 { return c.Bits })
	if t.Class == "" {
		table.add(screen.Faint, names.Unattributed, view.Sum(r.Unattributed))
		table.add(screen.Faint, names.Overhead, r.OverheadBits())
	}
	table.write()
	if t.Class == "" && len(r.Overhead) > 0 && len(shown) > 0 && r.Overhead[0].Bits > shown[0].Bits {
		var largest []string
		for _, o := range r.Overhead[:min(len(r.Overhead), 3)] {
			largest = append(largest, view.Category(o.Name)+" "+units.Percent(units.Ratio(o.Bits, r.Bits)))
		}
		t.Say(screen.Faint, "Largest overhead: "+strings.Join(largest, ", ")+".")
	}
	if view.IsReplay(t.p) && len(shown) > 0 {
		t.Say(screen.Faint, "Value bits and framing (handles and lengths) are the means of one send.")
	}
	t.Gap()
}

func (t *terminal) rowName(c *profile.Cost) string {
	return t.marked(view.Name(c.Key), t.guesses[c.Subject()])
}

// addMembers lists members, then what they leave of their holder's bits.
func (c *costTable) addMembers(indent string, members []profile.Member, bits int64) {
	for _, m := range members {
		figures := []string{units.Decimal(c.p.PerClient(m.Count)), units.Count(units.Ratio(m.Bits, m.Count)), units.Count(m.MaxBits)}
		if view.IsReplay(c.p) {
			figures = []string{"", "", figures[0], figures[2]}
		}
		c.add(screen.Faint, indent+m.Name, m.Bits, figures...)
		c.addMembers(indent+"  ", m.Members, m.Bits)
		bits -= m.Bits
	}
	if len(members) > 0 && bits > 0 {
		c.add(screen.Faint, indent+profile.Framing, bits)
	}
}

// byClass ranks classes by their own rows, without overhead or sub-objects.
func (t *terminal) byClass(d profile.Direction) {
	r := view.Rank(t.p, d)
	table := t.newTable(t.heading(d)+", by class", r.Bits,
		screen.Column{Title: "instances"}, screen.Column{Title: "B/s each", Spare: true}, screen.Column{Title: "largest row", Left: true, Spare: true})
	largest := map[string]*profile.Cost{}
	for _, c := range slices.Concat(r.Rows, r.Unattributed) {
		if top := largest[c.Class]; top == nil || c.Bits > top.Bits {
			largest[c.Class] = c
		}
	}
	classes := slices.DeleteFunc(slices.Clone(t.p.Classes), func(c profile.Class) bool { return c.Direction != d || !t.chosen(c.Name) })
	shown, rest := split(classes, t.Top)
	for _, c := range shown {
		row := ""
		if top := largest[c.Name]; top != nil {
			row = top.Name + ", " + units.Percent(units.Ratio(top.Bits, c.Bits))
		}
		table.add(screen.Plain, t.marked(c.Name, t.guesses[c.Name]), c.Bits, units.Decimal(c.Instances), t.each(c.Bits, c.Instances, c.Direction), row)
	}
	addOthers(table, "", rest, func(c profile.Class) int64 { return c.Bits })
	if t.Class == "" {
		table.add(screen.Faint, names.Overhead, r.OverheadBits())
	}
	table.write()
	t.Gap()
}

// each is the rate of one instance, in bytes a second.
func (t *terminal) each(bits int64, instances float64, d profile.Direction) string {
	if d == profile.Up {
		// A client sends for the one that it owns, however many it sees.
		instances = min(instances, 1)
	}
	if instances <= 0 {
		return units.None
	}
	return units.Decimal(t.p.PerClient(bits) / instances / 8)
}
