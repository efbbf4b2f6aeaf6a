package main

import (
	"bytes"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"repprof/capture"
	"repprof/decode/profile"
	"repprof/internal/testenv"
)

// A watching starts repprof live with the given flags on one kind of source. It
// returns the process, and the port to which the clients connect.
type watching func(t *testing.T, server string, flags []string) (*process, string)

func onLoopback(via ...string) watching {
	return func(t *testing.T, server string, flags []string) (*process, string) {
		testenv.NeedRoot(t)
		for _, program := range via {
			flags = append(flags, "--via", testenv.Program(t, program))
		}
		return startRepprof(t, append(flags, "--interface", "lo", "--port", server)...), server
	}
}

func throughRelay(t *testing.T, server string, flags []string) (*process, string) {
	p := startRepprof(t, append(flags, "--listen", ":0", "--upstream", server, "--latency", "10ms", "--jitter", "5ms")...)
	return p, p.await(relayPort)
}

func fromTcpdump(t *testing.T, server string, flags []string) (*process, string) {
	testenv.NeedRoot(t)
	tcpdump := prepare(t, testenv.Program(t, "tcpdump"), "-i", "lo", "-U", "--immediate-mode", "-B", "32768", "-w", "-", "udp port "+server)
	p := prepare(t, "repprof", append(flags, "-")...)
	tcpdump.pipeInto(p)
	tcpdump.await("listening on")
	return p, server
}

func TestLiveEqualsAnalyzeOfItsOwnFile(t *testing.T) {
	t.Parallel()
	for file, c := range map[string]struct {
		watch watching
		stop  syscall.Signal
	}{
		"ring.pcap.gz":    {onLoopback(), syscall.SIGINT},
		"dumpcap.pcap":    {onLoopback("dumpcap"), syscall.SIGTERM},
		"relay.pcapng":    {throughRelay, syscall.SIGTERM},
		"pipe.pcapng.zst": {fromTcpdump, syscall.SIGINT},
	} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			file, saved, page := filepath.Join(dir, file), filepath.Join(dir, "live.json"), filepath.Join(dir, "live.html")
			live, port := c.watch(t, startServer(t), []string{"live", "--write", file, "--json", saved, "--html", page})
			live.await("Watching")
			bots := startRepprof(t, "reference", "bots", "--server", port, "--clients", "3", "--duration", "0")
			live.await(`3 clients, each .*\n.* down .*ReplicatedMovement`)
			bots.signal(syscall.SIGINT).ends(0, "of 3 bots")
			live.signal(c.stop).ends(0, "0 dropped, in "+file)

			got, _ := os.ReadFile(saved)
			if want := mustCLI(t, "analyze", file, "--json", "-"); string(got) != want {
				t.Errorf("the live profile differs from that of %s", file)
			}
			p := profileOfFile(t, saved)
			if html, _ := os.ReadFile(page); p.Totals.Categories.Unattributed != 0 || len(p.Connections) != 3 || !bytes.Contains(html, []byte("</html>")) {
				t.Errorf("%+v on %d connections, and a page of %d bytes", p.Totals.Categories, len(p.Connections), len(html))
			}
		})
	}
}

// sink opens a port that answers nothing.
func sink(t testing.TB) (*net.UDPConn, string) {
	conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return conn, fmt.Sprint(conn.LocalAddr().(*net.UDPAddr).Port)
}

func sendTo(t testing.TB, port string, count int) {
	conn, err := net.Dial("udp", "127.0.0.1:"+port)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	for range count {
		conn.Write(make([]byte, 500))
	}
}

func countDatagrams(path string) (count int) {
	r, err := capture.Open(path)
	if err != nil {
		return 0
	}
	defer r.Close()
	for d := new(capture.Datagram); r.Read(d) == nil; {
		count++
	}
	return count
}

func TestACaptureSurvivesKill(t *testing.T) {
	t.Parallel()
	_, server := sink(t)
	for _, name := range []string{"a.pcap", "a.pcapng.gz", "a.pcapng.zst"} {
		file := filepath.Join(t.TempDir(), name)
		p := startRepprof(t, "capture", "--listen", ":0", "--upstream", server, "--write", file)
		sendTo(t, p.await(relayPort), 20)
		for deadline := time.Now().Add(processPatience); countDatagrams(file) < 20 && time.Now().Before(deadline); {
			time.Sleep(10 * time.Millisecond)
		}
		if p.signal(syscall.SIGKILL).ends(-1, ""); countDatagrams(file) != 20 {
			t.Errorf("%s has %d datagrams", name, countDatagrams(file))
		}
	}
}

func TestAFullDiskEndsTheCapture(t *testing.T) {
	t.Parallel()
	_, server := sink(t)
	relay := []string{"--listen", ":0", "--upstream", server, "--write"}
	startRepprof(t, append(append([]string{"live"}, relay...), "/dev/full")...).ends(2, "cannot write /dev/full: no space left on device")
	startRepprof(t, append(append([]string{"capture"}, relay...), "/dev/full", "--", "sleep", "600")...).ends(2, "no space left on device")

	// A limit on the size of files stands in for a disk that fills midway.
	file := filepath.Join(t.TempDir(), "a.pcap")
	p := prepare(t, "sh", append(append([]string{"-c", `ulimit -f 16; exec repprof capture "$@"`, "sh"}, relay...), file)...).start()
	sendTo(t, p.await(relayPort), 50)
	if p.ends(2, "cannot write "+file); countDatagrams(file) == 0 {
		t.Error("what did fit is lost")
	}
}

func TestCaptureAroundACommand(t *testing.T) {
	t.Parallel()
	testenv.NeedRoot(t)
	server, file := startServer(t), filepath.Join(t.TempDir(), "a.pcapng")
	around := func(rest ...string) *process {
		return startRepprof(t, append([]string{"capture", "--interface", "lo", "--port", server, "--write", file}, rest...)...)
	}
	around("--", "sh", "-c", "repprof reference bots --clients 2 --duration 1s --server "+server+"; exit 7").ends(7, "sh failed with exit code 7")
	p := profileOfFile(t, file)
	for _, c := range p.Connections {
		if c.Late || c.Down.MissedPackets+c.Up.MissedPackets > 0 {
			t.Errorf("%s is not whole: %+v", c.ID, p.Gaps)
		}
	}
	around("--", "true").ends(0, "0 dropped")
	around("--duration", "10ms", "--", "sleep", "600").ends(0, "0 dropped")
	cancelled := around("--", "sh", "-c", "echo running; exec sleep 600")
	cancelled.await("running")
	cancelled.signal(syscall.SIGTERM).ends(128+int(syscall.SIGTERM), "0 dropped")
}

func TestWithoutTheRightToCapture(t *testing.T) {
	t.Parallel()
	testenv.NeedRoot(t)
	_, port := sink(t)
	for _, via := range []string{"", testenv.Program(t, "dumpcap"), testenv.Program(t, "tcpdump")} {
		prepare(t, testenv.Program(t, "setpriv"), "--bounding-set=-net_raw", "--inh-caps=-net_raw",
			"repprof", "live", "--interface", "lo", "--port", port, "--via", via).start().ends(2, "sudo setcap cap_net_raw+ep")
	}
}

func TestLiveFinishesItsFilesWhateverBecomesOfItsOutput(t *testing.T) {
	t.Parallel()
	for _, reader := range []string{"stuck", "gone"} {
		t.Run(reader, func(t *testing.T) {
			t.Parallel()
			r, w, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			defer r.Close()
			defer w.Close()
			w.SetWriteDeadline(time.Now().Add(100 * time.Millisecond))
			w.Write(make([]byte, 1<<20)) // until the pipe is full
			saved := filepath.Join(t.TempDir(), "live.json")
			live := prepare(t, "repprof", "live", "--listen", ":0", "--upstream", startServer(t), "--json", saved)
			live.Stdout = w
			startRepprof(t, "reference", "bots", "--server", live.start().await(relayPort), "--clients", "2", "--duration", "1500ms").ends(0, "2 of 2")
			if reader == "stuck" {
				live.signal(syscall.SIGINT)
				for deadline := time.Now().Add(processPatience); cli(t, "analyze", saved).code != 0 && time.Now().Before(deadline); {
					time.Sleep(10 * time.Millisecond)
				}
			}
			r.Close()
			live.ends(0, "0 dropped")
			mustCLI(t, "analyze", saved)
		})
	}
}

func TestLiveWithNoGameSaysSoAndWritesNoProfile(t *testing.T) {
	_, server := sink(t)
	saved := filepath.Join(t.TempDir(), "live.json")
	r := cli(t, "live", "--listen", ":0", "--upstream", server, "--duration", "10ms", "--json", saved)
	if _, err := os.Stat(saved); r.code != 2 || !strings.Contains(r.stderr, "no packets") || err == nil {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestReplayMakesTheSameCalls(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	before, after := filepath.Join(dir, "before.pcapng"), filepath.Join(dir, "after.pcapng")
	mustCLI(t, "reference", "simulate", "--clients", "3", "--duration", "6s", "--write", before)
	if out := mustCLI(t, "replay", before, "--to", startServer(t), "--speed", "3", "--write", after); !strings.Contains(out, "3 of 3 clients played") ||
		!strings.Contains(out, ", 0 could not be mapped") {
		t.Error(out)
	}
	reliableCalls := func(file string) map[string]int64 {
		calls := map[string]int64{}
		for _, c := range profileOfFile(t, file).Costs {
			if c.Direction == profile.Up && c.ReliableCount > 0 {
				calls[c.Subject()] = c.Count
			}
		}
		return calls
	}
	if got, want := reliableCalls(after), reliableCalls(before); len(want) == 0 || !maps.Equal(got, want) {
		t.Errorf("played %v, recorded %v", got, want)
	}
}

func profileOfFile(t *testing.T, file string) *profile.Profile {
	t.Helper()
	p, err := profile.Read(file, strings.NewReader(mustCLI(t, "analyze", file, "--json", "-")))
	if err != nil {
		t.Fatal(err)
	}
	return p
}
