package route

import (
	"net/netip"
	"time"

	"repprof/capture"
	"repprof/decode/internal/shard"
	"repprof/internal/bitio"
)

// A window ends after this much time or traffic. Between windows, connections
// learn from each other. A long one keeps each connection in the cache for longer.
const (
	windowTime  = time.Second
	windowBytes = 4 << 20
	// arrivalBytes is about what a datagram takes besides its payload.
	arrivalBytes = 192
)

// An arrival is a datagram that has not been decoded.
type arrival struct {
	shard.Datagram
	src, dst netip.AddrPort
	window   int64

	// These are set when it is routed.
	flow   *flow
	end    int           // of the flow, that sent it
	offset time.Duration // what was added to its timestamp
}

// An intake gives each datagram its window, and its timestamp from the first. It shares nothing with
// the shards, so it can read on while they work.
type intake struct {
	zero    time.Time
	started bool

	window      int64
	windowStart time.Duration
	windowBytes int
	// skipped counts the datagrams that were empty, or of another port than the one asked for.
	skipped int64
}

// endsWindow reports whether a datagram with that stamp is the first of a new window.
func (in *intake) endsWindow(stamp time.Duration) bool { return in.windowBytes > 0 && in.isOver(stamp) }

func (in *intake) stamp(g *capture.Datagram) time.Duration {
	if !in.started {
		in.zero, in.started = g.Time, true
	}
	return min(max(g.Time.Sub(in.zero), -maxStamp), maxStamp)
}

// isOver also ends a window where the capture's clock has stepped back.
func (in *intake) isOver(stamp time.Duration) bool {
	return in.windowBytes >= windowBytes || stamp-in.windowStart >= windowTime || in.windowStart-stamp >= windowTime
}

// take copies g into b. It returns nil if g can be no game's.
func (in *intake) take(b *batch, g *capture.Datagram, stamp time.Duration, port uint16) *arrival {
	if in.isOver(stamp) {
		in.window, in.windowStart, in.windowBytes = in.window+1, stamp, 0
	}
	size := len(g.Payload) + g.Missing
	if size == 0 || port != 0 && g.Src.Port() != port && g.Dst.Port() != port {
		in.skipped++
		return nil
	}
	in.windowBytes += len(g.Payload) + bitio.Slack + arrivalBytes
	a := b.add(g.Payload)
	a.File, a.Time, a.Frame, a.Handshake = g.File, stamp, g.Frame, nil
	a.Bits, a.TransportBits, a.Cut = int32(8*size), int32(8*g.Transport), g.Missing > 0
	a.src, a.dst, a.window = g.Src, g.Dst, in.window
	return a
}
