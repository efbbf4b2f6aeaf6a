package live

import (
	"cmp"
	"sync"
	"time"

	"repprof/budget"
	"repprof/capture"
	"repprof/decode/profile"
)

// maxUnsaved is how many periods may wait for a slow disk before the capture does.
const maxUnsaved = 16

// Periods has a session's profile saved every so often. Periods end on multiples of
// their length, by the packets' clock, so those of many servers line up.
type Periods struct {
	every time.Duration
	feed  *profile.Feed
	ended chan *profile.Profile
	saver sync.WaitGroup

	end    time.Time // of the current period; zero while that is empty
	latest time.Time // of the newest datagram, and of the silence since
	heard  bool      // a datagram, since the last look
	// earlier has the findings of the last period that ended, at earlierEnd.
	earlier    []profile.Finding
	earlierEnd time.Time
}

// NewPeriods calls save on a goroutine of its own. The feed needs Options.Periods.
func NewPeriods(feed *profile.Feed, every time.Duration, save func(*profile.Profile)) *Periods {
	ps := &Periods{every: every, feed: feed, ended: make(chan *profile.Profile, maxUnsaved)}
	ps.saver.Go(func() {
		for p := range ps.ended {
			save(p)
		}
	})
	return ps
}

// before ends the period if a datagram at that time belongs to a later one.
func (ps *Periods) before(at time.Time, stats func() capture.Stats) {
	if !ps.end.IsZero() && !at.Before(ps.end) {
		ps.endPeriod(stats())
	}
	if ps.end.IsZero() {
		ps.end = at.Truncate(ps.every).Add(ps.every)
	}
	ps.latest, ps.heard = at, true
}

// look ends the period once silence has filled the rest of it. passed is the time since the last look.
func (ps *Periods) look(passed time.Duration, stats capture.Stats) {
	if !ps.heard {
		ps.latest = ps.latest.Add(passed)
	}
	ps.heard = false
	if !ps.end.IsZero() && !ps.latest.Before(ps.end) {
		ps.endPeriod(stats)
	}
}

func (ps *Periods) endPeriod(stats capture.Stats) {
	ps.end = time.Time{}
	if p := ps.feed.EndPeriod(stats); p != nil {
		p.Findings = budget.Findings(p)
		ps.earlier, ps.earlierEnd = p.Findings, ps.latest
		ps.ended <- p
	}
}

// recent returns the current period, and the findings of the one before it if that is
// not long gone: a new period takes a while to raise them again.
func (ps *Periods) recent(stats capture.Stats) (*profile.Profile, []profile.Finding) {
	if ps.latest.Sub(ps.earlierEnd) > ps.every {
		ps.earlier = nil
	}
	return cmp.Or(ps.feed.Period(stats), new(profile.Profile)), ps.earlier
}

// close returns when the last period has been saved.
func (ps *Periods) close(stats capture.Stats) {
	ps.endPeriod(stats)
	close(ps.ended)
	ps.saver.Wait()
}
