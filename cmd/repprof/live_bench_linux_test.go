package main

import (
	"net"
	"net/netip"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"repprof/internal/testenv"
	"repprof/inventory"
)

// A loopbackSend is one datagram of a recorded game, between sockets of our own.
type loopbackSend struct {
	from    *net.UDPConn
	to      netip.AddrPort
	payload []byte
}

// matchOnLoopback returns the datagrams of a match, and the server's port.
func matchOnLoopback(b *testing.B) (sends []loopbackSend, port string) {
	g, err := inventory.New("match")
	if err != nil {
		b.Fatal(err)
	}
	g.Clients, g.Duration = 30, 20*time.Second
	sockets := map[netip.AddrPort]*net.UDPConn{}
	socket := func(addr netip.AddrPort) *net.UDPConn {
		if sockets[addr] == nil {
			sockets[addr], _ = sink(b)
		}
		return sockets[addr]
	}
	_, err = g.Simulate(b.Context(), func(_ time.Time, src, dst netip.AddrPort, payload []byte) {
		sends = append(sends, loopbackSend{socket(src), socket(dst).LocalAddr().(*net.UDPAddr).AddrPort(), slices.Clone(payload)})
	})
	if err != nil {
		b.Fatal(err)
	}
	return sends, strconv.Itoa(int(sends[0].to.Port()))
}

// BenchmarkLoopback sends a match over and over at 100,000 packets a second, for
// five seconds an iteration, past a repprof process that writes it to a file.
func BenchmarkLoopback(b *testing.B) {
	testenv.NeedRoot(b)
	const perMillisecond, count = 100, 500_000
	sends, port := matchOnLoopback(b)
	for _, command := range []string{"capture", "live"} {
		b.Run(command, func(b *testing.B) {
			file := filepath.Join(b.TempDir(), "a.pcapng")
			p := startRepprof(b, command, "--interface", "lo", "--port", port, "--write", file)
			p.await("Capturing|Watching")
			sent, began := 0, time.Now()
			for b.Loop() {
				for end := sent + count; sent < end; sent++ {
					if sent%perMillisecond == 0 {
						time.Sleep(time.Until(began.Add(time.Duration(sent/perMillisecond) * time.Millisecond)))
					}
					s := &sends[sent%len(sends)]
					if _, err := s.from.WriteToUDPAddrPort(s.payload, s.to); err != nil {
						b.Fatal(err)
					}
				}
			}
			took := time.Since(began)
			p.signal(syscall.SIGINT).ends(0, "Captured")
			dropped, _ := strconv.Atoi(strings.ReplaceAll(p.await(`Captured .*, ([\d,]+) dropped`), ",", ""))
			if written := countDatagrams(file); written+dropped != sent {
				b.Errorf("%d sent, but %d written and %d dropped", sent, written, dropped)
			}
			b.ReportMetric(float64(sent)/took.Seconds(), "packets/s")
			b.ReportMetric(float64(dropped), "dropped")
			b.ReportMetric(100*(p.ProcessState.UserTime()+p.ProcessState.SystemTime()).Seconds()/took.Seconds(), "%core")
			b.ReportMetric(0, "ns/op")
		})
	}
}
