package importer

import (
	"maps"
	"slices"
	"strings"

	"repprof/replication/schema/importer/internal/cpp"
)

// A subobject is one that each object of its owner has, under the same name.
type subobject struct {
	owner, name, class string
	replicates         bool // its Blueprint says so
	at                 place
}

func (im *importer) subobjects() (list []subobject) {
	for _, u := range im.uses {
		if u.Kind == cpp.Subobject {
			name := im.textOf(u.Expr, u.at.file, u.Owner)
			list = append(list, subobject{owner: u.Owner, name: name, class: im.unalias(cpp.Type{Name: u.Class}).Name, at: u.at})
		}
	}
	for _, r := range im.classes {
		if r.blueprint == nil || im.out.classes[r.Name] == nil {
			continue
		}
		for _, c := range r.blueprint.Components {
			list = append(list, subobject{r.Name, c.Name, im.className(c.Class), c.Replicates != nil && *c.Replicates, r.at(0)})
		}
	}
	return list
}

// importInstances gives classes the names of their sub-objects, which is all that
// the wire has of those.
func (im *importer) importInstances() {
	byName := map[string][]subobject{}
	for _, s := range im.subobjects() {
		key := strings.ToLower(strings.TrimSpace(s.name))
		if key != "" && len(s.name) <= maxNameLength && !strings.ContainsAny(key, "*.") {
			byName[key] = append(byName[key], s)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(byName)) {
		all := byName[key]
		// The others are seldom on the wire.
		likely := slices.DeleteFunc(slices.Clone(all), func(s subobject) bool { return !s.replicates && !im.replicatesOwn(s.class) })
		matters := len(likely) > 0
		for _, s := range all {
			// Of a class that is not known, nothing says how often that is.
			if !matters || im.out.classes[s.class] == nil && !im.isEngineClass(s.class) {
				likely = append(likely, s)
			}
		}
		best, rival := im.mostDerived(likely)
		im.subobjectNames[key] = true
		if rival == nil {
			im.addInstance(best.class, best.name)
		}
		if slices.ContainsFunc(all, func(s subobject) bool { return s.class != best.class }) {
			im.addByOwner(all, matters)
		}
	}
}

// addByOwner names sub-objects that share a name as "Owner.Name". It warns
// of those that it cannot tell apart if that matters.
func (im *importer) addByOwner(all []subobject, matters bool) {
	byOwner := map[string][]subobject{}
	for _, s := range all {
		byOwner[s.owner] = append(byOwner[s.owner], s)
	}
	for _, owner := range slices.Sorted(maps.Keys(byOwner)) {
		best, rival := im.mostDerived(byOwner[owner])
		k := im.out.classes[owner]
		switch {
		case rival != nil && matters:
			im.warn(rival.at, "the sub-object name %s is used for both %s and %s, so its class is left to inference",
				best.name, shortName(best.class), shortName(rival.class))
		case rival == nil && k != nil && len(k.name)+len(best.name) < maxNameLength && !im.inherits(owner, best.class, byOwner):
			im.addInstance(best.class, k.name+"."+best.name)
		}
	}
}

// inherits reports whether the owner's nearest ancestor with such a sub-object gives it the same class.
func (im *importer) inherits(owner, class string, byOwner map[string][]subobject) bool {
	for _, ancestor := range im.scopesOf(owner)[1:] {
		if list := byOwner[ancestor]; list != nil {
			return !slices.ContainsFunc(list, func(s subobject) bool { return s.class != class })
		}
	}
	return false
}

func (im *importer) addInstance(class, name string) {
	k := im.out.classes[class]
	if k == nil && im.isEngineClass(class) {
		k = im.engineClass(class)
	}
	if k != nil {
		k.instances = append(k.instances, name)
	}
}

// replicatesOwn reports whether a class of the game adds to what the engine's replicate, or says that it does.
func (im *importer) replicatesOwn(class string) bool {
	if im.out.classes[class] == nil {
		return false
	}
	chain, _ := im.lineage(im.records[class])
	return slices.ContainsFunc(chain, func(r *record) bool { return replicates(r) || r.blueprint.turnsOnReplication() })
}

// mostDerived returns the sub-object whose class derives from all the others', or else two that are unrelated.
func (im *importer) mostDerived(list []subobject) (best subobject, rival *subobject) {
	derives := func(class, from string) bool {
		if r := im.records[class]; r != nil && class != from {
			_, beyond := im.lineage(r)
			return beyond == from || slices.Contains(im.scopesOf(class), from)
		}
		return class == from
	}
	best = list[0]
	for _, s := range list[1:] {
		switch {
		case derives(best.class, s.class):
		case derives(s.class, best.class):
			best = s
		default:
			return best, &s
		}
	}
	return best, nil
}
