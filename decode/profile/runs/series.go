package runs

import (
	"fmt"
	"math"
	"slices"

	"repprof/decode/profile"
	"repprof/decode/profile/internal/tally"
)

// buckets is the stretch of a timeline, in buckets that count from 0 s. Runs lie
// one over another, so a sum shows what each moment of a match costs.
type buckets struct {
	doublings int // of the narrowest width
	from, to  int // to is one past the last; they are equal if there is no timeline
}

func (b buckets) seconds() float64 { return math.Ldexp(tally.FirstWidth.Seconds(), b.doublings) }

func bucketsOf(t *profile.Timeline) (buckets, error) {
	if t.Buckets == 0 {
		return buckets{}, nil
	}
	fraction, exponent := math.Frexp(t.BucketSeconds / tally.FirstWidth.Seconds())
	if fraction != 0.5 || exponent < 1 {
		return buckets{}, fmt.Errorf("its timeline has buckets of %g s, which line up with no other profile's", t.BucketSeconds)
	}
	from := int(t.StartSeconds / t.BucketSeconds)
	return buckets{exponent - 1, from, from + t.Buckets}, nil
}

// at is the same stretch in wider buckets.
func (b buckets) at(doublings int) buckets {
	by := doublings - b.doublings
	return buckets{doublings, b.from >> by, (b.to-1)>>by + 1}
}

// cover returns the narrowest buckets that hold both stretches.
func (b buckets) cover(other buckets) buckets {
	switch {
	case other.from == other.to:
		return b
	case b.from == b.to:
		b = other
	}
	for doublings := max(b.doublings, other.doublings); ; doublings++ {
		x, y := b.at(doublings), other.at(doublings)
		if both := (buckets{doublings, min(x.from, y.from), max(x.to, y.to)}); both.to-both.from <= tally.MaxBuckets {
			return both
		}
	}
}

// move puts every series of p, which counts from the start of b, into wider buckets that count from 0 s.
func (b buckets) move(p *profile.Profile, wider buckets) {
	by := wider.doublings - b.doublings
	visitSeries(p, func(s *profile.Series, peaks bool) {
		first := b.from + s.First
		s.First = first >> by
		if by == 0 {
			return
		}
		values := make([]int64, (first+len(s.Values)-1)>>by-s.First+1)
		for i, v := range s.Values {
			combine(&values[(first+i)>>by-s.First], v, peaks)
		}
		s.Values = values
	})
}

// write gives p its timeline, and has its series count from that.
func (b buckets) write(p *profile.Profile) {
	t := &p.Timeline
	t.StartSeconds, t.BucketSeconds, t.Buckets = float64(b.from)*b.seconds(), b.seconds(), b.to-b.from
	visitSeries(p, func(s *profile.Series, _ bool) { s.First -= b.from })
}

// peakSeries is the name of every series that has each bucket's highest value and not its sum.
const peakSeries = "Depth"

func visitSeries(p *profile.Profile, f func(s *profile.Series, peaks bool)) {
	visit(p, func(v any, field string) {
		s, isSeries := v.(*profile.Series)
		switch {
		case !isSeries:
		case len(s.Values) == 0:
			*s = profile.Series{}
		default:
			f(s, field == peakSeries)
		}
	})
}

func mergeSeries(a *profile.Series, b profile.Series, peaks bool) {
	if len(b.Values) == 0 {
		return
	}
	if len(a.Values) == 0 {
		a.First = b.First
	}
	if b.First < a.First {
		a.First, a.Values = b.First, slices.Insert(a.Values, 0, make([]int64, a.First-b.First)...)
	}
	if lack := b.First + len(b.Values) - a.First - len(a.Values); lack > 0 {
		a.Values = append(a.Values, make([]int64, lack)...)
	}
	for i, v := range b.Values {
		combine(&a.Values[b.First-a.First+i], v, peaks)
	}
}

func combine(to *int64, v int64, peaks bool) {
	if peaks {
		*to = max(*to, v)
	} else {
		*to = min(*to+v, maxNumber)
	}
}

// toRest moves a row's series into that of the rows that have none.
func toRest(p *profile.Profile, row *profile.Cost) {
	mergeSeries(&p.Timeline.Lane(row.Direction).Rest, row.Series, false)
	row.Series = profile.Series{}
}

// cutSeries leaves a series to only the largest entries of each list.
func cutSeries(p *profile.Profile) {
	for i := maxSeries; i < len(p.Costs); i++ {
		toRest(p, &p.Costs[i])
	}
	for i := maxSeries; i < len(p.Actors); i++ {
		p.Actors[i].Series = profile.Series{}
	}
	for i := maxSeries; i < len(p.Exports); i++ {
		p.Exports[i].Series = profile.Series{}
	}
}
