package yamlfile

import (
	"encoding/binary"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"
)

const sample = `# A team’s file
version: 1
items:
  - name: "*Café's"
    max_count: 12
    kept: true
  - {name: B, max_count: 3, kept: false}
`

const sampleRead = "*Café's 12 true;B 3 false;"

func readSample(text string) (string, error) {
	return Decode("f.yaml", []byte(text), func(v Value) (out string) {
		v.Version(1)
		for _, item := range v.Record("version", "items").Get("items").List() {
			r := item.Record("name", "max_count", "kept")
			out += fmt.Sprintf("%s %d %v;", r.Get("name").Text(), r.Get("max_count").Int(0, 100), r.Get("kept").IsSet())
		}
		return out
	})
}

func inUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func changed(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(sample) }

var savedForms = map[string]string{
	"as it is":            sample,
	"byte order mark":     "\ufeff" + sample,
	"CRLF":                changed("\n", "\r\n"),
	"CR":                  changed("\n", "\r"),
	"UTF-16":              inUTF16("\ufeff"+changed("\n", "\r\n"), binary.LittleEndian),
	"UTF-16, big end":     inUTF16("\ufeff"+sample, binary.BigEndian),
	"UTF-16, no mark":     inUTF16(sample, binary.LittleEndian),
	"unassigned byte":     sample + "# \x81\x9d\n",
	"Windows-1252":        changed("é", "\xe9", "’", "\x92"),
	"tabs of two":         changed("\n    ", "\n\t\t", "\n  ", "\n\t"),
	"tabs of four":        changed("\n    ", "\n\t"),
	"curly quotes":        changed(`"*`, "“*", `s"`, "s”"),
	"dashes":              changed("- ", "– "),
	"no-break spaces":     changed(": ", ":\u00a0"),
	"other letter case":   changed("max_count", "Max_Count", "items", "ITEMS", "true", "Yes"),
	"document marks":      "---\n" + sample + "...\n",
	"an end mark":         sample + "\x1a",
	"anchors and merging": changed("- name:", "- &first\n    name:", "{name", "{<<: *first, name"),
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, text := range savedForms {
		if got, err := readSample(text); got != sampleRead {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestFaultsNameTheLineAndTheCause(t *testing.T) {
	bomb := "a0: &a0 [x]\n"
	for i := range 12 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	for _, c := range []struct{ text, want string }{
		{"# nothing\n", "f.yaml:1: the file is empty"},
		{changed("version: 1", "version: 2\nnew_key: 1"), "f.yaml:2: this file is of version 2"},
		{changed("max_count: 12", "max_cuont: 12"), `f.yaml:5: unknown key "max_cuont"; did you mean "max_count"?`},
		{changed("max_count: 3", "max_count:3"), "f.yaml:7: unknown key \"max_count:3\"; a colon needs a space after it"},
		{changed("max_count: 12", "maxcount: 12"), `f.yaml:5: unknown key "maxcount"; did you mean "max_count"?`},
		{changed("version: 1", "version:1"), "f.yaml:2: not valid YAML: a colon needs a space after it"},
		{changed("max_count: 12", "max_count:12"), "f.yaml:5: not valid YAML: a colon needs a space after it"},
		{changed("12", "1.5"), "f.yaml:5: max_count should be a whole number"},
		{changed("12", ""), "f.yaml:5: max_count has no value"},
		{changed("12", "[1]"), "f.yaml:5: max_count should be a single value, not a list"},
		{changed("true", "maybe"), "f.yaml:6: kept should be true or false"},
		{changed("kept: true", "MAX_COUNT: 1"), `f.yaml:6: "MAX_COUNT" is given twice; the first is on line 5`},
		{changed("    max_count: 12\n", ""), `f.yaml:4: "max_count" is missing`},
		{changed(`"*Café's"`, "*Pawn"), "a pattern that starts with * needs quotes"},
		{changed("    kept", "   kept"), "f.yaml:6: not valid YAML"},
		{sample + "<<<<<<< HEAD\na: 1\n", "merge conflict"},
		{sample + "---\nversion: 1\n", "f.yaml:8: a second document starts here"},
		{"```yaml\n" + sample, "remove the ``` lines"},
		{sample + "\x00", "f.yaml:8: this is not YAML text"},
		{inUTF16(sample, binary.LittleEndian)[:51], "cut in the middle of a character"},
		{bomb, "with its aliases written out"},
		{"items: &a [*a]", "nested deeper"},
		{strings.Repeat("[", 100) + strings.Repeat("]", 100), "nested deeper"},
		{strings.Repeat(",", MaxValues+1), "more than the limit"},
		{strings.Repeat("#", MaxBytes+1), "larger than the limit"},
	} {
		if _, err := readSample(c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
	if _, err := ReadFile(filepath.Join(t.TempDir(), "absent.yaml")); err == nil || strings.Count(err.Error(), "absent.yaml") != 1 {
		t.Errorf("a missing file gives %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	for _, text := range savedForms {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := readSample(text); err != nil && !strings.HasPrefix(err.Error(), "f.yaml:") {
			t.Fatalf("the error names no file: %v", err)
		}
	})
}
