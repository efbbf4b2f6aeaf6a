package profile

import (
	"cmp"
	"maps"
	"slices"

	"repprof/decode/internal/sparse"
	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
)

func init() { register[reliableBuffers]() }

// maxCulprits bounds the lists of buffers, overflows and stalls.
const maxCulprits = 64

// reliableBuffers says what the reliable buffers held when they were at their
// deepest, stalled or overflowed. The decoder follows the buffers themselves; this
// keeps only a label for each bunch that is in one.
type reliableBuffers struct {
	conns  sum.ByConn[connBuffers]
	spare  []*lane
	labels int // how many the lanes have room for

	// byCulprit has the deepest buffer that each row filled, and under the zero key the deepest that none did.
	byCulprit map[sum.Key]*buffer
	// byConn has the deepest buffers of connections that were settled, by index; -1 has those of the unlisted.
	byConn    map[int][2]*buffer
	overflows map[string]overflowed
	stalls    map[stallKey]stall
}

type connBuffers struct {
	flows    [2]flowBuffers
	overflow overflow
}

type flowBuffers struct {
	channels   sparse.Table[channelBuffer]
	deepest    deepest
	nearlyFull sum.Position // when a buffer last was, if ever
}

type channelBuffer struct {
	lane    *lane // nil while nothing is outstanding
	deepest int
}

// A buffer is a Buffer that still lacks its Place.
type buffer struct {
	Buffer
	proof proof
}

// isBeatenBy allows for a nil buffer.
func (u *buffer) isBeatenBy(depth int, at *sum.Position, channel uint32) bool {
	return u == nil || cmp.Or(cmp.Compare(u.Depth, depth), at.Compare(u.proof.Position), cmp.Compare(channel, u.Channel)) < 0
}

func deeper(a, b *buffer) *buffer {
	if b != nil && a.isBeatenBy(b.Depth, &b.proof.Position, b.Channel) {
		return b
	}
	return a
}

// deepest is the deepest buffer of a flow. A join fills many channels alike in one
// instant, and of those the first that is used again says most.
type deepest struct {
	*buffer
	rivals map[uint32]*buffer // by channel; nil once one has been used again
}

func (d *deepest) ties(p *peak) bool {
	return d.rivals != nil && p.depth == d.Depth && p.At == d.proof.At
}

func (d *deepest) usedAgain(channel uint32) {
	if rival := d.rivals[channel]; rival != nil {
		*d = deepest{buffer: rival}
	}
}

func (e *reliableBuffers) ObserveBunches(b *builder) {
	p, c := b.Now.Packet, e.conns.Of(b.Now.Conn)
	// Acks come first in a packet, and its bunches may then take the place of those that they freed.
	for i := range p.Events {
		switch event := &p.Events[i]; event.Kind {
		case span.Stall:
			e.stall(b, &c.flows[event.Dir], event)
		case span.Drained:
			e.drained(&c.flows[event.Dir], event)
		}
	}
	if !b.HasReliable {
		return
	}
	f, notable := &c.flows[b.Dir], b.Notable
	for i := range p.Bunches {
		u := &p.Bunches[i]
		if u.Depth > 0 && !u.Flags.Has(span.Repeated) {
			e.enter(b, f, u)
		}
		if len(notable) > 0 && notable[0].Bunch == u {
			if u.Flags.Has(span.Reliable) {
				e.name(f, u, notable[0].Row)
			}
			notable = notable[1:]
		}
	}
}

// endPeak counts a lane's peak, now that it is known what its bunches were.
func (e *reliableBuffers) endPeak(f *flowBuffers, l *lane) {
	if l.peak.depth > 0 {
		e.addPeak(l, &f.deepest)
		l.peak = peak{}
	}
}

// addPeak counts a lane's peak toward its culprit and its flow.
func (e *reliableBuffers) addPeak(l *lane, d *deepest) {
	culprit, p := l.culprit(), &l.peak
	isRecord := e.byCulprit[culprit].isBeatenBy(p.depth, &p.Position, l.channel)
	isDeepest := d.buffer == nil || p.depth > d.Depth || p.depth == d.Depth && p.At < d.proof.At
	if !isRecord && !isDeepest && !d.ties(p) {
		return
	}
	u := l.describe(culprit)
	if isRecord {
		sum.Put(&e.byCulprit, culprit, u)
	}
	if isDeepest {
		*d = deepest{u, map[uint32]*buffer{l.channel: u}}
	} else if d.ties(p) {
		d.buffer, d.rivals[l.channel] = deeper(d.buffer, u), u
	}
}

func (*reliableBuffers) Destroy(*builder, *span.Object) {}

func (e *reliableBuffers) End(b *builder) {
	c := e.conns.Remove(b.Now.Conn)
	e.settle(b.Now.Conn, c, b.Now.Conn.Listed())
	for dir := range c.flows {
		for _, ch := range c.flows[dir].channels.All() {
			e.release(ch)
		}
	}
}

// settle enters a connection in e, and leaves it as it was.
func (e *reliableBuffers) settle(conn *sum.Conn, c *connBuffers, listed bool) {
	var flows [2]*buffer
	for dir := range c.flows {
		d := c.flows[dir].deepest
		d.rivals = maps.Clone(d.rivals)
		for _, ch := range c.flows[dir].channels.All() {
			if ch.lane != nil && ch.lane.peak.depth > 0 {
				e.addPeak(ch.lane, &d)
			}
		}
		flows[dir] = d.buffer
	}
	index := -1
	if listed {
		index = conn.Src.Index
	}
	e.addDeepest(index, flows)
	e.addOverflow(&c.overflow, flows[c.overflow.dir])
}

func (e *reliableBuffers) addDeepest(index int, flows [2]*buffer) {
	had := e.byConn[index]
	sum.Put(&e.byConn, index, [2]*buffer{deeper(had[span.Down], flows[span.Down]), deeper(had[span.Up], flows[span.Up])})
}

func (e *reliableBuffers) Merge(other *reliableBuffers, _ *builder) {
	for culprit, u := range other.byCulprit {
		sum.Put(&e.byCulprit, culprit, deeper(e.byCulprit[culprit], u))
	}
	for index, flows := range other.byConn {
		e.addDeepest(index, flows)
	}
	for _, o := range other.overflows {
		e.mergeOverflow(o)
	}
	for key, s := range other.stalls {
		if had := e.stalls[key]; had.wait.beatenBy(s.wait.value, &s.wait.Position) {
			sum.Put(&e.stalls, key, s)
		}
	}
	for conn, c := range other.conns.All() {
		e.settle(conn, c, true)
	}
}

func (e *reliableBuffers) Write(s *summary) {
	for index, c := range s.connections() {
		for dir, u := range e.byConn[index] {
			if f := c.Flow(directions[dir]); u != nil {
				f.ReliablePeak, f.Buffer = u.Depth, new(u.placed(s))
			}
		}
	}
	e.writeOverflows(s)
	buffers := slices.SortedFunc(maps.Values(e.byCulprit), func(a, b *buffer) int {
		return cmp.Or(cmp.Compare(b.Depth, a.Depth), cmp.Compare(a.Subject, b.Subject), a.proof.Compare(b.proof.Position))
	})
	for _, u := range buffers[:min(len(buffers), maxCulprits)] {
		s.p.Buffers = append(s.p.Buffers, u.placed(s))
		s.offer(rankBuffers, u.Subject, u.proof)
	}
	e.writeStalls(s)
}

func (u *buffer) placed(s *summary) Buffer {
	out := u.Buffer
	out.Place, out.Contents = s.place(u.proof.Position), orEmpty(slices.Clone(u.Contents))
	return out
}
