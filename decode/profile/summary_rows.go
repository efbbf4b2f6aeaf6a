package profile

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"

	"repprof/decode/profile/internal/sum"
	"repprof/decode/profile/internal/tally"
	"repprof/decode/span"
	"repprof/replication/schema"
)

// maxSeries is how many of the largest rows have a Series.
const maxSeries = 200

func (s *summary) writeCosts() {
	type sums struct {
		valueBits, estimatedBits int64
		inferred                 bool
	}
	wholes := map[*sum.Row]sums{}
	for _, row := range s.Rows.List {
		c, declared := s.cost(row), sum.Describe(row.Own.Src)
		c.ValueBits, c.Inferred, c.ReliableCount = row.Bits-row.HeadBits, row.Inferred, row.ReliableCalls
		c.MaxWholeBits, c.EstimatedBits = row.MaxWholeBits, row.EstimatedBits
		c.Type, c.Source, c.Members = declared.Type, declared.Source, members(&row.Own)
		if whole := row.Whole; whole != nil {
			had := wholes[whole]
			c.Property, wholes[whole] = whole.Own.Key.Name, sums{had.valueBits + c.ValueBits, had.estimatedBits + c.EstimatedBits, had.inferred || c.Inferred}
		}
		s.p.Costs = append(s.p.Costs, c)
	}
	for _, whole := range s.Wholes.List {
		c, property := s.cost(whole), whole.Own.Src.Property
		c.ValueBits, c.Inferred, c.Type, c.Source = wholes[whole].valueBits, wholes[whole].inferred, property.Type.Name, property.Source
		c.EstimatedBits = wholes[whole].estimatedBits
		s.p.Properties = append(s.p.Properties, c)
	}
}

func (s *summary) cost(row *sum.Row) Cost {
	key, src := row.Own.Key, row.Own.Src
	c := Cost{
		Key:   Key{Kind(key.Kind.String()), key.Class, key.Name, directions[key.Dir]},
		Usage: s.usage(&row.Meter), Instances: s.instances(row.Class), Condition: sum.Describe(src).Condition,
	}
	if src != nil && src.RPC != nil {
		c.To = [...]string{schema.ToServer: "server", schema.ToClient: "client", schema.ToMulticast: "multicast"}[src.RPC.To]
	}
	return c
}

// instances is rounded, since no more of it means anything.
func (s *summary) instances(k *sum.Class) float64 {
	const steps = 1e4
	return math.Round(steps*ratio(float64(k.ObjectMicros)/1e6, s.p.ClientSeconds)) / steps
}

func memberOf(f *sum.Field) Member {
	declared := sum.Describe(f.Src)
	return Member{Name: f.Name, Type: declared.Type, Source: declared.Source, Count: f.Count, Bits: f.Bits, JoinBits: f.JoinBits, MaxBits: f.MaxBits}
}

func members(holder *sum.Field) []Member {
	var list []Member
	for _, f := range holder.Members {
		if f.Count > 0 {
			m := memberOf(f)
			m.Members = members(f)
			list = append(list, m)
		}
	}
	sortMembers(list)
	return list
}

func sortMembers(list []Member) {
	slices.SortFunc(list, func(a, b Member) int { return cmp.Or(cmp.Compare(b.Bits, a.Bits), cmp.Compare(a.Name, b.Name)) })
}

func (s *summary) writeClasses() {
	unattributed := map[*sum.Meter]int64{}
	for _, row := range s.Rows.List {
		if key := row.Own.Key; key.Kind == span.Unattributed {
			unattributed[&row.Class.Blocks[key.Dir]] += row.Bits
		}
	}
	for _, k := range s.Classes.List {
		c := Class{Name: k.Name, Instances: s.instances(k)}
		if src := k.Src; src != nil {
			c.Known, c.Actor, c.ObjectName, c.Parent = src.Schema != nil, src.Actor, src.Instance, src.Parent
			c.StandIn, c.RuledOut = src.StandIn, slices.Clone(src.RuledOut)
		}
		for _, src := range k.Inferred {
			c.InferredObjects, c.Alternatives = true, append(c.Alternatives, src.Alternatives...)
		}
		slices.Sort(c.Alternatives)
		c.Alternatives = slices.Compact(c.Alternatives)
		if c.Known {
			c.Source, c.Parent = k.Src.Schema.Source, ""
		}
		for dir := range k.Blocks {
			if m := &k.Blocks[dir]; m.Count > 0 {
				c.Direction, c.Usage, c.UnattributedBits = directions[dir], s.usage(m), unattributed[m]
				c.PeakRows = peakRows(&m.Worst)
				s.p.Classes = append(s.p.Classes, c)
			}
		}
	}
	slices.SortStableFunc(s.p.Classes, func(a, b Class) int { return cmp.Or(cmp.Compare(b.Bits, a.Bits), cmp.Compare(a.Name, b.Name)) })
}

// heldStruct returns the struct that a type is, or is an array of.
func heldStruct(t *schema.Type) *schema.Struct {
	for t != nil && t.Elem != nil {
		t = t.Elem
	}
	if t == nil {
		return nil
	}
	return t.Struct
}

// structMembers sums, by struct, the rows and fields that are its members.
type structMembers map[string][]Member

// structsOnTheWay yields st, and each struct that is flattened on the way to its
// member, with the member's name in each.
func structsOnTheWay(st *schema.Struct, name string) iter.Seq2[*schema.Struct, string] {
	return func(yield func(*schema.Struct, string) bool) {
		for st != nil && yield(st, name) {
			outer, rest, nested := strings.Cut(name, ".")
			outer, _, _ = strings.Cut(outer, "[")
			i := slices.IndexFunc(st.Members, func(member *schema.Member) bool { return member.Name == outer })
			if !nested || i < 0 {
				return
			}
			st, name = st.Members[i].Type.Struct, rest
		}
	}
}

// flattenedMember returns the struct that a row is a flattened member of, if any, and its name there.
func flattenedMember(row *sum.Row) (*schema.Struct, string) {
	_, name, flattened := strings.Cut(row.Own.Key.Name, ".")
	if !flattened || row.Whole == nil || row.Own.Src.Member == nil {
		return nil, ""
	}
	return row.Own.Src.Property.Type.Struct, name
}

// add counts m toward holder, and toward the structs on the way to it.
func (all structMembers) add(holder *schema.Struct, m Member) {
	for st, name := range structsOnTheWay(holder, m.Name) {
		list := all[st.Name]
		i := slices.IndexFunc(list, func(have Member) bool { return have.Name == name })
		if i < 0 {
			i, list = len(list), append(list, Member{Name: name, Type: m.Type, Source: m.Source})
		}
		have := &list[i]
		have.Count, have.Bits, have.JoinBits, have.MaxBits = have.Count+m.Count, have.Bits+m.Bits, have.JoinBits+m.JoinBits, max(have.MaxBits, m.MaxBits)
		all[st.Name] = list
	}
}

func (all structMembers) addBelow(holder *sum.Field) {
	for _, f := range holder.Members {
		if f.Count > 0 {
			all.add(heldStruct(holder.Src.Type), memberOf(f))
			all.addBelow(f)
		}
	}
}

func (s *summary) writeStructs() {
	all := structMembers{}
	for i, row := range s.Rows.List {
		c, src := &s.p.Costs[i], row.Own.Src
		if st, name := flattenedMember(row); st != nil {
			all.add(st, Member{
				Name: name, Type: c.Type, Source: src.Member.Source, Count: c.Count, Bits: c.Bits, JoinBits: c.JoinBits, MaxBits: c.MaxBits,
			})
		}
		all.addBelow(&row.Own)
	}
	for _, st := range s.Structs.List {
		out := Struct{Name: st.Name, Source: st.Source, Members: all[st.Name], Classes: st.Classes}
		var sizes tally.Sizes
		for dir, direction := range directions {
			if m := &st.Instances[dir]; m.Count > 0 {
				*out.Usage(direction) = s.usage(m)
				out.Count, out.Bits, out.MaxBits = out.Count+m.Count, out.Bits+m.Bits, max(out.MaxBits, m.Largest.Value)
				sizes.Merge(&m.Sizes)
			}
		}
		slices.Sort(out.Classes)
		sortMembers(out.Members)
		out.P99Bits = sizes.P99(out.MaxBits)
		if out.Count > 0 {
			s.p.Structs = append(s.p.Structs, out)
		}
	}
	slices.SortFunc(s.p.Structs, func(a, b Struct) int { return cmp.Or(cmp.Compare(b.Bits, a.Bits), cmp.Compare(a.Name, b.Name)) })
}

// declaredSizes spares each snapshot the work.
type declaredSizes struct {
	of   *schema.Schema
	list []schema.Size
}

func (s *summary) writeDeclared() {
	declared := s.setup.Schema
	if declared == nil {
		return
	}
	if s.sizes.of != declared {
		s.sizes = declaredSizes{declared, declared.Sizes()}
	}
	sent := map[string]bool{}
	for _, c := range s.p.Costs {
		sent[cmp.Or(c.Property, c.Name)] = true
	}
	for _, st := range s.p.Structs {
		sent[st.Name] = true
	}
	for _, size := range s.sizes.list {
		if !size.Stock || sent[size.Name] {
			s.p.Declared = append(s.p.Declared, size)
		}
	}
	for _, k := range declared.Classes {
		if k.Incomplete != "" {
			s.p.Incomplete = append(s.p.Incomplete, Incomplete{"class", k.Name, k.Incomplete, k.Source})
		}
	}
	for _, st := range declared.Structs {
		if st.Incomplete != "" {
			s.p.Incomplete = append(s.p.Incomplete, Incomplete{"struct", st.Name, st.Incomplete, st.Source})
		}
	}
	addLineage := func(c *schema.Class) {
		for ; c != nil && c.Parent != nil; c = c.Parent {
			sum.Put(&s.p.Parents, c.Name, c.Parent.Name)
		}
	}
	for _, c := range declared.Classes {
		if !c.Stock {
			addLineage(c)
		}
	}
	for _, c := range s.p.Classes {
		addLineage(declared.Class(cmp.Or(c.Parent, c.Name)))
	}
}
