package capture

import (
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"repprof/capture/internal/merge"
	"repprof/internal/testenv"
)

// servers returns the traffic of several servers at once, and that of each alone.
func servers(n, datagrams int) (all []Datagram, each [][]Datagram) {
	all, each = traffic(datagrams), make([][]Datagram, n)
	for i := range all {
		k := i * i / 7 % n
		all[i].Src, all[i].Dst = netip.AddrPortFrom(server.Addr(), uint16(7000+k)), client
		each[k] = append(each[k], all[i])
	}
	return all, each
}

func mustOpen(t *testing.T, paths ...string) *Reader {
	t.Helper()
	r, err := Open(paths...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	return r
}

func mustDrain(t *testing.T, r *Reader) []Datagram {
	t.Helper()
	all, err := drain(r)
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestOverlappingFilesAreMergedByTime(t *testing.T) {
	dir := t.TempDir()
	want, each := servers(3, 900)
	got, stats := readFiles(t,
		writeFile(t, filepath.Join(dir, "b2.pcap"), each[1][100:]),
		writeFile(t, filepath.Join(dir, "c.pcapng.zst"), each[2]),
		writeFile(t, filepath.Join(dir, "b1.pcap.gz"), each[1][:100]),
		writeFile(t, filepath.Join(dir, "a.pcapng"), each[0]))
	sameDatagrams(t, got, want)
	frames := map[string]int64{}
	for _, d := range got {
		frames[d.File]++
		if d.Frame != frames[d.File] {
			t.Fatalf("frame %d of %s is numbered %d", frames[d.File], d.File, d.Frame)
		}
	}
	if len(stats.Files) != 4 || stats.BytesRead != stats.BytesTotal {
		t.Errorf("%+v", stats)
	}
}

func TestOnlyOverlappingFilesAreLimited(t *testing.T) {
	all := traffic(2 * (merge.MaxOpen + 1))
	dir := t.TempDir()
	var rotated, overlapping []string
	for i := range merge.MaxOpen + 1 {
		rotated = append(rotated, writeFile(t, filepath.Join(dir, fmt.Sprint("r", i)), all[2*i:2*i+2]))
		overlapping = append(overlapping, writeFile(t, filepath.Join(dir, fmt.Sprint("o", i)), []Datagram{all[i], all[len(all)-1]}))
	}
	sameDatagrams(t, mustDrain(t, mustOpen(t, rotated...)), all)
	if _, err := drain(mustOpen(t, overlapping...)); err == nil || !strings.Contains(err.Error(), "mergecap") {
		t.Errorf("with too many at once: %v", err)
	}
}

func TestAppendedCapturesAreMergedByTime(t *testing.T) {
	want, each := servers(3, 1500)
	appended := slices.Concat(each[2], each[0], each[1])
	for _, name := range writtenNames {
		for _, readFirst := range []bool{false, true} {
			r := mustOpen(t, writeFile(t, filepath.Join(t.TempDir(), name), appended))
			if readFirst {
				sameDatagrams(t, mustDrain(t, r), appended)
			}
			if !r.MergeAppended() || r.MergeAppended() {
				t.Fatalf("%s: the captures were not found exactly once", name)
			}
			got := mustDrain(t, r)
			sameDatagrams(t, got, want)
			for _, d := range got {
				if !appended[d.Frame-1].Time.Equal(d.Time) {
					t.Fatalf("%s: a frame has the wrong number %d", name, d.Frame)
				}
			}
			if stats := r.Stats(); stats.Frames != int64(len(want)) || len(stats.Files) != 1 {
				t.Errorf("%s: %+v", name, stats)
			}
		}
	}
}

func TestAClockThatStepsBackKeepsTheFilesOrder(t *testing.T) {
	want := traffic(900)
	for i := 600; i < len(want); i++ {
		want[i].Time = want[i].Time.Add(-400 * time.Millisecond)
	}
	r := mustOpen(t, writeFile(t, filepath.Join(t.TempDir(), "a.pcap"), want))
	if r.MergeAppended() {
		t.Error("the step was taken for another capture")
	}
	sameDatagrams(t, mustDrain(t, r), want)
}

func TestJoinedSectionsKeepTheirDropsAndTheirCut(t *testing.T) {
	want, each := servers(2, 400)
	var joined []byte
	for i, part := range each {
		var file strings.Builder
		w := NewWriter(&file, "a.pcapng")
		writeAll(t, w, part)
		w.SetDropped(int64(3 + i))
		w.Close()
		joined = append(joined, file.String()...)
	}
	path := filepath.Join(t.TempDir(), "joined.pcapng")
	if err := os.WriteFile(path, append(joined, 6, 0, 0), 0o600); err != nil {
		t.Fatal(err)
	}
	r := mustOpen(t, path)
	r.MergeAppended()
	sameDatagrams(t, mustDrain(t, r), want)
	if stats := r.Stats(); stats.Dropped != 7 || len(stats.Cut) != 1 {
		t.Errorf("%+v", stats)
	}
}

func TestMergingAgreesWithMergecap(t *testing.T) {
	mergecap := testenv.Program(t, "mergecap")
	t.Chdir(t.TempDir())
	_, each := servers(2, 600)
	files := []string{writeFile(t, "a.pcap", each[0]), writeFile(t, "b.pcapng", each[1])}
	for _, args := range [][]string{{"-w", "merged"}, {"-a", "-w", "appended"}} {
		if out, err := exec.Command(mergecap, append(args, files...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	want := mustDrain(t, mustOpen(t, "merged"))
	sameDatagrams(t, mustDrain(t, mustOpen(t, files...)), want)
	r := mustOpen(t, "appended")
	r.MergeAppended()
	sameDatagrams(t, mustDrain(t, r), want)
}

// FuzzAppended holds that merging changes the order of a file's frames and nothing else.
func FuzzAppended(f *testing.F) {
	_, each := servers(2, 6)
	for i := range each[0] {
		each[0][i].Time = each[0][i].Time.Add(time.Second)
	}
	for _, name := range []string{"a.pcap", "a.pcapng", "a.pcapng.gz"} {
		file, _ := os.ReadFile(writeFile(f, filepath.Join(f.TempDir(), name), slices.Concat(each...)))
		f.Add(file)
	}
	path := filepath.Join(f.TempDir(), "fuzzed")
	f.Fuzz(func(t *testing.T, file []byte) {
		if err := os.WriteFile(path, file, 0o600); err != nil {
			t.Fatal(err)
		}
		r, err := Open(path)
		if err != nil {
			return
		}
		defer r.Close()
		_, inOrder := drain(r)
		before := r.Stats()
		r.MergeAppended()
		_, merged := drain(r)
		after := r.Stats()
		if (inOrder == nil) != (merged == nil) || merged == nil && (after.Frames != before.Frames || after.Dropped != before.Dropped) {
			t.Errorf("%+v (%v) became %+v (%v)", before, inOrder, after, merged)
		}
	})
}
