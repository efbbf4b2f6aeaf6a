package cpp

import (
	"math"
	"strconv"
	"strings"
)

// An Expr is a constant expression. It is kept until all files are read, since
// it may name a constant of any of them.
type Expr struct{ ts tokens }

// Constant returns the expression that is just this number.
func Constant(n int) Expr { return Expr{tokens{{text: strconv.Itoa(n), kind: number}}} }

// Given reports whether there is an expression at all.
func (e Expr) Given() bool { return len(e.ts) > 0 }

// Value evaluates it. Names come to lookup with at most one qualifier: "ESlot::Count".
func (e Expr) Value(lookup func(name string) (int64, bool)) (int64, bool) {
	v := (&evaluator{ts: e.ts, lookup: lookup}).all()
	return v.n, v.known
}

// Text returns the string that it spells, as TEXT("Name") does, or "".
func (e Expr) Text() string {
	if e.ts.at(0).is("GET_MEMBER_NAME_CHECKED") {
		return e.ts.last(ident)
	}
	found := ""
	for _, t := range e.ts {
		switch {
		case t.kind == literal:
			found += t.text
		case t.nesting() == 0 && !t.is("TEXT") && !t.is("TEXTVIEW") && !t.is("FName") && !t.is("FString"):
			return ""
		}
	}
	return found
}

// Number returns the value of a literal such as 30, 0.5f or 1e2.
func (e Expr) Number() (float64, bool) {
	var text strings.Builder
	for _, t := range e.ts {
		if t.kind != number && !t.is(".") {
			return 0, false
		}
		text.WriteString(t.text)
	}
	n, err := strconv.ParseFloat(strings.TrimRight(text.String(), "fF"), 64)
	return n, err == nil
}

// Name returns the constant that it names, if that is all it does, or "".
func (e Expr) Name() string {
	if name, next := e.ts.qualified(0); next == len(e.ts) {
		return name
	}
	return ""
}

// qualified reads A::B::C, and returns "B::C" and the index after it.
func (ts tokens) qualified(i int) (string, int) {
	if ts.at(i).is("::") {
		i++
	}
	if ts.at(i).kind != ident {
		return "", i
	}
	start := i
	for ts.at(i+1).is("::") && ts.at(i+2).kind == ident {
		i += 2
	}
	if i > start {
		return ts[i-2].text + "::" + ts[i].text, i + 1
	}
	return ts[i].text, i + 1
}

type value struct {
	n     int64
	known bool
}

func truth(b bool) value {
	if b {
		return value{1, true}
	}
	return value{0, true}
}

// maxNesting bounds brackets in an expression, and templates in a type.
const maxNesting = 32

type evaluator struct {
	ts         tokens
	pos, depth int
	lookup     func(string) (int64, bool)
	engine     Version
}

func (e *evaluator) all() value {
	if v := e.binary(1); e.pos == len(e.ts) {
		return v
	}
	return value{}
}

var precedence = map[string]int{
	"||": 1, "&&": 2, "|": 3, "^": 4, "&": 5, "==": 6, "!=": 6, "<": 7, ">": 7, "<=": 7, ">=": 7,
	"<<": 8, ">>": 8, "+": 9, "-": 9, "*": 10, "/": 10, "%": 10,
}

func (e *evaluator) binary(least int) value {
	left := e.unary()
	for e.ts.at(e.pos).kind == punct {
		op, width := e.ts.at(e.pos).text, 1
		if op == ">" && e.ts.at(e.pos+1).is(">") {
			op, width = ">>", 2
		}
		if precedence[op] < least {
			break
		}
		e.pos += width
		left = apply(op, left, e.binary(precedence[op]+1))
	}
	return left
}

func apply(op string, a, b value) value {
	switch {
	case op == "&&" && (a == truth(false) || b == truth(false)):
		return truth(false)
	case op == "||" && (a.known && a.n != 0 || b.known && b.n != 0):
		return truth(true)
	case !a.known || !b.known, (op == "/" || op == "%") && b.n == 0, (op == "<<" || op == ">>") && uint64(b.n) > 63:
		return value{}
	}
	switch op {
	case "&&", "||":
		return truth(op == "&&")
	case "==", "!=":
		return truth(a.n == b.n == (op == "=="))
	case "<", ">=":
		return truth(a.n < b.n == (op == "<"))
	case ">", "<=":
		return truth(a.n > b.n == (op == ">"))
	case "|":
		a.n |= b.n
	case "^":
		a.n ^= b.n
	case "&":
		a.n &= b.n
	case "<<":
		a.n <<= b.n
	case ">>":
		a.n >>= b.n
	case "+":
		a.n += b.n
	case "-":
		a.n -= b.n
	case "*":
		a.n *= b.n
	case "/":
		a.n /= b.n
	case "%":
		a.n %= b.n
	}
	return a
}

func (e *evaluator) unary() value {
	e.depth++
	defer func() { e.depth-- }()
	t := e.ts.at(e.pos)
	if e.depth > maxNesting || e.pos >= len(e.ts) {
		e.pos = len(e.ts) + 1
		return value{}
	}
	if t.kind == ident || t.is("::") {
		return e.named()
	}
	e.pos++
	switch {
	case t.kind == number:
		n, err := strconv.ParseUint(strings.TrimRight(strings.ReplaceAll(t.text, "'", ""), "uUlL"), 0, 63)
		return value{int64(n), err == nil}
	case t.kind == char && len(t.text) == 3:
		return value{int64(t.text[1]), true}
	case t.is("+"):
		return e.unary()
	case t.is("-"):
		return apply("-", truth(false), e.unary())
	case t.is("~"):
		return apply("^", value{-1, true}, e.unary())
	case t.is("!"):
		return apply("==", truth(false), e.unary())
	case t.is("(") && isInteger(e.ts.at(e.pos).text) && e.ts.at(e.pos+1).is(")"):
		e.pos += 2
		return e.cast(e.ts[e.pos-2].text)
	case t.is("("):
		if v := e.binary(1); e.ts.at(e.pos).is(")") {
			e.pos++
			return v
		}
	}
	return value{}
}

// cast reads an operand and wraps it to an unsigned type, so that (uint8)-1 is 255.
func (e *evaluator) cast(to string) value {
	v := e.unary()
	if largest, ok := wellKnown["MAX_"+to]; ok && to[0] == 'u' {
		v.n &= largest
	}
	return v
}

var wellKnown = map[string]int64{
	"true": 1, "false": 0, "INDEX_NONE": -1, "MAX_int8": math.MaxInt8, "MAX_uint8": math.MaxUint8, "UINT8_MAX": math.MaxUint8,
	"MAX_int16": math.MaxInt16, "MAX_uint16": math.MaxUint16, "MAX_int32": math.MaxInt32, "MAX_uint32": math.MaxUint32,
}

func (e *evaluator) named() value {
	var name string
	name, e.pos = e.ts.qualified(e.pos)
	if name == "static_cast" && e.ts.at(e.pos+2).is(">") {
		e.pos += 3
		return e.cast(e.ts[e.pos-2].text)
	}
	if isInteger(name) {
		return e.cast(name)
	}
	if e.ts.at(e.pos).is("(") {
		var args []value
		for len(args) == 0 || e.ts.at(e.pos).is(",") {
			e.pos++
			args = append(args, e.binary(1))
		}
		e.pos++
		return e.engine.check(name, args)
	}
	if n, ok := wellKnown[name]; ok {
		return value{n, true}
	}
	n, ok := e.lookup(name)
	return value{n, ok}
}

func isNumeric(word string) bool { return word == "float" || word == "double" || isInteger(word) }

func isInteger(word string) bool {
	switch strings.TrimSuffix(strings.TrimPrefix(word, "u"), "_t") {
	case "int", "int8", "int16", "int32", "int64", "size", "SIZE_T":
		return true
	}
	return false
}
