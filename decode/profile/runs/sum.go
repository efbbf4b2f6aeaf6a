// Package runs adds up the profiles of many matches or many servers. Their sum is
// an ordinary profile, which also says how each figure differs between them.
package runs

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"repprof/decode/profile"
	"repprof/internal/units"
)

// A Sum adds up profiles, in memory that does not grow with their length. Their
// order does not matter, and a sum may be added to another. The zero value is empty.
type Sum struct {
	// In total, an index into Costs is a number in rows, and series count their
	// buckets from 0 s. Profile puts both right.
	total     *profile.Profile
	rows      rowNumbers
	buckets   buckets
	instances instances
	end       float64 // of the longest run, in seconds

	seen    map[string]bool // the IDs of runs
	repeats int
	// dropAt is the number of runs and samples at which those that are not needed go.
	dropAt int
}

// Add adds a profile, and neither keeps nor changes it. If it cannot be added to
// those before it, the error says why, and the sum stays as it was.
func (s *Sum) Add(p *profile.Profile) error {
	span, err := bucketsOf(&p.Timeline)
	err = cmp.Or(s.refuse(p), err)
	if err != nil {
		return err
	}
	next := asSum(p)
	s.countRepeats(next.Runs)
	s.end = max(s.end, next.Source.FromSeconds+next.DurationSeconds)
	s.admit(next)
	s.instances.add(next)
	s.rows.number(next)

	both := s.buckets.cover(span)
	span.move(next, both)
	if s.total == nil {
		s.total, s.buckets = next, both
		return nil
	}
	if both.doublings > s.buckets.doublings {
		buckets{doublings: s.buckets.doublings}.move(s.total, both)
	}
	s.buckets = both
	dropUnmeasured(s.total, next)
	s.reconcileRows(next)
	s.total.Connections = joinConnections(s.total.Connections, next.Connections)
	merge(s.total, next)
	if len(s.total.Runs)+len(s.total.Samples) > s.dropAt {
		dropUnneeded(s.total)
		s.dropAt = len(s.total.Runs) + len(s.total.Samples) + maxRuns
	}
	return nil
}

// Repeats is how many of the runs had been added before, and so count again.
func (s *Sum) Repeats() int { return s.repeats }

func (s *Sum) countRepeats(list []profile.Run) {
	if s.seen == nil {
		s.seen = map[string]bool{}
	}
	for _, run := range list {
		if s.seen[run.ID] {
			s.repeats++
		} else if len(s.seen) < maxSeenRuns {
			s.seen[run.ID] = true
		}
	}
}

// Profile returns the sum so far, or nil if nothing was added. It has no Findings.
func (s *Sum) Profile() *profile.Profile {
	if s.total == nil {
		return nil
	}
	p := clone(s.total)
	p.DurationSeconds = math.Round(1e9*(s.end-p.Source.FromSeconds)) / 1e9
	p.ClientSeconds, p.SteadySeconds, p.JoinSeconds = addSeconds(p.ClientSeconds, 0), addSeconds(p.SteadySeconds, 0), addSeconds(p.JoinSeconds, 0)
	dropUnneeded(p)
	s.instances.write(p)
	order(&p.Costs)
	s.rows.index(p)
	order(p)
	orderConnections(p)
	cutSeries(p)
	s.buckets.write(p)
	finishSpreads(p)
	return p
}

// refuse says why p cannot be added.
func (s *Sum) refuse(p *profile.Profile) error {
	total := s.total
	seconds := func(v float64) string { return units.Duration(units.Seconds(v)) }
	switch {
	case total == nil:
		return nil
	case p.Source.Kind != total.Source.Kind:
		return fmt.Errorf("it is of a %s and not of a %s, and a replay has its own update rate and framing", p.Source.Kind, total.Source.Kind)
	case p.WarmupSeconds != total.WarmupSeconds:
		return fmt.Errorf("its warm-up is %s and not %s, so their rates and joins mean different things. Make both with the same --warmup",
			seconds(p.WarmupSeconds), seconds(total.WarmupSeconds))
	case p.Totals.Bits > maxNumber-total.Totals.Bits:
		return fmt.Errorf("with it the sum would pass %s, the most that a profile can count", units.Size(maxNumber))
	}
	return nil
}

// dropUnmeasured takes out of both what only one has measured, since a part must
// not pass for the whole.
func dropUnmeasured(a, b *profile.Profile) {
	owners, categories := hasOwners(a) && hasOwners(b), hasCategories(a) && hasCategories(b)
	for _, p := range []*profile.Profile{a, b} {
		down, up := &p.Totals.Down, &p.Totals.Up
		if !owners {
			p.Actors, p.Exports, down.Unowned, up.Unowned = nil, nil, profile.Categories{}, profile.Categories{}
		}
		if !categories {
			down.ByCategory, up.ByCategory = nil, nil
		}
	}
}

func hasCategories(p *profile.Profile) bool {
	return len(p.Totals.Down.ByCategory)+len(p.Totals.Up.ByCategory) > 0
}

func hasOwners(p *profile.Profile) bool {
	return len(p.Actors) > 0 || p.Totals.Down.Unowned.Sum()+p.Totals.Up.Unowned.Sum() > 0
}

// dropUnneeded bounds the runs and the samples. It keeps those that a record names.
func dropUnneeded(p *profile.Profile) {
	p.Samples = neededSamples(p)
	named := map[string]bool{}
	visit(p, func(v any, _ string) {
		switch v := v.(type) {
		case *profile.Place:
			named[v.Run] = true
		case *profile.Connection:
			named[v.Run] = true
		}
	})
	slices.SortFunc(p.Runs, func(a, b profile.Run) int { return cmp.Or(a.StartedAt.Compare(b.StartedAt), cmp.Compare(a.ID, b.ID)) })
	p.Runs = slices.CompactFunc(p.Runs, func(a, b profile.Run) bool { return a.ID == b.ID })
	if len(p.Runs) > maxRuns {
		later := slices.DeleteFunc(p.Runs[maxRuns:], func(r profile.Run) bool { return !named[r.ID] })
		p.Runs = p.Runs[:maxRuns+len(later)]
	}
}
