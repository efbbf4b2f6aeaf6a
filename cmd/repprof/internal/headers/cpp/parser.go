package cpp

import (
	"fmt"
	"slices"
	"strings"
)

// A parser makes one pass over a file. Each token that starts something of
// interest has a method, which looks ahead and returns where to go on.
type parser struct {
	file   *File
	ts     tokens
	scopes []scope
	parens int

	record *Record // the reflected class or struct that is open
	bits   bitFields
	// owner and function name the member function that is being defined.
	owner, function string
	conditions      map[string]string // by variable
}

// A scope is an open brace.
type scope struct {
	name   string  // of a namespace or record
	record *Record // if reflected
	code   bool    // it is, or lies in, a body or an initialiser
	// shadowed holds the earlier conditions of the variables that it declares.
	shadowed map[string]string
}

func (p *parser) top() scope {
	if len(p.scopes) == 0 {
		return scope{}
	}
	return p.scopes[len(p.scopes)-1]
}

func (p *parser) problem(at token, format string, args ...any) {
	p.file.Problems = append(p.file.Problems, Problem{int(at.line), fmt.Sprintf(format, args...)})
}

func (p *parser) run() {
	p.conditions = map[string]string{}
	for i := 0; i < len(p.ts); {
		next := i
		switch p.ts[i].kind {
		case ident:
			next = p.word(i)
		case punct:
			p.mark(i)
		}
		i = max(next, i+1)
	}
}

func (p *parser) mark(i int) {
	switch p.ts[i].text {
	case "(":
		p.parens++
	case ")":
		p.parens = max(p.parens-1, 0)
	case "{":
		p.scopes = append(p.scopes, scope{code: true})
	case "}":
		if len(p.scopes) == 0 {
			return
		}
		for name, condition := range p.top().shadowed {
			p.conditions[name] = condition
		}
		if p.top().record != nil {
			p.record, p.owner = nil, ""
		}
		p.scopes = p.scopes[:len(p.scopes)-1]
	case ";":
		p.parens = 0
		if p.top().record != nil {
			p.plainMember(i)
		}
	}
}

func (p *parser) word(i int) int {
	t, called := p.ts[i], p.ts.at(i+1).is("(")
	switch {
	case called && isAnchor(t.text):
		return p.reflected(i)
	case t.text == "TStructOpsTypeTraits":
		p.traits(i)
		return i
	case p.statement(i):
		return i
	case called && isMacro(t.text) && (!p.top().code || p.function == "GetLifetimeReplicatedProps"):
		if args, _, ok := p.ts.group(i + 1); ok && (p.record == nil || p.top().code) && p.parens == 0 {
			p.file.calls = append(p.file.calls, call{t, slices.Clone(args).split(false), p.owner})
		}
		return i
	case t.text == "FName" || t.text == "constexpr" || t.text == "const" && isInteger(p.ts.at(i+1).text):
		p.constant(i)
		return i
	case p.top().code || p.parens > 0:
		return i
	}
	switch t.text {
	case "namespace":
		if name, next := p.ts.qualified(i + 1); p.ts.at(next).is("{") {
			p.scopes = append(p.scopes, scope{name: name[strings.LastIndex(name, ":")+1:]})
			return next + 1
		}
	case "struct", "class":
		// A plain one is only a scope for constants.
		if name := p.ts.skipDecoration(i + 1); p.record == nil && p.ts.at(name).kind == ident && p.ts.at(name+1).is("{") {
			p.scopes = append(p.scopes, scope{name: p.ts[name].text})
			return name + 2
		}
	case "enum":
		return p.enum(i, "", false)
	case "typedef", "using":
		p.alias(i)
	default:
		// After a colon or comma, A::B( initialises a base or a member.
		if before := p.ts.at(i - 3); called && p.ts.at(i-1).is("::") && !before.is(":") && !before.is(",") && p.record == nil {
			p.owner, p.function = p.ts.at(i-2).text, t.text
		}
		if called && p.record != nil {
			p.function = t.text
			p.record.NetSerialize = p.record.NetSerialize || t.text == "NetSerialize"
		}
	}
	return i
}

func (p *parser) reflected(i int) int {
	macro := p.ts[i]
	p.parens = 0
	list, next, ok := p.ts.group(i + 1)
	if !ok {
		p.problem(macro, "cannot parse this %s: its parenthesis is never closed", macro.text)
		return i
	}
	if p.ts.at(next).is(";") { // the header tool lets this pass
		next++
	}
	switch macro.text {
	case "UPROPERTY", "UFUNCTION":
		return p.member(macro, specifiersOf(list), next)
	case "UENUM":
		return p.reflectedEnum(macro, next)
	}
	// Reflected types do not nest, so what is still open has lost a brace.
	for len(p.scopes) > 0 && (p.top().code || p.top().record != nil) {
		p.scopes = p.scopes[:len(p.scopes)-1]
	}
	p.record = nil
	if macro.text == "UINTERFACE" {
		return next
	}
	return p.openRecord(macro, next)
}

func (p *parser) openRecord(macro token, i int) int {
	brace := p.ts.until(i, "{;")
	if brace < 0 || !p.ts[brace].is("{") {
		p.problem(macro, "cannot parse this %s: no body follows", macro.text)
		return i
	}
	head, bases := p.ts[i:brace], tokens(nil)
	if colon := head.until(0, ":"); colon >= 0 {
		head, bases = head[:colon], head[colon+1:]
	}
	if head.at(len(head) - 1).is("final") {
		head = head[:len(head)-1]
	}
	name := head.at(len(head) - 1)
	if name.kind != ident || len(head) < 2 {
		p.problem(macro, "cannot parse this %s: it has no name", macro.text)
		return i
	}
	r := &Record{Name: name.text, Line: int(name.line), Class: macro.text == "UCLASS"}
	if list := bases.split(true); len(list) > 0 {
		base, _, _ := list[0].readType(0, 0)
		r.Base = base.Name
	}
	p.file.Records = append(p.file.Records, r)
	p.scopes = append(p.scopes, scope{name: r.Name, record: r})
	p.record, p.owner, p.bits = r, r.Name, bitFields{}
	return brace + 1
}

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

// maxEnumTokens is the look ahead for an enum's body, which may be far longer than other declarations.
const maxEnumTokens = 1 << 17

func (p *parser) enum(i int, name string, reflected bool) int {
	brace := p.ts.until(i, "{;")
	if brace < 0 || !p.ts[brace].is("{") {
		return i
	}
	end := p.ts.closingWithin(brace, maxEnumTokens)
	if end < 0 {
		return i
	}
	head := p.ts[i+1 : brace]
	e := &Enum{Name: name, Line: int(p.ts[i].line), Reflected: reflected, Scoped: name != "" || head.at(0).is("class")}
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

// constant notes an integer, which may size an array, or an FName, which may name a sub-object.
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
	if !ok || len(t.Args) != 1 || !p.ts.at(i-1).is("struct") {
		return
	}
	traits := Traits{Struct: t.Args[0].Name}
	if base, _, ok := p.ts.readType(next+1, 0); ok && base.Name == t.Name && len(base.Args) == 1 {
		traits.Like = base.Args[0].Name
	}
	brace := p.ts.until(next, "{;")
	if brace < 0 {
		return
	}
	body, _, _ := p.ts.group(brace)
	for j, flag := range body {
		on := body.at(j+1).is("=") && !body.at(j+2).is("false") && !body.at(j+2).is("0")
		switch flag.text {
		case "WithNetSerializer", "WithStructuredNetSerializer":
			traits.NetSerializer = traits.NetSerializer || on
		case "WithNetDeltaSerializer":
			traits.NetDeltaSerializer = on
		}
	}
	p.file.Traits = append(p.file.Traits, traits)
}
