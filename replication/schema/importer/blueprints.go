package importer

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"repprof/internal/engine"
	"repprof/internal/units"
	"repprof/replication/schema/importer/internal/asset"
	"repprof/replication/schema/importer/internal/cpp"
)

// A blueprint is a class as its asset declares it.
type blueprint struct {
	asset.Class
	savedAs asset.Version
}

// turnsOnReplication allows a nil blueprint.
func (b *blueprint) turnsOnReplication() bool {
	return b != nil && b.Defaults.Replicates != nil && *b.Defaults.Replicates
}

// addAssets joins what the assets declare to the C++. Every path is known before any is followed.
func (im *importer) addAssets(t *tree) {
	files, doubtful := im.distinctAssets(t.assets)
	im.redirects.moved = map[string]asset.Path{}
	im.floatsAreDoubles = im.version.AtLeast(engine.UE5_0)
	if im.version == 0 {
		// UE4 cannot open what UE5 has saved.
		im.floatsAreDoubles = slices.ContainsFunc(t.assets, func(f *assetFile) bool { return f.file != nil && f.file.Version.UE5 > 0 })
	}
	for _, f := range files {
		for _, r := range f.file.Redirectors {
			im.redirects.moved[r.From.Key()] = r.To
		}
		at := place{file: f.name}
		f.file.Classes = slices.DeleteFunc(f.file.Classes, func(k asset.Class) bool { return !im.claimPath(k.Path, at) })
		f.file.Structs = slices.DeleteFunc(f.file.Structs, func(s asset.Struct) bool { return !im.claimPath(s.Path, at) })
		f.file.Enums = slices.DeleteFunc(f.file.Enums, func(e asset.Enum) bool { return !im.claimPath(e.Path, at) })
	}
	for _, f := range files {
		im.addAsset(f, doubtful[f])
	}
	im.nameAssetTypes()
}

// distinctAssets returns the files that declare something, one for each package. Two
// projects in one folder can both have a package; doubtful says so where they differ.
func (im *importer) distinctAssets(all []*assetFile) (files []*assetFile, doubtful map[*assetFile]string) {
	byPackage := map[string]*assetFile{}
	doubtful = map[*assetFile]string{}
	var twins []*assetFile
	for _, f := range all {
		if f.file == nil || len(f.file.Classes)+len(f.file.Structs)+len(f.file.Enums)+len(f.file.Redirectors) == 0 {
			continue
		}
		switch first := byPackage[strings.ToLower(f.packageName)]; {
		case first == nil:
			byPackage[strings.ToLower(f.packageName)], files = f, append(files, f)
		case !reflect.DeepEqual(first.file, f.file):
			doubtful[first], twins = f.name+" is the same package, and differs", append(twins, f)
		}
	}
	if len(twins) > 0 {
		im.warn(place{file: twins[0].name}, "%s left out for having the package name of another, as this has %s; import one project at a time%s",
			units.Plural(len(twins), "asset"), twins[0].packageName, others(twins[1:]))
	}
	return files, doubtful
}

func (im *importer) claimPath(path asset.Path, at place) bool {
	name := path.Name()
	if len(path) > maxNameLength || name == "" || im.assets[path.Key()] != "" || path.Native() || strings.TrimSpace(name) != name || strings.ContainsAny(string(path), "<>*") {
		im.warn(at, "%.80s is left out: a schema cannot hold its name, or it is declared twice", name)
		return false
	}
	im.assets[path.Key()] = path
	return true
}

func (im *importer) addAsset(f *assetFile, doubt string) {
	at := place{file: f.name}
	declare := func(path asset.Path, incomplete string) *record {
		r := &record{Record: &cpp.Record{Name: string(path), Incomplete: cmp.Or(incomplete, doubt)}, file: f.name}
		if incomplete != "" {
			im.warn(at, "%s is incomplete, and may be misnumbered: %s", r, incomplete)
		}
		im.records[r.Name] = r
		return r
	}
	for _, k := range f.file.Classes {
		r := declare(k.Path, k.Incomplete)
		r.Class, r.Base, r.blueprint = true, im.className(k.Parent), &blueprint{k, f.file.Version}
		r.Properties = im.variables(k.Properties, f)
		for _, rpc := range k.RPCs {
			r.RPCs = append(r.RPCs, cpp.RPC{Name: rpc.Name, To: rpc.To, Reliable: rpc.Reliable, Params: im.variables(rpc.Params, f)})
		}
		im.classes = append(im.classes, r)
	}
	for _, s := range f.file.Structs {
		declare(s.Path, s.Incomplete).Properties = im.variables(s.Members, f)
		im.assetTypes = append(im.assetTypes, s.Path)
	}
	for _, e := range f.file.Enums {
		im.enums[string(e.Path)] = &enum{Enum: &cpp.Enum{Name: string(e.Path)}, at: at, stored: &e.Max}
		im.assetTypes = append(im.assetTypes, e.Path)
	}
}

func (im *importer) variables(list []asset.Property, f *assetFile) []cpp.Property {
	properties := make([]cpp.Property, len(list))
	for i, v := range list {
		properties[i] = cpp.Property{Name: v.Name, Type: im.variableType(v.Type, f)}
		if v.Count > 1 {
			properties[i].Count = cpp.Constant(v.Count)
		}
	}
	return properties
}

// variableTypes has the C++ type of each kind of property that needs nothing more.
var variableTypes = invert(map[string]string{
	"bool": "bool", "uint8": "byte", "int8": "int8", "int16": "int16", "int32": "int", "int64": "int64",
	"uint16": "uint16", "uint32": "uint32", "uint64": "uint64", "float": "float", "double": "double",
	"FString": "str", "FName": "name", "FText": "text", "TObjectPtr": "object objectptr class classptr weakobject lazyobject",
	"TSoftObjectPtr": "softobject", "TSoftClassPtr": "softclass", "TScriptInterface": "interface", "TFieldPath": "fieldpath",
	// The editor allows a map or a set in a struct, and the engine sends nothing for it.
	cpp.Delegate: "delegate multicastdelegate multicastinlinedelegate multicastsparsedelegate map set",
})

// floatOfUE4 is the type of a float that UE4 saved, in a project that may since have moved to UE5.
const floatOfUE4 = "float of UE4"

func (im *importer) variableType(t asset.Type, f *assetFile) cpp.Type {
	switch {
	case t.Kind == "array":
		return cpp.Type{Name: "TArray", Args: []cpp.Type{im.variableType(*t.Elem, f)}}
	case t.Kind == "optional" && t.Elem != nil:
		return cpp.Type{Name: "TOptional", Args: []cpp.Type{im.variableType(*t.Elem, f)}}
	case t.Kind == "struct" && t.Of != "":
		name := im.typeName("struct", "F", t.Of)
		im.missingStructs[name] = isPath(name) && im.assets[asset.Path(name).Key()] == ""
		return cpp.Type{Name: name}
	case t.Of != "":
		return cpp.Type{Name: im.typeName("enum", "", t.Of)}
	case t.Kind == "float" && !f.file.Version.HasDoubles() && im.floatsAreDoubles:
		return cpp.Type{Name: "double"}
	case t.Kind == "float" && !f.file.Version.HasDoubles() && im.version == 0:
		return cpp.Type{Name: floatOfUE4}
	}
	return cpp.Type{Name: cmp.Or(variableTypes[t.Kind], t.Kind+" property")}
}

// typeName returns the C++ name of a struct or an enum, or the path of one that is an asset.
func (im *importer) typeName(kind, prefix string, path asset.Path) string {
	path = im.redirects.follow(kind, path, func(p asset.Path) bool {
		return im.assets[p.Key()] != "" || p.Native() && (im.records[prefix+p.Name()] != nil || im.enums[p.Name()] != nil)
	})
	if path.Native() {
		return prefix + path.Name()
	}
	return string(cmp.Or(im.assets[path.Key()], path))
}

// className returns the C++ name of a class that the sources or the engine have, and otherwise its path.
func (im *importer) className(path asset.Path) string {
	if path == "" {
		return ""
	}
	path = im.redirects.follow("class", path, func(p asset.Path) bool { return im.findClass(p) != "" })
	return cmp.Or(im.findClass(path), string(path))
}

func (im *importer) findClass(path asset.Path) string {
	if !path.Native() {
		return string(im.assets[path.Key()])
	}
	for _, prefix := range []string{"A", "U", "ADEPRECATED_", "UDEPRECATED_"} {
		name := prefix + path.Name()
		if im.records[name] != nil || engineParents[name] != "" || rootClasses[name] {
			return name
		}
	}
	switch stock := im.stock.Class(path.Name()); {
	case stock == nil:
		return ""
	case stock.Is("Actor"):
		return "A" + stock.Name
	default:
		return "U" + stock.Name
	}
}

// isFreeTypeName reports whether neither the C++ nor the engine has a type of that name.
func (im *importer) isFreeTypeName(name string) bool {
	lower := strings.ToLower(name)
	_, taken := im.taken["type "+lower]
	return !taken && name != "" && im.stock.Struct(name) == nil && !im.stockEnums[lower] && !engineTypeNames()[lower] && !strings.Contains(name, "(")
}

// nameAssetTypes leaves a struct or an enum its short name if nothing else has that.
func (im *importer) nameAssetTypes() {
	sharers := map[string]int{}
	for _, path := range im.assetTypes {
		sharers[strings.ToLower(path.Name())]++
	}
	for _, path := range im.assetTypes {
		im.byPath[string(path)] = sharers[strings.ToLower(path.Name())] > 1 || !im.isFreeTypeName(path.Name())
	}
	// A type that is missing must not stand for one of these.
	for _, path := range im.assetTypes {
		if im.isFreeTypeName(path.Name()) {
			im.taken["type "+strings.ToLower(path.Name())] = place{}
		}
	}
}

// nameBlueprints does the same for the classes that are written.
func (im *importer) nameBlueprints(wanted []*record) {
	sharers := map[string]int{}
	for _, r := range wanted {
		sharers[strings.ToLower(wireName(r.Name))]++
	}
	for name := range engineParents {
		sharers[strings.ToLower(wireName(name))]++
	}
	for _, r := range wanted {
		if r.blueprint != nil {
			im.byPath[r.Name] = sharers[strings.ToLower(r.String())] > 1 || im.stock.Class(r.String()) != nil
		}
	}
}

// blueprintComponents returns the classes that some Blueprint adds as a component.
func (im *importer) blueprintComponents() map[string]bool {
	classes := map[string]bool{}
	for _, r := range im.classes {
		if r.blueprint == nil {
			continue
		}
		for _, c := range r.blueprint.Components {
			if !c.Inherited {
				classes[im.className(c.Class)] = true
			}
		}
	}
	return classes
}

// mayReplicate reports whether a Blueprint that declares nothing, and whose oldest
// ancestor is not known, may yet be on the wire: an actor or a component of a plugin.
func mayReplicate(r *record, beyond string, isComponent bool) bool {
	if r.blueprint == nil || rootClasses[beyond] {
		return false
	}
	if strings.EqualFold(asset.Path(beyond).Package(), "/Script/Engine") {
		return r.blueprint.turnsOnReplication()
	}
	return r.blueprint.turnsOnReplication() || r.blueprint.Actor || isComponent || strings.HasSuffix(beyond, "Component")
}

func (im *importer) applyBlueprint(k *classEntry, b *blueprint) {
	for _, problem := range b.Problems {
		im.warn(k.source, "%s", problem)
	}
	if b.Defaults.NetUpdateFrequency != nil {
		im.setFrequency(k, float64(*b.Defaults.NetUpdateFrequency), k.source)
	}
	for _, setting := range slices.Sorted(maps.Keys(b.Defaults.Quantization)) {
		level := b.Defaults.Quantization[setting]
		if !k.quantize(setting, level) {
			im.warn(k.source, "its %s is left out: %.40s is no level that is known", setting, level)
		}
	}
}
