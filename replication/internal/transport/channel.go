package transport

import (
	"repprof/internal/bitio"
	"repprof/internal/queue"
	"repprof/internal/wire"
)

// A Channel is one channel index. Its sequences run on when it is closed and
// opened again.
type Channel struct {
	Index int
	// User is the Handler's own.
	User any
	// Written, unless nil, counts the bits of its bunches, with their headers and resends.
	Written *int64

	nextOut    int64
	buffer     queue.Queue[*reliableBunch] // the reliable buffer
	pauseUntil int64                       // updates wait until the buffer's head is here

	open    bool
	nextIn  int64
	early   map[int64]*earlyBunch
	partial *partialBunch
}

// A reliableBunch is kept until it and all before it are acked.
type reliableBunch struct {
	channel *Channel
	header  wire.BunchHeader
	payload bitio.Writer
	acked   bool
}

// Channel returns the channel with an index below MaxChannels. The Conn must be open.
func (c *Conn) Channel(index int) *Channel {
	for len(c.channels) <= index {
		c.channels = append(c.channels, nil)
	}
	if c.channels[index] == nil {
		c.channels[index] = &Channel{Index: index, nextOut: c.firstOut, nextIn: c.firstIn}
	}
	return c.channels[index]
}

func (ch *Channel) wrote(bits int) {
	if ch.Written != nil {
		*ch.Written += int64(bits)
	}
}

// Unacked is the depth of the reliable buffer.
func (ch *Channel) Unacked() int { return ch.buffer.Len() }

// Pause makes the channel Paused until the reliable bunches sent so far are delivered.
func (ch *Channel) Pause() { ch.pauseUntil = ch.nextOut }

// Paused reports whether an unreliable update could overtake a reliable one.
func (ch *Channel) Paused() bool { return ch.nextOut-int64(ch.buffer.Len()) < ch.pauseUntil }

// acknowledge frees the buffer from its head only, as the engine does.
func (ch *Channel) acknowledge(b *reliableBunch) {
	b.acked = true
	for ch.buffer.Len() > 0 && (*ch.buffer.At(0)).acked {
		ch.buffer.Pop()
	}
}

func (ch *Channel) name() uint32 {
	if ch.Index == wire.ControlChannel {
		return wire.NameControl
	}
	return wire.NameActor
}

// Spoken reports whether the control channel has been opened, by either side.
func (c *Conn) Spoken() bool { return !c.server || c.Channel(wire.ControlChannel).open }
