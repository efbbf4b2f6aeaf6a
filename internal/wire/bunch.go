package wire

import (
	"math"
	"math/bits"
	"slices"

	"repprof/internal/bitio"
)

// Channel sequences.
const (
	ChannelSeqBits = 10
	ChannelSeqMask = 1<<ChannelSeqBits - 1
)

// The built-in names of the channel types.
const (
	NameActor      = 102
	NameControl    = 255
	NameVoice      = 256
	NameDataStream = 295
)

// The channels with a fixed index.
const (
	ControlChannel    = 0
	VoiceChannel      = 1
	FirstActorChannel = 3
)

// Why a channel closes.
const (
	ClosedDestroyed = iota
	ClosedDormancy
	ClosedLevelUnloaded
	ClosedRelevancy
	ClosedTearOff
	closeReasons = 15
)

// closeReasons bounds the reason. Once it was one bit, set for dormancy.
func (d *Dialect) closeReasons() uint64 {
	if d.replayBefore(VersionCloseReason) {
		return ClosedDormancy + 1
	}
	return closeReasons
}

// The oldest replays bound a channel's index, and number its type.
const oldChannels = 10240

var oldChannelTypes = [8]uint32{1: NameControl, 2: NameActor, 4: NameVoice}

// ChannelSeqDiff returns how far channel sequence a is ahead of b; negative if behind.
func ChannelSeqDiff(a, b int) int {
	return (a-b+1<<(ChannelSeqBits-1))&ChannelSeqMask - 1<<(ChannelSeqBits-1)
}

// A BunchHeader leads each bunch.
//
//	control                 1
//	open, close             1, 1     with control
//	close reason            int(15)  with close
//	paused, reliable        1, 1
//	channel                 packed
//	exports, must be mapped 1, 1
//	partial                 1
//	channel sequence        10       if reliable
//	initial                 1        if partial
//	custom exports final    1        if partial, from net version 36
//	final                   1        if partial
//	channel name            name     if open or reliable
//	payload bits            int(BunchLengthBound)
//
// A replay has no channel sequence. The oldest replays lead with a clear ack bit,
// and have a dormant bit for the reason, int(10240) for the channel and int(8) for its name.
type BunchHeader struct {
	Channel     uint32
	Name        uint32 // a built-in name; 0 for a channel type named by text
	Bits        int32
	Seq         uint16
	CloseReason uint8

	Open, Close, Paused, Reliable       bool
	HasExports, HasMustBeMapped         bool
	Partial, Initial, CustomDone, Final bool
}

// Read overwrites h. It fails unless the payload is there too.
func (h *BunchHeader) Read(r *bitio.Reader, d *Dialect) {
	*h = BunchHeader{}
	old := d.replayBefore(VersionNoAckBit)
	if old && r.Bool() {
		r.Fail()
	}
	if r.Bool() {
		h.Open, h.Close = r.Bool(), r.Bool()
		if h.Close {
			h.CloseReason = uint8(r.Ranged(d.closeReasons()))
		}
	}
	flags := r.Uint(2)
	h.Paused, h.Reliable = flags&1 != 0, flags&2 != 0
	var channel uint64
	if old && d.NetVersion < VersionPackedChannel {
		channel = r.Ranged(oldChannels)
	} else {
		channel = r.Packed()
	}
	h.Channel = uint32(channel)
	flags = r.Uint(3)
	h.HasExports, h.HasMustBeMapped, h.Partial = flags&1 != 0, flags&2 != 0, flags&4 != 0
	if h.Reliable && !d.Replay {
		h.Seq = uint16(r.Uint(ChannelSeqBits))
	}
	if h.Partial {
		h.Initial = r.Bool()
		h.CustomDone = d.NetVersion >= VersionCustomExports && r.Bool()
		h.Final = r.Bool()
	}
	switch {
	case !h.Open && !h.Reliable:
	case old && d.NetVersion < VersionChannelName:
		h.Name = oldChannelTypes[r.Ranged(uint64(len(oldChannelTypes)))]
	default:
		h.Name = SkipName(r)
	}
	n := r.Ranged(uint64(d.BunchLengthBound))
	if h.Bits = int32(n); int64(n) > int64(r.Left()) || channel > math.MaxInt32 {
		r.Fail()
	}
}

// PlainLengthBits is the width of a bunch's length, for PeekPlainBunch. It is 0 in a dialect that it cannot read.
func (d *Dialect) PlainLengthBits() int {
	bound := d.BunchLengthBound
	if d.replayBefore(VersionNoAckBit) || bound&(bound-1) != 0 || bound == 0 {
		return 0
	}
	return bits.TrailingZeros32(bound)
}

// PeekPlainBunch is the fast path for the commonest header: that of an unreliable,
// whole bunch with no flags. It returns the bits before its length, or 0 for any other header.
func PeekPlainBunch(head uint64) (channel uint32, lengthAt int) {
	// The masks cover three flags, the channel's "more" bits, and three more flags.
	switch {
	case head&0b111_0000000_1_111 == 0:
		return uint32(head >> 4 & 0x7f), 3 + 8 + 3
	case head&0b111_0000000_1_0000000_0_111 == 0 && head&0b1000 != 0:
		return uint32(head>>4&0x7f | head>>5&0x3f80), 3 + 16 + 3
	}
	return 0, 0
}

// Write writes h. The payload is the caller's to add.
func (h *BunchHeader) Write(w *bitio.Writer, d *Dialect) {
	if d.replayBefore(VersionNoAckBit) {
		w.Bool(false)
	}
	if w.Bool(h.Open || h.Close) {
		w.Bool(h.Open)
		if w.Bool(h.Close) {
			w.Ranged(uint64(h.CloseReason), d.closeReasons())
		}
	}
	w.Bool(h.Paused)
	w.Bool(h.Reliable)
	if d.replayBefore(VersionPackedChannel) {
		w.Ranged(uint64(h.Channel), oldChannels)
	} else {
		w.Packed(uint64(h.Channel))
	}
	w.Bool(h.HasExports)
	w.Bool(h.HasMustBeMapped)
	w.Bool(h.Partial)
	if h.Reliable && !d.Replay {
		w.Uint(uint64(h.Seq), ChannelSeqBits)
	}
	if h.Partial {
		w.Bool(h.Initial)
		if d.NetVersion >= VersionCustomExports {
			w.Bool(h.CustomDone)
		}
		w.Bool(h.Final)
	}
	switch {
	case !h.Open && !h.Reliable:
	case d.replayBefore(VersionChannelName):
		w.Ranged(uint64(max(slices.Index(oldChannelTypes[:], h.Name), 0)), uint64(len(oldChannelTypes)))
	default:
		WriteName(w, Name{Builtin: true, Index: h.Name})
	}
	w.Ranged(uint64(h.Bits), uint64(d.BunchLengthBound))
}
