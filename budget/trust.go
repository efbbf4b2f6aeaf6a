package budget

import (
	"fmt"
	"slices"
	"strings"

	"repprof/budget/internal/findings"
	"repprof/decode/profile"
	"repprof/internal/names"
	"repprof/internal/units"
	"repprof/replication/schema"
)

// checkCapture asks whether the input as a whole can be trusted.
func (c *checker) checkCapture() {
	p := c.now.Profile
	if c.otherWarmup = c.warmup.given() && !sameSeconds(c.warmup.value.Seconds(), p.WarmupSeconds); c.otherWarmup {
		c.doubt("warmup", p.Source.Kind, c.warmup.line, "The budget has a warm-up of %s, and the profile was made with %s. Make it again with --warmup %s.",
			units.Duration(c.warmup.value), warmupOf(p), c.warmup.value)
	}
	c.checkShare("max_unattributed", c.maxUnattributed, unattributedPercent(p), "of the game's data has no name", largestGap(p))
	if p.Source.Kind != profile.SourceReplay {
		c.checkShare("max_missing", c.maxMissing, missingPercent(p), "of the packets are not in the capture, or not whole",
			"Capture with a larger buffer, and with no snap length.")
	}
	if gaps := incomplete(p); len(gaps) > 0 && !c.allowIncomplete {
		c.doubt("capture", p.Source.Kind, 0, "It is incomplete: %s. To judge it all the same, set allow_incomplete: true.", strings.Join(gaps, "; "))
		c.results[len(c.results)-1].Place = p.Gaps.First
	}
}

func (c *checker) checkShare(key string, most setting[float64], percent float64, what, advice string) {
	result := Result{Status: Passed, Line: most.line, Check: key, Subject: c.now.Source.Kind, Value: percent, Limit: most.value, Unit: unitPercent}
	result.ValueText, result.LimitText = describeBoth(percent, most.value, unitPercent)
	result.Message = fmt.Sprintf("%s %s, within the limit of %s.", result.ValueText, what, result.LimitText)
	if percent > most.value {
		result.Status = Unsure
		result.Message = fmt.Sprintf("%s %s, over the limit of %s. %s", result.ValueText, what, result.LimitText, advice)
	}
	c.results = append(c.results, result)
}

func unattributedPercent(p *profile.Profile) float64 { return 100 * p.UnattributedShare() }

// missingPercent takes the larger of two counts that may be of the same packets:
// those that acks show to be missing, and those that the capture tool says it lost.
func missingPercent(p *profile.Profile) float64 {
	absent := max(p.Gaps.MissedPackets, p.Gaps.DroppedPackets)
	return min(100, 100*float64(absent+p.Gaps.CutPackets)/float64(max(p.Totals.Packets+absent, 1)))
}

func largestGap(p *profile.Profile) string {
	i := slices.IndexFunc(p.Costs, func(row profile.Cost) bool { return row.Kind == profile.KindUnattributed })
	if i < 0 {
		return ""
	}
	return fmt.Sprintf("The largest gap is %s (%s); repprof schema check lists them.", p.Costs[i].Class, p.Costs[i].Name)
}

// incomplete lists the gaps whose size cannot be known.
func incomplete(p *profile.Profile) (gaps []string) {
	if n := p.Gaps.LateConnections; n > 0 {
		gaps = append(gaps, "it starts after the handshake of "+units.Plural(n, "connection"))
	}
	if n := p.Gaps.OneWayConnections; n > 0 {
		gaps = append(gaps, "it has only one direction of "+units.Plural(n, "connection"))
	}
	for _, name := range p.Gaps.CutFiles {
		gaps = append(gaps, name+" is cut short")
	}
	if findings.IsDoubled(p) {
		gaps = append(gaps, "most packets are in it twice (editcap -d removes copies)")
	}
	if n := p.Gaps.ClockSteps; n > 0 {
		gaps = append(gaps, "its clock steps "+units.Plural(n, "time")+" (repprof analyze says how)")
	}
	if slices.ContainsFunc(p.Costs, func(row profile.Cost) bool { return row.Name == profile.Other && row.Class == profile.Other }) {
		gaps = append(gaps, "it has more rows than a profile keeps apart")
	}
	for _, warning := range p.Source.Warnings {
		gaps = append(gaps, strings.TrimSuffix(warning, "."))
	}
	return gaps
}

// doubtSchema reports each way in which the schema hides some of what a rule
// should see, and whether there was any.
func (c *checker) doubtSchema(r *rule) bool {
	before := len(c.results)
	add := func(subject, source string, place profile.Place, format string, args ...any) {
		c.results = append(c.results, Result{
			Status: Unsure, Rule: r.String(), Line: r.line, Check: "schema", Subject: subject,
			Message: fmt.Sprintf(format, args...), Place: place, Source: source,
		})
	}
	for _, m := range c.now.mismatches(r) {
		add(m.Class, m.Source, m.First, "There is a schema mismatch in %s, which the rule cannot see into: %s. Bring the schema up to date.",
			units.Plural(m.Blocks, "block"), strings.TrimSuffix(m.Detail, "."))
	}
	if !slices.ContainsFunc(r.limits, func(l limit) bool { return l.measure != maxDeclaredSize }) {
		return len(c.results) > before
	}
	for _, s := range c.now.match(r, maxSize) {
		if r.selector == structRule {
			if m := c.now.opaqueMember(s.name, map[string]bool{}); m != nil {
				add(s.name, m.Source, profile.Place{}, "It holds %s, which is opaque, so an update with that cannot be measured. Describe it in the schema, or limit the property.", m.Name)
			}
		}
		if r.wildcard() || r.selector == classRule {
			continue
		}
		for _, k := range c.now.Classes {
			share := 100 * float64(k.UnattributedBits) / float64(max(k.Bits, 1))
			if !k.Known && slices.Contains(s.classes, k.Name) && share > max(c.maxUnattributed.value, mostlyUnread) {
				add(k.Name, k.Source, k.Largest, "The schema does not have this class, and %s of it could not be read, which may hide %s. Add the class to the schema.",
					units.Percent(share/100), s.name)
			}
		}
	}
	return len(c.results) > before
}

// mostlyUnread is the percentage of an inferred class that may have no name. Such
// a class never has a mismatch: a stale schema only makes it fit less well.
const mostlyUnread = 50

// mismatches lists those of the classes that a rule touches.
func (c *catalog) mismatches(r *rule) (list []profile.Mismatch) {
	for _, m := range c.Mismatches {
		if c.touches(r, &m) {
			list = append(list, m)
		}
	}
	return list
}

func (c *catalog) touches(r *rule, m *profile.Mismatch) bool {
	switch r.selector {
	case connectionRule:
		return false
	case structRule:
		return slices.ContainsFunc(m.Structs, r.matches)
	case classRule:
		return r.matches(m.Class)
	}
	// Nothing of the class may have been read, so what it declares counts too.
	class, _, _ := strings.Cut(r.pattern, ".")
	declares := func(s *subject) bool {
		return r.matches(m.Class+"."+s.declared.Name) || r.matches(s.name) && !s.declared.Stock
	}
	sent := func(s *subject) bool { return slices.Contains(s.classes, m.Class) && r.matches(s.name) }
	return names.Match(class, m.Class) && (class != "*" || r.matches(m.Class+".")) ||
		slices.ContainsFunc(c.inherited(r.selector, m.Class), declares) || slices.ContainsFunc(c.measured[r.selector], sent)
}

// opaqueMember looks through the game's own structs. In the engine's, the opaque
// members are ones that are seldom sent.
func (c *catalog) opaqueMember(name string, seen map[string]bool) *schema.Size {
	s := c.find(true, structRule, name)
	if s == nil || s.declared.Stock || seen[name] {
		return nil
	}
	seen[name] = true
	for i, m := range s.declared.Members {
		if isOpaque(&m) {
			return &s.declared.Members[i]
		}
		if inner := c.opaqueMember(m.Struct, seen); inner != nil {
			return inner
		}
	}
	return nil
}
