package decode

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"repprof/capture"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// BenchmarkFullTables gives the memory that the program takes on captures that are made to fill its tables.
func BenchmarkFullTables(b *testing.B) {
	repprof := filepath.Join(b.TempDir(), "repprof")
	if out, err := exec.Command("go", "build", "-o", repprof, "../cmd/repprof").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	for _, load := range []struct {
		name                           string
		connections, channels, classes int
		acked                          bool
	}{
		{"channels", 280, 8000, 1, true},
		{"unacked", 280, 8000, 1, false},
		{"classes", 1100, 2000, 2000, true},
	} {
		b.Run(load.name, func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "full.pcap")
			out, err := capture.Create(path)
			if err != nil {
				b.Fatal(err)
			}
			s := newScript(b)
			for port := range load.connections {
				s.join(uint16(2000+port)).openMany(load.channels, load.classes, load.acked)
				for i := range s.datagrams {
					if err := out.Write(&s.datagrams[i]); err != nil {
						b.Fatal(err)
					}
				}
				s.datagrams = s.datagrams[:0]
			}
			if err := out.Close(); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				cmd := exec.Command(repprof, "analyze", path)
				said, err := cmd.CombinedOutput()
				if err == nil || !strings.Contains(string(said), "--port") {
					b.Fatalf("got %v, want a refusal\n%.500s", err, said)
				}
				b.Logf("%s", said)
				b.ReportMetric(float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)*1024/1e6, "peak-MB")
			}
		})
	}
}

// openMany spawns an actor on each of so many channels, and gives it a block.
func (c *session) openMany(channels, classes int, acked bool) {
	const perPacket, first = 16, 10
	var bunches []bunch
	for i := range channels {
		channel := uint32(first + i)
		if i < classes {
			bunches = append(bunches, c.open(channel, fmt.Sprint("Class", i, "A"), c.gold())...)
		} else {
			spawn := wire.Spawn{Actor: 2 * uint64(channel), Archetype: 2*first + 1}
			open := unreliable(channel, func(w *bitio.Writer) { spawn.Write(w, &c.dialect) }, c.gold())
			open.Open = true
			bunches = append(bunches, c.numbered(down, open))
		}
		if len(bunches) < perPacket {
			continue
		}
		c.send(down, bunches...)
		bunches = bunches[:0]
		if acked {
			c.send(up)
		}
	}
}
