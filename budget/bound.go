package budget

import (
	"math"
	"slices"

	"repprof/decode/profile"
	"repprof/decode/span"
	"repprof/replication/schema"
)

// The least that one send, and one bunch, can take.
const (
	leastSendBits  = 9
	leastBunchBits = 32
)

// figures takes a measure of each subject that a rule matches. Every bit that could
// belong to a subject counts toward the most that its figure can be.
func (c *catalog) figures(r *rule, m *measure) ([]*subject, []figure) {
	subjects := c.match(r, m)
	figures := make([]figure, len(subjects))
	for i, s := range subjects {
		figures[i] = c.figure(r, m, s)
	}
	return subjects, figures
}

func (c *catalog) figure(r *rule, m *measure, s *subject) figure {
	f := m.of(c.Profile, r, s)
	f.least, f.most = f.value, f.value
	if m == maxDeclaredSize {
		return f
	}
	f.least, f.excuse = c.least(r, m, s, f), "not all of that is sure to be its own. See repprof schema check."
	if whole := c.leastIfWhole(r, m, s, f); whole < f.least {
		f.least, f.excuse = whole, "the packets that the capture lacks may have raised it. "+recordAgain
	}
	var list []*unread
	for _, u := range c.unreadFor(r.selector) {
		if c.couldBelong(u, r.selector, s) {
			list = append(list, u)
		}
	}
	c.raise(&f, r, m, s, list)
	return f
}

// hidden returns a subject, and its figure, for each class whose unread bits could
// be something that a rule matches and that was never read.
func (c *catalog) hidden(r *rule, m *measure, measured []*subject) (subjects []*subject, figures []figure) {
	if m == maxDeclaredSize {
		return nil, nil
	}
	var shared []*unread // what could be any class's
	var classes []*class
	own := map[*class][]*unread{}
	for _, u := range c.unreadFor(r.selector) {
		switch {
		case !c.couldMatch(u, r, measured):
		case u.owner != ownObject || u.class.objectName || r.selector == structRule || r.selector == categoryRule:
			shared = append(shared, u)
		default:
			if own[u.class] == nil {
				classes = append(classes, u.class)
			}
			own[u.class] = append(own[u.class], u)
		}
	}
	add := func(name string, list []*unread) {
		s, f := &subject{name: name}, figure{}
		c.raise(&f, r, m, s, list)
		subjects, figures = append(subjects, s), append(figures, f)
	}
	for _, k := range classes {
		add(k.name, slices.Concat(own[k], shared))
	}
	if len(shared) > 0 {
		add(r.pattern, shared)
	}
	return subjects, figures
}

// raise sets f.most to what the figure would be if all of list belonged to s.
func (c *catalog) raise(f *figure, r *rule, m *measure, s *subject, list []*unread) {
	for _, d := range m.directions(r) {
		most, heaviest := 0.0, 0.0
		if s.usage[d] != nil {
			most = m.take(c.Profile, s, d).value
		}
		read := most
		if m == maxP99Size && s.usage[d] != nil && s.class != nil && c.hasRivals(s.class) {
			// Another class's small updates may have brought the percentile down.
			f.raise(float64(s.usage[d].MaxBits), "some objects are only inferred to be of "+s.class.name, startEarlier)
		}
		var cause *unread
		for _, u := range list {
			if u.direction != d {
				continue
			}
			share := c.share(u, r, m, s)
			switch {
			// A category is measured a packet at a time, so its sizes add up too.
			case m.timed || m == maxReliableBuffer || r.selector == categoryRule:
				most += share
			case c.mayGoOnIn(u, r, s):
				most = max(most, float64(s.usage[d].MaxBits)+share)
			default:
				most = max(most, share)
			}
			if share > heaviest {
				cause, heaviest = u, share
			}
		}
		bound := figure{most: most}
		if most > read {
			bound.cause, bound.cure, bound.unread = cause.cause, cause.cure, cause
		}
		c.allowForWarmup(&bound, m, s, d, list)
		c.allowForGaps(&bound, r, m, s, d, list)
		if bound.most > f.most {
			f.most, f.cause, f.cure, f.unread = bound.most, bound.cause, bound.cure, bound.unread
		}
	}
}

// mayGoOnIn reports whether an update of s may be read in part, with the rest of it in u.
// That takes a flattened struct, whose members are sent one by one.
func (c *catalog) mayGoOnIn(u *unread, r *rule, s *subject) bool {
	if r.selector != propertyRule || len(s.rows) == 0 || u.class != s.class || u.loose || u.part >= guessedRow {
		return false
	}
	declared := c.declarationOf(r.selector, s)
	return u.part == wholeBlock || declared == nil || c.holds(declared, isOpaque)
}

// share is the most that u can add to a figure of s, or be as one update of it.
func (c *catalog) share(u *unread, r *rule, m *measure, s *subject) float64 {
	counted := u.usage == s.usage[u.direction] || (r.selector == classRule || r.selector == actorRule) && u.class == s.class
	switch {
	case u.unbounded:
		return math.Inf(1)
	case m == maxReliableBuffer:
		return math.Floor(float64(u.size) / leastBunchBits)
	case r.selector == connectionRule, counted && m.timed:
		return 0
	case !m.timed && r.selector == categoryRule:
		// One packet may hold several.
		return float64(max(u.size, min(u.usage.Bits, c.Traffic(u.direction).ByCategory[string(u.kind)].MaxBits)))
	case !m.timed:
		return float64(c.largest(u, r, s))
	}
	take := func(m *measure) float64 {
		value := m.take(c.Profile, &subject{usage: map[profile.Direction]*profile.Usage{u.direction: u.usage}}, u.direction).value
		if u.total > 0 {
			return min(value, float64(u.total))
		}
		return value
	}
	// A bunch whose end never comes is counted only when it is given up, which may be after the warm-up.
	if m == maxJoinSize && u.loose && !u.inPackets() && !u.state {
		return max(take(m), float64(u.usage.MaxBits))
	}
	// A block holds a property once, but any number of calls and of structs.
	if m == maxCallRate && (u.loose || u.part != guessedRow && (r.selector == rpcRule || r.selector == structRule)) {
		least := int64(leastSendBits)
		if declared := c.declarationOf(r.selector, s); declared != nil {
			least = max(least, declared.MinBits)
		}
		return math.Floor(take(maxPeakRate) / float64(least))
	}
	return take(m)
}

// largest is the largest update of s that u can hold.
func (c *catalog) largest(u *unread, r *rule, s *subject) int64 {
	// Where a block of the subject's own class stopped making sense, its type is in doubt too.
	trusted := u.owner != ownObject || !slices.Contains(s.classes, u.class.name)
	if byType := c.sizeByType(c.declarationOf(r.selector, s)); trusted && byType > 0 {
		return min(u.size, byType)
	}
	return u.size
}

// declarationOf returns the declaration of a measured struct, property or RPC, or nil.
func (c *catalog) declarationOf(selector string, s *subject) *schema.Size {
	if selector == structRule && s.usage != nil {
		if declared := c.find(true, structRule, s.name); declared != nil {
			return declared.declared
		}
	}
	if s.field == "" {
		return nil
	}
	return c.declaration(s.class, selector, s.field)
}

// least is the part of a figure that is sure to be its subject's.
func (c *catalog) least(r *rule, m *measure, s *subject, f figure) float64 {
	usage := s.usage[f.direction]
	switch {
	case usage == nil:
		return f.value
	case s.class != nil && (s.class.nameless || c.hasRivals(s.class)):
		return 0
	case s.estimatedBits > 0:
		return max(0, f.value-float64(s.estimatedBits))
	case r.selector != classRule:
		return f.value
	}
	// A class's figures include the bunches of its channel that were not cut into blocks.
	least, largestRow := f.value, 0.0
	for _, row := range s.rows {
		if row.Direction != f.direction {
			continue
		}
		value := m.take(c.Profile, &subject{usage: map[profile.Direction]*profile.Usage{f.direction: &row.Usage}}, f.direction).value
		switch {
		case row.Kind != profile.KindUnattributed || row.Name != span.ReasonUnfinished && row.Name != span.ReasonBadBunch:
			largestRow = max(largestRow, value)
		case m.timed:
			least -= value
		case float64(row.MaxBits) >= f.value:
			least = 0
		}
	}
	if m == maxP99Size {
		largestRow = 0
	}
	return max(least, min(largestRow, f.value))
}
