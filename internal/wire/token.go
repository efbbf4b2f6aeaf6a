package wire

import "repprof/internal/bitio"

// A TokenType says what a Token stands for. Those after TokenTag are a game's own.
type TokenType uint8

// The engine's types of token.
const (
	TokenString TokenType = iota
	TokenName
	TokenTag
)

// A Token is a value that is sent once, and named by its index from then on. From
// net version 36 a partial bunch may start with a list of them, its custom exports,
// which end with the piece that has CustomDone. A set bit leads each token, and a
// clear one ends the list.
//
//	index        packed  0 ends the token
//	from server  1
//	type         3
//	value        a string, a name, or a game's own
type Token struct {
	Index      uint64
	FromServer bool
	Type       TokenType
	Value      Name // of a TokenString, only its Text
}

// ReadTokens appends the tokens of a list. It reports false, with r at the value,
// if it meets a game's own type, whose size is unknown.
func ReadTokens(r *bitio.Reader, tokens []Token) (_ []Token, sized bool) {
	for r.Bool() && r.OK() {
		t := Token{Index: r.Packed()}
		if t.Index == 0 {
			continue
		}
		t.FromServer, t.Type = r.Bool(), TokenType(r.Uint(3))
		switch t.Type {
		case TokenString:
			t.Value.Text = ReadString(r)
		case TokenName, TokenTag:
			t.Value = ReadName(r)
		default:
			return tokens, false
		}
		tokens = append(tokens, t)
	}
	return tokens, true
}

// WriteTokens writes a list of tokens of the engine's types.
func WriteTokens(w *bitio.Writer, tokens []Token) {
	for _, t := range tokens {
		w.Bool(true)
		w.Packed(t.Index)
		w.Bool(t.FromServer)
		w.Uint(uint64(t.Type), 3)
		if t.Type == TokenString {
			WriteString(w, t.Value.Text)
		} else {
			WriteName(w, t.Value)
		}
	}
	w.Bool(false)
}
