package budget

import (
	"fmt"

	"repprof/decode/profile"
	"repprof/internal/units"
)

// A measure is one figure that a rule can limit.
type measure struct {
	key       string
	noun      string // what a message calls it
	unit      string
	parse     func(string) (amount, error)
	selectors []string
	// floor is the growth, in unit, that two runs of one build can show.
	floor float64
	// eitherWay is set if, with no direction given, the worse of the two counts.
	eitherWay bool
	// timed is set if the figure depends on the warm-up.
	timed bool
	take  func(*profile.Profile, *subject, profile.Direction) figure
	// weigh gives a part's share of the figure. It is nil if parts have none.
	weigh func(part) (float64, string)
}

// A figure is a measure taken of one subject.
type figure struct {
	// value is what was measured. The true figure lies between least and most.
	value, least, most float64
	// cause says what most allows for above all, and cure how to be rid of that.
	cause, cure string
	unread      *unread // if that is the cause
	// excuse says why least is under value, and what to do.
	excuse string

	place     profile.Place
	direction profile.Direction
	// doubt says why the figure could not be taken. With excused set, a wildcard
	// may pass over this subject, so long as it measures another.
	doubt   string
	excused bool
}

var (
	maxSize = &measure{
		key: "max_size", noun: "largest update", unit: unitBits, parse: parseSize, selectors: selectors,
		floor: 8, eitherWay: true, weigh: largestBits,
		take: func(_ *profile.Profile, s *subject, d profile.Direction) figure {
			return figure{value: float64(s.usage[d].MaxBits), place: s.usage[d].Largest}
		},
	}
	maxP99Size = &measure{
		key: "max_p99_size", noun: "99th percentile of its size", unit: unitBits, parse: parseSize,
		selectors: []string{structRule, propertyRule, rpcRule, classRule, actorRule},
		floor:     8, eitherWay: true, weigh: largestBits,
		take: func(_ *profile.Profile, s *subject, d profile.Direction) figure {
			return figure{value: float64(s.usage[d].P99Bits), place: s.usage[d].Largest}
		},
	}
	// maxDeclaredSize is taken of the schema, and not of the traffic.
	maxDeclaredSize = &measure{
		key: "max_declared_size", noun: "largest size that the schema allows", unit: unitBits, parse: parseSize,
		selectors: []string{structRule, propertyRule, rpcRule}, weigh: largestBits,
	}
	maxMeanRate = &measure{
		key: "max_mean_rate", noun: "mean rate", unit: unitRate, parse: parseRate, selectors: selectors,
		floor: 16 * 8, timed: true, weigh: steadyRate,
		take: afterWarmup(func(w *profile.Worst) profile.Figure { return w.MeanRate }),
	}
	maxPeakRate = &measure{
		key: "max_peak_rate", noun: "rate in its worst second", unit: unitRate, parse: parseRate, selectors: selectors,
		floor: 64 * 8, timed: true, weigh: steadyRate,
		take: afterWarmup(func(w *profile.Worst) profile.Figure { return w.PeakRate }),
	}
	maxCallRate = &measure{
		key: "max_call_rate", noun: "rate of sends in its worst second", unit: unitCalls, parse: parseCalls, selectors: selectors,
		floor: 2, timed: true,
		take: afterWarmup(func(w *profile.Worst) profile.Figure { return w.PeakCalls }),
	}
	maxJoinSize = &measure{
		key: "max_join_size", noun: "size sent during the warm-up", unit: unitBits, parse: parseSize, selectors: selectors,
		floor: 128 * 8, timed: true, take: joinSize,
		weigh: func(p part) (float64, string) { return p.joinBits, unitBits },
	}
	maxReliableBuffer = &measure{
		key: "max_reliable_buffer", noun: "fullest reliable buffer", unit: unitBunches, parse: parseDepth,
		selectors: []string{connectionRule}, floor: 8, eitherWay: true, take: reliablePeak,
		weigh: func(p part) (float64, string) { return p.bunches, unitBunches },
	}

	measures = []*measure{maxSize, maxP99Size, maxDeclaredSize, maxMeanRate, maxPeakRate, maxCallRate, maxJoinSize, maxReliableBuffer}
)

func largestBits(p part) (float64, string) { return p.maxBits, unitBits }
func steadyRate(p part) (float64, string)  { return p.rate, unitRate }

func warmupOf(p *profile.Profile) string { return units.Duration(units.Seconds(p.WarmupSeconds)) }

func afterWarmup(pick func(*profile.Worst) profile.Figure) func(*profile.Profile, *subject, profile.Direction) figure {
	return func(p *profile.Profile, s *subject, d profile.Direction) figure {
		worst := pick(&s.usage[d].Worst)
		f := figure{value: float64(worst.Value), place: worst.Place, excused: true}
		switch {
		case p.SteadySeconds == 0:
			f.doubt = fmt.Sprintf("No connection goes on for a second after its warm-up of %s. Record for longer.", warmupOf(p))
		case s.connection != nil && s.connection.SteadySeconds == 0:
			f.doubt = fmt.Sprintf("It has under a second after its warm-up of %s.", warmupOf(p))
		}
		return f
	}
}

func joinSize(p *profile.Profile, s *subject, d profile.Direction) figure {
	worst := s.usage[d].Worst.JoinBits
	f := figure{value: float64(worst.Value), place: worst.Place, excused: true}
	if p.WarmupSeconds == 0 {
		f.doubt = "The warm-up is 0 s, so nothing counts as joining."
		return f
	}
	for i := range p.Connections {
		c := &p.Connections[i]
		// With --from, the start of a warm-up may lie outside the profile.
		whole := c.Seconds-c.SteadySeconds >= p.WarmupSeconds-instant && (p.Source.FromSeconds == 0 || c.SteadySeconds > 0)
		if whole && !c.Late && (s.connection == nil || s.connection == c) {
			return f
		}
	}
	f.doubt = fmt.Sprintf("The capture does not hold a whole join: a handshake, and the %s after it.", warmupOf(p))
	return f
}

func reliablePeak(p *profile.Profile, s *subject, d profile.Direction) figure {
	c := s.connection
	flow := c.Flow(d)
	f := figure{value: float64(flow.ReliablePeak), place: profile.Place{Connection: c.ID}}
	if flow.Buffer != nil {
		f.place = flow.Buffer.Place
	}
	switch {
	case p.Source.Kind == profile.SourceReplay:
		f.doubt = "A replay has no acks, so it does not show the reliable buffer."
	case p.Iris.Connections > 0:
		f.doubt = "The game replicates with Iris, whose reliable data does not go through a channel's buffer. Remove this limit."
	case c.Unreadable:
		f.doubt = "Its packets could not be read."
	case c.Down.Packets == 0 || c.Up.Packets == 0:
		f.doubt = "The capture has only one of its directions, so the acks are missing."
	}
	return f
}

var bothWays = []profile.Direction{profile.Down, profile.Up}

// directions lists those that a rule asks for.
func (m *measure) directions(r *rule) []profile.Direction {
	switch {
	case r.direction != "":
		return []profile.Direction{profile.Direction(r.direction)}
	case m.eitherWay || r.selector == rpcRule:
		return bothWays
	}
	return bothWays[:1]
}

// of takes the measure in the direction that the rule asks for.
func (m *measure) of(p *profile.Profile, r *rule, s *subject) figure {
	if m == maxDeclaredSize {
		return declaredSize(s)
	}
	directions := m.directions(r)
	var worst *figure
	for _, d := range directions {
		if s.usage[d] == nil {
			continue
		}
		if f := m.take(p, s, d); worst == nil || f.value > worst.value {
			f.direction, worst = d, &f
		}
	}
	if worst == nil {
		other := map[profile.Direction]profile.Direction{profile.Down: profile.Up, profile.Up: profile.Down}[directions[0]]
		doubt := fmt.Sprintf("It was never sent %s. To limit what goes the other way, write \"direction: %s\".", directions[0], other)
		return figure{direction: directions[0], doubt: doubt, excused: true}
	}
	return *worst
}

func declaredSize(s *subject) figure {
	if s.declared.Unbounded != "" {
		return figure{value: float64(s.declared.MinBits), doubt: "Its size has no bound: " + s.declared.Unbounded + "."}
	}
	return figure{value: float64(s.declared.MaxBits)}
}
