package budget

import (
	"maps"
	"math"
	"slices"

	"repprof/decode/profile"
)

// enoughRuns is the number of runs from which a spread can be trusted.
const enoughRuns = 8

// deviations is how many standard deviations above the mean of some runs one more
// run of the same build may lie. A budget has dozens of limits, so each must hold
// in far more than 99 runs of 100. Few runs may agree by luck, and so get more.
func deviations(runs int) float64 { return 3.5 + 12/float64(runs) }

// several reports whether the profile is a sum that has spreads to go by.
func (c *catalog) several() bool { return c.Source.Runs > 1 }

// spread says how a subject's figure differs between the runs of a sum. It has no Runs
// if that is not known. That of a connection is the spread of each run's worst.
func (c *catalog) spread(m *measure, s *subject, d profile.Direction) profile.Spread {
	usage := s.usage[d]
	if s.connection != nil {
		usage = &c.Traffic(d).Usage
	}
	if !c.several() || usage == nil || usage.Spreads == nil {
		return profile.Spread{}
	}
	switch all := usage.Spreads; m {
	case maxSize:
		return all.MaxBits
	case maxP99Size:
		return all.P99Bits
	case maxMeanRate:
		return all.MeanRate
	case maxPeakRate:
		return all.PeakRate
	case maxCallRate:
		return all.PeakCalls
	case maxJoinSize:
		return all.JoinBits
	case maxReliableBuffer:
		return c.bufferSpread(d)
	}
	return profile.Spread{}
}

func (c *catalog) bufferSpread(d profile.Direction) profile.Spread {
	deepest := map[string]float64{}
	for i := range c.Connections {
		if conn := &c.Connections[i]; conn.Run != "" {
			deepest[conn.Run] = max(deepest[conn.Run], float64(conn.Flow(d).ReliablePeak))
		}
	}
	depths := slices.Sorted(maps.Values(deepest))
	if len(depths) < 2 {
		return profile.Spread{}
	}
	n := float64(len(depths))
	var sum, squares float64
	for _, depth := range depths {
		sum += depth
	}
	for _, depth := range depths {
		squares += (depth - sum/n) * (depth - sum/n)
	}
	return profile.Spread{Runs: len(depths), Least: depths[0], Most: slices.Max(depths), Mean: sum / n, StdDev: math.Sqrt(squares / (n - 1))}
}

// noise is how far a figure may pass the highest of several baselines by chance. Few
// baselines get no more than enough would: it is better to fail than to miss growth.
func (c *catalog) noise(m *measure, s *subject, d profile.Direction) float64 {
	spread := c.spread(m, s, d)
	return math.Floor(max(0, spread.Mean+deviations(max(spread.Runs, enoughRuns))*spread.StdDev-spread.Most))
}
