package capture

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"repprof/internal/testenv"
)

// drain reads a source to its end or first error.
func drain(s Source) ([]Datagram, error) {
	var all []Datagram
	for {
		var d Datagram
		if err := s.Read(&d); err == io.EOF {
			return all, nil
		} else if err != nil {
			return all, err
		}
		d.Payload = slices.Clone(d.Payload)
		all = append(all, d)
	}
}

func readFiles(t testing.TB, paths ...string) ([]Datagram, Stats) {
	t.Helper()
	r, err := Open(paths...)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	all, err := drain(r)
	if err != nil {
		t.Fatal(err)
	}
	return all, r.Stats()
}

func sharedFiles(t *testing.T, dir, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(testenv.Shared(t, dir), pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no %s in %s: %v", pattern, dir, err)
	}
	return paths
}

func TestEveryFormHoldsTheSameDatagrams(t *testing.T) {
	clean, _ := readFiles(t, testenv.Shared(t, "captures/forms/clean.pcap"))
	if len(clean) != 40 {
		t.Fatalf("clean.pcap has %d datagrams", len(clean))
	}
	for _, path := range sharedFiles(t, "captures/forms", "*.pcap*") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			got, stats := readFiles(t, path)
			got = slices.DeleteFunc(got, func(d Datagram) bool { return d.Src.Port() == 53 || d.Dst.Port() == 53 })
			if len(got) != len(clean) || len(stats.Cut) > 0 || stats.BytesRead != stats.BytesTotal {
				t.Fatalf("%d datagrams, %+v", len(got), stats)
			}
			for i, d := range got {
				if !bytes.Equal(d.Payload, clean[i].Payload) || d.Missing != 0 || d.Time.Sub(clean[i].Time).Abs() > 2*time.Microsecond {
					t.Fatalf("datagram %d is %+v, want %+v", i, d, clean[i])
				}
			}
		})
	}
}

func TestNearMisses(t *testing.T) {
	dir := testenv.Shared(t, "captures/forms/near-misses")
	for name, want := range map[string]struct{ datagrams, snapped, cut int }{
		"cut.pcap": {39, 0, 1}, "cut.pcapng": {39, 0, 1}, "snaplen-96.pcap": {40, 28, 0}, "header-only.pcap": {},
	} {
		got, stats := readFiles(t, filepath.Join(dir, name))
		total := len(got)
		short := len(slices.DeleteFunc(got, func(d Datagram) bool { return d.Missing == 0 }))
		if total != want.datagrams || short != want.snapped || len(stats.Cut) != want.cut {
			t.Errorf("%s: %d datagrams, %d short, cut %v; want %+v", name, total, short, stats.Cut, want)
		}
	}
	for name, want := range map[string]error{"empty.pcap": ErrEmpty, "text.pcap": ErrNotCapture} {
		if _, err := Open(filepath.Join(dir, name)); !errors.Is(err, want) {
			t.Errorf("%s: %v, want %v", name, err, want)
		}
	}
}

func TestOtherProjectsFilesAreRead(t *testing.T) {
	for _, path := range sharedFiles(t, "captures/public", "*/*.pcap*") {
		if _, stats := readFiles(t, path); len(stats.Cut) > 0 || stats.Other["malformed headers"] > 0 {
			t.Errorf("%s: %+v", path, stats)
		}
	}
}
