package schema

import (
	"cmp"
	"maps"
	"math/bits"
	"sort"

	"repprof/internal/bitio"
	"repprof/internal/codec"
	"repprof/internal/wire"
)

// A Size is the least and the most that a schema lets a struct, a property or an
// RPC cost in one update, framing included. It is counted as a profile counts,
// so whatever is measured lies between the two.
type Size struct {
	Kind    string `json:"kind,omitempty"`  // "struct", "property", "fast_array" or "rpc"
	Class   string `json:"class,omitempty"` // the class that declares it
	Name    string `json:"name"`
	Type    string `json:"type,omitempty"`
	MinBits int64  `json:"min_bits"`
	MaxBits int64  `json:"max_bits"` // 0 if Unbounded
	// Unbounded says why there is no most: "Item.Label has no max_length".
	Unbounded string `json:"unbounded,omitempty"`
	// Defaulted names a member that only the schema's defaults bound, if MaxBits rests on one.
	Defaulted string `json:"defaulted,omitempty"`
	// Refused is set if, within its bounds, it can pass the bunch limit when it is
	// first sent, or hold more items than one fast-array update may change.
	Refused bool `json:"refused,omitempty"`
	// Overfull names an array in it whose max_items is more than its 16-bit count can say. It is then Refused.
	Overfull string `json:"overfull,omitempty"`

	// Array names the array that it is, or the heaviest one that it holds.
	Array    string `json:"array,omitempty"`
	MaxItems int64  `json:"max_items,omitempty"`
	// SplitsAt is the first item count that can pass one packet, and BreaksAt the
	// first that can pass the bunch limit, with every value at its largest. They
	// are 0 if a value has no bound. SplitsBy and BreaksBy are the counts that pass
	// even with every value at its smallest. A plain array breaks at 65,534 at the
	// latest, where its count ends.
	SplitsAt int64 `json:"splits_at,omitempty"`
	SplitsBy int64 `json:"splits_by,omitempty"`
	BreaksAt int64 `json:"breaks_at,omitempty"`
	BreaksBy int64 `json:"breaks_by,omitempty"`

	// Struct names the struct that it is, or whose array it is.
	Struct string `json:"struct,omitempty"`
	// Members are those of a struct, or an RPC's parameters, in order. They have no Kind.
	Members []Size `json:"members,omitempty"`
	Source  string `json:"source,omitempty"`
	Stock   bool   `json:"stock,omitempty"`
	// Unused is set for a struct that no property and no RPC names.
	Unused bool `json:"unused,omitempty"`
	// Condition is a property's, or "none". Reliable is nil but for an RPC that says.
	Condition string `json:"condition,omitempty"`
	Reliable  *bool  `json:"reliable,omitempty"`
}

// A sizer works out the sizes of one schema.
type sizer struct {
	*Schema
	format     codec.Format
	longestTag string
	uses       map[*Struct]*use
	defaulted  map[*Struct]string
}

// unlistedTags is how many tags the engine, plugins and data tables are allowed to add to an incomplete list.
const unlistedTags = 4096

func (s *Schema) newSizer() *sizer {
	format := codec.Format{Dialect: wire.Stock(s.NetVersion), Tags: codec.Tags(s.Tags).Format()}
	if s.Tags.BitsAssumed {
		format.WidestTagBits = min(bits.Len(uint(len(s.Tags.Names)+unlistedTags)), wire.MaxTagBits)
	}
	return &sizer{s, format, codec.LongestString(s.Tags.Names), map[*Struct]*use{}, map[*Struct]string{}}
}

// A family is the widest settings of a class and all that derive from it, since
// they send its properties and RPCs too.
type family struct {
	fields   int
	movement Movement
}

// Sizes returns the size of each struct, and then of each class's own properties
// and RPCs, in the schema's order. A struct's covers every place that it is used.
func (s *Schema) Sizes() []Size {
	z := s.newSizer()
	families := map[*Class]family{}
	for _, k := range s.Classes {
		for c := k; c != nil; c = c.Parent {
			f := families[c]
			families[c] = family{max(f.fields, len(k.Fields)), Movement{
				max(f.movement.LocationScale, k.Movement.LocationScale),
				max(f.movement.VelocityScale, k.Movement.VelocityScale),
				f.movement.ShortRotation || k.Movement.ShortRotation,
			}}
		}
	}
	var fields []Size
	for _, k := range s.Classes {
		fields = z.appendClass(fields, k, families[k])
	}
	used := maps.Clone(z.uses)
	// A struct that no class uses is sized as if it were a class's only property.
	for _, st := range s.Structs {
		if z.uses[st] == nil {
			t := &Type{Kind: Composite, Struct: st}
			z.streamed(slot{typ: t})
			z.place(t, 1)
		}
	}
	sizes := make([]Size, 0, len(s.Structs)+len(fields))
	for _, st := range s.Structs {
		size := z.structSize(st)
		size.Unused = used[st] == nil
		sizes = append(sizes, size.restingOn(z.defaultedAmong(st.Name, st.Members...)))
	}
	return append(sizes, fields...)
}

func (z *sizer) appendClass(sizes []Size, k *Class, f family) []Size {
	handle, index := int64(1), 0
	if k.Parent != nil {
		handle, index = int64(len(k.Parent.Handles))+1, len(k.Parent.Fields)
	}
	add := func(size Size, kind string, e extent, field bool) {
		size.Kind, size.Class, size.Stock = kind, k.Name, k.Stock
		z.judge(&size, e, k, field)
		sizes = append(sizes, size)
		index++
	}
	// A field's index is int(total + 1), and a subclass has a total of its own.
	fieldIndex := func() extent {
		least := bitio.RangedLen(uint64(index), uint64(len(k.Fields))+1)
		return between(least, bitio.RangedLen(uint64(index), uint64(f.fields)+1))
	}
	property := func(m *Member, e extent) Size {
		size := memberSize(m, e).restingOn(z.defaultedAmong(k.Name, m))
		size.Condition = cmp.Or(m.Condition, "none")
		return size
	}
	for _, m := range k.Properties {
		s := slotOf(k.Name, m)
		s.movement = f.movement
		if m.Type.custom() {
			e, kind := z.customDelta(s, m), "property"
			if m.Type.Kind == FastArray {
				kind = "fast_array"
			}
			add(property(m, e.withLength().plus(fieldIndex())), kind, e.plus(fieldIndex()), true)
			handle += int64(m.Reserved * m.Count)
			continue
		}
		one := z.streamed(s)
		all := one.times(m.Count)
		z.place(m.Type, handle+all.handles-one.handles)
		add(property(m, all.update(handle)), "property", all.from(handle), false)
		handle += all.handles
	}
	for _, r := range k.RPCs {
		e, params := z.parameters(k, r)
		size := sized(e.withLength().plus(fieldIndex()))
		size.Name, size.Source, size.Members, size.Reliable = r.Name, r.Source, params, r.Reliable
		add(size.restingOn(z.defaultedAmong(r.Name, r.Params...)), "rpc", e.plus(fieldIndex()), true)
	}
	return sizes
}

func (z *sizer) parameters(k *Class, r *RPC) (sum extent, params []Size) {
	if r.Whole {
		return atLeast(0, "the params of "+k.Name+"."+r.Name+" are not given"), nil
	}
	for _, m := range r.Params {
		e := z.serialized(slotOf(r.Name, m))
		if m.Type.Kind != Bool {
			e = e.optional().plus(exactly(1)) // the send bit
		}
		e = e.times(int64(m.Count))
		sum, params = sum.plus(e), append(params, memberSize(m, e))
	}
	return sum, params
}

func (z *sizer) structSize(s *Struct) Size {
	u := z.use(s)
	var forms []extent
	if u.bare {
		// As the first element of an array its handles are at their narrowest.
		forms = append(forms, u.run.update(1), u.run.update(u.first))
	}
	for _, form := range []*extent{u.serialized, u.item} {
		if form != nil {
			forms = append(forms, *form)
		}
	}
	e := forms[0]
	for _, form := range forms {
		e = e.either(form)
	}
	size := sized(e)
	size.Kind, size.Name, size.Source, size.Stock = "struct", s.Name, s.Source, s.Stock
	handle := u.first
	for _, m := range s.Members {
		if u.first == 0 {
			size.Members = append(size.Members, memberSize(m, z.serializedMember(s, m)))
			continue
		}
		r := z.streamed(slotOf(s.Name, m)).times(m.Count)
		size.Members = append(size.Members, memberSize(m, r.from(handle)))
		handle += r.handles
	}
	return size
}

func sized(e extent) Size {
	if e.unbounded != "" {
		e.most = 0
	}
	return Size{MinBits: e.least, MaxBits: e.most, Unbounded: e.unbounded}
}

func (s Size) restingOn(defaulted string) Size {
	if s.Unbounded == "" {
		s.Defaulted = defaulted
	}
	return s
}

func memberSize(m *Member, e extent) Size {
	size := sized(e)
	size.Name, size.Type, size.Source = m.Name, m.Type.Name, m.Source
	if t := innermost(m.Type); t.Struct != nil {
		size.Struct = t.Struct.Name
	}
	return size
}

// judge holds e against the engine's limits, as the only content of a bunch. A
// field's e is still without its length.
func (z *sizer) judge(size *Size, e extent, k *Class, field bool) {
	header := exactly(2)
	if !k.Is("Actor") {
		header = header.plus(packedValue).plus(exactly(1)) // a stably named sub-object
	}
	inBunch := func(e extent) extent {
		if field {
			return e.flat().withLength().withLength().plus(header)
		}
		return e.flat().plus(exactly(1 + endBits)).withLength().plus(header)
	}
	limit, g := int64(z.Limits.MaxBunchBytes)*8, e.array
	size.Overfull = e.overfull
	if g == nil {
		size.Refused = e.overfull != "" || e.unbounded == "" && inBunch(e).most > limit
		return
	}
	first := func(limit int64) (at, by int64) {
		passes := func(bits func(extent) int64) int64 {
			const tooMany = 1 << 30
			n := sort.Search(tooMany, func(n int) bool {
				return n > 0 && bits(inBunch(g.rest.plus(g.items(int64(n))))) > limit
			})
			return int64(n % tooMany) // 0 for items that take no room
		}
		if g.item.unbounded == "" && g.rest.unbounded == "" {
			at = passes(func(e extent) int64 { return e.most })
		}
		return at, passes(func(e extent) int64 { return e.least })
	}
	size.Array, size.MaxItems = g.name, g.maxItems
	size.SplitsAt, size.SplitsBy = first(int64(z.format.Dialect.MaxBunchBits()))
	size.BreaksAt, size.BreaksBy = first(limit)
	breaks := cmp.Or(size.BreaksAt, size.BreaksBy)
	size.Refused = breaks > 0 && breaks <= g.maxItems || size.Kind == "fast_array" && g.maxItems > int64(z.Limits.FastArrayChanges)
	size.Refused = size.Refused || e.overfull != ""
	if g.counted {
		size.BreaksAt, size.BreaksBy = min(size.BreaksAt, wire.MaxArrayCount), min(size.BreaksBy, wire.MaxArrayCount)
	}
}
