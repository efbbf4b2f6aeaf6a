// Package transport carries bunches between two peers: the handshake, packets
// and their acks, channels, partial bunches and the rate limit. It knows nothing
// of what a bunch holds.
package transport

import (
	"errors"
	"net/netip"
	"time"

	"repprof/internal/bitio"
	"repprof/internal/encryption"
	"repprof/internal/queue"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

const (
	// MaxChannels is the engine's bound on channel indices.
	MaxChannels = 32767
	// maxUnacked keeps the packets in flight within half the range of a sequence.
	maxUnacked    = 8000
	keepAlive     = 200 * time.Millisecond
	overheadBytes = 28 // IP and UDP, which count against the rate
)

// A Handler is told what a Conn receives. An error ends Receive.
type Handler interface {
	// Exports takes an export bunch as it arrives, ahead of its turn.
	Exports(ch *Channel, r *bitio.Reader) error
	// Bunch takes a whole bunch, in its turn.
	Bunch(ch *Channel, h *wire.BunchHeader, r *bitio.Reader) error
	// Settled is told the fate of each packet sent, once and in order.
	Settled(packet int64, delivered bool)
}

// Stats describe what one Conn has sent.
type Stats struct {
	Packets, Bits, LostPackets, ResentBunches int64
	ReliablePeak                              int
}

// A Conn is one end of a connection whose handshake is done. Its packet numbers
// never wrap; the wire has their low bits.
type Conn struct {
	Stats Stats
	// Rate is the limit in bytes a second.
	Rate int
	// Heard is when the last good packet arrived.
	Heard time.Duration

	server  bool
	peer    netip.AddrPort
	frame   wire.Frame
	limits  schema.Limits
	out     *Outbox
	handler Handler
	now     time.Duration
	closed  bool
	// mute keeps a server silent until a packet shows that its handshake Ack arrived.
	mute bool

	sealer     *encryption.Sealer
	encrypting bool
	// The room in a packet and in one bunch, less what encryption adds.
	bodyBits, bunchBits int

	channels            []*Channel
	firstOut, firstIn   int64 // the channel sequence that each index starts from
	held                int   // bytes of early and partial bunches
	reader, bunchReader bitio.Reader
	header              wire.BunchHeader
	skipAck             bool

	next     int64 // the packet being filled
	body     bitio.Writer
	last     lastBunch
	inFlight queue.Queue[int64] // for each unsettled packet, the ack that it carried
	carried  queue.Queue[carriedBunch]
	sentAt   time.Duration
	paidAt   time.Duration
	debt     int64 // bits
	stamped  bool  // a packet of this frame has carried the clock

	newest  int64 // the last packet received
	history [wire.MaxHistoryWords]uint32
	ackSent int64
	ackSeen int64 // the newest of our acks that the peer is known to have
	ackDue  bool
	resync  resync
}

// A carriedBunch says which packet a reliable bunch last left in.
type carriedBunch struct {
	packet int64
	bunch  *reliableBunch
}

// A Link is what a handshake agrees on.
type Link struct {
	Server   bool
	Peer     netip.AddrPort
	ClientID uint8
	Cookie   wire.Cookie
}

// NewConn starts a connection that sends through out.
func NewConn(now time.Duration, link Link, limits schema.Limits, out *Outbox, handler Handler) *Conn {
	ours, theirs := link.Cookie.Sequences()
	if !link.Server {
		ours, theirs = theirs, ours
	}
	before := int64(theirs) - 1
	c := &Conn{
		Rate: limits.ClientRate, Heard: now,
		server: link.Server, mute: link.Server, peer: link.Peer, frame: wire.Frame{ClientID: link.ClientID},
		limits: limits, out: out, handler: handler, now: now, sentAt: now, paidAt: now,
		firstOut: int64(ours) + 1, firstIn: int64(theirs) + 1,
		next: int64(ours), newest: before, ackSent: before, ackSeen: before,
	}
	c.bodyBits, c.bunchBits = out.Dialect.MaxBodyBits(), out.Dialect.MaxBunchBits()
	if out.Encryption != nil {
		c.sealer = out.Encryption.sealer(link)
		c.bodyBits, c.bunchBits = c.bodyBits-encryptionBits, c.bunchBits-encryptionBits
	}
	return c
}

// MaxBunchBits is the largest payload that is sent in one piece.
func (c *Conn) MaxBunchBits() int { return c.bunchBits }

// Saturated reports whether the connection has used up its rate for now.
func (c *Conn) Saturated() bool { return c.debt+int64(c.body.Len()) > 0 }

// Unacked is the number of reliable bunches on their way, over all channels.
func (c *Conn) Unacked() int { return c.carried.Len() }

// EndFrame sends what is waiting, or else an ack or a keep-alive if one is due,
// and pays off the time that has passed.
func (c *Conn) EndFrame(now time.Duration) error {
	c.now = now
	if c.body.Len() > 0 || c.ackDue || !c.mute && now-c.sentAt >= keepAlive {
		c.flush()
	}
	allowance := int64(8 * float64(c.Rate) * (now - c.paidAt).Seconds())
	c.debt = max(c.debt-allowance, -2*allowance)
	c.paidAt, c.stamped = now, false
	if c.inFlight.Len() > maxUnacked {
		return errors.New("too many packets are unacknowledged")
	}
	return nil
}

// Close sends what is waiting. Nothing is sent or received after it.
func (c *Conn) Close() {
	if c.body.Len() > 0 {
		c.flush()
	}
	c.closed = true
	c.channels, c.carried, c.inFlight = nil, queue.Queue[carriedBunch]{}, queue.Queue[int64]{}
}

func (c *Conn) flush() {
	if c.closed {
		return
	}
	h := wire.PacketHeader{
		Seq: int(c.next & wire.SeqMask), Ack: int(c.newest & wire.SeqMask), History: c.history,
		HistoryWords: int(min((c.newest-c.ackSeen+31)/32, wire.MaxHistoryWords)),
		HasInfo:      !c.stamped, JitterClock: uint16(c.now.Milliseconds() % 1000),
		Resyncing: c.resync.active, Anchor: int(c.resync.anchor & wire.SeqMask),
	}
	w := c.out.begin(&c.frame)
	if c.sealer == nil {
		h.Write(w, c.out.Dialect, c.server)
		w.Append(&c.body)
	} else {
		c.writeHandled(w, &h)
	}
	bits := c.out.finish(&c.frame, c.peer)
	c.out.Tally.PacketHeader += bits - int64(c.body.Len())
	c.Stats.Packets++
	c.Stats.Bits += bits
	c.debt += bits + 8*overheadBytes
	c.notePeak()

	c.inFlight.Push(c.newest)
	c.next++
	c.body.Reset()
	c.last = lastBunch{}
	c.sentAt, c.stamped, c.ackSent, c.ackDue = c.now, true, c.newest, false
}

// notePeak measures the reliable buffers as the packet leaves, which is the
// moment at which an observer can measure them too.
func (c *Conn) notePeak() {
	for i := c.carried.Len() - 1; i >= 0 && c.carried.At(i).packet == c.next; i-- {
		c.Stats.ReliablePeak = max(c.Stats.ReliablePeak, c.carried.At(i).bunch.channel.Unacked())
	}
}

// Receive takes a data packet, with r just past its frame. One that is stale or
// is not of this connection is dropped; an error means that the peer broke the
// protocol.
func (c *Conn) Receive(now time.Duration, frame wire.Frame, r *bitio.Reader) error {
	var h wire.PacketHeader
	h.Read(r, c.out.Dialect, !c.server)
	oldest := c.next - int64(c.inFlight.Len())
	ahead := wire.SeqDiff(h.Seq, int(c.newest&wire.SeqMask))
	settled := wire.SeqDiff(h.Ack, int((oldest-1)&wire.SeqMask))
	if c.closed || !r.OK() || frame != c.frame || ahead <= 0 || settled < 0 || settled > c.inFlight.Len() {
		return nil
	}
	c.now, c.Heard, c.mute, c.skipAck = now, now, false, false
	for i := range settled {
		c.settle(oldest+int64(i), h.Delivered(settled-1-i))
	}
	if c.discardToResync(ahead) {
		return nil
	}
	hasBunches := r.Left() > 0
	c.reader = *r
	if err := c.readBunches(c.newest + int64(ahead)); err != nil {
		return err
	}
	c.record(ahead, !c.skipAck)
	c.ackDue = c.ackDue || hasBunches
	if c.newest-c.ackSent >= wire.HistoryBits/2 {
		c.flush() // before the history forgets a packet
	}
	return nil
}

func (c *Conn) settle(packet int64, delivered bool) {
	if ack := c.inFlight.Pop(); delivered {
		c.ackSeen = ack
		c.endResync(packet)
	} else {
		c.Stats.LostPackets++
	}
	for c.carried.Len() > 0 && c.carried.At(0).packet == packet {
		if b := c.carried.Pop().bunch; delivered {
			b.channel.acknowledge(b)
		} else {
			c.resend(b)
		}
	}
	c.handler.Settled(packet, delivered)
}

// record moves the history on to a packet that is ahead of the newest.
func (c *Conn) record(ahead int, delivered bool) {
	c.newest += int64(ahead)
	for range min(ahead, wire.HistoryBits) {
		for i := len(c.history) - 1; i > 0; i-- {
			c.history[i] = c.history[i]<<1 | c.history[i-1]>>31
		}
		c.history[0] <<= 1
	}
	if delivered {
		c.history[0] |= 1
	}
}
