package shard

import (
	"slices"
	"time"

	"repprof/decode/internal/catalog"
	"repprof/decode/internal/content"
	"repprof/decode/internal/emit"
	"repprof/decode/internal/link"
	"repprof/decode/internal/shape"
	"repprof/decode/span"
	"repprof/replication/schema"
)

// A shard decodes its connections one at a time, which keeps each one's tables in the cache.
type shard struct {
	sink    span.Sink
	link    *link.Shared
	content *content.Decoder
	packet  span.Packet
	// briefSink is sink if that takes briefs, and otherwise nil.
	briefSink shape.Sink
	briefs    shape.Briefs
	expander  shape.Expander
	group     *Group
	now       time.Duration // of its last packet

	// turns has the connections with datagrams pending: once each, or if the
	// capture's order is kept, once for each datagram.
	turns []*Conn
	kept  int // how many of those were left by the last run
	// order is nil unless the capture's order is kept. Then all connections hold packets in it.
	order    *holding
	holdings []*holding // those that are not empty
	stale    bool       // a window has ended since it last ran

	// unnamed and unnamedOrder are the same for packets that wait before their blocks are
	// read. naming says that a window has just ended for them.
	unnamed      []*holding
	unnamedOrder *holding
	naming       bool

	touched byte // keeps the compiler from leaving out touchPending

	schemaErr error
	failure   *Failure
}

// A holding is packets that wait for a class to be inferred, and those behind them.
type holding struct{ packets []heldPacket }

type heldPacket struct {
	conn   *Conn
	packet *span.Packet // without the spans of its blocks
}

func newShard(sink span.Sink, all *Sinks, g *Group, welcomed func(string, schema.Release) (*schema.Schema, error)) *shard {
	names := new(catalog.Catalog)
	s := &shard{sink: sink, link: link.NewShared(names, len(all.Each)), content: content.New(names, &g.learner), group: g}
	s.link.Welcomed = func(mapName string, r schema.Release) *schema.Schema {
		compiled, err := welcomed(mapName, r)
		if err != nil {
			s.schemaErr = err
		}
		return compiled
	}
	if s.briefSink, _ = sink.(shape.Sink); s.briefSink != nil {
		s.content.Shapes = s.link.Shapes()
	}
	if all.Ordered {
		s.order, s.unnamedOrder = new(holding), new(holding)
	}
	return s
}

func (s *shard) hasWork() bool { return s.stale || s.naming || len(s.turns) > 0 }

func (s *shard) run() {
	if s.stale {
		s.stale = false
		s.content.Refresh()
		s.holdings = slices.DeleteFunc(s.holdings, s.release)
	}
	if s.naming {
		s.naming = false
		s.unnamed = slices.DeleteFunc(s.unnamed, s.releaseNamed)
	}
	if s.order == nil {
		s.turns = slices.DeleteFunc(s.turns, s.decodeAll)
	} else {
		s.decodeInOrder()
	}
}

// decodeAll reports whether the connection has nothing left pending.
func (s *shard) decodeAll(c *Conn) bool {
	s.group.giveWay()
	s.touched += c.touchPending()
	for c.pending.Len() > 0 {
		d := c.next(s.group.at)
		if d == nil {
			c.keep()
			return false
		}
		s.decode(c, d)
	}
	return true
}

// touchPending brings the datagrams into this core's cache. They lie far apart, and the
// processor waits for many at once here, where decoding would wait for each in turn.
func (c *Conn) touchPending() (sum byte) {
	const cacheLine = 64
	for i := range c.pending.Len() {
		d := *c.pending.At(i)
		data := d.Data
		sum += byte(d.window)
		for at := 0; at < len(data); at += cacheLine {
			sum += data[at]
		}
	}
	return sum
}

// decodeInOrder stops at the first datagram that has to wait.
func (s *shard) decodeInOrder() {
	done := 0
	for _, c := range s.turns {
		d := c.next(s.group.at)
		if d == nil {
			break
		}
		s.decode(c, d)
		done++
	}
	for _, c := range s.turns[max(done, s.kept):] {
		c.keep()
	}
	if done > 0 {
		s.turns = slices.Delete(s.turns, 0, done)
	}
	s.kept = len(s.turns)
}

func (s *shard) decode(c *Conn, d *Datagram) {
	switch {
	case d.end:
		s.end(c, d)
		return
	case s.failure != nil:
		return
	}
	p := s.begin(d, d.Dir)
	p.Time = c.now
	if s.order != nil {
		p.Time = s.now
	}
	if c.isCopy(d) {
		p.Conn, p.Events = c.Info, append(p.Events, span.Event{Kind: span.Duplicate, Dir: d.Dir, Value: int64(d.Bits)})
		emit.Data(p, nil)
		s.deliver(c, p)
		return
	}
	p.Time = max(p.Time, d.Time-d.Lag)
	c.now, s.now = p.Time, p.Time
	p.Bits, p.TransportBits, p.Cut, p.Data = int(d.Bits), int(d.TransportBits), d.Cut, append(p.Data, d.Data...)
	if d.Handshake != nil {
		c.Handshake(p, d.Handshake)
	} else {
		s.receive(c, p)
	}
	s.deliver(c, p)
}

func (s *shard) begin(d *Datagram, dir span.Direction) *span.Packet {
	p := &s.packet
	if emit.IsLarge(p) {
		*p = span.Packet{}
	}
	emit.Reset(p)
	p.Dir, p.Time, p.Frame, p.File = dir, d.Time, d.Frame, d.File
	return p
}

func (s *shard) receive(c *Conn, p *span.Packet) {
	if c.Handlers == nil || p.Cut || c.undoHandlers(p) {
		c.Receive(p, s.briefsFor(c, p))
	} else {
		c.Hide(p)
	}
	if p.Broken {
		c.BrokenBits += int64(p.Bits)
	} else {
		c.ParsedBits += int64(p.Bits)
	}
	err := s.schemaErr
	if err == nil {
		err = c.CheckLimits()
	}
	if err != nil {
		s.failure = &Failure{err, p.File, p.Frame, p.Time}
	}
}

// briefsFor returns nil for a packet that is best read in full.
func (s *shard) briefsFor(c *Conn, p *span.Packet) *shape.Briefs {
	if s.briefSink == nil || p.Dir == span.Up || c.content.HasUnnamed() || len(c.held.packets) > 0 {
		return nil
	}
	s.briefs.Except = &c.inFull
	return &s.briefs
}

// withoutBriefs puts them back in a packet that has yet to be read.
func (s *shard) withoutBriefs(p *span.Packet) *span.Packet {
	if len(s.briefs.List) > 0 {
		p = s.expander.Unread(p, s.briefs.List)
		s.briefs.List = s.briefs.List[:0]
	}
	return p
}

// end reports what the connection still held, in packets that were never sent.
func (s *shard) end(c *Conn, d *Datagram) {
	for _, dir := range [...]span.Direction{span.Up, span.Down} {
		p := s.begin(d, dir)
		c.Flush(p)
		if dir == span.Down {
			p.Events = append(p.Events, span.Event{Kind: span.Ended})
		}
		if len(p.Events)+len(p.Bunches)+len(p.Spans) > 0 {
			s.deliver(c, p)
		}
	}
	c.Release()
}

// deliver takes a packet whose blocks have been found.
func (s *shard) deliver(c *Conn, p *span.Packet) {
	switch {
	case !c.wanted:
		c.Unnamed = c.Unnamed[:0]
	case len(c.Unnamed) > 0 || c.content.HasUnnamed() || len(c.unnamed.packets) > 0:
		s.examine(c, s.withoutBriefs(p))
	default:
		s.read(c, p)
	}
	s.briefs.List = s.briefs.List[:0]
}

// read reads a packet's blocks, and hands it to the sink or holds it back.
func (s *shard) read(c *Conn, p *span.Packet) {
	overhead, spans, events := p.Overhead[span.BlockHeader], len(p.Spans), len(p.Events)
	final := s.content.Read(&c.content, p)
	if final && len(c.held.packets) == 0 {
		s.handOn(c, p)
		return
	}
	if len(c.held.packets) == 0 {
		s.holdings = append(s.holdings, c.held)
	}
	p.Overhead[span.BlockHeader], p.Spans, p.Events = overhead, p.Spans[:spans], p.Events[:events]
	c.held.packets = append(c.held.packets, heldPacket{c, emit.Clone(s.withoutBriefs(p))})
}

func (s *shard) handOn(c *Conn, p *span.Packet) {
	if c.content.Announce(p); s.briefSink != nil {
		s.briefSink.BriefPacket(p, &s.briefs)
	} else {
		s.sink.Packet(p)
	}
}

// release hands on the packets that need wait no longer, and reports whether that was all.
func (s *shard) release(h *holding) bool {
	for i, held := range h.packets {
		p := *held.packet
		p.Spans, p.Events = append(s.packet.Spans[:0], p.Spans...), slices.Clip(p.Events)
		final := s.content.Reread(&held.conn.content, &p)
		s.packet.Spans = p.Spans
		if !final {
			h.packets = slices.Delete(h.packets, 0, i)
			return false
		}
		s.handOn(held.conn, &p)
	}
	h.packets = nil
	return true
}
