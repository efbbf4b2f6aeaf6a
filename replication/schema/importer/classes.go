package importer

import (
	"maps"
	"slices"
	"strings"

	"repprof/replication/schema/importer/internal/cpp"
)

// importClasses writes every class that replicates, or can by what it inherits.
func (im *importer) importClasses() {
	im.out.classes = map[string]*classEntry{}
	registered := im.registrations()
	wanted := map[*record]bool{}
	for _, r := range im.classes {
		chain, beyond := im.lineage(r)
		if im.isEngineClass(beyond) || slices.ContainsFunc(chain, replicates) {
			for _, base := range chain {
				wanted[base] = true
			}
		}
	}
	for _, r := range im.classes {
		if wanted[r] {
			im.out.classes[r.Name] = im.class(r, registered)
		}
	}
	im.breakCycles()
	im.importInstances()
	for _, u := range im.uses {
		if setting := movementSettings[u.Name][u.Value]; u.Kind == cpp.Quantization && setting != "" && strings.HasPrefix(u.Owner, "A") {
			if k := im.out.classes[u.Owner]; k != nil {
				k.movement[u.Name] = setting
			}
		}
	}
}

func replicates(r *record) bool { return len(r.Properties)+len(r.RPCs) > 0 }

func (im *importer) isEngineClass(cppName string) bool {
	if _, own := im.taken["class "+strings.ToLower(wireName(cppName))]; own {
		return false
	}
	return engineParents[cppName] != "" || im.stock.Class(wireName(cppName)) != nil
}

// engineClass returns the entry of one of the engine's classes, adding it if need be.
func (im *importer) engineClass(cppName string) *classEntry {
	name := wireName(cppName)
	if stock := im.stock.Class(name); stock != nil {
		name = stock.Name
	}
	key := "engine " + name
	if im.out.classes[key] == nil {
		im.out.classes[key] = &classEntry{name: name}
		if im.stock.Class(name) == nil {
			im.out.classes[key].parent = engineParents[cppName]
		}
	}
	return im.out.classes[key]
}

func (im *importer) class(r *record, registered map[*cpp.Property]use) *classEntry {
	k := &classEntry{name: wireName(r.Name), source: r.at(r.Line), movement: map[string]string{}}
	if stock := im.stock.Class(k.name); stock != nil {
		k.replace = true
		if stock.Movement.LocationScale == 100 {
			k.movement["LocationQuantizationLevel"] = movementSettings["LocationQuantizationLevel"]["RoundTwoDecimals"]
		}
	}
	switch chain, beyond := im.lineage(r); {
	case len(chain) > 1:
		k.parent = wireName(chain[1].Name)
	case im.isEngineClass(beyond):
		k.parent = im.engineClass(beyond).name
	case beyond != "" && !rootClasses[beyond]:
		k.unknownParent = beyond
		im.warn(k.source, "cannot resolve %s, the parent of %s, so it is numbered as if it had none; import that too, or give its parent in an overlay", beyond, r.Name)
	}
	for i := range r.Properties {
		p := &r.Properties[i]
		m := im.property(r, *p)
		u, ok := registered[p]
		if !ok {
			im.warn(m.source, "%s::%s is Replicated, but no DOREPLIFETIME registers it", r.Name, p.Name)
		}
		m.condition = conditions[u.Value]
		k.properties = append(k.properties, m)
	}
	k.properties = im.distinct(k.properties)
	seen := map[string]bool{}
	for _, rpc := range r.RPCs {
		entry := rpcEntry{RPC: rpc, source: r.at(rpc.Line)}
		for _, p := range rpc.Params {
			entry.params = append(entry.params, im.member(r, p, im.resolve(p.Type, 0)))
		}
		if entry.params = im.distinct(entry.params); im.isNew(seen, rpc.Name, entry.source) {
			k.rpcs = append(k.rpcs, entry)
		}
	}
	return k
}

// breakCycles cuts a class from its parent if that makes it its own ancestor,
// or gives it too many. Sources that compile never do.
func (im *importer) breakCycles() {
	parents := map[string]string{}
	for _, k := range im.stock.Classes {
		if k.Parent != nil {
			parents[strings.ToLower(k.Name)] = k.Parent.Name
		}
	}
	for _, k := range im.out.classes {
		if k.parent != "" || k.replace {
			parents[strings.ToLower(k.name)] = k.parent
		}
	}
	for _, k := range im.out.sortedClasses() {
		name, n := k.parent, 0
		for ; name != "" && n < maxAncestors && !strings.EqualFold(name, k.name); n++ {
			name = parents[strings.ToLower(name)]
		}
		if name != "" && k.source.File != "" {
			im.warn(k.source, "%s is its own ancestor, or has more than the limit of %d, so it is given no parent", k.name, maxAncestors)
			k.parent, parents[strings.ToLower(k.name)] = "", ""
		}
	}
}

// registrations finds the statement that gives each property its condition. A
// schema has one condition for a property, so its own class's word counts over a subclass's.
func (im *importer) registrations() map[*cpp.Property]use {
	registered := map[*cpp.Property]use{}
	for _, u := range im.uses {
		named := im.records[im.unalias(cpp.Type{Name: u.Class}).Name]
		if named == nil {
			named = im.records[u.Owner] // Super, or an engine class that a helper macro names
		}
		if u.Kind != cpp.Register || named == nil {
			continue
		}
		chain, _ := im.lineage(named)
		for _, r := range chain {
			i := slices.IndexFunc(r.Properties, func(p cpp.Property) bool { return p.Name == u.Name })
			if i < 0 {
				continue
			}
			if _, twice := registered[&r.Properties[i]]; u.Owner == r.Name || !twice && !u.Override {
				registered[&r.Properties[i]] = u
			}
			break
		}
	}
	return registered
}

// importInstances gives classes the names of their default sub-objects. The wire
// has only that name, so one that unrelated classes share is left to inference.
func (im *importer) importInstances() {
	byName := map[string][]use{}
	for _, u := range im.uses {
		if u.Kind != cpp.Subobject {
			continue
		}
		u.Class = im.unalias(cpp.Type{Name: u.Class}).Name
		u.Name = im.textOf(u.Expr, u.at.File, u.Owner)
		if key := strings.ToLower(u.Name); strings.TrimSpace(key) != "" && len(key) <= maxNameLength && !strings.Contains(key, "*") {
			byName[key] = append(byName[key], u)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(byName)) {
		// Classes of the game that replicate nothing of their own are seldom on the wire.
		uses := byName[key]
		own := slices.DeleteFunc(slices.Clone(uses), func(u use) bool { return !im.replicatesOwn(u.Class) })
		if len(own) > 0 {
			uses = own
		}
		best, rival := im.mostDerived(uses)
		switch {
		case rival != nil && len(own) > 0:
			im.warn(rival.at, "the sub-object name %s is used for both %s and %s, so its class is left to inference", best.Name, best.Class, rival.Class)
		case rival != nil:
		case im.out.classes[best.Class] != nil:
			im.out.classes[best.Class].instances = append(im.out.classes[best.Class].instances, best.Name)
		case im.isEngineClass(best.Class):
			k := im.engineClass(best.Class)
			k.instances = append(k.instances, best.Name)
		}
	}
}

func (im *importer) replicatesOwn(class string) bool {
	if im.out.classes[class] == nil {
		return false
	}
	chain, _ := im.lineage(im.records[class])
	return slices.ContainsFunc(chain, replicates)
}

// mostDerived returns the use whose class derives from all the others', or else two that are unrelated.
func (im *importer) mostDerived(uses []use) (best use, rival *use) {
	derives := func(class, from string) bool {
		if r := im.records[class]; r != nil && class != from {
			_, beyond := im.lineage(r)
			return beyond == from || slices.Contains(im.scopesOf(class), from)
		}
		return class == from
	}
	best = uses[0]
	for _, u := range uses[1:] {
		switch {
		case derives(best.Class, u.Class):
		case derives(u.Class, best.Class):
			best = u
		default:
			return best, &u
		}
	}
	return best, nil
}
