package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"repprof/replication/schema"
	"repprof/replication/schema/importer/internal/cpp"
)

// A resolved is a C++ type in the schema's terms.
type resolved struct {
	name      string // as a schema spells it
	standsFor string // the struct or enum behind the word opaque
	handles   int
	values    int // members at all levels
	depth     int
	problem   string // to warn of at each use
}

func leaf(name string) resolved { return resolved{name: name, handles: 1} }

// unusable is a type that no overlay could mend by describing it.
func unusable(problem string) resolved { return resolved{name: "opaque", handles: 1, problem: problem} }

// opaque is a type whose size an overlay can give, under its own name.
func (im *importer) opaque(cppName, problem string) resolved {
	im.out.opaque = append(im.out.opaque, cppName)
	t := unusable(problem)
	_, taken := im.taken["type "+strings.ToLower(wireName(cppName))]
	if own := im.enums[cppName] != nil || im.records[cppName] != nil && !im.records[cppName].Class; len(cppName) <= maxNameLength && (own || !taken) {
		t.standsFor = wireName(cppName)
	}
	return t
}

func (im *importer) resolve(t cpp.Type, depth int) resolved {
	t = im.unalias(t)
	version := im.stock.NetVersion
	switch name := t.Name; {
	case t.Pointer, name == "TScriptInterface" && version >= versionInterfaces:
		return leaf("object")
	case simpleTypes[name] != "":
		return leaf(simpleTypes[name])
	case (name == "TSoftObjectPtr" || name == "TSoftClassPtr") && version < versionSoftPointers:
		return leaf("string")
	case depth > maxDepth:
		return unusable(fmt.Sprintf("%s is nested deeper than the limit of %d", name, maxDepth))
	case name == "TEnumAsByte" && len(t.Args) == 1:
		return im.resolve(t.Args[0], depth+1)
	case name == "TArray" && len(t.Args) > 0:
		elem := im.resolve(t.Args[0], depth+1)
		return resolved{name: "array<" + elem.name + ">", standsFor: elem.standsFor, problem: elem.problem, handles: 1, depth: elem.depth + 1}
	case name == "TMap" || name == "TSet":
		return unusable("the engine cannot replicate a " + name)
	case name == "TInstancedStruct":
		return im.opaque("FInstancedStruct", "")
	case slices.Contains(im.open, name):
		return unusable(name + " contains itself")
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
	switch {
	case im.enums[name] != nil:
		largest, ok := im.largest(im.enums[name])
		if !ok {
			return im.opaque(name, "")
		}
		return im.declareEnum(name, largest)
	case r != nil && !r.Class && !im.traitsOf(name).NetSerializer:
		return im.declareStruct(r, depth)
	case stock != nil:
		return stockShape(stock)
	case r != nil && !r.Class, engineSerializers[name]:
		return im.opaque(name, "")
	case stockEnums[name]:
		return leaf(name)
	}
	if _, taken := im.taken["type "+strings.ToLower(wireName(name))]; !taken {
		if largest, ok := engineEnums[name]; ok {
			return im.declareEnum(name, largest)
		}
		if members, ok := engineStructs[name]; ok {
			return im.declareStruct(engineRecord(name, members), depth)
		}
	}
	return im.opaque(name, "cannot resolve the type "+name)
}

func (im *importer) declareEnum(name string, largest int64) resolved {
	if im.stock.Struct(name) != nil {
		return unusable("the enum " + name + " has the name of one of the engine's structs")
	}
	im.out.enums = append(im.out.enums, enumEntry{name, largest})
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

func engineRecord(name, members string) *record {
	r := &record{Record: &cpp.Record{Name: name}}
	for declaration := range strings.SplitSeq(members, "; ") {
		typ, name, _ := strings.Cut(declaration, " ")
		r.Properties = append(r.Properties, cpp.Property{Name: name, Type: cpp.Type{Name: typ}})
	}
	return r
}

// declareStruct adds a struct that the engine flattens to the output.
func (im *importer) declareStruct(r *record, depth int) resolved {
	if r.NetSerialize && !im.traitsOf(r.Name).NetSerializer {
		im.warn(r.at(r.Line), "%s has a NetSerialize but no WithNetSerializer trait, so the engine sends its members instead", r.Name)
	}
	members, t, ok := im.flatten(r, depth)
	switch {
	case !ok:
		return im.opaque(r.Name, "")
	case t.values > maxValues || t.depth > maxDepth:
		return unusable(fmt.Sprintf("%s passes the limit of %d values or %d levels", r.Name, maxValues, maxDepth))
	case stockEnums[t.name]:
		return unusable(r.Name + " has the name of one of the engine's enums")
	}
	im.out.structs = append(im.out.structs, structEntry{
		name: t.name, source: r.at(r.Line), members: members, replace: im.stock.Struct(t.name) != nil,
	})
	return t
}

// flatten returns a struct's replicated members in handle order, its bases' first.
func (im *importer) flatten(r *record, depth int) (members []member, t resolved, ok bool) {
	chain, beyond := im.lineage(r)
	root := chain[len(chain)-1]
	switch stock := im.stockStruct(beyond); {
	case beyond == "" || emptyStructs[beyond]:
	case stock != nil && !stock.NetSerialize:
		for _, m := range stock.Members {
			members = append(members, stockMember(m))
		}
	case engineStructs[beyond] != "":
		chain = append(chain, engineRecord(beyond, engineStructs[beyond]))
	default:
		im.warn(root.at(root.Line), "cannot resolve %s, the parent of %s, so that struct is opaque", beyond, root.Name)
		return nil, t, false
	}
	im.open = append(im.open, r.Name)
	for _, owner := range slices.Backward(chain) {
		for _, p := range inMemoryOrder(owner.Properties) {
			if !p.NotReplicated {
				members = append(members, im.member(owner, p, im.resolve(p.Type, depth+1)))
			}
		}
	}
	im.open = im.open[:len(im.open)-1]
	members = im.distinct(members)
	t.name = wireName(r.Name)
	for _, m := range members {
		t.add(m)
	}
	return members, t, true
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
		switch {
		case !ok || n < 1:
			m.typ = unusable("cannot work out the size of the static array")
		case n > int64(maxValues/(t.values+1)):
			m.typ = unusable(fmt.Sprintf("the static array passes the limit of %d values", maxValues))
		default:
			m.count = int(n)
		}
	}
	if m.typ.problem != "" {
		im.warn(m.source, "%s, so %s::%s is opaque", m.typ.problem, owner.Name, p.Name)
	}
	return m
}

// distinct drops the members that a schema could not name.
func (im *importer) distinct(members []member) []member {
	seen := make(map[string]bool, len(members))
	return slices.DeleteFunc(members, func(m member) bool { return !im.isNew(seen, m.name, m.source) })
}

func (im *importer) isNew(seen map[string]bool, name string, at place) bool {
	key := strings.ToLower(name)
	if seen[key] || len(name) > maxNameLength {
		im.warn(at, "%.80s is left out: its name is declared twice, or is too long", name)
		return false
	}
	seen[key] = true
	return true
}
