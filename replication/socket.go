package replication

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strings"
	"time"
)

// socketBuffer holds the burst that a hundred clients make by joining at once.
const socketBuffer = 4 << 20

// A Socket runs one endpoint on UDP, by the wall clock.
type Socket struct {
	// Tap, if set before Run, sees every datagram that is sent or received. It
	// runs on the goroutine of Run, and the payload lasts until it returns.
	Tap func(at time.Time, src, dst netip.AddrPort, payload []byte)

	conn *net.UDPConn
}

// Listen opens a server's socket. An address without a host, such as ":7777" or
// "7777", is on loopback; "0.0.0.0:7777" is on every interface.
func Listen(addr string) (*Socket, error) {
	if !strings.Contains(addr, ":") {
		addr = ":" + addr
	}
	if strings.HasPrefix(addr, ":") {
		addr = "127.0.0.1" + addr
	}
	local, err := net.ResolveUDPAddr("udp", addr)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", addr, err)
	}
	return open(local)
}

// Dial opens a client's socket, on the interface that leads to server.
func Dial(server netip.AddrPort) (*Socket, error) {
	// A connected socket finds the route, but would turn each ICMP refusal into an error.
	probe, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(server))
	if err != nil {
		return nil, err
	}
	defer probe.Close()
	local := probe.LocalAddr().(*net.UDPAddr)
	return open(&net.UDPAddr{IP: local.IP, Zone: local.Zone})
}

func open(local *net.UDPAddr) (*Socket, error) {
	network := "udp"
	if local.IP.To4() != nil {
		network = "udp4"
	}
	conn, err := net.ListenUDP(network, local)
	if err != nil {
		return nil, err
	}
	_ = conn.SetReadBuffer(socketBuffer) // a smaller one only loses packets sooner
	return &Socket{conn: conn}, nil
}

// Addr returns the socket's own address.
func (s *Socket) Addr() netip.AddrPort { return unmapped(s.conn.LocalAddr().(*net.UDPAddr).AddrPort()) }

// Close closes a socket that will not be run.
func (s *Socket) Close() error { return s.conn.Close() }

// Run drives e until it closes or ctx ends, which closes it. It then closes the socket.
func (s *Socket) Run(ctx context.Context, e Endpoint) error {
	defer s.conn.Close()
	if server, ok := e.(interface{ randomizeSecret() }); ok {
		server.randomizeSecret()
	}
	local, start := s.Addr(), time.Now()
	send := func(to netip.AddrPort, datagram []byte) {
		s.see(local, to, datagram)
		_, _ = s.conn.WriteToUDPAddrPort(datagram, to) // a failure is a lost packet, which the protocol mends
	}
	buffer := make([]byte, 1<<16)
	for frame := start; !e.Closed(); e.Drain(send) {
		if now := time.Now(); ctx.Err() != nil {
			e.Close()
		} else if !now.Before(frame) {
			e.Tick(now.Sub(start))
			// After a slow frame, leave time to read rather than catch up.
			frame = frame.Add(e.Interval())
			if earliest := time.Now().Add(e.Interval() / 4); frame.Before(earliest) {
				frame = earliest
			}
			if err := s.conn.SetReadDeadline(frame); err != nil {
				return err
			}
		} else if n, from, err := s.conn.ReadFromUDPAddrPort(buffer); err == nil {
			s.see(unmapped(from), local, buffer[:n])
			e.Receive(time.Since(start), unmapped(from), buffer[:n])
		} else if !errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
	}
	return nil
}

// randomizeSecret is for a real network, where cookies must not follow from a seed
// that others may know. A type that embeds a Server has it too.
func (s *Server) randomizeSecret() { rand.Read(s.listener.Secret[:]) }

func (s *Socket) see(src, dst netip.AddrPort, payload []byte) {
	if s.Tap != nil {
		s.Tap(time.Now(), src, dst, payload)
	}
}

func unmapped(a netip.AddrPort) netip.AddrPort { return netip.AddrPortFrom(a.Addr().Unmap(), a.Port()) }
