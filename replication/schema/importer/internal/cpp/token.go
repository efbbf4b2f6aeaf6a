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
