package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"time"

	"repprof/capture/internal/relay"
	"repprof/internal/hostport"
)

// RelayOptions describe a Relay. An address without a host is on loopback.
type RelayOptions struct {
	// Listen is where the clients connect, and Upstream is the server.
	Listen, Upstream string
	// Each datagram, in each direction, is held for Latency and a random part of
	// Jitter, but keeps its place in line; or is lost, with the probability Loss.
	Latency, Jitter time.Duration
	Loss            float64
}

// A Relay passes datagrams between clients and a server, and is the Source of
// what it passes. It needs no privileges.
//
// It records what a capture on the server would: datagrams to the server after
// the delay and loss, and those from it before. They bear the addresses of the
// client and the server. A slow reader never holds up the traffic: what does not
// fit the backlog is passed on unrecorded, and counted in Stats.Dropped.
type Relay struct {
	relay *relay.Relay
	batch []relay.Record
	count int64
}

const relayName = "relay"

// NewRelay starts a relay, which runs until ctx is done. Read then yields the rest
// of what was recorded, and ends with io.EOF.
func NewRelay(ctx context.Context, opts RelayOptions) (*Relay, error) {
	if opts.Latency < 0 || opts.Jitter < 0 || !(opts.Loss >= 0 && opts.Loss <= 1) {
		return nil, errors.New("a relay's latency and jitter cannot be negative, and its loss is from 0 to 1")
	}
	listen, err := hostport.Resolve(opts.Listen)
	if err != nil {
		return nil, fmt.Errorf("cannot listen: %w", err)
	}
	upstream, err := hostport.Peer(opts.Upstream)
	if err != nil {
		return nil, fmt.Errorf("cannot relay: %w", err)
	}
	inner, err := relay.Start(ctx, listen, upstream, relay.Network{Latency: opts.Latency, Jitter: opts.Jitter, Loss: opts.Loss})
	if err != nil {
		return nil, err
	}
	return &Relay{relay: inner}, nil
}

// Addr returns the address at which the relay listens.
func (r *Relay) Addr() netip.AddrPort { return r.relay.Addr() }

// Read overwrites d with the next datagram. It returns io.EOF at the end.
func (r *Relay) Read(d *Datagram) error {
	if len(r.batch) == 0 {
		if r.batch = r.relay.Take(); len(r.batch) == 0 {
			return io.EOF
		}
	}
	next := &r.batch[0]
	r.batch = r.batch[1:]
	r.count++
	*d = Datagram{Time: time.Unix(0, next.Time).UTC(), Src: next.Src, Dst: next.Dst, Payload: next.Payload,
		Frame: r.count, File: relayName}
	d.Transport = d.inner().PlainHeaders()
	return nil
}

// Stats describes everything read so far. Other counts what could not be passed on.
func (r *Relay) Stats() Stats {
	return Stats{Files: []string{relayName}, Frames: r.count, Datagrams: r.count, Dropped: r.relay.Dropped(), Other: r.relay.Failures()}
}

// Close stops the relay at once.
func (r *Relay) Close() error {
	r.relay.Close()
	return nil
}
