package content

import (
	"slices"
	"strings"

	"repprof/decode/internal/catalog"
	"repprof/decode/span"
	"repprof/replication/schema"
)

// telling is the strength that chance does not explain.
const telling = 2

// A verdict is what the classes that fit an object agree on.
type verdict struct {
	// class is the one that all of them are or derive from. It is nil if they agree
	// on names that no common parent has.
	class *schema.Class
	catalog.Reading
	// as is the fit of the class in Reading.
	as fit
	// alternatives has every other class that declares all that was sent.
	alternatives []string
	// final is set if more blocks could only tell a parent from its children.
	final bool
}

// judge returns nil if nothing can be named. With trusting, the object's class is
// taken to be in the schema, so one that fits needs no more proof.
func (p *pool) judge(fits []fit, trusting bool) *verdict {
	// Against a class that reads every block to its end, one that needs a child has only luck.
	exact := slices.ContainsFunc(fits, func(f fit) bool { return !f.open && !f.stopped })
	best, needed := 0, telling
	for _, f := range fits {
		if !f.open || !exact {
			best = max(best, f.strength())
		}
	}
	// A class may show less without being less likely: by a value of unknown size, or by being a component.
	chosen := keep(fits, func(f fit) bool {
		return !f.open && (f.strength() == best || (f.stopped || !p.actor) && f.strength() > best-telling)
	})
	if len(chosen) == 0 {
		chosen, needed = keep(fits, func(f fit) bool { return f.strength() == best }), telling+1
	} else if trusting && slices.ContainsFunc(chosen, p.isExpected) {
		chosen, needed = p.withoutUnlikely(chosen), 0
	}
	if usual := keep(chosen, func(f fit) bool { return !f.odd }); len(usual) > 0 {
		chosen = usual
	}
	if best < needed {
		chosen = keep(fits, func(f fit) bool { return p.actor && p.classes[f.class].Class == p.root })
	}
	if len(chosen) == 0 {
		return nil
	}
	v := p.agreement(p.likeliest(chosen))
	if v == nil {
		return nil
	}
	v.final = best >= 2*telling && !v.Open
	for _, f := range fits {
		if c := p.classes[f.class].Class; !f.open && c != v.class {
			v.alternatives = append(v.alternatives, c.Name)
		}
	}
	return v
}

// inEveryGame are the actors that a game has whether or not it derives its own from them.
var inEveryGame = []string{"PlayerState", "PlayerController", "GameStateBase", "WorldSettings"}

// isExpected reports whether the game is known to have a class. The engine has many more, and one fits by chance.
func (p *pool) isExpected(f fit) bool {
	c := p.classes[f.class]
	return !c.Stock || !f.stopped && slices.ContainsFunc(inEveryGame, c.Is)
}

// withoutUnlikely drops those of the engine's classes that fit only as any might, where one
// of the game's fits exactly: by a value that was not checked, or as a pawn that never moves.
func (p *pool) withoutUnlikely(fits []fit) []fit {
	if !slices.ContainsFunc(fits, func(f fit) bool { return !f.stopped && f.strength() > 0 && !p.classes[f.class].Stock }) {
		return fits
	}
	return keep(fits, func(f fit) bool {
		c := p.classes[f.class]
		return !c.Stock || !f.stopped && (!p.actor || f.marks&rootMark != 0 || slices.ContainsFunc(inEveryGame, c.Is))
	})
}

func keep(fits []fit, passes func(fit) bool) []fit {
	return slices.DeleteFunc(slices.Clone(fits), func(f fit) bool { return !passes(f) })
}

func (p *pool) ancestorOf(fits []fit) *schema.Class {
	ancestor := p.classes[fits[0].class].Class
	for _, f := range fits[1:] {
		ancestor = commonAncestor(ancestor, p.classes[f.class].Class)
	}
	return ancestor
}

// likeliest drops the classes that games only derive from: one of the engine's where the
// game has its own, and a native class that has a single Blueprint.
func (p *pool) likeliest(fits []fit) []fit {
	ancestor := p.ancestorOf(fits)
	if ancestor == nil || ancestor == p.root || fits[0].open {
		return fits
	}
	if games := keep(fits, func(f fit) bool { return !p.classes[f.class].Stock }); len(games) > 0 {
		fits = games
	}
	blueprints := keep(fits, func(f fit) bool { return strings.HasSuffix(p.classes[f.class].Name, "_C") })
	if len(blueprints) != 1 {
		return fits
	}
	blueprint := p.classes[blueprints[0].class]
	if slices.ContainsFunc(fits, func(f fit) bool { return !blueprint.Is(p.classes[f.class].Name) }) {
		return fits
	}
	return blueprints
}

func (p *pool) agreement(fits []fit) *verdict {
	first := p.classes[fits[0].class].Class
	v := &verdict{class: p.ancestorOf(fits), as: fits[0]}
	v.Reading = catalog.Reading{Class: first, Handles: len(first.Handles), Fields: len(first.Fields), Turned: fits[0].turned}
	sent := fits[0]
	for _, f := range fits {
		c := p.classes[f.class]
		v.Handles = commonPrefix(first.Handles[:v.Handles], c.Handles, func(a, b schema.Handle) bool { return a.Name == b.Name && a.Type.Name == b.Type.Name })
		v.Fields = commonPrefix(first.Fields[:v.Fields], c.Fields, sameField)
		// A game's child of one of the engine's classes is often missing from a schema.
		v.Open = v.Open || f.open || c.Stock || len(c.Fields) != len(first.Fields)
		sent = sent.and(f)
	}
	var inherited schema.Class
	if v.class != nil {
		inherited = *v.class
	}
	handles, fields := len(inherited.Handles), len(inherited.Fields)
	switch {
	case v.Handles > handles && int(sent.handles) > handles, v.Fields > fields && int(sent.fields) > fields:
		v.class = nil
	case v.class == nil, v.class == p.root && sent.marks&rootMark == 0:
		return nil
	default:
		v.Handles, v.Fields = handles, fields
	}
	if sent.misread {
		v.Fields = 0
	}
	v.Open = v.Open || v.Handles < len(first.Handles) || v.Fields < len(first.Fields)
	return v
}

func commonPrefix[T any](a, b []T, same func(a, b T) bool) (n int) {
	for n < min(len(a), len(b)) && same(a[n], b[n]) {
		n++
	}
	return n
}

func sameField(a, b schema.Field) bool {
	sameMember := func(a, b *schema.Member) bool { return a.Name == b.Name && a.Type.Name == b.Type.Name }
	switch {
	case a.RPC != nil && b.RPC != nil:
		return a.RPC.Name == b.RPC.Name && slices.EqualFunc(a.RPC.Params, b.RPC.Params, sameMember)
	case a.Property != nil && b.Property != nil:
		return sameMember(a.Property, b.Property)
	}
	return false
}

// inferredLayout returns the layout of a class that came from a verdict.
func (d *Decoder) inferredLayout(e *catalog.Entry) *layout {
	as := e.Reading
	class := as.Class
	if as.Open {
		agreed := *class
		agreed.Handles, agreed.Fields = class.Handles[:as.Handles], class.Fields[:as.Fields]
		class = &agreed
	}
	l := newLayout(e.In, class, &e.Class, d)
	l.inferred, l.extensible, l.likelyFields = true, as.Open, len(as.Class.Fields)
	l.format.Movement.ShortRotation = class.Movement.ShortRotation != as.Turned
	return l
}

// classOf returns what an object's rows go under by a verdict.
func (d *Decoder) classOf(u *unnamed, v *verdict) *span.Class {
	class := d.catalog.Inferred(u.pool.in, v.class, u.standIn.Name, v.Reading, u.pool.actor)
	for _, name := range v.alternatives {
		i, listed := slices.BinarySearch(class.Alternatives, name)
		if !listed {
			class.Alternatives = slices.Insert(class.Alternatives, i, name)
		}
	}
	return class
}
