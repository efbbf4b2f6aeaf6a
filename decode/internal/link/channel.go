package link

import (
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// lowChannels is how many channel indices are looked up without hashing.
const lowChannels = 4096

// A channel is one channel index, through all the actors that use it in turn.
type channel struct {
	index uint32
	// name is the built-in name of its type.
	name uint32
	// open is false until the bunch that opens it is delivered, and after a close.
	open bool
	// actor outlasts a close, since the client may not know of that yet.
	actor   *span.Object
	objects map[uint64]*span.Object
	streams [2]*stream
}

// An entry is what a plain update needs of its channel. A connection's entries
// lie side by side, while its channels and actors are all over the heap.
type entry struct {
	channel *channel
	actor   *span.Object // nil unless this is an open actor channel
	class   int32        // the ID of the actor's
}

// enter brings a channel's entry up to date.
func (c *Conn) enter(ch *channel) {
	if ch.index >= lowChannels {
		return
	}
	if c.low[ch.index].actor = nil; ch.open && ch.name == wire.NameActor {
		c.low[ch.index] = entry{ch, ch.actor, ch.actor.Class.ID}
	}
}

// A stream is one direction of a channel.
type stream struct {
	channel *channel
	dir     span.Direction

	// Reliable sequences are unwrapped. started is false until one is known.
	started      bool
	widest       uint16 // the most sequences that have been outstanding
	next, newest int32
	lastPacket   int64 // that carried the bunch before next
	buffer       buffer

	// Most streams never hold anything back, and share noBacklog.
	*backlog
}

// noBacklog stays empty. Call ownBacklog before adding to a stream's.
var noBacklog backlog

func (s *stream) ownBacklog() {
	if s.backlog == &noBacklog {
		s.backlog = new(backlog)
	}
}

// A backlog is the bunches of a stream that cannot be delivered yet.
type backlog struct {
	early    []heldBunch // reliable ones that wait for an earlier one, in order
	unopened []heldBunch // unreliable ones that wait for the channel to open
	listed   bool        // in Conn.waiting

	// A packet out of order must not break up a group that is in order.
	partial, stalePartial group
}

func (c *Conn) channel(index uint32) *channel {
	if int(index) < len(c.low) && c.low[index].channel != nil {
		return c.low[index].channel
	}
	return c.findChannel(index)
}

func (c *Conn) findChannel(index uint32) *channel {
	if ch := c.high[index]; ch != nil {
		return ch
	}
	ch := &channel{index: index, name: wire.NameActor}
	switch index {
	case wire.ControlChannel:
		ch.name = wire.NameControl
	case wire.VoiceChannel:
		ch.name = wire.NameVoice
	}
	c.channels = append(c.channels, ch)
	if c.shared.channels++; c.shared.channels > MaxChannels {
		c.shared.refuse("channels are open at once", MaxChannels)
	} else if len(c.channels) > MaxOwnChannels {
		c.shared.refuse("channels are open on one connection", MaxOwnChannels)
	}
	if index >= lowChannels {
		if c.high == nil {
			c.high = map[uint32]*channel{}
		}
		c.high[index] = ch
		return ch
	}
	for int(index) >= len(c.low) {
		c.low = append(c.low, entry{})
	}
	c.low[index].channel = ch
	return ch
}

func (c *Conn) stream(ch *channel) *stream {
	dir := c.p.Dir
	if ch.streams[dir] == nil {
		ch.streams[dir] = &stream{channel: ch, dir: dir, backlog: &noBacklog}
	}
	return ch.streams[dir]
}

// bunch takes one bunch of the packet that r reads, whose sequence is packet.
func (c *Conn) bunch(r *bitio.Reader, b *bunchAt, packet int64) {
	p, flags := c.p, span.FlagsOf(&b.BunchHeader)|span.OnWire
	told := span.Extend(&p.Bunches)
	*told = span.Bunch{}
	told.Flags, told.Channel, told.Start, told.HeaderBits, told.Bits = flags, b.Channel, b.start, b.headerBits, b.Bits
	// Nearly every bunch of a game is a small update of an actor.
	if flags == span.OnWire && int(b.Channel) < len(c.low) && c.low[b.Channel].actor != nil {
		p.Overhead[span.BunchHeader] += b.headerBits
		told.Pieces, told.Slices = 1, 1
		on := &c.low[b.Channel]
		headerBits, bits, hasProperties := wire.PeekActorBlock(r.PeekAt(int(b.start)))
		if headerBits == 0 || headerBits+bits != b.Bits || b.HasMustBeMapped {
			c.actorBunch(on, told, b.HasMustBeMapped, b.start, b.start+b.Bits)
			return
		}
		k := span.Extend(&p.Blocks)
		*k = span.Block{}
		k.Object, k.Class, k.Start, k.Bits, k.HeaderBits, k.HasProperties = on.actor, on.class, b.start+headerBits, bits, headerBits, hasProperties
		p.Overhead[span.BlockHeader] += headerBits
		told.Flags, told.Actor, told.Blocks.From, told.Blocks.To = flags|span.Delivered, on.actor, int32(len(p.Blocks)-1), int32(len(p.Blocks))
		return
	}
	ch := c.channel(b.Channel)
	s, piece := c.stream(ch), piece{BunchHeader: b.BunchHeader, packet: packet, stale: p.Stale, start: b.start, onWire: len(p.Bunches) - 1}
	if b.Reliable && c.isRepeat(s, &piece) {
		told.Flags |= span.Repeated
		p.Overhead[span.Resent] += b.headerBits + b.Bits
		return
	}
	p.Overhead[span.BunchHeader] += b.headerBits
	if b.HasExports {
		c.exports(ch, &piece)
	}
	c.order(s, &piece)
}

// isRepeat numbers a reliable bunch, and reports whether it was seen before.
func (c *Conn) isRepeat(s *stream, b *piece) bool {
	if side := &c.sides[s.dir]; !s.started {
		s.next = int32(b.Seq)
		if side.synced && side.firstSeq >= 0 {
			s.next = int32(side.firstSeq+1) & wire.ChannelSeqMask
		}
		s.started, s.newest, s.buffer.head = true, s.next-1, s.next
		s.lastPacket, s.buffer.packet = side.settled+1, side.settled+1
	}
	b.seq = s.newest + int32(wire.ChannelSeqDiff(int(b.Seq), int(s.newest&wire.ChannelSeqMask)))
	s.newest = max(s.newest, b.seq)
	told := &c.p.Bunches[b.onWire]
	told.Seq, told.Depth = b.seq, c.sent(s, b.seq, b.packet)
	b.head = s.buffer.head
	if more := max(b.seq-s.next+1, int32(told.Depth)) - int32(s.widest); more > 0 && s.widest < wire.ChannelSeqMask {
		more = min(more, wire.ChannelSeqMask)
		s.widest += uint16(more)
		c.slots += int(more)
		if c.shared.slots += int(more); c.shared.slots > MaxSlots {
			c.shared.refuse("reliable bunches are outstanding", MaxSlots)
		}
	}
	_, waits := s.findEarly(b.seq)
	return b.seq < s.next || waits
}
