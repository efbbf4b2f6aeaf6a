package cpp

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A lexer cuts C++ text into tokens, and drops comments.
type lexer struct {
	src  string
	pos  int
	line int32
	// unclosed is the line of a comment that never ends and hides a reflected declaration, or 0.
	unclosed int32
	// checkedTo is the end of the last line whose quotes were paired, and trailBytes what that showed.
	checkedTo  int
	trailBytes bool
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
		l.skipWord()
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

// skipWord stops at a wide space, and between a reflection macro and any other
// character beyond ASCII that stands before it.
func (l *lexer) skipWord() {
	for l.pos < len(l.src) && isWord(l.src[l.pos]) && l.wideSpace() == 0 {
		l.pos++
		if l.followsWide(l.pos) && startsWithAnchor(l.src[l.pos:]) {
			return
		}
	}
}

// wideSpace returns the length of a space beyond ASCII, or of a character that takes no room, or 0.
func (l *lexer) wideSpace() int {
	if l.src[l.pos] < utf8.RuneSelf {
		return 0
	}
	r, size := utf8.DecodeRuneInString(l.src[l.pos:])
	if unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) {
		return size
	}
	return 0
}

// followsWide reports whether a character beyond ASCII comes right before i. A backslash
// there may be no backslash, but the second byte of a character in Shift-JIS, GBK or Big5.
func (l *lexer) followsWide(i int) bool { return i > 0 && l.src[i-1] >= utf8.RuneSelf }

func startsWithAnchor(text string) bool {
	end := 0
	for end < min(len(text), len("UINTERFACE")+1) && text[end] < utf8.RuneSelf && isWord(text[end]) {
		end++
	}
	return isAnchor(text[:end])
}

func (l *lexer) peek(n int) byte {
	if l.pos+n < len(l.src) {
		return l.src[l.pos+n]
	}
	return 0
}

// skipSplice passes a backslash that joins two lines.
func (l *lexer) skipSplice() bool {
	if l.peek(0) != '\\' || l.followsWide(l.pos) {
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
			l.skipBlockComment()
		case c >= utf8.RuneSelf && l.wideSpace() > 0:
			l.pos += l.wideSpace()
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
		if startsWithAnchor(strings.TrimLeftFunc(l.src[l.pos:], isIndent)) {
			return
		}
	}
}

func (l *lexer) skipBlockComment() {
	line := l.line
	l.pos += 2
	text := l.skipPast("*/")
	if !strings.HasSuffix(l.src[:l.pos], "*/") && (strings.Contains(text, "UPROPERTY") || strings.Contains(text, "UFUNCTION")) {
		l.unclosed = line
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
	l.checkQuotes()
	l.pos++
	start := l.pos
	for l.pos < len(l.src) && l.src[l.pos] != '\n' {
		switch c := l.src[l.pos]; {
		case c == quote:
			l.pos++
			return l.src[start : l.pos-1]
		case c != '\\', l.trailBytes && l.followsWide(l.pos):
			l.pos++
		case !l.skipSplice():
			l.pos = min(l.pos+2, len(l.src))
		}
	}
	return l.src[start:l.pos]
}

// checkQuotes notes whether the rest of the line leaves a string open. In a line
// that compiles, that shows a backslash to be part of the character before it.
func (l *lexer) checkQuotes() {
	if l.pos < l.checkedTo {
		return
	}
	line, _, _ := strings.Cut(l.src[l.pos:], "\n")
	open := false
	for i := 0; i < len(line) && (open || !strings.HasPrefix(line[i:], "//")); i++ {
		switch {
		case line[i] == '"':
			open = !open
		case line[i] == '\\' && open:
			i++
		}
	}
	l.checkedTo, l.trailBytes = l.pos+len(line), open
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

func isIndent(r rune) bool { return r != '\n' && unicode.IsSpace(r) }
