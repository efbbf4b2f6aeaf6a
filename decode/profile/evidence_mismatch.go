package profile

import (
	"cmp"
	"maps"
	"slices"

	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
	"repprof/replication/schema"
)

func init() { register[mismatches]() }

// mismatches counts the blocks that contradict the schema, by class.
type mismatches struct{ classes map[string]mismatch }

type mismatch struct {
	blocks int64
	// These describe the first.
	first  proof
	handle int64
	detail string
}

func (e *mismatches) ObserveEvent(b *builder, event *span.Event) {
	if event.Kind != span.Mismatch || event.Object == nil || !b.Counted {
		return
	}
	name := b.ClassOf(event.Object.Class).Name
	m := e.classes[name]
	if m.blocks == 0 || b.Before(&m.first.Position) {
		m.first, m.handle, m.detail = b.prove(), min(max(event.Value, 0), maxNumber), sum.Tidy(event.Text)
	}
	m.blocks++
	sum.Put(&e.classes, name, m)
}

func (e *mismatches) Merge(other *mismatches, _ *builder) {
	for name, m := range other.classes {
		had := e.classes[name]
		blocks := had.blocks + m.blocks
		if had.blocks > 0 && had.first.Before(&m.first.Position) {
			m = had
		}
		m.blocks = blocks
		sum.Put(&e.classes, name, m)
	}
}

func (e *mismatches) Write(s *summary) {
	for name, m := range e.classes {
		out := Mismatch{Class: name, Blocks: m.blocks, First: s.place(m.first.Position), Handle: m.handle, Detail: m.detail}
		for dir := range directions {
			if row := s.Rows.Find(sum.Key{Kind: span.Unattributed, Dir: span.Direction(dir), Class: name, Name: span.ReasonMismatch}); row != nil {
				out.Bits += row.Bits
			}
		}
		if k := s.Classes.Find(name); k != nil && k.Src != nil && k.Src.Schema != nil {
			out.Source, out.Structs = k.Src.Schema.Source, structsOf(k.Src.Schema)
		}
		s.p.Mismatches = append(s.p.Mismatches, out)
	}
	slices.SortFunc(s.p.Mismatches, func(a, b Mismatch) int { return cmp.Or(cmp.Compare(b.Bits, a.Bits), cmp.Compare(a.Class, b.Class)) })
	for _, m := range s.p.Mismatches {
		s.offer(rankMismatches, m.Class, e.classes[m.Class].first)
	}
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
