package frames

import (
	"io"
	"sync"
)

// aheadChunks is how many chunks of windowSize may wait for the reader.
const aheadChunks = 8

// A readAhead runs a decompressor on another core. Unlike an io.Pipe, it lets
// both sides work at once.
type readAhead struct {
	full, free chan []byte
	done       chan struct{}
	stop       func()
	chunk      []byte
	taken      int   // of chunk
	err        error // valid once full is closed
}

func newReadAhead(produce func(io.Writer) error) *readAhead {
	a := &readAhead{
		full: make(chan []byte, aheadChunks), free: make(chan []byte, aheadChunks),
		done: make(chan struct{}),
	}
	a.stop = sync.OnceFunc(func() { close(a.done) })
	for range aheadChunks {
		a.free <- nil
	}
	go func() {
		defer close(a.full)
		if a.err = produce(a); a.err == nil {
			a.err = io.EOF
		}
	}()
	return a
}

func (a *readAhead) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		select {
		case chunk := <-a.free:
			n := min(len(rest), windowSize)
			a.full <- append(chunk[:0], rest[:n]...)
			rest = rest[n:]
		case <-a.done:
			return 0, io.ErrClosedPipe
		}
	}
	return len(p), nil
}

func (a *readAhead) Read(p []byte) (int, error) {
	if a.chunk == nil {
		var open bool
		if a.chunk, open = <-a.full; !open {
			return 0, a.err
		}
	}
	n := copy(p, a.chunk[a.taken:])
	if a.taken += n; a.taken == len(a.chunk) {
		a.free <- a.chunk
		a.chunk, a.taken = nil, 0
	}
	return n, nil
}
