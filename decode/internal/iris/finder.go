package iris

import (
	"math/bits"

	"repprof/internal/engine"
)

const (
	// settleAfter is how many bunches in a row must prove a switch before its other
	// position is no longer tried.
	settleAfter     = 4
	maxIdleSearches = 64
	// maxSearchBits bounds all the readings of one bunch together.
	maxSearchBits = 1 << 23
)

// A finder reads bunches, and finds the layout as it goes. Under a wrong layout
// a bunch misses its last bit, or holds things that the engine does not write.
// The zero value is ready to use.
type finder struct {
	layout  layout // the switches that were last proven
	proven  layout // which those are
	settled layout
	proofs  [16]uint8

	tried    layout // the switches that have been searched at all
	searches int
	trials   []trial
}

// A trial is one reading of a bunch.
type trial struct {
	layout, used layout
	end          ending
	oddities     int
}

func (t *trial) isClean() bool { return t.end == endsExactly && t.oddities == 0 }

// worse orders trials by what the bunch itself shows.
func (t *trial) worse(other *trial) int {
	if t.end != other.end {
		return int(t.end) - int(other.end)
	}
	return t.oddities - other.oddities
}

// likeliest returns the best layout so far. A switch that no bunch has proven is set
// as in the release that fits the others best.
func (f *finder) likeliest() layout {
	release, _ := f.layout.nearestRelease(f.proven)
	return f.layout&f.proven | release.layout&^f.proven
}

// release returns the version whose layout is nearest.
func (f *finder) release() engine.Version {
	release, _ := f.layout.nearestRelease(f.proven)
	return release.version
}

// read calls parse under each layout that could make a difference to that many
// bits, and last under the best.
func (f *finder) read(size int, parse func(layout) trial) {
	likeliest := f.likeliest()
	first := parse(likeliest)
	// Some switches may never be proven, and are not tried for ever while all is well.
	if first.used&^f.settled == 0 || first.isClean() && first.used&^f.tried == 0 && f.searches >= maxIdleSearches {
		return
	}
	f.trials, f.tried, f.searches = f.trials[:0], f.tried|first.used, f.searches+1
	f.explore(first, f.settled, max(maxSearchBits/(size+1), len(releases)), parse)
	best, cost := &f.trials[0], func(t *trial) int {
		_, distance := t.layout.nearestRelease(t.used | f.proven)
		return distance + 2*((t.layout^likeliest)&f.proven).count()
	}
	for i := range f.trials {
		t := &f.trials[i]
		if order := t.worse(best); order < 0 || order == 0 && cost(t) < cost(best) {
			best = t
		}
	}
	if best.end == endsExactly {
		f.learn(best)
	}
	parse(best.layout)
}

// explore tries the other position of each open switch that t depended on.
// Switches that a reading never came to cannot change it.
func (f *finder) explore(t trial, fixed layout, maxTrials int, parse func(layout) trial) {
	f.trials = append(f.trials, t)
	for open := t.used &^ fixed; open != 0 && len(f.trials) < maxTrials; open &= open - 1 {
		next := open & -open
		fixed |= next
		f.explore(parse(t.layout^next), fixed, maxTrials, parse)
	}
}

// learn counts as proven each switch on which all the best readings agree.
func (f *finder) learn(best *trial) {
	agreed := best.used &^ f.settled
	for i := range f.trials {
		if t := &f.trials[i]; t.worse(best) == 0 {
			agreed &= t.used &^ (t.layout ^ best.layout)
		}
	}
	for ; agreed != 0; agreed &= agreed - 1 {
		i, one := bits.TrailingZeros16(uint16(agreed)), agreed&-agreed
		if (f.layout^best.layout)&one != 0 {
			f.layout, f.proofs[i] = f.layout^one, 0
		}
		f.proven |= one
		f.proofs[i]++
		if f.proofs[i] == settleAfter {
			f.settled |= one
		}
	}
}
