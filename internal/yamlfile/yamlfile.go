// Package yamlfile reads YAML as people save it, and reports each fault with
// its file, its line and the nearest right spelling.
package yamlfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

// The limits on one file.
const (
	MaxBytes  = 8 << 20
	MaxValues = 1 << 20 // with every alias written out
	MaxDepth  = 32
)

// A Pos is a line of a file.
type Pos struct {
	File string
	Line int
}

func (p Pos) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Errorf makes an error that starts with the position.
func (p Pos) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %s", p, fmt.Sprintf(format, args...))
}

// ReadFile reads a file, but no more of it than Decode needs to refuse it.
func ReadFile(path string) ([]byte, error) {
	var data []byte
	f, err := os.Open(path)
	if err == nil {
		defer f.Close()
		data, err = io.ReadAll(io.LimitReader(f, MaxBytes+1))
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("cannot read %s: %w", path, pathErr.Err)
	}
	return data, err
}

// Decode parses a file and returns what read makes of its top value, or the
// first fault that the parser or any Value found.
//
// YAML forbids tabs as indentation, and a file does not say how wide its editor
// drew them. Every level has keys of its own, so a wrong width is a fault, and
// read is tried with each usual one.
func Decode[T any](name string, data []byte, read func(Value) T) (T, error) {
	var none T
	if len(data) > MaxBytes {
		return none, fmt.Errorf("%s: the file is larger than the limit of %d MiB", name, MaxBytes>>20)
	}
	text, err := clean(name, data)
	if err != nil {
		return none, err
	}
	var first error
	for _, width := range []int{2, 4, 8} {
		spaced, tabLine := expandTabs(text, width)
		root, err := parse(name, spaced)
		if err == nil {
			doc := &document{name: name}
			result := read(doc.value(root, "the file"))
			if err = doc.err; err == nil {
				return result, nil
			}
		}
		if tabLine == 0 {
			return none, err
		}
		if first == nil {
			first = fmt.Errorf("%w\n(line %d is indented with a tab; if the nesting is not what you meant, use spaces)", err, tabLine)
		}
	}
	return none, first
}

func parse(name, text string) (*yaml.Node, error) {
	// The parser builds its whole tree before anything can be counted in it.
	marks := 0
	for _, mark := range []string{",", ":", "- ", "-\n", "?", "[", "{"} {
		marks += strings.Count(text, mark)
	}
	if marks > MaxValues {
		return nil, fmt.Errorf("%s: the file holds more than the limit of %d values", name, MaxValues)
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, Pos{name, 1}.Errorf("the file is empty; it should start with \"version: 1\"")
		case errors.Is(err, io.EOF):
			left := MaxValues
			return root, measure(name, root, 0, &left)
		case err != nil:
			return nil, syntaxError(name, text, err)
		case len(doc.Content) == 0 || isNull(doc.Content[0]):
		case root != nil:
			return nil, Pos{name, doc.Line}.Errorf("a second document starts here; remove the \"---\", or make it a file of its own")
		default:
			root = doc.Content[0]
		}
	}
}

// measure walks the tree as its reader will, through aliases.
func measure(name string, n *yaml.Node, depth int, left *int) error {
	if *left--; *left < 0 {
		return Pos{name, n.Line}.Errorf("with its aliases written out, the file holds more than the limit of %d values", MaxValues)
	}
	if depth > MaxDepth {
		return Pos{name, n.Line}.Errorf("values are nested deeper than the limit of %d", MaxDepth)
	}
	if n.Alias != nil {
		return measure(name, n.Alias, depth+1, left)
	}
	for _, child := range n.Content {
		if err := measure(name, child, depth+1, left); err != nil {
			return err
		}
	}
	return nil
}

// tightColon starts a line that YAML reads as text, so that it fails on the next one.
var tightColon = regexp.MustCompile(`^[ -]*\w+:[^\s:]`)

func syntaxError(name, text string, err error) error {
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return fmt.Errorf("%s: not valid YAML: %w", name, err)
	}
	lines := strings.Split(text, "\n")
	at := min(max(load.Mark.Line, 1), len(lines))
	line, message := lines[at-1], load.Message
	if from := load.ContextMark.Line; from > 0 && from != at {
		message += fmt.Sprintf(" (%s that starts on line %d)", load.ContextMsg, from)
	}
	switch {
	case strings.HasPrefix(line, "<<<<<<<") || strings.Contains(text, "\n<<<<<<< "):
		message += "; the file holds the marks of a merge conflict"
	case strings.HasPrefix(line, "```"):
		message += "; remove the ``` lines that came with the text"
	case tightColon.MatchString(lines[max(at, 2)-2]):
		at, message = max(at-1, 1), "a colon needs a space after it"
	case strings.Contains(line, " *") || strings.Contains(line, "[*"):
		message += "; a pattern that starts with * needs quotes, as in \"*Pawn\""
	case strings.Contains(message, "mapping values") || strings.Contains(message, "expected key") || strings.Contains(message, "'-' indicator"):
		message += "; check the indentation, and that each colon has a space after it"
	}
	return Pos{name, at}.Errorf("not valid YAML: %s", message)
}
