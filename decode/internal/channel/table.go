// Package channel reads bunches whose turn has come, from a capture or a replay:
// it joins partial ones, and reads exports, spawns and block headers. It finds
// each content block and its object, and leaves what is inside to others.
package channel

import (
	"repprof/decode/internal/catalog"
	"repprof/decode/internal/emit"
	"repprof/decode/internal/shape"
	"repprof/decode/internal/sparse"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// A Classifier says what the objects on channels are.
type Classifier interface {
	// Actor and SubObject set a new object's Name and Class. A Class that is left
	// nil becomes "channel N". The spawn is empty for an actor whose opening is missing.
	Actor(o *span.Object, s *wire.Spawn)
	SubObject(o *span.Object, h *wire.BlockHeader)
	// Plausible reports whether a block is more than noise that has the right length.
	Plausible(h *wire.BlockHeader, payload bitio.Reader) bool
}

// Shared is what tables that are never used at the same time have in common.
type Shared struct {
	Catalog *catalog.Catalog
	Shapes  shape.Table
	// These count what the tables hold, for their owner to put limits on.
	Channels, SubObjects, HeldBytes int

	spare  []bitio.Writer // the storage of groups that have ended
	guids  []uint64
	tokens []wire.Token
	// These are kept here, since a Classifier would make them escape.
	header wire.BlockHeader
	spawn  wire.Spawn
}

// A Table is the channels of one connection.
type Table struct {
	// Packet is the one being decoded.
	Packet *span.Packet
	// Briefs is nil unless some of its bunches may be told so.
	Briefs *shape.Briefs
	// Faults counts the bunches that did not parse, or that had to be searched.
	Faults, Spawns int
	// OddControllers counts the player controllers whose spawn has the size of another net version's.
	OddControllers int
	GUIDs          *catalog.View
	// Dialect is that of blocks. Only in some replays do spawns have another.
	Dialect, SpawnDialect wire.Dialect

	shared     *Shared
	classifier Classifier
	channels   sparse.Table[channel]
	counted    int // of the channels, in shared
	exports    exports
	// spawnExtra is the size of the class-specific spawn data that each class last had.
	spawnExtra map[*span.Class]int
	// quantizedRotation is the form that spawns last had.
	quantizedRotation bool
}

// A channel is one channel index, through all the actors that use it in turn.
type channel struct {
	// class is the actor's while this is an open actor channel, and otherwise nil.
	class *span.Class
	// actor outlasts a close, since the client may not know of that yet.
	actor *span.Object
	// kept has its sub-objects, by GUID. Most channels have none, and a nil pointer takes least room.
	kept *[]subObject
	// name is the built-in name of its type, if named.
	name  uint32
	named bool
}

// NewTable returns a table in which no channel is open.
func (s *Shared) NewTable(d wire.Dialect, guids *catalog.View, c Classifier) *Table {
	t := &Table{shared: s, Dialect: d, SpawnDialect: d, GUIDs: guids, classifier: c}
	t.exports.reader.Path = t.exported
	return t
}

// Size is how many channels take up memory.
func (t *Table) Size() int { return t.channels.Size() }

// Release forgets all channels, and gives back their part of what Shared counts.
func (t *Table) Release() {
	t.shared.Channels -= t.counted
	for _, ch := range t.channels.All() {
		t.shared.SubObjects -= len(ch.subObjects())
	}
	t.channels, t.counted = sparse.Table[channel]{}, 0
}

func (t *Table) channel(index uint32) *channel {
	ch := t.channels.At(index)
	if ch.named {
		return ch
	}
	t.shared.Channels += t.Size() - t.counted
	t.counted, ch.named, ch.name = t.Size(), true, wire.NameActor
	switch index {
	case wire.ControlChannel:
		ch.name = wire.NameControl
	case wire.VoiceChannel:
		ch.name = wire.NameVoice
	}
	return ch
}

// A State is what a bunch may have to wait for.
type State struct {
	// Name is the built-in name of the channel's type.
	Name uint32
	// Actor is the last that the channel had, and Open whether it still has it.
	Actor *span.Object
	Open  bool
}

// State describes a channel.
func (t *Table) State(index uint32) State {
	ch := t.channel(index)
	return State{ch.name, ch.actor, ch.class != nil}
}

// SetName gives a channel the type that its missing opening bunch would have.
func (t *Table) SetName(index, name uint32) {
	ch := t.channel(index)
	t.close(ch)
	ch.name, ch.actor = name, nil
}

// A Piece is a bunch on its way to being delivered.
type Piece struct {
	wire.BunchHeader
	// Sequence is a reliable bunch's, unwrapped.
	Sequence int32
	Start    int32 // of the payload, in the packet's Data
	// OnWire is its index in the packet's Bunches; -1 if an earlier packet brought it.
	OnWire int32
	// Stale is set if its packet is older than one already seen.
	Stale bool

	pieces, slices int32 // once it has been joined
}

// Arrive adds a bunch that is on the wire to the packet. Its header is the caller's to count.
func (t *Table) Arrive(h *wire.BunchHeader, start, headerBits int32) *span.Bunch {
	u := emit.Extend(&t.Packet.Bunches)
	*u = span.Bunch{}
	u.Flags, u.Channel, u.Start, u.HeaderBits, u.Bits = emit.Flags(h)|span.OnWire, h.Channel, start, headerBits, h.Bits
	return u
}

// Deliver reads a whole bunch, and reports whether its channel is an actor's. The
// payload of any other is the caller's to count.
func (t *Table) Deliver(b *Piece) bool {
	p, ch := t.Packet, t.channel(b.Channel)
	if b.OnWire < 0 {
		p.Bunches = append(p.Bunches, span.Bunch{Flags: emit.Flags(&b.BunchHeader), Channel: b.Channel, Seq: b.Sequence, Start: b.Start, Bits: b.Bits})
		b.OnWire = int32(len(p.Bunches) - 1)
	}
	u := &p.Bunches[b.OnWire]
	u.Flags, u.Pieces, u.Slices = u.Flags|span.Delivered, 1, 1
	if b.pieces > 0 {
		u.Pieces, u.Slices = uint16(min(b.pieces, 1<<16-1)), uint16(min(b.slices, 1<<16-1))
	}
	if b.Open || b.Reliable && ch.actor == nil {
		ch.name = b.Name
	}
	if ch.name == wire.NameActor {
		t.actorBunch(ch, b, u)
	} else {
		u.Flags |= span.NoActor
	}
	// A client's close only answers the server's.
	if b.Close && p.Dir == span.Down || ch.name != wire.NameActor {
		t.close(ch)
	}
	t.reportExports(b.Channel, u.Class)
	return ch.name == wire.NameActor
}

// Unread reports bits of a channel that lie in no block.
func (t *Table) Unread(index uint32, reason string, start, bits int32) {
	if bits > 0 {
		emit.Loose(t.Packet, t.shared.Catalog.Unattributed(t.classOf(index), reason), start, bits)
	}
}

// classOf returns the class that a channel's stray bits are put down to.
func (t *Table) classOf(index uint32) *span.Class {
	switch ch := t.channel(index); {
	case ch.name != wire.NameActor:
		return t.shared.Catalog.None()
	case ch.class != nil:
		return ch.class
	}
	return t.shared.Catalog.Channel(index)
}
