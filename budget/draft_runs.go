package budget

import (
	"fmt"
	"math"
	"slices"

	"repprof/decode/profile"
	"repprof/internal/units"
)

const (
	// leastMargin is the share above its mean that a rate gets, however well the runs agree.
	leastMargin = 0.1
	// underAByte is the room for a size that every run agrees on. Quantized vectors vary by a few bits.
	underAByte = 7
	// plentyOfSends in every run make it sure enough that the next has one.
	plentyOfSends = 20
	// looseMargin is the share above its mean from which a rate's limit gets a remark.
	looseMargin = 0.2
)

// basis returns the comment that says what the limits rest on.
func (d drafter) basis() (text string) {
	headroom := exact(d.headroom*100) + "%"
	if !d.several() {
		text = "# Each limit is what one recording showed, and " + headroom + " more.\n"
		if d.headroom > 0 {
			text += "# Small rates have more, since they differ from run to run.\n"
		}
		return text + "# One run cannot show how much runs of one build differ, so others may well fail.\n" +
			fmt.Sprintf("# For limits that hold, give repprof budget init the profiles of %d runs or more.\n", enoughRuns)
	}
	text = fmt.Sprintf("# Each limit covers %d runs, with room for how much they differ", d.Source.Runs)
	if d.headroom > 0 {
		text += ", and " + headroom + " more"
	}
	text += ".\n"
	if d.Source.Runs < enoughRuns {
		text += fmt.Sprintf("# So few runs say little of that: some limits are loose, and others may fail. Use %d or more.\n", enoughRuns)
	}
	return text
}

// room is how far a figure may pass the highest of the runs, in one more run of the
// same build. known is false if too few of them have the figure to tell.
func (d drafter) room(r *rule, m *measure, s *subject) (room float64, known bool) {
	if m == maxDeclaredSize {
		return 0, true
	}
	var highest, reach float64
	for _, direction := range m.directions(r) {
		spread := d.spread(m, s, direction)
		if spread.Runs < 2 {
			continue
		}
		least := max(m.floor, (1+leastMargin)*spread.Mean-spread.Most)
		if m == maxSize {
			least = d.leastSizeRoom(r, s, s.usage[direction], spread)
		}
		highest, known = max(highest, spread.Most), true
		reach = max(reach, spread.Most+least, likelyMost(spread))
	}
	// No run can pass what the type allows.
	if byType := d.sizeByType(d.declarationOf(r.selector, s)); m == maxSize && float64(byType) >= highest {
		reach = min(reach, float64(byType))
	}
	return reach - highest, known
}

// likelyMost is the most that one more run is likely to show. A figure cannot fall
// below 0, so a noisy one strays further up than down. It is taken to be log-normal,
// which changes little for a steady figure, and at most doubles the margin.
func likelyMost(s profile.Spread) float64 {
	margin := deviations(s.Runs) * units.Ratio(s.StdDev, s.Mean)
	return s.Mean * (1 + min(math.Expm1(margin), 2*margin))
}

// leastSizeRoom is tight for a value of one shape, so that a byte more fails. An array's
// or a string's largest update is a matter of luck: runs often agree, until one doubles it.
func (d drafter) leastSizeRoom(r *rule, s *subject, u *profile.Usage, spread profile.Spread) float64 {
	bounded := d.sizeByType(d.declarationOf(r.selector, s)) > 0
	agreed := r.selector == structRule && spread.Least == spread.Most
	// A packed number grows a byte at a time, and may take one more. A new member still breaks max_declared_size.
	packed := slices.ContainsFunc(u.Sizes, func(size [2]int64) bool { return size[0] == u.MaxBits-8 })
	switch {
	case r.selector == structRule && bounded && packed:
		return 8 + underAByte
	case s.fastArray == nil && (bounded || agreed || len(u.Sizes) == 1):
		return underAByte
	}
	return spread.Most
}

// remark warns of a mean rate that differs so much between runs that its limit catches only large growth.
func (d drafter) remark(r *rule, m *measure, s *subject, room float64) string {
	spread := d.spread(m, s, m.directions(r)[0])
	margin := units.Ratio(spread.Most+room, spread.Mean) - 1
	if m != maxMeanRate || margin < looseMargin || room <= m.floor {
		return ""
	}
	return fmt.Sprintf("  # %.0f%% above the mean; runs had %s to %s", 100*margin, units.Rate(spread.Least), units.Rate(spread.Most))
}

// mayBeMissing reports whether a run of the same build may never send the subject.
func (d drafter) mayBeMissing(s *subject) bool {
	dependable := func(direction profile.Direction) bool {
		u := s.usage[direction]
		if u == nil || u.Spreads == nil {
			return false
		}
		count := u.Spreads.Count
		return count.Runs == d.Source.Runs && (count.Least >= plentyOfSends || count.Mean > deviations(count.Runs)*count.StdDev)
	}
	return d.several() && !slices.ContainsFunc(bothWays, dependable)
}

// share drafts a limit on a percentage of the traffic. A sum keeps only its mean over
// the runs, which one of them may well pass by half.
func (d drafter) share(percent float64) float64 {
	if d.several() {
		percent *= 1.5
	}
	return min(100, d.raise(percent))
}
