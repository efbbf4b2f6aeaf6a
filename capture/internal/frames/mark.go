package frames

import (
	"io"
	"slices"
)

// A Mark is a place between two frames, from which a file can be read again.
type Mark struct {
	offset     int64
	compressed bool
	reader     Reader // without its window
}

// Mark returns the place after the last frame read.
func (r *Reader) Mark() *Mark {
	return &Mark{r.in.offset(), r.in.compressed(), Reader{order: r.order, pcap: r.pcap, pcapng: r.pcapng.clone(), Number: r.Number}}
}

// Compressed reports whether the file must be decompressed up to the mark to get there.
func (m *Mark) Compressed() bool { return m.compressed }

// Resume reads on from the mark. src is the file that it was made in, newly opened.
// The Reader's Dropped counts from there.
func (m *Mark) Resume(src io.ReadSeeker) (*Reader, error) {
	r := m.reader
	r.in, r.pcapng = newWindow(src), m.reader.pcapng.clone()
	var err error
	if m.compressed {
		err = r.in.discard(m.offset)
	} else {
		r.in.filled, err = src.Seek(m.offset, io.SeekStart)
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return &r, nil
}

func (s *section) clone() *section {
	if s == nil {
		return nil
	}
	return &section{slices.Clone(s.interfaces), s.lastTime}
}

// discard starts a compressed stream, and skips that many bytes of its content.
func (w *window) discard(n int64) error {
	_, err := w.decompress()
	for err == nil && w.filled < n {
		w.unread = nil
		_, err = w.fill(1)
	}
	if err == nil {
		w.skip(int(n - w.offset()))
	}
	return err
}
