package profile

import (
	"slices"
	"time"

	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
)

func init() { register[streaks]() }

const (
	streakCalls = 15 // in one second
	streakTime  = 2 * time.Second
	maxSites    = 64      // reliable RPCs of one actor
	maxCallers  = 1 << 12 // actors of one connection
)

// streaks finds the reliable RPCs that are called many times a second on one channel.
type streaks struct {
	rows  sum.ByField[record[float64]] // calls a second
	sites sum.ByConn[map[*span.Object][]site]
}

// A site is one reliable RPC on one channel.
type site struct {
	row   *sum.Row
	times [streakCalls]time.Duration // of its latest calls
	calls int
	// A streak runs from start, and has had that many calls since.
	start     time.Duration
	intervals int
}

// Wants leaves out unreliable RPCs: a multicast rides in its actor's update, which may be reliable.
func (*streaks) Wants(row *span.Row, _ bool) bool {
	return row.Kind == span.RPC && (row.RPC == nil || row.RPC.Reliable == nil || *row.RPC.Reliable)
}

func (e *streaks) ObserveSend(b *builder, send *sum.Send, _ []span.Span) {
	if !send.Bunch.Flags.Has(span.Reliable) || !b.Counted {
		return
	}
	actors, actor := e.sites.Of(b.Now.Conn), send.Bunch.Actor
	sites := (*actors)[actor]
	i := slices.IndexFunc(sites, func(s site) bool { return s.row == send.Row })
	if i < 0 {
		if len(sites) == maxSites || len(*actors) >= maxCallers {
			return
		}
		i, sites = len(sites), append(sites, site{row: send.Row})
		sum.Put(actors, actor, sites)
	}
	rate := sites[i].call(b.At)
	if rate > 0 {
		e.rows.Of(&b.Now, send.Field).raise(b, rate)
	}
}

// call returns the rate of the streak that this call completes, or 0.
func (s *site) call(now time.Duration) (rate float64) {
	s.times[s.calls%streakCalls] = now
	s.calls++
	oldest := s.times[s.calls%streakCalls]
	switch {
	case s.calls < streakCalls || now-oldest >= time.Second:
		s.intervals = 0
		return 0
	case s.intervals == 0:
		s.start, s.intervals = oldest, streakCalls-1
	default:
		s.intervals++
	}
	if now-s.start >= streakTime {
		rate, s.intervals = float64(s.intervals)/(now-s.start).Seconds(), 0
	}
	return rate
}

func (e *streaks) Destroy(b *builder, o *span.Object) { delete(*e.sites.Of(b.Now.Conn), o) }

func (e *streaks) End(b *builder) { e.sites.Remove(b.Now.Conn) }

func (e *streaks) Merge(other *streaks, _ *builder) {
	e.rows.Merge(&other.rows, func(into, from *record[float64]) { into.merge(*from) })
}

func (e *streaks) Write(s *summary) {
	for cost, row := range s.Rows.List {
		if rate := e.rows.Get(row.Own.Key); rate.value > 0 {
			s.p.Evidence.Streaks = append(s.p.Evidence.Streaks, Streak{s.witness(cost, rate.proof), rate.value})
		}
	}
}
