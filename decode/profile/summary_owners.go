package profile

import (
	"cmp"
	"slices"

	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
)

// How many of the largest actors and exports have a Series.
const (
	maxActorSeries  = 64
	maxExportSeries = 32
)

func (s *summary) writeActors() {
	type owned struct {
		*sum.Actor
		out       Actor
		all, join categorySums
	}
	var list []*owned
	byActor := map[*sum.Actor]*owned{}
	for _, k := range s.Classes.List {
		for dir := range k.Actor {
			a := &k.Actor[dir]
			o := &owned{Actor: a, out: Actor{Class: k.Name, Direction: directions[dir], Instances: s.instances(k), Opens: a.Opens}}
			o.out.Inferred = k.Src != nil && k.Src.StandIn || len(k.Inferred) > 0
			o.all, o.join = overheadSums(&a.Overhead)
			list, byActor[a] = append(list, o), o
		}
	}
	for cost, row := range s.Rows.List {
		for owner, part := range row.Owners {
			if key := row.Own.Key; owner != nil {
				o := byActor[&owner.Actor[key.Dir]]
				o.all[key.Kind] += part.Bits
				o.join[key.Kind] += part.JoinBits
				o.out.Rows = append(o.out.Rows, ActorRow{cost, part.Count, part.Bits, part.JoinBits})
			}
		}
	}
	list = slices.DeleteFunc(list, func(o *owned) bool { return o.all == categorySums{} })
	for _, o := range list {
		o.out.Usage, o.out.Categories, o.out.JoinCategories = s.usage(&o.Meter), o.all.export(), o.join.export()
		o.out.Bits, o.out.JoinBits = o.out.Categories.Sum(), o.out.JoinCategories.Sum()
		slices.SortStableFunc(o.out.Rows, func(a, b ActorRow) int { return cmp.Compare(b.Bits, a.Bits) })
	}
	slices.SortFunc(list, func(a, b *owned) int {
		return cmp.Or(cmp.Compare(b.out.Bits, a.out.Bits), cmp.Compare(a.out.Class, b.out.Class), cmp.Compare(a.out.Direction, b.out.Direction))
	})
	unowned := s.categories
	for i, o := range list {
		if i < maxActorSeries {
			o.out.Series = s.series(&o.Series)
		}
		s.p.Actors = append(s.p.Actors, o.out)
		for category, bits := range o.all {
			unowned[slices.Index(directions[:], o.out.Direction)][category] -= bits
		}
	}
	for dir, direction := range directions {
		s.p.Traffic(direction).Unowned = unowned[dir].export()
	}
}

func overheadSums(o *sum.Overhead) (all, join categorySums) {
	for category := range span.Property {
		all[category], join[category] = o.Steady[category]+o.Join[category], o.Join[category]
	}
	return all, join
}

func (s *summary) writeExports() {
	t := &s.p.Totals
	rest := Export{Count: s.ExportBunches, Bits: t.Categories.Export, JoinBits: t.Down.JoinCategories.Export + t.Up.JoinCategories.Export}
	for i, e := range s.Exports.List {
		out := Export{
			Path: e.Path, Count: e.Amount.Count, Bits: e.Amount.Bits, JoinBits: e.Amount.JoinBits,
			Repeats: e.Repeats.Count, RepeatBits: e.Repeats.Bits, JoinRepeatBits: e.Repeats.JoinBits,
		}
		if out.Repeats > 0 {
			out.FirstRepeat = s.place(e.FirstRepeat)
		}
		for class, bits := range e.Actors {
			out.Actors = append(out.Actors, Share{class, bits})
		}
		slices.SortFunc(out.Actors, func(a, b Share) int { return cmp.Or(cmp.Compare(b.Bits, a.Bits), cmp.Compare(a.Name, b.Name)) })
		if i < maxExportSeries {
			out.Series = s.series(e.Series(&s.Clock))
		}
		s.p.Exports = append(s.p.Exports, out)
		rest.Bits, rest.JoinBits = rest.Bits-out.Bits, rest.JoinBits-out.JoinBits
	}
	if rest.Bits > 0 {
		i, _ := slices.BinarySearchFunc(s.p.Exports, rest.Bits, func(e Export, bits int64) int { return cmp.Compare(bits, e.Bits) })
		s.p.Exports = slices.Insert(s.p.Exports, i, rest)
	}
}
