// Package schemas holds the reference game's schema files, and says which of
// them each map uses.
//
// A capture names its map, and must decode in every later release. So a map's
// entry and the layouts in its files never change: a scenario that needs another
// layout gets a new map name, and the old entry stays.
package schemas

import (
	"embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"repprof/internal/wire"
	"repprof/replication/schema"
)

//go:embed v1/*.yaml
var files embed.FS

// Folder starts the name of every map.
const Folder = "/Game/RepProf/"

// layers gives the files that each map lays over tags and base, in order.
var layers = map[string]string{
	"V1/Inventory":           "item stacks",
	"V1/Match":               "item stacks backpack slots effects fragments",
	"V1/MatchFixed":          "item stacks backpack backpack-fast slots effects effects-unreliable fragments",
	"V1/PlainArray":          "item backpack",
	"V1/PlainArrayFixed":     "item backpack backpack-fast",
	"V1/FatStruct":           "item item-fat stacks stacks-owner-only",
	"V1/FatStructFixed":      "item item-packed stacks stacks-owner-only",
	"V1/DirtySlots":          "slots",
	"V1/DirtySlotsFixed":     "slots",
	"V1/ReliableFlood":       "effects",
	"V1/ReliableFloodFixed":  "effects effects-unreliable",
	"V1/HugeInventory":       "stash",
	"V1/HugeInventoryFixed":  "stash stash-paged",
	"V1/PickupRace":          "slots slots-redraw",
	"V1/PickupRaceFixed":     "slots",
	"V1/AlwaysRelevant":      "item stacks low-rate",
	"V1/AlwaysRelevantFixed": "item stacks stacks-owner-only low-rate",
	"V1/ItemPointers":        "slots item-actors",
	"V1/ItemPointersFixed":   "slots item-actors slots-ids",
	"V1/Fragments":           "fragments",
	"V1/FragmentsFixed":      "fragments",
	"V1/Transfers":           "fragments",
}

// Maps returns the name of every map, sorted.
func Maps() []string {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(layers)) {
		names = append(names, Folder+name)
	}
	return names
}

// Of returns the schema of a map, or nil if it is not one of the game's.
func Of(mapName string) *schema.Set {
	if name, ours := strings.CutPrefix(mapName, Folder); ours && sets[name] != nil {
		return sets[name]()
	}
	return nil
}

// sets parses a map's files when they are first asked for, so that other games'
// captures do not pay for them.
var sets = func() map[string]func() *schema.Set {
	sets := map[string]func() *schema.Set{}
	for name, list := range layers {
		sets[name] = sync.OnceValue(func() *schema.Set { return parse("tags base " + list) })
	}
	return sets
}()

// parse panics on an error, since the files are part of the program.
func parse(list string) *schema.Set {
	var set *schema.Set
	for name := range strings.FieldsSeq(list) {
		path := "v1/" + name + ".yaml"
		data, err := files.ReadFile(path)
		if err != nil {
			panic(err)
		}
		layer, err := schema.Parse(path, data)
		if err != nil {
			panic(err)
		}
		set = set.Then(layer)
	}
	return set
}

// Compile returns the classes of one of the game's maps, as its server has them.
func Compile(mapName string) *schema.Schema {
	classes, err := Of(mapName).Compile(wire.VersionLatest)
	if err != nil {
		panic(err)
	}
	return classes
}
