package sum

import (
	"time"

	"repprof/decode/profile/internal/tally"
	"repprof/decode/span"
)

// leastData is how many packets it takes to call a connection unreadable.
const leastData = 3

// A Conn is a connection that has not yet ended.
type Conn struct {
	Src   *span.Conn
	Flows [2]Flow // by direction
	// First and Last are of the packets that were counted.
	First, Last Position
	Packets     int64
	Facts
	// Resumed is set if it began before the Sum did.
	Resumed bool
	// SampleAt is for the Sum's user: the time from which it next wants a closer look.
	SampleAt time.Duration

	// It counts as connected from start to end: its packets, or as much as is counted of its life.
	start, end time.Duration
	history    *History // of its shard
	log        tally.Log

	listed     bool
	steadyFrom time.Duration // the end of its warm-up
	slot       int           // dense, among the shard's open connections
	heard      [2]bool       // by direction
	data       int64         // packets that are not handshakes
	broken     int64
	cut        int64
	// firstGap is of a missed or cut packet.
	firstGap, firstBroken Position
	objects               map[*Class]*presence
	shapes                metShapes
	exportAcks            exportAcks
	handlers              Handlers
	iris                  Iris
}

// Facts are what a connection says of itself. They are for the Sum's user to set.
type Facts struct {
	// Netspeed is in bytes a second; 0 if the client has not asked.
	Netspeed int
	// Close says how it ended, at ClosedAt, and CloseText has the peer's words.
	Close, CloseText string
	ClosedAt         Position
}

// A Flow is one direction of a connection.
type Flow struct {
	cells cells
	// reportedBits differs from the bits of its packets while a bunch waits for the rest of its pieces.
	reportedBits int64
	Counts
	sizes    tally.Sizes // in bytes
	echo     time.Duration
	echoes   int64
	silences silences
	unowned  map[uint32]pieces // by channel
}

// Counts are the figures of a flow that simply add up.
type Counts struct {
	TransportBits, Lost, Missed, Resent int64
	Largest                             Figure
	Series, Depth                       tally.Series
}

// A presence is how many objects of a class a client has, and has had.
type presence struct {
	count  int64
	since  time.Duration
	micros int64
}

// until is the time that the client has had them by then.
func (p *presence) until(c *Conn, now time.Duration) int64 {
	if c.Packets == 0 {
		return 0
	}
	return p.micros + p.count*max(min(now, c.end).Microseconds()-max(p.since, c.start).Microseconds(), 0)
}

func (s *Sum) connOf(src *span.Conn) *Conn {
	c := s.conns[src]
	if c == nil {
		c = &Conn{Src: src, start: max(s.At, s.opts.From), history: &s.History, steadyFrom: s.At + s.opts.Warmup,
			slot: len(s.conns), listed: src.Index < s.opts.FirstConn+MaxConnections}
		if last := len(s.freeSlots) - 1; last >= 0 {
			c.slot, s.freeSlots = s.freeSlots[last], s.freeSlots[:last]
		}
		s.conns[src], s.Begins, s.highestConn = c, true, max(s.highestConn, src.Index)
	}
	return c
}

// OpenConns is how many connections have not ended.
func (s *Sum) OpenConns() int { return len(s.conns) }

func (s *Sum) countOnConnection() {
	p, c, f := s.Packet, s.Conn, s.Flow
	if c.Packets == 0 {
		c.First = s.Position
	}
	s.listen()
	if c.exportAcks.waiting {
		c.exportAcks.hear(p)
	}
	c.Last, c.end = s.Position, s.At
	c.Packets++
	bits := int64(p.Bits)
	f.TransportBits += int64(p.TransportBits)
	f.Series.Add(&s.Clock, bits)
	if bytes := (bits + 7) / 8; !f.sizes.AddUsual(bytes) {
		f.sizes.Add(bytes, 1)
	}
	f.Largest.Raise(bits, &s.Position)
	if p.Echo > 0 {
		f.echo += p.Echo
		f.echoes++
	}
	if !p.Handshake {
		c.data++
	}
	other := &c.Flows[1-p.Dir]
	other.Lost += int64(p.Lost)
	other.Missed += int64(p.Missed)
	if p.Missed > 0 || p.Cut {
		c.firstGap.KeepEarliest(s.Position)
	}
	if p.Handled != nil {
		c.handlers.count(p.Handled)
	}
	if p.Cut {
		c.cut++
	} else if p.Broken {
		c.broken++
		c.firstBroken.KeepEarliest(s.Position)
	}
}

// Outlast takes a packet that comes after the end of what is counted. Its connection was there until that end.
func (s *Sum) Outlast(p *span.Packet, end time.Duration) {
	if c := s.conns[p.Conn]; c != nil && c.Packets > 0 && p.Bits > 0 {
		c.end, s.Last, s.End = end, end, max(s.End, end-1)
	}
}

func (s *Sum) countObjects(objects []*span.Object, change int64) {
	for _, o := range objects {
		s.countObject(o.Class, change)
	}
}

func (s *Sum) countObject(class *span.Class, change int64) {
	c, k := s.Conn, s.ClassOf(class)
	p := c.objects[k]
	if p == nil {
		p = new(presence)
		Put(&c.objects, k, p)
	}
	*p = presence{p.count + change, s.At, p.until(c, s.At)}
}

// SteadyFrom is when its warm-up ends.
func (c *Conn) SteadyFrom() time.Duration { return c.steadyFrom }

// Steady is the time after the warm-up, or 0 if that is too short for a mean.
func (c *Conn) Steady() time.Duration {
	if steady := c.end - max(c.steadyFrom, c.start); steady >= time.Second {
		return steady
	}
	return 0
}

func (c *Conn) unreadable() bool {
	cause := c.Src.Server.Unreadable
	mostly := 2*c.broken > c.data-c.cut
	return c.handlers.cause() != "" || cause == "iris" && c.data > 0 || mostly && (cause != "" || !c.Src.Late && c.broken >= leastData)
}

func (c *Conn) oneWay() bool {
	return c.data > 0 && !c.Src.Server.Replay && !(c.heard[span.Down] && c.heard[span.Up])
}

// Complete reports whether all that the server sent is known to have been read.
func (c *Conn) Complete() bool {
	return !c.Src.Late && !c.Resumed && !c.oneWay() && c.Flows[span.Down].Missed+c.broken+c.cut == 0
}

// Listed reports whether the connection keeps an account of its own once it has ended.
func (c *Conn) Listed() bool { return c.listed }

// EndConn moves the connection of the packet in hand into the ledger, and lets go of all else about it.
func (s *Sum) EndConn() {
	c := s.Conn
	if c.Packets > 0 {
		s.endStretch()
		s.reportTheRest()
		s.endStretch()
		s.endRun()
		account := s.settle(c, nil)
		if c.Listed() {
			s.Accounts = append(s.Accounts, account)
		} else {
			s.Unlisted.merge(account, &s.Clock)
		}
	}
	delete(s.conns, c.Src)
	s.Conn, s.freeSlots = nil, append(s.freeSlots, c.slot)
}

// reportTheRest keeps bits that were on the wire, but in no span, from going
// uncounted. The decoder should leave none.
func (s *Sum) reportTheRest() {
	for _, dir := range [...]span.Direction{span.Down, span.Up} {
		f := &s.Conn.Flows[dir]
		if s.opts.From <= 0 && len(f.cells.list) > 0 && f.cells.list[0].Bits > f.reportedBits {
			s.Dir, s.Flow = dir, f
			s.loose(s.row(Key{Kind: span.Unattributed, Dir: dir, Class: span.NoClass, Name: span.ReasonUnfinished}), f.cells.list[0].Bits-f.reportedBits)
			s.flush()
		}
	}
}
