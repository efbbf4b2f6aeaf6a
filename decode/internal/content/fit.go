package content

import (
	"math/bits"
	"slices"

	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/replication/schema"
)

// A fit is a class that an unnamed object's blocks have not contradicted.
type fit struct {
	// marks has a bit or two for each different handle or field that was borne out. See marksOf.
	marks uint64
	class int32 // its index in the pool
	// handles and fields are how many of them it takes to cover all that was sent.
	handles, fields uint16
	// open is set if the blocks had more than the class declares, so that it can only be a parent.
	open bool
	// turned is set if they had the other size of rotation, which a child may choose.
	turned bool
	// stopped is set if a value of unknown size kept some block from being checked to its end.
	stopped bool
	// odd is set if it has read a float that is more likely an integer.
	odd bool
	// misread is set if a block has contradicted its fields. It can then be a parent that has its properties right.
	misread bool
}

// rootMark stands for the properties of Actor or ActorComponent, which tell no class from another.
const rootMark = 1

// propertyMarks are those of handles. The rest are for fields.
const propertyMarks = 1<<32 - 1

// strength counts the coincidences that it would take for a wrong class to fit so well.
func (f *fit) strength() int { return bits.OnesCount64(f.marks &^ rootMark) }

// and returns what two findings on one class come to.
func (f fit) and(other fit) fit {
	f.marks, f.handles, f.fields = f.marks|other.marks, max(f.handles, other.handles), max(f.fields, other.fields)
	f.open, f.turned, f.stopped = f.open || other.open, f.turned || other.turned, f.stopped || other.stopped
	f.odd, f.misread = f.odd || other.odd, f.misread || other.misread
	if f.misread {
		f.marks, f.fields = f.marks&propertyMarks, 0
	}
	return f
}

// A pool is the classes of one schema that an actor, or a sub-object, can have. Parents come first.
type pool struct {
	in      *schema.Schema
	actor   bool
	root    *schema.Class
	classes []pooled
	hasGame bool // some class is not the engine's
	all     *fitSet
	// sets lets the many objects that look alike share one.
	sets     map[uint64]*fitSet
	setsSize int
	// readings has, during narrow, how each class read the block.
	readings []reading
	round    int
	memo     fieldMemo
}

type pooled struct {
	*schema.Class
	parent  int32 // -1 for none
	layouts [2]*layout
}

type reading struct {
	fit
	round int
	fits  bool
	// inherited is set if the block has only the class's properties, which its children read alike.
	inherited bool
}

// A fitSet is fits in the order of their pool, with what they agree on. It never changes.
type fitSet struct {
	fits []fit
	// trusting is the verdict if the schema has all of the game's classes, and wary otherwise. Either may be nil.
	trusting, wary *verdict
	closed         bool // some class declares all that was sent
}

func (d *Decoder) poolOf(in *schema.Schema, actor bool) *pool {
	key := candidateKey{in, actor}
	if d.pools[key] != nil {
		return d.pools[key]
	}
	p, index := &pool{in: in, actor: actor, root: in.Class("ActorComponent"), all: new(fitSet)}, map[*schema.Class]int32{}
	if actor {
		p.root = in.Class("Actor")
	}
	for _, c := range in.Classes {
		p.hasGame = p.hasGame || !c.Stock
		if c.Is("Actor") != actor || len(c.Fields) == 0 || c.UnknownAncestor != "" {
			continue
		}
		p.all.fits = append(p.all.fits, fit{class: int32(len(p.classes))})
		p.classes = append(p.classes, pooled{Class: c, parent: index[c.Parent] - 1})
		index[c] = int32(len(p.classes))
	}
	p.readings = make([]reading, len(p.classes))
	if d.pools == nil {
		d.pools = map[candidateKey]*pool{}
	}
	d.pools[key] = p
	return p
}

// narrow returns the fits that are left after one more block.
func (p *pool) narrow(d *reader, from *fitSet, data []byte, b *span.Block) *fitSet {
	p.round++
	p.memo.at, d.memo = -1, &p.memo
	var left []fit
	for _, f := range from.fits {
		c, r := &p.classes[f.class], &p.readings[f.class]
		if c.parent >= 0 && p.readsAsParent(c, f.turned) {
			*r = p.readings[c.parent]
		} else {
			*r = p.read(d, f.class, f.turned, data, b)
		}
		if !r.fits && p.actor && !f.turned && b.HasProperties {
			*r = p.read(d, f.class, true, data, b)
		}
		r.round = p.round
		if r.fits {
			left = append(left, f.and(r.fit))
		}
	}
	d.memo = nil
	return p.intern(left)
}

func (p *pool) readsAsParent(c *pooled, turned bool) bool {
	parent, r := &p.classes[c.parent], &p.readings[c.parent]
	return r.round == p.round && r.turned == turned && parent.Movement == c.Movement && (r.inherited || len(parent.Fields) == len(c.Fields))
}

// read tries one class on a block.
func (p *pool) read(d *reader, class int32, turned bool, data []byte, b *span.Block) reading {
	c, which := &p.classes[class], 0
	if turned {
		which = 1
	}
	if c.layouts[which] == nil {
		l := newLayout(p.in, c.Class, nil, trialRows{})
		l.inferred, l.extensible, l.format.Movement.ShortRotation = true, true, c.Movement.ShortRotation != turned
		c.layouts[which] = l
	}
	d.spans, d.fieldTotal = d.spans[:0], 0
	o := d.block(c.layouts[which], data, b)
	r := reading{fit: fit{class: class, turned: turned, open: turned}, fits: true}
	reachedFields := d.fieldTotal > 0
	switch {
	case o == contradicted && !reachedFields:
		r.fits = false
	case o == contradicted:
		r.open, r.misread = true, true // a child may have another number of fields
	default:
		p.marksOf(d, &r.fit)
		r.stopped = d.opaqueAt > 0 || d.unproven > 0
		r.open = r.open || reachedFields && d.fieldTotal != len(c.Fields) && !c.FieldsAssumed
		r.inherited = !reachedFields && (o == complete || d.opaqueAt > 0)
	}
	return r
}

// mark returns one of the bits that stand for a handle, or once shifted for a field or its size.
func mark(of, which int) uint64 { return 1 << (1 + (of*(1+4*which)+15*which)%31) }

// marksOf notes what the block that was just read has borne out.
func (p *pool) marksOf(d *reader, f *fit) {
	rootHandles := 0
	if p.root != nil && d.l.class.Is(p.root.Name) {
		rootHandles = len(p.root.Handles)
	}
	// A value is borne out by a known handle after it. One beyond the handles that most classes have counts twice.
	var pending uint64
	r := d.r
	for i := range d.spans {
		s := &d.spans[i]
		if s.Kind != span.Top {
			continue
		}
		r.Seek(int(s.Start), int(s.Start+s.Bits))
		if s.Row.Kind == span.Unattributed && d.opaqueAt > 0 {
			r.Seek(d.opaqueAt, r.End())
		}
		isField := d.fieldTotal > 0 && int(s.Start) >= d.fieldsAt
		if s.Row.Kind == span.Unattributed && d.opaqueAt == 0 {
			f.open = true
			if !isField {
				pending &= rootMark
			}
			continue
		}
		f.marks, pending = f.marks|pending, 0
		if isField {
			f.fields = max(f.fields, uint16(r.Ranged(uint64(d.fieldTotal)+1)+1))
			f.marks |= fieldMarks(r.PeekAt(int(s.Start)), int(s.Bits)-int(s.Head), d.unproven == 0)
			continue
		}
		handle := int(r.Packed())
		f.handles = max(f.handles, uint16(handle))
		f.odd = f.odd || s.Row.Kind == span.Property && isOddFloat(&r, s.Row.Type)
		if handle > rootHandles+commonHandles {
			pending = mark(handle, 1)
		}
		switch {
		case s.Row.Kind == span.Unattributed:
		case handle <= rootHandles:
			pending = rootMark
		default:
			pending |= mark(handle, 0)
		}
	}
	f.marks |= pending
}

// isOddFloat reports whether r is at a float that is denormal or not finite, as small integers are.
func isOddFloat(r *bitio.Reader, t *schema.Type) bool {
	if t.Kind != schema.Float {
		return false
	}
	exponentBits := 8
	if t.Bits == 64 {
		exponentBits = 11
	}
	mantissa, exponent := r.Wide(t.Bits-1-exponentBits), r.Uint(exponentBits)
	return exponent == 0 && mantissa != 0 || exponent == 1<<exponentBits-1
}

// fieldMarks goes by a field's first bits, since classes with different totals give those different
// indices. A field has its own length, so it shows more only if its content ends with that.
func fieldMarks(head uint64, bits int, exact bool) uint64 {
	const short, long = 16, 48
	marks := mark(int(head%8), 2)
	if exact && bits >= short {
		marks |= mark(bits, 0)
	}
	if exact && bits >= long {
		marks |= mark(int(head%8), 3)
	}
	return marks << 32
}

// intersect returns the classes that are in both, or nil.
func intersect(a, b []fit) (both []fit) {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].class < b[0].class:
			a = a[1:]
		case a[0].class > b[0].class:
			b = b[1:]
		default:
			both, a, b = append(both, a[0].and(b[0])), a[1:], b[1:]
		}
	}
	return both
}

// intern returns the set of these fits, less the parents that are far behind a class which fits exactly.
func (p *pool) intern(fits []fit) *fitSet {
	const farBehind, maxSetsSize = 4, 1 << 20
	best := 0
	for i := range fits {
		if !fits[i].open {
			best = max(best, fits[i].strength())
		}
	}
	fits = slices.DeleteFunc(fits, func(f fit) bool { return f.open && f.strength() <= best-farBehind })
	hash := uint64(len(fits))
	for _, f := range fits {
		hash = (hash ^ f.marks ^ uint64(f.class)<<32 ^ uint64(f.handles)<<16 ^ uint64(f.fields)) * 0x100000001b3
		if f.open {
			hash++
		}
		hash ^= hash >> 29
	}
	if known := p.sets[hash]; known != nil && slices.Equal(known.fits, fits) {
		return known
	}
	if p.sets == nil || p.setsSize > maxSetsSize {
		p.sets, p.setsSize = map[uint64]*fitSet{}, 0
	}
	s := &fitSet{fits: fits, closed: slices.ContainsFunc(fits, func(f fit) bool { return !f.open })}
	s.wary, s.trusting = p.judge(fits, false), p.judge(fits, p.hasGame)
	p.sets[hash], p.setsSize = s, p.setsSize+len(fits)+16
	return s
}
