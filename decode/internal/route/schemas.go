package route

import (
	"sync"

	"repprof/replication/schema"
)

// Schemas compiles the schema for each map and release once. Shards use it too.
type Schemas struct {
	mu       sync.Mutex
	given    *schema.Set
	maps     func(string) *schema.Set
	mapNames []string
	compiled map[schemaKey]*schema.Schema
}

type schemaKey struct {
	mapName string // "" unless the map has a schema of its own
	release schema.Release
}

// NewSchemas returns one that has compiled nothing.
func NewSchemas(opts Options) *Schemas {
	return &Schemas{given: opts.Schema, maps: opts.Maps, mapNames: opts.MapNames, compiled: map[schemaKey]*schema.Schema{}}
}

// own returns the schema that belongs to a map, or nil.
func (s *Schemas) own(mapName string) *schema.Set {
	if s.maps == nil || mapName == "" {
		return nil
	}
	return s.maps(mapName)
}

func (s *Schemas) wire(mapName string) schema.Wire { return s.own(mapName).Then(s.given).Wire() }

// compile takes the zero Release for the one that the files give.
func (s *Schemas) compile(mapName string, release schema.Release) (*schema.Schema, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	own, key := s.own(mapName), schemaKey{release: release}
	if own != nil {
		key.mapName = mapName
	}
	if compiled := s.compiled[key]; compiled != nil {
		return compiled, nil
	}
	compiled, err := own.Then(s.given).CompileAs(release)
	if err != nil {
		return nil, schemaError{err}
	}
	s.compiled[key] = compiled
	return compiled, nil
}

// A schemaError names its own place, which is not in the capture.
type schemaError struct{ error }

func (e schemaError) Unwrap() error { return e.error }
