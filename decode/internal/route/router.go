// Package route is the serial part of decoding. It finds out which flows of
// datagrams are a game's, their servers and dialects, numbers the connections,
// and hands each datagram to the shard that has its connection.
package route

import (
	"time"

	"repprof/capture"
	"repprof/decode/internal/handler"
	"repprof/decode/internal/shard"
	"repprof/decode/span"
	"repprof/replication/schema"
)

// Options are those of package decode, which explains them.
type Options struct {
	Schema     *schema.Set
	Maps       func(mapName string) *schema.Set
	MapNames   []string
	Port       int
	Connection string
	KeyFile    string
}

// A Summary is that of package decode.
type Summary struct {
	Start          time.Time
	Servers        []*span.Server
	OtherDatagrams int64
}

// A Router takes datagrams as they come. It is not safe for concurrent use.
type Router struct {
	// Schemas may be replaced before the first datagram, by one that earlier runs have filled.
	Schemas *Schemas

	port    uint16
	choice  choice
	keyring *handler.Keyring // nil without a key file
	shards  *shard.Group

	intake    intake
	timeline  timeline
	batch     *batch // of the datagrams that Datagram has queued
	flows     flows
	lookahead lookahead
	servers   servers
	conns     []*connection // those that have not ended, in order of appearance
	started   int           // how many connections there have been
	chosen    bool          // some connection was the one asked for

	// Times count from the first datagram of any kind, and never fall.
	now    time.Duration // of the newest datagram that has been routed
	origin time.Duration // of the game's first
	start  time.Time     // the timestamp of that one
	// clock counts from origin, to the newest datagram that a connection was given.
	clock  time.Duration
	window int64 // of that datagram
	mark   *Mark

	other  others
	err    error
	placed bool // err names its frame
}

// New returns a Router that has seen nothing.
func New(opts Options, sinks shard.Sinks) (*Router, error) {
	r := &Router{port: uint16(opts.Port), Schemas: NewSchemas(opts), batch: new(batch), flows: flows{byEnds: map[flowKey]*flow{}}}
	r.shards = shard.NewGroup(sinks, func(mapName string, release schema.Release) (*schema.Schema, error) {
		return r.Schemas.compile(mapName, release)
	})
	var err error
	r.choice, err = parseChoice(opts)
	if err == nil && opts.KeyFile != "" {
		r.keyring, err = handler.OpenKeyring(opts.KeyFile)
	}
	// With Maps, the files may need that schema beneath them before they make sense.
	if err == nil && opts.Maps == nil && opts.Schema != nil {
		_, err = r.Schemas.compile("", schema.Release{})
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// Datagram queues g, or leaves it aside. It keeps nothing of g. The sinks get it
// by the end of its window, or at Drain. After an error the Router takes no more.
func (r *Router) Datagram(g *capture.Datagram) error {
	if r.err != nil {
		return r.err
	}
	if r.batch.isFull() {
		r.Drain()
	}
	r.route(r.intake.take(r.batch, g, r.intake.stamp(g), r.port))
	return r.err
}

// Drain decodes all that has been queued, but for what waits for a dialect or a class to be worked out.
func (r *Router) Drain() error {
	r.shards.Drain()
	r.batch.reset()
	r.noteFailure()
	return r.err
}

func (r *Router) route(a *arrival) {
	if a == nil {
		return
	}
	a.flow, a.end = r.flows.find(a.src, a.dst)
	r.setTime(a)
	a.flow.last = r.now
	if a.flow.server != nil && r.lookahead.queue.Len() == 0 {
		r.accept(a)
	} else {
		r.wait(a)
	}
	r.place(a.File, a.Frame)
}

// endWindow lets the connections learn from each other, and ends those that are over.
func (r *Router) endWindow(now time.Duration) {
	r.shards.EndWindow(now, false)
	r.noteFailure()
	r.review()
	// After a step of the clock, each connection has yet to show whether it goes on.
	if now != r.timeline.quietUntil {
		r.sweep(now, idleWait)
	}
}

func (r *Router) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *Router) noteFailure() {
	if f := r.shards.Failure(); f != nil && r.err == nil {
		r.fail(f.Err)
		r.place(f.File, f.Frame)
	}
}

// Start is the time of the game's first datagram, and zero until there is one.
func (r *Router) Start() time.Time { return r.start }

// Close decodes what was held back, and ends every connection. If there was no
// game traffic, its error is an ErrNoGame, which says what stats and the datagrams
// did hold. stats may be nil.
func (r *Router) Close(stats *capture.Stats) (Summary, error) {
	r.pump(true)
	r.shards.StopWaiting()
	r.shards.Drain()
	r.review()
	for _, c := range r.conns {
		r.end(c, r.clock)
	}
	r.conns = nil
	r.shards.EndWindow(r.clock, true)
	r.Drain()
	summary := Summary{Start: r.Start(), OtherDatagrams: r.otherDatagrams()}
	if r.started == 0 {
		r.fail(r.noGame(stats))
	} else if !r.chosen {
		r.fail(r.choice.notFound(r.started))
	}
	for _, s := range r.servers.all {
		if s.used {
			summary.Servers = append(summary.Servers, s.Server)
		}
	}
	return summary, r.err
}
