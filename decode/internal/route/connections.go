package route

import (
	"fmt"
	"slices"
	"time"

	"repprof/decode/internal/handler"
	"repprof/decode/internal/probe"
	"repprof/decode/internal/shard"
	"repprof/decode/span"
	"repprof/internal/wire"
)

// MaxConnections bounds the connections that are open at once.
const MaxConnections = 8192

// How long a silent connection is kept.
const (
	closedWait    = 5 * time.Second
	handshakeWait = time.Minute      // longer than a cookie lasts
	idleWait      = 30 * time.Minute // a game may be stopped in a debugger
	// rejoinAfter is how long after its first data a connection may still see
	// repeats of its own handshake.
	rejoinAfter = 3 * time.Second
)

// A connection is what the router knows of one. The state in its shard.Conn is
// that of the window's start, or of the last CatchUp.
type connection struct {
	*shard.Conn
	flow    *flow
	dialect wire.Dialect
	mapName string // the last that its server was told of

	clientID      uint8
	hasData       bool          // more than the handshake
	playing, last time.Duration // the times of its first data, and of its newest packet
	frame         int64         // of that packet
	file          string
	// expected is, by direction, the last sequence that told it from the connection which it replaced.
	expected [2]struct {
		seq   uint16
		known bool
	}
}

// accept hands a datagram of a game's flow to its connection.
func (r *Router) accept(a *arrival) {
	f, d := a.flow, &a.Datagram
	if r.started == 0 {
		r.origin, r.window, r.timeline.noted = d.Time, a.window, a.offset
		r.start = r.intake.zero.Add(d.Time - a.offset)
	}
	d.Time, d.Dir = d.Time-r.origin, span.Down
	if a.end != f.serverEnd {
		d.Dir = span.Up
	}
	if d.Time-r.clock >= leastLeap {
		r.timeline.quietFrom, r.timeline.quietUntil = r.clock, d.Time
	}
	r.clock = d.Time
	r.mark.pass(r.clock)
	if a.window != r.window {
		r.window = a.window
		r.endWindow(r.clock)
	}
	dialect := &f.server.Dialect
	if f.conn != nil {
		dialect = &f.conn.dialect
	}
	var c *connection
	var h wire.Handshake
	if !d.Cut && probe.ReadHandshake(&h, d.Data, dialect) {
		d.Handshake = new(h)
		c = r.greeted(f, d.Handshake, probe.ClientID(d.Data, dialect))
	} else {
		c = r.addressed(f, d)
		if !c.hasData {
			c.hasData, c.playing = true, d.Time
		}
	}
	if a.offset != r.timeline.noted || d.Time-c.last >= leastLeap {
		r.noteSteps(c, a)
	}
	c.last, c.frame, c.file = d.Time, d.Frame, d.File
	r.shards.Add(c.Conn, d)
}

// greeted returns the connection that a handshake belongs to, which is a new
// one when a client joins again from the same address.
func (r *Router) greeted(f *flow, h *wire.Handshake, clientID uint8) *connection {
	c := f.conn
	if c != nil && !c.hasData && f.previous == nil {
		return c
	}
	f.catchUp()
	opening := h.Type == wire.HandshakeInitial || h.Type == wire.HandshakeChallenge
	switch {
	case c == nil:
	case h.Restart || h.Type > wire.HandshakeAck || c.Knows(h.Cookie):
		return c
	case f.previous != nil && f.previous.Knows(h.Cookie):
		return f.previous
	case !c.Started():
		return c
	case opening && c.Greeted() && !c.Closed && clientID == c.clientID && r.clock-c.playing < rejoinAfter:
		return c
	}
	c = r.connect(f, h.Restart)
	c.clientID = clientID
	return c
}

// addressed returns the connection that a data packet belongs to.
func (r *Router) addressed(f *flow, d *shard.Datagram) *connection {
	if f.conn == nil {
		return r.connect(f, true)
	}
	old, c := f.previous, f.conn
	if old == nil {
		return c
	}
	// To ask the connections, their shards must first catch up, on this one core. So a packet that
	// closely follows one which the new connection expected is its own without asking.
	const closely = 8
	n, numbered := c.Numbers(d.Data)
	expected := &c.expected[d.Dir&1]
	if ahead := wire.SeqDiff(int(n.Seq), int(expected.seq)); numbered && expected.known && 0 < ahead && ahead <= closely {
		expected.seq = n.Seq
		return c
	}
	f.catchUp()
	if c.Greeted() && c.Expects(d.Data, d.Dir) {
		expected.seq, expected.known = n.Seq, numbered && c.Handlers == nil
	} else if old.Expects(d.Data, d.Dir) {
		return old
	}
	return c
}

func (f *flow) catchUp() {
	for _, c := range [...]*connection{f.conn, f.previous} {
		if c != nil {
			c.CatchUp()
		}
	}
}

func (r *Router) connect(f *flow, late bool) *connection {
	s := f.server
	compiled, err := r.Schemas.compile(s.mapName, s.release)
	r.fail(err)
	info := &span.Conn{Index: r.started, Client: f.ends[1-f.serverEnd], Server: s.Server, Late: late, Schema: compiled}
	chosen := r.choice.wants(info)
	c := &connection{Conn: r.shards.Open(info, s.number, s.Dialect, chosen), flow: f, dialect: s.Dialect, last: r.clock}
	c.Unreadable, c.Handlers = s.opaque, handler.NewConn(s.Dialect, r.keyring, s.handlers)
	r.started++
	r.chosen, s.used = r.chosen || chosen, s.used || chosen
	if f.conn != nil {
		f.conn.last = r.clock // give its last packets time to come
	}
	f.conn, f.previous, r.conns = c, f.conn, append(r.conns, c)
	if len(r.conns) > MaxConnections {
		r.shards.Drain()
		r.sweep(r.clock, closedWait)
	}
	if len(r.conns) > MaxConnections {
		r.fail(fmt.Errorf("more connections are open at once than the limit of %d; pick one server with --port", MaxConnections))
	}
	return c
}

// sweep ends the connections that have been silent for too long.
func (r *Router) sweep(now, idle time.Duration) {
	r.conns = slices.DeleteFunc(r.conns, func(c *connection) bool {
		wait := idle
		if c.Closed || c != c.flow.conn {
			wait = closedWait
		} else if !c.Started() {
			wait = min(wait, handshakeWait)
		}
		// A datagram of its flow may be the one in hand, or be waiting in the lookahead.
		over := now-c.last > wait && (c != c.flow.conn || c.flow.last-r.origin < now)
		if over {
			r.end(c, now)
		}
		return over
	})
}

func (r *Router) end(c *connection, now time.Duration) {
	c.assess(true)
	r.shards.End(c.Conn, now, c.file, c.frame)
	switch f := c.flow; {
	case c == f.previous:
		f.previous = nil
	case c == f.conn:
		r.flows.forget(f)
	}
}
