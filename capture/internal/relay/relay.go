// Package relay passes UDP datagrams between clients and one server, over a
// network that it can make worse, and records them.
package relay

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxClients bounds the sockets toward the server. When there are that many, a
	// newcomer replaces the client that has been quiet longest, if for minQuiet.
	maxClients = 2048
	minQuiet   = time.Second
	// maxQuiet is when a client is forgotten: twice Unreal's connection time-out.
	maxQuiet = 2 * time.Minute
	// linger is how long the relay goes on after its end, besides the time that
	// it holds datagrams, so that the last words of both sides get through.
	linger, maxLinger = 100 * time.Millisecond, 2 * time.Second

	maxDatagram = 1 << 16
	// socketBuffer is asked for, and the system gives what it allows.
	socketBuffer = 4 << 20
)

// Why a datagram was not passed on.
const (
	noServer   = "refused by the server's port"
	noSocket   = "from clients past the relay's limit"
	noRoom     = "past the limit on delayed data"
	sendFailed = "that the relay could not send"
)

// A Relay is running from Start until Close.
type Relay struct {
	*tap
	front    *net.UDPConn
	upstream netip.AddrPort
	line     *delayLine
	closed   chan struct{}
	once     sync.Once
	workers  sync.WaitGroup

	mu       sync.Mutex
	clients  map[netip.AddrPort]*client // nil once closed
	failures map[string]int64
}

// A client has a socket of its own, so that the server can tell it from others.
type client struct {
	addr  netip.AddrPort
	back  *net.UDPConn
	heard atomic.Int64 // when either side last spoke, on the tap's clock
	due   [2]time.Time // of its newest parcel each way, under the delay line's lock
}

// Start runs a relay until ctx is done.
func Start(ctx context.Context, listen, upstream netip.AddrPort, network Network) (*Relay, error) {
	front, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(listen))
	if opErr, ok := errors.AsType[*net.OpError](err); ok {
		err = opErr.Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %v: %w", listen, err)
	}
	r := &Relay{tap: newTap(), front: front, upstream: upstream, closed: make(chan struct{}),
		clients: map[netip.AddrPort]*client{}, failures: map[string]int64{}}
	if r.loops() {
		front.Close()
		return nil, fmt.Errorf("the relay would send to itself at %v: listen on a port other than the server's", upstream)
	}
	front.SetReadBuffer(socketBuffer)
	r.line = newDelayLine(network, r.deliver)
	r.workers.Go(r.serveClients)
	r.workers.Go(func() { r.line.run(r.closed) })
	go r.supervise(ctx, min(linger+2*(network.Latency+network.Jitter), maxLinger))
	return r, nil
}

// Addr returns the address at which the relay listens.
func (r *Relay) Addr() netip.AddrPort { return unmap(r.front.LocalAddr().(*net.UDPAddr).AddrPort()) }

func unmap(a netip.AddrPort) netip.AddrPort { return netip.AddrPortFrom(a.Addr().Unmap(), a.Port()) }

func (r *Relay) loops() bool {
	own := r.Addr()
	if own.Port() != r.upstream.Port() || !own.Addr().IsUnspecified() {
		return own == r.upstream
	}
	// Only an address of this machine can be bound.
	probe, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(r.upstream.Addr(), 0)))
	if err == nil {
		probe.Close()
	}
	return err == nil
}

func (r *Relay) supervise(ctx context.Context, linger time.Duration) {
	sweep := time.NewTicker(maxQuiet / 8)
	defer sweep.Stop()
	for {
		select {
		case <-sweep.C:
			r.forgetQuiet(r.now() - int64(maxQuiet))
		case <-ctx.Done():
			time.AfterFunc(linger, r.Close)
			return
		case <-r.closed:
			return
		}
	}
}

func (r *Relay) serveClients() {
	buf := make([]byte, maxDatagram)
	for {
		n, from, err := r.front.ReadFromUDPAddrPort(buf)
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			continue // the system's news of a client that has gone
		}
		if c := r.client(unmap(from)); c != nil {
			r.pass(c, toServer, buf[:n])
		}
	}
}

func (r *Relay) serveServer(c *client) {
	receive := receiver(c.back, func(payload []byte) {
		r.record(r.upstream, c.addr, payload)
		r.pass(c, toClient, payload)
	})
	for {
		if err := receive(); errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			r.fail(noServer) // it may yet start
		}
	}
}

func (r *Relay) pass(c *client, way direction, payload []byte) {
	c.heard.Store(r.now())
	if !r.line.send(c, way, payload) {
		r.fail(noRoom)
	}
}

func (r *Relay) deliver(c *client, way direction, payload []byte) {
	var err error
	if way == toClient {
		_, err = r.front.WriteToUDPAddrPort(payload, c.addr)
	} else {
		r.record(c.addr, r.upstream, payload) // first, or the answer could precede it
		if _, err = c.back.Write(payload); err != nil {
			_, err = c.back.Write(payload) // the error may have been an earlier datagram's
		}
	}
	if err != nil && !errors.Is(err, net.ErrClosed) {
		r.fail(sendFailed)
	}
}

// client finds or admits a client. It returns nil if there is no room.
func (r *Relay) client(addr netip.AddrPort) *client {
	r.mu.Lock()
	defer r.mu.Unlock()
	if c := r.clients[addr]; c != nil || r.clients == nil {
		return c
	}
	if len(r.clients) == maxClients && !r.forgetQuietest() {
		r.failures[noSocket]++
		return nil
	}
	back, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(r.upstream))
	if err != nil {
		r.forgetQuietest() // in case the system is out of descriptors
		r.failures[sendFailed]++
		return nil
	}
	back.SetReadBuffer(socketBuffer)
	c := &client{addr: addr, back: back}
	c.heard.Store(r.now())
	r.clients[addr] = c
	r.workers.Go(func() { r.serveServer(c) })
	return c
}

func (r *Relay) forgetQuietest() bool {
	var quietest *client
	since := r.now() - int64(minQuiet)
	for _, c := range r.clients {
		if heard := c.heard.Load(); heard < since {
			quietest, since = c, heard
		}
	}
	if quietest != nil {
		r.forget(quietest)
	}
	return quietest != nil
}

func (r *Relay) forgetQuiet(since int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range r.clients {
		if c.heard.Load() < since {
			r.forget(c)
		}
	}
}

func (r *Relay) forget(c *client) {
	delete(r.clients, c.addr)
	go c.back.Close() // Close waits for the reader, which may be waiting for the lock
}

func (r *Relay) fail(why string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failures[why]++
}

// Failures counts the datagrams that were not passed on, by cause. The loss that
// was asked for is not among them.
func (r *Relay) Failures() map[string]int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.failures)
}

// Close stops the relay, and returns once its sockets are closed.
func (r *Relay) Close() {
	r.once.Do(func() {
		close(r.closed)
		r.front.Close()
		r.mu.Lock()
		for _, c := range r.clients {
			r.forget(c)
		}
		r.clients = nil
		r.mu.Unlock()
		r.workers.Wait()
		r.end()
	})
}
