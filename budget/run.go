package budget

import (
	"fmt"
	"math"
	"time"

	"repprof/decode/profile"
	"repprof/internal/units"
)

// leastOfBaseline is the share of a baseline's client-seconds that a run must have,
// where the budget does not say how large a run must be.
const leastOfBaseline = 0.25

// A runSize is how much play a profile holds. For a sum it is that of the smallest run.
type runSize struct {
	clients, seconds, clientSeconds float64
}

func sizeOf(p *profile.Profile) runSize {
	if p.Source.Runs > 0 {
		return runSize{p.Spreads.MostConnections.Least, p.Spreads.DurationSeconds.Least, p.Spreads.ClientSeconds.Least}
	}
	return runSize{float64(p.Totals.MostConnections), p.DurationSeconds, p.ClientSeconds}
}

// checkSize keeps a playtest that died from passing for want of traffic.
func (c *checker) checkSize() {
	const died = " A playtest that ended early proves little: find out why, and run it again."
	size := sizeOf(c.now.Profile)
	lasts, needs := units.Duration(units.Seconds(size.seconds)), units.Duration(c.minDuration.value)
	longEnough := size.seconds >= c.minDuration.value.Seconds()-instant
	if lasts == needs && !longEnough {
		lasts = "just under " + lasts
	}
	check := func(key string, line int, enough bool, has, least string) {
		result := Result{Status: Passed, Line: line, Check: key, Subject: c.now.Source.Kind}
		result.Message = fmt.Sprintf("It %s, and needs %s.", has, least)
		switch {
		case line == 0:
		case !c.hasTraffic():
			result.Subject = profile.SourceCapture
			c.withoutTraffic(result)
		case enough:
			c.results = append(c.results, result)
		default:
			result.Status, result.Message = Unsure, result.Message+died
			c.results = append(c.results, result)
		}
	}
	check("min_clients", c.minClients.line, size.clients >= float64(c.minClients.value),
		"has "+units.Plural(int(size.clients), "client")+" at once", units.Count(c.minClients.value))
	check("min_duration", c.minDuration.line, longEnough, "lasts "+lasts, needs)

	if c.minClients.given() || c.minDuration.given() || c.baseline == nil || !c.hasTraffic() {
		return
	}
	if before := sizeOf(c.baseline.Profile).clientSeconds; size.clientSeconds < leastOfBaseline*before {
		c.doubt("baseline", c.now.Source.Kind, 0, "It has %s client-seconds, under a quarter of the baseline's %s.%s If it is meant to be this small, set min_clients or min_duration.",
			units.Decimal(size.clientSeconds), units.Decimal(before), died)
	}
}

// draftSize returns the lines that ask for half of a run's clients, and three quarters of its length.
func draftSize(p *profile.Profile) string {
	size := sizeOf(p)
	duration := units.Seconds(size.seconds * 3 / 4).Truncate(time.Millisecond)
	if duration >= time.Second {
		duration = duration.Truncate(time.Second)
	}
	return fmt.Sprintf("min_clients: %.0f  # a smaller or shorter run exits 2\nmin_duration: %s\n", math.Ceil(size.clients/2), duration)
}
