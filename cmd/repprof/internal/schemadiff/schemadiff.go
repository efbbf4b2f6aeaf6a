// Package schemadiff says what a change from one schema to another does to the
// wire, for a terminal, for a pull request and as JSON.
package schemadiff

import (
	"cmp"
	"slices"
	"strings"

	"repprof/replication/schema"
)

// A Diff is every difference between two schemas that bears on the wire.
type Diff struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Old     string `json:"old"`
	New     string `json:"new"`
	// Notes say what the comparison rests on.
	Notes []string `json:"notes,omitempty"`
	// Incomplete is set if a side may lack declarations, whose changes are then not seen.
	Incomplete bool `json:"incomplete,omitempty"`
	// Changes has those that cost more first.
	Changes []Change     `json:"changes"`
	Sizes   []SizeChange `json:"sizes"`
}

// An Effect is what a change does to the cost of the game's traffic.
type Effect string

// The effects. Of many changes the schema alone cannot say which it is.
const (
	More  Effect = "more"
	Other Effect = "other"
	Less  Effect = "less"
)

// A Change is one key of one declaration. What was added has no Old, and what was removed no New.
type Change struct {
	Effect  Effect `json:"effect"`
	Kind    string `json:"kind"` // "setting", "class", "struct", "property", "rpc", "member" or "param"
	Subject string `json:"subject"`
	Key     string `json:"key"` // that of the schema file; or "added", "removed" or "order"
	Old     string `json:"old,omitempty"`
	New     string `json:"new,omitempty"`
	Source  string `json:"source,omitempty"`
}

// A SizeChange is a declared size that differs. A side that lacks the subject is nil.
type SizeChange struct {
	Kind    string `json:"kind"`
	Subject string `json:"subject"`
	Old     *Size  `json:"old"`
	New     *Size  `json:"new"`
	Source  string `json:"source,omitempty"`
}

// A Size is the least and the most that one update costs.
type Size struct {
	MinBits int64 `json:"min_bits"`
	MaxBits int64 `json:"max_bits"` // 0 if Unbounded
	// Refused is set if the engine may refuse to send it, and Defaulted if MaxBits rests on the schema's defaults.
	Unbounded bool `json:"unbounded,omitempty"`
	Refused   bool `json:"refused,omitempty"`
	Defaulted bool `json:"defaulted,omitempty"`
}

// Compare lists what differs. Declarations are matched by name, ignoring case.
func Compare(oldName string, old *schema.Schema, newName string, now *schema.Schema) *Diff {
	d := &Diff{Format: "repprof.schemadiff", Version: 1, Old: oldName, New: newName, Changes: []Change{}, Sizes: []SizeChange{}}
	d.compareKeys(Change{Kind: "setting", Subject: "settings"}, settingKeys(old), settingKeys(now))
	oldSizes, newSizes := old.Sizes(), now.Sizes()
	used := map[string]bool{}
	for _, size := range slices.Concat(oldSizes, newSizes) {
		if size.Kind == "struct" && !size.Unused {
			used[strings.ToLower(size.Name)] = true
		}
	}
	var unused []string // that changed
	pair(old.Structs, now.Structs, func(s *schema.Struct) string { return s.Name }, func(a, b *schema.Struct) {
		name, before := cmp.Or(b, a).Name, len(d.Changes)
		d.compareStruct(a, b)
		if len(d.Changes) > before && !used[strings.ToLower(name)] {
			d.Changes, unused = d.Changes[:before], append(unused, name)
		}
	})
	d.noteBlindSpots(old, now, newSizes, unused)
	pair(old.Classes, now.Classes, func(k *schema.Class) string { return k.Name }, d.compareClass)
	d.compareSizes(oldSizes, newSizes, used)
	effects := []Effect{More, Other, Less}
	slices.SortStableFunc(d.Changes, func(a, b Change) int { return slices.Index(effects, a.Effect) - slices.Index(effects, b.Effect) })
	return d
}

// pair calls visit with each declaration of the new side and its old self, and then with those that are gone.
func pair[T any](old, now []*T, name func(*T) string, visit func(old, now *T)) {
	unmatched := map[string]*T{}
	for _, a := range old {
		unmatched[strings.ToLower(name(a))] = a
	}
	for _, b := range now {
		key := strings.ToLower(name(b))
		visit(unmatched[key], b)
		delete(unmatched, key)
	}
	for _, a := range old {
		if unmatched[strings.ToLower(name(a))] != nil {
			visit(a, nil)
		}
	}
}

// A key is one thing that a schema says of a declaration.
type key struct {
	name, value string
	effect      func(old, now string) Effect // nil for Other
}

const unset = "none"

func (d *Diff) compareKeys(c Change, old, now []key) {
	for i, k := range now {
		if strings.EqualFold(old[i].value, k.value) {
			continue
		}
		c.Effect, c.Key, c.Old, c.New = Other, k.name, cmp.Or(old[i].value, unset), cmp.Or(k.value, unset)
		if k.effect != nil {
			c.Effect = k.effect(old[i].value, k.value)
		}
		d.Changes = append(d.Changes, c)
	}
}

func (d *Diff) added(c Change, what string) {
	c.Effect, c.Key, c.New = More, "added", what
	d.Changes = append(d.Changes, c)
}

func (d *Diff) removed(c Change, what string) {
	c.Effect, c.Key, c.Old = Less, "removed", what
	d.Changes = append(d.Changes, c)
}

func (d *Diff) compareStruct(old, now *schema.Struct) {
	// A struct that comes or goes shows in what uses it.
	if old == nil || now == nil || old.Stock && now.Stock {
		return
	}
	d.compareKeys(Change{Kind: "struct", Subject: now.Name, Source: now.Source}, structKeys(old), structKeys(now))
	d.compareMembers(Change{Kind: "member", Subject: now.Name, Source: now.Source}, old.Members, now.Members)
}

func (d *Diff) compareClass(old, now *schema.Class) {
	k := cmp.Or(now, old)
	if k.Stock && cmp.Or(old, now).Stock {
		return
	}
	c := Change{Kind: "class", Subject: k.Name, Source: k.Source}
	switch {
	case old == nil:
		d.Changes = append(d.Changes, Change{Other, c.Kind, c.Subject, "added", "", describeClass(now), c.Source})
		old = &schema.Class{}
	case now == nil:
		d.Changes = append(d.Changes, Change{Other, c.Kind, c.Subject, "removed", describeClass(old), "", c.Source})
		now = &schema.Class{}
	default:
		oldKeys, newKeys := classKeys(old), classKeys(now)
		// What only follows a change in the game's own parent is told there.
		if old.Parent != nil && now.Parent != nil && !now.Parent.Stock && strings.EqualFold(old.Parent.Name, now.Parent.Name) {
			oldInherited, newInherited := classKeys(old.Parent), classKeys(now.Parent)
			for i := range newKeys {
				if oldKeys[i].value == oldInherited[i].value && newKeys[i].value == newInherited[i].value {
					oldKeys[i] = newKeys[i]
				}
			}
		}
		d.compareKeys(c, oldKeys, newKeys)
	}
	c.Kind = "property"
	d.compareMembers(c, old.Properties, now.Properties)
	pair(old.RPCs, now.RPCs, func(r *schema.RPC) string { return r.Name }, func(a, b *schema.RPC) { d.compareRPC(k, a, b) })
}

func (d *Diff) compareRPC(k *schema.Class, old, now *schema.RPC) {
	r := cmp.Or(now, old)
	c := Change{Kind: "rpc", Subject: k.Name + "." + r.Name, Source: cmp.Or(r.Source, k.Source)}
	switch {
	case old == nil:
		d.added(c, describeRPC(now))
	case now == nil:
		d.removed(c, describeRPC(old))
	default:
		d.compareKeys(c, rpcKeys(old), rpcKeys(now))
		if c.Kind = "param"; !old.Whole && !now.Whole {
			d.compareMembers(c, old.Params, now.Params)
		}
	}
}

// compareMembers takes a Change with the members' kind, and their owner's name and source.
func (d *Diff) compareMembers(owner Change, old, now []*schema.Member) {
	var kept []*schema.Member // of old, in the new order
	pair(old, now, func(m *schema.Member) string { return m.Name }, func(a, b *schema.Member) {
		m := cmp.Or(b, a)
		c := Change{Kind: owner.Kind, Subject: owner.Subject + "." + m.Name, Source: cmp.Or(m.Source, owner.Source)}
		switch {
		case a == nil:
			d.added(c, describeMember(b))
		case b == nil:
			d.removed(c, describeMember(a))
		default:
			kept = append(kept, a)
			d.compareKeys(c, memberKeys(a), memberKeys(b))
		}
	})
	isKept := map[*schema.Member]bool{}
	for _, m := range kept {
		isKept[m] = true
	}
	before := slices.DeleteFunc(slices.Clone(old), func(m *schema.Member) bool { return !isKept[m] })
	for i := range kept {
		if kept[i] != before[i] {
			owner.Effect, owner.Key = Other, "order"
			owner.Old, owner.New = before[i].Name+" before "+kept[i].Name, kept[i].Name+" before "+before[i].Name
			d.Changes = append(d.Changes, owner)
			return
		}
	}
}

func (d *Diff) compareSizes(old, now []schema.Size, usedStructs map[string]bool) {
	subject := func(s *schema.Size) string { return strings.TrimPrefix(s.Class+"."+s.Name, ".") }
	// A plain array that becomes a fast array is the same property.
	id := func(s *schema.Size) string {
		return strings.Replace(s.Kind, "fast_array", "property", 1) + " " + subject(s)
	}
	pair(pointers(old), pointers(now), id, func(a, b *schema.Size) {
		s := cmp.Or(b, a)
		c := SizeChange{Kind: s.Kind, Subject: subject(s), Old: sizeOf(a), New: sizeOf(b), Source: s.Source}
		ours := !s.Stock || !cmp.Or(a, b).Stock
		if ours && (s.Kind != "struct" || usedStructs[strings.ToLower(s.Name)]) && (a == nil || b == nil || *c.Old != *c.New) {
			d.Sizes = append(d.Sizes, c)
		}
	})
	slices.SortStableFunc(d.Sizes, func(a, b SizeChange) int { return cmp.Compare(b.growth(), a.growth()) })
}

func pointers[T any](list []T) []*T {
	out := make([]*T, len(list))
	for i := range list {
		out[i] = &list[i]
	}
	return out
}

func sizeOf(s *schema.Size) *Size {
	if s == nil {
		return nil
	}
	return &Size{s.MinBits, s.MaxBits, s.Unbounded != "", s.Refused, s.Defaulted != ""}
}

// growth is in bits. Losing a bound is more than any.
func (c SizeChange) growth() int64 {
	most := func(s *Size) int64 {
		switch {
		case s == nil:
			return 0
		case s.Unbounded:
			return 1<<60 + s.MinBits
		}
		return s.MaxBits
	}
	return most(c.New) - most(c.Old)
}
