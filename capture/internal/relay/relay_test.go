package relay

import (
	"net"
	"net/netip"
	"testing"
	"time"
)

func start(t *testing.T, network Network) *Relay {
	loopback := netip.MustParseAddrPort("127.0.0.1:0")
	server, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(loopback))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	r, err := Start(t.Context(), loopback, server.LocalAddr().(*net.UDPAddr).AddrPort(), network)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r
}

func address(n int) netip.AddrPort {
	return netip.AddrPortFrom(netip.MustParseAddr("127.0.0.1"), uint16(n+1))
}

func TestOnlyQuietClientsGiveWay(t *testing.T) {
	r := start(t, Network{})
	future := r.now() + int64(time.Hour)
	for n := range maxClients {
		r.client(address(n)).heard.Store(future)
	}
	if r.client(address(maxClients)) != nil || r.Failures()[noSocket] != 1 {
		t.Fatalf("a newcomer displaced a player: %v", r.Failures())
	}
	r.client(address(7)).heard.Store(r.now() - int64(2*minQuiet))
	if r.client(address(maxClients)) == nil || r.clients[address(7)] != nil || len(r.clients) != maxClients {
		t.Fatalf("the quiet client was not replaced, among %d", len(r.clients))
	}
	if r.forgetQuiet(future); len(r.clients) != maxClients-1 {
		t.Errorf("%d clients are left", len(r.clients))
	}
}

func TestDelayedDataIsBounded(t *testing.T) {
	r := start(t, Network{Latency: time.Hour})
	c, payload := r.client(address(0)), make([]byte, 1<<16-parcelSize)
	for range maxDelayed>>16 + 3 {
		r.pass(c, toServer, payload)
	}
	if r.Failures()[noRoom] != 3 {
		t.Errorf("%v", r.Failures())
	}
}
