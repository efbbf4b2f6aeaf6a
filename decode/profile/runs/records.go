package runs

import (
	"cmp"
	"slices"

	"repprof/decode/profile"
)

// joinConnections lists the busiest of both, and sums the rest in a last one named Other.
func joinConnections(a, b []profile.Connection) []profile.Connection {
	var rest []profile.Connection
	listed := append(a, b...)
	unlist := func(i int) {
		last := len(listed) - 1
		rest = append(rest, listed[i])
		listed[i], listed[last] = listed[last], profile.Connection{}
		listed = listed[:last]
	}
	for i := len(listed) - 1; i >= 0; i-- {
		if listed[i].Merged > 0 {
			unlist(i)
		}
	}
	for len(listed) > maxConnections {
		quietest := 0
		for i := range listed {
			if quieter(&listed[i], &listed[quietest]) {
				quietest = i
			}
		}
		unlist(quietest)
	}
	for i := range rest {
		c := &rest[i]
		c.ID, c.Merged = profile.Other, max(c.Merged, 1)
		dropLeftOut(c)
		if i > 0 {
			merge(&rest[0], c)
		}
	}
	return append(listed, rest[:min(len(rest), 1)]...)
}

func quieter(a, b *profile.Connection) bool {
	if x, y := a.Down.Worst.MeanRate.Value, b.Down.Worst.MeanRate.Value; x != y {
		return x < y
	}
	return a.ID > b.ID
}

// orderConnections puts them run by run, each run's in order of appearance.
func orderConnections(p *profile.Profile) {
	position := map[string]int{"": len(p.Runs)}
	for i, run := range p.Runs {
		position[run.ID] = i
	}
	slices.SortFunc(p.Connections, func(a, b profile.Connection) int {
		// The shorter id first, so that c9 precedes c10.
		return cmp.Or(position[a.Run]-position[b.Run], len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID))
	})
}

// neededSamples returns the packets that a surviving record points at, and then the largest of all.
func neededSamples(p *profile.Profile) []profile.Sample {
	records := profile.Profile{Evidence: p.Evidence, Buffers: p.Buffers, Bunches: p.Bunches, Mismatches: p.Mismatches}
	for i := range p.Costs {
		records.Costs = append(records.Costs, profile.Cost{FastArray: p.Costs[i].FastArray})
	}
	named := map[profile.Place]bool{}
	visit(&records, func(v any, _ string) {
		if place, isPlace := v.(*profile.Place); isPlace {
			named[*place] = true
		}
	})
	slices.SortFunc(p.Samples, func(a, b profile.Sample) int { return cmp.Or(cmp.Compare(b.Bits, a.Bits), compareOf(&a, &b)) })
	var shown, largest []profile.Sample
	for _, s := range slices.CompactFunc(p.Samples, func(a, b profile.Sample) bool { return a.Place == b.Place && a.Subject == b.Subject }) {
		switch {
		case s.Subject == "" && len(largest) < largestSamples:
			largest = append(largest, s)
		case s.Subject != "" && named[s.Place] && len(shown) < maxSamples-largestSamples:
			shown = append(shown, s)
		}
	}
	return append(shown, largest...)
}

// rowsOfWorseSecond keeps the rows of the second that the sum's Worst is about to keep.
func rowsOfWorseSecond(a, b *profile.Class) {
	x, y := &a.Worst.PeakRate, &b.Worst.PeakRate
	if cmp.Or(cmp.Compare(x.Value, y.Value), compareOf(y, x), compareOf(&b.PeakRows, &a.PeakRows)) < 0 {
		a.PeakRows = b.PeakRows
	}
}
