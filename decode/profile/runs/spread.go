package runs

import (
	"math"

	"repprof/decode/profile"
	"repprof/internal/units"
)

func spreadOf[T units.Number](figure T) profile.Spread {
	v := float64(figure)
	return profile.Spread{Runs: 1, Least: v, Most: v, Mean: v}
}

// startSpreads gives the figures of one run their spreads.
func startSpreads(p *profile.Profile) {
	p.Spreads = &profile.RunSpreads{
		DurationSeconds: spreadOf(p.DurationSeconds), ClientSeconds: spreadOf(p.ClientSeconds), MostConnections: spreadOf(p.Totals.MostConnections),
	}
	visitUsages(p, func(u *profile.Usage, isTotal bool) {
		if u.Count == 0 && !isTotal {
			u.Spreads = nil
			return
		}
		s := &profile.UsageSpreads{Count: spreadOf(u.Count), MaxBits: spreadOf(u.MaxBits), P99Bits: spreadOf(u.P99Bits), JoinBits: spreadOf(u.Worst.JoinBits.Value)}
		if p.SteadySeconds > 0 {
			s.Rate = spreadOf(units.Ratio(max(u.Bits-u.JoinBits, 0), p.ClientSeconds-p.JoinSeconds))
			s.MeanRate, s.PeakRate, s.PeakCalls = spreadOf(u.Worst.MeanRate.Value), spreadOf(u.Worst.PeakRate.Value), spreadOf(u.Worst.PeakCalls.Value)
		}
		u.Spreads = s
	})
}

// visitUsages leaves out those of connections, which have no like in another run.
func visitUsages(p *profile.Profile, f func(u *profile.Usage, isTotal bool)) {
	connections := p.Connections
	p.Connections = nil
	visit(p, func(v any, _ string) {
		if u, isUsage := v.(*profile.Usage); isUsage {
			f(u, u == &p.Totals.Down.Usage || u == &p.Totals.Up.Usage)
		}
	})
	p.Connections = connections
}

// mergeSpread is Chan's update of a mean and a variance, which loses nothing where
// the runs are alike.
func mergeSpread(a, b *profile.Spread) {
	if a.Runs == 0 || b.Runs == 0 {
		if a.Runs == 0 {
			*a = *b
		}
		return
	}
	m, n, gap := float64(a.Runs), float64(b.Runs), b.Mean-a.Mean
	squares := (m-1)*a.StdDev*a.StdDev + (n-1)*b.StdDev*b.StdDev + gap*gap*m*n/(m+n)
	*a = profile.Spread{
		Runs: min(a.Runs+b.Runs, maxNumber), Least: min(a.Least, b.Least), Most: max(a.Most, b.Most),
		Mean: a.Mean + gap*n/(m+n), StdDev: math.Sqrt(squares / (m + n - 1)),
	}
}

// finishSpreads counts the runs that never sent a thing toward its rate, and rounds.
func finishSpreads(p *profile.Profile) {
	var steadyRuns int
	if s := p.Totals.Down.Spreads; s != nil {
		steadyRuns = s.Rate.Runs
	}
	visitUsages(p, func(u *profile.Usage, _ bool) {
		if u.Spreads != nil && u.Spreads.Rate.Runs < steadyRuns {
			mergeSpread(&u.Spreads.Rate, &profile.Spread{Runs: steadyRuns - u.Spreads.Rate.Runs})
		}
	})
	visit(p, func(v any, _ string) {
		if s, isSpread := v.(*profile.Spread); isSpread {
			for _, figure := range []*float64{&s.Least, &s.Most, &s.Mean, &s.StdDev} {
				*figure = min(math.Round(1e6**figure)/1e6, maxNumber)
			}
		}
	})
}
