// Package wire is the only definition of Unreal's replication format. Each
// header has its read and its write side by side, and neither keeps state.
package wire

import "repprof/internal/engine"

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
	VersionHistoryAnchor = 44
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
	// PlainSpawnRotation is a game that turns net.QuantizeActorRotationOnSpawn off.
	PlainSpawnRotation bool
	Replay             bool // bunches have no channel sequence, and older net versions occur
}

// replayBefore reports whether this is a replay from before a net version.
func (d *Dialect) replayBefore(version int) bool { return d.Replay && d.NetVersion < version }

// Stock returns the dialect of an unchanged engine that speaks a net version.
func Stock(netVersion int) Dialect {
	ids := HandshakeVersion(netVersion) >= HandshakeSessionIDs
	return Dialect{NetVersion: netVersion, SessionIDs: ids, Handlers: true, BunchLengthBound: 8 * MaxPacketBytes}
}

// Latest is the dialect of a stock game of the default release.
func Latest() Dialect { return Stock(engine.Default().NetVersion) }

// speaks reports whether a net version is that of a release, or a later one. It is
// for the changes that came with a release, and have no net version of their own.
func speaks(netVersion int, since engine.Version) bool {
	return netVersion >= since.Release().NetVersion
}

// frameBits is what a data packet's Frame takes.
func (d *Dialect) frameBits() int {
	n := d.MagicBits + d.PrefixBits
	if d.SessionIDs {
		n += 2 + 3
	}
	if d.Handlers {
		n++
	}
	return n
}

// MaxBodyBits is the room for bunches in a packet of the default size that has the
// longest header.
func (d *Dialect) MaxBodyBits() int {
	const headerBits, terminators = 308, 2
	n := 8*MaxPacketBytes - d.frameBits() - headerBits - d.AfterHistoryBits - terminators
	if d.NetVersion >= VersionHistoryAnchor {
		n -= AnchorBits
	}
	return n
}

// MaxBunchBits is the largest payload that is sent in one piece. The engine keeps
// 256 bits for a bunch's header, and none for the handlers' terminator.
func (d *Dialect) MaxBunchBits() int { return d.MaxBodyBits() - 256 + 1 }

// FirstActorChannel is the lowest index that an actor gets. Later engines keep
// index 2 for Iris, whether or not they use it.
func (d *Dialect) FirstActorChannel() int {
	if speaks(d.NetVersion, engine.UE5_1) {
		return FirstActorChannel
	}
	return VoiceChannel + 1
}
