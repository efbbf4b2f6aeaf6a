package importer

import (
	"strings"

	"repprof/internal/engine"
)

// checkIndices holds our count of each Blueprint's inherited properties against
// the engine's, which the asset has as the index of its own first one.
func (im *importer) checkIndices(wanted []*record) {
	byName := map[string]*classEntry{}
	for _, k := range im.out.classes {
		byName[strings.ToLower(k.name)] = k
	}
	for _, r := range wanted {
		if r.blueprint == nil || r.blueprint.FirstIndex == 0 {
			continue
		}
		k := im.out.classes[r.Name]
		own, stockParent, known := im.inheritedProperties(k, byName)
		if !known {
			continue
		}
		stored := r.blueprint.FirstIndex
		counted := own + im.stockProperties(engine.Parse(im.stock.Engine).Release(), stockParent)
		agrees := stored == counted
		// The index is that of the release that saved the asset.
		for _, release := range engine.Releases() {
			agrees = agrees || r.blueprint.savedAs.MayBeFrom(release.Version) && stored == own+im.stockProperties(release, stockParent)
		}
		if !agrees {
			im.warn(k.source, "%s was saved when its ancestors had %d replicated properties, and the import counts %d for its parent %s; "+
				"save it again, and if this warning stays, its handles are misnumbered: correct the parent in an overlay", r, stored, counted, k.parent)
		}
	}
}

// inheritedProperties counts those of the game's own ancestors, and names the first stock one.
func (im *importer) inheritedProperties(k *classEntry, byName map[string]*classEntry) (count int, stockParent string, known bool) {
	for range maxAncestors + 1 {
		if k.unknownParent != "" || k.incomplete != "" {
			break
		}
		parent := byName[strings.ToLower(k.parent)]
		if parent == nil || !parent.replace && im.stock.Class(k.parent) != nil {
			return count, k.parent, true
		}
		k = parent
		for _, m := range k.properties {
			count += m.count
		}
	}
	return 0, "", false
}

func (im *importer) stockProperties(release engine.Release, class string) (count int) {
	stock, err := im.stockOf(release)
	if err != nil {
		return 0
	}
	for k := stock.Class(class); k != nil; k = k.Parent {
		for _, m := range k.Properties {
			count += m.Count
		}
	}
	return count
}
