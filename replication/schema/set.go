package schema

import (
	"cmp"
	"slices"

	"repprof/internal/engine"
	"repprof/internal/yamlfile"
)

// A Set is schema files in order, each laid over those before it. A nil Set has
// no files. A Set never changes, and is safe for concurrent use.
type Set struct {
	files []*file
}

// Load reads schema files. What can only be checked with every layer in place,
// such as a type's name, is left to Compile.
func Load(paths ...string) (*Set, error) {
	var set *Set
	for _, path := range paths {
		data, err := yamlfile.ReadFile(path)
		if err != nil {
			return nil, err
		}
		layer, err := Parse(path, data)
		if err != nil {
			return nil, err
		}
		set = set.Then(layer)
	}
	return set, nil
}

// Parse is Load for a file in memory. Errors call it by name.
func Parse(name string, data []byte) (*Set, error) {
	f, err := parseFile(name, data)
	if err != nil {
		return nil, err
	}
	return &Set{[]*file{f}}, nil
}

// Then returns s with later laid over it. Either may be nil.
func (s *Set) Then(later *Set) *Set {
	if s == nil && later == nil {
		return nil
	}
	return &Set{slices.Concat(s.layers(), later.layers())}
}

func (s *Set) layers() []*file {
	if s == nil {
		return nil
	}
	return s.files
}

// Wire returns what the files say about the dialect.
func (s *Set) Wire() Wire {
	var w Wire
	for _, f := range s.layers() {
		overlayCopy(&w.NetVersion, f.wire.NetVersion)
		overlayCopy(&w.MagicBits, f.wire.MagicBits)
		overlayCopy(&w.SessionIDs, f.wire.SessionIDs)
		overlayCopy(&w.Handlers, f.wire.Handlers)
		overlayCopy(&w.PrefixBits, f.wire.PrefixBits)
		overlayCopy(&w.AfterHistoryBits, f.wire.AfterHistoryBits)
		overlayCopy(&w.BunchLengthBound, f.wire.BunchLengthBound)
	}
	named := s.release()
	if named != nil {
		w.Engine, w.NetVersion = named.String(), cmp.Or(w.NetVersion, new(named.NetVersion))
	}
	return w
}

// release returns the engine that the files name, or nil.
func (s *Set) release() (r *engine.Release) {
	for _, f := range s.layers() {
		overlayCopy(&r, f.engine)
	}
	return r
}

// overlay sets a value if a file gives it.
func overlay[T any](to, given *T) {
	if given != nil {
		*to = *given
	}
}

// overlayCopy is overlay for a value that may itself stay unknown.
func overlayCopy[T any](to **T, given *T) {
	if given != nil {
		*to = new(*given)
	}
}
