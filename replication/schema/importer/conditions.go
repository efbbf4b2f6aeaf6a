package importer

import (
	"cmp"
	"fmt"
	"slices"

	"repprof/replication/schema/importer/internal/cpp"
)

// A registration is what the statements that register a property come to.
type registration struct {
	use
	// own is set if they are in the property's own class. A schema has one condition
	// for a property, so that class's word counts over a subclass's.
	own bool
	// rival is a statement that gives another condition, and does not replace this one.
	rival *use
}

func (im *importer) registrations() map[*cpp.Property]*registration {
	// The uses that macros expand to were found last.
	uses := slices.DeleteFunc(slices.Clone(im.uses), func(u use) bool { return u.Kind != cpp.Register && u.Kind != cpp.DisableAll })
	slices.SortStableFunc(uses, func(a, b use) int { return cmp.Or(cmp.Compare(a.at.file, b.at.file), a.at.line-b.at.line) })
	registered := map[*cpp.Property]*registration{}
	for _, u := range uses {
		named := im.records[im.unalias(cpp.Type{Name: u.Class}).Name]
		if named == nil && u.Kind == cpp.Register {
			named = im.records[u.Owner] // Super, or an engine class that a helper macro names
		}
		if named == nil {
			continue
		}
		chain, _ := im.lineage(named)
		if u.Kind == cpp.DisableAll {
			disableAll(registered, chain, u)
			continue
		}
		for _, r := range chain {
			i := slices.IndexFunc(r.Properties, func(p cpp.Property) bool { return p.Name == u.Name })
			if i >= 0 {
				register(registered, r, &r.Properties[i], u)
				break
			}
		}
	}
	return registered
}

func disableAll(registered map[*cpp.Property]*registration, chain []*record, u use) {
	if u.Value != "IncludeSuper" {
		chain = chain[:1]
	}
	u.Value, u.Override = "COND_Never", true
	for _, r := range chain {
		for i := range r.Properties {
			register(registered, r, &r.Properties[i], u)
		}
	}
}

func register(registered map[*cpp.Property]*registration, owner *record, p *cpp.Property, u use) {
	next := &registration{use: u, own: u.Owner == owner.Name}
	earlier := registered[p]
	switch {
	case u.Override && !next.own: // it holds for that subclass alone
	case earlier == nil:
		registered[p] = next
	case u.Value == earlier.Value:
		earlier.own = earlier.own || next.own
	case next.own && !u.Branch && (u.Override || earlier.Kind == cpp.DisableAll):
		registered[p] = next
	case next.own && !earlier.own:
		registered[p], next.rival = next, &earlier.use
	default:
		earlier.rival = &u
	}
}

// conditionOf returns the schema's word for the condition of a class's property.
func (im *importer) conditionOf(r *record, property int, registered map[*cpp.Property]*registration) string {
	p := &r.Properties[property]
	name := fmt.Sprintf("%s::%s", r, p.Name)
	if r.blueprint != nil {
		stored := r.blueprint.Properties[property].Condition
		word, known := conditions[stored]
		if !known && stored != "" {
			im.warn(r.at(0), "the condition of %s is left out: %.40s is none that is known; give it in an overlay", name, stored)
		}
		return word
	}
	g := registered[p]
	if g == nil {
		im.warn(r.at(p.Line), "%s is Replicated, but no DOREPLIFETIME registers it", name)
		return ""
	}
	word, known := conditions[g.Value]
	switch {
	case g.Value == cpp.Unknown || g.rival != nil && g.rival.Value == cpp.Unknown:
		im.warn(g.at, "the condition of %s is left out: it is chosen at run time, or in other code; give it in an overlay", name)
	case !known:
		im.warn(g.at, "the condition of %s is left out: %.40s is none that is known; give it in an overlay", name, g.Value)
	case g.rival != nil && g.own && g.rival.Owner != r.Name:
		im.warn(g.rival.at, "%s is registered twice: here with %s, and at %s with %s, which is kept", name, g.rival.Value, g.at, g.Value)
		return word
	case g.rival != nil:
		im.warn(g.rival.at, "%s is registered twice: here with %s, and at %s with %s, so its condition is left out; give it in an overlay", name, g.rival.Value, g.at, g.Value)
	default:
		return word
	}
	return ""
}
