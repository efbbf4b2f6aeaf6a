package frames

import (
	"errors"
	"io"
	"slices"
)

const (
	// windowSize is small enough to stay in a core's cache between the copy
	// from the kernel and the decoder's pass.
	windowSize = 128 << 10
	// slack follows every frame, so that a decoder may load whole words.
	slack = 16
)

// A window lends out a stream's bytes in place. Unlike a bufio.Reader, it grows
// to fit a record.
type window struct {
	src    io.Reader
	buf    []byte
	unread []byte
	filled int64 // bytes taken from src
	err    error
	stop   func() // frees the decompressor, if there is one
}

func newWindow(src io.Reader) window {
	return window{src: src, buf: make([]byte, windowSize, windowSize+slack)}
}

// peek returns the next n bytes as soon as they have arrived. It fails with
// io.EOF at a clean end, and with ErrCut if there are only some.
func (w *window) peek(n int) ([]byte, error) {
	if len(w.unread) >= n {
		return w.unread[:n], nil
	}
	return w.fill(n)
}

func (w *window) fill(n int) ([]byte, error) {
	if n > len(w.buf) {
		size := min(max(n, 2*len(w.buf)), MaxBlock)
		w.buf = make([]byte, size, size+slack)
	}
	have := copy(w.buf, w.unread)
	for have < n && w.err == nil {
		var got int
		got, w.err = w.src.Read(w.buf[have:])
		have += got
		w.filled += int64(got)
	}
	w.unread = w.buf[:have]
	switch {
	case have >= n:
		return w.unread[:n], nil
	case w.err == io.EOF && have > 0, errors.Is(w.err, io.ErrUnexpectedEOF):
		return nil, ErrCut
	}
	return nil, w.err
}

func (w *window) skip(n int) { w.unread = w.unread[n:] }

// offset is the position in the content, after decompression.
func (w *window) offset() int64 { return w.filled - int64(len(w.unread)) }

// rewind makes offset report an earlier place. Nothing can be read afterwards.
func (w *window) rewind(offset int64) { w.filled, w.unread, w.err = offset, nil, io.EOF }

// maxZeros bounds the search through a file's zeroed tail.
const maxZeros = 256 << 20

func (w *window) onlyZerosLeft() bool {
	for start := w.offset(); w.offset()-start < maxZeros; {
		if slices.ContainsFunc(w.unread, func(b byte) bool { return b != 0 }) {
			return false
		}
		w.unread = nil
		if _, err := w.fill(1); err != nil {
			return err == io.EOF || err == ErrCut
		}
	}
	return false
}

func (w *window) compressed() bool { return w.stop != nil }

func (w *window) close() {
	if w.stop != nil {
		w.stop()
	}
}
