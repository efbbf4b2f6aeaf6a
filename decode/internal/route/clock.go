package route

import (
	"time"

	"repprof/decode/internal/shard"
)

const (
	// A flow's own time may go back by this much through the disorder of a tap.
	flowDisorder = 50 * time.Millisecond
	// One flow may be this far behind another: dumpcap writes its interfaces in batches.
	captureDisorder = 2 * time.Second
	// leastLeap is the shortest silence of a whole game that is taken for a step forward.
	// Even an idle connection sends five packets a second each way.
	leastLeap = 2 * time.Second
	// maxLeap and maxStamp keep sums of times from overflowing, as when a clock is set that stood at 1970.
	maxLeap  = 7 * 24 * time.Hour
	maxStamp = 90 * 365 * 24 * time.Hour
	maxSteps = 4096
)

// A Step is a jump of the capture's clock. The last of maxSteps sums all later ones.
type Step struct {
	Count         int
	Back, Forward time.Duration
	// These are of the game's first datagram after it.
	Time  time.Duration
	Conn  int
	File  string
	Frame int64
}

// A timeline turns the capture's timestamps into times that never fall. A step back
// is taken out. A step forward stays, since a pause of the whole game looks the same.
type timeline struct {
	offset time.Duration // the sum of the steps back, less what leaps were shortened by
	// back is the last step back, and backAt the time of it.
	back, backAt time.Duration
	// noted is the offset at the last datagram that a connection was given.
	noted time.Duration
	// quietFrom and quietUntil bound the last silence of the whole game, by the Router's clock.
	quietFrom, quietUntil time.Duration
	steps                 []Step
}

// setTime replaces a datagram's timestamp with its time.
func (r *Router) setTime(a *arrival) {
	t, f, stamp := &r.timeline, a.flow, a.Time
	behind := r.now - (stamp + t.offset)
	switch {
	case behind > captureDisorder, behind > flowDisorder && f.heard[a.end] && f.stamps[a.end]-stamp > flowDisorder:
		t.offset, t.back, t.backAt = t.offset+behind, behind, r.now
	case t.back > 0 && -behind > t.back/2 && r.now-t.backAt < flowDisorder:
		// It was no step, but a few frames with the wrong time.
		t.offset, t.back = t.offset-t.back, 0
	}
	t.offset -= max(stamp+t.offset-r.now-maxLeap, 0)
	f.stamps[a.end], f.heard[a.end] = stamp, true
	at := min(stamp+t.offset, maxStamp)
	r.now = max(r.now, at)
	a.Time, a.Lag, a.offset = r.now, r.now-at, t.offset
}

// noteSteps records the steps that a datagram of c is the first to show.
func (r *Router) noteSteps(c *connection, a *arrival) {
	t, d := &r.timeline, &a.Datagram
	step := Step{Count: 1, Time: d.Time, Conn: c.Info.Index, File: d.File, Frame: d.Frame}
	step.Back, t.noted = a.offset-t.noted, a.offset
	if r.carriesOn(c, d) {
		step.Forward, t.quietFrom = t.quietUntil-t.quietFrom, t.quietUntil
	}
	last := len(t.steps) - 1
	switch {
	case step.Back < 0 && last >= 0 && t.steps[last].Back == -step.Back && t.steps[last].Forward == 0:
		t.steps = t.steps[:last]
	case step.Back <= 0 && step.Forward == 0:
	case len(t.steps) < maxSteps:
		step.Back = max(step.Back, 0)
		t.steps = append(t.steps, step)
	default:
		all := &t.steps[last]
		all.Count, all.Back, all.Forward = all.Count+1, min(all.Back+max(step.Back, 0), maxStamp), all.Forward+step.Forward
	}
}

// carriesOn reports whether c goes on after the last silence as if there had been none.
// Where its sequences have moved on meanwhile, it was the capture that stopped.
func (r *Router) carriesOn(c *connection, d *shard.Datagram) bool {
	const usualGap = time.Second
	t := &r.timeline
	if t.quietFrom == t.quietUntil || d.Handshake != nil || c.last > t.quietFrom || t.quietFrom-c.last > usualGap || d.Time-t.quietUntil > usualGap {
		return false
	}
	c.CatchUp()
	return c.Started() && !c.Closed && time.Duration(c.Skips(d))*usualGap/2 < t.quietUntil-t.quietFrom
}

// Steps returns the jumps of the capture's clock that fell within the game's traffic.
func (r *Router) Steps() []Step { return r.timeline.steps }
