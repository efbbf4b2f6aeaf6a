package main

import (
	"bytes"
	"flag"
	"io"
	"os"
	"path/filepath"
	"runtime/pprof"
	"testing"

	pprofile "github.com/google/pprof/profile"
)

var writePGO = flag.Bool("write-pgo", false, "have BenchmarkAnalyze replace default.pgo")

// BenchmarkAnalyze runs analyze in this process, for -cpuprofile or -write-pgo.
func BenchmarkAnalyze(b *testing.B) {
	m := newBench(b)
	args := []string{"analyze", m.simulate(100, matchLength), "--json", filepath.Join(m.dir, "profile.json")}
	var samples bytes.Buffer
	if *writePGO {
		if err := pprof.StartCPUProfile(&samples); err != nil {
			b.Fatal(err)
		}
	}
	for b.Loop() {
		if code := run(b.Context(), args, &app{nil, io.Discard, os.Stderr}); code != 0 {
			b.Fatalf("analyze exits %d", code)
		}
	}
	if !*writePGO {
		return
	}
	pprof.StopCPUProfile()
	p, err := pprofile.Parse(&samples)
	if err != nil {
		b.Fatal(err)
	}
	// The compiler needs only functions, lines and who calls whom. The rest would name this machine's folders.
	p.Mapping = nil
	for _, f := range p.Function {
		f.Filename = ""
	}
	for _, l := range p.Location {
		l.Mapping, l.Address = nil, 0
	}
	for _, s := range p.Sample {
		s.Location = s.Location[:min(len(s.Location), 2)]
	}
	var out bytes.Buffer
	if err := p.Compact().Write(&out); err != nil {
		b.Fatal(err)
	}
	if err := os.WriteFile("default.pgo", out.Bytes(), 0o666); err != nil {
		b.Fatal(err)
	}
}
