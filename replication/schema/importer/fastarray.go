package importer

import (
	"cmp"
	"slices"

	"repprof/replication/schema/importer/internal/cpp"
)

// property makes the entry of a class's own property. Only there does the
// engine use a struct's NetDeltaSerialize; deeper down it is a struct like any other.
func (im *importer) property(class *record, p cpp.Property, incomplete *string) member {
	t := im.unalias(p.Type)
	r := im.records[t.Name]
	if r == nil || r.Class || t.Pointer {
		return im.member(class, p, im.resolve(t, 0))
	}
	chain, beyond := im.lineage(r)
	fast := fastArrayBases[beyond] || slices.ContainsFunc(chain, func(base *record) bool { return fastArrayBases[base.Name] })
	if !im.hasTrait(r.Name, netDeltaSerializer) {
		if fast {
			im.warn(r.at(r.Line), "the fast array %s has no WithNetDeltaSerializer trait, so the engine sends %s::%s as a plain array", r, class, p.Name)
		}
		return im.member(class, p, im.resolve(t, 0))
	}

	// It is sent as a field, yet keeps the handles that it would have had.
	custom := leaf("delta")
	if !im.hasTrait(r.Name, netSerializer) {
		s, shape, ok := im.flatten(r, 0)
		if ok && shape.values <= maxValues {
			custom.handles, custom.values = shape.handles, shape.values
		}
		if s.incomplete != "" {
			*incomplete = cmp.Or(*incomplete, r.Name+" is incomplete: "+s.incomplete)
		}
	}
	if item := im.itemOf(chain); fast && item != nil {
		custom.name = "fastarray<" + im.declareItem(item) + ">"
	}
	m := im.member(class, p, custom)
	m.custom = m.typ.name != "opaque"
	m.plain = m.custom && custom.name != "delta" && (im.allPlain || im.plainItems[class.Name+"::"+p.Name] ||
		slices.ContainsFunc(chain, func(base *record) bool { return im.plainItems[base.Name] }))
	return m
}

// itemOf finds the items of a fast array: its array of FFastArraySerializerItem,
// or else of a struct whose bases are not all in the sources.
func (im *importer) itemOf(chain []*record) (item *record) {
	for _, owner := range chain {
		for _, p := range owner.Properties {
			t := im.unalias(p.Type)
			if t.Name != "TArray" || len(t.Args) == 0 || p.NotReplicated {
				continue
			}
			r := im.records[im.unalias(t.Args[0]).Name]
			if r == nil || r.Class {
				continue
			}
			bases, beyond := im.lineage(r)
			if beyond == fastArrayItem || bases[len(bases)-1].Name == fastArrayItem {
				return r
			}
			if item == nil {
				item = r
			}
		}
	}
	return item
}

// declareItem declares an item even if it is opaque, since the array's keys and counts can still be read.
func (im *importer) declareItem(r *record) string {
	name := wireName(r.Name)
	t := im.resolve(cpp.Type{Name: r.Name}, 0)
	if t.name == name {
		return name
	}
	if !slices.ContainsFunc(im.out.structs, func(s structEntry) bool { return s.name == name }) {
		im.out.structs = append(im.out.structs, structEntry{
			name: name, source: r.at(r.Line), netSerialize: true, replace: im.stock.Struct(name) != nil,
			members: []member{{name: "NetSerialize", typ: leaf(t.name), count: 1, source: r.at(r.Line)}},
		})
	}
	return name
}
