package capture

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"
)

// echo runs a server that answers each datagram with the same.
func echo(t testing.TB) netip.AddrPort {
	conn, addr := listen(t, "127.0.0.1:0")
	go func() {
		buf := make([]byte, 1<<16)
		for {
			n, from, err := conn.ReadFromUDPAddrPort(buf)
			if err != nil {
				return
			}
			conn.WriteToUDPAddrPort(buf[:n], from)
		}
	}()
	return addr
}

func startRelay(t testing.TB, upstream netip.AddrPort, opts RelayOptions) (*Relay, context.CancelFunc) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	opts.Listen, opts.Upstream = ":0", upstream.String()
	r, err := NewRelay(ctx, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	return r, stop
}

func receive(t testing.TB, conn *net.UDPConn, buf []byte) ([]byte, netip.AddrPort) {
	t.Helper()
	n, from, err := conn.ReadFromUDPAddrPort(buf)
	if err != nil {
		t.Fatal(err)
	}
	return buf[:n], from
}

func TestEachClientOfTheRelayIsItsOwnConnection(t *testing.T) {
	server, serverAddr := listen(t, "127.0.0.1:0")
	r, stop := startRelay(t, serverAddr, RelayOptions{})
	finish := collect(t, r, stop)
	buf := make([]byte, 1<<16)
	var want []Datagram
	seenAs := map[netip.AddrPort]bool{}
	for i := range 100 {
		conn, addr := listen(t, "127.0.0.1:0")
		question, answer := bytes.Repeat([]byte{1}, i*90), fmt.Append(nil, "for ", i)
		send(t, conn, r.Addr(), question)
		heard, from := receive(t, server, buf)
		if seenAs[from] = true; !bytes.Equal(heard, question) {
			t.Fatalf("the server got %d bytes from client %d", len(heard), i)
		}
		send(t, server, from, answer)
		if got, from := receive(t, conn, buf); !bytes.Equal(got, answer) || from != r.Addr() {
			t.Fatalf("client %d got %q from %v", i, got, from)
		}
		want = append(want, Datagram{Src: addr, Dst: serverAddr, Payload: question}, Datagram{Src: serverAddr, Dst: addr, Payload: answer})
	}
	got, stats := finish()
	if len(seenAs) != 100 || !r.Addr().Addr().IsLoopback() || stats.Dropped != 0 || len(stats.Other) > 0 ||
		!slices.IsSortedFunc(got, func(a, b Datagram) int { return a.Time.Compare(b.Time) }) {
		t.Errorf("%d clients at %v, with %+v", len(seenAs), r.Addr(), stats)
	}
	for i := range got {
		got[i].Time = time.Time{}
	}
	sameDatagrams(t, got, want)
}

func TestTheRelayDelaysBothWaysInOrder(t *testing.T) {
	const latency = 30 * time.Millisecond
	r, _ := startRelay(t, echo(t), RelayOptions{Latency: latency, Jitter: latency})
	conn, _ := listen(t, "127.0.0.1:0")
	began := time.Now()
	for i := range 50 {
		send(t, conn, r.Addr(), []byte{byte(i)})
	}
	for i := range 50 {
		if got, _ := receive(t, conn, zeros(8)); got[0] != byte(i) || time.Since(began) < 2*latency {
			t.Fatalf("answer %d is %d, after %v", i, got[0], time.Since(began))
		}
	}
	// Of 50 draws, one is in the upper half.
	if took := time.Since(began); took < 2*latency+latency/2 {
		t.Errorf("no jitter: all were back in %v", took)
	}
}

func TestTheRelayLosesBothWaysAndRecordsAsTheServerWould(t *testing.T) {
	upstream := echo(t)
	r, stop := startRelay(t, upstream, RelayOptions{Loss: 0.5})
	finish := collect(t, r, stop)
	conn, _ := listen(t, "127.0.0.1:0")
	sent := 0
	buf := zeros(8)
	for answers := 0; answers < 150 && sent < 100_000; sent++ {
		send(t, conn, r.Addr(), buf)
		conn.SetReadDeadline(time.Now().Add(200 * time.Microsecond))
		if _, err := conn.Read(buf); err == nil {
			answers++
		}
	}
	all, _ := finish()
	down := len(slices.DeleteFunc(slices.Clone(all), func(d Datagram) bool { return d.Src != upstream }))
	up := len(all) - down
	// The bounds are over six standard deviations wide.
	if share := float64(up) / float64(sent); share < 0.35 || share > 0.65 || down < up*3/4 || down < 200 {
		t.Errorf("of %d sent, %d reached the server and %d left it; 150 came back", sent, up, down)
	}
}

func TestAReaderThatSleepsDoesNotHoldUpTheRelay(t *testing.T) {
	r, stop := startRelay(t, echo(t), RelayOptions{})
	conn, _ := listen(t, "127.0.0.1:0")
	const rounds = 2500 // 40 MB
	buf := zeros(8000)
	for range rounds {
		send(t, conn, r.Addr(), buf)
		receive(t, conn, buf)
	}
	if all, stats := collect(t, r, stop)(); stats.Dropped == 0 || int64(len(all))+stats.Dropped != 2*rounds {
		t.Errorf("%d datagrams with %+v", len(all), stats)
	}
}

func TestTheRelayOutlivesAServerThatIsNotUp(t *testing.T) {
	server, addr := listen(t, "127.0.0.1:0")
	r, _ := startRelay(t, addr, RelayOptions{})
	conn, _ := listen(t, "127.0.0.1:0")
	server.Close()
	for deadline := time.Now().Add(patience); len(r.Stats().Other) == 0; time.Sleep(time.Millisecond) {
		if send(t, conn, r.Addr(), game); time.Now().After(deadline) {
			t.Fatal("the refusal was not counted")
		}
	}
	server, _ = listen(t, addr.String())
	send(t, conn, r.Addr(), game)
	_, from := receive(t, server, zeros(100))
	send(t, server, from, game)
	receive(t, conn, zeros(100))
}

func TestRelaysThatCannotWork(t *testing.T) {
	_, taken := listen(t, "127.0.0.1:0")
	conn, free := listen(t, "127.0.0.1:0")
	conn.Close()
	for want, opts := range map[string]RelayOptions{
		"cannot listen on " + taken.String(): {Listen: taken.String(), Upstream: free.String()},
		"would send to itself":               {Listen: free.String(), Upstream: free.String()},
		"not an address with a port":         {Listen: ":0", Upstream: "127.0.0.1"},
		"from 0 to 1":                        {Listen: ":0", Upstream: taken.String(), Loss: 5},
	} {
		if _, err := NewRelay(t.Context(), opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// BenchmarkRelayDelay gives what the relay adds to a round trip, which passes it twice.
func BenchmarkRelayDelay(b *testing.B) {
	upstream := echo(b)
	r, _ := startRelay(b, upstream, RelayOptions{})
	go func() {
		for d := new(Datagram); r.Read(d) == nil; {
		}
	}()
	conn, _ := listen(b, "127.0.0.1:0")
	buf := zeros(500)
	var direct, relayed []time.Duration
	trip := func(to netip.AddrPort) time.Duration {
		time.Sleep(time.Millisecond) // a game's packets find the relay asleep
		began := time.Now()
		send(b, conn, to, buf)
		receive(b, conn, buf)
		return time.Since(began)
	}
	for b.Loop() {
		direct, relayed = append(direct, trip(upstream)), append(relayed, trip(r.Addr()))
	}
	slices.Sort(direct)
	slices.Sort(relayed)
	for unit, at := range map[string]int{"median-µs-added": len(direct) / 2, "p99-µs-added": len(direct) * 99 / 100} {
		b.ReportMetric(float64(relayed[at]-direct[at])/1e3, unit)
	}
	b.ReportMetric(0, "ns/op")
}
