// Package decode turns a game's datagrams, or an Unreal replay, into labelled
// spans of bits. It finds the server and the dialect by itself, and knows no game.
//
// Its Options are what programs need: package profile runs the decoder, and sums
// the spans. The spans themselves are internal, and may change.
package decode

import (
	"time"

	"repprof/capture"
	"repprof/decode/internal/catalog"
	"repprof/decode/internal/content"
	"repprof/decode/internal/link"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/replication/schema"
)

// Options say what is known of the traffic. The zero value detects everything.
type Options struct {
	// Schema describes the game. Without it only the stock classes are known.
	Schema *schema.Set
	// Maps returns the schema for the map that a server's Welcome names, or nil.
	// Schema is laid over it.
	Maps func(mapName string) *schema.Set
	// Port is the server's UDP port. With 0, every port is looked at.
	Port int
	// Connection picks one connection by its id, such as "c3", or those of one
	// client by its address, with or without a port.
	Connection string
}

// A Summary is what a Decoder knows at the end besides its packets.
type Summary struct {
	Start   time.Time // of the game's first datagram
	Servers []*span.Server
	// OtherDatagrams counts the UDP datagrams that were not a game's.
	OtherDatagrams int64
}

// A Decoder decodes datagrams as they come.
//
// It holds packets back, in order, while it works out a new server's dialect or
// a new class's parent: usually for about two seconds of the capture.
type Decoder struct {
	port    uint16
	choice  choice
	schemas schemas
	shared  link.Shared
	content *content.Decoder
	output  output

	flows     flows
	lookahead lookahead
	servers   servers
	conns     []*connection // those that have not ended, in order of appearance
	started   int           // how many connections there have been
	chosen    bool          // some connection was the one asked for

	// Times count from the first datagram of any kind, and never fall.
	zero      time.Time
	now       time.Duration // of the newest datagram
	origin    time.Duration // of the game's first
	clock     time.Duration // of the game's newest that has been decoded
	nextSweep time.Duration

	other  others
	err    error
	placed bool // err names its frame
}

// New returns a Decoder that calls sink from within Datagram and Close.
func New(opts Options, sink span.Sink) (*Decoder, error) {
	d := &Decoder{
		port: uint16(opts.Port), schemas: newSchemas(opts), output: output{sink: sink},
		flows: flows{byEnds: map[flowKey]*flow{}},
	}
	d.shared = link.Shared{Catalog: new(catalog.Catalog), Welcomed: d.welcomed}
	d.content = content.New(d.shared.Catalog, d.output.deliver)
	var err error
	if d.choice, err = parseChoice(opts); err != nil {
		return nil, err
	}
	// With Maps, the files may need that schema beneath them before they make sense.
	if opts.Maps == nil && opts.Schema != nil {
		if _, err = d.schemas.compile("", 0); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// Datagram decodes g, or leaves it aside. It keeps nothing of g. After an error
// the Decoder takes no more.
func (d *Decoder) Datagram(g *capture.Datagram) error {
	if d.err != nil {
		return d.err
	}
	if d.zero.IsZero() {
		d.zero = g.Time
	}
	d.now = max(d.now, g.Time.Sub(d.zero))
	if len(g.Payload)+g.Missing == 0 || d.port != 0 && g.Src.Port() != d.port && g.Dst.Port() != d.port {
		d.other.datagrams++
		return nil
	}
	p := d.output.take()
	p.Time, p.Frame, p.File, p.Cut = d.now, g.Frame, g.File, g.Missing > 0
	p.Bits, p.TransportBits = 8*(len(g.Payload)+g.Missing), 8*g.Transport
	p.Data = append(append(p.Data, g.Payload...), make([]byte, bitio.Slack)...)

	f, end := d.flows.find(g.Src, g.Dst)
	f.last = d.now
	if a := (arrival{p, f, end}); f.server != nil && len(d.lookahead.queue) == 0 {
		d.accept(a)
	} else {
		d.wait(a)
	}
	d.place(g.File, g.Frame)
	return d.err
}

func (d *Decoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

// Close decodes what was held back, and ends every connection. If there was no
// game traffic, its error is an ErrNoGame.
func (d *Decoder) Close() (Summary, error) { return d.close(nil) }

func (d *Decoder) close(stats *capture.Stats) (Summary, error) {
	d.pump(true)
	for _, c := range d.conns {
		d.end(c)
	}
	d.conns = nil
	d.content.Flush()
	d.output.close()
	d.fail(d.shared.Err)
	if d.started == 0 {
		d.fail(d.noGame(stats))
	} else if !d.chosen {
		d.fail(d.choice.notFound(d.started))
	}
	summary := Summary{Start: d.zero.Add(d.origin), OtherDatagrams: d.other.datagrams}
	for _, s := range d.servers.all {
		if s.used {
			*s.info = s.facts
			summary.Servers = append(summary.Servers, s.info)
		}
	}
	return summary, d.err
}
