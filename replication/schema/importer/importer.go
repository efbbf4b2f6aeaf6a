// Package importer makes a schema file from an Unreal project's folder: its C++,
// its Blueprints and its configuration. It needs no engine. Where the project
// does not give a size, it says opaque.
package importer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"repprof/internal/engine"
	"repprof/replication/schema"
	"repprof/replication/schema/importer/internal/cpp"
)

// The limits on what is imported. Passing one costs that file or declaration.
const (
	maxFileBytes  = 16 << 20 // of text
	maxNameLength = 1024     // the engine's own
	maxDepth      = 24       // of structs and arrays, of aliases, of redirects, and of constants that name others
	maxAncestors  = 64
	maxValues     = 8192   // in one member, with its structs and static arrays written out
	maxActors     = 50_000 // that are listed by name
)

// Options change how a project is read. The zero value suits most.
type Options struct {
	// Engine is a release, such as "5.4". If it is empty, the .uproject names it.
	Engine string
}

// A Result is an imported schema.
type Result struct {
	YAML []byte // for schema.Parse, or to save
	// Warnings say what was left out, or looks like a mistake in the game. Each is
	// one line, such as "Source/Door.h:21: warning: ...", and they go by file and line.
	Warnings []string
	Engine   string // "" if it is left to detection

	Files, Classes, Properties, RPCs int
	// Opaque lists the types whose size is not known.
	Opaque []string
}

// Import reads the folders: that of a project, and those of any plugins that lie outside it.
func Import(ctx context.Context, dirs []string, opts Options) (*Result, error) {
	var version engine.Version
	if opts.Engine != "" {
		release, err := engine.Find(opts.Engine)
		if err != nil {
			return nil, err
		}
		version = release.Version
	}
	tree, err := findSources(dirs)
	if err != nil {
		return nil, err
	}
	if version == 0 {
		version = tree.projectEngine()
	}
	// A version without stock classes still decides the project's #if checks.
	checks := cmp.Or(version, engine.Default().Version)
	if err := tree.read(ctx, cpp.Version{Major: int64(checks.Major()), Minor: int64(checks.Minor())}); err != nil {
		return nil, err
	}
	return convert(tree, version)
}

// convert joins what was read. The version is 0 if nothing names one.
func convert(tree *tree, version engine.Version) (*Result, error) {
	im, err := newImporter(tree, version)
	if err != nil {
		return nil, err
	}
	im.readConfig(tree)
	im.addAssets(tree)
	im.importClasses()
	im.importActors(tree.assets)
	im.declareUnnamedTypes()

	im.out.incomplete = tree.incomplete()
	result := im.out.result()
	result.Files = len(tree.code) + len(tree.config) + tree.assetsRead()
	slices.SortFunc(im.warnings, func(a, b warning) int {
		return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.line, b.line), cmp.Compare(a.text, b.text))
	})
	for _, w := range slices.Compact(im.warnings) {
		result.Warnings = append(result.Warnings, fmt.Sprintf("%s: warning: %s", w.place, w.text))
	}

	set, err := schema.Parse("the imported schema", result.YAML)
	if err == nil {
		_, err = set.Compile(0)
	}
	return result, err
}

type warning struct {
	place
	text string
}

// A place is a line of a source file, or an asset, whose line is 0. Its path is relative.
type place struct {
	file string
	line int
}

func (p place) String() string {
	if p.line == 0 {
		return p.file
	}
	return fmt.Sprintf("%s:%d", p.file, p.line)
}
