package route

import (
	"slices"
	"time"

	"repprof/decode/internal/probe"
	"repprof/internal/bitio"
	"repprof/internal/queue"
)

// While a flow is in question its datagrams wait, and so do all later ones, which
// keeps the capture's order. With this many waiting, the oldest flow is judged
// on what there is.
const (
	maxAhead      = 8192
	maxAheadBytes = 8 << 20
)

type lookahead struct {
	queue queue.Queue[*arrival]
	bytes int
}

// An inquiry gathers the evidence on whether a flow is a game's, and in which dialect.
type inquiry struct {
	samples  []probe.Sample
	greeting *probe.Greeting
	server   int // the end that the greeting shows to be the server
	start    time.Duration

	// The evidence is next weighed at that many samples, or at that time.
	dueSamples int
	dueTime    time.Duration
	// playing is set once actors' data has been seen, which was at that time and count.
	playing      bool
	playingSince time.Duration
	playingFrom  int
}

// wait takes a datagram that cannot be decoded at once.
func (r *Router) wait(a *arrival) {
	f := a.flow
	if f.server == nil && !r.inquire(a) {
		r.ignore(a)
	} else {
		kept := *a // its batch will be used again
		kept.Data = slices.Clone(a.Data)
		if f.inquiry != nil && !a.Cut {
			f.inquiry.samples = append(f.inquiry.samples, probe.Sample{Data: kept.Data, End: a.end})
		}
		r.lookahead.queue.Push(&kept)
		r.lookahead.bytes += len(a.Data)
	}
	r.pump(false)
}

// inquire opens an inquiry into a datagram's flow, and looks for a handshake. It
// reports false for a datagram that is not worth waiting for.
func (r *Router) inquire(a *arrival) bool {
	f, p := a.flow, &a.Datagram
	var greeting probe.Greeting
	greeted := false
	if !p.Cut && (f.inquiry == nil || f.inquiry.greeting == nil) {
		given := r.Schemas.given.Wire()
		greeting, greeted = probe.FindGreeting(p.Data, &given)
	}
	if f.inquiry == nil {
		terminated := p.Cut || p.Data[len(p.Data)-bitio.Slack-1] != 0
		if !greeted && (!terminated || f.ignored < f.retryAt) {
			return false
		}
		f.inquiry = &inquiry{start: r.now, dueSamples: firstLook, dueTime: r.now + lookEvery}
	}
	q := f.inquiry
	if greeted {
		// What came before is the end of another connection, or other traffic.
		*q = inquiry{greeting: new(greeting), server: 1 - a.end, start: r.now, dueSamples: firstLook, dueTime: r.now + lookEvery}
		if greeting.FromServer {
			q.server = a.end
		}
	}
	return true
}

// pump decodes from the head of the queue, up to a flow that is still in question.
func (r *Router) pump(atEnd bool) {
	ahead := &r.lookahead
	for ahead.queue.Len() > 0 && r.err == nil {
		a := *ahead.queue.At(0)
		if f := a.flow; f.inquiry != nil {
			if !r.judge(f, atEnd || ahead.queue.Len() >= maxAhead || ahead.bytes >= maxAheadBytes) {
				return
			}
			f.inquiry, f.retryAt = nil, 2*(f.ignored+int64(len(f.inquiry.samples)))
		}
		ahead.queue.Pop()
		ahead.bytes -= len(a.Data)
		if a.flow.server != nil {
			r.accept(a)
		} else {
			r.ignore(a)
		}
		r.place(a.File, a.Frame)
	}
}

func (r *Router) ignore(a *arrival) {
	a.flow.ignored++
	r.other.add(a)
}
