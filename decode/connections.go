package decode

import (
	"fmt"
	"slices"
	"time"

	"repprof/decode/internal/link"
	"repprof/decode/internal/probe"
	"repprof/decode/span"
	"repprof/internal/wire"
)

// maxConnections bounds the connections that are open at once.
const maxConnections = 8192

// How long a silent connection is kept.
const (
	closedWait    = 5 * time.Second
	handshakeWait = time.Minute      // longer than a cookie lasts
	idleWait      = 30 * time.Minute // a game may be stopped in a debugger
	// rejoinAfter is how long after its first data a connection may still see
	// repeats of its own handshake.
	rejoinAfter = 3 * time.Second
)

type connection struct {
	*link.Conn
	flow    *flow
	dialect wire.Dialect
	chosen  bool

	clientID      uint8
	playing, last time.Duration // the times of its first data, and of its newest packet
	frame         int64         // of that packet
	file          string
}

// accept decodes a datagram of a game's flow.
func (d *Decoder) accept(a arrival) {
	f, p := a.flow, a.packet
	if d.started == 0 {
		d.origin = p.Time
	}
	p.Time -= d.origin
	if d.clock = p.Time; a.end != f.serverEnd {
		p.Dir = span.Up
	}
	dialect := &f.server.facts.Dialect
	if f.conn != nil {
		dialect = &f.conn.dialect
	}
	var c *connection
	if h := new(wire.Handshake); !p.Cut && probe.ReadHandshake(h, p.Data, dialect) {
		c = d.greeted(f, h, probe.ClientID(p.Data, dialect))
		c.Handshake(p, h)
	} else {
		c = d.addressed(f, p)
		d.receive(c, p)
	}
	c.last, c.frame, c.file = p.Time, p.Frame, p.File
	d.emit(c, p)
	if d.clock >= d.nextSweep {
		d.sweep(idleWait)
	}
}

func (d *Decoder) receive(c *connection, p *span.Packet) {
	if !c.Started() {
		c.playing = p.Time
	}
	c.Receive(p)
	s := c.flow.server
	if p.Broken {
		s.brokenBits += int64(p.Bits)
	} else {
		s.parsedBits += int64(p.Bits)
	}
	if p.Broken || c.Iris || s.facts.Unreadable != "" {
		d.assess(c, false)
	}
}

// greeted returns the connection that a handshake belongs to, which is a new
// one when a client joins again from the same address.
func (d *Decoder) greeted(f *flow, h *wire.Handshake, clientID uint8) *connection {
	c := f.conn
	opening := h.Type == wire.HandshakeInitial || h.Type == wire.HandshakeChallenge
	switch {
	case c == nil:
	case h.Restart || h.Type > wire.HandshakeAck || c.Knows(h.Cookie):
		return c
	case f.previous != nil && f.previous.Knows(h.Cookie):
		return f.previous
	case !c.Started():
		return c
	case opening && c.Greeted() && !c.Closed && clientID == c.clientID && d.clock-c.playing < rejoinAfter:
		return c
	}
	c = d.connect(f, h.Restart)
	c.clientID = clientID
	return c
}

// addressed returns the connection that a data packet belongs to.
func (d *Decoder) addressed(f *flow, p *span.Packet) *connection {
	if f.conn == nil {
		return d.connect(f, true)
	}
	if old := f.previous; old != nil && (!f.conn.Greeted() || !f.conn.Expects(p)) && old.Expects(p) {
		return old
	}
	return f.conn
}

func (d *Decoder) connect(f *flow, late bool) *connection {
	s := f.server
	info := &span.Conn{Index: d.started, Client: f.ends[1-f.serverEnd], Server: s.info, Late: late, Schema: d.schemaOf(s)}
	c := &connection{Conn: d.shared.NewConn(info, s.number, s.facts.Dialect), flow: f, dialect: s.facts.Dialect, chosen: d.choice.wants(info), last: d.clock}
	c.Unreadable = s.opaque
	d.started++
	d.chosen, s.used = d.chosen || c.chosen, s.used || c.chosen
	if f.conn != nil {
		f.conn.last = d.clock // give its last packets time to come
	}
	f.conn, f.previous, d.conns = c, f.conn, append(d.conns, c)
	if len(d.conns) > maxConnections {
		if d.sweep(closedWait); len(d.conns) > maxConnections {
			d.fail(fmt.Errorf("more connections are open at once than the limit of %d; pick one server with --port", maxConnections))
		}
	}
	return c
}

func (d *Decoder) emit(c *connection, p *span.Packet) {
	if !c.chosen {
		d.output.recycle(p)
		return
	}
	if updates := d.output.updates; len(updates) > 0 {
		p.Updates, d.output.updates = append(p.Updates, updates...), nil
	}
	d.content.Packet(p)
}

// sweep ends the connections that have been silent for too long.
func (d *Decoder) sweep(idle time.Duration) {
	d.nextSweep = d.clock + time.Second
	d.conns = slices.DeleteFunc(d.conns, func(c *connection) bool {
		wait := idle
		if c.Closed || c != c.flow.conn {
			wait = closedWait
		} else if !c.Started() {
			wait = min(wait, handshakeWait)
		}
		// A datagram of its flow may be waiting in the lookahead.
		over := d.clock-c.last > wait && (c != c.flow.conn || c.flow.last-d.origin < d.clock)
		if over {
			d.end(c)
		}
		return over
	})
}

func (d *Decoder) end(c *connection) {
	d.assess(c, true)
	for _, dir := range [...]span.Direction{span.Up, span.Down} {
		p := d.output.take()
		p.Dir, p.Time, p.Frame, p.File = dir, d.clock, c.frame, c.file
		if c.Flush(p); dir == span.Down {
			p.Events = append(p.Events, span.Event{Kind: span.Ended})
		}
		if len(p.Events)+len(p.Bunches)+len(p.Spans) > 0 {
			d.emit(c, p)
		} else {
			d.output.recycle(p)
		}
	}
	c.Release()
	switch f := c.flow; {
	case c == f.previous:
		f.previous = nil
	case c == f.conn:
		d.flows.forget(f)
	}
}
