// Package ini reads the engine's configuration files.
package ini

import (
	"regexp"
	"slices"
	"strings"
)

// A Setting is one line of a file. Its section and key are in lower case.
type Setting struct {
	Section, Key, Value string
	Op                  byte // '+', '-', '.', '!' or 0
	Line                int
}

// Parse returns a file's settings in order. It passes over any other line.
func Parse(text string) (settings []Setting) {
	section, number := "", 0
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimSpace(line)
		key, value, ok := strings.Cut(line, "=")
		switch {
		case strings.HasPrefix(line, "["):
			section, _, _ = strings.Cut(strings.ToLower(line[1:]), "]")
		case ok && key != "" && key[0] != ';':
			s := Setting{Section: section, Value: strings.Trim(strings.TrimSpace(value), `"`), Line: number}
			if strings.IndexByte("+-.!", key[0]) >= 0 {
				s.Op, key = key[0], key[1:]
			}
			s.Key = strings.ToLower(strings.TrimSpace(key))
			settings = append(settings, s)
		}
	}
	return settings
}

// Word returns the value in lower case, without any comment behind it.
func (s Setting) Word() string {
	word, _, _ := strings.Cut(s.Value, ";")
	word, _, _ = strings.Cut(word, "//")
	return strings.ToLower(strings.Trim(word, "\" \t"))
}

// On reports whether the value is true.
func (s Setting) On() bool { return slices.Contains([]string{"true", "yes", "on", "1"}, s.Word()) }

var field = regexp.MustCompile(`[(,]\s*(\w+)\s*=\s*(?:"([^"]*)"|([^",()]*))`)

// Field returns the first of these fields in a value such as (OldName="A",NewName=B), or "".
func (s Setting) Field(names ...string) string {
	for _, match := range field.FindAllStringSubmatch(s.Value, -1) {
		if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, match[1]) }) {
			return strings.TrimSpace(match[2] + match[3])
		}
	}
	return ""
}
