// Package schemas holds the reference game's schema files, and says which of
// them each map uses.
//
// A capture names its map, and must decode in every later release. So a map's
// entry and the layouts in its files never change: a scenario that needs another
// layout gets a new map name, and the old entry stays.
package schemas

import (
	"embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"repprof/internal/engine"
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
	name, ours := strings.CutPrefix(mapName, Folder)
	if !ours || sets[name] == nil {
		return nil
	}
	return sets[name]()
}

// mapsEngine is the release that base.yaml names.
const mapsEngine = engine.UE5_7

// At returns the name of a map as a server of another release has it, such as
// V1/Match_4_27. The zero Version is the map's own.
func At(mapName string, v engine.Version) string {
	if v == 0 || v == mapsEngine {
		return mapName
	}
	return fmt.Sprintf("%s_%d_%d", mapName, v.Major(), v.Minor())
}

// sets parses a map's files when they are first asked for, so that other games'
// captures do not pay for them.
var sets = func() map[string]func() *schema.Set {
	sets := map[string]func() *schema.Set{}
	for name, list := range layers {
		sets[name] = sync.OnceValue(func() *schema.Set { return parse("tags base " + list) })
		for _, r := range engine.Releases() {
			if r.Version != mapsEngine {
				sets[At(name, r.Version)] = sync.OnceValue(func() *schema.Set {
					return sets[name]().Then(mustParse(r.String(), []byte("engine: "+r.String())))
				})
			}
		}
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
		set = set.Then(mustParse(path, data))
	}
	return set
}

func mustParse(name string, data []byte) *schema.Set {
	set, err := schema.Parse(name, data)
	if err != nil {
		panic(err)
	}
	return set
}

// Compile returns the classes of one of the game's maps, as its server has them.
func Compile(mapName string) *schema.Schema {
	classes, err := Of(mapName).Compile(0)
	if err != nil {
		panic(err)
	}
	return classes
}
