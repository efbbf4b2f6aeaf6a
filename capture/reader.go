package capture

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"repprof/capture/internal/dissect"
	"repprof/capture/internal/frames"
)

var (
	// ErrNotCapture is wrapped by the error for content that is neither pcap nor
	// pcapng, plain or compressed.
	ErrNotCapture = frames.ErrNotCapture
	// ErrEmpty is wrapped by the error for a file or stream of no bytes.
	ErrEmpty = frames.ErrEmpty
)

// A Reader is the Source for capture files and streams. It reads pcap and
// pcapng, plain or compressed with gzip, zstd or lz4, told apart by content.
//
// A file that ends inside a record is read up to there and listed in Stats.Cut.
// Damage anywhere else is an error from Read.
type Reader struct {
	dissector dissect.Dissector
	stats     Stats
	waiting   []string // paths
	label     string   // of the current file, for errors
	name      string
	file      *os.File
	frames    *frames.Reader
	frame     frames.Frame
	// A decompressor adds to bytesRead from its own goroutine.
	bytesRead atomic.Int64
	err       error
}

// Open opens capture files as one rotated capture. They are read in the order of
// their first packets, and only one is open at a time.
func Open(paths ...string) (*Reader, error) {
	if len(paths) == 0 {
		return nil, errors.New("no capture file was given")
	}
	r := new(Reader)
	if len(paths) == 1 { // it may be a pipe, which can be opened only once
		if err := r.open(paths[0]); err != nil {
			return nil, err
		}
		if info, err := r.file.Stat(); err == nil && info.Mode().IsRegular() {
			r.stats.BytesTotal = info.Size()
		}
		return r, nil
	}
	if err := r.order(paths); err != nil {
		return nil, err
	}
	return r, nil
}

// NewReader reads a capture from a stream, and yields each datagram as soon as it
// has arrived. It waits for the file header. Close leaves the stream open.
func NewReader(name string, stream io.Reader) (*Reader, error) {
	r := new(Reader)
	if err := r.start(name, name, stream); err != nil {
		return nil, err
	}
	return r, nil
}

// A part is one file of a rotated capture.
type part struct {
	path  string
	info  fs.FileInfo
	first int64
}

func (r *Reader) order(paths []string) error {
	var parts []part
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return fileError(path, err)
		}
		if !info.Mode().IsRegular() {
			return fmt.Errorf("%s: each of several captures must be a regular file", path)
		}
		if slices.ContainsFunc(parts, func(p part) bool { return p.info.Size() == info.Size() && os.SameFile(p.info, info) }) {
			continue // overlapping wildcards must not double the traffic
		}
		first, err := firstTime(path)
		if err != nil {
			return err
		}
		parts = append(parts, part{path, info, first})
		r.stats.BytesTotal += info.Size()
	}
	if r.stats.BytesTotal == 0 {
		return fileError(paths[0], ErrEmpty)
	}
	slices.SortFunc(parts, func(a, b part) int {
		// The shorter name first, so that match.pcap9 precedes match.pcap10.
		return cmp.Or(cmp.Compare(a.first, b.first), cmp.Compare(len(a.path), len(b.path)), cmp.Compare(a.path, b.path))
	})
	for _, p := range parts {
		r.waiting = append(r.waiting, p.path)
	}
	return nil
}

// firstTime returns the time of a file's first packet. A file that has none, as
// the newest of a rotation may, sorts last.
func firstTime(path string) (int64, error) {
	var r Reader
	defer r.Close()
	err := r.open(path)
	for err == nil {
		if err = r.frames.Next(&r.frame); err == nil && r.frame.Link != frames.NoPacket {
			return r.frame.Time, nil
		}
	}
	if r.frames == nil && !unwritten(err) {
		return 0, err
	}
	return math.MaxInt64, nil // Read will meet any damage
}

// unwritten reports whether a file stops before the end of its header.
func unwritten(err error) bool { return errors.Is(err, ErrEmpty) || errors.Is(err, frames.ErrCut) }

func fileError(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

func (r *Reader) open(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return fileError(path, err)
	}
	if err := r.start(path, filepath.Base(path), f); err != nil {
		f.Close()
		return err
	}
	r.file = f
	return nil
}

func (r *Reader) start(label, name string, stream io.Reader) (err error) {
	r.label, r.name = label, name
	r.stats.Files = append(r.stats.Files, name)
	if r.frames, err = frames.NewReader(countingReader{stream, &r.bytesRead}); err != nil {
		return fileError(label, err)
	}
	return nil
}

type countingReader struct {
	io.Reader
	count *atomic.Int64
}

func (c countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count.Add(int64(n))
	return n, err
}

// Read overwrites d with the next datagram. It returns io.EOF at the end.
func (r *Reader) Read(d *Datagram) error {
	for r.err == nil {
		if r.frames == nil {
			r.err = r.nextFile()
		} else if err := r.frames.Next(&r.frame); err != nil {
			r.err = r.endFile(err)
		} else if r.dissector.Frame(&r.frame, d.inner()) {
			d.Frame, d.File = r.frames.Number, r.name
			return nil
		}
	}
	return r.err
}

func (r *Reader) nextFile() error {
	if len(r.waiting) == 0 {
		r.dissector.End()
		return io.EOF
	}
	path := r.waiting[0]
	r.waiting = r.waiting[1:]
	err := r.open(path)
	if unwritten(err) {
		r.stats.Cut = append(r.stats.Cut, r.name)
		return nil
	}
	return err
}

func (r *Reader) endFile(cause error) error {
	err := r.closeFile()
	if cause == frames.ErrCut {
		r.stats.Cut = append(r.stats.Cut, r.name)
	} else if cause != io.EOF {
		return fmt.Errorf("%s: %w", r.label, cause)
	}
	return err
}

func (r *Reader) closeFile() (err error) {
	if r.frames != nil {
		r.stats.Dropped += r.frames.Dropped
		r.frames.Close()
	}
	if r.file != nil {
		err = r.file.Close()
	}
	r.frames, r.file = nil, nil
	return err
}

// Stats describes everything read so far.
func (r *Reader) Stats() Stats {
	s := r.stats.with(r.dissector.Counts)
	s.BytesRead = r.bytesRead.Load()
	if r.frames != nil {
		s.Dropped += r.frames.Dropped
	}
	return s
}

// Close closes the file that is open.
func (r *Reader) Close() error {
	if r.err == nil {
		r.err = fs.ErrClosed
	}
	return r.closeFile()
}
