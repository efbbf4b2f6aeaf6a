package importer

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"repprof/internal/units"
	"repprof/replication/schema/importer/internal/asset"
)

// A placement is the actors of one name, in all levels.
type placement struct {
	name, class string
	file        string
	mixed       bool // they are of different classes
}

// uniqueSuffix is what the editor puts behind a class's name to name an actor.
var uniqueSuffix = regexp.MustCompile(`_UAID_.*$|_\d+$`)

// importActors lists placed actors under the instances of their classes, since the wire
// has only their names. UE4 calls them BP_Door2 or BP_Door_5, which is no class's name.
func (im *importer) importActors(assets []*assetFile) {
	byName, listed := im.placements(assets), 0
	for _, key := range slices.Sorted(maps.Keys(byName)) {
		p := byName[key]
		k := im.out.classes[p.class]
		switch {
		case p.mixed || !im.replicatesOwn(p.class) || im.subobjectNames[key]:
		case len(p.name) > maxNameLength || strings.ContainsAny(key, "*.") || strings.TrimSpace(key) != key || key == "":
		case strings.EqualFold(uniqueSuffix.ReplaceAllString(p.name, ""), k.name): // the decoder finds it unaided
		case listed == maxActors:
			im.warn(place{file: p.file}, "placed actors past the limit of %s are not listed, so their classes are left to inference", units.Count(maxActors))
			return
		default:
			k.instances = append(k.instances, p.name)
			listed++
		}
	}
}

// placements returns them by their names in lower case.
func (im *importer) placements(assets []*assetFile) map[string]placement {
	byName, classes := map[string]placement{}, map[asset.Path]string{}
	for _, f := range assets {
		if f.file == nil {
			continue
		}
		for _, a := range f.file.Actors {
			class, known := classes[a.Class]
			if !known {
				class = im.className(a.Class)
				classes[a.Class] = class
			}
			key := strings.ToLower(a.Name)
			p, met := byName[key]
			if !met {
				p = placement{name: a.Name, class: class, file: f.name}
			}
			p.mixed = p.mixed || p.class != class
			byName[key] = p
		}
	}
	return byName
}
