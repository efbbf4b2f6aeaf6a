package budget

import (
	"fmt"
	"slices"
	"strings"

	"repprof/decode/profile"
	"repprof/internal/engine"
	"repprof/replication/schema"
)

// What fail_on may name besides findings: changes of a declaration since the baseline.
const (
	widerCondition = "wider-condition"
	newlyReliable  = "newly-reliable"
)

// A change is one of those.
type change struct {
	selector string
	// judge returns what is wrong, or "".
	judge func(old, now *schema.Size) string
	none  string
}

var changes = map[string]change{
	widerCondition: {propertyRule, func(old, now *schema.Size) string {
		if !engine.ConditionWidens(old.Condition, now.Condition) {
			return ""
		}
		return fmt.Sprintf("Its condition was %s, and is %s, so it can go to clients that it was kept from.", old.Condition, now.Condition)
	}, "No condition is wider than in the baseline."},
	newlyReliable: {rpcRule, func(old, now *schema.Size) string {
		if now.Reliable == nil || !*now.Reliable || old.Reliable != nil && *old.Reliable {
			return ""
		}
		return "It is reliable, and was not in the baseline. Each call now stays in the reliable buffer until it is acked."
	}, "No RPC has become reliable since the baseline."},
}

// checkChange holds each declaration against what it was in the baseline.
func (c *checker) checkChange(id setting[string], kind change) {
	result := Result{Status: Unsure, Check: "fail_on", Line: id.line, Subject: id.value}
	switch {
	case c.baseline == nil && c.BaselineError == nil && c.DeclaredOnly:
		result.Status, result.Message = Skipped, "No baseline was given, so this is not checked."
	case c.baseline == nil:
		result.Message = "This needs a baseline. Pass --baseline with the main branch's schema, or a profile that was made with it."
	case !hasDeclarations(c.baseline.Profile) || !hasDeclarations(c.now.Profile):
		result.Message = "A profile here does not have the schema's conditions and reliability. Make it again from its capture, with --schema."
	case !c.sharesDeclarations():
		result.Message = "The baseline has none of this schema's properties and RPCs, so nothing was compared. Import the same folder on both sides."
	default:
		before := len(c.results)
		for _, now := range c.now.declared[kind.selector] {
			c.judgeChange(id, kind, now)
		}
		c.doubtChange(id, kind)
		if len(c.results) > before {
			return
		}
		result.Status, result.Message = Passed, kind.none
	}
	c.results = append(c.results, result)
}

func (c *checker) sharesDeclarations() bool {
	hasFormer := func(s *subject) bool { return len(c.formerly(s)) > 0 }
	return slices.ContainsFunc(c.now.declared[propertyRule], hasFormer) || slices.ContainsFunc(c.now.declared[rpcRule], hasFormer)
}

func (c *checker) judgeChange(id setting[string], kind change, now *subject) {
	for _, old := range c.formerly(now) {
		message := kind.judge(old.declared, now.declared)
		if message == "" {
			continue
		}
		if !strings.EqualFold(old.name, now.name) {
			message += " In the baseline it is " + old.name + "."
		}
		c.results = append(c.results, Result{
			Status: Failed, Rule: "fail_on: " + id.value, Line: id.line, Check: "fail_on", Subject: now.name, Message: message, Source: now.source,
		})
		return
	}
}

// doubtChange reports a declaration of the baseline that an incomplete class may still have.
func (c *checker) doubtChange(id setting[string], kind change) {
	for _, old := range c.baseline.declared[kind.selector] {
		k := c.now.class(old.declared.Class)
		if c.now.declaration(k, kind.selector, old.declared.Name) == nil && c.now.isIncomplete(k) {
			c.doubt("fail_on", old.name, id.line, "It is gone from a class that the schema marks as incomplete, so %s cannot be ruled out.", id.value)
		}
	}
}

// hasDeclarations is false for a replay's profile, and for one that was saved before sizes had conditions.
func hasDeclarations(p *profile.Profile) bool {
	for _, size := range p.Declared {
		if size.Condition != "" || size.Reliable != nil {
			return true
		}
	}
	return false
}

// restsOn is the sentence for a declared size that only the schema's defaults bound, or "".
func restsOn(s *subject) string {
	if s.declared == nil || s.declared.Defaulted == "" {
		return ""
	}
	return " That rests on the schema's defaults, since " + s.declared.Defaulted + " has no bound of its own."
}
