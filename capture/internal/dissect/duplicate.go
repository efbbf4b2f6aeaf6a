package dissect

import (
	"hash/crc32"
	"net/netip"
	"time"
)

const (
	// crossingTime bounds how long a packet takes from one interface to the next.
	crossingTime = int64(100 * time.Millisecond)
	// unnamedCrossingTime is the same where the capture does not name interfaces.
	unnamedCrossingTime = int64(time.Millisecond)
	// maxSightings is how many packets may lie between two copies in the file.
	// dumpcap writes its interfaces in batches.
	maxSightings = 1 << 16
	// soloSightings is how many are kept until a second interface shows up.
	soloSightings = 1 << 12
	// maxProbes bounds the search among packets of equal hash.
	maxProbes = 64
	// maxVantages bounds the interfaces that are remembered.
	maxVantages = 4096
)

// A vantage is the place where a frame was captured.
type vantage struct {
	device uint32 // the file's interface
	index  uint32 // the interface that the link header names
	way    byte   // the kernel's packet type, plus 1: in, out, passing by
	// unnamed is set for the older form of "any", which hides the interface.
	unnamed bool
}

// A sighting is a packet, and the vantages from which it has been seen.
type sighting struct {
	hash     uint64
	time     int64
	vantages uint64 // a bit each
	previous uint64 // the number of the last sighting in the same bucket
}

// sightings remembers recent packets, to count once those that cross several
// interfaces. A packet that comes again on one interface is a true repeat.
type sightings struct {
	ring     []sighting
	count    uint64   // sightings are numbered from 1
	buckets  []uint64 // nil while there has been only one vantage
	bits     map[vantage]uint64
	last     vantage
	lastBit  uint64
	assigned uint
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum32(b []byte) uint32 { return crc32.Checksum(b, castagnoli) }

// repeats records a packet, and reports whether another vantage has seen it.
// Forwarding changes the TTL and checksums, so they are left out.
func (s *sightings) repeats(p *packet, ports uint32, payload []byte) bool {
	if p.vantage != s.last || s.ring == nil {
		s.moveTo(p.vantage)
	}
	hash := mix(uint64(checksum32(payload))<<32|uint64(ports), uint64(p.id)<<32|uint64(len(payload)))
	hash = mixAddr(mixAddr(hash, p.src), p.dst)
	if s.buckets != nil {
		if first := s.match(hash, p); first != nil {
			first.vantages |= s.lastBit
			return true
		}
	}
	s.add(sighting{hash: hash, time: p.now, vantages: s.lastBit})
	return false
}

// match returns the oldest copy that this vantage has not yet seen.
func (s *sightings) match(hash uint64, p *packet) (oldest *sighting) {
	n := s.buckets[hash%maxSightings]
	for probes := 0; n != 0 && s.count-n < maxSightings && probes < maxProbes; probes++ {
		e := &s.ring[n%maxSightings]
		if gap := abs(p.now - e.time); e.hash == hash && gap <= crossingTime {
			// A sender gives each IPv4 packet a new ID, or gives all of them 0.
			if e.vantages&s.lastBit == 0 || p.vantage.unnamed && p.id != 0 && gap <= unnamedCrossingTime {
				oldest = e
			}
		}
		n = e.previous
	}
	return oldest
}

func (s *sightings) add(e sighting) {
	s.count++
	if s.buckets == nil {
		s.ring[s.count%soloSightings] = e
		return
	}
	bucket := &s.buckets[e.hash%maxSightings]
	e.previous, *bucket = *bucket, s.count
	s.ring[s.count%maxSightings] = e
}

func (s *sightings) moveTo(v vantage) {
	if s.ring == nil {
		s.ring, s.bits = make([]sighting, soloSightings), map[vantage]uint64{}
	}
	if s.bits[v] == 0 {
		if len(s.bits) == maxVantages {
			clear(s.bits)
		}
		// Two vantages that share a bit keep a duplicate; they never lose a packet.
		s.bits[v] = 1 << (s.assigned % 64)
		s.assigned++
	}
	s.last, s.lastBit = v, s.bits[v]
	if s.buckets == nil && (s.assigned > 1 || v.unnamed) {
		s.index()
	}
}

// index starts the searching, which a capture of one interface never pays for.
func (s *sightings) index() {
	solo, count := s.ring, s.count
	s.ring, s.buckets, s.count = make([]sighting, maxSightings), make([]uint64, maxSightings), 0
	for n := count - min(count, soloSightings) + 1; n <= count; n++ {
		s.add(solo[n%soloSightings])
	}
}

func mix(hash, word uint64) uint64 {
	const golden = 0x9e3779b97f4a7c15
	hash = (hash*golden ^ word) * golden
	return hash ^ hash>>32
}

func mixAddr(hash uint64, addr netip.Addr) uint64 {
	b := addr.As16()
	return mix(hash^le.Uint64(b[:]), le.Uint64(b[8:]))
}
