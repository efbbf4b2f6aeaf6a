package schema

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"repprof/internal/engine"
)

//go:embed stock
var stockFolder embed.FS

// stockFiles are the engine's own types and classes, in every release. No file
// refines another, so their order only decides how classes are listed.
var stockFiles = sync.OnceValues(parseStock)

func parseStock() ([]*file, error) {
	paths, err := fs.Glob(stockFolder, "stock/*/*.yaml")
	if err != nil {
		return nil, err
	}
	files := make([]*file, len(paths))
	for i, path := range paths {
		data, err := stockFolder.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if files[i], err = parseFile(path, data); err != nil {
			return nil, err
		}
		files[i].yields = strings.HasPrefix(path, "stock/types/") && path != "stock/types/abilities.yaml"
	}
	return files, nil
}

// A schema of version 1 may describe for itself what the first release had no
// layout for. So those stock declarations yield: a file's own replaces them, where
// it would otherwise add to them. They are the structs of stock/types, but for
// those of abilities.yaml, and the parameters of these RPCs.
var packedMoves = []string{"ServerMovePacked", "ClientMoveResponsePacked"}

// doubts lists the stock classes whose numbering is not certain, and where.
var doubts = []struct {
	classes         []string
	since, until    engine.Version
	handles, fields bool
}{
	// 5.0 is known from one modified game. These differ between its neighbours.
	{[]string{"SceneComponent", "AbilitySystemComponent", "WorldDataLayers"}, engine.UE5_0, engine.UE5_0, true, true},
	{[]string{"PlayerController"}, engine.UE5_0, engine.UE5_0, false, true},
	// No ability system of 5.1 was seen. It is taken to be that of 5.2.
	{[]string{"AbilitySystemComponent"}, engine.UE5_1, engine.UE5_1, true, true},
	// The members of its curves were counted in one release alone.
	{[]string{"SplineComponent"}, engine.UE5_2, engine.UE5_8, true, false},
	// The debugger is known from 5.7 alone.
	{[]string{"GameplayDebuggerCategoryReplicator"}, engine.UE4_25, engine.UE5_6, true, true},
	// A character's two new members are known, but not that nothing else moved.
	{[]string{"Character"}, engine.UE5_8, engine.UE5_8, true, false},
}

// assumed reports whether a stock class's own handles, and its own fields, are a guess.
func assumed(class string, v engine.Version) (handles, fields bool) {
	for _, d := range doubts {
		if v.AtLeast(d.since) && d.until.AtLeast(v) && slices.Contains(d.classes, class) {
			return d.handles, d.fields
		}
	}
	return false, false
}
