package page

import (
	"math"

	"repprof/decode/profile"
	"repprof/internal/units"
)

const (
	// mostPoints leaves each point a few pixels.
	mostPoints = 256
	// finestStep, in seconds, spans several ticks of a server, so that a rate does not
	// jump with the number of packets in one step. It gives way to fewestPoints.
	finestStep   = 0.5
	fewestPoints = 20
)

// An axis joins a profile's buckets into the points of a chart. A range is a run of points.
type axis struct {
	Start float64 `json:"start"`
	Step  float64 `json:"step"`
	End   float64 `json:"end"`
	// ClientSeconds is the time connected within each point, summed over clients.
	ClientSeconds []float64 `json:"clientSeconds"`

	buckets int // in one point
}

func newAxis(p *profile.Profile) axis {
	t := p.Timeline
	a := axis{Start: t.StartSeconds, End: t.StartSeconds, ClientSeconds: []float64{}, buckets: 1}
	if t.Buckets == 0 {
		return a
	}
	for _, b := range p.Breakdowns {
		if b.Connection == "" {
			a.buckets = max(a.buckets, b.StepBuckets)
		}
	}
	width := func() float64 { return t.BucketSeconds * float64(a.buckets) }
	for t.Buckets > mostPoints*a.buckets || width() < finestStep && t.Buckets >= 2*fewestPoints*a.buckets {
		a.buckets *= 2
	}
	a.Step = width()
	a.End += t.BucketSeconds * float64(t.Buckets)
	if end := a.Start + p.DurationSeconds; end > a.End-t.BucketSeconds {
		a.End = min(a.End, end)
	}
	// A sliver at the end would show one packet as a spike, so the last point takes it in.
	points := int(math.Round((a.End - a.Start) / a.Step))
	a.ClientSeconds = make([]float64, max(points, 1))
	for i, millis := range a.sums(t.ClientMillis, 1) {
		a.ClientSeconds[i] = float64(millis) / 1000
	}
	return a
}

// steps is how many steps of span points the axis has. One without points still has one.
func (a axis) steps(span int) int { return max((len(a.ClientSeconds)+span-1)/span, 1) }

// fold turns values that each cover width buckets into steps of span points.
func (a axis) fold(first int, values []int64, width, span int, join func(x, y int64) int64) []int64 {
	steps := make([]int64, a.steps(span))
	for i, value := range values {
		at := min((first+i)*width/(a.buckets*span), len(steps)-1)
		steps[at] = join(steps[at], value)
	}
	return steps
}

func plus(x, y int64) int64 { return x + y }

func (a axis) sums(s profile.Series, span int) []int64 {
	return a.fold(s.First, s.Values, 1, span, plus)
}

func (a axis) peaks(s profile.Series, span int) []int64 {
	return a.fold(s.First, s.Values, 1, span, func(x, y int64) int64 { return max(x, y) })
}

// around returns the edges of the points that hold a stretch of time.
func (a axis) around(from, until float64) (float64, float64) {
	first := math.Floor(units.Ratio(max(from-a.Start, 0), a.Step))
	last := math.Floor(units.Ratio(max(until-a.Start, 0), a.Step))
	return a.Start + first*a.Step, min(a.Start+(last+1)*a.Step, a.End)
}
