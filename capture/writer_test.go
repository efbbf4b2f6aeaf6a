package capture

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/netip"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"repprof/internal/testenv"
)

var (
	client  = netip.MustParseAddrPort("192.0.2.1:50000")
	server  = netip.MustParseAddrPort("192.0.2.2:7777")
	client6 = netip.MustParseAddrPort("[2001:db8::1]:50000")
	server6 = netip.MustParseAddrPort("[2001:db8::2]:7777")
	epoch   = time.Unix(1_800_000_000, 123_456_789).UTC()

	writtenNames = []string{"a.pcap", "a.pcapng", "a.pcap.gz", "a.PCAPNG.GZ", "a.pcap.zst", "a.pcapng.zst", "a.pcapng.lz4"}
)

// traffic makes datagrams of many sizes, over IPv4, IPv6 and a mix of the two.
func traffic(n int) []Datagram {
	random := rand.NewChaCha8([32]byte{})
	ends := [][2]netip.AddrPort{{client, server}, {server6, client6}, {client, server6}}
	all := make([]Datagram, n)
	for i := range all {
		payload := make([]byte, i*37%1100)
		random.Read(payload)
		all[i] = Datagram{Time: epoch.Add(time.Duration(i) * 1000003), Src: ends[i%3][0], Dst: ends[i%3][1], Payload: payload}
	}
	return all
}

func writeAll(t testing.TB, w *Writer, all []Datagram) {
	t.Helper()
	for i := range all {
		if err := w.Write(&all[i]); err != nil {
			t.Fatal(err)
		}
	}
}

func writeFile(t testing.TB, path string, all []Datagram) string {
	t.Helper()
	w, err := Create(path)
	if err != nil {
		t.Fatal(err)
	}
	writeAll(t, w, all)
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return path
}

func sameDatagrams(t testing.TB, got, want []Datagram) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%d datagrams, want %d", len(got), len(want))
	}
	for i, g := range got {
		if w := want[i]; !g.Time.Equal(w.Time) || g.Src != w.Src || g.Dst != w.Dst || g.Missing != w.Missing || !bytes.Equal(g.Payload, w.Payload) {
			t.Fatalf("datagram %d is %+v, want %+v", i, g, w)
		}
	}
}

func TestWrittenFilesReadBackExactly(t *testing.T) {
	want := traffic(1000)
	want[5].Missing = 300
	for _, name := range writtenNames {
		t.Run(name, func(t *testing.T) {
			got, stats := readFiles(t, writeFile(t, filepath.Join(t.TempDir(), name), want))
			sameDatagrams(t, got, want)
			if last := got[999]; last.Frame != 1000 || last.File != name || last.Transport != 28 || got[1].Transport != 48 || len(stats.Cut) > 0 {
				t.Errorf("the last is %+v, with %+v", last, stats)
			}
		})
	}
}

func TestTsharkAndTcpdumpReadOurFiles(t *testing.T) {
	tshark, tcpdump := testenv.Program(t, "tshark"), testenv.Program(t, "tcpdump")
	want := traffic(60)
	var lines strings.Builder
	for _, d := range want {
		fmt.Fprintf(&lines, "%d.%09d\t%d\t%d\t1\t%x\n", d.Time.Unix(), d.Time.Nanosecond(), d.Src.Port(), d.Dst.Port(), d.Payload)
	}
	for _, name := range writtenNames {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), name)
			w, err := Create(path)
			if err != nil {
				t.Fatal(err)
			}
			for part := range slices.Chunk(want, 25) { // as a live capture is written
				writeAll(t, w, part)
				w.SetDropped(int64(len(part)))
				w.Flush()
			}
			if err := w.Close(); err != nil {
				t.Fatal(err)
			}
			got, err := exec.Command(tshark, "-n", "-r", path, "-o", "udp.check_checksum:TRUE", "-T", "fields", "-e", "frame.time_epoch",
				"-e", "udp.srcport", "-e", "udp.dstport", "-e", "udp.checksum.status", "-e", "udp.payload").Output()
			if err != nil || string(got) != lines.String() {
				t.Errorf("tshark: %v\n%.300s", err, got)
			}
			if strings.Count(name, ".") > 1 {
				return // tcpdump does not decompress
			}
			got, err = exec.Command(tcpdump, "-n", "-q", "-r", path).Output()
			if err != nil || bytes.Count(got, []byte("UDP, length")) != len(want) {
				t.Errorf("tcpdump: %v\n%.300s", err, got)
			}
		})
	}
}

func TestAFlushedFileNeedsNoClose(t *testing.T) {
	want := traffic(500)
	for _, name := range writtenNames {
		var file bytes.Buffer
		w := NewWriter(&file, name)
		writeAll(t, w, want[:400])
		if err := w.Flush(); err != nil {
			t.Fatal(err)
		}
		flushed := file.Len()
		writeAll(t, w, want[400:])
		w.Flush()
		for _, size := range []int{flushed, flushed + 3, flushed + 1000} {
			got, _ := readBytes(t, file.Bytes()[:size])
			sameDatagrams(t, got, want[:max(len(got), 400)])
		}
	}
}

func TestAFlushedGzipFileIsWhole(t *testing.T) {
	want := traffic(50)
	var file bytes.Buffer
	w := NewWriter(&file, "match.pcap.gz")
	for _, part := range [][]Datagram{want[:20], nil, want[20:]} {
		writeAll(t, w, part)
		if err := w.Flush(); err != nil {
			t.Fatal(err)
		}
	}
	got, stats := readBytes(t, file.Bytes())
	if sameDatagrams(t, got, want); len(stats.Cut) > 0 {
		t.Error("the file counts as cut")
	}
}

type fullDisk struct{ room int }

var errFull = errors.New("no space left")

func (d *fullDisk) Write(p []byte) (int, error) {
	if d.room -= len(p); d.room < 0 {
		return 0, errFull
	}
	return len(p), nil
}

func TestAFullDiskIsAnErrorThatStays(t *testing.T) {
	for _, name := range writtenNames {
		disk := &fullDisk{room: 5000}
		w := NewWriter(disk, name)
		writeAll(t, w, traffic(50))
		if err := w.Flush(); !errors.Is(err, errFull) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: Flush: %v", name, err)
		}
		disk.room = 1 << 30 // what came now would follow a gap
		if err := w.Write(&traffic(1)[0]); !errors.Is(err, errFull) || !errors.Is(w.Close(), errFull) {
			t.Errorf("%s: Write: %v", name, err)
		}
	}
}

func TestWhatNoFileCanHoldIsRefused(t *testing.T) {
	for want, d := range map[string]Datagram{
		"lacks an address": {Time: epoch, Src: client},
		"do not fit":       {Time: epoch, Src: client, Dst: server, Payload: zeros(65508)},
		"outside the year": {Src: client, Dst: server},
	} {
		if err := NewWriter(io.Discard, "a.pcap").Write(&d); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	all := traffic(1000)
	for _, name := range []string{"a.pcapng", "a.pcapng.gz", "a.pcapng.zst"} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			w := NewWriter(io.Discard, name)
			for i := 0; b.Loop(); i++ {
				w.Write(&all[i%len(all)])
			}
		})
	}
}
