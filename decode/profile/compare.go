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
	return Side{Source: p.Source, DurationSeconds: p.DurationSeconds, Connections: p.Totals.Connections}
}

// A scale turns one profile's sums into rates per client.
type scale struct {
	*Profile
	steady bool
}

// An entry is one side of a Change.
type entry struct {
	key     Key
	rate    Rate
	source  string
	members []MemberChange // with the figure in New
}

func (s scale) rate(u *Usage, instances float64) Rate {
	bits, count, seconds := u.Bits, u.Count, s.ClientSeconds
	r := Rate{MeanBits: u.MeanBits(), MaxBits: u.MaxBits, Instances: instances,
		JoinBits: ratio(float64(u.JoinBits), float64(s.Totals.Connections))}
	if s.steady {
		bits, count, seconds = bits-u.JoinBits, count-u.JoinCount, seconds-s.JoinSeconds
	}
	if count > 0 && bits > 0 {
		r.Bits, r.Sends = ratio(float64(bits), seconds), ratio(float64(count), seconds)
		r.MeanBits = float64(bits) / float64(count)
	}
	return r
}

func (s scale) rows() []entry {
	var list []entry
	for i := range s.Costs {
		c := &s.Costs[i]
		rate := s.rate(&c.Usage, senders(c))
		rate.ValueBits = max(rate.MeanBits-ratio(float64(c.Bits-c.ValueBits), float64(c.Count)), 0)
		list = append(list, entry{c.Key, rate, c.Source, memberMeans(nil, "", c.Members, c.Count)})
	}
	// Overhead's size is its mean share of one packet. The headers of bunches and
	// blocks come with each block, however many of those a packet holds.
	for _, dir := range []Direction{Down, Up} {
		t := s.Traffic(dir)
		var blocks Usage
		for _, k := range s.Classes {
			if k.Direction == dir {
				blocks.Count, blocks.JoinCount = blocks.Count+k.Count, blocks.JoinCount+k.JoinCount
				blocks.Bits, blocks.JoinBits = blocks.Bits+k.Bits, blocks.JoinBits+k.JoinBits
			}
		}
		joins := t.JoinCategories.Overhead()
		for i, share := range t.Categories.Overhead() {
			if share.Bits > 0 {
				u := Usage{Count: t.Count, JoinCount: t.JoinCount, Bits: share.Bits, JoinBits: joins[i].Bits}
				if (share.Name == "bunch_header" || share.Name == "block_header") && s.rate(&blocks, 1).Sends > 0 {
					u.Count, u.JoinCount = blocks.Count, blocks.JoinCount
				}
				list = append(list, entry{key: Key{Kind: KindOverhead, Name: share.Name, Direction: dir}, rate: s.rate(&u, 1)})
			}
		}
	}
	return list
}

// senders is how many objects a client has that can send a row. What passes only
// between an object and its owner does not grow with the objects that a client sees.
func senders(c *Cost) float64 {
	if c.Direction == Up || c.To == "client" || c.Condition == "owner_only" || c.Condition == "autonomous_only" {
		return min(c.Instances, 1)
	}
	return c.Instances
}

func (s scale) structs() []entry {
	instances := map[Key]float64{}
	for _, c := range s.Classes {
		instances[Key{Class: c.Name, Direction: c.Direction}] = c.Instances
	}
	var list []entry
	for i := range s.Structs {
		st := &s.Structs[i]
		members := memberMeans(nil, "", st.Members, st.Count)
		for _, dir := range []Direction{Down, Up} {
			holders := 0.0
			for _, class := range st.Classes {
				holders += instances[Key{Class: class, Direction: dir}]
			}
			if dir == Up {
				holders = min(holders, 1)
			}
			if u := st.Usage(dir); u.Count > 0 {
				list = append(list, entry{Key{Kind: KindStruct, Name: st.Name, Direction: dir}, s.rate(u, holders), st.Source, members})
			}
		}
	}
	return list
}

// memberMeans lists the leaves, each with its mean cost in one of count sends.
func memberMeans(list []MemberChange, prefix string, members []Member, count int64) []MemberChange {
	for _, m := range members {
		if len(m.Members) > 0 {
			list = memberMeans(list, prefix+m.Name+".", m.Members, count)
		} else {
			list = append(list, MemberChange{Name: prefix + m.Name, New: ratio(float64(m.Bits), float64(count)), Source: m.Source})
		}
	}
	return list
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
		c := Change{Key: e.key, New: e.rate, Source: e.source, Status: "added"}
		if olds := unpaired[pairKey(e.key)]; len(olds) > 0 {
			old := before[olds[0]]
			unpaired[pairKey(e.key)], paired[olds[0]] = olds[1:], true
			c.Old, c.Status, c.Members = old.rate, "", memberChanges(old.members, e.members)
		}
		list = append(list, c)
	}
	for i, e := range before {
		if !paired[i] {
			list = append(list, Change{Key: e.key, Old: e.rate, Source: e.source, Status: "removed"})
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

func memberChanges(before, after []MemberChange) []MemberChange {
	list := slices.Clone(after)
	index := map[string]int{}
	for i, m := range list {
		index[m.Name] = i
	}
	for _, m := range before {
		if i, ok := index[m.Name]; ok {
			list[i].Old = m.New
		} else {
			list = append(list, MemberChange{Name: m.Name, Old: m.New, Source: m.Source})
		}
	}
	list = slices.DeleteFunc(list, func(m MemberChange) bool { return m.Old == m.New })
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
	if a, b := before.Engine, after.Engine; a.Newest < b.Oldest || b.Newest < a.Oldest {
		note("The engine net versions differ: %d and %d.", a.NetVersion, b.NetVersion)
	}
	for i, p := range []*Profile{before, after} {
		which := [...]string{"old", "new"}[i]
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
