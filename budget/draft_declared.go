package budget

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"repprof/internal/safetext"
	"repprof/replication/schema"
)

// DraftDeclared returns the text of a budget that the schema passes alone: a
// max_declared_size for each of the game's structs, properties and RPCs. The headroom
// is as for Draft. leftOut has one line for each that gets no rule, with the reason.
func DraftDeclared(s *schema.Schema, headroom float64) (text []byte, leftOut []string, err error) {
	if err := checkHeadroom(headroom); err != nil {
		return nil, nil, err
	}
	in := Input{Schema: s}
	d := drafter{newCatalog(in.merged()), headroom}
	subjects := d.ownDeclared()
	if len(subjects) == 0 {
		return nil, nil, errors.New("the schema declares no struct, property or RPC of the game's own, so nothing can be given a limit")
	}
	var kept []*subject
	for _, s := range subjects {
		reason := d.unfit(s, len(kept))
		if reason != "" {
			leftOut = append(leftOut, s.name+": "+reason)
		} else {
			kept = append(kept, s)
		}
	}
	// The gate itself says which of the rest it cannot vouch for.
	for {
		text, lines := d.declaredBudget(kept, leftOut)
		b, err := Parse("budget.yaml", []byte(text))
		if err != nil {
			return nil, leftOut, errors.New("nothing in this schema has a bound, so nothing can be given a limit")
		}
		v := b.Check(in)
		if v.Status == Passed {
			return []byte(text), leftOut, nil
		}
		before := len(kept)
		reasons := map[*subject]string{}
		for _, r := range v.Results {
			if s := lines[r.Line]; s != nil && r.Status != Passed && reasons[s] == "" {
				reasons[s] = r.Message
				leftOut = append(leftOut, s.name+": "+r.Message)
			}
		}
		kept = slices.DeleteFunc(kept, func(s *subject) bool { return reasons[s] != "" })
		if len(kept) == before {
			return nil, leftOut, fmt.Errorf("no budget can pass this schema: %s", v.Results[0].Message)
		}
	}
}

// ownDeclared lists what the game declares, the largest first. A struct that nothing
// sends is among them only in a schema that has nothing else.
func (d drafter) ownDeclared() (subjects []*subject) {
	own := func(selector string) []*subject {
		return slices.DeleteFunc(slices.Clone(d.declared[selector]), func(s *subject) bool { return s.declared.Stock })
	}
	subjects = slices.Concat(own(propertyRule), own(rpcRule))
	sendsNothing := len(subjects) == 0
	for _, s := range own(structRule) {
		if sendsNothing || !s.declared.Unused {
			subjects = append(subjects, s)
		}
	}
	slices.SortStableFunc(subjects, func(a, b *subject) int { return cmp.Compare(b.declared.MaxBits, a.declared.MaxBits) })
	return subjects
}

// unfit says why a subject can have no rule after that many others, or is empty.
func (d drafter) unfit(s *subject, rules int) string {
	switch {
	case s.declared.Unbounded != "":
		return s.declared.Unbounded
	case s.declared.MaxBits == 0:
		return "it has no bits"
	case rules == maxRules:
		return fmt.Sprintf("a budget holds %d rules, and the others are larger", maxRules)
	}
	return ""
}

// declaredBudget also returns the subject of each line that is part of a rule.
func (d drafter) declaredBudget(subjects []*subject, leftOut []string) (string, map[int]*subject) {
	lines := []string{
		fmt.Sprintf("# Each limit is the most that the schema allows, and %s%% more.", exact(d.headroom*100)),
		fmt.Sprintf("version: %d", fileVersion),
		"# max_growth: 5%  # needs repprof check --baseline",
	}
	changes := widerCondition + " and " + newlyReliable
	oversize := slices.ContainsFunc(d.Declared, func(s schema.Size) bool { return s.Refused && !s.Stock })
	if oversize {
		lines = append(lines, "# This schema raises oversize. Add it to fail_on once that is fixed.", "# With a baseline, fail_on can also have "+changes+".")
	} else {
		lines = append(lines, "fail_on: [oversize]  # with a baseline, also "+changes)
	}
	lines = append(lines, "rules:")
	byLine := map[int]*subject{}
	for _, selector := range []string{structRule, propertyRule, rpcRule} {
		own := slices.DeleteFunc(slices.Clone(subjects), func(s *subject) bool { return selectorOf(s.declared.Kind) != selector })
		slices.SortStableFunc(own, func(a, b *subject) int { return strings.Compare(a.name, b.name) })
		for _, s := range own {
			limit := "    " + maxDeclaredSize.key + ": " + sizeText(d.raise(float64(s.declared.MaxBits)))
			if s.declared.Defaulted != "" {
				limit += "  # rests on the defaults for " + safetext.Line(s.declared.Defaulted)
			}
			lines = append(lines, "  - "+selector+": "+quoted(s.name), limit)
			byLine[len(lines)-1], byLine[len(lines)] = s, s
		}
	}
	if len(leftOut) > 0 {
		lines = append(lines, "", "# Left out, and so not checked:")
	}
	for _, line := range leftOut {
		lines = append(lines, "#   "+safetext.Line(line))
	}
	return strings.Join(lines, "\n") + "\n", byLine
}
