package capture

import (
	"bytes"
	"context"
	"net"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"

	"repprof/internal/testenv"
)

func listen(t testing.TB, address string) (*net.UDPConn, netip.AddrPort) {
	t.Helper()
	conn, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.MustParseAddrPort(address)))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	conn.SetReadBuffer(4 << 20)
	conn.SetDeadline(time.Now().Add(patience))
	return conn, conn.LocalAddr().(*net.UDPAddr).AddrPort()
}

func send(t testing.TB, from *net.UDPConn, to netip.AddrPort, payload []byte) {
	t.Helper()
	if _, err := from.WriteToUDPAddrPort(payload, to); err != nil {
		t.Fatal(err)
	}
}

// startCapture returns a function that stops the capture and returns all of it.
func startCapture(t testing.TB, opts InterfaceOptions) func() ([]Datagram, Stats) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	t.Cleanup(stop)
	source, err := OpenInterface(ctx, opts)
	if err != nil {
		t.Fatal(err)
	}
	return collect(t, source, stop)
}

func collect(t testing.TB, source Source, stop func()) func() ([]Datagram, Stats) {
	var all []Datagram
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		all, err = drain(source)
	}()
	t.Cleanup(func() {
		stop()
		<-done
		source.Close()
	})
	return func() ([]Datagram, Stats) {
		t.Helper()
		stop()
		if <-done; err != nil {
			t.Fatal(err)
		}
		return all, source.Stats()
	}
}

func TestLoopbackIsCapturedOnceAndWhole(t *testing.T) {
	testenv.NeedRoot(t)
	for _, program := range []string{"", "dumpcap", "tcpdump"} {
		t.Run("with "+program, func(t *testing.T) {
			t.Parallel()
			if program != "" {
				testenv.Program(t, program)
			}
			a, aAddr := listen(t, "127.0.0.1:0")
			b, bAddr := listen(t, "127.0.0.1:0")
			_, elsewhere := listen(t, "127.0.0.1:0")
			finish := startCapture(t, InterfaceOptions{Name: "lo", Port: int(bAddr.Port()), Program: program})
			const rounds = 50
			began := time.Now()
			for i := range rounds {
				send(t, a, bAddr, bytes.Repeat([]byte{byte(i)}, i*100))
				send(t, b, aAddr, game)
				send(t, a, elsewhere, game)
			}
			all, stats := finish()
			if len(all) != 2*rounds || stats.Frames != 2*rounds || stats.Dropped != 0 {
				t.Fatalf("%d datagrams with %+v", len(all), stats)
			}
			for i := range rounds {
				up, down := all[2*i], all[2*i+1]
				if up.Src != aAddr || up.Dst != bAddr || !bytes.Equal(up.Payload, bytes.Repeat([]byte{byte(i)}, i*100)) ||
					down.Src != bAddr || !bytes.Equal(down.Payload, game) || up.Time.Sub(began).Abs() > patience {
					t.Fatalf("round %d: %+v, then %+v", i, up, down)
				}
			}
		})
	}
}

func TestACaptureOfNothingEndsCleanly(t *testing.T) {
	testenv.NeedRoot(t)
	for _, program := range []string{"", testenv.Program(t, "dumpcap"), testenv.Program(t, "tcpdump")} {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			_, addr := listen(t, "127.0.0.1:0")
			if all, _ := startCapture(t, InterfaceOptions{Name: "lo", Port: int(addr.Port()), Program: program})(); len(all) > 0 {
				t.Errorf("%+v", all)
			}
		})
	}
}

func TestAnInterfaceThatIsNotThere(t *testing.T) {
	testenv.NeedRoot(t)
	for _, program := range []string{"", testenv.Program(t, "dumpcap"), testenv.Program(t, "tcpdump")} {
		_, err := OpenInterface(t.Context(), InterfaceOptions{Name: "nowhere0", Port: 7777, Program: program})
		if err == nil || !strings.Contains(err.Error(), "nowhere0") || strings.Contains(err.Error(), "no permission") {
			t.Errorf("with %q: %v", program, err)
		}
	}
}

func TestAProgramThatDiesIsAnError(t *testing.T) {
	testenv.NeedRoot(t)
	_, addr := listen(t, "127.0.0.1:0")
	source, err := OpenInterface(t.Context(), InterfaceOptions{Name: "lo", Port: int(addr.Port()), Program: testenv.Program(t, "tcpdump")})
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	process, err := os.FindProcess(source.(*programSource).process.Pid())
	if err != nil {
		t.Fatal(err)
	}
	process.Kill()
	if _, err := drain(source); err == nil || !strings.Contains(err.Error(), "killed") {
		t.Errorf("got %v", err)
	}
}
