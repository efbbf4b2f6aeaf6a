package capture

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"repprof/capture/internal/frames"
)

// formats each hold the game's datagram at 1,000.5 s.
func formats(l layout) map[string][]byte {
	size := uint32(len(gameEther))
	timed := func(ticks uint64, options ...[]byte) []byte {
		return join(l.section(), l.device(1, options...), l.packet(0, ticks, gameEther))
	}
	resolution := func(r byte) []byte { return l.option(9, []byte{r}) }
	const micro = 1000_500_000
	return map[string][]byte{
		"pcap":              join(l.pcapHeader(0xa1b2c3d4, 65535, 1), l.record(1000, 5e5, gameEther)),
		"nanoseconds":       join(l.pcapHeader(0xa1b23c4d, 65535, 1), l.record(1000, 5e8, gameEther)),
		"modified":          join(l.pcapHeader(0xa1b2cd34, 65535, 1), l.words(1000, 5e5, size, size, 3, 0), gameEther),
		"snap length 0":     join(l.pcapHeader(0xa1b2c3d4, 0, 1), l.record(1000, 5e5, gameEther)),
		"snap length wrong": join(l.pcapHeader(0xa1b2c3d4, 20, 1), l.record(1000, 5e5, gameEther)),
		"pcapng":            timed(micro),
		"milliseconds":      timed(1000_500, resolution(3)),
		"10^-7":             timed(micro*10, resolution(7)),
		"10^-12":            timed(micro*1e6, resolution(12)),
		"2^-20":             timed(2001<<19, resolution(0x80|20)),
		"2^-30":             timed(2001<<29, resolution(0x80|30)),
		"2^-32":             timed(2001<<31, resolution(0x80|32)),
		"offset":            timed(5e5, l.option(2, []byte("eth0x")), l.option(14, l.AppendUint64(nil, 1000))),
		"version 1.2":       patched(timed(micro), 12, l.halves(1, 2)),
		"obsolete block":    join(l.section(), l.device(1), l.block(2, l.halves(0, 9), l.words(0, micro, size, size), gameEther)),
		"other blocks": join(l.section(), l.block(4, zeros(4)), l.device(1), l.block(10, zeros(8)), l.block(0x7777, zeros(2e5)),
			l.packet(0, micro, gameEther, l.option(1, []byte("a comment"))), l.block(5, zeros(12))),
		"mixed links": join(l.section(), l.device(1), l.device(101, resolution(9)), l.packet(1, micro*1000, gameIP6)),
		"sections":    join(big.section(), big.device(0, big.option(9, []byte{0})), little.section(), timed(micro)),
	}
}

func TestEveryFormat(t *testing.T) {
	for order, l := range map[string]layout{"little": little, "big": big} {
		for name, file := range formats(l) {
			t.Run(order+"/"+name, func(t *testing.T) {
				if got := onlyGame(t, file).Time; !got.Equal(time.Unix(1000, 5e8)) {
					t.Errorf("at %v", got)
				}
			})
		}
	}
}

func TestSimplePacketsAndFrameNumbers(t *testing.T) {
	simple := little.block(3, little.words(uint32(len(gameEther))), gameEther)
	if d := onlyGame(t, join(little.section(), little.device(1), little.block(0xbad, zeros(8)), simple)); d.Frame != 2 {
		t.Errorf("frame %d: Wireshark numbers a custom block too", d.Frame)
	}
}

func TestDropsInTheFileAreCounted(t *testing.T) {
	l := little
	count := func(code int, n uint64) []byte { return l.option(code, l.AppendUint64(nil, n)) }
	_, stats := readBytes(t, join(l.section(), l.device(1), l.device(1), l.packet(0, 1, gameEther, count(4, 3)),
		l.block(5, l.words(0, 0, 0), count(5, 10)), l.block(5, l.words(1, 0, 0), count(5, 1<<64-1), count(7, 2))))
	if stats.Dropped != 12 {
		t.Errorf("%d dropped", stats.Dropped)
	}
}

var compressors = map[string]func(io.Writer) io.WriteCloser{
	"gzip": func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
	"lz4":  func(w io.Writer) io.WriteCloser { return lz4.NewWriter(w) },
	"zstd": func(w io.Writer) io.WriteCloser {
		z, _ := zstd.NewWriter(w, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<16))
		return z
	},
}

func compress(format string, content []byte) []byte {
	var b bytes.Buffer
	w := compressors[format](&b)
	w.Write(content)
	w.Close()
	return b.Bytes()
}

func TestCompression(t *testing.T) {
	for format := range compressors {
		t.Run(format, func(t *testing.T) {
			file := formats(little)["pcapng"]
			onlyGame(t, compress(format, file))
			onlyGame(t, join(compress(format, file[:70]), compress(format, file[70:]))) // as cat joins them
			packed := compress(format, file)
			if _, _, err := tryBytes(patched(packed, len(packed)-2, []byte("no"))); err == nil || !strings.Contains(err.Error(), "damaged") {
				t.Errorf("with a wrong checksum: %v", err)
			}
			if _, _, err := tryBytes(compress(format, game)); !errors.Is(err, ErrNotCapture) {
				t.Errorf("compressed text: %v", err)
			}
		})
	}
}

// A cut is never a clean end, unless it falls between records.
func TestAFileCutAtEveryLength(t *testing.T) {
	for name, parts := range map[string][][]byte{
		"pcap":   {pcapOf(1), little.record(1, 0, gameEther), little.record(2, 0, gameEther)},
		"pcapng": {join(little.section(), little.device(1)), little.packet(0, 1, gameEther), little.packet(0, 2, gameEther)},
	} {
		for whole := range 2 {
			for extra := range len(parts[whole+1]) {
				all, stats := readBytes(t, join(join(parts[:whole+1]...), parts[whole+1][:extra]))
				if len(all) != whole || (len(stats.Cut) == 1) != (extra > 0) {
					t.Fatalf("%s, %d records and %d bytes: %+v", name, whole, extra, stats)
				}
			}
		}
		if all, stats := readBytes(t, join(join(parts...), zeros(4096))); len(all) != 2 || len(stats.Cut) != 1 {
			t.Errorf("%s with the zeroed tail of a crash: %+v", name, stats)
		}
	}
}

func TestBadFilesAreRefusedWithTheCause(t *testing.T) {
	l, pcap := little, pcapOf(1, gameEther)
	pcapng := join(l.section(), l.device(1))
	packet := l.packet(0, 1, gameEther)
	for want, file := range map[string][]byte{
		"test: the file is empty":      nil,
		"not a pcap or pcapng":         []byte("12:00:01 IP 192.0.2.1 > 192.0.2.2: UDP"),
		"xz; decompress it first":      []byte("\xfd7zXZ\x00\x00\x04"),
		"Windows PowerShell":           []byte("\xff\xfe\xd4\x00\xc3\x00"),
		"pcap version 3.4":             patched(pcap, 4, le16(3)),
		"pcapng version 2.0":           patched(pcapng, 12, le16(2)),
		"after frame 1, at byte 122":   join(pcap, bytes.Repeat([]byte{0xee}, 64)),
		"above the limit of 1048576":   join(pcap, l.words(1, 0, frames.MaxFrame+1, frames.MaxFrame+1)),
		"above the limit of 16777216":  join(pcapng, l.words(6, frames.MaxBlock+4, 1)),
		"limit of 4096 interfaces":     join(l.section(), bytes.Repeat(l.device(1), frames.MaxInterfaces+1)),
		"window is above the limit":    []byte("\x28\xb5\x2f\xfd\x00\xa8\x09\x00\x00x"),
		"interface 1, which is not":    join(pcapng, l.packet(1, 1, gameEther)),
		"and ends with 9":              join(pcapng, patched(packet, len(packet)-4, le32(9))),
		"packet block is too short":    join(pcapng, patched(packet, 20, le32(5000))),
		"bytes holds a packet of 82":   join(pcapng, patched(packet, 4, le32(1<<20)), packet),
		"resolution 0x7f is impossibl": join(l.section(), l.device(1, l.option(9, []byte{0x7f}))),
	} {
		if _, _, err := tryBytes(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzFile(f *testing.F) {
	for name, file := range formats(big) {
		if name != "other blocks" {
			f.Add(file)
			f.Add(formats(little)[name])
		}
	}
	for format := range compressors {
		f.Add(compress(format, pcapOf(1, gameEther, gameEther)))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		all, stats, err := tryBytes(file)
		if err != nil && !strings.HasPrefix(err.Error(), "test: ") {
			t.Fatalf("the error does not name the file: %v", err)
		}
		if int64(len(all)) != stats.Datagrams || stats.Datagrams > stats.Frames || stats.Dropped < 0 {
			t.Fatalf("%d datagrams with %+v", len(all), stats)
		}
	})
}
