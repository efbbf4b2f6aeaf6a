package page

import (
	"slices"

	"repprof/decode/profile"
	"repprof/internal/safetext"
	"repprof/internal/units"
	"repprof/report/internal/view"
)

// Caps for one direction. The scripts show what is past them as what is left of its holder.
const (
	maxActors     = 1000
	maxActorParts = 6000 // rows and paths, of all actors together
	maxExports    = 2000
	maxCarriers   = 8
)

// addOwners gives a lane its actors. The first lane gets the exports too, which a profile does not keep by direction.
func (b *builder) addOwners(l *lane, d profile.Direction) {
	l.Actors, l.Exports = []node{}, []node{}
	carried := map[string][]node{}
	if d == view.Directions(b.Profile)[0] {
		for i := range first(b.Exports, b.cap(maxExports)) {
			l.Exports = append(l.Exports, b.exportNode(l, i, carried))
		}
	}
	room := b.cap(maxActorParts)
	within := func(parts []node) []node {
		parts = first(parts, room)
		room -= len(parts)
		return parts
	}
	for i := range b.Actors {
		a := &b.Actors[i]
		if a.Direction != d || len(l.Actors) == b.cap(maxActors) {
			continue
		}
		n := usageNode(a.Class, "actor", &a.Usage)
		n.Colour, n.Instances, n.Opens = rankColour(len(l.Actors)), a.Instances, a.Opens
		n.Guess, n.Track = b.guessID(view.ActorGuess(a)), l.ids.of(profile.TrackActor, i)
		n.Children = overheadNodes(a.Categories, a.JoinCategories, func(key string, _ int64) int { return l.ids.of(profile.TrackActor, i, key) })
		exports := slices.IndexFunc(n.Children, func(child node) bool { return child.Words == "export" })
		if exports >= 0 {
			n.Children[exports].Children = within(carried[a.Class])
		}
		var rows []node
		for _, row := range a.Rows {
			rows = append(rows, node{Same: l.ids[keyOf(profile.TrackRow, row.Cost, nil)], Bits: row.Bits, JoinBits: row.JoinBits, Count: row.Count})
		}
		n.Children = append(n.Children, within(slices.DeleteFunc(rows, func(row node) bool { return row.Same == 0 }))...)
		l.Actors = append(l.Actors, n)
	}
	l.Unowned = b.unownedNode(l, d)
}

// unownedNode is what the listed actors leave of a direction.
func (b *builder) unownedNode(l *lane, d profile.Direction) node {
	traffic := b.Traffic(d)
	n := node{Name: profile.Unowned, Kind: "unowned", Colour: overheadColour, Bits: traffic.Categories.Sum(), JoinBits: traffic.JoinCategories.Sum()}
	for _, a := range l.Actors {
		n.Bits, n.JoinBits = n.Bits-a.Bits, n.JoinBits-a.JoinBits
	}
	if more := len(view.Actors(b.Profile, d)) - len(l.Actors); more > 0 {
		n.Name = "(no actor, and " + units.Plural(more, "smaller one") + ")"
	}
	for _, part := range overheadNodes(traffic.Unowned, profile.Categories{}, func(string, int64) int { return 0 }) {
		// A category that no actor has a share of is known over time, and at the join.
		whole := slices.IndexFunc(l.Overhead.Children, func(all node) bool { return all.Name == part.Name && all.Bits == part.Bits })
		if whole >= 0 {
			part = l.Overhead.Children[whole]
		} else {
			part.JoinBits = notMeasured
		}
		n.Children = append(n.Children, part)
	}
	return n
}

// exportNode also enters the export among the paths that each actor carried.
func (b *builder) exportNode(l *lane, index int, carried map[string][]node) node {
	e := &b.Exports[index]
	n := node{Name: safetext.Line(view.ExportName(e)), Kind: "export", Colour: rankColour(index), Track: l.ids.of(profile.TrackExport, index),
		Bits: e.Bits, JoinBits: e.JoinBits, Count: e.Count, Repeats: e.Repeats, RepeatBits: e.RepeatBits}
	if place := view.Place(b.Profile, e.FirstRepeat); place != "" {
		n.Note = safetext.Line("first repeated on " + place)
	}
	for i, carrier := range e.Actors {
		carried[carrier.Name] = append(carried[carrier.Name], node{Same: n.Track, Bits: carrier.Bits, JoinBits: notMeasured})
		part := node{Name: safetext.Line(carrier.Name), Kind: "carrier", Colour: n.Colour, Bits: carrier.Bits, JoinBits: notMeasured,
			Guess: b.guessID(b.actorGuesses[carrier.Name])}
		if carrier.Bits == e.Bits {
			part.Track, part.JoinBits = n.Track, e.JoinBits
		}
		if i < maxCarriers {
			n.Children = append(n.Children, part)
		}
	}
	return n
}
