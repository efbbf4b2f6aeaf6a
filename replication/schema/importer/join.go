package importer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"repprof/internal/engine"
	"repprof/internal/wire"
	"repprof/replication/schema"
	"repprof/replication/schema/importer/internal/asset"
	"repprof/replication/schema/importer/internal/cpp"
)

// An importer joins what the files declare, and resolves one name after another.
// Blueprints are told to it in the terms of C++, with their paths for names.
type importer struct {
	version    engine.Version // of the project; 0 if nothing names it
	stock      *schema.Schema
	stocks     map[engine.Version]*schema.Schema
	stockEnums map[string]bool // by lower-cased name
	out        output
	warnings   []warning

	classes   []*record
	records   map[string]*record // by C++ name, or by path
	enums     map[string]*enum
	traits    map[string]traits
	bases     map[string]cpp.Type // of unreflected structs
	aliases   map[string]cpp.Type
	constants map[string]*constant
	uses      []use
	tags      []string

	redirects        redirects
	assets           map[string]asset.Path // classes, structs and enums, by their paths' keys
	assetTypes       []asset.Path          // the structs and enums
	byPath           map[string]bool       // those that share a short name, and so go by their path
	missingStructs   map[string]bool       // user structs that some asset names, and none declares
	subobjectNames   map[string]bool       // in lower case
	warnedOfFloats   bool
	floatsAreDoubles bool // in an asset that was saved before the engine told them apart

	taken      map[string]place    // the lower-cased names of classes, structs and enums
	resolved   map[string]resolved // structs and enums, by C++ name
	open       []string            // the structs being resolved, outermost first
	plainItems map[string]bool     // fast arrays without per-member deltas: "Struct" or "Class::Property"
	allPlain   bool
}

type record struct {
	*cpp.Record
	file      string
	blueprint *blueprint // nil unless it is the class of one
}

func (r *record) at(line int) place { return place{r.file, line} }

// String returns the name by which its author knows it.
func (r *record) String() string { return shortName(r.Name) }

type use struct {
	cpp.Use
	at place
}

func newImporter(t *tree, version engine.Version) (*importer, error) {
	im := &importer{
		version: version, stocks: map[engine.Version]*schema.Schema{}, warnings: t.warnings,
		records: map[string]*record{}, enums: map[string]*enum{}, traits: map[string]traits{}, bases: map[string]cpp.Type{},
		aliases: map[string]cpp.Type{}, constants: map[string]*constant{},
		assets: map[string]asset.Path{}, byPath: map[string]bool{},
		missingStructs: map[string]bool{}, subobjectNames: map[string]bool{},
		taken: map[string]place{}, resolved: map[string]resolved{}, plainItems: map[string]bool{},
	}
	release := engine.Default()
	if named := version.Release(); named != (engine.Release{}) {
		release, im.out.engine = named, named.String()
	}
	var err error
	if im.stock, err = im.stockOf(release); err != nil {
		return nil, err
	}
	im.stockEnums = enumsOf(im.stock)
	// Before 4.27 an enum class can be a bit wider than a TEnumAsByte.
	im.out.enumKinds = im.out.engine == "" || release.NetVersion < wire.VersionEnumMax
	macros := map[string]cpp.Macro{}
	for _, s := range t.code {
		maps.Copy(macros, s.file.Macros)
	}
	for _, s := range t.code {
		s.file.Expand(macros)
		im.addFile(s.name, s.file)
	}
	return im, nil
}

// stockOf returns the engine's own classes in a release.
func (im *importer) stockOf(r engine.Release) (stock *schema.Schema, err error) {
	if stock = im.stocks[r.Version]; stock == nil {
		stock, err = (*schema.Set)(nil).CompileAs(schema.Release{Engine: r.String()})
		im.stocks[r.Version] = stock
	}
	return stock, err
}

func (im *importer) warn(at place, format string, args ...any) {
	im.warnings = append(im.warnings, warning{at, fmt.Sprintf(format, args...)})
}

func (im *importer) addFile(name string, f *cpp.File) {
	for _, p := range f.Problems {
		im.warn(place{name, p.Line}, "%s", p.Text)
	}
	for _, r := range f.Records {
		im.addRecord(&record{Record: r, file: name})
	}
	for _, e := range f.Enums {
		im.addEnum(e, place{name, e.Line})
	}
	for _, t := range f.Traits {
		im.traits[t.Struct] = traits{t, place{name, t.Line}}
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
	maps.Copy(im.bases, f.Bases)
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

// isPath tells the path of an asset, or of an unknown class that an asset names, from a C++ name.
func isPath(name string) bool { return strings.Contains(name, ".") }

// shortName drops the package of a path.
func shortName(name string) string { return asset.Path(name).Name() }

// nameOf returns what the schema calls a class or a type.
func (im *importer) nameOf(name string) string {
	if im.byPath[name] {
		return name
	}
	return wireName(name)
}

// wireName drops the prefix of a C++ class or struct, and the package of a path.
func wireName(name string) string {
	if isPath(name) {
		return shortName(name)
	}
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
