package live

import (
	"cmp"
	"errors"
	"time"

	"repprof/budget"
	"repprof/capture"
	"repprof/cmd/repprof/internal/session"
	"repprof/decode/profile"
	"repprof/internal/safetext"
)

// lookEvery is how often the views change.
const lookEvery = time.Second

// Watch runs a session into a feed, and posts what it sees on the board, which it
// closes at the end. The pace is that of a replay, or else a Speed of 1. If the
// session fails, the profile up to there comes with the error.
func Watch(s *session.Session, feed *profile.Feed, b *Board, pace session.Pace) (*profile.Profile, error) {
	defer b.Close()
	// A decoder that gives up must not end the relay under the players.
	var decodeErr error
	s.Add = func(d *capture.Datagram) { decodeErr = cmp.Or(decodeErr, feed.Datagram(d)) }
	began := time.Now()
	ended := s.Start(func() {})
	tick := time.NewTicker(lookEvery)
	defer tick.Stop()

	var w window
	for {
		var p *profile.Profile
		var stats capture.Stats
		var err error
		select {
		case <-tick.C:
			s.Look(func(now capture.Stats) { p, stats, err = feed.Snapshot(now), now, decodeErr })
		case sessionErr := <-ended:
			s.Look(func(now capture.Stats) { p, err = feed.Close(now) })
			if p == nil {
				return nil, cmp.Or(sessionErr, err)
			}
			p.Findings = budget.Findings(p)
			return p, errors.Join(sessionErr, err)
		}
		p.Findings = budget.Findings(p)
		m := w.moment(p, stats)
		m.Seconds = pace.From.Seconds() + time.Since(began).Seconds()*pace.Speed
		if err != nil {
			m.Waiting = "Decoding has stopped: " + safetext.Line(err.Error()) + "."
		}
		b.post(m)
	}
}
