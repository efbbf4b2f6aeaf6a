package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"repprof/replication/schema"
	"repprof/replication/schema/importer/internal/cpp"
)

// A resolved is a C++ type in the schema's terms.
type resolved struct {
	name       string // as a schema spells it
	standsFor  string // the struct or enum behind the word opaque
	handles    int
	values     int // members at all levels
	depth      int
	problem    string // to warn of at each use
	floatOfUE4 bool
	// missing is set for a user struct whose asset is not there. It takes a handle for
	// each of its members, however many those are.
	missing bool
}

func leaf(name string) resolved { return resolved{name: name, handles: 1} }

// unusable is a type that no overlay could mend by describing it.
func unusable(problem string) resolved { return resolved{name: "opaque", handles: 1, problem: problem} }

// opaque is a type whose size an overlay can give, under its own name.
func (im *importer) opaque(cppName, problem string) resolved {
	im.out.opaque = append(im.out.opaque, shortName(cppName))
	t := unusable(problem)
	_, taken := im.taken["type "+strings.ToLower(wireName(cppName))]
	own := im.enums[cppName] != nil || im.records[cppName] != nil && !im.records[cppName].Class
	switch {
	case len(cppName) > maxNameLength:
	case !own && isPath(cppName) && !im.isFreeTypeName(shortName(cppName)):
		t.standsFor = cppName
	case own || !taken:
		t.standsFor = im.nameOf(cppName)
	}
	return t
}

func (im *importer) resolve(t cpp.Type, depth int) resolved {
	t = im.unalias(t)
	switch name := t.Name; {
	case t.Pointer:
		return leaf("object")
	case name == floatOfUE4:
		return resolved{name: "float", handles: 1, floatOfUE4: true}
	case simpleTypes[name] != "":
		return leaf(simpleTypes[name])
	case stockNames[name] != "":
		return im.resolve(cpp.Type{Name: stockNames[name]}, depth)
	case depth > maxDepth:
		return unusable(fmt.Sprintf("%s is nested deeper than the limit of %d", name, maxDepth))
	case name == "TEnumAsByte" && len(t.Args) == 1:
		return im.resolve(t.Args[0], depth+1)
	case containers[name] != "" && len(t.Args) > 0:
		elem := im.resolve(t.Args[0], depth+1)
		elem.name, elem.handles, elem.values = containers[name]+"<"+elem.name+">", 1, 0
		elem.depth++
		elem.missing = false
		return elem
	case name == "TMap" || name == "TSet":
		return unusable("the engine cannot replicate a " + name)
	case slices.Contains(im.open, name):
		return unusable(shortName(name) + " contains itself")
	}
	r, ok := im.resolved[t.Name]
	if !ok {
		r = im.resolveName(t.Name, depth)
		im.resolved[t.Name] = r
	}
	return r
}

func (im *importer) resolveName(name string, depth int) resolved {
	r, stock := im.records[name], im.stockStruct(name)
	own := r != nil && !r.Class
	switch {
	case im.enums[name] != nil:
		largest, ok := im.largest(im.enums[name])
		if !ok {
			return im.opaque(name, "")
		}
		return im.declareEnum(name, largest, im.enums[name].Class)
	case own && !im.hasTrait(name, netSerializer):
		return im.declareStruct(r, depth)
	case own && im.inheritedSerializer(r) != "":
		return im.resolve(cpp.Type{Name: im.inheritedSerializer(r)}, depth+1)
	case stock != nil:
		return stockShape(stock)
	case own, engineSerializers[name]:
		return im.opaque(name, "")
	case im.stockEnums[strings.ToLower(name)]:
		return leaf(name)
	}
	if _, taken := im.taken["type "+strings.ToLower(wireName(name))]; !taken {
		if largest, ok := engineEnums[name]; ok {
			return im.declareEnum(name, largest, engineEnumClasses[name])
		}
		if members, ok := engineStructs[name]; ok {
			return im.declareStruct(engineRecord(name, members), depth)
		}
	}
	t := im.opaque(name, "cannot resolve the type "+name)
	t.missing = im.missingStructs[name]
	return t
}

func (im *importer) declareEnum(name string, largest int64, class bool) resolved {
	if isPath(name) {
		name = im.nameOf(name)
	}
	if im.stock.Struct(name) != nil {
		return unusable("the enum " + name + " has the name of one of the engine's structs")
	}
	im.out.enums = append(im.out.enums, enumEntry{name, largest, class})
	return leaf(name)
}

func (im *importer) stockStruct(cppName string) *schema.Struct {
	if !strings.HasPrefix(cppName, "F") {
		return nil
	}
	if s := im.stock.Struct(cppName[1:]); s != nil && s.Name == cppName[1:] {
		return s
	}
	return nil
}

func stockShape(s *schema.Struct) resolved {
	t := resolved{name: s.Name}
	for _, m := range s.Members {
		t.add(stockMember(m))
	}
	if s.NetSerialize {
		t.handles = 1
	}
	return t
}

func stockMember(m *schema.Member) member {
	t := leaf(m.Type.Name)
	if m.Type.Kind == schema.Composite {
		t = stockShape(m.Type.Struct)
	}
	return member{name: m.Name, typ: t, count: m.Count}
}

// add counts a member into the shape of its struct.
func (t *resolved) add(m member) {
	t.handles += m.count * m.typ.handles
	t.values += m.count * (m.typ.values + 1)
	t.depth = max(t.depth, m.typ.depth+1)
}

// declareStruct adds a struct that the engine flattens to the output.
func (im *importer) declareStruct(r *record, depth int) resolved {
	if r.NetSerialize {
		im.warn(r.at(r.Line), "%s has a NetSerialize but no WithNetSerializer trait, so the engine sends its members instead", r)
	}
	s, t, ok := im.flatten(r, depth)
	switch {
	case !ok:
		return im.opaque(r.Name, "")
	case t.values > maxValues || t.depth > maxDepth:
		return unusable(fmt.Sprintf("%s passes the limit of %d values or %d levels", r, maxValues, maxDepth))
	case im.stockEnums[strings.ToLower(t.name)]:
		return unusable(r.String() + " has the name of one of the engine's enums")
	}
	im.out.structs = append(im.out.structs, s)
	return t
}

// flatten returns a struct with its replicated members in handle order, its bases' first.
func (im *importer) flatten(r *record, depth int) (s structEntry, t resolved, ok bool) {
	t.name = im.nameOf(r.Name)
	s = structEntry{name: t.name, source: r.at(r.Line), replace: im.stock.Struct(t.name) != nil}
	chain, beyond := im.lineage(r)
	root := chain[len(chain)-1]
	switch stock, members := im.stockStruct(beyond), cmp.Or(engineStructs[beyond], serializerMembers[beyond]); {
	case beyond == "" || emptyStructs[beyond]:
	case stock != nil && !stock.NetSerialize:
		for _, m := range stock.Members {
			s.members = append(s.members, stockMember(m))
		}
	case members != "":
		chain = append(chain, engineRecord(beyond, members))
	case im.isEngineSerializer(beyond):
		im.warn(root.at(root.Line), "%s has no WithNetSerializer trait of its own, so the engine sends the members of %s; those are not known, so it is opaque", r, beyond)
		return s, t, false
	default:
		im.warn(root.at(root.Line), "cannot resolve %s, the parent of %s, so that struct is opaque", beyond, root)
		return s, t, false
	}
	im.open = append(im.open, r.Name)
	for _, owner := range slices.Backward(chain) {
		s.incomplete = cmp.Or(s.incomplete, owner.Incomplete)
		for _, p := range inMemoryOrder(owner.Properties) {
			if !p.NotReplicated {
				s.members = append(s.members, im.member(owner, p, im.resolve(p.Type, depth+1)))
			}
		}
	}
	im.open = im.open[:len(im.open)-1]
	s.members = im.distinct(s.members, &s.incomplete)
	for _, m := range s.members {
		t.add(m)
	}
	return s, t, true
}

// inMemoryOrder sorts the bit-fields that share a byte by name, as the engine does for equal offsets.
func inMemoryOrder(declared []cpp.Property) []cpp.Property {
	sorted := slices.Clone(declared)
	for from := 0; from < len(sorted); {
		to := from + 1
		for to < len(sorted) && sorted[from].Byte != 0 && sorted[to].Byte == sorted[from].Byte {
			to++
		}
		slices.SortStableFunc(sorted[from:to], func(a, b cpp.Property) int { return compareNames(a.Name, b.Name) })
		from = to
	}
	return sorted
}

func compareNames(a, b string) int { return cmp.Compare(strings.ToLower(a), strings.ToLower(b)) }

// member makes the entry of a property, member or parameter whose type is resolved.
func (im *importer) member(owner *record, p cpp.Property, t resolved) member {
	m := member{name: p.Name, typ: t, count: 1, source: owner.at(p.Line)}
	if p.Count.Given() {
		n, ok := im.evaluate(p.Count, owner.file, owner.Name, 0)
		m.uncounted = true
		switch {
		case !ok || n < 1:
			m.typ = unusable("cannot work out the size of the static array")
		case n > int64(maxValues/(t.values+1)):
			m.typ = unusable(fmt.Sprintf("the static array passes the limit of %d values", maxValues))
		default:
			m.count, m.uncounted = int(n), false
		}
	}
	if t.floatOfUE4 && !im.warnedOfFloats {
		im.warnedOfFloats = true
		im.warn(m.source, "no .uproject names the engine and no asset is from UE5, so floats in Blueprints, such as %s::%s, are taken as 32 bits; "+
			"UE5 loads them as doubles, so give --engine", owner, p.Name)
	}
	if m.typ.problem != "" {
		im.warn(m.source, "%s, so %s::%s is opaque", m.typ.problem, owner, p.Name)
	}
	return m
}

// distinct drops the members that a schema could not name. It sets incomplete if
// one is dropped, or takes an unknown number of handles.
func (im *importer) distinct(members []member, incomplete *string) []member {
	seen := make(map[string]bool, len(members))
	return slices.DeleteFunc(members, func(m member) bool {
		if m.uncounted {
			*incomplete = cmp.Or(*incomplete, fmt.Sprintf("the length of %.80s is not known", m.name))
		}
		if m.typ.missing {
			*incomplete = cmp.Or(*incomplete, fmt.Sprintf("the struct of %.80s is not in the project", m.name))
		}
		return !im.isNew(seen, m.name, m.source, incomplete)
	})
}

func (im *importer) isNew(seen map[string]bool, name string, at place, incomplete *string) bool {
	key := strings.ToLower(strings.TrimSpace(name))
	if seen[key] || key == "" || len(name) > maxNameLength {
		im.warn(at, "%.80s is left out: its name is declared twice, or is empty or too long", name)
		*incomplete = cmp.Or(*incomplete, fmt.Sprintf("%.80s is left out", name))
		return false
	}
	seen[key] = true
	return true
}

// declareUnnamedTypes writes types that no property and no RPC names: every user struct
// and enum, for an overlay to use, and where an FInstancedStruct is sent, every struct
// that it might hold. What is wrong with those is worth no warning.
func (im *importer) declareUnnamedTypes() {
	warnings, opaque := im.warnings, im.out.opaque
	if _, instanced := im.resolved["FInstancedStruct"]; instanced {
		for _, name := range slices.Sorted(maps.Keys(im.records)) {
			if !im.records[name].Class {
				im.resolve(cpp.Type{Name: name}, 0)
			}
		}
	}
	for _, path := range im.assetTypes {
		im.resolve(cpp.Type{Name: string(path)}, 0)
	}
	im.warnings, im.out.opaque = warnings, opaque
}
