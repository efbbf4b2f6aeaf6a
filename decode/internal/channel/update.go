package channel

import (
	"math"
	"slices"

	"repprof/decode/internal/shape"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// An Extent is where a bunch lies in its packet.
type Extent struct {
	// Channel is Flagged unless the bunch has no flags.
	Channel                 uint32
	Start, HeaderBits, Bits int32
}

// Flagged is no channel's index.
const Flagged = math.MaxUint32

// Updates is the fast path through Arrive and Deliver for nearly every bunch of a game: one with no flags,
// that is a single block of an open channel's own actor. It takes bunches up to the first other, and returns how many.
func (t *Table) Updates(v bitio.View, bunches []Extent) (n int) {
	if t.Briefs == nil {
		return t.actorBlocks(v, bunches)
	}
	for n += t.briefs(v, bunches); n < len(bunches) && t.actorBlocks(v, bunches[n:n+1]) > 0; n += t.briefs(v, bunches[n:]) {
		n++
	}
	return n
}

// briefs takes bunches for as long as their shapes are known.
func (t *Table) briefs(v bitio.View, bunches []Extent) (n int) {
	p, all := t.Packet, t.Briefs
	all.List = slices.Grow(all.List, len(bunches))
	room := all.List[len(all.List):][:len(bunches)]
	for ; n < len(bunches); n++ {
		b, out := &bunches[n], &room[n]
		ch := t.channels.Dense(b.Channel)
		blockHeader, blockBits, hasProperties := wire.PeekActorBlock(v.At(int(b.Start)))
		if ch == nil || ch.class == nil || !hasProperties || blockHeader+blockBits != b.Bits || all.Except.MayHave(b.Channel) {
			break
		}
		out.Actor, out.Channel, out.Start, out.Bits = ch.actor, b.Channel, b.Start+blockHeader, blockBits
		out.HeaderBits, out.BlockHeaderBits, out.Bunches, out.Blocks = int16(b.HeaderBits), int16(blockHeader), int32(len(p.Bunches)), int32(len(p.Blocks))
		if out.Shape = t.shared.Shapes.Find(ch.class, v, int(out.Start), int(b.Start+b.Bits)); out.Shape == nil {
			break
		}
		p.Overhead[span.BunchHeader] += int32(out.HeaderBits)
		p.Overhead[span.BlockHeader] += int32(out.BlockHeaderBits) + shape.StreamBits
	}
	all.List = all.List[:len(all.List)+n]
	return n
}

// actorBlocks takes bunches for as long as they are one block of the actor.
func (t *Table) actorBlocks(v bitio.View, bunches []Extent) int {
	p := t.Packet
	blocks, out := p.Blocks[len(p.Blocks):cap(p.Blocks)], p.Bunches[len(p.Bunches):cap(p.Bunches)]
	n, first := min(len(bunches), len(blocks), len(out)), int32(len(p.Blocks)) // the general path makes room
	bunches, blocks, out = bunches[:n], blocks[:n], out[:n]
	for i := range bunches {
		b := &bunches[i]
		ch := t.channels.Dense(b.Channel)
		blockHeader, blockBits, hasProperties := wire.PeekActorBlock(v.At(int(b.Start)))
		if ch == nil || ch.class == nil || blockHeader == 0 || blockHeader+blockBits != b.Bits {
			n = i
			break
		}
		p.Overhead[span.BunchHeader] += b.HeaderBits
		p.Overhead[span.BlockHeader] += blockHeader
		k, u := &blocks[i], &out[i]
		k.Start, k.Bits, k.HeaderBits, k.Spans = b.Start+blockHeader, blockBits, blockHeader, span.Range{}
		k.HasProperties, k.Deleted, k.Iris = hasProperties, false, false
		u.Flags, u.Pieces, u.Slices, u.Depth, u.Channel, u.Seq = span.OnWire|span.Delivered, 1, 1, 0, b.Channel, 0
		u.Start, u.HeaderBits, u.Bits, u.ExportBits, u.SpawnBits = b.Start, b.HeaderBits, b.Bits, 0, 0
		u.Blocks.From, u.Blocks.To = first+int32(i), first+int32(i)+1
		k.Object, k.Class, u.Actor, u.Class = ch.actor, ch.class, ch.actor, ch.class
	}
	p.Blocks, p.Bunches = p.Blocks[:len(p.Blocks)+n], p.Bunches[:len(p.Bunches)+n]
	return n
}
