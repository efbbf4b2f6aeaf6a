package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"repprof/cmd/repprof/internal/schemadiff"
	"repprof/internal/safetext"
	"repprof/replication/schema"
)

// isSchemaFile tells a schema from a recording where either may be given.
func isSchemaFile(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".yaml" || extension == ".yml"
}

// compileLike compiles what now is compared with. Files that name no engine are taken to be of the same one.
func compileLike(set *schema.Set, now *schema.Schema) (*schema.Schema, error) {
	if set.Wire().NetVersion != nil {
		return set.Compile(0)
	}
	return set.CompileAs(schema.Release{Engine: now.Engine, NetVersion: now.NetVersion})
}

// compareSchemas lays the overlays over both sides.
func compareSchemas(oldFile, newFile string, overlays []string) (*schemadiff.Diff, error) {
	now, err := declaredSchema(append([]string{newFile}, overlays...), nil)
	if err != nil {
		return nil, err
	}
	bare, err := schema.Load(oldFile)
	if err != nil {
		return nil, err
	}
	layers, err := loadSchemas(overlays)
	if err != nil {
		return nil, err
	}
	var notes []string
	old, err := compileLike(bare.Then(layers), now)
	// An overlay that bounds a new member does not fit the side that lacks it.
	if err != nil && layers != nil {
		notes = append(notes, "The overlay does not fit the old schema, which takes only its bounds.")
		if old, err = compileLike(bare, now); err == nil {
			old = old.WithBoundsOf(now)
		}
	}
	if err != nil {
		return nil, err
	}
	d := schemadiff.Compare(safetext.Relative(oldFile), old, safetext.Relative(newFile), now)
	d.Notes = append(notes, d.Notes...)
	return d, nil
}

type diffOutputs struct {
	json, markdown, html string
	top                  int
}

func (a *app) diffSchemas(view io.Writer, files, overlays []string, out diffOutputs) error {
	if out.html != "" {
		return errors.New("--html needs traffic; for two schemas, use --markdown or --json")
	}
	d, err := compareSchemas(files[0], files[1], overlays)
	if err != nil && isSchemaFile(files[0]) != isSchemaFile(files[1]) {
		err = fmt.Errorf("%w\nOne side is a .yaml file, so both are read as schemas", err)
	}
	if err != nil {
		return err
	}
	return errors.Join(a.writeOutput(out.json, d.WriteJSON), a.writeOutput(out.markdown, d.WriteMarkdown), d.WriteText(view, out.top))
}
