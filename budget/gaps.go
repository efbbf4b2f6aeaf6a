package budget

import (
	"fmt"
	"math"
	"slices"

	"repprof/decode/profile"
	"repprof/internal/units"
)

const steadyClock = "Record again on a machine whose clock is steady."

// raise lets f be as much as most. Figures are whole numbers.
func (f *figure) raise(most float64, cause, cure string) {
	if math.Floor(most) > f.most {
		f.most = math.Floor(most)
		if f.cause == "" {
			f.cause, f.cure = cause, cure
		}
	}
}

// warmupInDoubt reports whether a connection's real warm-up may have ended before the measured one.
func (c *catalog) warmupInDoubt(conn *profile.Connection) bool {
	return conn.Late || c.Gaps.ClockBackSeconds > 0
}

// allowForWarmup raises a rate by what was left out of it as a warm-up that is in doubt.
func (c *catalog) allowForWarmup(f *figure, m *measure, s *subject, d profile.Direction, list []*unread) {
	if m.unit != unitRate && m.unit != unitCalls || c.Gaps.LateConnections == 0 && c.Gaps.ClockBackSeconds == 0 {
		return
	}
	if s.connection != nil && !c.warmupInDoubt(s.connection) {
		return
	}
	var bits, sends float64
	for _, usage := range usagesOf(s, d, list) {
		bits += float64(usage.Worst.JoinBits.Value)
		if usage == s.usage[d] {
			sends += float64(usage.JoinCount)
		} else {
			sends += float64(usage.Worst.JoinBits.Value / leastSendBits)
		}
	}
	most := f.most + bits
	switch {
	case m == maxCallRate:
		most = f.most + min(sends, bits/leastSendBits)
	case m == maxMeanRate:
		most = f.most + bits/c.shortestInDoubt(s)
	case s.connection != nil && c.Timeline.Buckets > 0 && len(s.connection.Flow(d).Series.Values) > 0:
		most = min(most, c.peakOfWarmup(s.connection.Flow(d).Series))
	}
	const effect = ", so what it leaves out as the warm-up may be steady play"
	if c.Gaps.LateConnections > 0 {
		f.raise(most, "the capture starts after a client joined"+effect, "Start the capture before clients join, or set warmup: 0s.")
	} else {
		f.raise(most, "the capture's clock steps back"+effect, steadyClock)
	}
}

// shortestInDoubt is the fewest seconds that a mean of s is over, where the warm-up is in doubt.
func (c *catalog) shortestInDoubt(s *subject) float64 {
	if s.connection != nil {
		return max(s.connection.SteadySeconds, 1)
	}
	least := math.Inf(1)
	for i := range c.Connections {
		if c.warmupInDoubt(&c.Connections[i]) {
			least = min(least, max(c.Connections[i].SteadySeconds, 1))
		}
	}
	return least
}

// peakOfWarmup is the most that any second which starts in a flow's warm-up can hold.
func (c *catalog) peakOfWarmup(bits profile.Series) float64 {
	buckets := func(seconds float64) int { return int(min(math.Ceil(seconds/c.Timeline.BucketSeconds), 1<<30)) + 1 }
	var sum, most int64
	for i, value := range bits.Values[:min(buckets(c.WarmupSeconds)+buckets(1), len(bits.Values))] {
		sum += value - bits.At(bits.First+i-buckets(1))
		most = max(most, sum)
	}
	return float64(most)
}

// allowForGaps raises the most that a figure can be by what the capture does not hold at all.
func (c *catalog) allowForGaps(f *figure, r *rule, m *measure, s *subject, d profile.Direction, list []*unread) {
	if m.unit == unitRate || m.unit == unitCalls {
		missing := c.missingShare(s, d)
		f.raise(f.most/(1-missing), fmt.Sprintf("the capture lacks %s of a connection's packets", units.Percent(missing)), recordAgain)
	}
	if c.countsOutOfTurn(r, m, s) {
		f.raise(2*f.most, "some of a packet's bunches may have waited for a missed one, and count with a later packet", recordAgain)
	}
	step := c.Gaps.ClockForwardSeconds
	if len(c.Source.Files) > 1 {
		step += c.Gaps.ClockBackSeconds // which each file may have, and so be taken out more than once
	}
	if step == 0 || !m.timed {
		return
	}
	const cause, cure = "the capture's clock steps", steadyClock
	switch {
	case m == maxMeanRate:
		stretch := 1.0
		for i := range c.Connections {
			// A connection that is shorter than several steps together may still span one.
			if steady := c.Connections[i].SteadySeconds; steady > step || c.Gaps.ClockSteps > 1 {
				stretch = max(stretch, steady/max(steady-step, 1))
			}
		}
		f.raise(f.most*stretch, cause, cure)
	case m != maxJoinSize:
		// The step may cut the worst second in two.
		f.raise(2*f.most, cause, cure)
	default:
		// It may end a warm-up early.
		var peak int64
		for _, usage := range usagesOf(s, d, list) {
			peak += usage.Worst.PeakRate.Value
		}
		f.raise(f.most+math.Ceil(c.WarmupSeconds)*float64(peak), cause, cure)
	}
}

// usagesOf lists what was read of s in one direction, and then what may be more of it.
func usagesOf(s *subject, d profile.Direction, list []*unread) (usages []*profile.Usage) {
	if s.usage[d] != nil {
		usages = append(usages, s.usage[d])
	}
	for _, u := range list {
		if u.direction == d && u.usage != s.usage[d] && s.connection == nil {
			usages = append(usages, u.usage)
		}
	}
	return usages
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

// countsOutOfTurn reports whether a figure is of one packet, and bunches may have been counted with
// another than their own. Those that waited for a missed packet are all read with a later one.
func (c *catalog) countsOutOfTurn(r *rule, m *measure, s *subject) bool {
	whenRead := []string{"control", "spawn", "block_header", "property", "fast_array", "rpc", "unattributed"}
	return m == maxSize && r.selector == categoryRule && c.Gaps.MissedPackets > 0 && slices.Contains(whenRead, s.name)
}

// leastIfWhole is the least that a figure could be in a capture that lacked no packet.
func (c *catalog) leastIfWhole(r *rule, m *measure, s *subject, f figure) float64 {
	switch usage := s.usage[f.direction]; {
	case usage == nil:
	case m == maxP99Size && (c.Gaps.MissedPackets > 0 || c.Gaps.LateConnections > 0):
		// With fewer small updates, the percentile falls on a larger one.
		return float64(percentile(usage, 98))
	case c.countsOutOfTurn(r, m, s):
		return 0
	}
	return f.value
}

// percentile is the size that so many percent of the updates are within.
func percentile(usage *profile.Usage, percent int64) int64 {
	var within int64
	for _, size := range usage.Sizes {
		within += size[1]
		if 100*within >= percent*usage.Count {
			return size[0]
		}
	}
	return usage.P99Bits
}
