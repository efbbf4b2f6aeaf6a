package budget

import (
	"fmt"
	"math"

	"repprof/internal/units"
)

// growthLine is the line of the first max_growth that applies to anything, or 0.
func (c *checker) growthLine() int {
	if c.maxGrowth.given() && c.Profile == nil {
		return c.maxGrowth.line
	}
	for _, r := range c.rules {
		if r.maxGrowth.given() {
			return r.maxGrowth.line
		}
	}
	return 0
}

// chooseBaseline takes the baseline if it can be compared with, and says so if not.
func (c *checker) chooseBaseline() {
	line, old := c.growthLine(), c.Baseline
	switch {
	case c.BaselineError != nil:
		c.doubt("baseline", "baseline", line, "It cannot be used: %v.", c.BaselineError)
	case old == nil && line > 0 && c.DeclaredOnly:
		c.results = append(c.results, Result{Status: Skipped, Check: "max_growth", Subject: "baseline", Line: line, Message: "No baseline was given, so growth is not checked."})
	case old == nil && line > 0:
		c.doubt("baseline", "baseline", line, "The budget has max_growth, and no baseline was given. Pass --baseline with a profile from repprof analyze --json, or to check a schema alone, with the earlier schema.")
	case old == nil:
	case c.hasTraffic() && old.Source.Kind != c.now.Source.Kind:
		c.doubt("baseline", "baseline", line, "It is of a %s, and this is a %s. Their framing and rates differ, so they cannot be compared.", old.Source.Kind, c.now.Source.Kind)
	default:
		c.baseline = newCatalog(old)
		c.otherBaselineWarmup = c.hasTraffic() && !sameSeconds(old.WarmupSeconds, c.now.WarmupSeconds)
		if c.otherBaselineWarmup {
			c.doubt("baseline", "baseline", line, "It was made with a warm-up of %s, and this profile with %s. Make it again with the same --warmup.", warmupOf(old), warmupOf(c.now.Profile))
		}
	}
}

// instant is the rounding that times in a profile may have, in seconds.
const instant = 1e-4

func sameSeconds(a, b float64) bool { return math.Abs(a-b) < instant }

// inBaseline returns the same subject in the baseline and its figure, or nil.
// Connections have no identity from run to run, so the worst one stands for all.
func (c *checker) inBaseline(r *rule, m *measure, s *subject) (old *subject, before figure) {
	if c.baseline == nil || m.timed && c.otherBaselineWarmup {
		return nil, figure{}
	}
	candidates := []*subject{c.baseline.find(s.declared != nil, r.selector, s.name)}
	switch {
	case r.selector == connectionRule:
		candidates = c.baseline.match(r, m)
	case candidates[0] == nil && s.declared != nil:
		candidates = c.formerly(s)
	}
	for _, candidate := range candidates {
		if candidate == nil {
			continue
		}
		f := c.baseline.figure(r, m, candidate)
		switch {
		case f.doubt == "" && (old == nil || f.value > before.value):
			old, before = candidate, f
		case old == nil && (candidate.declared != nil || candidate.usage[f.direction] != nil):
			before = f
		}
	}
	return old, before
}

// baselineBlindSpot says why the baseline may not show s although its build sent it, and what
// to do. It is "" for a baseline that the budget would trust as a recording.
func (c *checker) baselineBlindSpot(r *rule, s *subject) string {
	old := c.baseline.Profile
	switch unnamed := unattributedPercent(old); {
	case s.declared != nil || r.selector == connectionRule:
	case !c.baseline.measures(r.selector):
		return "the baseline was saved before " + r.selector + " rules existed. Make it again from its capture."
	case unnamed > c.maxUnattributed.value:
		return fmt.Sprintf("%s of the baseline's game data has no name, over max_unattributed. Make it again, with its build's schema and any key.", units.Percent(unnamed/100))
	case !c.allowIncomplete && old.Gaps.LateConnections+old.Gaps.OneWayConnections > 0:
		return "the baseline's capture starts late, or has one direction. Record it again, or set allow_incomplete: true."
	}
	return ""
}

func (c *checker) checkGrowth(r *rule, l limit, s *subject, f figure) {
	if !r.maxGrowth.given() || c.baseline == nil || l.timed && c.otherBaselineWarmup {
		return
	}
	old, before := c.inBaseline(r, l.measure, s)
	check, blind := "max_growth of "+l.key, c.baselineBlindSpot(r, s)
	if old == nil {
		result := Result{Status: Skipped, Rule: r.String(), Line: r.maxGrowth.line, Check: check, Subject: s.name, Source: s.source}
		result.Message = "It is not in the baseline."
		if before.doubt != "" && s.declared == nil {
			result.Status, result.Message = Unsure, "The baseline lacks this figure. "+before.doubt
		} else if before.doubt != "" && c.BaselineSchema != nil {
			result.Status, result.Message = Unsure, "The baseline lacks this figure. "+before.doubt+" Give its overlay as a second --baseline."
		} else if len(c.baseline.mismatches(r)) > 0 {
			result.Status, result.Message = Unsure, "The baseline lacks this figure, and was made with a stale schema."
		} else if blind != "" {
			result.Status, result.Message = Unsure, "It is not in the baseline, but may not be new: "+blind
		}
		c.results = append(c.results, result)
		return
	}
	c.compared = true
	allowed, noise := max(before.value*r.maxGrowth.value/100, l.floor), c.baseline.noise(l.measure, old, before.direction)
	result := newResult(r, l, s, f, before.value+max(allowed, noise))
	result.Check, result.Line, result.Baseline = check, r.maxGrowth.line, &before.value
	now, then := describeChange(f.value, before.value, l.unit)
	if c.baseline.several() && s.declared == nil {
		then = fmt.Sprintf("at most %s in %s", then, units.Plural(c.baseline.Source.Runs, "baseline"))
	}
	switch {
	// What was unread in the baseline too has not grown.
	case f.least <= result.Limit && f.most-(before.most-before.value) > result.Limit:
		result = unproven(result, r, l, f)
	case f.least <= result.Limit:
		result.Message = fmt.Sprintf("The %s is %s, and was %s.", l.noun, now, then)
		if f.least > before.value+allowed {
			result.Message += " That is within what they differ by."
		}
	case blind != "" && before.most > before.value && f.least <= before.most+allowed:
		result.Status = Unsure
		result.Message = fmt.Sprintf("The %s is %s, and was %s as read, but may not have grown: %s", l.noun, now, then, blind)
	default:
		by := ""
		if before.value > 0 {
			by = " by " + units.Percent(f.value/before.value-1) + ","
		}
		result.Status = r.broken
		result.Message = fmt.Sprintf("The %s grew%s from %s to %s; max_growth allows %s%%.", l.noun, by, then, now, exact(r.maxGrowth.value))
		if noise > allowed {
			result.Message += fmt.Sprintf(" What the baselines differ by explains up to %s.", result.LimitText)
		}
		c.explain(&result, l.measure, s, old)
	}
	result.Message += restsOn(s)
	c.results = append(c.results, result)
}
