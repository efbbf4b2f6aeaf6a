package shard

import (
	"hash/maphash"
	"slices"
	"time"
)

const (
	// repeatDistance is how many packets of one direction may lie between two copies.
	repeatDistance = 128
	// hashedBytes of a packet hold its sequence, or the nonce that it is encrypted with.
	hashedBytes = 64
	// A handshake has no sequence, and one that comes again after this long was sent again.
	handshakeRepeatTime = 90 * time.Millisecond
)

var seed = maphash.MakeSeed()

// recent remembers the last packets of one direction by their hashes. The engine
// numbers each packet, so an equal one is a copy that the tap or the network made.
type recent struct {
	packets    [repeatDistance]uint64 // by sequence
	handled    uint                   // counts those of a connection with packet handlers
	handshakes [4]sighting            // newest first
}

type sighting struct {
	hash uint64
	time time.Duration
}

// isCopy remembers d, and reports whether it was seen before.
func (c *Conn) isCopy(d *Datagram) bool {
	r := &c.recent[d.Dir&1]
	hash := maphash.Bytes(seed, d.Data[:min(len(d.Data), hashedBytes)]) + uint64(d.Bits)
	if d.Handshake != nil {
		if slices.ContainsFunc(r.handshakes[:], func(s sighting) bool { return s.hash == hash && d.Time-s.time < handshakeRepeatTime }) {
			return true
		}
		copy(r.handshakes[1:], r.handshakes[:])
		r.handshakes[0] = sighting{hash, d.Time}
		return false
	}
	// An encrypted packet shows no sequence, so these are kept in the order of their arrival.
	if c.Handlers != nil {
		if slices.Contains(r.packets[:], hash) {
			return true
		}
		r.packets[r.handled%repeatDistance], r.handled = hash, r.handled+1
		return false
	}
	n, ok := c.Numbers(d.Data)
	slot := &r.packets[n.Seq%repeatDistance]
	seen := ok && hash == *slot
	*slot = hash
	return seen
}
