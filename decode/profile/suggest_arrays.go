package profile

import (
	"fmt"
	"slices"
	"strings"

	"repprof/internal/units"
	"repprof/internal/yamlfile"
	"repprof/replication/schema"
)

func (g *suggester) fastArrays() {
	for _, shift := range g.p.Evidence.Shifts {
		property, owner := g.ownProperty(shift.Cost)
		if property == nil {
			continue
		}
		s, elem := g.about("fast-array", shift.Cost), property.Type.Elem
		item := elem.Name
		if elem.Kind != schema.Composite {
			item = owner.class.Name + property.Name + "Item"
		}
		s.Action = "Make it a fast array, which does not resend the items that only move to another index."
		s.Tradeoff = "Clients no longer have the items in the server's order, and each change must be marked dirty."
		s.Code = fmt.Sprintf("struct F%s : public FFastArraySerializerItem // in a TArray within an FFastArraySerializer", item)
		s.Change = owner.change(memberChange(property, "type", "fastarray<"+item+">"))
		if elem.Kind != schema.Composite {
			s.Change = fmt.Sprintf("{structs: {%s: {members: [{name: Value, type: %s}]}}, %s}", yamlfile.Scalar(item), yamlfile.Scalar(elem.Name), s.Change)
		}
		g.take(g.draft(s), shift.Cost, float64(g.p.Costs[shift.Cost].Bits-shift.FastBits))
	}
}

func (g *suggester) dirtyOnChange() {
	for _, r := range g.p.Evidence.Repeats {
		property, owner := g.ownProperty(r.Cost)
		if property == nil {
			continue
		}
		s := g.about("dirty-on-change", r.Cost)
		s.Action = fmt.Sprintf("Mark an item dirty only when it changes: %s of those sent told the client nothing.", units.Percent(units.Ratio(r.Unchanged, r.Items)))
		s.Tradeoff = "Clients get no PostReplicatedChange for an item that stayed the same."
		s.Code = fmt.Sprintf("if (Item != NewItem) { Item = NewItem; %s.MarkItemDirty(Item); }", property.Name)
		s.Change = "dirty_on_change: " + yamlfile.Scalar(owner.class.Name+"."+property.Name)
		// Only an update with no change at all takes its headers with it.
		idle := units.Ratio(r.Unchanged, r.Items)
		g.take(g.draft(s), r.Cost, float64(r.Bits)*(1+idle*(g.withHeaders(r.Cost)-1)))
	}
}

func (g *suggester) ownerOnly() {
	for _, a := range g.p.Evidence.Audiences {
		// An array that no owner gets, such as a game state's, is meant for everyone.
		property, owner := g.ownProperty(a.Cost)
		if property == nil || a.OwnerBits == 0 || property.Condition != "" && property.Condition != "none" {
			continue
		}
		s := g.about("owner-only", a.Cost)
		s.Action = "Send it only to the client that owns the actor."
		s.Tradeoff = "Other players no longer see it; give them what they do show in a smaller property."
		s.Code = fmt.Sprintf("DOREPLIFETIME_CONDITION(%s, %s, COND_OwnerOnly);", cppName(owner.class), property.Name)
		if isBlueprint(owner.class.Name) {
			s.Code = property.Name + " > Details > Replication Condition: Owner Only"
		}
		s.Change = owner.change(memberChange(property, "condition", "owner_only"))
		g.take(g.draft(s), a.Cost, float64(a.OtherBits)*g.withHeaders(a.Cost))
	}
}

// leastValues is how many it takes to say what a member's values are like.
const leastValues = 200

func (g *suggester) constantMembers() {
	for _, v := range g.p.Evidence.Values {
		property, owner := g.ownProperty(v.Cost)
		if property == nil || v.NewItems < leastValues || !v.Packable {
			continue
		}
		item := declarer{st: property.Type.Elem.Struct}
		var names, entries []string
		var bits int64
		for _, m := range item.st.Members {
			// A tag or a reference that never changes is what says which item this is.
			i := slices.IndexFunc(v.Fields, func(f Field) bool { return f.Name == m.Name && f.Distinct > 0 })
			if i >= 0 && m.Type.Kind != schema.Tag && m.Type.Kind != schema.Object {
				names, entries, bits = append(names, m.Name), append(entries, memberChange(m, "remove", "true")), bits+v.Fields[i].Bits
			}
		}
		if len(names) < 2 || len(names) == len(item.st.Members) || !item.editable() {
			continue
		}
		s, saved := g.about("constant-member", v.Cost), float64(bits)
		s.Action = fmt.Sprintf("Keep %s in the item's data asset: they never changed, and have few values.", strings.Join(names, ", "))
		s.Tradeoff = "This works only if they follow from the item's definition, which clients already have."
		s.Code, s.Change = "UPROPERTY(NotReplicated)", item.change(entries...)
		if v.ChangedItems == 0 && len(names) == len(item.st.Members)-1 {
			s.Action += " The items then tell nothing, so stop replicating them."
			s.Code = "UPROPERTY() // and no DOREPLIFETIME for " + property.Name
			s.Change, saved = owner.change(memberChange(property, "remove", "true")), float64(g.p.Costs[v.Cost].Bits)*g.withHeaders(v.Cost)
		}
		g.take(g.draft(s), v.Cost, saved)
	}
}
