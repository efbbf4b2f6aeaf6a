// Package safetext makes text from the wire or from users safe to show in a
// terminal, where an escape code or a direction override would otherwise act.
package safetext

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line returns s with every control character, line breaks too, spelt out.
func Line(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, acts) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		switch {
		case !acts(r):
			b.WriteRune(r)
		case r < 0x100:
			fmt.Fprintf(&b, `\x%02x`, r)
		default:
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	return b.String()
}

// Lines is Line for a message whose own line breaks must stay.
func Lines(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = Line(line)
	}
	return strings.Join(lines, "\n")
}

// GitHub finds mentions, issue numbers and links after it has undone escapes,
// so a word joiner, which has no width, must break those.
var markdownEscapes = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "|", `\|`, "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "~", `\~`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;",
	"@", "@&#8288;", "#", `\#&#8288;`, "://", ":&#8288;//", "www.", "www&#8288;.")

// Markdown returns text that stays text in a table, a list or a paragraph.
func Markdown(text string) string { return markdownEscapes.Replace(Line(text)) }

func acts(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Relative cuts an absolute path of any system down to its last element, since
// profiles and reports get mailed.
func Relative(path string) string {
	drive := len(path) > 2 && path[1] == ':' && (path[2] == '\\' || path[2] == '/')
	if drive || strings.IndexAny(path, `/\`) == 0 {
		return path[strings.LastIndexAny(path, `/\`)+1:]
	}
	return path
}
