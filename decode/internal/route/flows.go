package route

import (
	"net/netip"
	"time"
)

// MaxFlows bounds the pairs of addresses that are remembered. Past it, those
// that are no game's are forgotten, and looked at afresh if they speak again.
const MaxFlows = 1 << 16

// A flowKey is two addresses, the lower first.
type flowKey [2]netip.AddrPort

// A flow is the datagrams between two addresses.
type flow struct {
	ends flowKey
	last time.Duration
	// stamps has the capture's own time of the last datagram from each end that was heard.
	stamps [2]time.Duration
	heard  [2]bool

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
	slot := t.slot(src, dst)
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
		if len(t.byEnds) >= MaxFlows {
			t.forgetOthers()
		}
		f = &flow{ends: key}
		t.byEnds[key] = f
	}
	*slot = f
	return f, end
}

// slot goes by ports alone, since clients pick theirs at random.
func (t *flows) slot(a, b netip.AddrPort) **flow {
	return &t.recent[int(a.Port()^b.Port())%len(t.recent)]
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
	*t.slot(f.ends[0], f.ends[1]) = nil
	delete(t.byEnds, f.ends)
}
