package budget

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"repprof/decode/profile"
	"repprof/internal/units"
	"repprof/replication/schema"
)

// Input is what a budget is held against. It needs a Profile, a Schema or both.
type Input struct {
	Profile *profile.Profile
	// Schema, if not nil, gives the declared sizes in place of the Profile's own.
	Schema *schema.Schema
	// DeclaredOnly skips what needs traffic, where it would otherwise be Unsure.
	DeclaredOnly bool

	// Baseline is what max_growth compares with. BaselineError says why one that
	// was asked for could not be had; the other limits are still checked.
	Baseline      *profile.Profile
	BaselineError error
	// BaselineSchema takes the place of Baseline where a Schema is checked alone. It
	// takes the bounds that it lacks from Schema.
	BaselineSchema *schema.Schema
}

// A checker makes one verdict.
type checker struct {
	*Budget
	Input
	now, baseline *catalog // baseline is nil if there is none that can be used
	results       []Result
	// These are set if the rates were taken with another warm-up.
	otherWarmup, otherBaselineWarmup bool
	former                           map[*subject][]*subject // filled on demand
	compared                         bool                    // with the baseline, at least once
}

// Check holds the input against every limit. It changes none of it.
func (b *Budget) Check(in Input) *Verdict {
	if in.DeclaredOnly && in.Profile != nil {
		in.Profile = &profile.Profile{Limits: in.Profile.Limits, Declared: in.Profile.Declared, Parents: in.Profile.Parents, Incomplete: in.Profile.Incomplete}
	}
	if in.BaselineSchema != nil && in.Schema != nil && in.Profile == nil {
		in.Baseline = Input{Schema: in.BaselineSchema.WithBoundsOf(in.Schema)}.merged()
		in.Baseline.Source.Kind = "schema"
	}
	c := &checker{Budget: b, Input: in, now: newCatalog(in.merged())}
	if c.hasTraffic() {
		c.checkCapture()
	}
	c.chooseBaseline()
	c.checkSize()
	c.checkFindings()
	for _, r := range b.rules {
		c.checkRule(r)
	}
	c.checkOtherGrowth()
	c.doubtMissingClasses()
	if c.baseline != nil && !c.compared && c.growthLine() > 0 {
		c.doubt("baseline", "baseline", c.growthLine(), "It has none of the figures that the rules limit, so max_growth compares nothing.")
	}
	return c.verdict()
}

func (c *checker) hasTraffic() bool { return c.Profile != nil && !c.DeclaredOnly }

// merged is the profile, which may be empty, with the schema's declarations.
func (in Input) merged() *profile.Profile {
	var p profile.Profile
	if in.Profile != nil {
		p = *in.Profile
	}
	if in.Schema == nil {
		return &p
	}
	if in.Profile == nil {
		p.Limits = profile.Limits(in.Schema.Limits)
	}
	p.Declared, p.Parents, p.Incomplete = in.Schema.Sizes(), map[string]string{}, slices.Concat(p.Incomplete, incompleteIn(in.Schema))
	p.Incomplete = slices.Compact(p.Incomplete)
	for _, k := range in.Schema.Classes {
		if k.Parent != nil {
			p.Parents[k.Name] = k.Parent.Name
		}
	}
	return &p
}

func (c *checker) doubt(check, subject string, line int, format string, args ...any) {
	c.results = append(c.results, Result{Status: Unsure, Check: check, Subject: subject, Line: line, Message: fmt.Sprintf(format, args...)})
}

// withoutTraffic records a check that needs a capture and has none.
func (c *checker) withoutTraffic(result Result) {
	result.Status, result.Message = Unsure, "This needs a capture. To check declared sizes alone, pass --declared-only."
	if c.DeclaredOnly {
		result.Status, result.Message = Skipped, "This needs a capture."
	}
	c.results = append(c.results, result)
}

func (c *checker) checkRule(r *rule) {
	if c.doubtSchema(r) {
		// What could be read is still judged, since a broken limit comes first.
		defer c.dropPasses(len(c.results))
	}
	reported := map[bool]bool{} // that nothing matches, in the schema and in the traffic
	for _, l := range r.limits {
		declared := l.measure == maxDeclaredSize
		result := Result{Rule: r.String(), Line: l.line, Check: l.key, Subject: r.pattern}
		switch {
		case !declared && !c.hasTraffic():
			c.withoutTraffic(result)
		case !c.now.measures(r.selector):
			result.Status, result.Message = Unsure, "The profile does not have this figure. Make it again from its capture."
			c.results = append(c.results, result)
		case l.timed && c.otherWarmup:
			result.Status, result.Message = Unsure, "The profile was made with another warm-up."
			c.results = append(c.results, result)
		case !c.checkLimit(r, l) && !reported[declared]:
			reported[declared] = true
			result.Status, result.Line, result.Message = Unsure, r.line, c.now.unmatched(r, l.measure)
			if r.allowMissing {
				result.Status, result.Message = Skipped, "Nothing matches, which the rule allows."
			}
			c.results = append(c.results, result)
		}
	}
}

// dropPasses keeps, of the results from start on, only the limits that are broken.
func (c *checker) dropPasses(start int) {
	kept := slices.DeleteFunc(c.results[start:], func(r Result) bool { return r.Status != Failed && r.Status != Warned })
	c.results = c.results[:start+len(kept)]
}

// checkLimit judges what a rule matches, and what it may match unseen. It reports
// whether it matched anything.
func (c *checker) checkLimit(r *rule, l limit) bool {
	most := l.number
	if l.percent {
		most = l.number * float64(c.now.Limits.ReliableBuffer) / 100
	}
	subjects, figures := c.now.figures(r, l.measure)
	for i, s := range subjects {
		if f := &figures[i]; s.declared != nil && f.doubt == "" && f.value <= most {
			f.doubt, f.place = c.now.disproof(r, s)
		}
	}
	hidden, bounds := c.now.hidden(r, l.measure, subjects)
	for i, s := range hidden {
		if bounds[i].most > most {
			c.results = append(c.results, unproven(newResult(r, l, s, bounds[i], most), r, l, bounds[i]))
		}
	}
	anyMeasured := slices.ContainsFunc(figures, func(f figure) bool { return f.doubt == "" })
	worst, excuses := -1, 0
	for i, s := range subjects {
		f := figures[i]
		if f.doubt != "" && f.excused && f.most <= most {
			// One result says why nothing was measured, however many subjects there are.
			if excuses++; anyMeasured || excuses > 1 {
				continue
			}
		}
		c.results = append(c.results, c.judge(r, l, s, f, most))
		switch {
		case f.doubt != "":
		case r.selector != connectionRule:
			c.checkGrowth(r, l, s, f)
		case worst < 0 || f.value > figures[worst].value:
			worst = i
		}
	}
	if worst >= 0 {
		c.checkGrowth(r, l, subjects[worst], figures[worst])
	}
	return len(subjects) > 0
}

// unproven turns the result of a figure into that of one which may be over result.Limit.
func unproven(result Result, r *rule, l limit, f figure) Result {
	most, allowed := describeBoth(f.most, result.Limit, l.unit)
	cause, cure := f.cause, f.cure
	switch {
	case f.least < f.value && f.value > result.Limit:
		result.Message = fmt.Sprintf("The %s is %s, against a limit of %s, but %s", l.noun, result.ValueText, allowed, f.excuse)
	case math.IsInf(f.most, 1):
		result.Message = fmt.Sprintf("The %s cannot be known: %s. %s", l.noun, cause, cure)
	case f.value == 0:
		result.Message = fmt.Sprintf("The %s may be up to %s, against a limit of %s: %s. %s", l.noun, most, allowed, cause, cure)
	default:
		result.Message = fmt.Sprintf("The %s is %s as read, and may be up to %s, against a limit of %s: %s. %s", l.noun, result.ValueText, most, allowed, cause, cure)
	}
	if u := f.unread; u != nil {
		result.Direction, result.Place, result.Source = u.direction, u.usage.Largest, cmp.Or(u.source, result.Source)
	}
	// At its worst, a limit of severity warning would still not fail.
	result.Status = Unsure
	if r.broken == Warned {
		result.Status = Warned
	}
	result.Value, result.Limit, result.Unit, result.ValueText, result.LimitText = 0, 0, "", "", ""
	return result
}

func newResult(r *rule, l limit, s *subject, f figure, most float64) Result {
	result := Result{
		Status: Passed, Rule: r.String(), Line: l.line, Check: l.key, Subject: s.name, Direction: f.direction,
		Value: f.value, Limit: most, Unit: l.unit, Place: f.place, Source: s.source,
	}
	result.ValueText, result.LimitText = describeBoth(f.value, most, l.unit)
	return result
}

func (c *checker) judge(r *rule, l limit, s *subject, f figure, most float64) Result {
	result := newResult(r, l, s, f, most)
	old, before := c.inBaseline(r, l.measure, s)
	if old != nil {
		result.Baseline = &before.value
	}
	switch {
	case f.least > most:
		is := "is"
		if f.doubt != "" {
			is = "is at least"
		}
		result.Status = r.broken
		result.Message = fmt.Sprintf("The %s %s %s, over the limit of %s.", l.noun, is, result.ValueText, l.quote(result.LimitText)) + restsOn(s)
		if s.class != nil && !r.matches(s.name) {
			result.Message += fmt.Sprintf(" The rule covers it since %s is inferred to be a %s, or a child of one.", s.class.name, s.class.parent.name)
		}
		if f.doubt != "" && r.broken == Warned && !f.excused {
			result.Status, result.Message = Unsure, result.Message+" "+f.doubt
		}
		c.explain(&result, l.measure, s, old)
	case f.most > most && (f.doubt == "" || f.excused):
		return unproven(result, r, l, f)
	case f.doubt != "":
		result.Status, result.Message = Unsure, f.doubt
		if f.excused && r.allowMissing && s.usage[f.direction] == nil {
			result.Status = Skipped
		}
		if s.declared != nil {
			result.Source = cmp.Or(c.now.unboundedSource(s), s.source)
		}
		result.Value, result.Limit, result.Unit, result.ValueText, result.LimitText = 0, 0, "", "", ""
	default:
		result.Message = fmt.Sprintf("The %s is %s, within the limit of %s.", l.noun, result.ValueText, l.quote(result.LimitText)) + restsOn(s)
	}
	return result
}

var worstFirst = []Status{Failed, Unsure, Warned, Passed, Skipped}

func (c *checker) verdict() *Verdict {
	rank := func(s Status) int { return slices.Index(worstFirst, s) }
	slices.SortStableFunc(c.results, func(a, b Result) int {
		return cmp.Or(rank(a.Status)-rank(b.Status), a.Line-b.Line)
	})
	counts := func(r Result) bool { return r.Status != Skipped || r.Check == maxDeclaredSize.key }
	if len(c.results) == 0 || !c.hasTraffic() && !slices.ContainsFunc(c.results, counts) {
		c.doubt("max_declared_size", "schema", 0, "No rule limits a declared size in this schema, so nothing was checked.")
		return c.verdict()
	}
	v := &Verdict{Format: VerdictFormat, Version: VerdictVersion, Status: c.results[0].Status, Budget: c.name, Results: c.results}
	if c.hasTraffic() {
		v.Source = new(c.Profile.Source)
	}
	if c.Baseline != nil {
		v.Baseline = new(c.Baseline.Source)
	}
	if v.Status == Skipped {
		v.Status = Passed
	}
	v.Summary = v.summary()
	return v
}

func (v *Verdict) summary() string {
	checks := units.Plural(len(v.Results)-v.Count(Skipped), "check")
	count := func(s Status) string { return units.Count(v.Count(s)) }
	switch {
	case v.Status == Failed && v.Count(Unsure) > 0:
		return fmt.Sprintf("Over budget: %s of %s failed, and %s could not be decided.", count(Failed), checks, count(Unsure))
	case v.Status == Failed:
		return fmt.Sprintf("Over budget: %s of %s failed.", count(Failed), checks)
	case v.Status == Unsure:
		return fmt.Sprintf("Unsure whether the budget holds: %s of %s could not be decided.", count(Unsure), checks)
	case v.Status == Warned:
		return fmt.Sprintf("Within budget, with %s in %s.", units.Plural(v.Count(Warned), "warning"), checks)
	}
	return fmt.Sprintf("Within budget: %s passed.", checks)
}
