package schema

import (
	"slices"
	"time"

	"repprof/internal/yamlfile"
)

// A Change is a change to a game, to be priced on its traffic. Its file is a schema
// file that may have two more keys, for what no declaration can say.
type Change struct {
	Name    string // of its file
	Overlay *Set
	// ExportOnce has the paths that go to each client only once; * stands for any text.
	ExportOnce []string
	// AckedWithin, unless it is 0, is how soon every export is acked, and so no longer repeated.
	AckedWithin time.Duration
	// DirtyOnChange has the fast arrays, as "Class.Property", whose items are
	// marked dirty only when they change.
	DirtyOnChange []string
}

// LoadChange reads a change's file.
func LoadChange(path string) (*Change, error) {
	data, err := yamlfile.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return ParseChange(path, data)
}

// ParseChange is LoadChange for a file in memory. Errors call it by name.
func ParseChange(name string, data []byte) (*Change, error) {
	return yamlfile.Decode(name, data, func(v value) *Change {
		const longestAck = 60_000
		v.Version(fileVersion)
		r := v.Record(slices.Concat(fileKeys, []string{"exports", "dirty_on_change"})...)
		exports := r.Get("exports").Record("once", "acked_within_ms")
		ms := 0
		overlay(&ms, optionalInt(exports.Get("acked_within_ms"), 1, longestAck))
		return &Change{
			Name: name, Overlay: &Set{[]*file{readFile(r)}},
			ExportOnce: readNames(exports.Get("once")), AckedWithin: time.Duration(ms) * time.Millisecond,
			DirtyOnChange: readNames(r.Get("dirty_on_change")),
		}
	})
}

// With compiles the files of s with later laid over them, for the same release.
func (s *Schema) With(later *Set) (*Schema, error) {
	changed, err := s.index.files.Then(later).compile(s.index.release)
	if err != nil {
		return nil, err
	}
	// The traffic may have shown other tags than the files give.
	if !slices.ContainsFunc(later.layers(), func(f *file) bool { return f.tags != tagsDecl{} }) {
		changed.Tags = s.Tags
	}
	return changed, nil
}
