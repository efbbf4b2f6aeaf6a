package importer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"repprof/replication/schema"
	"repprof/replication/schema/importer/internal/cpp"
)

// An importer joins what the files declare, and resolves one name after another.
type importer struct {
	stock    *schema.Schema
	out      output
	warnings []warning

	classes   []*record
	records   map[string]*record // by C++ name
	enums     map[string]*enum
	traits    map[string]cpp.Traits
	aliases   map[string]cpp.Type
	constants map[string]*constant
	uses      []use
	tags      []string

	taken      map[string]place    // the lower-cased names of classes, structs and enums
	resolved   map[string]resolved // structs and enums, by C++ name
	open       []string            // the structs being resolved, outermost first
	plainItems map[string]bool     // fast arrays without per-member deltas: "Struct" or "Class::Property"
	allPlain   bool
}

type record struct {
	*cpp.Record
	file string
}

func (r *record) at(line int) place { return place{r.file, line} }

type use struct {
	cpp.Use
	at place
}

func newImporter(t *tree, stock *schema.Schema) *importer {
	im := &importer{
		stock: stock, warnings: t.warnings,
		records: map[string]*record{}, enums: map[string]*enum{}, traits: map[string]cpp.Traits{},
		aliases: map[string]cpp.Type{}, constants: map[string]*constant{},
		taken: map[string]place{}, resolved: map[string]resolved{}, plainItems: map[string]bool{},
	}
	macros := map[string]cpp.Macro{}
	for _, s := range t.code {
		maps.Copy(macros, s.file.Macros)
	}
	for _, s := range t.code {
		s.file.Expand(macros)
		im.addFile(s.name, s.file)
	}
	return im
}

func (im *importer) warn(at place, format string, args ...any) {
	im.warnings = append(im.warnings, warning{at, fmt.Sprintf(format, args...)})
}

func (im *importer) addFile(name string, f *cpp.File) {
	for _, p := range f.Problems {
		im.warn(place{name, p.Line}, "%s", p.Text)
	}
	for _, r := range f.Records {
		im.addRecord(&record{r, name})
	}
	for _, e := range f.Enums {
		im.addEnum(e, place{name, e.Line})
	}
	for _, t := range f.Traits {
		im.traits[t.Struct] = t
	}
	for _, key := range slices.Sorted(maps.Keys(f.Constants)) {
		im.addConstant(key, &constant{expr: f.Constants[key], file: name})
	}
	for _, u := range f.Uses {
		im.uses = append(im.uses, use{u, place{name, u.Line}})
		if u.Kind == cpp.PlainItems {
			im.plainItems[strings.TrimSuffix(u.Owner+"::"+u.Name, "::")] = true
		}
	}
	maps.Copy(im.aliases, f.Aliases)
	im.tags = append(im.tags, f.Tags...)
}

func (im *importer) addRecord(r *record) {
	kind := "type "
	if r.Class {
		kind = "class "
	}
	if im.records[r.Name] != nil && len(r.Properties)+len(r.RPCs) == 0 || !im.claim(kind, r.Name, wireName(r.Name), r.at(r.Line)) {
		return
	}
	im.records[r.Name] = r
	if r.Class {
		im.classes = append(im.classes, r)
	}
}

// claim reserves a name among those of its kind. Like the engine, it ignores case.
func (im *importer) claim(kind, cppName, name string, at place) bool {
	key := kind + strings.ToLower(name)
	switch first, twice := im.taken[key]; {
	case len(name) > maxNameLength:
		im.warn(at, "%.40s... is left out: its name is longer than the limit of %d bytes", cppName, maxNameLength)
	case twice:
		im.warn(at, "%s is left out: that name is already declared at %s", cppName, first)
	default:
		im.taken[key] = at
		return true
	}
	return false
}

// wireName drops the prefix of a C++ class or struct.
func wireName(name string) string {
	if len(name) > 1 && strings.IndexByte("AUF", name[0]) >= 0 {
		return name[1:]
	}
	return name
}

// unalias follows typedefs.
func (im *importer) unalias(t cpp.Type) cpp.Type {
	for range maxDepth {
		to, ok := im.aliases[t.Name]
		if _, builtIn := simpleTypes[t.Name]; !ok || builtIn || len(t.Args) > 0 || im.records[t.Name] != nil || im.enums[t.Name] != nil {
			break
		}
		to.Pointer = to.Pointer || t.Pointer
		t = to
	}
	return t
}

// lineage returns a record and its ancestors in the sources, nearest first, and
// the name of the first ancestor that is not in them, or "".
func (im *importer) lineage(r *record) (chain []*record, beyond string) {
	for {
		chain = append(chain, r)
		beyond = im.unalias(cpp.Type{Name: r.Base}).Name
		base := im.records[beyond]
		if base == nil || base.Class != r.Class || slices.Contains(chain, base) || len(chain) == maxAncestors {
			return chain, beyond
		}
		r = base
	}
}

// traitsOf returns a struct's own traits. The engine does not hand them down to derived structs.
func (im *importer) traitsOf(name string) cpp.Traits {
	t := im.traits[name]
	for like, n := t.Like, 0; like != "" && n < maxDepth; like, n = im.traits[like].Like, n+1 {
		t.NetSerializer = t.NetSerializer || im.traits[like].NetSerializer
		t.NetDeltaSerializer = t.NetDeltaSerializer || im.traits[like].NetDeltaSerializer
	}
	return t
}
