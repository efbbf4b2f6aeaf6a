package capture

import (
	"errors"
	"io"
	"io/fs"

	"repprof/capture/internal/dissect"
	"repprof/capture/internal/frames"
	"repprof/capture/internal/merge"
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
	files     *merge.Files
	dissector dissect.Dissector
	err       error
}

// Open opens capture files as one capture, merged by time. They may follow one
// another, as those of a rotation do, or overlap. Each is open only while it is read.
func Open(paths ...string) (*Reader, error) {
	if len(paths) == 0 {
		return nil, errors.New("no capture file was given")
	}
	files, err := merge.Open(paths)
	if err != nil {
		return nil, err
	}
	return &Reader{files: files}, nil
}

// NewReader reads a capture from a stream, and yields each datagram as soon as it
// has arrived. It waits for the file header. Close leaves the stream open.
func NewReader(name string, stream io.Reader) (*Reader, error) {
	files, err := merge.Stream(name, stream)
	if err != nil {
		return nil, err
	}
	return &Reader{files: files}, nil
}

// MergeAppended looks for captures that were appended to one another in one file, as
// by mergecap -a. If there are any, it reports true, and the Reader starts again from
// the beginning with those merged by time.
//
// It costs a pass over the files, except after the last Read of files whose time never
// went back. So it is fastest to read first, and to read again in the rare case.
func (r *Reader) MergeAppended() bool {
	if r.err == fs.ErrClosed {
		return false
	}
	files := r.files.SplitAppended()
	if files == nil {
		return false
	}
	r.files.Close()
	*r = Reader{files: files}
	return true
}

// Read overwrites d with the next datagram. It returns io.EOF at the end.
func (r *Reader) Read(d *Datagram) error {
	for r.err == nil {
		var at *merge.Cursor
		at, r.err = r.files.Next()
		if r.err == io.EOF {
			r.dissector.End()
		}
		if r.err == nil && r.dissector.Frame(&at.Frame, d.inner()) {
			d.Frame, d.File = at.Number(), at.Name
			return nil
		}
	}
	return r.err
}

// Stats describes everything read so far.
func (r *Reader) Stats() Stats {
	f := r.files
	return Stats{Files: f.Names, Cut: f.Cut, Dropped: f.Dropped(), BytesRead: f.BytesRead(), BytesTotal: f.BytesTotal}.with(r.dissector.Counts)
}

// Close closes the files that are open.
func (r *Reader) Close() error {
	if r.err == nil {
		r.err = fs.ErrClosed
	}
	return r.files.Close()
}
