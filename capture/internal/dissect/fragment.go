package dissect

import (
	"math/bits"
	"net/netip"
	"time"
)

const (
	// MaxAssemblies bounds the datagrams that wait for fragments, and so their
	// memory, to 16 MiB. The oldest gives way.
	MaxAssemblies = 256
	// maxAssembled is the most that IP's length fields can describe.
	maxAssembled = 1<<16 - 1
	// fragmentTimeout is short, because a busy sender soon reuses an IPv4 ID.
	fragmentTimeout = int64(5 * time.Second)
	// fragmentUnit is what offsets count in.
	fragmentUnit = 8
)

type fragment struct {
	proto  byte
	id     uint32
	offset int
	more   bool
}

type assemblyKey struct {
	src, dst netip.Addr
	id       uint32
	proto    byte // 0 for IPv6, where only the first fragment's counts
}

// An assembly is a datagram of which some fragments have come.
type assembly struct {
	key     assemblyKey
	started int64
	frames  int64 // 0 while the slot is free
	proto   byte
	headers int
	length  int // 0 until the last fragment has come
	reach   int // the furthest end of any fragment
	intact  int // where the snap length first cut
	units   [(maxAssembled + 1) / fragmentUnit / 64]uint64
	data    []byte
}

// A reassembler joins IPv4 and IPv6 fragments, in any order.
type reassembler struct {
	waiting map[assemblyKey]*assembly
	slots   []*assembly
	next    int // the oldest slot, once all exist
}

// fragment takes one fragment, and goes on with the datagram if that is now whole.
func (x *Dissector) fragment(f fragment, b []byte) outcome {
	end := f.offset + len(b) + x.uncaptured
	switch {
	case !mayHoldUDP(f.proto):
		return protocolName(f.proto)
	case end > maxAssembled, f.more && end%fragmentUnit != 0:
		return malformed
	case x.mayRepeat() && x.recent.repeats(&x.packet, f.id<<16^uint32(f.offset), b):
		if f.offset == 0 {
			x.Counts.Duplicates++
		}
		return duplicate
	}
	key := assemblyKey{src: x.src, dst: x.dst, id: f.id}
	if x.src.Is4() {
		key.proto = f.proto
	}
	a := x.fragments.find(x, key)
	a.add(f, b, end, x.headers)
	if !a.whole() {
		return held
	}
	x.fragments.release(a)
	if !x.enterTunnel() { // fragments can hold fragments
		return tooDeep
	}
	size := min(a.length, a.intact)
	x.headers, x.uncaptured, x.fragmented = a.headers, a.length-size, true
	return x.transport(a.proto, a.data[:size])
}

func (r *reassembler) find(x *Dissector, key assemblyKey) *assembly {
	a := r.waiting[key]
	if a != nil && abs(x.now-a.started) <= fragmentTimeout {
		return a
	}
	if a == nil {
		if r.waiting == nil {
			r.waiting = map[assemblyKey]*assembly{}
		}
		if r.next == len(r.slots) {
			r.slots = append(r.slots, new(assembly))
		}
		a, r.next = r.slots[r.next], (r.next+1)%MaxAssemblies
	}
	r.abandon(x, a)
	*a = assembly{key: key, started: x.now, intact: maxAssembled, data: a.data[:0]}
	r.waiting[key] = a
	return a
}

func (r *reassembler) release(a *assembly) {
	delete(r.waiting, a.key)
	a.frames = 0
}

func (r *reassembler) abandon(x *Dissector, a *assembly) {
	if a.frames > 0 {
		x.leaveAside(orphaned, a.frames)
		r.release(a)
	}
}

func (r *reassembler) abandonAll(x *Dissector) {
	for _, a := range r.slots {
		r.abandon(x, a)
	}
}

func (a *assembly) add(f fragment, b []byte, end, headers int) {
	a.frames++
	a.headers += headers
	a.reach = max(a.reach, end)
	if f.offset == 0 {
		a.proto = f.proto
	}
	if !f.more {
		a.length = end
	}
	if captured := f.offset + len(b); captured < end {
		a.intact = min(a.intact, captured)
	}
	if end > len(a.data) {
		a.data = append(a.data, make([]byte, end-len(a.data))...)
	}
	copy(a.data[f.offset:], b)
	for unit := f.offset / fragmentUnit; unit*fragmentUnit < end; unit++ {
		a.units[unit/64] |= 1 << (unit % 64)
	}
}

func (a *assembly) whole() bool {
	if a.length == 0 || a.length != a.reach {
		return false
	}
	want, have := (a.length+fragmentUnit-1)/fragmentUnit, 0
	for _, word := range a.units[:(want+63)/64] {
		have += bits.OnesCount64(word)
	}
	return have == want
}

func abs(n int64) int64 { return max(n, -n) }
