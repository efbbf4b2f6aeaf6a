package schema

import (
	"slices"

	"repprof/internal/names"
)

// A table holds named drafts in order. Names ignore case, as the engine's do.
type table[T any] struct {
	order []*T
	byID  map[string]*T
	names []string // as first spelt; may hold some that were removed
}

// entry returns the draft of that name, and whether it has just been added.
func (t *table[T]) entry(name ref) (draft *T, added bool) {
	if draft = t.byID[name.id()]; draft != nil {
		return draft, false
	}
	if t.byID == nil {
		t.byID = map[string]*T{}
	}
	draft = new(T)
	t.byID[name.id()] = draft
	t.order, t.names = append(t.order, draft), append(t.names, name.name)
	return draft, true
}

// place returns the position of a draft that an earlier entry must have made.
func (t *table[T]) place(name ref, purpose string) (int, error) {
	i := slices.Index(t.order, t.byID[name.id()])
	if i < 0 {
		return 0, name.Errorf("there is no %q %s%s", name.name, purpose, names.Hint(name.name, t.names))
	}
	return i, nil
}

func (t *table[T]) remove(name ref) error {
	i, err := t.place(name, "to remove")
	if err == nil {
		t.order = slices.Delete(t.order, i, i+1)
		delete(t.byID, name.id())
	}
	return err
}

func (t *table[T]) move(draft *T, after ref) error {
	t.order = slices.DeleteFunc(t.order, func(d *T) bool { return d == draft })
	i, err := t.place(after, "to come after")
	if err == nil {
		t.order = slices.Insert(t.order, i+1, draft)
	}
	return err
}

// Drafts are declarations with every layer applied, and no name resolved yet.
type (
	memberDraft struct {
		Member
		at, typ, standsFor ref
		when, unless       test
	}
	rpcDraft struct {
		RPC
		params table[memberDraft]
		yields bool
	}
	structDraft struct {
		Struct
		at              ref
		members         table[memberDraft]
		length          *ref
		assumed, yields bool
		state           state
		shape           shape
	}
	classDraft struct {
		Class
		at                    ref
		parent, unknownParent *ref
		movement              movementDecl
		frequency             *float64
		instances             []string
		rank                  int // of its instances among all classes'; the highest wins
		properties            table[memberDraft]
		rpcs                  table[rpcDraft]
		state                 state
		ancestors             int
	}
)

// lay applies one file to the drafts.
func (c *compiler) lay(f *file, stock bool) error {
	c.Limits.lay(f.limits)
	overlay(&c.Incomplete, f.incomplete)
	overlayCopy(&c.defaults.maxItems, f.defaults.maxItems)
	overlayCopy(&c.defaults.maxLength, f.defaults.maxLength)
	overlay(&c.Tags.Fast, f.tags.fast)
	overlay(&c.Tags.Bits, f.tags.bits)
	overlay(&c.Tags.FirstSegment, f.tags.firstSegment)
	overlay(&c.Tags.ContainerCountBits, f.tags.containerCountBits)
	if f.tags.names != nil {
		c.Tags.Names, c.Tags.Incomplete = *f.tags.names, false
	}
	overlay(&c.Tags.Incomplete, f.tags.incomplete)
	for _, d := range f.enums {
		e, _ := c.enums.entry(d.ref)
		*e = d
		if s := c.structs.byID[d.id()]; s != nil && s.yields {
			_ = c.structs.remove(d.ref) // it is there
		}
	}
	for i := range f.structs {
		if err := c.layStruct(&f.structs[i], stock, f.yields); err != nil {
			return err
		}
	}
	for i := range f.classes {
		if err := c.layClass(&f.classes[i], stock); err != nil {
			return err
		}
	}
	return nil
}

func (c *compiler) layStruct(d *structDecl, stock, yields bool) error {
	if !d.admits(c.release) {
		return nil
	}
	s, added := c.structs.entry(d.ref)
	replace := s.yields
	overlay(&replace, d.replace)
	if added || replace {
		*s = structDraft{Struct: Struct{Name: d.name}}
	}
	s.at, s.Stock, s.yields = d.ref, stock, yields
	overlayCopy(&s.length, d.length)
	overlay(&s.assumed, d.assumed)
	overlay(&s.NetSerialize, d.netSerialize)
	overlay(&s.Source, d.source)
	overlay(&s.Incomplete, d.incomplete)
	return c.layMembers(&s.members, d.members)
}

func (c *compiler) layClass(d *classDecl, stock bool) error {
	if !d.admits(c.release) {
		return nil
	}
	k, added := c.classes.entry(d.ref)
	if added || d.replace {
		*k = classDraft{Class: Class{Name: d.name}}
	}
	k.at, k.Stock = d.ref, stock || k.Stock && d.onlyListsInstances()
	if stock {
		k.HandlesAssumed, k.FieldsAssumed = assumed(d.name, c.release.Version)
	}
	overlayCopy(&k.parent, d.parent)
	overlayCopy(&k.unknownParent, d.unknownParent)
	overlay(&k.Source, d.source)
	overlay(&k.Incomplete, d.incomplete)
	overlayCopy(&k.frequency, d.frequency)
	overlayCopy(&k.movement.location, d.movement.location)
	overlayCopy(&k.movement.velocity, d.movement.velocity)
	overlayCopy(&k.movement.shortRotation, d.movement.shortRotation)
	if d.instances != nil {
		c.ranks++
		k.instances, k.rank = *d.instances, c.ranks
	}
	for i := range d.rpcs {
		if err := c.layRPC(&k.rpcs, &d.rpcs[i]); err != nil {
			return err
		}
	}
	for i := range d.properties {
		if err := c.checkNotInherited(k, &d.properties[i]); err != nil {
			return err
		}
	}
	return c.layMembers(&k.properties, d.properties)
}

// checkNotInherited refuses a change to a property that only an ancestor can make.
func (c *compiler) checkNotInherited(k *classDraft, d *memberDecl) error {
	if d.typ != nil && !d.remove || k.properties.byID[d.id()] != nil || !d.admits(c.release) {
		return nil
	}
	for range maxAncestors {
		if k.parent == nil || c.classes.byID[k.parent.id()] == nil {
			break
		}
		k = c.classes.byID[k.parent.id()]
		if k.properties.byID[d.id()] != nil {
			return d.Errorf("%q is inherited, and %s declares it: change it there", d.name, k.Name)
		}
	}
	return nil
}

func (c *compiler) layRPC(rpcs *table[rpcDraft], d *rpcDecl) error {
	if !d.admits(c.release) {
		return nil
	}
	if d.remove {
		return rpcs.remove(d.ref)
	}
	r, added := rpcs.entry(d.ref)
	if added {
		r.RPC, r.yields = RPC{Name: d.name, Whole: true}, slices.Contains(packedMoves, d.name)
	}
	overlay(&r.To, d.to)
	overlayCopy(&r.Reliable, d.reliable)
	overlay(&r.Source, d.source)
	if d.params == nil {
		return nil
	}
	if r.yields && !slices.ContainsFunc(*d.params, func(p memberDecl) bool { return r.params.byID[p.id()] != nil }) {
		r.params = table[memberDraft]{}
	}
	r.Whole, r.yields = false, r.yields && added
	return c.layMembers(&r.params, *d.params)
}

func (c *compiler) layMembers(members *table[memberDraft], decls []memberDecl) error {
	for i := range decls {
		if !decls[i].admits(c.release) {
			continue
		}
		if err := layMember(members, &decls[i]); err != nil {
			return err
		}
	}
	return nil
}

func layMember(members *table[memberDraft], d *memberDecl) error {
	if d.remove {
		return members.remove(d.ref)
	}
	m, added := members.entry(d.ref)
	if added {
		if d.typ == nil {
			return d.Errorf("%q is new, so it needs a type%s", d.name, names.Hint(d.name, members.names[:len(members.names)-1]))
		}
		if len(members.order) > maxHandles {
			return d.Errorf("there are more members here than the limit of %d", maxHandles)
		}
		m.Member = Member{Name: d.name, Count: 1, Reserved: 1}
	}
	m.at = d.ref
	overlay(&m.typ, d.typ)
	overlay(&m.standsFor, d.standsFor)
	overlay(&m.Count, d.count)
	overlay(&m.Reserved, d.handles)
	overlay(&m.MaxItems, d.maxItems)
	overlay(&m.MaxLength, d.maxLength)
	overlay(&m.PresenceBit, d.presenceBit)
	overlay(&m.Condition, d.condition)
	overlay(&m.Source, d.source)
	overlay(&m.MaxBits, d.maxBits)
	overlay(&m.when, d.when)
	overlay(&m.unless, d.unless)
	if d.deltaStruct != nil {
		m.Plain = !*d.deltaStruct
	}
	if d.after != nil {
		return members.move(m, *d.after)
	}
	return nil
}
