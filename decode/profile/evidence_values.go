package profile

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"

	"repprof/decode/profile/internal/shadow"
	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
	"repprof/replication/schema"
)

func init() { register[values]() }

// values finds the numbers that are wider than they need be.
type values struct{ fields sum.ByField[numbers] }

// numbers follows how many bits a member's values need, until they need too many.
type numbers struct {
	count     int64
	magnitude uint64 // all of them, ORed
	width     int
	negative  bool
	wide      bool
}

// maxWholeFloat is the largest that a float counts as a small whole number.
const maxWholeFloat = 1<<16 - 1

func (*values) WantsValue(_ *span.Row, t *schema.Type) bool {
	return t.Kind == schema.Float || (t.Kind == schema.Int || t.Kind == schema.Uint) && t.Bits >= 8 && t.Bits <= 64
}

func (e *values) ObserveValues(b *builder, send *sum.Send, spans []span.Span, t *schema.Type) bool {
	n := e.fields.Of(&b.Now, send.Field)
	for i := 0; i < len(spans) && (i == 0 || spans[i].Kind != span.Top) && !n.wide; i++ {
		s := &spans[i]
		if !isValueLike(s, &spans[0]) || int(s.Bits)-int(s.Head) != t.Bits {
			continue
		}
		// Most values need no bit that an earlier one has not.
		if raw := shadow.Bits(b.data, int(s.Start)+int(s.Head), t.Bits); raw&^n.magnitude == 0 && n.width == t.Bits && t.Kind != schema.Float {
			n.count++
		} else {
			n.add(t, raw)
		}
	}
	return !n.wide || !b.Counted
}

func (n *numbers) add(t *schema.Type, raw uint64) {
	value := int64(raw)
	switch t.Kind {
	case schema.Int:
		value = value << (64 - t.Bits) >> (64 - t.Bits)
	case schema.Uint:
		n.wide = value < 0
	case schema.Float:
		f := math.Float64frombits(raw)
		if t.Bits == 32 {
			f = float64(math.Float32frombits(uint32(raw)))
		}
		if f != math.Trunc(f) || math.Abs(f) > maxWholeFloat {
			n.wide = true
			return
		}
		value = int64(f)
	}
	n.merge(&numbers{count: 1, magnitude: uint64(max(value, ^value)), width: t.Bits, negative: value < 0})
}

func (n *numbers) merge(other *numbers) {
	n.count += other.count
	n.magnitude |= other.magnitude
	n.width, n.negative = max(n.width, other.width), n.negative || other.negative
	n.wide = n.wide || other.wide || n.count > 0 && 2*n.needed() > n.width
}

func (n *numbers) needed() int {
	if n.negative {
		return bits.Len64(n.magnitude) + 1
	}
	return max(bits.Len64(n.magnitude), 1)
}

func (e *values) Merge(other *values, _ *builder) { e.fields.Merge(&other.fields, (*numbers).merge) }

func (e *values) Write(s *summary) {
	fast, plain := having[*fastArrays](s.evidence)[0], having[*shifts](s.evidence)[0]
	for cost, row := range s.Rows.List {
		// A struct with a serializer of its own has had its widths chosen.
		if !row.Game || !s.isLarge(row) || row.Own.Src.Type != nil && row.Own.Src.Type.Kind == schema.Composite {
			continue
		}
		fields := e.describe(nil, &row.Own, 0, fast)
		if !slices.ContainsFunc(fields, Field.notable) {
			continue
		}
		t, items := row.Own.Src.Type, fast.rows.Get(row.Own.Key)
		s.p.Evidence.Values = append(s.p.Evidence.Values, Values{
			Witness: s.largestSend(cost), Items: items.items + plain.rows.Get(row.Own.Key).elements, NewItems: items.adds, ChangedItems: items.changedItems,
			Packable: sum.IsArray(t) && heldStruct(t) != nil && !heldStruct(t).NetSerialize, Fields: fields,
		})
	}
}

func (f Field) notable() bool { return f.Needed > 0 || f.Distinct > 0 }

// describe lists a row's direct members, and whatever is notable elsewhere in it.
func (e *values) describe(list []Field, f *sum.Field, depth int, fast *fastArrays) []Field {
	declared := sum.Describe(f.Src)
	out := Field{Name: strings.TrimPrefix(f.Key.Member, "."), Type: declared.Type, Source: declared.Source, Count: f.Count, Bits: f.Bits, Direct: depth == 1}
	if n := e.fields.Get(f.Key); n.count > 0 && !n.wide {
		out.Width, out.Needed, out.Numbers = n.width, n.needed(), n.count
	}
	if c := fast.members.Get(f.Key); !c.varies {
		out.Distinct = len(c.values)
	}
	if out.notable() || out.Direct && out.Count > 0 {
		list = append(list, out)
	}
	for _, m := range slices.SortedFunc(slices.Values(f.Members), func(a, b *sum.Field) int {
		return cmp.Or(cmp.Compare(declaredPlace(a), declaredPlace(b)), cmp.Compare(a.Name, b.Name))
	}) {
		list = e.describe(list, m, depth+1, fast)
	}
	return list
}

// declaredPlace is a member's place among the parameters or members of what holds it.
func declaredPlace(f *sum.Field) int {
	holder := f.Src.Parent
	if holder.RPC != nil {
		return slices.Index(holder.RPC.Params, f.Src.Member)
	}
	if holder.Type != nil && len(holder.Type.Handles) > 1 {
		return slices.IndexFunc(holder.Type.Handles, func(h schema.Handle) bool { return h.Name == f.Src.Name })
	}
	if st := heldStruct(holder.Type); st != nil {
		return slices.Index(st.Members, f.Src.Member)
	}
	return 0
}
