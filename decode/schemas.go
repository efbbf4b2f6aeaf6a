package decode

import (
	"repprof/decode/internal/link"
	"repprof/replication/schema"
)

// schemas compiles the schema for each map and net version once.
type schemas struct {
	given    *schema.Set
	maps     func(string) *schema.Set
	compiled map[schemaKey]*schema.Schema
}

type schemaKey struct {
	mapName    string // "" unless the map has a schema of its own
	netVersion int
}

func newSchemas(opts Options) schemas {
	return schemas{opts.Schema, opts.Maps, map[schemaKey]*schema.Schema{}}
}

// own returns the schema that belongs to a map, or nil.
func (s *schemas) own(mapName string) *schema.Set {
	if s.maps == nil || mapName == "" {
		return nil
	}
	return s.maps(mapName)
}

func (s *schemas) wire(mapName string) schema.Wire { return s.own(mapName).Then(s.given).Wire() }

func (s *schemas) compile(mapName string, netVersion int) (*schema.Schema, error) {
	own, key := s.own(mapName), schemaKey{netVersion: netVersion}
	if own != nil {
		key.mapName = mapName
	}
	if compiled := s.compiled[key]; compiled != nil {
		return compiled, nil
	}
	compiled, err := own.Then(s.given).Compile(netVersion)
	if err != nil {
		return nil, schemaError{err}
	}
	s.compiled[key] = compiled
	return compiled, nil
}

// A schemaError names its own place, which is not in the capture.
type schemaError struct{ error }

func (e schemaError) Unwrap() error { return e.error }

func (d *Decoder) schemaOf(s *server) *schema.Schema {
	compiled, err := d.schemas.compile(s.mapName, s.facts.Dialect.NetVersion)
	d.fail(err)
	return compiled
}

func (d *Decoder) welcomed(c *link.Conn, mapName string) *schema.Schema {
	s := d.servers.all[c.Server]
	s.mapName = mapName
	return d.schemaOf(s)
}
