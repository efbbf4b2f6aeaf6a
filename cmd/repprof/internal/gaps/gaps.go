// Package gaps finds what a schema fails to explain in a capture, and drafts the
// entries that it lacks.
package gaps

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/replication/schema"
)

// A Survey is a span.Sink that gathers the gaps.
type Survey struct {
	From, Until time.Duration

	classes   map[*span.Class]*gap
	values    map[valueKey]*value
	estimated int64
	data      int64 // bits in rows, unattributed ones included
	isIris    bool
}

// A gap is what is known of one class's unexplained bits.
type gap struct {
	class   *span.Class
	in      *schema.Schema
	bits    int64
	lost    int64
	reasons map[string]int64

	mismatch      *span.Event
	mismatchFrame int64

	// These are for drafting an unknown class.
	handle, fields int // the highest unknown handle, and the least number of fields
	unreadFields   bool
	movement       *schema.Movement
}

// Packet implements span.Sink.
func (s *Survey) Packet(p *span.Packet) {
	if p.Time < s.From || s.Until > 0 && p.Time > s.Until {
		return
	}
	if p.Conn.Iris != "" {
		s.isIris = true
		return
	}
	for _, sp := range p.Spans[p.Loose.From:p.Loose.To] {
		s.add(p, nil, sp)
	}
	for i := range p.Blocks {
		b := &p.Blocks[i]
		for _, sp := range p.Spans[b.Spans.From:b.Spans.To] {
			if sp.Kind == span.Top {
				s.add(p, b, sp)
			}
		}
	}
	for _, e := range p.Events {
		if e.Kind == span.Mismatch {
			if g := s.gap(p, e.Object.Class); g.mismatch == nil {
				g.mismatch, g.mismatchFrame = new(e), p.Frame
			}
		}
	}
}

func (s *Survey) gap(p *span.Packet, class *span.Class) *gap {
	if s.classes == nil {
		s.classes = map[*span.Class]*gap{}
	}
	if s.classes[class] == nil {
		s.classes[class] = &gap{class: class, in: p.Conn.Schema, reasons: map[string]int64{}}
	}
	return s.classes[class]
}

func (s *Survey) add(p *span.Packet, b *span.Block, sp span.Span) {
	g, row := s.gap(p, sp.Row.Class), sp.Row
	g.bits, s.data = g.bits+int64(sp.Bits), s.data+int64(sp.Bits)
	if row.Estimated {
		s.estimated += int64(sp.Bits)
	}
	if row.Opaque {
		s.addValue(p, sp)
	}
	if row.Kind != span.Unattributed {
		if row.Type != nil && row.Type.Kind == schema.RepMovement {
			g.movement = &row.Movement
		}
		return
	}
	g.lost += int64(sp.Bits)
	g.reasons[row.Name] += int64(sp.Bits)
	switch {
	case row.Name == span.ReasonUnknownField:
		g.fields = max(g.fields, int(sp.Value))
	case row.Name == span.ReasonUnknownClass && !b.HasProperties:
		g.unreadFields = true
	case row.Name == span.ReasonUnknownClass || row.Name == span.ReasonUnknownHandle:
		var r bitio.Reader
		if r.Reset(p.Data, int(sp.Start), int(sp.Start+sp.Bits)); sp.Start == b.Start {
			r.Advance(1) // the checksum bit
		}
		g.handle = max(g.handle, int(min(r.Packed(), maxDraftHandles)))
	}
}

// sorted returns the gaps that keep passes, those that lose most first.
func (s *Survey) sorted(keep func(*gap) bool) []*gap {
	gaps := slices.DeleteFunc(slices.Collect(maps.Values(s.classes)), func(g *gap) bool { return !keep(g) })
	slices.SortFunc(gaps, func(a, b *gap) int {
		return cmp.Or(cmp.Compare(b.lost, a.lost), cmp.Compare(b.bits, a.bits), cmp.Compare(a.class.Name, b.class.Name), cmp.Compare(a.class.ID, b.class.ID))
	})
	return gaps
}

// unknown reports whether the class has a name that a schema could declare, and none does.
func (g *gap) unknown() bool {
	return g.class.Schema == nil && !g.class.Inferred && g.class.Name != span.NoClass && g.reasons[span.ReasonNotOpened] == 0 && g.bits > g.reasons[span.ReasonUnfinished]
}

// fitting lists every class that explains an unknown one best. It is empty if Actor or
// ActorComponent does, since then nothing has told one class from another.
func (g *gap) fitting() (names []string) {
	if g.class.Inferred {
		return g.class.Alternatives
	}
	if slices.Contains(g.class.Alternatives, "Actor") || slices.Contains(g.class.Alternatives, "ActorComponent") {
		return nil
	}
	for _, c := range g.in.Classes {
		// A child that adds nothing reads as its parent does.
		like := c
		for !slices.Contains(g.class.Alternatives, like.Name) && like.Parent != nil && len(like.Parent.Fields) == len(c.Fields) && like.Parent.Movement == c.Movement {
			like = like.Parent
		}
		if slices.Contains(g.class.Alternatives, like.Name) {
			names = append(names, c.Name)
		}
	}
	slices.Sort(names)
	return names
}

// doubt says why the class that an unknown one is read as may not be its parent, or is "".
func (g *gap) doubt() string {
	fitting, parent := g.fitting(), g.in.Class(g.class.Parent)
	switch declared := g.in.Class(g.class.Name); {
	case declared != nil && declared.UnknownAncestor != "":
		return "derives from " + declared.UnknownAncestor + ", which is not in the schema: import the plugin that has it"
	case len(fitting) > 0 && !slices.Contains(fitting, g.class.Parent):
		return "could be " + either(fitting)
	case parent != nil && slices.ContainsFunc(g.class.RuledOut, parent.Is):
		return "reads best as " + parent.Name + ", but some of its blocks contradict that"
	}
	return ""
}

// either returns "A, B or C".
func either(names []string) string {
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " or " + names[last]
}

// reason returns what cost the class most bits.
func (g *gap) reason() string {
	return slices.MaxFunc(slices.Sorted(maps.Keys(g.reasons)), func(a, b string) int { return cmp.Compare(g.reasons[a], g.reasons[b]) })
}
