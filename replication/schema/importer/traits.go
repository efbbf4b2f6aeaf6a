package importer

import (
	"slices"
	"strings"

	"repprof/replication/schema/importer/internal/cpp"
)

// traits are a struct's TStructOpsTypeTraits. The engine does not hand them down to derived structs.
type traits struct {
	cpp.Traits
	at place
}

// A trait is on if any of its flags is.
type trait []string

var (
	netSerializer      = trait{"WithNetSerializer", "WithStructuredNetSerializer"}
	netDeltaSerializer = trait{"WithNetDeltaSerializer"}
)

// hasTrait takes a struct whose traits cannot be worked out to have a serializer,
// which makes it opaque, and no delta serializer.
func (im *importer) hasTrait(name string, t trait) bool {
	return slices.ContainsFunc(t, func(flag string) bool {
		on, unknown := im.traitFlag(name, flag)
		if unknown == "" || flag != netSerializer[0] {
			return on
		}
		im.warn(im.traits[name].at, "cannot work out the traits that %s takes from %s, so it is opaque", name, unknown)
		return true
	})
}

// traitFlag looks for a flag in a struct's traits, and then in what they derive from:
// the traits of another struct, or a helper of the game's own. Unknown names the
// helper at which the search failed.
func (im *importer) traitFlag(name, flag string) (on bool, unknown string) {
	t := cpp.Type{Name: "TStructOpsTypeTraits", Args: []cpp.Type{{Name: name}}}
	for range maxDepth {
		set := im.constants[t.Name+"::"+flag]
		_, isAlias := im.aliases[t.Name]
		_, isHelper := im.bases[t.Name]
		switch {
		case t.Name == "" || strings.HasPrefix(t.Name, "TStructOpsTypeTraitsBase"):
			return false, ""
		case t.Name == "TStructOpsTypeTraits" && len(t.Args) == 1:
			other, found := im.traits[t.Args[0].Name]
			if !found && t.Args[0].Name != name {
				return flag == netSerializer[0] && im.isEngineSerializer(t.Args[0].Name), ""
			}
			if on, given := other.Flags[flag]; given {
				return on, ""
			}
			t = other.Base
		case set != nil:
			n, ok := im.valueOf(set, 0)
			if !ok {
				return false, t.Name
			}
			return n != 0, ""
		case isAlias:
			t = im.aliases[t.Name]
		case isHelper:
			t = im.bases[t.Name]
		default:
			return false, t.Name
		}
	}
	return false, t.Name
}

// isEngineSerializer reports whether a name is that of an engine struct with a NetSerialize.
func (im *importer) isEngineSerializer(name string) bool {
	stock := im.stockStruct(name)
	return engineSerializers[name] || stock != nil && stock.NetSerialize || serializerMembers[name] != ""
}

// inheritedSerializer returns the engine struct whose NetSerialize a struct uses, or "".
func (im *importer) inheritedSerializer(r *record) string {
	chain, beyond := im.lineage(r)
	_, unknown := im.traitFlag(r.Name, netSerializer[0])
	if unknown != "" || !im.isEngineSerializer(beyond) || slices.ContainsFunc(chain, func(base *record) bool { return base.NetSerialize }) {
		return ""
	}
	return beyond
}
