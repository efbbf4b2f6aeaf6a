package capture

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

func TestRotatedFilesAreOrderedByTime(t *testing.T) {
	dir, want := t.TempDir(), traffic(90)
	// A ring of files has wrapped, and some have been compressed since.
	first := writeFile(t, filepath.Join(dir, "m9.pcapng.zst"), want[:30])
	second := writeFile(t, filepath.Join(dir, "m10.pcap"), want[30:60])
	third := writeFile(t, filepath.Join(dir, "m0.pcap.gz"), want[60:])
	unwritten := filepath.Join(dir, "m1.pcap")
	if err := os.WriteFile(unwritten, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	got, stats := readFiles(t, third, unwritten, second, first, second)
	sameDatagrams(t, got, want)
	if !slices.Equal(stats.Files, []string{"m9.pcapng.zst", "m10.pcap", "m0.pcap.gz", "m1.pcap"}) ||
		!slices.Equal(stats.Cut, []string{"m1.pcap"}) || stats.BytesRead != stats.BytesTotal {
		t.Errorf("%+v", stats)
	}
	if d := got[31]; d.File != "m10.pcap" || d.Frame != 2 {
		t.Errorf("datagram 31 is frame %d of %s", d.Frame, d.File)
	}
	if _, err := Open(first, filepath.Join(dir, "missing.pcap")); !errors.Is(err, os.ErrNotExist) || !strings.Contains(err.Error(), "missing.pcap") {
		t.Errorf("with a missing file: %v", err)
	}
}

func TestFragmentsJoinAcrossFiles(t *testing.T) {
	var paths []string
	for i, piece := range fragments4(gameUDP, 1, 24) {
		paths = append(paths, filepath.Join(t.TempDir(), "part.pcap"))
		if err := os.WriteFile(paths[i], join(pcapOf(101), little.record(1, uint32(i), piece)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := readFiles(t, paths...); len(got) != 1 || !bytes.Equal(got[0].Payload, game) {
		t.Errorf("%+v", got)
	}
}

// The writer waits for each datagram to come out before it writes the next.
func TestAStreamIsReadAsItArrives(t *testing.T) {
	want := traffic(20)
	for _, name := range writtenNames {
		t.Run(name, func(t *testing.T) {
			in, out := io.Pipe()
			defer time.AfterFunc(patience, func() { out.CloseWithError(errors.New("the reader waits for more")) }).Stop()
			seen := make(chan bool, len(want))
			defer close(seen)
			go func() {
				w := NewWriter(out, name)
				for i := range want {
					w.Write(&want[i])
					w.Flush()
					<-seen
				}
				out.Close()
			}()
			r, err := NewReader("-", in)
			if err != nil {
				t.Fatal(err)
			}
			defer r.Close()
			for i := range want {
				var d Datagram
				if err := r.Read(&d); err != nil {
					t.Fatal(err)
				}
				sameDatagrams(t, []Datagram{d}, want[i:i+1])
				seen <- true
			}
		})
	}
}

func TestAFailureToReadIsNotAnEnd(t *testing.T) {
	broken := errors.New("the disk is gone")
	for _, file := range [][]byte{pcapOf(1, gameEther), compress("gzip", pcapOf(1, gameEther))} {
		r, err := NewReader("test", io.MultiReader(iotest.OneByteReader(bytes.NewReader(file)), iotest.ErrReader(broken)))
		if err != nil {
			t.Fatal(err)
		}
		if all, err := drain(r); len(all) != 1 || !errors.Is(err, broken) {
			t.Errorf("%d datagrams, then %v", len(all), err)
		}
	}
}

// gameFile is a capture of datagrams of a game's sizes, about 500 bytes in the mean.
func gameFile(t testing.TB, name string, count int) []byte {
	var file bytes.Buffer
	w := NewWriter(&file, name)
	all := traffic(count)
	for i := range all {
		all[i].Src, all[i].Dst = server, client
	}
	writeAll(t, w, all)
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestNothingIsAllocatedPerPacket(t *testing.T) {
	const count = 3000
	files := map[string][]byte{"pcapng": gameFile(t, "a.pcapng", count)}
	for name, f := range framings {
		files[name] = pcapOf(f.link, slices.Repeat([][]byte{f.frame}, count)...)
	}
	files["fragments"] = pcapOf(101, slices.Repeat(fragments6(gameUDP, 1, 24), count)...)
	files["noise"] = pcapOf(101, slices.Repeat([][]byte{ip4(6, zeros(20)), ip4(89, zeros(20)), gameIP4}, count)...)
	delete(files, "SLL") // these count a packet that comes again at once as a copy
	delete(files, "SLL with VLAN")
	for name, file := range files {
		r, err := NewReader("test", bytes.NewReader(file))
		if err != nil {
			t.Fatal(err)
		}
		var d Datagram
		allocations := testing.AllocsPerRun(count-1, func() { err = r.Read(&d) })
		if allocations != 0 || err != nil {
			t.Errorf("%s: %v allocations a packet, %v", name, allocations, err)
		}
	}
}

// BenchmarkRead gives the time for one packet, the copy into the reader included.
func BenchmarkRead(b *testing.B) {
	for _, name := range []string{"a.pcap", "a.pcapng", "a.pcap.gz", "a.pcap.zst", "a.pcap.lz4"} {
		b.Run(name, func(b *testing.B) {
			file := gameFile(b, name, 50_000)
			b.ResetTimer()
			b.ReportAllocs()
			var d Datagram
			for read := 0; read < b.N; {
				r, err := NewReader(name, bytes.NewReader(file))
				if err != nil {
					b.Fatal(err)
				}
				for ; read < b.N && r.Read(&d) == nil; read++ {
				}
				r.Close()
			}
		})
	}
}
