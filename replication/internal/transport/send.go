package transport

import (
	"errors"

	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// The reasons for which Send sends nothing.
var (
	ErrOversize = errors.New("the bunch is over the size limit")
	ErrOverflow = errors.New("the reliable buffer is full")
	ErrClosed   = errors.New("the connection is closed")
)

// A Bunch is one logical send.
type Bunch struct {
	Reliable, Open, Close bool
	CloseReason           uint8
	// MustBeMapped says that Payload starts with that list.
	MustBeMapped bool
	// Exempt lets a control message past the limits.
	Exempt bool
	// Exports are the payloads of its export bunches, each of at most MaxBunchBits.
	Exports []*bitio.Writer
	Payload *bitio.Writer
}

// Sent says how a bunch left.
type Sent struct {
	First, Last int64 // packets
	Reliable    bool  // as asked, or by promotion
}

// lastBunch is the bunch at the end of the packet, if the next may merge into it.
type lastBunch struct {
	channel      *Channel
	reliable     *reliableBunch
	header       wire.BunchHeader
	start, after int // of its header in the body
}

// Send writes b, in as many pieces as it takes. It keeps none of b's storage.
func (c *Conn) Send(ch *Channel, b *Bunch) (Sent, error) {
	bits := b.Payload.Len()
	switch {
	case c.closed:
		return Sent{}, ErrClosed
	case (bits+7)/8 > c.limits.MaxBunchBytes && !b.Exempt:
		return Sent{}, ErrOversize
	}
	slices, sliceBits := 1, c.MaxBunchBits()&^7
	if bits > c.MaxBunchBits() {
		slices = (bits + sliceBits - 1) / sliceBits
	}
	pieces := len(b.Exports) + slices
	plain := pieces == 1 && !b.Open && !b.Close && !b.MustBeMapped
	if plain && c.merge(ch, b) {
		return Sent{c.next, c.next, b.Reliable}, nil
	}
	// The last place in the buffer is kept for the bunch that closes the channel.
	fits := b.Close || b.Exempt || ch.Unacked()+pieces < c.limits.ReliableBuffer
	if b.Reliable && !fits {
		return Sent{}, ErrOverflow
	}
	promoted := fits && c.limits.PartialReliableThreshold > 0 && pieces >= c.limits.PartialReliableThreshold && pieces > 1
	sent := Sent{Reliable: b.Reliable || promoted}
	for i := range pieces {
		first, final := i == 0, i == pieces-1
		h := wire.BunchHeader{
			Channel: uint32(ch.Index), Name: ch.name(), Reliable: sent.Reliable,
			Open: b.Open && first, Close: b.Close && final, CloseReason: b.CloseReason,
			Partial: pieces > 1, Initial: first, Final: final,
		}
		source, start := b.Payload, (i-len(b.Exports))*sliceBits
		switch {
		case i < len(b.Exports):
			source, start = b.Exports[i], 0
			h.HasExports, h.Bits = true, int32(source.Len())
		case final:
			h.HasMustBeMapped, h.Bits = b.MustBeMapped, int32(bits-start)
		default:
			h.HasMustBeMapped, h.Bits = b.MustBeMapped, int32(sliceBits)
		}
		if c.sendPiece(ch, &h, source.Padded(), start); first {
			sent.First = c.next
		}
	}
	if sent.Last = c.next; plain {
		c.last.channel = ch
	}
	if promoted {
		ch.Pause()
	}
	return sent, nil
}

func (c *Conn) sendPiece(ch *Channel, h *wire.BunchHeader, source []byte, start int) {
	var kept *reliableBunch
	if h.Reliable {
		h.Seq = uint16(ch.nextOut & wire.ChannelSeqMask)
		kept = &reliableBunch{channel: ch, header: *h}
		kept.payload.Copy(source, start, int(h.Bits))
	}
	c.out.Tally.BunchHeader += int64(c.write(ch, h, source, start))
	if kept != nil {
		ch.nextOut++
		ch.buffer.Push(kept)
		c.carried.Push(carriedBunch{c.next, kept})
		c.last.reliable = kept
	}
}

func (c *Conn) resend(b *reliableBunch) {
	c.out.Tally.Resent += int64(c.write(b.channel, &b.header, b.payload.Padded(), 0) + b.payload.Len())
	c.Stats.ResentBunches++
	c.carried.Push(carriedBunch{c.next, b})
}

// write adds a bunch to this packet or else the next, and returns the size of its header.
func (c *Conn) write(ch *Channel, h *wire.BunchHeader, source []byte, start int) int {
	at := c.body.Len()
	if h.Write(&c.body, c.out.Dialect); c.body.Len()+int(h.Bits) > c.bodyBits {
		c.body.Truncate(at)
		c.flush()
		at = 0
		h.Write(&c.body, c.out.Dialect)
	}
	c.last = lastBunch{header: *h, start: at, after: c.body.Len()}
	c.body.Copy(source, start, int(h.Bits))
	c.out.Tally.Bunches++
	ch.wrote(c.body.Len() - at)
	return c.last.after - at
}

// merge adds b to the bunch before it, if that is of the same kind and has room.
// The header keeps its size, for the length has a fixed width.
func (c *Conn) merge(ch *Channel, b *Bunch) bool {
	last, bits := &c.last, b.Payload.Len()
	if last.channel != ch || last.header.Reliable != b.Reliable ||
		int(last.header.Bits)+bits > min(c.MaxBunchBits(), 8*c.limits.MaxBunchBytes) || c.body.Len()+bits > c.bodyBits {
		return false
	}
	joined := &c.out.scratch
	joined.Reset()
	joined.Copy(c.body.Padded(), last.after, int(last.header.Bits))
	joined.Append(b.Payload)
	last.header.Bits += int32(bits)
	c.body.Truncate(last.start)
	last.header.Write(&c.body, c.out.Dialect)
	c.body.Append(joined)
	ch.wrote(bits)
	if last.reliable != nil {
		last.reliable.header = last.header
		last.reliable.payload.Append(b.Payload)
	}
	return true
}
