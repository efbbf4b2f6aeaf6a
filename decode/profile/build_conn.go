package profile

import (
	"path"
	"strings"
	"time"

	"repprof/decode/profile/internal/tally"
	"repprof/decode/span"
	"repprof/internal/wire"
)

// leastRate is the engine's floor on a client's Netspeed, in bytes a second.
const leastRate = 1800

// A conn is a connection that has not yet ended.
type conn struct {
	src        *span.Conn
	steadyFrom time.Duration // the end of its warm-up
	// ownedChannels has a bit for each channel, modulo 64, that held an owned actor.
	ownedChannels uint64
	caller        *span.Object // the last that the client sent on
	racing        bool         // whether a client RPC of the game has been seen
	closed        bool
	heard         [2]bool // by direction
	ended         bool
	connSums

	place    int // in builder.live
	netspeed int
	channels map[uint32]*channel
	recent   [8]*channel // spares the busy ones the lookup
	actors   []*object   // in no order
	objects  int
	owned    map[uint64]bool // GUIDs

	known      guidSet
	references tally.Queue[reference]
	race       race
}

type connSums struct {
	flows       [2]flow
	first, last spot
	packets     int64
	data        int64 // packets that are not handshakes
	broken, cut int64
	firstGap    spot // of a missed or cut packet
	firstBroken spot

	closing   string
	closeText string
	closedAt  proof
	overflow  overflow
	unmapped  map[*line]unmapped
}

// A flow is one direction of a connection.
type flow struct {
	cells cells
	// toldBits differs from the bits of its packets while a bunch waits for the rest of its pieces.
	toldBits      int64
	transportBits int64
	maxBits       int64
	largest       spot
	sizes         tally.Sizes
	lost, missed  int64
	resent        int64
	echo          time.Duration
	echoes        int64
	series, depth tally.Series

	replicated bool // whether the packet in hand holds more than RPCs
	pace       pace

	deepest    *buffer
	nearlyFull time.Duration // when a buffer last was, if ever
}

type mark struct {
	kind string
	spot
	text string
}

type mismatch struct {
	blocks int64
	first  proof
	handle int64
	detail string
}

func (b *builder) join(src *span.Conn) *conn {
	c := &conn{
		src: src, steadyFrom: b.here.at + b.opts.Warmup, place: len(b.live),
		channels: map[uint32]*channel{}, owned: map[uint64]bool{},
	}
	src.State, b.live = c, append(b.live, c)
	b.open++
	if !src.Late {
		b.mark(MarkJoin, "")
	}
	return c
}

func (c *conn) restart(now time.Duration) {
	c.connSums = connSums{}
	for _, ch := range c.channels {
		ch.restart()
	}
	for _, actor := range c.actors {
		actor.restart(now)
	}
}

func (b *builder) mark(kind, text string) {
	if len(b.marks) < maxMarks {
		b.marks = append(b.marks, mark{kind, b.here, text})
	}
}

func (b *builder) countOnConnection(f *flow) {
	p, c := b.packet, b.conn
	if c.packets == 0 {
		c.first, c.last = b.here, b.here
		b.mostOpen = max(b.mostOpen, b.open)
	}
	c.last, c.heard[p.Dir] = b.here, true
	c.packets++
	bits := int64(p.Bits)
	f.transportBits += int64(p.TransportBits)
	f.series.Add(&b.clock, bits)
	f.sizes.Add((bits+7)/8, 1)
	if bits > f.maxBits {
		f.maxBits, f.largest = bits, b.here
	}
	if p.Echo > 0 {
		f.echo += p.Echo
		f.echoes++
	}
	if !p.Handshake {
		c.data++
	}
	other := &c.flows[1-p.Dir]
	other.lost += int64(p.Lost)
	other.missed += int64(p.Missed)
	if (p.Missed > 0 || p.Cut) && c.firstGap.frame == 0 {
		c.firstGap = b.here
	}
	if p.Cut {
		c.cut++
	} else if p.Broken {
		if c.broken++; c.broken == 1 {
			c.firstBroken = b.here
		}
	}
}

// rateLimit is in bytes a second.
func (c *conn) rateLimit() int {
	limit := limitsOf(c.src.Schema).ClientRate
	if c.netspeed > 0 {
		return min(max(c.netspeed, leastRate), limit)
	}
	return limit
}

func (b *builder) event(e *span.Event) {
	c := b.conn
	switch e.Kind {
	case span.Message:
		b.message(e)
	case span.Mapped:
		c.known.add(uint64(e.Value))
	case span.Mismatch:
		b.mismatch(e)
	case span.Closed:
		b.close([...]string{span.Down: ClosedByServer, span.Up: ClosedByClient}[b.dir])
	case span.Ended:
		c.ended = true
	}
}

func (b *builder) message(e *span.Event) {
	c := b.conn
	switch {
	case e.ID == wire.Netspeed && b.dir == span.Up:
		c.netspeed = int(int32(e.Value))
	case e.ID == wire.Welcome && b.dir == span.Down:
		// Options follow the map's name, and may be private.
		name, _, _ := strings.Cut(e.Text, "?")
		if name = tidy(path.Base(name)); name != b.latestMap() {
			b.mark(MarkMap, name)
		}
	case e.ID == wire.Failure || e.ID == wire.CloseReason:
		if c.closeText == "" {
			c.closeText = tidy(e.Text)
		}
		if dir, ok := statedOverflow(e.Text, b.dir); ok {
			c.overflow = overflow{happened: true, stated: true, dir: dir}
			b.close(ClosedOverflow)
		} else if e.ID == wire.Failure {
			b.close(ClosedFailure)
		}
	}
}

func (b *builder) latestMap() string {
	for i := len(b.marks) - 1; i >= 0; i-- {
		if b.marks[i].kind == MarkMap {
			return b.marks[i].text
		}
	}
	return ""
}

// close notes the first sign of the connection's end. Its cause may come later.
func (b *builder) close(how string) {
	c := b.conn
	if !c.closed {
		c.closed, c.closing, c.closedAt.spot = true, how, b.here
		b.open--
		b.inferOverflow()
	}
	if c.overflow.happened && c.closedAt.sample == nil {
		c.closing = ClosedOverflow
		b.prove(&c.closedAt)
	}
}

func (b *builder) mismatch(e *span.Event) {
	if e.Object == nil {
		return
	}
	k := b.classOf(e.Object.Class)
	m := b.mismatches[k]
	if m == nil {
		m = &mismatch{handle: min(max(e.Value, 0), maxNumber), detail: tidy(e.Text)}
		b.prove(&m.first)
		put(&b.mismatches, k, m)
	}
	m.blocks++
}

// end moves a connection into the ledger, and lets go of all else about it.
func (b *builder) end(c *conn) {
	if c.packets > 0 {
		b.tellTheRest(c)
		b.ledger.list(b.settle(&b.ledger, c), &b.clock)
	}
	for _, actor := range c.actors {
		actor.releaseArrays(&b.shadows)
	}
	if !c.closed {
		b.open--
	}
	last := b.live[len(b.live)-1]
	b.live[c.place], last.place = last, c.place
	b.live[len(b.live)-1] = nil
	b.live, c.src.State = b.live[:len(b.live)-1], nil
}

// tellTheRest keeps bits that were on the wire, but in no span, from going
// uncounted. The decoder should leave none.
func (b *builder) tellTheRest(c *conn) {
	if b.opts.From > 0 {
		return
	}
	for dir := range c.flows {
		f := &c.flows[dir]
		if cell := f.cells.find(&b.traffic[dir].meter); cell != nil && cell.bits > f.toldBits {
			key := lineKey{span.Unattributed, span.NoClass, span.ReasonUnfinished}
			l := b.lines.get(key, lineKey{key.kind, Other, Other}, maxLines, func(got lineKey) *line {
				return b.newLine(got, b.classes.get(got.class, Other, maxClasses, b.newClass))
			})
			rest := cell.bits - f.toldBits
			b.dir, f.toldBits = span.Direction(dir), cell.bits
			b.add(&l.sides[dir].meter, rest)
			b.add(&l.class.sides[dir], rest)
			b.flush(f)
		}
	}
}
