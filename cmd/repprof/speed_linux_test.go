package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"repprof/capture"
	"repprof/decode"
	"repprof/decode/profile"
	"repprof/decode/span"
	"repprof/internal/testenv"
	"repprof/inventory"
	"repprof/replication/schema"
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
	seconds, processorSeconds, megabytes float64
}

func (m bench) run(program string, args ...string) usage {
	m.Helper()
	cmd, start := exec.Command(program, args...), time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		m.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	state := cmd.ProcessState
	return usage{time.Since(start).Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6}
}

func (m bench) simulate(clients int, length time.Duration) string {
	path := filepath.Join(m.dir, "match.pcap")
	m.run(m.repprof, "reference", "simulate", "--scenario", "match", "--clients", fmt.Sprint(clients), "--duration", length.String(), "--write", path)
	syscall.Sync() // or the kernel's writing of it takes a core from what is timed
	return path
}

func (m bench) analyze(file string) usage {
	return m.run(m.repprof, "analyze", file, "--json", filepath.Join(m.dir, "profile.json"))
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
	byTime := func(a, b usage) int { return cmp.Compare(a.seconds, b.seconds) }
	m.ReportMetric(slices.MinFunc(runs, byTime).seconds, "least-s")
	m.ReportMetric(slices.MaxFunc(runs, byTime).seconds, "most-s")
	m.ReportMetric(slices.MinFunc(runs, byTime).processorSeconds, "processor-s")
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
	file := m.simulate(100, matchLength)
	var ours, sharks, dumps []usage
	for b.Loop() {
		ours = append(ours, m.analyze(file))
		sharks = append(sharks, m.run(tshark, "-n", "-q", "-z", "conv,udp", "-r", file))
		dumps = append(dumps, m.run(tcpdump, "-r", file, "-w", os.DevNull))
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
	}{{1, time.Second}, {100, matchLength}, {100, 10 * matchLength}, {100, 20 * time.Second}, {400, 20 * time.Second}, {1000, 20 * time.Second}} {
		b.Run(fmt.Sprintf("clients=%d/length=%v", size.clients, size.length), func(b *testing.B) {
			m := newBench(b)
			file := m.simulate(size.clients, size.length)
			var runs []usage
			for b.Loop() {
				runs = append(runs, m.analyze(file))
			}
			m.report(runs)
		})
	}
}

// BenchmarkCores gives the speed-up from one core to two, and the share of the work that Amdahl's law then finds serial.
func BenchmarkCores(b *testing.B) {
	m := newBench(b)
	file := m.simulate(100, matchLength)
	var runs [2][]usage
	for b.Loop() {
		for i := range runs {
			b.Setenv("GOMAXPROCS", fmt.Sprint(i+1))
			runs[i] = append(runs[i], m.analyze(file))
		}
	}
	_, seconds := m.report(runs[1])
	speedUp := median(runs[0]) / seconds
	b.ReportMetric(speedUp, "speed-up")
	b.ReportMetric(100*(2/speedUp-1), "serial-%")
}

// A scrambler copies a capture, with each client's number in the low bits of every float that it is sent.
type scrambler struct {
	*testing.B
	out *capture.Writer
}

func (s scrambler) Packet(p *span.Packet) {
	if p.Bits == 0 {
		return
	}
	d := capture.Datagram{Time: time.Unix(1e9, 0).Add(p.Time), Src: p.Conn.Server.Addr, Dst: p.Conn.Client, Payload: slices.Clone(p.Data[:p.Bits/8])}
	if p.Dir == span.Up {
		d.Src, d.Dst = d.Dst, d.Src
	}
	for _, value := range p.Spans {
		if t := value.Row.Type; value.Kind > span.Member || t == nil || t.Kind != schema.Float || value.Bits == int32(value.Head) || int(value.Start) >= p.Bits {
			continue
		}
		for bit := range 10 {
			at := int(value.Start) + int(value.Head) + bit
			d.Payload[at/8] ^= byte(p.Conn.Index>>bit&1) << (at % 8)
		}
	}
	if err := s.out.Write(&d); err != nil {
		s.Fatal(err)
	}
}

// BenchmarkDistinctBytes is the match again, where no two clients are sent the same update of a character.
func BenchmarkDistinctBytes(b *testing.B) {
	m := newBench(b)
	same, distinct := m.simulate(100, matchLength), filepath.Join(m.dir, "distinct.pcap")
	in, err := capture.Open(same)
	if err != nil {
		b.Fatal(err)
	}
	out, err := capture.Create(distinct)
	if err != nil {
		b.Fatal(err)
	}
	_, err = decode.Run(b.Context(), in, decode.Options{Maps: inventory.Schema}, scrambler{b, out})
	if err = cmp.Or(err, out.Close(), in.Close()); err != nil {
		b.Fatal(err)
	}
	syscall.Sync()
	var sames, distincts []usage
	for b.Loop() {
		sames, distincts = append(sames, m.analyze(same)), append(distincts, m.analyze(distinct))
	}
	m.report(distincts)
	b.ReportMetric(median(sames), "same-bytes-s")
}
