package cpp

import (
	"slices"
	"strings"
)

func (p *parser) reflectedEnum(macro token, i int) int {
	namespace, next := "", i
	if p.ts.at(i).is("namespace") && p.ts.at(i+2).is("{") {
		namespace, i = p.ts[i+1].text, i+3
		p.scopes = append(p.scopes, scope{name: namespace})
	}
	if i = p.ts.skipDecoration(i); p.ts.at(i).is("enum") {
		next = p.enum(i, namespace, true)
	}
	if next <= i {
		p.problem(macro, "cannot parse this UENUM")
	}
	return max(next, i)
}

// An enum's body may be far longer than other declarations, so only a few may be searched in vain.
const (
	maxEnumTokens    = 1 << 17
	maxUnclosedEnums = 16
)

func (p *parser) enum(i int, name string, reflected bool) int {
	brace := p.ts.until(i, "{;")
	if brace < 0 || !p.ts[brace].is("{") || p.unclosedEnums == maxUnclosedEnums {
		return i
	}
	end := p.ts.closingWithin(brace, maxEnumTokens)
	if end < 0 {
		p.unclosedEnums++
		return i
	}
	head := p.ts[i+1 : brace]
	class := head.at(0).is("class") || head.at(0).is("struct")
	e := &Enum{Name: name, Line: int(p.ts[i].line), Reflected: reflected, Scoped: name != "" || class, Class: class}
	if colon := head.until(0, ":"); colon >= 0 {
		head, e.Base = head[:colon], head[colon:].last(ident)
	}
	if e.Name == "" {
		if e.Name = head.last(ident); e.Name == "" || e.Name == "Type" {
			e.Name, e.Scoped = p.top().name, p.top().name != ""
		}
	}
	for _, entry := range p.ts[brace+1 : end].split(false) {
		entry = entry.without("UMETA", "UE_DEPRECATED")
		if entry.at(0).kind != ident {
			continue
		}
		var value Expr
		if equals := entry.until(0, "="); equals >= 0 {
			value.ts = entry[equals+1:]
		}
		e.Entries = append(e.Entries, Entry{entry[0].text, value})
	}
	p.file.Enums = append(p.file.Enums, e)
	return end + 1
}

// without returns a copy that lacks the calls of these macros.
func (ts tokens) without(macros ...string) tokens {
	var out tokens
	for i := 0; i < len(ts); i++ {
		if slices.Contains(macros, ts[i].text) && ts.closing(i+1) >= 0 {
			i = ts.closing(i + 1)
		} else {
			out = append(out, ts[i])
		}
	}
	return out
}

func (p *parser) alias(i int) {
	if p.ts[i].is("typedef") {
		if t, next, ok := p.ts.readType(i+1, 0); ok && p.ts.at(next).kind == ident && p.ts.at(next+1).is(";") {
			p.file.Aliases[p.ts[next].text] = t
		}
	} else if t, next, ok := p.ts.readType(i+3, 0); ok && p.ts.at(i+2).is("=") && p.ts.at(next).is(";") {
		p.file.Aliases[p.ts[i+1].text] = t
	}
}

// Delegate is the type that every dynamic delegate is an alias of.
const Delegate = "FScriptDelegate"

func (p *parser) delegate(i int) {
	list, _, _ := p.ts.group(i + 1)
	args := list.split(true)
	if len(args) > 1 && strings.Contains(p.ts[i].text, "_RetVal") {
		args = args[1:]
	}
	if len(args) > 0 && len(args[0]) == 1 {
		p.file.Aliases[args[0][0].text] = Type{Name: Delegate}
	}
}

// constant notes a number, which may size an array, or an FName, which may name a sub-object.
func (p *parser) constant(i int) {
	if p.parens > 0 {
		return
	}
	_, next, ok := p.ts.readType(i, 0)
	name, next := p.ts.qualified(next)
	if after := p.ts.at(next); !ok || name == "" || !after.is("=") && after.nesting() <= 0 {
		return
	}
	var value tokens
	if end := p.ts.until(next, ";"); p.ts[next].is("=") && end >= 0 {
		value = p.ts[next+1 : end]
	} else if value, next, _ = p.ts.group(next); !p.ts.at(next).is(";") {
		return
	}
	e := Expr{slices.Clone(value)}
	if p.top().code {
		if e.Text() != "" {
			p.file.Constants[p.owner+"::"+name] = e
		}
		return
	}
	if scope := p.top().name; scope != "" && !strings.Contains(name, "::") {
		name = scope + "::" + name
	}
	if e.Given() {
		p.file.Constants[name] = e
	}
}

func (p *parser) traits(i int) {
	t, next, ok := p.ts.readType(i, 0)
	keyword := i - 1
	if isMacro(p.ts.at(keyword).text) { // the module's export macro
		keyword--
	}
	if !ok || len(t.Args) != 1 || !p.ts.at(keyword).is("struct") {
		return
	}
	traits := Traits{Struct: t.Args[0].Name, Line: int(p.ts[i].line), Flags: map[string]bool{}}
	if p.ts.at(next).is("final") {
		next++
	}
	if p.ts.at(next).is(":") {
		traits.Base, _, _ = p.ts.readType(next+1, 0)
	}
	brace := p.ts.until(next, "{;")
	if !p.ts.at(brace).is("{") {
		return
	}
	body, _, _ := p.ts.group(brace)
	for j, flag := range body {
		if strings.HasPrefix(flag.text, "With") && strings.Contains(flag.text, "Net") && body.at(j+1).is("=") {
			traits.Flags[flag.text] = !body.at(j+2).is("false") && !body.at(j+2).is("0")
		}
	}
	p.file.Traits = append(p.file.Traits, traits)
}
