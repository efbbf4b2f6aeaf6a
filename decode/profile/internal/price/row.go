package price

import (
	"slices"

	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/replication/schema"
)

// A rowPlan is what the change does to one of the decoder's rows.
type rowPlan struct {
	src   *span.Row
	plan  *plan
	class *classPlan // nil if nothing is known of it
	prop  *propertyPlan
	call  *callPlan
	formats
	// path leads from the property to the row's value; handle is its new one, or 0.
	path   []schema.Step
	handle int
	field  int // its recorded index
	// reshaped is set if its values must be read and measured again.
	reshaped bool
	tallies  [2]*Row // by direction
}

type classKey struct {
	plan          *plan
	class         *span.Class
	parent        string
	shortRotation bool
}

// classOf returns nil for a class of which nothing is known, or after an error.
func (p *Pricer) classOf(c *span.Class, shortRotation bool) *classPlan {
	key := classKey{p.plan, c, c.Parent, shortRotation}
	k, planned := p.classes[key]
	if planned {
		return k
	}
	var err error
	switch parent := p.plan.from.Class(c.Parent); {
	case c.Schema != nil && p.plan.to.Class(c.Schema.Name) != nil:
		k, err = p.plan.class(c.Schema, p.plan.to.Class(c.Schema.Name))
	case parent != nil:
		k, err = p.plan.guessed(c.Name, parent, shortRotation)
	case c.Actor:
		k, err = p.plan.guessed(c.Name, p.plan.from.Class("Actor"), shortRotation)
	case p.plan.to.Class(c.Name) != nil:
		k, err = p.plan.guessed(c.Name, p.plan.from.Class("ActorComponent"), shortRotation)
	}
	if err != nil {
		p.fail(Refusal(p.change, err))
	}
	p.classes[key] = k
	return k
}

func (p *Pricer) rowOf(src *span.Row) *rowPlan {
	r := p.rows[src]
	if r != nil && r.plan == p.plan {
		return r
	}
	r = &rowPlan{src: src, plan: p.plan}
	p.rows[src] = r
	if src.Kind == span.Unattributed {
		return r
	}
	k := p.classOf(src.Class, src.Movement.ShortRotation)
	if k == nil {
		return r
	}
	r.class, r.prop, r.call = k, k.properties[src.Property], k.calls[src.RPC]
	r.field = slices.Index(k.was.Fields, schema.Field{Property: src.Property, RPC: src.RPC})
	r.from, r.to = Format(p.plan.from, k.was.Movement), Format(p.plan.to, k.now.Movement)
	if src.Movement.ShortRotation && !k.was.Movement.ShortRotation { // as inferred
		r.from.Movement.ShortRotation = true
		r.to.Movement.ShortRotation = r.to.Movement.ShortRotation || k.now.Name == k.was.Name
	}
	moves := func(m *mapping) bool { return m.moves && r.from.Movement != r.to.Movement }
	switch {
	case r.call != nil && !r.call.removed:
		r.reshaped = !r.call.params.same() || slices.ContainsFunc(r.call.params.kept, func(one *part) bool { return moves(one.mapping) })
	case r.prop != nil && r.prop.now != nil:
		r.reshaped = r.prop.reshaped() || moves(r.prop.mapping)
		r.findHandle()
	}
	return r
}

func (r *rowPlan) findHandle() {
	find := func(c *schema.Class, property *schema.Member) int {
		return slices.IndexFunc(c.Handles, func(h schema.Handle) bool { return h.Name == r.src.Name && h.Path[0].Member == property })
	}
	i := find(r.class.was, r.prop.was)
	if i < 0 { // a field may have no handle, or one for each element of a static array
		r.path = []schema.Step{{Member: r.prop.was}}
		return
	}
	r.path, r.handle = r.class.was.Handles[i].Path, 1+find(r.class.now, r.prop.now)
}

// isField reports whether its sends lie after the block's properties, with a length of its own.
func (r *rowPlan) isField() bool {
	switch {
	case r.src.Kind != span.Property:
		return r.src.Kind != span.Unattributed
	case r.src.Type == nil || r.class == nil || r.field < 0:
		return false
	case r.src.Type.Kind == schema.Opaque: // sent either way; among the properties its end must be worked out
		return !r.src.Estimated
	}
	return r.src.Type.Kind == schema.Delta
}

func (r *rowPlan) indexBits() int {
	return bitio.RangedLen(uint64(r.field), uint64(len(r.class.was.Fields))+1)
}

// fieldBits is the size of a field with that payload, in the place of a recorded one.
func (r *rowPlan) fieldBits(s *span.Span, index, payload int) int {
	indexBits := int(s.Head) - bitio.PackedLen(uint64(s.Bits)-uint64(s.Head))
	// Where the class has fields that the schema lacks, their number is not known.
	if !r.src.Inferred && indexBits == r.indexBits() {
		return r.newFieldBits(index, payload)
	}
	return indexBits + bitio.PackedLen(uint64(payload)) + payload
}

func (r *rowPlan) newFieldBits(index, payload int) int {
	return bitio.RangedLen(uint64(index), uint64(len(r.class.now.Fields))+1) + bitio.PackedLen(uint64(payload)) + payload
}
