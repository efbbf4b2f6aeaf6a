package budget

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"repprof/decode/profile"
	"repprof/replication/schema"
)

const (
	maxMeasuredShown = 8
	maxDeclaredShown = 64   // any one of them may be the new one
	maxDeclaredParts = 1024 // past this, nested structs are not opened
)

// fastArrayFraming names all of a fast array that is no member of an item.
const fastArrayFraming = "(headers and item ids)"

// A part is a member, parameter or row of a subject, with its figures for one client.
type part struct {
	name, source                     string
	maxBits, rate, joinBits, bunches float64
	unbounded                        bool
}

// partsFor also returns a format that words each part's figure.
func (c *catalog) partsFor(m *measure, s *subject, d profile.Direction) (parts []part, wording string) {
	if m == maxPeakRate {
		return c.peakParts(s, d)
	}
	// These limits are held against the worst client, and only a connection's parts are kept for each.
	if (m.key == "max_mean_rate" || m.key == "max_join_size") && s.connection == nil && c.Totals.Connections > 1 {
		return c.parts(s, d), "%s for the average client"
	}
	return c.parts(s, d), "%s"
}

func (c *catalog) parts(s *subject, d profile.Direction) []part {
	switch {
	case s.declared != nil:
		return c.declaredParts(nil, "", s.declared)
	case s.connection != nil:
		return c.flowParts(s.connection, d)
	}
	var parts []part
	for _, a := range s.actors {
		if a.Direction == d {
			return c.actorParts(a)
		}
	}
	for _, row := range s.rows {
		if row.Direction == d {
			parts = append(parts, c.part(row.Name, row.Source, row.MaxBits, row.Bits, row.JoinBits))
		}
	}
	if parts != nil {
		return parts
	}
	parts = c.memberParts(nil, "", s.members)
	if row := s.fastArray; row != nil && len(parts) > 0 {
		// An array that is marked dirty too often sends little else.
		bits, joinBits := row.Bits, row.JoinBits
		for _, m := range row.Members {
			bits, joinBits = bits-m.Bits, joinBits-m.JoinBits
		}
		parts = append(parts, c.part(fastArrayFraming, row.Source, 0, max(bits, 0), max(joinBits, 0)))
	}
	return parts
}

func divide(bits int64, by float64) float64 {
	if by <= 0 {
		return 0
	}
	return math.Ceil(float64(bits) / by)
}

func (c *catalog) part(name, source string, maxBits, bits, joinBits int64) part {
	return part{
		name: name, source: source, maxBits: float64(maxBits),
		rate: divide(bits-joinBits, c.ClientSeconds-c.JoinSeconds), joinBits: divide(joinBits, float64(c.Totals.Connections)),
	}
}

func (c *catalog) memberParts(parts []part, prefix string, members []profile.Member) []part {
	for _, m := range members {
		if len(m.Members) > 0 {
			parts = c.memberParts(parts, prefix+m.Name+".", m.Members)
		} else {
			parts = append(parts, c.part(prefix+m.Name, m.Source, m.MaxBits, m.Bits, m.JoinBits))
		}
	}
	return parts
}

func (c *catalog) actorParts(a *profile.Actor) (parts []part) {
	for _, row := range a.Rows {
		cost := &c.Costs[row.Cost]
		parts = append(parts, c.part(cost.Subject(), cost.Source, cost.MaxBits, row.Bits, row.JoinBits))
	}
	join := a.JoinCategories.Overhead()
	for i, share := range a.Categories.Overhead() {
		parts = append(parts, c.part("("+share.Name+")", "", 0, share.Bits, join[i].Bits))
	}
	return parts
}

func (c *catalog) flowParts(conn *profile.Connection, d profile.Direction) (parts []part) {
	flow := conn.Flow(d)
	for _, row := range flow.Rows {
		cost := &c.Costs[row.Cost]
		parts = append(parts, part{
			name: cost.Subject(), source: cost.Source,
			rate: divide(row.Bits-row.JoinBits, conn.SteadySeconds), joinBits: float64(row.JoinBits),
		})
	}
	if flow.Buffer == nil {
		return parts
	}
	for _, content := range flow.Buffer.Contents {
		p := part{name: content.Subject, bunches: float64(content.Count)}
		if s := c.find(false, selectorOf(string(content.Kind)), content.Subject); s != nil {
			p.source = s.source
		}
		parts = append(parts, p)
	}
	return parts
}

// declaredParts lists the leaves in the order of their declaration. Those of an
// array's item are listed once.
func (c *catalog) declaredParts(parts []part, prefix string, size *schema.Size) []part {
	members := size.Members
	if inner := c.find(true, structRule, size.Struct); inner != nil {
		members = inner.declared.Members
	}
	for _, m := range members {
		inner := c.find(true, structRule, m.Struct)
		if inner != nil && m.Type == m.Struct && !inner.declared.Stock && len(parts)+len(prefix) < maxDeclaredParts && len(inner.declared.Members) > 0 {
			parts = c.declaredParts(parts, prefix+m.Name+".", inner.declared)
			continue
		}
		parts = append(parts, part{name: prefix + m.Name, source: m.Source, maxBits: float64(m.MaxBits), unbounded: m.Unbounded != ""})
	}
	return parts
}

// blame lists a subject's parts, those that grew since the baseline first, and
// otherwise the heaviest. It reports whether any grew.
func blame(m *measure, parts, before []part) (members []Member, grew bool) {
	if m.weigh == nil {
		return nil, false
	}
	was := map[string]float64{}
	for _, p := range before {
		weight, _ := m.weigh(p)
		was[p.name] += weight
	}
	for _, p := range parts {
		weight, unit := m.weigh(p)
		if weight == 0 && !p.unbounded {
			continue
		}
		member := Member{Name: p.name, Value: weight, Unit: unit, Text: describe(weight, unit), Source: p.source}
		if len(before) > 0 {
			old := was[p.name]
			member.Baseline, grew = &old, grew || weight > old
			if now, then := describeChange(weight, old, unit); old == 0 {
				member.Text += ", new"
			} else if weight != old {
				member.Text = now + ", was " + then
			}
		}
		if p.unbounded {
			member.Text = "no bound"
		}
		members = append(members, member)
	}
	growth := func(m Member) float64 { return max(0, m.Value-was[m.Name]) }
	slices.SortStableFunc(members, func(a, b Member) int {
		return cmp.Or(cmp.Compare(growth(b), growth(a)), cmp.Compare(b.Value, a.Value))
	})
	return members, grew
}

// lastStraw guesses, with no baseline to tell, which member took a declared size
// over its limit by excess bits: one of just that size, or else the last declared
// that would have to go.
func lastStraw(parts []part, excess float64) string {
	for _, suffices := range []func(part) bool{
		func(p part) bool { return p.unbounded },
		func(p part) bool { return p.maxBits == excess },
		func(p part) bool { return p.maxBits > excess },
	} {
		for _, p := range slices.Backward(parts) {
			if suffices(p) {
				return p.name
			}
		}
	}
	return ""
}

// unboundedSource is the line of the last member that has no bound, if one has none.
func (c *catalog) unboundedSource(s *subject) string {
	for _, p := range slices.Backward(c.declaredParts(nil, "", s.declared)) {
		if p.unbounded {
			return p.source
		}
	}
	return ""
}

// explain fills in the members of a result whose limit is broken.
func (c *checker) explain(result *Result, m *measure, s, old *subject) {
	parts, wording := c.now.partsFor(m, s, result.Direction)
	var before []part
	if old != nil {
		was, how := c.baseline.partsFor(m, old, result.Direction)
		if (how == peakNotKnown) == (wording == peakNotKnown) {
			before = was
		}
	}
	members, grew := blame(m, parts, before)
	for i := range members {
		figure, change, _ := strings.Cut(members[i].Text, ", ")
		members[i].Text = strings.TrimSuffix(fmt.Sprintf(wording, figure)+", "+change, ", ")
	}
	if s.declared != nil && !grew {
		name := lastStraw(parts, math.Round((result.Value-result.Limit)/float64(max(s.declared.MaxItems, 1))))
		if i := slices.IndexFunc(members, func(m Member) bool { return m.Name == name }); i > 0 {
			members = slices.Concat(members[i:i+1], members[:i], members[i+1:])
		}
	}
	shown := maxMeasuredShown
	if s.declared != nil {
		shown = maxDeclaredShown
	}
	result.Members = members[:min(len(members), shown)]
	if len(members) > 0 {
		result.Source = cmp.Or(members[0].Source, result.Source)
	}
}
