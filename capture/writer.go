package capture

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"repprof/capture/internal/dissect"
	"repprof/capture/internal/frames"
	"repprof/capture/internal/merge"
)

// writeBatch is how much a Writer gathers before it writes.
const writeBatch = 128 << 10

// A Writer writes datagrams as a capture, in made-up Ethernet, IP and UDP headers.
// The same datagrams always give the same bytes. After an error, every call
// returns that error.
type Writer struct {
	name       string
	format     frames.Format
	out        io.Writer
	compressor compressor
	file       *os.File
	pending    []byte
	framer     dissect.Framer
	lastTime   int64
	dropped    int64
	closed     bool
	err        error
}

type compressor interface {
	io.WriteCloser
	Flush() error
}

// gzipMembers ends a gzip member at each Flush, since Wireshark reports one that
// has no end as damage. It does not mind that in the other formats.
type gzipMembers struct {
	z     *gzip.Writer
	out   io.Writer
	begun bool
}

func (g *gzipMembers) Write(p []byte) (int, error) {
	if !g.begun {
		g.z.Reset(g.out)
		g.begun = true
	}
	return g.z.Write(p)
}

func (g *gzipMembers) Flush() error {
	if !g.begun {
		return nil
	}
	g.begun = false
	return g.z.Close()
}

func (g *gzipMembers) Close() error { return g.Flush() }

// Create makes a capture file in the format that its name asks for, as NewWriter
// describes.
func Create(path string) (*Writer, error) {
	f, err := os.Create(path)
	if err != nil {
		return nil, fmt.Errorf("cannot write %w", merge.FileError(path, err))
	}
	w := NewWriter(f, path)
	w.file = f
	return w, nil
}

// NewWriter writes a capture to out. The name gives the format: pcapng if it ends
// in .pcapng and otherwise pcap, compressed if .gz, .zst or .lz4 follows. Close
// leaves out open.
func NewWriter(out io.Writer, name string) *Writer {
	w := &Writer{name: name, out: out}
	name = strings.ToLower(name)
	switch filepath.Ext(name) {
	case ".gz":
		z, err := gzip.NewWriterLevel(out, gzip.BestSpeed)
		w.compressor, w.err = &gzipMembers{z: z, out: out}, err
	case ".zst", ".zstd":
		w.compressor, w.err = zstd.NewWriter(out, zstd.WithEncoderLevel(zstd.SpeedFastest),
			zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20))
	case ".lz4":
		z := lz4.NewWriter(out)
		w.compressor, w.err = z, z.Apply(lz4.BlockSizeOption(lz4.Block64Kb))
	}
	if w.compressor != nil {
		w.out, name = w.compressor, strings.TrimSuffix(name, filepath.Ext(name))
	}
	w.format.Pcapng = filepath.Ext(name) == ".pcapng"
	w.pending = w.format.AppendHeader(nil, dissect.LinkEthernet)
	return w
}

// Write adds a datagram, of which it uses Time, Src, Dst, Payload and Missing.
func (w *Writer) Write(d *Datagram) error {
	size := len(d.Payload) + d.Missing
	switch {
	case w.err != nil:
		return w.err
	case w.closed:
		return w.fail(fs.ErrClosed)
	case !d.Src.Addr().IsValid() || !d.Dst.Addr().IsValid():
		return w.fail(fmt.Errorf("a datagram from %v to %v lacks an address", d.Src, d.Dst))
	case d.Missing < 0 || size > d.inner().MaxPayload():
		return w.fail(fmt.Errorf("%d bytes do not fit a UDP datagram", size))
	case d.Time.Unix() < 0 || d.Time.Unix() > math.MaxUint32:
		return w.fail(fmt.Errorf("the time %v is outside the years 1970 to 2106", d.Time.UTC()))
	}
	frame, err := w.framer.Frame(d.inner())
	if err != nil {
		return w.fail(err)
	}
	w.lastTime = d.Time.UnixNano()
	w.pending = w.format.AppendFrame(w.pending, w.lastTime, frame, d.Missing)
	if len(w.pending) >= writeBatch {
		return w.drain()
	}
	return nil
}

// SetDropped records how many packets the capture has lost so far, for
// Stats.Dropped of whoever reads the file. Only pcapng has a place for that.
func (w *Writer) SetDropped(total int64) {
	if total != w.dropped {
		w.dropped = total
		w.pending = w.format.AppendDropped(w.pending, w.lastTime, total)
	}
}

// Flush hands all that was written to the system. The file can then be read up to
// here, even if the process is killed.
func (w *Writer) Flush() error {
	if len(w.pending) > 0 {
		w.drain()
	}
	if w.err == nil && w.compressor != nil && !w.closed {
		w.fail(w.compressor.Flush())
	}
	return w.err
}

// Close finishes the capture. Calling it again does nothing.
func (w *Writer) Close() error {
	if w.closed {
		return w.err
	}
	w.closed = true
	if w.drain() == nil && w.compressor != nil {
		w.fail(w.compressor.Close())
	}
	if w.file != nil {
		w.fail(w.file.Close())
	}
	return w.err
}

func (w *Writer) drain() error {
	if w.err == nil && len(w.pending) > 0 {
		_, err := w.out.Write(w.pending)
		w.pending = w.pending[:0]
		w.fail(err)
	}
	return w.err
}

// fail keeps the first error.
func (w *Writer) fail(err error) error {
	if err != nil {
		w.err = cmp.Or(w.err, fmt.Errorf("cannot write %w", merge.FileError(w.name, err)))
	}
	return w.err
}
