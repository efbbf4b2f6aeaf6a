package cpp

import "strings"

type kind uint8

const (
	punct kind = iota
	ident
	number
	literal // a string; text is what lies between its quotes
	char
)

type token struct {
	text string
	line int32
	kind kind
}

// is reports whether the token is this word or mark, and not a string that holds it.
func (t token) is(text string) bool { return t.text == text && t.kind != literal }

// A lexer cuts C++ text into tokens, and drops comments.
type lexer struct {
	src  string
	pos  int
	line int32
}

// next returns the next token. In a directive it stops at the end of the line.
func (l *lexer) next(inDirective bool) (token, bool) {
	if !l.skipSpace(inDirective) {
		return token{}, false
	}
	start, c := l.pos, l.src[l.pos]
	t := token{line: l.line}
	switch {
	case isDigit(c):
		l.skipNumber()
		t.kind = number
	case isWord(c):
		for l.pos < len(l.src) && isWord(l.src[l.pos]) {
			l.pos++
		}
		t.kind = ident
		if l.peek(0) == '"' {
			switch l.src[start:l.pos] {
			case "R", "LR", "uR", "UR", "u8R":
				return token{l.rawString(), t.line, literal}, true
			case "L", "u", "U", "u8":
				return token{l.quoted(), t.line, literal}, true
			}
		}
	case c == '"':
		return token{l.quoted(), t.line, literal}, true
	case c == '\'':
		l.quoted()
		t.kind = char
	default:
		l.pos++
		// ">>" stays two marks, since it more often closes two templates than shifts.
		switch l.src[start:min(start+2, len(l.src))] {
		case "::", "->", "<<", "<=", ">=", "==", "!=", "&&", "||", "##":
			l.pos++
		}
	}
	t.text = l.src[start:l.pos]
	return t, true
}

func (l *lexer) peek(n int) byte {
	if l.pos+n < len(l.src) {
		return l.src[l.pos+n]
	}
	return 0
}

// skipSplice passes a backslash that joins two lines.
func (l *lexer) skipSplice() bool {
	if l.peek(0) != '\\' {
		return false
	}
	n := 1
	for l.peek(n) == '\r' || l.peek(n) == ' ' || l.peek(n) == '\t' {
		n++
	}
	if l.peek(n) != '\n' {
		return false
	}
	l.pos += n + 1
	l.line++
	return true
}

func (l *lexer) skipSpace(inDirective bool) (more bool) {
	for l.pos < len(l.src) {
		switch c := l.src[l.pos]; {
		case c == '\n':
			if inDirective {
				return false
			}
			l.line++
			l.pos++
		case c <= ' ':
			l.pos++
		case c == '/' && l.peek(1) == '/':
			l.skipLineComment()
		case c == '/' && l.peek(1) == '*':
			l.pos += 2
			l.skipPast("*/")
		case !l.skipSplice():
			return true
		}
	}
	return false
}

// skipLineComment ends before a reflection macro even after a backslash. The compiler
// would drop that line, but the macro is empty to it, and the header tool still reads it.
func (l *lexer) skipLineComment() {
	for l.pos < len(l.src) && l.src[l.pos] != '\n' {
		if !l.skipSplice() {
			l.pos++
			continue
		}
		rest := strings.TrimLeft(l.src[l.pos:], " \t")
		end := 0
		for end < len(rest) && isWord(rest[end]) {
			end++
		}
		if isAnchor(rest[:end]) {
			return
		}
	}
}

// skipPast moves behind the next end, or to the end of the text, and returns what came before.
func (l *lexer) skipPast(end string) string {
	text, rest, _ := strings.Cut(l.src[l.pos:], end)
	l.line += int32(strings.Count(text, "\n"))
	l.pos = len(l.src) - len(rest)
	return text
}

func (l *lexer) skipNumber() {
	for c := l.peek(0); isWord(c) || c == '.' || c == '\'' && isWord(l.peek(1)); c = l.peek(0) {
		l.pos++
	}
}

// quoted reads a string or character. One that is never closed ends with its line.
func (l *lexer) quoted() string {
	quote := l.src[l.pos]
	l.pos++
	start := l.pos
	for l.pos < len(l.src) && l.src[l.pos] != '\n' {
		switch c := l.src[l.pos]; {
		case c == quote:
			l.pos++
			return l.src[start : l.pos-1]
		case c != '\\':
			l.pos++
		case !l.skipSplice():
			l.pos = min(l.pos+2, len(l.src))
		}
	}
	return l.src[start:l.pos]
}

func (l *lexer) rawString() string {
	const maxDelimiter = 16
	delimiter, _, ok := strings.Cut(l.src[l.pos+1:min(l.pos+maxDelimiter+2, len(l.src))], "(")
	if !ok || strings.ContainsAny(delimiter, " \n") {
		return l.quoted()
	}
	l.pos += len(delimiter) + 2
	return l.skipPast(")" + delimiter + `"`)
}

func isDigit(c byte) bool { return c-'0' < 10 }

func isWord(c byte) bool { return c|0x20-'a' < 26 || isDigit(c) || c == '_' || c >= 0x80 }

// isMacro reports whether a word is spelt as macros are.
func isMacro(word string) bool {
	return len(word) > 2 && !strings.ContainsFunc(word, func(r rune) bool { return r > 'Z' && r != '_' })
}

// tokens is a run of tokens that may be read past either end.
type tokens []token

func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

// maxDeclarationTokens bounds every look ahead, so that unclosed brackets cannot make a file slow.
const maxDeclarationTokens = 2048

// closing returns the index of the bracket that closes the one at i, or -1.
func (ts tokens) closing(i int) int { return ts.closingWithin(i, maxDeclarationTokens) }

func (ts tokens) closingWithin(i, limit int) int {
	depth := 0
	for j := i; j < min(len(ts), i+limit); j++ {
		if depth += ts[j].nesting(); depth <= 0 {
			if j == i {
				break
			}
			return j
		}
		if ts[j].kind == ident && isAnchor(ts[j].text) {
			break
		}
	}
	return -1
}

func (t token) nesting() int {
	if t.kind == punct && t.text != "" {
		switch t.text[0] {
		case '(', '[', '{':
			return 1
		case ')', ']', '}':
			return -1
		}
	}
	return 0
}

// isAnchor reports whether a word starts a reflected declaration. The parser
// finds its feet again at each one, whatever came before.
func isAnchor(word string) bool {
	switch word {
	case "UCLASS", "USTRUCT", "UENUM", "UINTERFACE", "UPROPERTY", "UFUNCTION":
		return true
	}
	return false
}

// group returns what the bracket at i holds, and the index after its end.
func (ts tokens) group(i int) (inside tokens, next int, ok bool) {
	end := ts.closing(i)
	if end < 0 {
		return nil, i, false
	}
	return ts[i+1 : end], end + 1, true
}

// until returns the index of the first of these marks, from i on, that no bracket holds; or -1.
func (ts tokens) until(i int, marks string) int {
	depth := 0
	for j := i; j < min(len(ts), i+maxDeclarationTokens) && depth >= 0; j++ {
		t := ts[j]
		if depth == 0 && t.kind == punct && len(t.text) == 1 && strings.Contains(marks, t.text) {
			return j
		}
		if t.kind == ident && isAnchor(t.text) {
			break
		}
		depth += t.nesting()
	}
	return -1
}

// split cuts a list at the commas that no bracket holds; with angles, no template either.
func (ts tokens) split(angles bool) []tokens {
	var parts []tokens
	depth, angle, start := 0, 0, 0
	for i, t := range ts {
		depth += t.nesting()
		switch {
		case depth != 0:
		case angles && t.is("<") && ts.at(i-1).kind == ident:
			angle++
		case t.is(">") && angle > 0:
			angle--
		case t.is(",") && angle == 0:
			parts = append(parts, ts[start:i])
			start = i + 1
		}
	}
	if start < len(ts) {
		parts = append(parts, ts[start:])
	}
	return parts
}

// last returns the text of the last token of a kind, or "".
func (ts tokens) last(k kind) string {
	for i := len(ts) - 1; i >= 0; i-- {
		if ts[i].kind == k {
			return ts[i].text
		}
	}
	return ""
}

func (ts tokens) mentions(prefix string) bool {
	for _, t := range ts {
		if t.kind == ident && strings.HasPrefix(t.text, prefix) {
			return true
		}
	}
	return false
}
