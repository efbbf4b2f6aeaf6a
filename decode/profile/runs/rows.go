package runs

import (
	"math"
	"slices"

	"repprof/decode/profile"
)

// rowNumbers gives each row a number that lasts, while its place in Costs changes.
type rowNumbers struct {
	byKey map[profile.Key]int
	keys  []profile.Key
}

// number turns p's indices into Costs into lasting numbers.
func (r *rowNumbers) number(p *profile.Profile) {
	if r.byKey == nil {
		r.byKey = map[profile.Key]int{}
	}
	numbers := make([]int, len(p.Costs))
	for i := range p.Costs {
		key := p.Costs[i].Key
		n, known := r.byKey[key]
		if !known {
			n = len(r.keys)
			r.byKey[key], r.keys = n, append(r.keys, key)
		}
		numbers[i] = n
	}
	renumber(p, numbers)
}

// index undoes number.
func (r *rowNumbers) index(p *profile.Profile) {
	indices := make([]int, len(r.keys))
	for i := range p.Costs {
		indices[r.byKey[p.Costs[i].Key]] = i
	}
	renumber(p, indices)
}

// of lists p's rows by their numbers. One that it lacks is nil.
func (r *rowNumbers) of(p *profile.Profile) []*profile.Cost {
	rows := make([]*profile.Cost, len(r.keys))
	for i := range p.Costs {
		rows[r.byKey[p.Costs[i].Key]] = &p.Costs[i]
	}
	return rows
}

func renumber(p *profile.Profile, to []int) {
	visit(p, func(v any, _ string) {
		if row := rowIndex(v); row != nil {
			*row = to[*row]
		}
	})
}

// rowIndex returns a struct's own index into Costs, or nil.
func rowIndex(v any) *int {
	switch v := v.(type) {
	case *profile.FlowRow:
		return &v.Cost
	case *profile.ActorRow:
		return &v.Cost
	case *profile.Witness:
		return &v.Cost
	case *profile.Race:
		return &v.State
	}
	return nil
}

// admit renames to Other those of next's entries for which the sum has no room.
func (s *Sum) admit(next *profile.Profile) {
	total := s.total
	if total == nil {
		return
	}
	rowKey := func(c *profile.Cost) profile.Key { return c.Key }
	otherRow := func(c *profile.Cost) {
		toRest(next, c)
		*c = profile.Cost{Key: c.Key, Usage: c.Usage, ValueBits: c.ValueBits, EstimatedBits: c.EstimatedBits, Inferred: c.Inferred}
		c.Class, c.Name = profile.Other, profile.Other
	}
	admit(total.Costs, next.Costs, maxRows, rowKey, otherRow)
	admit(total.Properties, next.Properties, maxRows, rowKey, otherRow)
	admit(total.Classes, next.Classes, maxClasses,
		func(c *profile.Class) profile.Key { return profile.Key{Class: c.Name, Direction: c.Direction} },
		func(c *profile.Class) {
			*c = profile.Class{Name: profile.Other, Direction: c.Direction, Usage: c.Usage, UnattributedBits: c.UnattributedBits}
		})
	admit(total.Structs, next.Structs, maxStructs,
		func(st *profile.Struct) string { return st.Name },
		func(st *profile.Struct) { st.Name, st.Source, st.Members = profile.Other, "", nil })
	admit(total.Actors, next.Actors, maxClasses,
		func(a *profile.Actor) profile.Key { return profile.Key{Class: a.Class, Direction: a.Direction} },
		func(a *profile.Actor) { a.Class = profile.Other })
	admit(total.Exports, next.Exports, maxExports,
		func(e *profile.Export) string { return e.Path },
		func(e *profile.Export) { e.Path = profile.Other })
}

func admit[T any, K comparable](have, next []T, limit int, key func(*T) K, rename func(*T)) {
	if len(have)+len(next) <= limit {
		return
	}
	known := make(map[K]bool, len(have))
	for i := range have {
		known[key(&have[i])] = true
	}
	for i := range next {
		if k := key(&next[i]); known[k] || len(known) < limit {
			known[k] = true
		} else {
			rename(&next[i])
		}
	}
}

// reconcileRows sees to what one profile has for a row, and the other, which also
// sent that row, has not.
func (s *Sum) reconcileRows(next *profile.Profile) {
	a, b := s.total, next
	rowsA, rowsB := s.rows.of(a), s.rows.of(b)
	for n, rowA := range rowsA {
		rowB := rowsB[n]
		if rowA != nil && rowB != nil && (len(rowA.Series.Values) == 0 || len(rowB.Series.Values) == 0 || rowA.Class == profile.Other) {
			toRest(a, rowA)
			toRest(b, rowB)
		}
	}
	reconcileEvidence(&a.Evidence, &b.Evidence, rowsB)
	reconcileEvidence(&b.Evidence, &a.Evidence, rowsA)
}

// reconcileEvidence weakens e by the rows of another profile that showed no such thing.
func reconcileEvidence(e, other *profile.Evidence, otherRows []*profile.Cost) {
	for i, shift := range e.Shifts {
		row := otherRows[shift.Cost]
		if row != nil && !slices.ContainsFunc(other.Shifts, func(o profile.Shift) bool { return o.Cost == shift.Cost }) {
			e.Shifts[i].FastBits += row.Bits // no saving is known there
		}
	}
	for i, race := range e.Races {
		row := otherRows[race.Cost]
		if row != nil && !slices.ContainsFunc(other.Races, func(o profile.Race) bool { return o.Cost == race.Cost && o.State == race.State }) {
			e.Races[i].Calls += row.Count
		}
	}
	// That a value is narrow or constant must have been seen in every run that sent it.
	var kept []profile.Values
	for _, values := range e.Values {
		i := slices.IndexFunc(other.Values, func(o profile.Values) bool { return o.Cost == values.Cost })
		if i >= 0 {
			values.Fields = slices.DeleteFunc(values.Fields, func(f profile.Field) bool {
				return !f.Direct && !slices.ContainsFunc(other.Values[i].Fields, func(o profile.Field) bool { return o.Name == f.Name })
			})
		}
		if i >= 0 || otherRows[values.Cost] == nil {
			kept = append(kept, values)
		}
	}
	e.Values = kept
}

// instances has, by class, the time for which clients had each object. A row has
// its class's, whether or not a run sent that row.
type instances struct{ objects, actors map[string]float64 }

func (in *instances) add(p *profile.Profile) {
	if in.objects == nil {
		in.objects, in.actors = map[string]float64{}, map[string]float64{}
	}
	objects, actors := map[string]float64{}, map[string]float64{}
	for i := range p.Costs {
		objects[p.Costs[i].Class] = p.Costs[i].Instances
	}
	for i := range p.Classes {
		objects[p.Classes[i].Name] = p.Classes[i].Instances
	}
	for i := range p.Actors {
		actors[p.Actors[i].Class] = max(actors[p.Actors[i].Class], p.Actors[i].Instances)
	}
	for class, mean := range objects {
		in.objects[class] = addSeconds(in.objects[class], mean*p.ClientSeconds)
	}
	for class, mean := range actors {
		in.actors[class] = addSeconds(in.actors[class], mean*p.ClientSeconds)
	}
}

func (in *instances) write(p *profile.Profile) {
	mean := func(seconds float64) float64 {
		const steps = 1e4
		if p.ClientSeconds == 0 {
			return 0
		}
		return min(math.Round(steps*seconds/p.ClientSeconds)/steps, maxNumber)
	}
	visit(p, func(v any, _ string) {
		switch v := v.(type) {
		case *profile.Cost:
			v.Instances = mean(in.objects[v.Class])
		case *profile.Class:
			v.Instances = mean(in.objects[v.Name])
		case *profile.Actor:
			v.Instances = mean(in.actors[v.Class])
		}
	})
}
