package profile

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"repprof/internal/units"
)

// Compare tells what changed from one profile to another. It compares their
// Findings as they stand, so set those first.
func Compare(before, after *Profile) *Diff {
	d := &Diff{
		Format: DiffFormat, Version: Version, Old: sideOf(before), New: sideOf(after),
		Steady: before.SteadySeconds > 0 && after.SteadySeconds > 0,
		Down:   Change{Key: Key{Name: "total", Direction: Down}},
		Up:     Change{Key: Key{Name: "total", Direction: Up}},
	}
	a, b := scale{before, d.Steady}, scale{after, d.Steady}
	d.Rows = changes(a.rows(), b.rows())
	d.Structs = changes(a.structs(), b.structs())
	d.Categories = changes(a.categories(), b.categories())
	if len(before.Actors) > 0 && len(after.Actors) > 0 {
		d.Actors = changes(a.actors(), b.actors())
	}
	for _, total := range []*Change{&d.Down, &d.Up} {
		total.Old = a.rate(&before.Traffic(total.Direction).Usage, 1)
		total.New = b.rate(&after.Traffic(total.Direction).Usage, 1)
		total.Delta = total.New.Bits - total.Old.Bits
		for _, row := range d.Rows {
			if row.Direction == total.Direction {
				total.BySize += row.BySize
				total.ByFrequency += row.ByFrequency
				total.ByInstances += row.ByInstances
			}
		}
	}
	d.addNoise()
	d.Raised = missingFrom(before.Findings, after.Findings, true)
	d.Cured = missingFrom(after.Findings, before.Findings, false)
	if after.Gaps.UnreadableConnections > 0 {
		// A fault that can no longer be seen is not cured.
		d.Cured = slices.DeleteFunc(d.Cured, func(f Finding) bool { return !f.Capture })
	}
	d.Notes = notes(before, after, d.Steady)
	return d
}

func sideOf(p *Profile) Side {
	return Side{Source: p.Source, DurationSeconds: p.DurationSeconds, Connections: p.Totals.Connections, LacksJoins: !p.HoldsJoins()}
}

// pairKey leaves out whether a property is a fast array, so that a plain array
// that became one stays one row.
func pairKey(k Key) Key {
	if k.Kind == KindFastArray {
		k.Kind = KindProperty
	}
	return k
}

func changes(before, after []entry) []Change {
	unpaired := map[Key][]int{}
	for i, e := range before {
		unpaired[pairKey(e.key)] = append(unpaired[pairKey(e.key)], i)
	}
	paired := make([]bool, len(before))
	var list []Change
	for _, e := range after {
		c := Change{Key: e.key, New: e.rate, Source: e.source, Status: "added", Inferred: e.inferred, Estimated: e.estimated}
		if olds := unpaired[pairKey(e.key)]; len(olds) > 0 {
			old := before[olds[0]]
			unpaired[pairKey(e.key)], paired[olds[0]] = olds[1:], true
			c.Old, c.Status, c.Members = old.rate, "", memberChanges(old, e)
			c.Inferred, c.Estimated = c.Inferred || old.inferred, c.Estimated || old.estimated
		}
		list = append(list, c)
	}
	for i, e := range before {
		if !paired[i] {
			list = append(list, Change{Key: e.key, Old: e.rate, Source: e.source, Status: "removed", Inferred: e.inferred, Estimated: e.estimated})
		}
	}
	for i := range list {
		list[i].split()
	}
	slices.SortStableFunc(list, func(a, b Change) int {
		return cmp.Or(cmp.Compare(math.Abs(b.Delta), math.Abs(a.Delta)),
			cmp.Compare(math.Abs(b.New.JoinBits-b.Old.JoinBits), math.Abs(a.New.JoinBits-a.Old.JoinBits)))
	})
	return list
}

// split shares Delta among the three factors of a rate: size, sends per
// instance, and instances. Each takes its effect averaged over the six orders in
// which the three could have changed, so none is favoured and nothing is left over.
func (c *Change) split() {
	c.Delta = c.New.Bits - c.Old.Bits
	if c.Old.Bits == 0 || c.New.Bits == 0 {
		c.ByFrequency = c.Delta
		return
	}
	n0, n1 := c.Old.Instances, c.New.Instances
	if n0 == 0 || n1 == 0 {
		n0, n1 = 1, 1
	}
	s0, s1, f0, f1 := c.Old.MeanBits, c.New.MeanBits, c.Old.Sends/n0, c.New.Sends/n1
	weight := func(x0, x1, y0, y1 float64) float64 { return (x0*y0+x1*y1)/3 + (x0*y1+x1*y0)/6 }
	c.BySize = (s1 - s0) * weight(f0, f1, n0, n1)
	c.ByFrequency = (f1 - f0) * weight(s0, s1, n0, n1)
	c.ByInstances = (n1 - n0) * weight(s0, s1, f0, f1)
}

func memberChanges(before, after entry) []MemberChange {
	if len(before.members)+len(after.members) == 0 {
		return nil
	}
	list := after.parts()
	index := map[string]int{}
	for i, m := range list {
		index[m.Name] = i
	}
	for _, m := range before.parts() {
		if i, ok := index[m.Name]; ok {
			list[i].Old = m.New
		} else {
			list = append(list, MemberChange{Name: m.Name, Old: m.New, Source: m.Source})
		}
	}
	list = slices.DeleteFunc(list, func(m MemberChange) bool { return math.Abs(m.New-m.Old) < noChange })
	slices.SortStableFunc(list, func(a, b MemberChange) int { return cmp.Compare(math.Abs(b.New-b.Old), math.Abs(a.New-a.Old)) })
	return list
}

// missingFrom returns the findings of list that others lacks, or, if orMilder,
// has only at a lower severity.
func missingFrom(others, list []Finding, orMilder bool) []Finding {
	rank := map[Severity]int{Warning: 1, Error: 2}
	had := map[[2]string]Severity{}
	for _, f := range others {
		had[[2]string{f.ID, f.Subject}] = f.Severity
	}
	return slices.DeleteFunc(slices.Clone(list), func(f Finding) bool {
		severity, ok := had[[2]string{f.ID, f.Subject}]
		return ok && !(orMilder && rank[severity] < rank[f.Severity])
	})
}

// unattributedNote is the unattributed share above which a diff says so.
const unattributedNote = 0.05

func notes(before, after *Profile, steady bool) []string {
	var list []string
	note := func(format string, args ...any) { list = append(list, fmt.Sprintf(format, args...)) }
	if before.Source.Kind != after.Source.Kind {
		note("The old profile is of a %s and the new one of a %s. A replay has its own update rate and framing, so these differences say little about the game.",
			before.Source.Kind, after.Source.Kind)
	}
	if !steady {
		note("Rates include joining, since a profile has no connection that lasts a second past its warm-up.")
	} else if before.WarmupSeconds != after.WarmupSeconds {
		note("The warm-ups differ: %g s and %g s.", before.WarmupSeconds, after.WarmupSeconds)
	}
	if (len(before.Actors) == 0) != (len(after.Actors) == 0) {
		note("Actors are not compared, since one profile did not measure them.")
	}
	if a, b := before.Engine, after.Engine; a.Newest < b.Oldest || b.Newest < a.Oldest {
		note("The engine net versions differ: %d and %d.", a.NetVersion, b.NetVersion)
	}
	for i, p := range []*Profile{before, after} {
		which := [...]string{"old", "new"}[i]
		if steady && !p.HoldsJoins() {
			note("The %s profile starts after clients joined, so joining is not compared.", which)
		}
		if share := p.UnattributedShare(); share > unattributedNote {
			note("In the %s profile %s of the game data is unattributed, so its rows may be too small.", which, units.Percent(share))
		}
		if len(p.Mismatches) > 0 {
			note("In the %s profile the schema does not match %s, so a row that shrank may only have gone unread.", which, p.Mismatches[0].Class)
		}
		if p.Gaps.MissedPackets > 0 {
			note("The %s capture misses %s.", which, units.Plural(p.Gaps.MissedPackets, "packet"))
		}
	}
	return list
}
