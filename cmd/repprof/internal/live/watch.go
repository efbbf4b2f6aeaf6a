package live

import (
	"cmp"
	"errors"
	"math"
	"time"

	"repprof/budget"
	"repprof/capture"
	"repprof/cmd/repprof/internal/session"
	"repprof/decode/profile"
	"repprof/internal/safetext"
)

// lookEvery is how often the views change.
const lookEvery = time.Second

// Extras run beside the views. Each may be nil.
type Extras struct {
	Periods *Periods
	// Observe is given each look, and must not change it.
	Observe func(Look)
}

// A Look is a session at one time.
type Look struct {
	// Session is all of it so far. Recent is the current period, or without periods the same.
	Session, Recent *profile.Profile
	// Findings are those of Recent, and of the period before it.
	Findings []profile.Finding
	Moment   *Moment
	Err      error // why decoding has stopped
}

// Watch runs a session into a feed, and posts what it sees on the board, its last
// state included. The pace is that of a replay, or else a Speed of 1. If the
// session fails, the profile up to there comes with the error.
func Watch(s *session.Session, feed *profile.Feed, b *Board, pace session.Pace, extras Extras) (*profile.Profile, error) {
	// A decoder that gives up must not end the relay under the players.
	var decodeErr error
	periods := extras.Periods
	s.Add = func(d *capture.Datagram) {
		if periods != nil {
			periods.before(d.Time, s.SoFar)
		}
		decodeErr = cmp.Or(decodeErr, feed.Datagram(d))
	}
	began := time.Now()
	ended := s.Start(func() {})
	tick := time.NewTicker(lookEvery)
	defer tick.Stop()

	var w window
	// The clock of a replay stops at its end, but each moment must be later than the last.
	var seconds float64
	end := cmp.Or(pace.Until.Seconds(), math.Inf(1))
	clock := func() float64 {
		seconds = max(min(pace.From.Seconds()+time.Since(began).Seconds()*pace.Speed, end), math.Nextafter(seconds, math.Inf(1)))
		return seconds
	}
	for {
		var p, recent *profile.Profile
		var earlier []profile.Finding
		var stats capture.Stats
		var err error
		select {
		case <-tick.C:
			s.Look(func(now capture.Stats) {
				p, stats, err = feed.Snapshot(now), now, decodeErr
				if periods != nil {
					periods.look(time.Duration(float64(lookEvery)*pace.Speed), now)
				}
				if periods != nil && extras.Observe != nil {
					recent, earlier = periods.recent(now)
				}
			})
		case sessionErr := <-ended:
			s.Look(func(now capture.Stats) {
				p, err = feed.Close(now)
				stats = now
				if periods != nil {
					periods.close(now)
				}
			})
			if p == nil {
				return nil, cmp.Or(sessionErr, err)
			}
			p.Findings = budget.Findings(p)
			if pace.Speed > 1 {
				end = pace.From.Seconds() + p.DurationSeconds
			}
			w.end()
			m := w.moment(p, stats)
			m.Seconds, m.Ended, m.Stalled = clock(), true, 0
			b.post(m)
			return p, errors.Join(sessionErr, err)
		}
		p.Findings = budget.Findings(p)
		m := w.moment(p, stats)
		m.Seconds = clock()
		if err != nil {
			m.Waiting = "Decoding has stopped: " + safetext.Line(err.Error()) + "."
		}
		b.post(m)
		if extras.Observe != nil {
			look := Look{Session: p, Recent: p, Findings: p.Findings, Moment: m, Err: err}
			if recent != nil {
				look.Recent, look.Findings = recent, append(budget.Findings(recent), earlier...)
			}
			extras.Observe(look)
		}
	}
}
