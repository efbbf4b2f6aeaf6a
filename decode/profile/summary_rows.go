package profile

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"repprof/decode/profile/internal/tally"
	"repprof/decode/span"
	"repprof/replication/schema"
)

// maxSeries is how many of the largest rows have a Series.
const maxSeries = 200

// used lists the sides that were sent, most bits first.
func used(lines []*line) []sideRef {
	var list []sideRef
	for _, l := range lines {
		for dir := range l.sides {
			if l.sides[dir].count > 0 {
				list = append(list, sideRef{l, span.Direction(dir)})
			}
		}
	}
	slices.SortFunc(list, func(x, y sideRef) int {
		a, b := x.line, y.line
		return cmp.Or(cmp.Compare(b.sides[y.dir].bits, a.sides[x.dir].bits), cmp.Compare(a.class.name, b.class.name),
			cmp.Compare(a.name, b.name), cmp.Compare(a.kind, b.kind), cmp.Compare(x.dir, y.dir))
	})
	return list
}

func (s *summary) writeCosts() {
	s.lineOrder, s.costs = used(s.lines.list), map[*side]int{}
	type whole struct {
		valueBits int64
		inferred  bool
	}
	wholes := map[sideRef]whole{}
	for i, ref := range s.lineOrder {
		l, side := ref.line, &ref.line.sides[ref.dir]
		s.costs[side] = i
		c := s.cost(ref)
		c.ValueBits, c.Inferred, c.ReliableCount = side.bits-side.headBits, side.inferred, side.reliableCalls
		c.Members = members(l.own.children, ref.dir)
		if l.row != nil {
			c.Type, c.Source = describeRow(l.row)
		}
		if l.group != nil {
			w := wholes[sideRef{l.group, ref.dir}]
			c.Property, wholes[sideRef{l.group, ref.dir}] = l.group.name, whole{w.valueBits + c.ValueBits, w.inferred || c.Inferred}
		}
		if l.kind == span.FastArray && side.clues != nil {
			c.FastArray = s.fastArray(&side.clues.fastArray, c.Bits)
		}
		s.p.Costs = append(s.p.Costs, c)
	}
	for _, ref := range used(s.groups.list) {
		c, property := s.cost(ref), ref.line.row.Property
		c.ValueBits, c.Inferred, c.Type, c.Source = wholes[ref].valueBits, wholes[ref].inferred, property.Type.Name, property.Source
		s.p.Properties = append(s.p.Properties, c)
	}
}

func (s *summary) cost(ref sideRef) Cost {
	l := ref.line
	c := Cost{
		Key:   Key{Kind(l.kind.String()), l.class.name, l.name, directions[ref.dir]},
		Usage: s.usage(&l.sides[ref.dir].meter, ref.dir), Instances: s.instances(l.class),
	}
	if l.row != nil && l.row.Property != nil {
		c.Condition = l.row.Property.Condition
	}
	if l.row != nil && l.row.RPC != nil {
		c.To = [...]string{schema.ToServer: "server", schema.ToClient: "client", schema.ToMulticast: "multicast"}[l.row.RPC.To]
	}
	return c
}

// instances is rounded, since no more of it means anything.
func (s *summary) instances(k *class) float64 {
	const steps = 1e4
	if k.id >= len(s.ledger.objectTime) {
		return 0
	}
	return float64(int64(steps*ratio(s.ledger.objectTime[k.id].Seconds(), s.ledger.connected.Seconds())+0.5)) / steps
}

func describeRow(row *span.Row) (typeName, source string) {
	if row.Type != nil {
		typeName = row.Type.Name
	}
	if row.RPC != nil {
		source = row.RPC.Source
	}
	for _, m := range []*schema.Member{row.Property, row.Member} {
		if m != nil {
			source = cmp.Or(source, m.Source)
		}
	}
	return typeName, source
}

// fastArray describes a row of that many bits.
func (s *summary) fastArray(a *fastArray, bits int64) *FastArray {
	whole := a.wholeBits
	if a.headerBits+a.deleteBits+a.itemBits < bits {
		whole = 0
	}
	return &FastArray{
		Adds: a.adds, Changes: a.changes - a.adds, Deletes: a.deletes,
		HeaderBits: a.headerBits, DeleteBits: a.deleteBits, ItemBits: a.itemBits, WholeBits: whole,
		MaxItems: a.maxItems, MaxChanges: s.figure(a.maxChanges), MaxDeletes: s.figure(a.maxDeletes),
	}
}

func members(fields []*field, dir span.Direction) []Member {
	var list []Member
	for _, f := range fields {
		if sums := &f.sums[dir]; sums.count > 0 {
			m := Member{Name: f.name, Count: sums.count, Bits: sums.bits, JoinBits: sums.joinBits, MaxBits: sums.maxBits, Members: members(f.children, dir)}
			m.Type, m.Source = describeRow(f.row)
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
	unattributed, mismatched := map[*meter]int64{}, map[*class]int64{}
	for _, ref := range s.lineOrder {
		if l := ref.line; l.kind == span.Unattributed {
			unattributed[&l.class.sides[ref.dir]] += l.sides[ref.dir].bits
			if l.name == span.ReasonMismatch {
				mismatched[l.class] += l.sides[ref.dir].bits
			}
		}
	}
	for _, k := range s.classes.list {
		c := Class{Name: k.name, Instances: s.instances(k)}
		var declared *schema.Class
		if src := k.src; src != nil {
			declared, c.Actor, c.ObjectName = src.Schema, src.Actor, src.Instance
			if c.Known = declared != nil; c.Known {
				c.Source = declared.Source
			} else {
				c.Parent = src.Parent
			}
		}
		for dir := range k.sides {
			if m := &k.sides[dir]; m.count > 0 {
				c.Direction, c.Usage, c.UnattributedBits = directions[dir], s.usage(m, span.Direction(dir)), unattributed[m]
				s.p.Classes = append(s.p.Classes, c)
			}
		}
		if m := s.mismatches[k]; m != nil {
			s.p.Mismatches = append(s.p.Mismatches, Mismatch{
				Class: k.name, Blocks: m.blocks, Bits: mismatched[k], First: s.place(m.first.spot),
				Handle: m.handle, Detail: m.detail, Source: c.Source, Structs: structsOf(declared),
			})
		}
	}
	slices.SortStableFunc(s.p.Classes, func(a, b Class) int { return cmp.Or(cmp.Compare(b.Bits, a.Bits), cmp.Compare(a.Name, b.Name)) })
	slices.SortStableFunc(s.p.Mismatches, func(a, b Mismatch) int { return cmp.Compare(b.Bits, a.Bits) })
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

func structsOf(c *schema.Class) []string {
	seen := map[string]bool{}
	var visit func([]*schema.Member)
	visit = func(list []*schema.Member) {
		for _, m := range list {
			if st := heldStruct(m.Type); st != nil && !seen[st.Name] {
				seen[st.Name] = true
				visit(st.Members)
			}
		}
	}
	for ; c != nil; c = c.Parent {
		visit(c.Properties)
		for _, rpc := range c.RPCs {
			visit(rpc.Params)
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

// structMembers sums, by struct, the rows and fields that are its members.
type structMembers map[string][]Member

// add counts m toward st, and toward each struct that is flattened on the way to it.
func (all structMembers) add(st *schema.Struct, m Member) {
	for st != nil {
		list := all[st.Name]
		i := slices.IndexFunc(list, func(have Member) bool { return have.Name == m.Name })
		if i < 0 {
			i, list = len(list), append(list, Member{Name: m.Name, Type: m.Type, Source: m.Source})
		}
		sum := &list[i]
		sum.Count, sum.Bits, sum.JoinBits, sum.MaxBits = sum.Count+m.Count, sum.Bits+m.Bits, sum.JoinBits+m.JoinBits, max(sum.MaxBits, m.MaxBits)
		all[st.Name] = list

		outer, rest, nested := strings.Cut(m.Name, ".")
		outer, _, _ = strings.Cut(outer, "[")
		i = slices.IndexFunc(st.Members, func(member *schema.Member) bool { return member.Name == outer })
		if !nested || i < 0 {
			return
		}
		st, m.Name = st.Members[i].Type.Struct, rest
	}
}

func (all structMembers) addBelow(f *field, dir span.Direction) {
	for _, child := range f.children {
		if sums := &child.sums[dir]; sums.count > 0 {
			m := Member{Name: child.name, Count: sums.count, Bits: sums.bits, JoinBits: sums.joinBits, MaxBits: sums.maxBits}
			m.Type, m.Source = describeRow(child.row)
			all.add(heldStruct(f.row.Type), m)
			all.addBelow(child, dir)
		}
	}
}

func (s *summary) writeStructs() {
	all := structMembers{}
	for i, ref := range s.lineOrder {
		l, c := ref.line, &s.p.Costs[i]
		if _, name, flattened := strings.Cut(l.name, "."); flattened && l.group != nil && l.row.Member != nil {
			all.add(l.row.Property.Type.Struct, Member{
				Name: name, Type: c.Type, Source: l.row.Member.Source, Count: c.Count, Bits: c.Bits, JoinBits: c.JoinBits, MaxBits: c.MaxBits,
			})
		}
		all.addBelow(&l.own, ref.dir)
	}
	for _, st := range s.structures.list {
		out := Struct{Name: st.name, Source: st.source, Members: all[st.name]}
		var sizes tally.Sizes
		for dir, direction := range directions {
			if m := &st.sides[dir]; m.count > 0 {
				*out.Usage(direction) = s.usage(m, span.Direction(dir))
				out.Count, out.Bits, out.MaxBits = out.Count+m.count, out.Bits+m.bits, max(out.MaxBits, m.maxBits)
				sizes.Merge(&m.sizes)
			}
		}
		for _, k := range st.classes {
			out.Classes = append(out.Classes, k.name)
		}
		slices.Sort(out.Classes)
		sortMembers(out.Members)
		if out.P99Bits = sizes.P99(out.MaxBits); out.Count > 0 {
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

func (s *summary) writeDeclared(declared *schema.Schema) {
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
	addLineage := func(c *schema.Class) {
		for ; c != nil && c.Parent != nil; c = c.Parent {
			put(&s.p.Parents, c.Name, c.Parent.Name)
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
