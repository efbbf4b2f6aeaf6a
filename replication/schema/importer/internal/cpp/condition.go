package cpp

import (
	"slices"
	"strings"
)

// This file follows the variables that hold a replication condition, through the
// statements of one function.

const noCondition = "COND_None"

// noteBranch finds the statement that the if, else or switch at i governs.
func (p *parser) noteBranch(i int) {
	if p.ts.at(i + 1).is("constexpr") {
		i++
	}
	if p.branchAt = i + 1; !p.ts[i].is("else") {
		_, p.branchAt, _ = p.ts.group(i + 1)
	}
}

// underBranch reports whether the statement that starts at i may not run.
func (p *parser) underBranch(i int) bool { return p.inBranch || p.top().inBranch || i == p.branchAt }

// declareCondition reads the name and any initialiser of a variable that holds a condition.
func (p *parser) declareCondition(i int) {
	for p.ts.at(i).is("const") || p.ts.at(i).is("&") {
		i++
	}
	end := p.ts.until(i, ";")
	if end < 0 || p.ts[i].kind != ident || p.parens > 0 {
		return
	}
	if !p.top().code && p.ts[i+1].is("(") && !p.ts[i:end].mentions("COND_") {
		return // a function
	}
	for _, declarator := range p.ts[i:end].split(false) {
		if len(declarator) == 0 {
			continue
		}
		name := declarator[0].text
		if len(p.scopes) > 0 {
			remember(&p.scopes[len(p.scopes)-1].shadowed, name, p.conditions[name])
		}
		p.conditions[name] = p.condition(declarator[1:])
	}
}

// remember keeps the first condition that it is given for a name.
func remember(earlier *map[string]string, name, condition string) {
	if *earlier == nil {
		*earlier = map[string]string{}
	}
	if _, ok := (*earlier)[name]; !ok {
		(*earlier)[name] = condition
	}
}

// assignCondition follows an assignment to a variable that holds a condition, or to its Condition.
func (p *parser) assignCondition(i int) {
	variable := i
	if p.ts.at(i - 1).is(".") {
		if !p.ts[i].is("Condition") || p.ts.at(i-2).kind != ident {
			return
		}
		variable = i - 2
	} else if p.conditions[p.ts[i].text] == "" {
		return
	}
	end := p.ts.until(i, ";,}")
	if end < 0 {
		return
	}
	name, condition := p.ts[variable].text, p.condition(p.ts[i+2:end])
	if variable == p.branchAt && condition != p.conditions[name] {
		condition = Unknown
	}
	p.setCondition(name, condition)
}

// passCondition follows a statement that hands a variable to a function, which may change
// it. One that is also handed the list of properties only registers them.
func (p *parser) passCondition(i int) {
	if p.function != "GetLifetimeReplicatedProps" || p.parens > 0 || !p.top().code || isMacro(p.ts[i].text) || p.ts.at(i-1).kind == ident && i != p.branchAt {
		return
	}
	args, next, ok := p.ts.group(i + 1)
	if !ok || !p.ts[i+1].is("(") || !p.ts.at(next).is(";") || args.mentions("OutLifetimeProps") || p.ts[i].is("check") {
		return
	}
	for _, arg := range args.split(false) {
		if name := arg.last(ident); len(arg) <= 2 && p.conditions[name] != "" {
			p.setCondition(name, Unknown)
		}
	}
}

func (p *parser) setCondition(name, condition string) {
	for i := len(p.scopes) - 1; i >= max(len(p.scopes)-maxNesting, 0); i-- {
		s := &p.scopes[i]
		if _, declared := s.shadowed[name]; declared {
			break
		}
		if s.branch {
			remember(&s.assigned, name, p.conditions[name])
		}
	}
	p.conditions[name] = condition
}

// leaveConditions ends a scope. What a branch has changed is unknown after it.
func (p *parser) leaveConditions(s scope) {
	for name, condition := range s.shadowed {
		if p.conditions[name] = condition; condition == "" {
			delete(p.conditions, name)
		}
	}
	for name, before := range s.assigned {
		if p.conditions[name] != before {
			p.conditions[name] = Unknown
		}
	}
}

// condition returns the COND_ name that an expression comes to, or Unknown.
func (p *parser) condition(ts tokens) string {
	if slices.ContainsFunc(ts, func(t token) bool { return t.is("?") }) {
		return Unknown
	}
	found := noCondition
	for i := 0; i < len(ts); i++ {
		switch t := ts[i]; {
		case t.kind != ident:
		case strings.HasPrefix(t.text, "COND_"):
			return t.text
		case p.conditions[t.text] != "":
			return p.conditions[t.text]
		case ts.at(i-1).is(".") && ts.at(i+1).is("="):
			if !t.is("Condition") { // another member's initialiser
				i = max(i, ts.until(i, ",}"))
			}
		case t.is("FDoRepLifetimeParams"), t.is("ELifetimeCondition"):
		default:
			found = Unknown
		}
	}
	return found
}
