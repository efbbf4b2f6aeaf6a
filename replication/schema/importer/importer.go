// Package importer makes a schema file from an Unreal project's C++ sources and
// its configuration. Where the sources do not give a size, it says opaque.
package importer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"repprof/internal/engine"
	"repprof/replication/schema"
	"repprof/replication/schema/importer/internal/cpp"
)

// The limits on what is imported. Passing one costs that file or declaration.
const (
	maxFileBytes  = 16 << 20
	maxNameLength = 1024 // the engine's own
	maxDepth      = 24   // of structs and arrays, of aliases, and of constants that name others
	maxAncestors  = 64
	maxValues     = 8192 // in one member, with its structs and static arrays written out
)

// A Result is an imported schema.
type Result struct {
	YAML     []byte
	Warnings []string // "Source/Door.h:21: warning: ...", by file and line
	Engine   string   // "" if it is left to detection

	Files, Classes, Properties, RPCs int
	// Opaque lists the C++ types whose size is not known.
	Opaque []string
}

// A warning is something that the import left out, or that looks like a mistake in the game.
type warning struct {
	place
	Text string
}

func (w warning) String() string { return fmt.Sprintf("%s: warning: %s", w.place, w.Text) }

// A place is a line of a source file, whose path is relative.
type place struct {
	File string
	Line int
}

func (p place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Import reads the folders. An empty engine is the one that a .uproject names, if any.
func Import(ctx context.Context, dirs []string, engine string) (*Result, error) {
	release, ok := findRelease(engine)
	if engine != "" && !ok {
		var known []string
		for _, r := range schema.Releases() {
			known = append(known, r.Engine)
		}
		return nil, fmt.Errorf("unknown engine %q; it should be one of: %s", engine, strings.Join(known, ", "))
	}
	tree, err := findSources(dirs)
	if err != nil {
		return nil, err
	}
	version := versionOf(release.Engine)
	if engine == "" {
		engine = tree.projectEngine()
		release, ok = findRelease(engine)
		// A release without stock classes here still decides the project's #if checks.
		version = cmp.Or(versionOf(engine), version)
	}
	if err := tree.read(ctx, version); err != nil {
		return nil, err
	}
	return convert(tree, release, ok)
}

// findRelease returns the default release, and false, for a name that it does not know.
func findRelease(name string) (schema.Release, bool) {
	name = strings.TrimLeft(strings.ToLower(name), "ue_ ")
	all := schema.Releases()
	for _, r := range all {
		if name == r.Engine || strings.HasPrefix(name, r.Engine+".") {
			return r, true
		}
	}
	return schema.Release{Engine: engine.Default().String(), NetVersion: engine.Default().NetVersion}, false
}

// versionOf returns the zero Version for a name that is no release, such as a GUID.
func versionOf(name string) (v cpp.Version) {
	if _, err := fmt.Sscanf(strings.TrimLeft(name, "UEue_ "), "%d.%d", &v.Major, &v.Minor); err != nil {
		return cpp.Version{}
	}
	return v
}

func convert(tree *tree, release schema.Release, named bool) (*Result, error) {
	stock, err := (*schema.Set)(nil).Compile(release.NetVersion)
	if err != nil {
		return nil, err
	}
	im := newImporter(tree, stock)
	if named {
		im.out.engine = release.Engine
	}
	im.readConfig(tree)
	im.importClasses()

	result := im.out.result()
	result.Files = len(tree.code) + len(tree.config)
	slices.SortFunc(im.warnings, func(a, b warning) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Text, b.Text))
	})
	for _, w := range slices.Compact(im.warnings) {
		result.Warnings = append(result.Warnings, w.String())
	}

	set, err := schema.Parse("the imported schema", result.YAML)
	if err == nil {
		_, err = set.Compile(release.NetVersion)
	}
	return result, err
}
