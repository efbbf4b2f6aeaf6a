// Package simnet runs a server and its clients on virtual time, joined by
// seeded links that delay, lose, reorder and repeat datagrams.
package simnet

import (
	"container/heap"
	"math/rand/v2"
	"net/netip"
	"time"
)

// ServerAddr is where clients find the server. All addresses are from the range
// that is set aside for benchmarks.
var ServerAddr = netip.MustParseAddrPort("198.18.0.1:7777")

// An Endpoint is a server or a client. Those of package replication fit.
type Endpoint interface {
	Receive(now time.Duration, from netip.AddrPort, datagram []byte)
	Tick(now time.Duration)
	Interval() time.Duration
	Drain(send func(to netip.AddrPort, datagram []byte))
	Close()
	Closed() bool
}

// A Link is the quality of one direction.
type Link struct {
	// Each datagram takes Latency and up to Jitter more, but keeps its place in line.
	Latency, Jitter time.Duration
	// Loss, Reorder and Duplicate are the shares of datagrams, from 0 to 1, that
	// vanish, that let later ones pass, and that arrive twice.
	Loss, Reorder, Duplicate float64
}

// reorderDelay is the most that a reordered datagram lags: three frames.
const reorderDelay = 100 * time.Millisecond

// A Tap sees the datagrams that leave and reach one machine. The payload lasts
// until it returns.
type Tap func(at time.Duration, src, dst netip.AddrPort, payload []byte)

// A Host is a client's machine. Its links and tap may be changed at any time.
type Host struct {
	Addr     netip.AddrPort
	Up, Down Link
	Tap      Tap

	endpoint Endpoint
	random   *rand.Rand
	// lastUp and lastDown are the latest arrivals so far, which the next may not pass.
	lastUp, lastDown time.Duration
	send             func(to netip.AddrPort, datagram []byte)
}

// A Network is one server and its clients.
type Network struct {
	// Tap is at the server: before anything is lost on the way down, and after on the way up.
	Tap Tap

	seed     uint64
	now      time.Duration
	server   *Host
	clients  []*Host
	byAddr   map[netip.AddrPort]*Host
	events   queue
	serial   uint64
	spare    []*event
	inFlight int // datagrams on their way up
}

// New returns a network that holds only the server.
func New(seed uint64, server Endpoint) *Network {
	n := &Network{seed: seed, byAddr: map[netip.AddrPort]*Host{}}
	n.server = &Host{Addr: ServerAddr, endpoint: server, send: n.sendDown}
	n.schedule(0, n.server, nil, nil)
	return n
}

// Join adds a client, which starts within one of its frames.
func (n *Network) Join(client Endpoint, link Link) *Host {
	i := len(n.clients)
	ip := netip.AddrFrom4([4]byte{198, 19, byte(i / 250), byte(1 + i%250)})
	h := &Host{Addr: netip.AddrPortFrom(ip, uint16(50000+i%10000)), Up: link, Down: link, endpoint: client}
	h.random = rand.New(rand.NewPCG(n.seed, uint64(i)))
	h.send = func(to netip.AddrPort, datagram []byte) {
		h.Tap.see(n.now, h.Addr, to, datagram)
		if to == ServerAddr {
			n.carry(h, n.server, h.random, h.Up, &h.lastUp, datagram)
		}
	}
	n.clients = append(n.clients, h)
	n.byAddr[h.Addr] = h
	n.schedule(n.now+upTo(h.random, client.Interval()), h, nil, nil)
	return h
}

// Now returns the virtual time.
func (n *Network) Now() time.Duration { return n.now }

// Run lets d pass.
func (n *Network) Run(d time.Duration) { n.RunUntil(d, func() bool { return false }) }

// RunUntil lets up to limit pass. It asks done after each frame of the server,
// and reports whether that ended the run.
func (n *Network) RunUntil(limit time.Duration, done func() bool) bool {
	for end := n.now + limit; ; {
		if n.events[0].at > end {
			n.now = end
			return false
		}
		if n.step() && done() {
			return true
		}
	}
}

// Close has the clients say goodbye, lets that arrive, and closes the server.
func (n *Network) Close() {
	for _, h := range n.clients {
		h.endpoint.Close()
		h.endpoint.Drain(h.send)
	}
	for n.inFlight > 0 {
		n.step()
	}
	n.server.endpoint.Close()
	n.server.endpoint.Drain(n.server.send)
}

// step runs the next event, and reports whether it was a frame of the server.
func (n *Network) step() bool {
	e := heap.Pop(&n.events).(*event)
	n.now = e.at
	h, frame := e.to, e.from == nil
	switch {
	case frame:
		h.endpoint.Tick(n.now)
		if h == n.server || !h.endpoint.Closed() {
			n.schedule(n.now+h.endpoint.Interval(), h, nil, nil)
		}
	case h == n.server:
		n.inFlight--
		n.Tap.see(n.now, e.from.Addr, h.Addr, e.datagram)
		h.endpoint.Receive(n.now, e.from.Addr, e.datagram)
	default:
		h.Tap.see(n.now, e.from.Addr, h.Addr, e.datagram)
		h.endpoint.Receive(n.now, e.from.Addr, e.datagram)
	}
	n.spare = append(n.spare, e)
	h.endpoint.Drain(h.send)
	return frame && h == n.server
}

func (n *Network) sendDown(to netip.AddrPort, datagram []byte) {
	n.Tap.see(n.now, ServerAddr, to, datagram)
	if h := n.byAddr[to]; h != nil {
		n.carry(n.server, h, h.random, h.Down, &h.lastDown, datagram)
	}
}

func (n *Network) carry(from, to *Host, random *rand.Rand, link Link, last *time.Duration, datagram []byte) {
	if random.Float64() < link.Loss {
		return
	}
	at := max(*last, n.now+link.Latency+upTo(random, link.Jitter))
	if random.Float64() < link.Reorder {
		at += upTo(random, reorderDelay)
	} else {
		*last = at
	}
	n.schedule(at, to, from, datagram)
	if random.Float64() < link.Duplicate {
		n.schedule(at+upTo(random, reorderDelay), to, from, datagram)
	}
}

// schedule queues a datagram's arrival or, if from is nil, a frame.
func (n *Network) schedule(at time.Duration, to, from *Host, datagram []byte) {
	if len(n.spare) == 0 {
		n.spare = append(n.spare, new(event))
	}
	e := n.spare[len(n.spare)-1]
	n.spare = n.spare[:len(n.spare)-1]
	n.serial++
	*e = event{at: at, serial: n.serial, to: to, from: from, datagram: append(e.datagram[:0], datagram...)}
	if from != nil && to == n.server {
		n.inFlight++
	}
	heap.Push(&n.events, e)
}

func (t Tap) see(at time.Duration, src, dst netip.AddrPort, payload []byte) {
	if t != nil {
		t(at, src, dst, payload)
	}
}

func upTo(random *rand.Rand, d time.Duration) time.Duration {
	if d <= 0 {
		return 0
	}
	return time.Duration(random.Int64N(int64(d)))
}

type event struct {
	at       time.Duration
	serial   uint64 // keeps events of one moment in the order of their making
	to, from *Host
	datagram []byte
}

// A queue is a heap of events, earliest first.
type queue []*event

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(e any)   { *q = append(*q, e.(*event)) }

func (q queue) Less(i, j int) bool {
	return q[i].at < q[j].at || q[i].at == q[j].at && q[i].serial < q[j].serial
}

func (q *queue) Pop() any {
	e := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return e
}
