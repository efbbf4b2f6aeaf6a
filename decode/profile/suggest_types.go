package profile

import (
	"fmt"
	"slices"
	"strings"

	"repprof/decode/profile/internal/sum"
	"repprof/replication/schema"
)

// A memberUse is all that was sent of one declared member, in whichever rows.
type memberUse struct {
	*schema.Member
	numbers
	fields []usedField
}

type usedField struct {
	cost int
	*sum.Field
}

// memberUses lists the game's members, those of the largest rows first.
func (g *suggester) memberUses(values *values) (list []*memberUse) {
	uses := map[*schema.Member]*memberUse{}
	var visit func(cost int, f *sum.Field)
	visit = func(cost int, f *sum.Field) {
		if m := f.Src.Member; m != nil && f.Src.Type != nil {
			if uses[m] == nil {
				uses[m] = &memberUse{Member: m}
				list = append(list, uses[m])
			}
			n := values.fields.Get(f.Key)
			uses[m].merge(&n)
			uses[m].fields = append(uses[m].fields, usedField{cost, f})
		}
		for _, member := range f.Members {
			visit(cost, member)
		}
	}
	for cost, row := range g.Rows.List {
		if row.Game && row.Own.Src != nil {
			visit(cost, &row.Own)
		}
	}
	return list
}

// narrowest returns the smallest integer type that holds the numbers.
func (n *numbers) narrowest() (name string, width int) {
	for width = 8; width < n.needed(); {
		width *= 2
	}
	if n.negative {
		return fmt.Sprint("int", width), width
	}
	return fmt.Sprint("uint", width), width
}

// A retyping gives some members of one declarer smaller types.
type retyping struct {
	declarer
	types map[*schema.Member]string
	takes []rowBits
}

type rowBits struct {
	cost int
	bits float64
}

func (g *suggester) narrowerTypes() {
	values := having[*values](g.evidence)[0]
	var narrower, quantized []*retyping
	for _, use := range g.memberUses(values) {
		name, width := use.narrowest()
		for _, f := range use.fields {
			if v := g.sample.vectors.Get(f.Key); v.saved > 0 {
				g.retype(&quantized, use.Member, fmt.Sprint("Vector_NetQuantize", vectorScale), rowBits{f.cost, float64(f.Bits) * float64(v.saved) / float64(v.bits)})
			} else if use.count >= leastValues && !use.wide && width < use.width {
				g.retype(&narrower, use.Member, name, rowBits{f.cost, float64(values.fields.Get(f.Key).count * int64(use.width-width))})
			}
		}
	}
	for _, r := range narrower {
		g.draftRetyping(r, "narrower-type", "Use a narrower type for %s.", "Every recorded value fits, but check the largest that the design allows.")
	}
	for _, r := range quantized {
		g.draftRetyping(r, "quantized-vector", "Send %s quantized.", "Clients get each component to two decimal places.")
	}
}

func (g *suggester) retype(list *[]*retyping, m *schema.Member, name string, saved rowBits) {
	d := g.declarerOf(m)
	if !d.editable() || m.Type.Kind == schema.List {
		return
	}
	i := slices.IndexFunc(*list, func(r *retyping) bool { return r.declarer == d })
	if i < 0 {
		i, *list = len(*list), append(*list, &retyping{declarer: d, types: map[*schema.Member]string{}})
	}
	r := (*list)[i]
	r.types[m], r.takes = name, append(r.takes, saved)
}

func (d declarer) members() []*schema.Member {
	switch {
	case d.st != nil:
		return d.st.Members
	case d.rpc != nil:
		return d.rpc.Params
	}
	return d.class.Properties
}

func (g *suggester) draftRetyping(r *retyping, id, action, tradeoff string) {
	s := g.about(id, r.takes[0].cost)
	var names, entries, code []string
	for _, m := range r.members() {
		name := r.types[m]
		if name == "" {
			continue
		}
		cpp := strings.Replace(name, "Vector", "FVector", 1)
		if m.Type.Kind == schema.Array {
			name, cpp = "array<"+name+">", "TArray<"+cpp+">"
		}
		if len(names) == 0 && m.Source != "" {
			s.Source = m.Source
		}
		names, entries, code = append(names, m.Name), append(entries, memberChange(m, "type", name)), append(code, cpp+" "+m.Name)
	}
	s.Action, s.Tradeoff, s.Change = fmt.Sprintf(action, strings.Join(names, ", ")), tradeoff, r.change(entries...)
	s.Code = strings.Join(code, "; ") + ";"
	if r.st != nil {
		s.Code += " // in F" + r.st.Name
	}
	for _, saved := range r.takes {
		s.Direction = g.p.Costs[saved.cost].Direction
		s.Subject = g.p.Costs[saved.cost].Subject()
		g.take(g.draft(s), saved.cost, saved.bits)
	}
}
