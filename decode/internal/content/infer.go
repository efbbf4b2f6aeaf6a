package content

import (
	"slices"
	"strings"

	"repprof/decode/span"
	"repprof/replication/schema"
)

// A candidate is a known class that an unknown one may derive from.
type candidate struct {
	*layout
	// root is Actor, or ActorComponent: what so many classes derive from that
	// its properties tell nothing about which one this is.
	root *schema.Class
	// turned is the class with the other size of rotation, which a child may choose. It is nil for a sub-object.
	turned *layout
}

// A tally is the evidence for one candidate as the parent of one class.
type tally struct {
	score int // in bits
	// hinted is set if the class is named after the candidate.
	hinted bool
	// seen is a property or RPC that fitted, and is not the root's.
	seen *span.Row
	// telling is set once more has fitted than chance would explain: any class's
	// first property of its own has handle 16, and often the same size.
	telling bool
	// against and allowed count the blocks that go beyond the root, by whether they contradict it.
	against, allowed int
}

// The weights of evidence, in bits.
const (
	exactEndBonus = 16
	nameBonus     = 32
	// A contradiction also costs the size of its block.
	contradictionCost = 64
	// A class that is out of the running by this much is no longer tried.
	hopeless = 1 << 14
	// commonHandles is how many handles after the root's most subclasses have.
	commonHandles = 8
)

// An inference weighs the candidates for one unknown class.
type inference struct {
	candidates []candidate
	tallies    []tally
	best       int // the highest score
}

// trialRows makes rows that no sink will see.
type trialRows struct{}

func (trialRows) row(r span.Row) *span.Row           { return &r }
func (trialRows) structRow(*schema.Struct) *span.Row { return &trialRow }

var trialRow = span.Row{Kind: span.Unattributed}

func trialUnattributed(*span.Class, string) *span.Row { return &trialRow }

// candidatesIn lists the classes that read differently from their parents.
func candidatesIn(in *schema.Schema, actor bool) (list []candidate) {
	for _, class := range in.Classes {
		parent, isActor := class.Parent, class.Is("Actor")
		if isActor != actor || len(class.Fields) == 0 || parent != nil && len(parent.Fields) == len(class.Fields) && parent.Movement == class.Movement {
			continue
		}
		c := candidate{newLayout(in, class, nil, trialRows{}), in.Class("ActorComponent"), nil}
		if c.inferred, c.extensible = true, true; actor {
			c.root, c.turned = in.Class("Actor"), newLayout(in, class, nil, trialRows{})
			c.turned.inferred, c.turned.extensible, c.turned.format.Movement.ShortRotation = true, true, !class.Movement.ShortRotation
		}
		list = append(list, c)
		// The size of a rotation is a setting that any Blueprint can change.
		if actor && class.Stock && (class == c.root || class.Name == "Pawn" || class.Name == "Character") {
			c.layout, c.turned = c.turned, c.layout
			list = append(list, c)
		}
	}
	return list
}

func newInference(name string, candidates []candidate) *inference {
	f := &inference{candidates: candidates, tallies: make([]tally, len(candidates))}
	name = strings.ToLower(strings.TrimSuffix(name, "_C"))
	for i, c := range candidates {
		if strings.HasSuffix(name, strings.TrimSuffix(strings.ToLower(c.class.Name), "base")) {
			f.tallies[i] = tally{hinted: true}
		}
	}
	return f
}

// weigh reads a block as each candidate would, with a reader kept for trials.
func (f *inference) weigh(d *reader, s *sample) {
	best := 0
	for i, c := range f.candidates {
		t := &f.tallies[i]
		if t.score < f.best-hopeless && t.score < 0 {
			continue
		}
		d.spans, d.dir = d.spans[:0], s.dir
		o := d.block(c.layout, s.data, &s.block)
		if o == contradicted {
			t.score -= int(s.block.Bits) + contradictionCost
		} else {
			t.credit(c, d, o)
		}
		t.testify(c, d, s, o)
		best = max(best, t.score)
	}
	f.best = best
}

func (t *tally) credit(c candidate, d *reader, o outcome) {
	bits := 0
	var last *span.Span
	confirm := func() {
		bits += int(last.Bits)
		if !t.telling && d.unproven == 0 && !c.inRoot(last.Row) {
			t.telling = t.seen != nil && t.seen != last.Row || c.uncommon(last.Row)
			t.seen = last.Row
		}
	}
	// Only a known handle after a value, or the block's end, confirms its size.
	for i := range d.spans {
		if s := &d.spans[i]; s.Kind == span.Top && s.Row.Kind != span.Unattributed {
			if last != nil {
				confirm()
			}
			last = s
		}
	}
	switch {
	case last == nil:
	case o == complete:
		confirm()
		bits += exactEndBonus
	case bits > 0 || c.uncommon(last.Row):
		bits += int(last.Bits) / 2
	}
	t.score += max(bits-d.unproven, 0)
}

func (c candidate) inRoot(row *span.Row) bool {
	return c.root != nil && row.Property != nil && slices.Contains(c.root.Properties, row.Property)
}

// uncommon reports whether a row lies beyond the handles that most classes use.
func (c candidate) uncommon(row *span.Row) bool {
	common := commonHandles
	if c.root != nil {
		common += len(c.root.Handles)
	}
	return row.Kind != span.Property || !slices.ContainsFunc(c.class.Handles[:min(common, len(c.class.Handles))],
		func(h schema.Handle) bool { return h.Path[0].Member == row.Property })
}

// verdict returns the class that explains most, and whether its rotation is the
// short one. On a tie it is the nearest ancestor of all that tie, which may be nil.
// It also returns the names of all that explain that much.
func (f *inference) verdict() (best parent, fitting []string) {
	highest := 0
	var tied []*schema.Class
	for i, c := range f.candidates {
		t := &f.tallies[i]
		score := t.score
		if t.hinted {
			score += nameBonus
		} else if c.class.Stock && c.class != c.root && !t.telling {
			continue
		}
		// Whatever else an actor is, it is an Actor.
		if c.class == c.root && c.class.Name == "Actor" {
			score = max(score, 1)
		}
		switch {
		case score > highest:
			highest, best, tied = score, parent{c.class, c.format.Movement.ShortRotation}, append(tied[:0], c.class)
		case score == highest && len(tied) > 0:
			best.class, tied = commonAncestor(best.class, c.class), append(tied, c.class)
		}
	}
	for _, c := range tied {
		fitting = append(fitting, c.Name)
	}
	slices.Sort(fitting)
	return best, slices.Compact(fitting)
}

func commonAncestor(a, b *schema.Class) *schema.Class {
	for a != nil && !b.Is(a.Name) {
		a = a.Parent
	}
	return a
}
