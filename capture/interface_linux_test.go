package capture

import (
	"bytes"
	"context"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"repprof/internal/testenv"
)

// ownNetwork moves the test's thread, and what it opens or starts, to a network
// that holds only a loopback interface. The thread ends with the test.
func ownNetwork(t *testing.T) (ip func(command string)) {
	testenv.NeedRoot(t)
	program := testenv.Program(t, "ip")
	runtime.LockOSThread()
	if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
		testenv.Missing(t, "needs a network namespace: %v", err)
	}
	ip = func(command string) {
		t.Helper()
		if out, err := exec.Command(program, strings.Fields(command)...).CombinedOutput(); err != nil {
			testenv.Missing(t, "needs ip %s: %v\n%s", command, err, out)
		}
	}
	ip("link set lo up")
	return ip
}

func TestAnyWithFragmentsAndIPv6(t *testing.T) {
	for _, program := range []string{"", "dumpcap", "tcpdump"} {
		t.Run("with "+program, func(t *testing.T) {
			t.Parallel()
			if program != "" {
				testenv.Program(t, program)
			}
			ownNetwork(t)("link set lo mtu 1500")
			finish := startCapture(t, InterfaceOptions{Name: "any", Port: 7777, Program: program})
			large := bytes.Repeat(game, 100)
			for _, host := range []string{"127.0.0.1", "[::1]"} {
				from, _ := listen(t, host+":5000")
				_, to := listen(t, host+":7777")
				_, elsewhere := listen(t, host+":7778")
				for _, payload := range [][]byte{game, large} {
					send(t, from, to, payload)
					send(t, from, elsewhere, payload)
				}
			}
			all, stats := finish()
			if len(all) != 4 || stats.Oversized != 0 {
				t.Fatalf("%d datagrams with %+v", len(all), stats)
			}
			for i, d := range all {
				if d.Dst.Port() != 7777 || d.Dst.Addr().Is4() != (i < 2) || !bytes.Equal(d.Payload, [][]byte{game, large}[i%2]) {
					t.Errorf("datagram %d is %+v", i, d)
				}
			}
		})
	}
}

// What leaves by a real interface is kept, and counts once if it comes in by another.
func TestOutgoingPacketsAreKept(t *testing.T) {
	ip := ownNetwork(t)
	for _, command := range []string{"link add near type veth peer name far", "addr add 192.0.2.1/24 dev near",
		"link set near up", "link set far up", "neigh add 192.0.2.2 lladdr 02:00:00:00:00:02 dev near"} {
		ip(command)
	}
	near := startCapture(t, InterfaceOptions{Name: "near", Port: 7777})
	both := startCapture(t, InterfaceOptions{Name: "any", Port: 7777})
	from, _ := listen(t, client.String())
	for range 10 {
		send(t, from, server, game)
	}
	if all, stats := near(); len(all) != 10 {
		t.Errorf("on one interface: %+v", stats)
	}
	if all, stats := both(); len(all) != 10 || stats.Duplicates == 0 {
		t.Errorf("on any: %+v", stats)
	}
}

func TestAnInterfaceThatGoesDownIsAnError(t *testing.T) {
	ip := ownNetwork(t)
	opts := InterfaceOptions{Name: "lo", Port: 7777}
	source, err := OpenInterface(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	ip("link set lo down")
	if _, err := drain(source); err == nil || !strings.Contains(err.Error(), "went down") {
		t.Errorf("got %v", err)
	}
	if _, err := OpenInterface(t.Context(), opts); err == nil || !strings.Contains(err.Error(), "is down") {
		t.Errorf("opened with %v", err)
	}
}

func TestAFullRingCountsItsDrops(t *testing.T) {
	testenv.NeedRoot(t)
	from, _ := listen(t, "127.0.0.1:0")
	_, to := listen(t, "127.0.0.1:0")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	source, err := OpenInterface(ctx, InterfaceOptions{Name: "lo", Port: int(to.Port())})
	if err != nil {
		t.Fatal(err)
	}
	const sent = 700 // 42 MB, while nothing reads
	payload := zeros(60_000)
	for range sent {
		send(t, from, to, payload)
	}
	if all, stats := collect(t, source, stop)(); stats.Dropped == 0 || int64(len(all))+stats.Dropped != sent {
		t.Errorf("%d datagrams with %+v", len(all), stats)
	}
}
