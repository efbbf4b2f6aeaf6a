package cpp

import (
	"fmt"
	"maps"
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
	last   *Record // the one that was open last, unless a later one could not be read
	bits   bitFields

	interfaces    map[string]*Record // by the name of the class that holds their functions
	unclosedEnums int

	// owner and function name the member function that is being defined.
	owner, function string
	conditions      map[string]string // by variable
	// branchAt is where the statement under the latest if, else or switch starts.
	branchAt int
	inBranch bool // the tokens are a macro's, whose call is under one
}

// A scope is an open brace.
type scope struct {
	name   string  // of a namespace or record
	record *Record // if reflected
	code   bool    // it is, or lies in, a body or an initialiser
	// branch is set for the body of an if, an else or a switch, and inBranch also for what lies in one.
	branch, inBranch bool
	// shadowed holds the earlier conditions of the variables that it declares, and
	// assigned those of the outer variables that a branch changes.
	shadowed, assigned map[string]string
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

// drop reports a member that was seen and not understood, and marks its class or struct.
func (p *parser) drop(at token, what, consequence string) {
	p.problem(at, "%s%s", what, consequence)
	p.last.mark(what, int(at.line))
}

func (p *parser) run() {
	if p.interfaces = map[string]*Record{}; p.conditions == nil {
		p.conditions = map[string]string{}
	}
	p.branchAt = -1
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
		p.scopes = append(p.scopes, scope{code: true, branch: i == p.branchAt, inBranch: p.underBranch(i)})
	case "}":
		if len(p.scopes) == 0 {
			return
		}
		p.leaveConditions(p.top())
		if p.top().record != nil {
			p.top().record.lastLine = int(p.ts[i].line)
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

// maxConditions bounds the variables that are copied for each call of a macro.
const maxConditions = 32

func (p *parser) word(i int) int {
	t, called := p.ts[i], p.ts.at(i+1).is("(")
	switch {
	case called && isAnchor(t.text):
		return p.reflected(i)
	case (t.text == "UPROPERTY" || t.text == "UFUNCTION") && p.record != nil:
		p.drop(t, "cannot parse this "+t.text, ": no parenthesis follows")
		return i
	case t.text == "if" || t.text == "else" || t.text == "switch":
		p.noteBranch(i)
		return i
	case called && strings.HasPrefix(t.text, "DECLARE_DYNAMIC_"):
		p.delegate(i)
		return i
	case t.text == "TStructOpsTypeTraits":
		p.traits(i)
		return i
	case p.statement(i):
		return i
	case called && isMacro(t.text) && (!p.top().code || p.function == "GetLifetimeReplicatedProps"):
		if args, _, ok := p.ts.group(i + 1); ok && (p.record == nil || p.top().code) && p.parens == 0 {
			c := call{name: t, args: slices.Clone(args).split(false), owner: p.owner, branch: p.underBranch(i)}
			if p.top().code && len(p.conditions) <= maxConditions {
				c.conditions = maps.Clone(p.conditions)
			}
			p.file.calls = append(p.file.calls, c)
		}
		return i
	case t.text == "FName" || t.text == "constexpr" || t.text == "const" && isNumeric(p.ts.at(i+1).text):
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
		return p.plainRecord(i)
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
		if macro.text != "UPROPERTY" && macro.text != "UFUNCTION" {
			p.last = nil
		}
		p.drop(macro, "cannot parse this "+macro.text, ": its parenthesis is never closed")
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
	p.record, p.last = nil, nil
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
	r := &Record{Name: name.text, Line: int(name.line), Class: macro.text != "USTRUCT"}
	if list := bases.split(true); len(list) > 0 {
		base, _, _ := list[0].readType(0, 0)
		r.Base = base.Name
	}
	if p.file.Records = append(p.file.Records, r); macro.text == "UINTERFACE" {
		p.interfaces["I"+r.Name[1:]] = r
	}
	p.enter(r, macro)
	return brace + 1
}

func (p *parser) enter(r *Record, start token) {
	p.last, r.firstLine, r.lastLine = r, int(start.line), 0
	p.scopes = append(p.scopes, scope{name: r.Name, record: r})
	p.record, p.owner, p.bits = r, r.Name, bitFields{}
}

// plainRecord opens a class or struct without a macro. That is only a scope
// for constants, unless it is the IFoo that holds the functions of a UINTERFACE.
func (p *parser) plainRecord(i int) int {
	name := p.ts.skipDecoration(i + 1)
	if p.record != nil || p.ts.at(name).kind != ident || !p.ts.at(name+1).is("{") && !p.ts.at(name+1).is(":") {
		return i
	}
	brace := p.ts.until(name, "{;")
	if !p.ts.at(brace).is("{") {
		return i
	}
	if r := p.interfaces[p.ts[name].text]; r != nil {
		p.enter(r, p.ts[i])
	} else {
		base, _, ok := p.ts.readType(name+2, 0)
		if ok && p.ts[name+1].is(":") {
			p.file.Bases[p.ts[name].text] = base
		}
		p.scopes = append(p.scopes, scope{name: p.ts[name].text})
	}
	return brace + 1
}
