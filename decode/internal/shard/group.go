// Package shard decodes connections side by side. They are dealt to a fixed
// number of shards, and share nothing but what is published between windows of
// capture time. So the result does not depend on the cores, nor on when a shard runs.
package shard

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"repprof/decode/internal/catalog"
	"repprof/decode/internal/content"
	"repprof/decode/internal/handler"
	"repprof/decode/internal/link"
	"repprof/decode/internal/shape"
	"repprof/decode/span"
	"repprof/internal/queue"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// Count is how many shards a profile is made in.
const Count = 8

// Sinks say where packets go.
type Sinks struct {
	// Each has one sink for each shard. It gets a connection's packets in order, but
	// takes one connection at a time through a window, and may be called on any goroutine.
	Each []span.Sink
	// Deal gives the shard of the connection with an index. Nil deals them in turn.
	Deal func(index int) int
	// Ordered keeps the order of the capture. It is for a single sink.
	Ordered bool
	// Trial is for judging a dialect or a release, of which an estimate proves nothing.
	Trial bool
}

// A Group is all the shards. Its methods are for one goroutine, which between
// Start and Wait must leave the group and its connections alone.
type Group struct {
	shards  []*shard
	deal    func(index int) int
	running sync.WaitGroup
	// unfinished counts the shards that Start has begun.
	unfinished atomic.Int32
	cores      int32

	guids   catalog.GUIDs
	learner content.Learner
	// active has the connections that were given anything in this window.
	active []*Conn
	bytes  int
	at     position
}

// A Conn is a connection, with the datagrams that it has yet to decode.
type Conn struct {
	*link.Conn
	// ParsedBits and BrokenBits sum its data packets, until the caller takes them.
	ParsedBits, BrokenBits int64
	// Handlers is for the caller to set, if its packets can have been through any.
	Handlers *handler.Conn

	shard   *shard
	content content.Conn
	inFull  shape.Channels // whose bunches the sink takes no briefs of
	wanted  bool
	active  bool
	pending queue.Queue[*Datagram]
	held    *holding
	unnamed *holding
	waiting int // of its packets, in unnamed

	lastResult  handler.Result
	lastHandled *span.Handled
	now         time.Duration // of its last packet
	recent      [2]recent     // by direction
}

// A Datagram is one of a game's.
type Datagram struct {
	// Data is the payload, or what was captured of it, and bitio.Slack more bytes.
	Data []byte
	File string
	// Time never falls. Lag is how much earlier the capture has it.
	Time, Lag time.Duration
	Frame     int64
	// Handshake is nil for a data packet.
	Handshake           *wire.Handshake
	Bits, TransportBits int32
	Dir                 span.Direction
	Cut                 bool

	end bool // it stands for the end of its connection
	// advanced is set once it has passed one that overtook it, and kept if it is the shard's own copy.
	advanced, kept bool
	window         int32
}

// NewGroup returns a group with a shard for each sink. welcomed may be called on
// any goroutine, by several at once.
func NewGroup(sinks Sinks, welcomed func(mapName string, r schema.Release) (*schema.Schema, error)) *Group {
	g := &Group{deal: sinks.Deal}
	g.learner.NoEstimates = sinks.Trial
	if g.deal == nil {
		g.deal = func(index int) int { return index % len(sinks.Each) }
	}
	for _, sink := range sinks.Each {
		g.shards = append(g.shards, newShard(sink, &sinks, g, welcomed))
	}
	return g
}

// Open begins a connection of the server with that number. One that is not wanted
// is followed for the names that it is sent, and reaches no sink.
func (g *Group) Open(info *span.Conn, server int, d wire.Dialect, wanted bool) *Conn {
	s := g.shards[g.deal(info.Index)]
	c := &Conn{Conn: s.link.NewConn(info, d, g.guids.View(server)), shard: s, wanted: wanted, held: cmp.Or(s.order, new(holding))}
	c.unnamed = cmp.Or(s.unnamedOrder, new(holding))
	c.content.GUIDs, c.content.Server, c.content.Namer = c.GUIDs, server, c.Conn
	return c
}

// Add queues a datagram, which must stay as it is until it has been decoded.
func (g *Group) Add(c *Conn, d *Datagram) {
	if !c.active {
		c.active, g.active = true, append(g.active, c)
	}
	g.bytes += len(d.Data)
	g.at.now, d.window, d.advanced = max(g.at.now, d.Time), g.at.window, false
	if s := c.shard; c.pending.Len() == 0 || s.order != nil {
		s.turns = append(s.turns, c)
	}
	c.pending.Push(d)
}

// End queues the end of a connection, whose last packet was that frame of that file.
func (g *Group) End(c *Conn, now time.Duration, file string, frame int64) {
	g.Add(c, &Datagram{Time: now, File: file, Frame: frame, end: true})
}

// CatchUp decodes all that was queued for a connection, so that its state is current,
// but for datagrams that wait for one which they may have overtaken.
func (c *Conn) CatchUp() { c.shard.run() }

// StopWaiting says that the capture is over, so no datagram need wait for one that it overtook.
func (g *Group) StopWaiting() { g.at.now = math.MaxInt64 }

// Start begins to decode all that was queued, on other goroutines.
func (g *Group) Start() {
	g.cores = int32(runtime.GOMAXPROCS(0))
	for _, s := range g.shards {
		if s.hasWork() {
			g.unfinished.Add(1)
			g.running.Go(func() {
				s.run()
				g.unfinished.Add(-1)
			})
		}
	}
}

// giveWay lets the last shards take turns, so that they end together. Otherwise the
// very last would run alone, while the other cores have nothing to do.
func (g *Group) giveWay() {
	if g.unfinished.Load() == g.cores+1 {
		runtime.Gosched()
	}
}

// Wait returns when the work that Start began is done.
func (g *Group) Wait() { g.running.Wait() }

// Drain decodes all that was queued. A single shard does so on the caller's goroutine.
func (g *Group) Drain() {
	if len(g.shards) == 1 {
		g.shards[0].run()
		return
	}
	g.Start()
	g.Wait()
}

// EndWindow decodes all that was queued, and publishes what each connection has
// learnt. After the last window, one more Drain lets go of all that is held back.
func (g *Group) EndWindow(now time.Duration, last bool) {
	g.at.now = max(g.at.now, now)
	if last {
		g.StopWaiting()
	}
	g.Drain()
	slices.SortFunc(g.active, func(a, b *Conn) int { return cmp.Compare(a.Info.Index, b.Info.Index) })
	for _, c := range g.active {
		g.guids.Publish(c.GUIDs)
		g.learner.Share(&c.content)
	}
	g.learner.EndSharing(now, g.bytes, last)
	g.name()
	g.at.window++
	for _, c := range g.active {
		g.learner.Collect(&c.content)
		c.active = c.pending.Len() > 0 || c.waiting > 0
	}
	g.learner.Learn(now, g.bytes, last)
	for _, c := range g.active {
		if c.Info.Schema != nil {
			c.Info.Server.TagBits = g.learner.TagBits(c.Info.Schema)
		}
	}
	g.active, g.bytes = slices.DeleteFunc(g.active, func(c *Conn) bool { return !c.active }), 0
	for _, s := range g.shards {
		s.stale = true
	}
}

// A Failure is why a shard stopped, and the datagram at which it did.
type Failure struct {
	Err   error
	File  string
	Frame int64
	time  time.Duration
}

// Failure returns the earliest, or nil.
func (g *Group) Failure() (first *Failure) {
	for _, s := range g.shards {
		if f := s.failure; f != nil && (first == nil || f.time < first.time) {
			first = f
		}
	}
	return first
}
