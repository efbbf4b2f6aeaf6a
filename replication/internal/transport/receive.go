package transport

import (
	"errors"
	"fmt"

	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// The most bytes of early and partial bunches that a peer can make us hold, over
// all channels. A client sends on few; a server may burst on many.
const (
	maxHeldByServer = 2 << 20
	maxHeldByClient = 64 << 20
	heldOverhead    = 128 // charged for each bunch, so that empty ones count too
)

// An earlyBunch is a reliable bunch that waits for a lost one.
type earlyBunch struct {
	header  wire.BunchHeader
	payload bitio.Writer
}

// A partialBunch is the pieces joined so far.
type partialBunch struct {
	header  wire.BunchHeader // of the first
	payload bitio.Writer
	packet  int64 // of the last
	held    int
}

func (c *Conn) readBunches(packet int64) error {
	h, r := &c.header, &c.bunchReader
	for c.reader.Left() > 0 && !c.closed {
		if h.Read(&c.reader, c.out.Dialect); !c.reader.OK() {
			return errors.New("a bunch header does not parse")
		}
		*r = c.reader.Sub(int(h.Bits))
		// Only a server opens actor channels, so a client can use no index beyond those.
		if h.Channel >= MaxChannels || c.server && int(h.Channel) >= max(len(c.channels), c.out.Dialect.FirstActorChannel()) {
			return fmt.Errorf("there is no channel %d", h.Channel)
		}
		if err := c.sequence(c.Channel(int(h.Channel)), h, r, packet); err != nil {
			return err
		}
	}
	return nil
}

// sequence drops a bunch, keeps it for later, or passes it on with those that waited for it.
func (c *Conn) sequence(ch *Channel, h *wire.BunchHeader, r *bitio.Reader, packet int64) error {
	ahead := 0
	if h.Reliable {
		ahead = wire.ChannelSeqDiff(int(h.Seq), int(ch.nextIn&wire.ChannelSeqMask))
		if ahead < 0 || ch.early[ch.nextIn+int64(ahead)] != nil {
			return nil
		}
	} else if !c.server && !ch.open {
		c.skipAck = true // it overtook the bunch that opens its channel
		return nil
	}
	if h.HasExports {
		if err := c.handler.Exports(ch, r); err != nil {
			return err
		}
	}
	switch {
	case !h.Reliable:
		return c.join(ch, h, r, packet)
	case ahead > 0:
		return c.keep(ch, ch.nextIn+int64(ahead), h, r)
	}
	for {
		ch.nextIn++
		if err := c.join(ch, h, r, packet); err != nil {
			return err
		}
		next := ch.early[ch.nextIn]
		if next == nil || c.closed {
			return nil
		}
		delete(ch.early, ch.nextIn)
		c.held -= heldSize(next.payload.Len())
		h = &next.header
		r.Reset(next.payload.Padded(), 0, next.payload.Len())
	}
}

func (c *Conn) keep(ch *Channel, seq int64, h *wire.BunchHeader, r *bitio.Reader) error {
	if len(ch.early) >= c.limits.ReliableBuffer {
		return errors.New("too many reliable messages queued up")
	}
	if ch.early == nil {
		ch.early = map[int64]*earlyBunch{}
	}
	b := &earlyBunch{header: *h}
	ch.early[seq] = b
	return c.hold(&b.payload, r)
}

func heldSize(bits int) int { return heldOverhead + bits/8 }

// hold moves what is left of r to w.
func (c *Conn) hold(w *bitio.Writer, r *bitio.Reader) error {
	c.held += heldSize(r.Left())
	if c.held > maxHeldByClient || c.server && c.held > maxHeldByServer {
		return errors.New("too many bytes wait for bunches that have not come")
	}
	for r.Left() > 0 {
		n := min(r.Left(), bitio.MaxPeek)
		w.Uint(r.Uint(n), n)
	}
	return nil
}

// join gathers the pieces of a partial bunch, and delivers whatever is whole.
func (c *Conn) join(ch *Channel, h *wire.BunchHeader, r *bitio.Reader, packet int64) error {
	p := ch.partial
	inReliable := p != nil && p.header.Reliable
	switch {
	case h.Reliable && inReliable != (h.Partial && !h.Initial):
		return errors.New("the pieces of a reliable partial bunch are out of order")
	case !h.Partial:
		return c.deliver(ch, h, r)
	case !h.Reliable && (inReliable || !h.Initial && (p == nil || packet > p.packet+1)):
		c.skipAck = true // the group is lost, and its sender must learn of that
		return nil
	case h.Initial:
		c.dropPartial(ch)
		p = &partialBunch{header: *h}
		ch.partial = p
	}
	if !h.Final && r.Left()%8 != 0 {
		return errors.New("a slice of a partial bunch is not a whole number of bytes")
	}
	if (p.payload.Len()+r.Left()+7)/8 > c.limits.MaxBunchBytes {
		return errors.New("received a partial bunch exceeding max allowed size")
	}
	p.packet = packet
	p.held += heldSize(r.Left())
	if err := c.hold(&p.payload, r); err != nil || !h.Final {
		return err
	}
	c.dropPartial(ch)
	p.header.Close, p.header.CloseReason, p.header.HasMustBeMapped = h.Close, h.CloseReason, h.HasMustBeMapped
	r.Reset(p.payload.Padded(), 0, p.payload.Len())
	return c.deliver(ch, &p.header, r)
}

func (c *Conn) dropPartial(ch *Channel) {
	if ch.partial != nil {
		c.held -= ch.partial.held
		ch.partial = nil
	}
}

func (c *Conn) deliver(ch *Channel, h *wire.BunchHeader, r *bitio.Reader) error {
	ch.open = (ch.open || h.Open) && !h.Close
	return c.handler.Bunch(ch, h, r)
}
