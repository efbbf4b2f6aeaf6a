package decode

import (
	"time"

	"repprof/decode/internal/probe"
	"repprof/decode/span"
	"repprof/internal/bitio"
)

// While a flow is in question its datagrams wait, and so do all later ones, which
// keeps the capture's order. With this many waiting, the oldest flow is judged
// on what there is.
const (
	maxAhead      = 8192
	maxAheadBytes = 8 << 20
)

// An arrival is a datagram that has not been decoded.
type arrival struct {
	packet *span.Packet
	flow   *flow
	end    int // of the flow, that sent it
}

type lookahead struct {
	queue []arrival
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
func (d *Decoder) wait(a arrival) {
	f := a.flow
	if f.server == nil && !d.inquire(a) {
		d.ignore(a)
	} else {
		d.lookahead.queue = append(d.lookahead.queue, a)
		d.lookahead.bytes += len(a.packet.Data)
	}
	d.pump(false)
}

// inquire adds a datagram to the evidence on its flow. It reports false for one
// that is not worth waiting for.
func (d *Decoder) inquire(a arrival) bool {
	f, p := a.flow, a.packet
	var greeting probe.Greeting
	greeted := false
	if !p.Cut && (f.inquiry == nil || f.inquiry.greeting == nil) {
		given := d.schemas.given.Wire()
		greeting, greeted = probe.FindGreeting(p.Data, &given)
	}
	if f.inquiry == nil {
		terminated := p.Cut || p.Data[len(p.Data)-bitio.Slack-1] != 0
		if !greeted && (!terminated || f.ignored < f.retryAt) {
			return false
		}
		f.inquiry = &inquiry{start: d.now, dueSamples: firstLook, dueTime: d.now + lookEvery}
	}
	q := f.inquiry
	if greeted {
		// What came before is the end of another connection, or other traffic.
		*q = inquiry{greeting: new(greeting), server: 1 - a.end, start: d.now, dueSamples: firstLook, dueTime: d.now + lookEvery}
		if greeting.FromServer {
			q.server = a.end
		}
	}
	if !p.Cut {
		q.samples = append(q.samples, probe.Sample{Data: p.Data, End: a.end})
	}
	return true
}

// pump decodes from the head of the queue, up to a flow that is still in question.
func (d *Decoder) pump(atEnd bool) {
	ahead := &d.lookahead
	for len(ahead.queue) > 0 && d.err == nil {
		a := ahead.queue[0]
		if f := a.flow; f.inquiry != nil {
			if !d.judge(f, atEnd || len(ahead.queue) >= maxAhead || ahead.bytes >= maxAheadBytes) {
				return
			}
			f.inquiry, f.retryAt = nil, 2*(f.ignored+int64(len(f.inquiry.samples)))
		}
		ahead.queue[0], ahead.queue, ahead.bytes = arrival{}, ahead.queue[1:], ahead.bytes-len(a.packet.Data)
		file, frame := a.packet.File, a.packet.Frame
		if a.flow.server != nil {
			d.accept(a)
		} else {
			d.ignore(a)
		}
		d.place(file, frame)
	}
}

func (d *Decoder) ignore(a arrival) {
	a.flow.ignored++
	d.other.add(a)
	d.output.recycle(a.packet)
}
