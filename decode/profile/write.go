package profile

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf16"
	"unicode/utf8"
)

// WriteJSON writes the profile file. Equal profiles give equal bytes.
func (p *Profile) WriteJSON(w io.Writer) error {
	out := *p
	out.Source.Files = orEmpty(p.Source.Files)
	out.Connections, out.Costs = orEmpty(p.Connections), orEmpty(p.Costs)
	out.Structs, out.Findings = orEmpty(p.Structs), orEmpty(p.Findings)
	return writeJSON(w, &out)
}

// WriteJSON writes the diff in the layout of a profile file.
func (d *Diff) WriteJSON(w io.Writer) error {
	out := *d
	out.Rows, out.Structs = orEmpty(d.Rows), orEmpty(d.Structs)
	out.Raised, out.Cured = orEmpty(d.Raised), orEmpty(d.Cured)
	return writeJSON(w, &out)
}

// orEmpty keeps null, which trips scripts, out of the lists with fixed keys.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// writeJSON gives each top-level key, and each entry of its list, a line of its
// own, which suits version control. The text is ASCII, so that it survives a
// Windows console's code page.
func writeJSON(w io.Writer, v any) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	depth, list := 0, false
	for i := 0; i < len(data); i++ {
		c := data[i]
		switch c {
		case '"':
			end := stringEnd(data, i)
			writeASCII(out, data[i:end+1])
			i = end
			continue
		case '{', '[':
			if depth++; depth == 2 {
				list = c == '[' && data[i+1] != ']'
			}
		case '}', ']':
			if depth--; depth == 0 {
				out.WriteByte('\n')
			} else if depth == 1 && list {
				out.WriteString("\n ")
			}
		}
		out.WriteByte(c)
		switch {
		case depth == 1 && (c == '{' || c == ','):
			out.WriteString("\n ")
		case depth == 1 && c == ':':
			out.WriteByte(' ')
		case depth == 2 && list && (c == '[' || c == ','):
			out.WriteString("\n  ")
		}
	}
	out.WriteByte('\n')
	return out.Flush()
}

// stringEnd finds the quote that closes the one at start, or the last byte.
func stringEnd(data []byte, start int) int {
	for i := start + 1; i < len(data); i++ {
		switch data[i] {
		case '\\':
			i++
		case '"':
			return i
		}
	}
	return len(data) - 1
}

func writeASCII(out *bufio.Writer, text []byte) {
	for _, r := range string(text) {
		if r < utf8.RuneSelf {
			out.WriteByte(byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(out, `\u%04x`, unit)
		}
	}
}
