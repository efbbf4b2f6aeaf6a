package importer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"repprof/replication/schema/importer/internal/cpp"
)

// importClasses writes every class that replicates, or can by what it inherits.
func (im *importer) importClasses() {
	im.out.classes = map[string]*classEntry{}
	registered := im.registrations()
	wanted := im.wantedClasses()
	im.nameBlueprints(wanted)
	for _, r := range wanted {
		im.out.classes[r.Name] = im.class(r, registered)
	}
	im.importSettings()
	im.importInstances()
	im.breakCycles()
	im.settleUnknownParents()
	im.checkIndices(wanted)
}

func (im *importer) wantedClasses() []*record {
	wanted, components := map[*record]bool{}, im.blueprintComponents()
	for _, r := range im.classes {
		chain, beyond := im.lineage(r)
		if im.isEngineClass(beyond) || slices.ContainsFunc(chain, replicates) || mayReplicate(r, beyond, components[r.Name]) {
			for _, base := range chain {
				wanted[base] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(im.classes), func(r *record) bool { return !wanted[r] })
}

// importSettings applies what the C++ of actors sets.
func (im *importer) importSettings() {
	for _, u := range im.uses {
		k := im.out.classes[u.Owner]
		if k == nil || !strings.HasPrefix(u.Owner, "A") {
			continue
		}
		switch u.Kind {
		case cpp.Quantization:
			k.quantize(u.Name, u.Value)
		case cpp.Frequency:
			n, ok := im.numberOf(u.Expr, u.at.file, u.Owner)
			if !ok || u.Branch {
				n = math.NaN()
			}
			im.setFrequency(k, n, u.at)
		}
	}
}

// quantize reports whether it knows the setting and the level.
func (k *classEntry) quantize(setting, level string) bool {
	for known, words := range movementSettings[setting] {
		if strings.EqualFold(known, level) {
			k.movement[setting] = words
			return true
		}
	}
	return false
}

func (im *importer) setFrequency(k *classEntry, n float64, at place) {
	const most = 1e6 // that a schema takes
	if k.frequency = &n; !(n >= 0 && n <= most) {
		k.frequency = nil
		im.warn(at, "the NetUpdateFrequency of %s is left out: it is no constant from 0 to %.0f; give net_update_frequency in an overlay", k.name, most)
	}
}

func replicates(r *record) bool { return len(r.Properties)+len(r.RPCs) > 0 || r.Incomplete != "" }

func (im *importer) isEngineClass(cppName string) bool {
	if _, own := im.taken["class "+strings.ToLower(wireName(cppName))]; own || isPath(cppName) {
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

func (im *importer) class(r *record, registered map[*cpp.Property]*registration) *classEntry {
	k := &classEntry{name: im.nameOf(r.Name), source: r.at(r.Line), incomplete: r.Incomplete, movement: map[string]string{}}
	if stock := im.stock.Class(k.name); stock != nil {
		k.replace = true
		if stock.Movement.LocationScale == 100 {
			k.quantize("LocationQuantizationLevel", "RoundTwoDecimals")
		}
	}
	switch chain, beyond := im.lineage(r); {
	case len(chain) > 1:
		k.parent = im.nameOf(chain[1].Name)
	case im.isEngineClass(beyond):
		k.parent = im.engineClass(beyond).name
	case beyond != "" && !rootClasses[beyond]:
		k.unknownParent = beyond
		im.warn(k.source, "cannot resolve %s, the parent of %s, so it is numbered as if it had none; import that too, or give its parent in an overlay", beyond, r)
	}
	for i := range r.Properties {
		m := im.property(r, r.Properties[i], &k.incomplete)
		m.condition = im.conditionOf(r, i, registered)
		k.properties = append(k.properties, m)
	}
	k.properties = im.distinct(k.properties, &k.incomplete)
	seen := map[string]bool{}
	for _, rpc := range r.RPCs {
		entry := rpcEntry{RPC: rpc, source: r.at(rpc.Line)}
		for _, p := range rpc.Params {
			entry.params = append(entry.params, im.member(r, p, im.resolve(p.Type, 0)))
		}
		var lacking string
		entry.params = im.distinct(entry.params, &lacking)
		entry.Unread = entry.Unread || len(entry.params) < len(rpc.Params)
		if im.isNew(seen, rpc.Name, entry.source, &k.incomplete) {
			k.rpcs = append(k.rpcs, entry)
		}
	}
	if r.blueprint != nil {
		im.applyBlueprint(k, r.blueprint)
	}
	return k
}

// settleUnknownParents gives each the name under which an overlay can declare it.
// That must be no other class's, which would be taken for the parent.
func (im *importer) settleUnknownParents() {
	taken := map[string]bool{}
	for _, k := range im.out.classes {
		taken[strings.ToLower(k.name)] = true
	}
	free := func(name string) bool {
		name = strings.TrimSpace(name)
		return name != "" && len(name) <= maxNameLength && !taken[strings.ToLower(name)] && im.stock.Class(name) == nil
	}
	for _, k := range im.out.classes {
		switch parent := k.unknownParent; {
		case parent == "":
		case free(wireName(parent)):
			k.unknownParent = wireName(parent)
		case !isPath(parent) || !free(parent):
			k.unknownParent, k.incomplete = "", cmp.Or(k.incomplete, fmt.Sprintf("its parent, %.80s, is not known", parent))
		}
	}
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
		if name != "" && k.source.file != "" {
			im.warn(k.source, "%s is its own ancestor, or has more than the limit of %d, so it is given no parent", k.name, maxAncestors)
			k.parent, parents[strings.ToLower(k.name)] = "", ""
			k.unknownParent, k.incomplete = "", "its ancestors are not known"
		}
	}
}
