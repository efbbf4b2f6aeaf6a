package budget

import (
	"slices"
	"strings"

	"repprof/internal/units"
)

// This file has the checks that hold a whole schema against an earlier one.

// holdsAllToGrowth reports whether max_growth also applies to what no rule names.
func (c *checker) holdsAllToGrowth() bool {
	return c.BaselineSchema != nil && c.Profile == nil && c.maxGrowth.given()
}

// checkOtherGrowth holds the game's declarations that no rule limits to the budget's max_growth.
func (c *checker) checkOtherGrowth() {
	if !c.holdsAllToGrowth() || c.baseline == nil {
		return
	}
	limited := map[*subject]bool{}
	for _, r := range c.rules {
		if r.limitsDeclared() {
			for _, s := range c.now.matchDeclared(r) {
				limited[s] = true
			}
		}
	}
	l, unbounded := limit{measure: maxDeclaredSize, line: c.maxGrowth.line}, 0
	for _, selector := range maxDeclaredSize.selectors {
		r := &rule{selector: selector, pattern: "*", line: l.line, broken: Failed, maxGrowth: c.maxGrowth}
		for _, s := range c.now.declared[selector] {
			if limited[s] || s.declared.Stock || s.declared.Unused {
				continue
			}
			f := c.now.figure(r, l.measure, s)
			old, _ := c.inBaseline(r, l.measure, s)
			switch {
			case f.doubt == "" && old != nil:
				c.checkGrowth(r, l, s, f)
			case old != nil:
				c.doubt("max_growth", s.name, l.line, "It had a bound in the baseline. %s", f.doubt)
				c.results[len(c.results)-1].Source = s.source
			case f.doubt != "":
				unbounded++
			}
		}
	}
	if unbounded > 0 {
		c.results = append(c.results, Result{
			Status: Skipped, Check: "max_growth", Subject: units.Count(unbounded) + " with no bound", Line: l.line,
			Message: "Growth is not checked for " + units.Plural(unbounded, "declaration") + " with no bound. repprof budget init --bounds drafts the bounds.",
		})
	}
}

func (r *rule) limitsDeclared() bool {
	return slices.ContainsFunc(r.limits, func(l limit) bool { return l.measure == maxDeclaredSize })
}

// doubtMissingClasses reports a schema that may lack whole classes, where a check is of
// every class. A checkout without its Git LFS files would otherwise pass them all.
func (c *checker) doubtMissingClasses() {
	const message = "It is incomplete: %s. What those declare is not checked. Import it again with every file, or accept that with incomplete: false in an overlay."
	compares := c.baseline != nil && (c.growthLine() > 0 || slices.ContainsFunc(c.failOn, func(id setting[string]) bool {
		_, isChange := changes[id.value]
		return isChange
	}))
	sweeps := slices.ContainsFunc(c.rules, func(r *rule) bool { return r.wildcard() && r.limitsDeclared() })
	if c.Schema != nil && c.Schema.Incomplete != "" && (compares || sweeps) {
		c.doubt("schema", "schema", 0, message, strings.TrimSuffix(c.Schema.Incomplete, "."))
	}
	if c.BaselineSchema != nil && c.BaselineSchema.Incomplete != "" && compares {
		c.doubt("baseline", "baseline", 0, message, strings.TrimSuffix(c.BaselineSchema.Incomplete, "."))
	}
}
