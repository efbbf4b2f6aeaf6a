package yamlfile

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// clean turns a file into UTF-8 with plain line ends, spaces and quotes. Lines
// keep their numbers.
func clean(name string, data []byte) (string, error) {
	text, whole := DecodeText(data)
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	if !whole {
		return "", Pos{name, strings.Count(text, "\n") + 1}.Errorf("the file is UTF-16 and is cut in the middle of a character")
	}
	text = strings.TrimRight(text, "\x1a") // the end mark that `copy` appends
	if i := strings.IndexFunc(text, func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' }); i >= 0 {
		return "", Pos{name, strings.Count(text[:i], "\n") + 1}.Errorf("this is not YAML text: it holds the control character %#02x", text[i])
	}
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return text, nil
	}
	lines := strings.Split(invisibles.Replace(text), "\n")
	for i, line := range lines {
		lines[i] = straighten(bullet.ReplaceAllString(line, "$1-$2"))
	}
	return strings.Join(lines, "\n"), nil
}

// bullet is what a word processor makes of the hyphen that starts an entry.
var bullet = regexp.MustCompile(`^([ \t]*)[–—•]([ \t])`)

// invisibles are what text picks up when it is pasted from a page or a chat.
var invisibles = strings.NewReplacer("\ufeff", "", "\u200b", "", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "\u3000", " ")

// DecodeText reads UTF-8, UTF-16 or Windows-1252. A byte order mark stays in the
// text. Whole is false for UTF-16 that is cut in the middle of a character.
func DecodeText(data []byte) (text string, whole bool) {
	var order unicode.Endianness
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), len(data) > 1 && data[0] != 0 && data[1] == 0:
		order = unicode.LittleEndian
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}), len(data) > 1 && data[0] == 0 && data[1] != 0:
		order = unicode.BigEndian
	case utf8.Valid(data):
		return string(data), true
	default:
		return fromWindows(data), true
	}
	decoded, err := unicode.UTF16(order, unicode.IgnoreBOM).NewDecoder().Bytes(data[:len(data)&^1])
	return string(decoded), err == nil && len(data)%2 == 0
}

// fromWindows reads each byte that is not UTF-8 as Notepad's "ANSI" saves it.
func fromWindows(data []byte) string {
	var b strings.Builder
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(data[0])
		}
		b.WriteRune(r)
		data = data[size:]
	}
	return b.String()
}

// straighten replaces curly quotes that stand where quotes would. Those inside
// a value, such as an apostrophe, stay.
func straighten(line string) string {
	runes := []rune(line)
	var open rune // the straight form of the quote that is open
	curly := false
	for i, r := range runes {
		quote := r
		switch r {
		case '“', '”', '„':
			quote = '"'
		case '‘', '’':
			quote = '\''
		}
		switch {
		case quote != '"' && quote != '\'':
		case open == 0 && (i == 0 || strings.ContainsRune(" \t[{,:", runes[i-1])):
			open, curly, runes[i] = quote, quote != r, quote
		case open == quote && (curly || quote == r) && (i+1 == len(runes) || strings.ContainsRune(" \t]},:", runes[i+1])):
			open, runes[i] = 0, quote
		}
	}
	return string(runes)
}

// expandTabs indents with spaces. It returns the first line that it changed, or 0.
func expandTabs(text string, width int) (string, int) {
	if !strings.Contains(text, "\t") {
		return text, 0
	}
	var b strings.Builder
	number, first := 0, 0
	for line := range strings.Lines(text) {
		number++
		column := 0
		for ; line != "" && strings.IndexByte(" \t-", line[0]) >= 0; line = line[1:] {
			if line[0] != '\t' {
				b.WriteByte(line[0])
				column++
				continue
			}
			if first == 0 {
				first = number
			}
			n := width - column%width
			b.WriteString("        "[:n])
			column += n
		}
		b.WriteString(line)
	}
	return b.String(), first
}
