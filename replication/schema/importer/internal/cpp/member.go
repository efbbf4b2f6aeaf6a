package cpp

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// specifiers are the lower-cased keys of a UPROPERTY or UFUNCTION, without those inside meta.
type specifiers []string

func specifiersOf(list tokens) specifiers {
	var s specifiers
	depth := 0
	for i, t := range list {
		// A value follows a mark; a key follows a comma, even one that was forgotten.
		if before := list.at(i - 1); depth == 0 && t.kind == ident && (i == 0 || before.kind != punct || before.is(",") || before.is(")")) {
			s = append(s, strings.ToLower(t.text))
		}
		depth += t.nesting()
	}
	return s
}

func (s specifiers) has(key string) bool { return slices.Contains(s, key) }

func (s specifiers) replicated() bool { return s.has("replicated") || s.has("replicatedusing") }

func (s specifiers) target() string {
	for _, key := range s {
		switch key {
		case "server", "client", "netmulticast":
			return strings.TrimPrefix(key, "net")
		}
	}
	return ""
}

func (p *parser) member(macro token, s specifiers, i int) int {
	i = p.ts.skipDecoration(i)
	if p.record == nil {
		// A brace too many has closed its class or struct.
		switch {
		case s.replicated() || s.target() != "":
			p.drop(macro, p.describe(macro, i)+" is left out", ": it is in no UCLASS")
		case macro.text == "UPROPERTY" && p.last != nil && !p.last.Class && !s.has("notreplicated"):
			p.drop(macro, p.describe(macro, i)+" is left out", ": it is in no USTRUCT")
		}
		return i
	}
	// A member lies directly in its record, whatever braces went unclosed before it.
	for p.top().record == nil {
		p.scopes = p.scopes[:len(p.scopes)-1]
	}
	next, ok := i, true
	if macro.text == "UPROPERTY" {
		next, ok = p.property(s, i)
		ok = ok || !s.replicated() && (p.record.Class || s.has("notreplicated"))
	} else if s.target() != "" {
		ok = p.rpc(s, i)
	}
	if !ok {
		p.drop(macro, fmt.Sprintf("cannot parse %s of %s", p.describe(macro, i), p.record.Name),
			", so it is left out, and what follows it may be misnumbered")
	}
	return next
}

// describe names a declaration that could not be read by its likeliest word.
func (p *parser) describe(macro token, i int) string {
	if end := p.ts.until(i, ";=(:[{"); end > i && p.ts[end-1].kind == ident {
		return fmt.Sprintf("the %s %s", macro.text, p.ts[end-1].text)
	}
	return "a " + macro.text
}

// skipDecoration passes attributes, export macros, deprecations and the like.
func (ts tokens) skipDecoration(i int) int {
	for {
		t := ts.at(i)
		switch {
		case t.is("[") && ts.closing(i) > 0:
			i = ts.closing(i) + 1
		case t.kind != ident || isAnchor(t.text):
			return i
		case (isMacro(t.text) || t.text == "alignas") && ts.at(i+1).is("(") && ts.closing(i+1) > 0:
			i = ts.closing(i+1) + 1
		case strings.HasSuffix(t.text, "_API"), strings.HasPrefix(t.text, "PRAGMA_"), t.text == "FORCEINLINE":
			i++
		case (t.text == "public" || t.text == "protected" || t.text == "private") && ts.at(i+1).is(":"):
			i += 2
		default:
			return i
		}
	}
}

func isQualifier(word string) bool {
	switch word {
	case "const", "constexpr", "static", "inline", "mutable", "volatile", "class", "struct", "enum", "typename",
		"public", "protected", "private", "virtual", "signed":
		return true
	}
	return strings.HasSuffix(word, "_API")
}

// readType reads the type at i, and returns the index after it.
func (ts tokens) readType(i, depth int) (t Type, next int, ok bool) {
	for n := 0; n < maxNesting && ts.at(i).kind == ident && isQualifier(ts[i].text); n++ {
		i++
	}
	if ts.at(i).is("unsigned") {
		if t.Name, i = "uint32", i+1; ts.at(i).is("int") {
			i++
		}
	} else if t.Name, i = ts.qualified(i); t.Name == "" || depth > maxNesting || isAnchor(t.Name) {
		return t, i, false
	}
	if scope, name, ok := strings.Cut(t.Name, "::"); ok {
		t.Name = name
		if name == "Type" || depth > 0 && ts.at(i-5).is("TEnumAsByte") {
			t.Name = scope
		}
	}
	if ts.at(i).is("<") {
		for len(t.Args) == 0 || ts.at(i).is(",") {
			arg := Type{Name: ts.at(i + 1).text}
			if ts.at(i+1).kind == number {
				i += 2
			} else if arg, i, ok = ts.readType(i+1, depth+1); !ok {
				return t, i, false
			}
			t.Args = append(t.Args, arg)
		}
		if !ts.at(i).is(">") {
			return t, i, false
		}
		i++
	}
	for ; ts.at(i).is("*") || ts.at(i).is("&") || ts.at(i).is("&&") || ts.at(i).is("const"); i++ {
		t.Pointer = t.Pointer || ts[i].is("*")
	}
	return t, i, true
}

// readDeclarator reads a type, a name and any array size.
func (ts tokens) readDeclarator(i int) (d Property, next int, ok bool) {
	if d.Type, i, ok = ts.readType(i, 0); !ok || ts.at(i).kind != ident || isAnchor(ts[i].text) {
		return d, i, false
	}
	d.Name, d.Line = ts[i].text, int(ts[i].line)
	if i++; ts.at(i).is("[") {
		var size tokens
		size, i, ok = ts.group(i)
		d.Count.ts = slices.Clone(size)
	}
	return d, i, ok
}

func (p *parser) property(s specifiers, start int) (int, bool) {
	d, i, ok := p.ts.readDeclarator(start)
	after := p.ts.at(i)
	if !ok || !after.is(";") && !after.is("=") && !after.is("{") && !after.is(":") {
		return start, false
	}
	end := p.ts.until(i, ";")
	if end < 0 {
		end = i - 1 // a very long initialiser is passed as any other code is
	}
	d.Replicated, d.NotReplicated = s.replicated(), s.has("notreplicated")
	if s.has("blueprintassignable") {
		d.Type = Type{Name: Delegate}
	}
	if after.is(":") {
		d.Byte = p.bits.add(d.Type.Name, 1)
		d.Type = Type{Name: "bool"}
	} else {
		p.bits.end()
	}
	if d.Replicated || !p.record.Class {
		p.record.Properties = append(p.record.Properties, d)
	}
	return end + 1, true
}

// plainMember notes what the unreflected member that ends at i does to a run of bit-fields.
func (p *parser) plainMember(end int) {
	start := end
	for ; start > 0 && end-start < maxDeclarationTokens; start-- {
		if t := p.ts[start-1]; t.is(";") || t.is("{") && start < end-3 || t.is("}") && start < end {
			break
		}
	}
	decl := p.ts[start : end+1]
	d, i, ok := decl.readDeclarator(decl.skipDecoration(0))
	switch {
	case !ok || decl.at(i).is("(") || decl.mentions("static") || decl.mentions("friend") || decl.mentions("using"):
	case decl.at(i).is(":"):
		width, _ := strconv.Atoi(decl.at(i + 1).text)
		p.bits.add(d.Type.Name, width)
	default:
		p.bits.end()
	}
}

// bitFields counts the bits of a record's bit-fields, as if nothing lay between their runs.
type bitFields struct {
	used int
	unit string
}

// add places a bit-field, and returns its byte, from 1.
func (b *bitFields) add(unit string, width int) int {
	if unit == "bool" {
		unit = "uint8"
	}
	if unit != b.unit {
		b.end()
	}
	at := b.used
	b.used, b.unit = b.used+min(width, 64), unit
	return at/8 + 1
}

func (b *bitFields) end() { b.used = (b.used + 7) &^ 7 }

func (p *parser) rpc(s specifiers, i int) bool {
	for p.ts.at(i).is("virtual") {
		i = p.ts.skipDecoration(i + 1)
	}
	open := p.ts.until(i, "(;")
	if open < i+2 || !p.ts[open].is("(") || p.ts[open-1].kind != ident {
		return false
	}
	name := p.ts[open-1]
	r := RPC{Name: name.text, Line: int(name.line), To: s.target(), Reliable: s.has("reliable")}
	list, _, ok := p.ts.group(open)
	if len(list) == 1 && list[0].is("void") {
		list = nil
	}
	for _, param := range list.without("UPARAM").split(true) {
		d, next, read := param.readDeclarator(param.skipDecoration(0))
		if ok = read && (next == len(param) || param[next].is("=")); !ok {
			break
		}
		r.Params = append(r.Params, d)
	}
	if !ok {
		r.Params, r.Unread = nil, true
		p.problem(name, "cannot parse the parameters of %s::%s, so its calls are measured whole", p.record.Name, r.Name)
	}
	p.record.RPCs = append(p.record.RPCs, r)
	return true
}
