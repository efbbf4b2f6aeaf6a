// Package wire is the only definition of Unreal's replication format. Each
// header has its read and its write side by side, and neither keeps state.
package wire

// The engine net versions at which the layout changes.
const (
	VersionEnumMax       = 17 // an enum's width counts its largest value
	VersionOuter         = 18 // dynamic sub-objects name their outer
	VersionDoubleVector  = 22
	VersionNewQuantize   = 23
	VersionServerFrame   = 25 // RepMovement has four flags
	VersionFeatures      = 28 // Hello carries feature bits
	VersionDestroy       = 30 // sub-object destroy message
	versionLongLabels    = 32 // in the text of the checksum
	VersionAcceleration  = 35
	VersionCustomExports = 36 // third partial flag; method bits on tags
	VersionHandshakeID   = 41
	VersionConnectionID  = 43
	VersionLatest        = 43
)

// The older net versions at which the layout changes. Only replays are read from before them.
const (
	VersionPackedChannel = 3
	VersionSpawnLevel    = 5
	VersionChannelName   = 6
	VersionCloseReason   = 7
	VersionNoAckBit      = 8
	VersionSpawnQuantize = 13 // a spawn's vectors say whether they are quantized
)

// MaxPacketBytes is the engine's default limit on a datagram's payload.
const MaxPacketBytes = 1024

// A Dialect is everything that shapes the format and is never sent.
type Dialect struct {
	NetVersion       int
	MagicBits        int
	Magic            uint32
	SessionIDs       bool
	Handlers         bool // false: no handshake bit, and one terminator
	PrefixBits       int  // flags of idle handlers, before the packet header
	AfterHistoryBits int
	BunchLengthBound uint32
	Replay           bool // bunches have no channel sequence, and older net versions occur
}

// replayBefore reports whether this is a replay from before a net version.
func (d *Dialect) replayBefore(version int) bool { return d.Replay && d.NetVersion < version }

// Latest is the dialect of a stock 5.7 game.
func Latest() Dialect {
	return Dialect{NetVersion: VersionLatest, SessionIDs: true, Handlers: true, BunchLengthBound: 8 * MaxPacketBytes}
}
