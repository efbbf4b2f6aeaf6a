package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"repprof/decode/profile"
	"repprof/internal/testenv"
)

// A bench times whole commands on captures of the match scenario.
type bench struct {
	*testing.B
	dir, repprof string
}

// newBench builds the real program, which is smaller than the test binary.
func newBench(b *testing.B) bench {
	dir := b.TempDir()
	m := bench{b, dir, filepath.Join(dir, "repprof")}
	m.run("go", "build", "-o", m.repprof, ".")
	return m
}

type usage struct {
	seconds, megabytes float64
}

func (m bench) run(program string, args ...string) usage {
	m.Helper()
	cmd, start := exec.Command(program, args...), time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		m.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return usage{time.Since(start).Seconds(), float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6}
}

func (m bench) simulate(clients int, length time.Duration) string {
	path := filepath.Join(m.dir, "match.pcap")
	m.run(m.repprof, "reference", "simulate", "--scenario", "match", "--clients", fmt.Sprint(clients), "--duration", length.String(), "--write", path)
	syscall.Sync() // or the kernel's writing of it takes a core from what is timed
	return path
}

func (m bench) analyze(capture string) usage {
	return m.run(m.repprof, "analyze", capture, "--json", filepath.Join(m.dir, "profile.json"))
}

// report gives the median time and the highest memory of the runs of analyze.
func (m bench) report(runs []usage) (totals profile.Totals, seconds float64) {
	f, err := os.Open(filepath.Join(m.dir, "profile.json"))
	if err != nil {
		m.Fatal(err)
	}
	defer f.Close()
	p, err := profile.Read(f.Name(), f)
	if err != nil {
		m.Fatal(err)
	}
	peak := 0.0
	for _, u := range runs {
		peak = max(peak, u.megabytes)
	}
	seconds = median(runs)
	m.ReportMetric(seconds*1e9, "ns/op")
	m.ReportMetric(float64(p.Totals.Packets), "packets")
	m.ReportMetric(float64(p.Totals.Bits)/8e6/seconds, "payload-MB/s")
	m.ReportMetric(peak, "peak-MB")
	return p.Totals, seconds
}

func median(runs []usage) float64 {
	var seconds []float64
	for _, u := range runs {
		seconds = append(seconds, u.seconds)
	}
	slices.Sort(seconds)
	return seconds[len(seconds)/2]
}

const matchLength = 3 * time.Minute

// BenchmarkAgainstTshark times analyze, with every finding on, against tshark
// stopping at the UDP header, and tcpdump only reading the file.
func BenchmarkAgainstTshark(b *testing.B) {
	tshark, tcpdump := testenv.Program(b, "tshark"), testenv.Program(b, "tcpdump")
	m := newBench(b)
	capture := m.simulate(100, matchLength)
	var ours, sharks, dumps []usage
	for b.Loop() {
		ours = append(ours, m.analyze(capture))
		sharks = append(sharks, m.run(tshark, "-n", "-q", "-z", "conv,udp", "-r", capture))
		dumps = append(dumps, m.run(tcpdump, "-r", capture, "-w", os.DevNull))
	}
	totals, seconds := m.report(ours)
	if totals.Packets < 1e6 {
		b.Errorf("the capture has only %d packets", totals.Packets)
	}
	b.ReportMetric(median(sharks), "tshark-s")
	b.ReportMetric(median(dumps), "tcpdump-s")
	b.ReportMetric(median(sharks)/seconds, "times-tshark")
}

// BenchmarkScale shows how time and memory grow with length and with connections.
func BenchmarkScale(b *testing.B) {
	for _, size := range []struct {
		clients int
		length  time.Duration
	}{{1, time.Second}, {100, matchLength}, {100, 10 * matchLength}, {100, 20 * time.Second}, {1000, 20 * time.Second}} {
		b.Run(fmt.Sprintf("clients=%d/length=%v", size.clients, size.length), func(b *testing.B) {
			m := newBench(b)
			capture := m.simulate(size.clients, size.length)
			var runs []usage
			for b.Loop() {
				runs = append(runs, m.analyze(capture))
			}
			m.report(runs)
		})
	}
}
