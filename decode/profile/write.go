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
	// What lies between line breaks is copied in one piece.
	depth, list, copied := 0, false, 0
	insert := func(at int, text string) {
		out.Write(data[copied:at])
		out.WriteString(text)
		copied = at
	}
	for i := 0; i < len(data); i++ {
		switch c := data[i]; c {
		case '"':
			end, ascii := stringEnd(data, i)
			if !ascii {
				insert(i, escaped(data[i:end+1]))
				copied = end + 1
			}
			i = end
		case '{', '[':
			depth++
			if depth == 2 {
				list = c == '[' && data[i+1] != ']'
			}
			fallthrough
		case ',':
			if depth == 1 {
				insert(i+1, "\n ")
			} else if depth == 2 && list {
				insert(i+1, "\n  ")
			}
		case ':':
			if depth == 1 {
				insert(i+1, " ")
			}
		case '}', ']':
			depth--
			if depth == 0 {
				insert(i, "\n")
			} else if depth == 1 && list {
				insert(i, "\n ")
			}
		}
	}
	insert(len(data), "\n")
	return out.Flush()
}

// stringEnd finds the quote that closes the one at start, or the last byte.
func stringEnd(data []byte, start int) (end int, ascii bool) {
	ascii = true
	for i := start + 1; i < len(data); i++ {
		switch c := data[i]; {
		case c == '\\':
			i++
		case c == '"':
			return i, ascii
		case c >= utf8.RuneSelf:
			ascii = false
		}
	}
	return len(data) - 1, ascii
}

func escaped(text []byte) string {
	var out []byte
	for _, r := range string(text) {
		if r < utf8.RuneSelf {
			out = append(out, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return string(out)
}
