package yamlfile

import (
	"slices"
	"strconv"
	"strings"
)

// notText are the words that some YAML readers take for a bool or for nothing.
var notText = []string{"", "null", "true", "false", "yes", "no", "on", "off"}

// curlyQuotes are escaped, since Decode takes them for straight ones.
var curlyQuotes = strings.NewReplacer("“", `\u201c`, "”", `\u201d`, "„", `\u201e`, "‘", `\u2018`, "’", `\u2019`)

// Scalar writes text so that Decode reads it back as it is, in quotes if it needs them.
func Scalar(s string) string {
	plain := !slices.Contains(notText, strings.ToLower(s))
	for i, c := range []byte(s) {
		letter := c|0x20-'a' < 26 || c == '_'
		plain = plain && (letter || i > 0 && (c-'0' < 10 || c == '.' || c == '<' || c == '>'))
	}
	if plain {
		return s
	}
	return curlyQuotes.Replace(strconv.Quote(s))
}
