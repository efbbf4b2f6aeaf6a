package iris

import (
	"math/bits"

	"repprof/internal/engine"
)

// A layout is a set of the ways in which Iris differs between releases. None of
// them is sent, and none changes the net version.
type layout uint16

// The switches, each with the releases that have it.
const (
	streamChanges       layout = 1 << iota // 5.6 on: a bit says whether any stream changed its state
	debugFlags                             // 5.6 on: two bits lead the replication stream
	destroyRoot                            // perhaps before 5.6: a destroy has a second, optional id
	destroyReason                          // 5.8: a destroy ends in three bits, not one
	parents                                // 5.8: a batch lists the objects to create before it
	packedStrings                          // 5.8: a packed count, and seven bits to a character
	loadPriority                           // 5.7 on: the third export list has a priority
	factoryPlusOne                         // 5.7 on: a factory takes four bits, not three
	factoryPlusTwo                         // a game may widen the factory further
	preRegistered                          // 5.8: a spawned actor may have no archetype
	wideAttachmentsKind                    // 5.8: two bits, not one, say whether attachments are a huge object's
	sizeCountsItself                       // perhaps: an object's debug size includes its own 32 bits

	allSwitches layout = 1<<iota - 1
)

// The layouts of the releases, as far as they are known.
const (
	release55 = destroyRoot
	release56 = streamChanges | debugFlags
	release57 = release56 | loadPriority | factoryPlusOne
	release58 = release57 | destroyReason | parents | packedStrings | preRegistered | wideAttachmentsKind
)

// A release is a version of the engine, with its layout.
type release struct {
	version engine.Version
	layout  layout
}

// releases starts with the one that is checked on real packets, which wins a tie.
var releases = [...]release{{engine.UE5_6, release56}, {engine.UE5_7, release57}, {engine.UE5_8, release58}, {engine.UE5_5, release55}}

func (l layout) count() int { return bits.OnesCount16(uint16(l)) }

// nearestRelease returns the release that agrees best with these switches of l,
// and on how many of them it differs.
func (l layout) nearestRelease(switches layout) (nearest release, distance int) {
	distance = allSwitches.count() + 1
	for _, r := range releases {
		if d := ((l ^ r.layout) & switches).count(); d < distance {
			nearest, distance = r, d
		}
	}
	return nearest, distance
}
