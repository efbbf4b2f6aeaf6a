package shape

import (
	"repprof/decode/internal/emit"
	"repprof/decode/span"
	"repprof/internal/bitio"
)

// A Brief is a server's bunch that has no flags, and is one block of the channel's own actor.
type Brief struct {
	Shape   *Shape
	Actor   *span.Object
	Channel uint32
	// Start and Bits are of the block's payload. The two headers lie just before.
	Start, Bits                 int32
	HeaderBits, BlockHeaderBits int16
	// It comes after so many of its packet's bunches, and of its blocks.
	Bunches, Blocks int32
}

// Briefs are those of one packet. The packet's Overhead includes theirs.
type Briefs struct {
	List []Brief
	// Except is for the sink to add to: the connection's channels whose bunches it needs in full.
	Except *Channels
}

// A Sink is a span.Sink that can do without the blocks and spans of most bunches.
type Sink interface {
	span.Sink
	// BriefPacket takes the place of Packet.
	BriefPacket(p *span.Packet, briefs *Briefs)
}

// Channels is a set that may hold more than it was given, since indices that lie far apart share a bit.
type Channels [8]uint64

// Add adds a channel.
func (c *Channels) Add(index uint32) { c[index/64%8] |= 1 << (index % 64) }

// MayHave is never wrong when it says no.
func (c *Channels) MayHave(index uint32) bool { return c[index/64%8]>>(index%64)&1 != 0 }

// AnyOn reports whether some brief may be on one of the channels.
func AnyOn(briefs []Brief, c *Channels) bool {
	for i := range briefs {
		if c.MayHave(briefs[i].Channel) {
			return true
		}
	}
	return false
}

// An Expander puts briefs back among the other bunches of their packet. What it returns lasts until it is next used.
type Expander struct{ packet span.Packet }

// Unread is for a packet whose blocks have yet to be read. Nor do those of the briefs get spans.
func (e *Expander) Unread(p *span.Packet, briefs []Brief) *span.Packet {
	out := e.expand(p, briefs, false)
	out.Overhead[span.BlockHeader] -= int32(len(briefs)) * StreamBits
	return out
}

// Read returns the packet as it would have been without the fast path.
func (e *Expander) Read(p *span.Packet, briefs []Brief) *span.Packet {
	return e.expand(p, briefs, true)
}

func (e *Expander) expand(p *span.Packet, briefs []Brief, read bool) *span.Packet {
	out := &e.packet
	if emit.IsLarge(out) {
		*out = span.Packet{}
	}
	bunches, blocks, spans := out.Bunches[:0], out.Blocks[:0], append(out.Spans[:0], p.Spans[:p.Loose.To]...)
	*out = *p
	out.Bunches, out.Blocks, out.Spans = bunches, blocks, spans
	var bunch, block int32
	copyUpTo := func(bunches, blocks, added int32) {
		for ; bunch < bunches; bunch++ {
			u := p.Bunches[bunch]
			if u.Blocks.To > 0 || u.Actor != nil && u.Flags.Has(span.Delivered) {
				u.Blocks = span.Range{From: u.Blocks.From + added, To: u.Blocks.To + added}
			}
			out.Bunches = append(out.Bunches, u)
		}
		for ; block < blocks; block++ {
			k, from := p.Blocks[block], int32(len(out.Spans))
			if read || k.Iris {
				out.Spans = appendInFull(out.Spans, p, p.Spans[k.Spans.From:k.Spans.To])
				k.Spans = span.Range{From: from, To: int32(len(out.Spans))}
			}
			out.Blocks = append(out.Blocks, k)
		}
	}
	for i := range briefs {
		copyUpTo(briefs[i].Bunches, briefs[i].Blocks, int32(i))
		briefs[i].addTo(out, read)
	}
	copyUpTo(int32(len(p.Bunches)), int32(len(p.Blocks)), int32(len(briefs)))
	return out
}

func appendInFull(to []span.Span, p *span.Packet, spans []span.Span) []span.Span {
	for _, s := range spans {
		if s.Kind == EmptyItems {
			var r bitio.Reader
			r.Reset(p.Data, 0, 0)
			to = AppendItems(to, r.View(), s)
		} else {
			to = append(to, s)
		}
	}
	return to
}

func (b *Brief) addTo(p *span.Packet, read bool) {
	block, blockHeader := int32(len(p.Blocks)), int32(b.BlockHeaderBits)
	p.Bunches = append(p.Bunches, span.Bunch{
		Flags: span.OnWire | span.Delivered, Pieces: 1, Slices: 1, Channel: b.Channel, Actor: b.Actor, Class: b.Shape.Class,
		Start: b.Start - blockHeader, HeaderBits: int32(b.HeaderBits), Bits: blockHeader + b.Bits, Blocks: span.Range{From: block, To: block + 1},
	})
	p.Blocks = append(p.Blocks, span.Block{Object: b.Actor, Class: b.Shape.Class, Start: b.Start, Bits: b.Bits, HeaderBits: blockHeader, HasProperties: true})
	if !read {
		return
	}
	p.Blocks[block].Spans = span.Range{From: int32(len(p.Spans)), To: int32(len(p.Spans) + len(b.Shape.Values))}
	start := b.Start + 1
	for _, value := range b.Shape.Values {
		if value.Bits == 0 {
			value.Bits = b.Bits - b.Shape.FixedBits
		}
		p.Spans = append(p.Spans, span.Span{Row: value.Row, Start: start, Bits: value.Bits, Head: HandleBits})
		start += value.Bits
	}
}
