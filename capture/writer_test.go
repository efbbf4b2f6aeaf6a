package capture

import (
	"bytes"
	"math/rand/v2"
	"net/netip"
	"path/filepath"
	"testing"
	"time"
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
