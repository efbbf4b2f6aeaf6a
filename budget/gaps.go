package budget

import (
	"fmt"
	"math"

	"repprof/decode/profile"
	"repprof/internal/units"
)

// allowForGaps raises the most that a figure can be by what the capture does not hold at all.
func (c *catalog) allowForGaps(f *figure, m *measure, s *subject, d profile.Direction) {
	raise := func(most float64, cause, cure string) {
		// Figures are whole numbers.
		if math.Floor(most) > f.most {
			f.most = math.Floor(most)
			if f.unread == nil {
				f.cause, f.cure = cause, cure
			}
		}
	}
	if m.unit == unitRate || m.unit == unitCalls {
		missing := c.missingShare(s, d)
		raise(f.most/(1-missing), fmt.Sprintf("the capture lacks %s of a connection's packets", units.Percent(missing)), recordAgain)
	}
	step := c.Gaps.ClockForwardSeconds
	if step == 0 || !m.timed {
		return
	}
	const cause, cure = "the capture's clock steps forward", "Record again on a machine whose clock is steady."
	switch {
	case m == maxMeanRate:
		stretch := 1.0
		for i := range c.Connections {
			if steady := c.Connections[i].SteadySeconds; steady > step {
				stretch = max(stretch, steady/(steady-step))
			}
		}
		raise(f.most*stretch, cause, cure)
	case m != maxJoinSize:
		// The step may cut the worst second in two.
		raise(2*f.most, cause, cure)
	case s.usage[d] != nil:
		// It may end a warm-up early.
		raise(f.most+math.Ceil(c.WarmupSeconds)*float64(s.usage[d].Worst.PeakRate.Value), cause, cure)
	}
}

// missingShare is the largest share of its packets that the capture lacks, of any
// connection whose rates count toward s.
func (c *catalog) missingShare(s *subject, d profile.Direction) float64 {
	share := func(missing, seen int64) float64 { return float64(missing) / float64(missing+max(seen, 1)) }
	of := func(conn *profile.Connection) float64 {
		if conn.SteadySeconds == 0 {
			return 0
		}
		return share(conn.Flow(d).MissedPackets, conn.Flow(d).Packets)
	}
	most := share(c.Gaps.DroppedPackets, c.Totals.Packets)
	if s.connection != nil {
		return max(most, of(s.connection))
	}
	for i := range c.Connections {
		most = max(most, of(&c.Connections[i]))
	}
	return most
}
