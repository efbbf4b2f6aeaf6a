package profile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
)

// The limits on a profile file, all well above what this package writes.
const (
	maxFileBytes = 256 << 20
	maxNesting   = 160
	maxEntries   = 2 << 20
	maxValues    = 32 << 20
	maxListed    = 1 << 17 // entries in one top-level list
)

// Sniff reports whether a file that begins with head could be a saved profile:
// whether it is a JSON object. Eight bytes are enough for one that repprof wrote.
func Sniff(head []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(toUTF8(head)), []byte("{"))
}

// Read reads a profile file, which may have a byte order mark or be UTF-16. The
// name is for messages. Findings are left out: they are worked out anew.
func Read(name string, r io.Reader) (*Profile, error) {
	p, err := read(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return p, nil
}

func read(r io.Reader) (*Profile, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("a profile may be at most %d MiB", maxFileBytes>>20)
	}
	data = toUTF8(data)
	if err := checkShape(data); err != nil {
		return nil, err
	}
	var file struct {
		Profile
		Findings json.RawMessage `json:"findings"`
	}
	err = json.Unmarshal(data, &file)
	if err != nil || file.Format != Format || file.Version < 1 || file.Version > Version {
		// What the file is comes before what is wrong inside it.
		return nil, cmp.Or(checkFormat(data), explain(data, err))
	}
	if err := file.Profile.validate(); err != nil {
		return nil, fmt.Errorf("the profile is damaged: %w", err)
	}
	return &file.Profile, nil
}

func checkFormat(data []byte) error {
	var head struct {
		Format  string
		Version int
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return explain(data, err)
	}
	switch {
	case head.Format == "":
		return errors.New(`not a profile: it has no "format". Make one with repprof analyze --json`)
	case head.Format != Format:
		return fmt.Errorf("not a profile: its format is %q. Make one with repprof analyze --json", head.Format)
	case head.Version > Version:
		return fmt.Errorf("the profile is of version %d, and this repprof reads up to %d: install a newer one", head.Version, Version)
	case head.Version < 1:
		return errors.New(`the profile has no valid "version"`)
	}
	return nil
}

// toUTF8 undoes what Windows shells and editors do to a text file.
func toUTF8(data []byte) []byte {
	var order unicode.Endianness
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), bytes.HasPrefix(data, []byte{'{', 0}):
		order = unicode.LittleEndian
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}), bytes.HasPrefix(data, []byte{0, '{'}):
		order = unicode.BigEndian
	default:
		return bytes.TrimPrefix(data, []byte("\ufeff"))
	}
	// It replaces what is not UTF-16, and so never fails.
	text, _ := unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(data[:len(data)&^1])
	return text
}

// checkShape refuses, before anything is allocated, a file whose few bytes
// would grow into a great many structs.
func checkShape(data []byte) error {
	var depth, objects, values, listed int
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i, _ = stringEnd(data, i)
		case '{':
			objects++
			depth++
		case '[':
			depth++
		case '}', ']':
			if depth--; depth == 1 {
				listed = 0
			}
		case ',':
			if values++; depth == 2 {
				listed++
			}
		}
		if depth > maxNesting || objects > maxEntries || values > maxValues || listed > maxListed {
			return fmt.Errorf("line %d: more entries, or deeper nesting, than any profile has", lineAt(data, int64(i)))
		}
	}
	return nil
}

func explain(data []byte, err error) error {
	var syntax *json.SyntaxError
	var kind *json.UnmarshalTypeError
	switch {
	case len(bytes.TrimSpace(data)) == 0:
		return errors.New("the file is empty")
	case errors.As(err, &syntax) && syntax.Offset >= int64(len(data)):
		return fmt.Errorf("line %d: the profile is cut short", lineAt(data, syntax.Offset))
	case errors.As(err, &syntax):
		return fmt.Errorf("line %d: not valid JSON: %w", lineAt(data, syntax.Offset), err)
	case errors.As(err, &kind) && kind.Field == "":
		return errors.New("not a profile: it is not a JSON object")
	case errors.As(err, &kind):
		key := kind.Field[bytes.LastIndexByte([]byte(kind.Field), '.')+1:]
		return fmt.Errorf("line %d: %q cannot hold this %s", lineAt(data, kind.Offset), key, kind.Value)
	}
	return err
}

func lineAt(data []byte, offset int64) int {
	return bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n")) + 1
}
