// Package emit fills in a span.Packet, which sinks only read.
package emit

import (
	"slices"

	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// Reset empties p, and keeps its storage. It names each field, since clearing the whole is slow.
func Reset(p *span.Packet) {
	p.Conn, p.Dir, p.Time, p.Frame, p.File, p.Bits, p.TransportBits, p.Seq, p.Ack = nil, 0, 0, 0, "", 0, 0, 0, 0
	p.Handshake, p.Stale, p.Cut, p.Broken, p.Lost, p.Missed, p.Echo, p.Handled = false, false, false, false, 0, 0, 0, nil
	p.Iris, p.Overhead, p.Loose = span.IrisBits{}, [span.Property]int32{}, span.Range{}
	p.Bunches, p.Blocks, p.Spans, p.Events, p.Exports = p.Bunches[:0], p.Blocks[:0], p.Spans[:0], p.Events[:0], p.Exports[:0]
	p.Created, p.Destroyed, p.Spawns, p.Renamed, p.Data = p.Created[:0], p.Destroyed[:0], p.Spawns[:0], nil, p.Data[:0]
}

// IsLarge reports whether p's storage is too large to be worth keeping for the next packet.
func IsLarge(p *span.Packet) bool { return cap(p.Data) > 128<<10 || cap(p.Spans) > 16<<10 }

// Clone returns a packet that shares no storage with p.
func Clone(p *span.Packet) *span.Packet {
	c := *p
	c.Bunches, c.Blocks, c.Spans, c.Events = slices.Clone(p.Bunches), slices.Clone(p.Blocks), slices.Clone(p.Spans), slices.Clone(p.Events)
	c.Exports, c.Created, c.Destroyed, c.Data = slices.Clone(p.Exports), slices.Clone(p.Created), slices.Clone(p.Destroyed), slices.Clone(p.Data)
	c.Spawns = slices.Clone(p.Spawns)
	return &c
}

// Extend adds an element that holds anything, for the caller to overwrite. That is
// much faster than appending a literal, which Go builds on the stack and then
// copies with wide loads that must wait for its narrow stores.
func Extend[T any](list *[]T) *T {
	n := len(*list)
	if n == cap(*list) {
		*list = slices.Grow(*list, n+1)
	}
	*list = (*list)[:n+1]
	return &(*list)[n]
}

// Span adds a span. The pointer lasts until the next is added.
func Span(list *[]span.Span, row *span.Row, start, head, bits int, kind span.Kind, depth uint8) *span.Span {
	*list = append(*list, span.Span{})
	s := &(*list)[len(*list)-1]
	s.Row, s.Start, s.Bits, s.Head, s.Kind, s.Depth = row, int32(start), int32(bits), uint16(head), kind, depth
	return s
}

// Loose adds bits that lie in no block, before the spans of blocks.
func Loose(p *span.Packet, row *span.Row, start, bits int32) {
	p.Spans = slices.Insert(p.Spans, int(p.Loose.To), span.Span{Row: row, Start: start, Bits: bits})
	p.Loose.To++
	for i := range p.Blocks {
		if k := &p.Blocks[i]; k.Iris { // no others have their spans yet
			k.Spans.From++
			k.Spans.To++
		}
	}
}

// Data adds bytes to p.Data, which ends in bitio.Slack, and returns their bit offset.
func Data(p *span.Packet, data []byte) int32 {
	at := max(len(p.Data)-bitio.Slack, 0)
	p.Data = append(append(p.Data[:at], data...), make([]byte, bitio.Slack)...)
	return int32(8 * at)
}

var closeReasons = [16]span.BunchFlags{
	wire.ClosedDormancy: span.Dormant, wire.ClosedLevelUnloaded: span.LevelUnloaded, wire.ClosedRelevancy: span.Irrelevant, wire.ClosedTearOff: span.TornOff,
}

// Flags returns the flags that a header gives.
func Flags(h *wire.BunchHeader) (f span.BunchFlags) {
	if h.Reliable {
		f |= span.Reliable
	}
	if h.Open {
		f |= span.Open
	}
	if h.Close {
		f |= span.Close | closeReasons[h.CloseReason%16]
	}
	if h.Partial {
		f |= span.Partial
	}
	if h.HasExports {
		f |= span.Exports
	}
	return f
}
