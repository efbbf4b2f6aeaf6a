package page

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"repprof/decode/profile"
	"repprof/internal/names"
	"repprof/internal/units"
	"repprof/report/internal/view"
)

const (
	// timelinePoints leaves each point a few pixels.
	timelinePoints = 240
	// finestStep, in seconds, spans several ticks of a server, so that a rate
	// does not jump with the number of packets that fall in one step.
	finestStep = 0.5
	// markWidth is the share of a phone's timeline that a small mark covers.
	markWidth = 0.03
	// roomToSpare: a scale more than this many times the data flattens it.
	roomToSpare = 4
)

// An axis joins a profile's buckets into the points of a chart.
type axis struct {
	Start float64 `json:"start"`
	Step  float64 `json:"step"`
	End   float64 `json:"end"`
	// ClientSeconds is the time connected within each point, summed over clients.
	ClientSeconds []float64 `json:"clientSeconds"`

	buckets int // in one point
}

func newAxis(p *profile.Profile, most int) axis {
	t := p.Timeline
	a := axis{Start: t.StartSeconds, End: t.StartSeconds, ClientSeconds: []float64{}, buckets: 1}
	if t.Buckets == 0 {
		return a
	}
	const fewest = 20
	smooth := min(math.Ceil(finestStep/t.BucketSeconds), float64(t.Buckets/fewest))
	a.buckets = max((t.Buckets+most-1)/most, int(smooth))
	a.Step = t.BucketSeconds * float64(a.buckets)
	a.End += t.BucketSeconds * float64(t.Buckets)
	if end := a.Start + p.DurationSeconds; end > a.End-t.BucketSeconds {
		a.End = min(a.End, end)
	}
	// A sliver at the end would show one packet as a spike, so the last point takes it in.
	points := int(math.Round((a.End - a.Start) / a.Step))
	a.ClientSeconds = make([]float64, max(points, 1))
	for i, millis := range a.sums(t.ClientMillis) {
		a.ClientSeconds[i] = float64(millis) / 1000
	}
	return a
}

func (a axis) fold(s profile.Series, join func(x, y int64) int64) []int64 {
	points := make([]int64, len(a.ClientSeconds))
	if len(points) == 0 {
		return points
	}
	for i, value := range s.Values {
		at := min((s.First+i)/a.buckets, len(points)-1)
		points[at] = join(points[at], value)
	}
	return points
}

func (a axis) sums(s profile.Series) []int64 {
	return a.fold(s, func(x, y int64) int64 { return x + y })
}

func (a axis) peaks(s profile.Series) []int64 {
	return a.fold(s, func(x, y int64) int64 { return max(x, y) })
}

// edge is the time at which a point begins, or for the one past the last, the end.
func (a axis) edge(point int) float64 {
	if point >= len(a.ClientSeconds) {
		return a.End
	}
	return a.Start + float64(point)*a.Step
}

// perClient turns bits into kB/s per client.
func (a axis) perClient(bits []int64) []float64 {
	rates := make([]float64, len(a.ClientSeconds))
	for i := range bits {
		rates[i] = units.Ratio(bits[i], a.ClientSeconds[i]) / 8000
	}
	return rates
}

// overall turns one connection's bits into kB/s.
func (a axis) overall(bits []int64) []float64 {
	rates := make([]float64, len(bits))
	for i := range bits {
		rates[i] = units.Ratio(bits[i], a.edge(i+1)-a.edge(i)) / 8000
	}
	return rates
}

func addTo(sum, bits []int64) {
	for i := range bits {
		sum[i] += bits[i]
	}
}

// A band is one layer or line of a chart over time.
type band struct {
	name, colour string
	values       []float64
}

// addTimeline stacks a lane's coloured rows, and then all that is left.
func (b *builder) addTimeline(l *lane, d profile.Direction) {
	var bands []band
	rest, unattributed, total := slices.Clone(l.Rest), make([]int64, len(l.Rest)), make([]int64, len(l.Rest))
	stack := func(name, colour string, bits []int64) {
		if slices.ContainsFunc(bits, func(n int64) bool { return n > 0 }) {
			bands = append(bands, band{name, colour, b.time.perClient(bits)})
			addTo(total, bits)
		}
	}
	for _, row := range l.Rows {
		if row.Colour == restColour {
			addTo(rest, row.Series)
		} else {
			stack(row.Name, row.Colour, row.Series)
		}
	}
	for _, row := range l.Unattributed {
		addTo(unattributed, row.Series)
	}
	stack("other rows", restColour, rest)
	stack(names.Unattributed, unattributedColour, unattributed)
	stack(names.Overhead, overheadColour, l.Overhead.Series)

	r := view.RatesOf(b.Profile, d)
	l.Limit = r.Limit / 8000
	steady := 0.0
	for i, rate := range b.time.perClient(total) {
		l.Peak = max(l.Peak, rate)
		if b.time.edge(i) >= b.time.Start+b.WarmupSeconds {
			steady = max(steady, rate)
		}
	}
	if steady > 0 && l.Peak > roomToSpare*steady {
		l.Ceiling = roundUp(2 * steady)
	}
	saturated := slices.ContainsFunc(b.findings, func(f profile.Finding) bool { return f.ID == "saturation" })
	l.Crowded = l.Limit > 0 && (saturated || max(steady, float64(r.WorstSecond.Value)/8000) >= nearShare*l.Limit)
	l.Timeline = b.timelineChart(bands, b.busiest(d), l.Limit)
}

// roundUp rounds up to one significant digit, to end a scale on.
func roundUp(v float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(v)))
	return math.Ceil(v/unit) * unit
}

// busiest is the rate of whichever client had most at each point, which a mean
// would hide. It is nil where there is only one.
func (b *builder) busiest(d profile.Direction) []float64 {
	if len(b.Connections) < 2 {
		return nil
	}
	most := make([]int64, len(b.time.ClientSeconds))
	for i := range b.Connections {
		if c := &b.Connections[i]; c.Merged == 0 {
			for at, bits := range b.time.sums(c.Flow(d).Series) {
				most[at] = max(most[at], bits)
			}
		}
	}
	return b.time.overall(most)
}

// A mark stands above the timeline, for the events of one kind at about one time.
type mark struct {
	Kind  string // a kind of profile.Mark, or a severity
	At    float64
	Title string
	Link  string

	texts []string
}

func (b *builder) marks() []mark {
	var marks []mark
	add := func(kind string, seconds float64, text, link string) {
		at := min(max(units.Ratio(seconds-b.time.Start, b.time.End-b.time.Start), 0), 1)
		i := slices.IndexFunc(marks, func(m mark) bool {
			if link != "" { // findings share a line, and the gravest has come first
				return m.Link != "" && math.Abs(m.At-at) < 2*markWidth
			}
			return m.Kind == kind && math.Abs(m.At-at) < markWidth
		})
		if i < 0 {
			i, marks = len(marks), append(marks, mark{Kind: kind, At: at, Link: link})
		}
		m := &marks[i]
		m.texts = append(m.texts, view.Clock(seconds)+" "+text)
	}
	for _, m := range b.Timeline.Marks {
		switch {
		case m.Kind == profile.MarkMap:
			add(m.Kind, m.Seconds, "map "+m.Text, "")
		case b.replay():
		case m.Kind == profile.MarkJoin:
			add(m.Kind, m.Seconds, m.Connection+" joined", "")
		case m.Kind == profile.MarkLeave:
			add(m.Kind, m.Seconds, fmt.Sprintf("%s left: %s", m.Connection, cmp.Or(m.Text, "no close was seen")), "")
		}
	}
	for i, f := range b.findings {
		if f.Packet != 0 {
			add(string(f.Severity), f.Seconds, f.ID+": "+f.Subject, findingLink(i))
		}
	}
	const mostTexts = 6
	for i := range marks {
		m := &marks[i]
		m.Title = strings.Join(first(m.texts, mostTexts), "\n")
		if more := len(m.texts) - mostTexts; more > 0 {
			m.Title += "\nand " + units.Count(more) + " more"
		}
	}
	return marks
}

// markKey explains each kind of mark that is on the timeline.
func markKey(marks []mark) []mark {
	key := []mark{{Kind: profile.MarkJoin, Title: "join"}, {Kind: profile.MarkLeave, Title: "disconnect"}, {Kind: profile.MarkMap, Title: "map"},
		{Kind: string(profile.Error), Title: "error"}, {Kind: string(profile.Warning), Title: "warning"}, {Kind: string(profile.Info), Title: "info"}}
	return slices.DeleteFunc(key, func(k mark) bool {
		return !slices.ContainsFunc(marks, func(m mark) bool { return m.Kind == k.Kind })
	})
}
