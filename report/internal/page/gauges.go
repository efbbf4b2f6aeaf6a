package page

import (
	"repprof/decode/profile"
	"repprof/internal/units"
	"repprof/report/internal/view"
)

// A gauge is a figure against its limit.
type gauge struct {
	Name, Note, Figure string
	Share              float64
	Tone               tone
	Colour             string
	Link               string // from its note, to the moment
	Place              *place
}

func newGauge(name, note, figure string, share float64) gauge {
	g := gauge{Name: name, Note: note, Figure: figure, Share: share, Tone: toneOK}
	switch {
	case share >= criticalShare:
		g.Tone = toneError
	case share >= nearShare:
		g.Tone = toneWarning
	}
	return g
}

func (b *builder) rateGauges() []gauge {
	r := view.RatesOf(b.Profile, profile.Down)
	if r.Limit == 0 || b.Totals.Down.Bits == 0 {
		return nil
	}
	against := func(name, note string, rate float64) gauge {
		g := newGauge(name, note, units.Rate(rate)+" of "+units.Rate(r.Limit), rate/r.Limit)
		if g.Tone == toneError {
			g.Tone = toneWarning // the engine holds a client to its rate, and does not drop it
		}
		return g
	}
	if !r.Steady {
		return []gauge{against("Mean client", "none stayed past the warm-up", r.Mean)}
	}
	second := r.WorstSecond
	gauges := []gauge{
		against("Typical client", "the median", r.Typical),
		against("Worst client", r.WorstClient.Connection, float64(r.WorstClient.Value)),
		against("Worst second", view.When(b.Profile, second.Place), float64(second.Value)),
	}
	gauges[1].Link, gauges[2].Link = b.clientLink(r.WorstClient.Connection), b.momentLink(second.Place, profile.Down)
	return gauges
}

func (b *builder) limitGauges() (gauges []gauge) {
	if view.Unreadable(b.Profile) {
		return nil // the few bunches before encryption began say nothing of the game
	}
	add := func(g gauge, at profile.Place, d profile.Direction) {
		g.Link = b.momentLink(at, d)
		gauges = append(gauges, g)
	}
	if limit := b.Limits.ReliableBuffer; len(b.Buffers) > 0 && limit > 0 {
		deepest := b.Buffers[0]
		add(newGauge("Fullest reliable buffer", view.When(b.Profile, deepest.Place),
			units.Count(deepest.Depth)+" of "+units.Count(limit)+" bunches", units.Ratio(deepest.Depth, limit)), deepest.Place, deepest.Direction)
	}
	if len(b.Bunches) > 0 && b.Limits.MaxBunchBytes > 0 {
		largest := b.Bunches[0]
		add(b.bunchGauge("Largest update", view.When(b.Profile, largest.Place), largest.Bits), largest.Place, largest.Direction)
	}
	var most profile.Figure
	for _, c := range b.Costs {
		if c.FastArray != nil && c.FastArray.MaxChanges.Value > most.Value {
			most = c.FastArray.MaxChanges
		}
	}
	if limit := b.Limits.FastArrayChanges; most.Value > 0 && limit > 0 {
		add(newGauge("Most fast-array changes", view.When(b.Profile, most.Place),
			units.Count(most.Value)+" of "+units.Count(limit)+" items", units.Ratio(most.Value, limit)), most.Place, profile.Down)
	}
	return gauges
}

func (b *builder) bunchGauge(name, note string, bits int64) gauge {
	limit := b.Limits.MaxBunchBytes
	return newGauge(name, note, units.Size(bits)+" of "+units.Bytes(limit), units.Ratio(bits, limit)/8)
}
