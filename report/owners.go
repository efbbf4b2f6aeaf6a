package report

import (
	"cmp"
	"slices"

	"repprof/decode/profile"
	"repprof/internal/screen"
	"repprof/internal/units"
	"repprof/report/internal/view"
)

// topOwners is how many owners of overhead the default view lists.
const topOwners = 5

// overheadOwners divides one direction's overhead among the actors that cause it.
func (t *terminal) overheadOwners(d profile.Direction) {
	owners := view.Owners(t.p, d)
	if !slices.ContainsFunc(owners, func(o view.Owner) bool { return o.Actor != nil }) {
		return
	}
	table := t.newTable("Owners of that overhead", t.p.Traffic(d).Bits,
		screen.Column{Title: "instances"}, screen.Column{Title: "largest part", Left: true, Spare: true})
	shown, rest := split(owners, min(t.Top, topOwners))
	for _, o := range shown {
		if o.Actor == nil {
			table.add(screen.Faint, o.Name, o.Bits, "", o.Mostly())
		} else {
			table.add(screen.Plain, t.marked(o.Name, view.ActorGuess(o.Actor)), o.Bits, units.Decimal(o.Actor.Instances), o.Mostly())
		}
	}
	addOthers(table, "", rest, func(o view.Owner) int64 { return o.Bits })
	table.write()
	if repeats := view.Repeats(t.p); repeats != "" {
		t.Say(screen.Faint, repeats+" See --by export.")
	}
	t.Gap()
}

// byActor ranks actor classes by everything on their channels. A chosen one opens to its parts.
func (t *terminal) byActor(d profile.Direction) {
	traffic := t.p.Traffic(d)
	table := t.newTable(t.heading(d)+", by actor", traffic.Bits,
		append([]screen.Column{{Title: "instances"}}, spare("B/s each", "overhead", "at join", "steady kB/s")...)...)
	actors := slices.DeleteFunc(view.Actors(t.p, d), func(a *profile.Actor) bool { return !t.chosen(a.Class) })
	shown, rest := split(actors, t.Top)
	for _, a := range shown {
		overhead := units.Percent(units.Ratio(view.SumShares(a.Categories.Overhead()), a.Bits))
		table.add(screen.Plain, t.marked(a.Class, view.ActorGuess(a)), a.Bits,
			units.Decimal(a.Instances), t.each(a.Bits, a.Instances, d), overhead, t.atJoin(a.JoinBits), t.steady(a.Bits, a.JoinBits))
		if t.Class != "" {
			table.addActorParts(a)
		}
	}
	addOthers(table, "", rest, func(a *profile.Actor) int64 { return a.Bits })
	if t.Class == "" {
		table.add(screen.Faint, profile.Unowned, traffic.Unowned.Sum())
	}
	table.write()
	t.Gap()
}

func (t *terminal) atJoin(joinBits int64) string {
	if !t.p.HoldsJoins() {
		return units.None
	}
	return units.Size(units.Ratio(joinBits, t.p.Totals.Connections))
}

func (t *terminal) steady(bits, joinBits int64) string {
	if t.p.ClientSeconds <= t.p.JoinSeconds {
		return units.None
	}
	return units.KB(units.Ratio(bits-joinBits, t.p.ClientSeconds-t.p.JoinSeconds))
}

// addActorParts lists an actor's overhead and its rows, largest first.
func (c *costTable) addActorParts(a *profile.Actor) {
	type part struct {
		name           string
		bits, joinBits int64
	}
	var parts []part
	left := part{"other rows", a.Bits, a.JoinBits}
	add := func(p part) {
		if p.bits > 0 {
			parts = append(parts, p)
			left.bits, left.joinBits = left.bits-p.bits, max(left.joinBits-p.joinBits, 0)
		}
	}
	joins := a.JoinCategories.Overhead()
	for i, o := range a.Categories.Overhead() {
		add(part{view.Category(o.Name), o.Bits, joins[i].Bits})
	}
	for _, row := range a.Rows {
		add(part{c.rowName(&c.p.Costs[row.Cost]), row.Bits, row.JoinBits})
	}
	add(left)
	slices.SortStableFunc(parts, func(x, y part) int { return cmp.Compare(y.bits, x.bits) })
	shown, rest := split(parts, c.Top)
	for _, p := range shown {
		c.add(screen.Plain, "  "+p.name, p.bits, "", c.each(p.bits, a.Instances, a.Direction), "", c.atJoin(p.joinBits), c.steady(p.bits, p.joinBits))
	}
	addOthers(c, "  ", rest, func(p part) int64 { return p.bits })
}

// byExport ranks the names that GUID exports carried: all, or on the channels of the chosen actors.
func (t *terminal) byExport() {
	if t.Class != "" {
		t.exportsOfActors()
		return
	}
	table := t.newTable("GUID exports", view.ExportsWhole(t.p), screen.Column{Title: "sent"}, screen.Column{Title: "repeats"},
		screen.Column{Title: "mostly by", Left: true, Spare: true}, screen.Column{Title: "at join", Spare: true}, screen.Column{Title: "steady kB/s", Spare: true})
	shown, rest := split(t.p.Exports, t.Top)
	for _, e := range shown {
		sent, repeats, carrier := units.Count(e.Count), units.Count(e.Repeats), ""
		if e.Path == "" {
			sent, repeats = "", ""
		}
		if len(e.Actors) > 0 {
			carrier = e.Actors[0].Name
		}
		table.add(screen.Plain, view.ExportName(&e), e.Bits, sent, repeats, carrier, t.atJoin(e.JoinBits), t.steady(e.Bits, e.JoinBits))
	}
	addOthers(table, "", rest, func(e profile.Export) int64 { return e.Bits })
	table.add(screen.Strong, "all exports", t.p.Totals.Categories.Export)
	table.write()
	t.Say(screen.Faint, "Sent and repeats are counts over all clients. A repeat is a name that its client was sent before.")
	t.Gap()
}

func (t *terminal) exportsOfActors() {
	var carried []profile.Share
	for i := range t.p.Exports {
		e := &t.p.Exports[i]
		carriers := slices.DeleteFunc(slices.Clone(e.Actors), func(s profile.Share) bool { return !t.chosen(s.Name) })
		if len(carriers) > 0 {
			carried = append(carried, profile.Share{Name: view.ExportName(e), Bits: view.SumShares(carriers)})
		}
	}
	slices.SortStableFunc(carried, func(a, b profile.Share) int { return cmp.Compare(b.Bits, a.Bits) })
	table := t.newTable("GUID exports carried by "+t.Class, view.ExportsWhole(t.p))
	shown, rest := split(carried, t.Top)
	for _, s := range shown {
		table.add(screen.Plain, s.Name, s.Bits)
	}
	addOthers(table, "", rest, func(s profile.Share) int64 { return s.Bits })
	table.add(screen.Strong, "all of these", view.SumShares(carried))
	table.write()
	t.Gap()
}
