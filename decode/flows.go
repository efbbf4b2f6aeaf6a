package decode

import (
	"net/netip"
	"time"
)

// maxFlows bounds the pairs of addresses that are remembered. Past it, those
// that are no game's are forgotten, and looked at afresh if they speak again.
const maxFlows = 1 << 16

// A flowKey is two addresses, the lower first.
type flowKey [2]netip.AddrPort

// A flow is the datagrams between two addresses.
type flow struct {
	ends flowKey
	last time.Duration

	// server is nil until the flow is known to be a game's.
	server    *server
	serverEnd int
	// previous is the connection that a rejoin replaced. Its last packets may still come.
	conn, previous *connection

	inquiry *inquiry
	// A flow that seemed no game's is looked at again once it has sent retryAt datagrams.
	ignored, retryAt int64
}

type flows struct {
	byEnds map[flowKey]*flow
	// recent spares most datagrams the hashing of two addresses.
	recent [4096]*flow
}

// find returns the flow of a datagram, and which of its ends sent it.
func (t *flows) find(src, dst netip.AddrPort) (*flow, int) {
	slot := &t.recent[(quickHash(src)^quickHash(dst))%uint32(len(t.recent))]
	if f := *slot; f != nil {
		if f.ends[0] == src && f.ends[1] == dst {
			return f, 0
		}
		if f.ends[1] == src && f.ends[0] == dst {
			return f, 1
		}
	}
	key, end := flowKey{src, dst}, 0
	if src.Compare(dst) > 0 {
		key, end = flowKey{dst, src}, 1
	}
	f := t.byEnds[key]
	if f == nil {
		if len(t.byEnds) >= maxFlows {
			t.forgetOthers()
		}
		f = &flow{ends: key}
		t.byEnds[key] = f
	}
	*slot = f
	return f, end
}

func quickHash(a netip.AddrPort) uint32 {
	ip := a.Addr().As16()
	return (uint32(ip[14])<<24 | uint32(ip[15])<<16 | uint32(a.Port())) * 0x9e3779b1 >> 16
}

func (t *flows) forgetOthers() {
	clear(t.recent[:])
	for key, f := range t.byEnds {
		if f.server == nil && f.inquiry == nil {
			delete(t.byEnds, key)
		}
	}
}

func (t *flows) forget(f *flow) {
	t.recent[(quickHash(f.ends[0])^quickHash(f.ends[1]))%uint32(len(t.recent))] = nil
	delete(t.byEnds, f.ends)
}
