// Package decode turns a game's datagrams, or an Unreal replay, into labelled
// spans of bits. It finds the server and the dialect by itself, and knows no game.
//
// Package profile sums the spans, which is what most programs want. For an
// analysis of your own, give Run a span.Sink.
package decode

import (
	"context"
	"time"

	"repprof/capture"
	"repprof/decode/internal/route"
	"repprof/decode/internal/shard"
	"repprof/decode/span"
	"repprof/replication/schema"
)

// ErrNoGame is the error for traffic in which no game was found.
var ErrNoGame = route.ErrNoGame

// Options say what is known of the traffic. The zero value detects everything.
type Options struct {
	// Schema describes the game. Without it only the stock classes are known.
	Schema *schema.Set
	// Maps returns the schema for the map that a server's Welcome names, or nil.
	// Schema is laid over it.
	Maps func(mapName string) *schema.Set
	// MapNames lists maps that Maps knows, the likeliest first. If a capture lacks the
	// Welcome, and Schema declares no class, the one that fits the traffic is taken.
	MapNames []string
	// Port is the server's UDP port. With 0, every port is looked at.
	Port int
	// Connection picks one connection by its id, such as "c3", or those of one
	// client by its address, with or without a port.
	Connection string
	// KeyFile is the path of a file with the game's encryption keys: one to a line, as
	// hex or base64. It is read again when it changes.
	KeyFile string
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
type Decoder struct{ router *route.Router }

// New returns a Decoder that calls sink from within Datagram and Close.
func New(opts Options, sink span.Sink) (*Decoder, error) {
	router, err := route.New(route.Options(opts), shard.Sinks{Each: []span.Sink{sink}, Ordered: true})
	if err != nil {
		return nil, err
	}
	return &Decoder{router}, nil
}

// Datagram decodes g, or leaves it aside. It keeps nothing of g. After an error
// the Decoder takes no more.
func (d *Decoder) Datagram(g *capture.Datagram) error {
	if err := d.router.Datagram(g); err != nil {
		return err
	}
	return d.router.Drain()
}

// Close decodes what was held back, and ends every connection. If there was no
// game traffic, its error is an ErrNoGame.
func (d *Decoder) Close() (Summary, error) {
	summary, err := d.router.Close(nil)
	return Summary(summary), err
}

// Run decodes all of src. It may call sink on other goroutines, one at a time,
// which are done when Run returns. It does not close src.
func Run(ctx context.Context, src capture.Source, opts Options, sink span.Sink) (Summary, error) {
	d, err := New(opts, sink)
	if err != nil {
		return Summary{}, err
	}
	summary, err := d.router.Run(ctx, src, 0)
	return Summary(summary), err
}
