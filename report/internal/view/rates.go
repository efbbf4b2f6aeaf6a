package view

import (
	"slices"

	"repprof/decode/profile"
	"repprof/internal/units"
)

// Rates are one direction's rates, in bits a second of UDP payload.
type Rates struct {
	Mean float64 // per client, joins included
	// Steady is set if any client stayed past its warm-up. The rest leave the
	// warm-ups out.
	Steady      bool
	Typical     float64 // the median client's mean
	WorstClient profile.Figure
	WorstSecond profile.Figure
	Limit       float64 // of the worst client; 0 where none applies
}

// RatesOf measures one direction.
func RatesOf(p *profile.Profile, d profile.Direction) Rates {
	t := p.Traffic(d)
	r := Rates{Mean: p.PerClient(t.Bits), WorstClient: t.Worst.MeanRate, WorstSecond: t.Worst.PeakRate}
	limit := p.Limits.ClientRate
	var means []float64
	for i := range p.Connections {
		c := &p.Connections[i]
		if c.SteadySeconds > 0 {
			means = append(means, SteadyRate(c, d))
		}
		if c.ID == r.WorstClient.Connection && c.RateLimit > 0 {
			limit = c.RateLimit
		}
	}
	if n := len(means); n > 0 {
		slices.Sort(means)
		r.Steady, r.Typical = true, (means[(n-1)/2]+means[n/2])/2
	}
	if d == profile.Down && !IsReplay(p) {
		r.Limit = float64(limit) * 8
	}
	return r
}

// SteadyRate is a connection's mean after its warm-up, or 0 if it has none.
func SteadyRate(c *profile.Connection, d profile.Direction) float64 {
	f := c.Flow(d)
	if c.Merged == 0 && f.Worst.MeanRate.Value > 0 {
		return float64(f.Worst.MeanRate.Value) // rounded as budgets see it
	}
	return units.Ratio(f.Bits-f.JoinBits, c.SteadySeconds)
}
