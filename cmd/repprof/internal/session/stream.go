package session

import (
	"context"
	"io"
	"time"

	"repprof/capture"
)

// streamLinger lets the writer of a stream, which the same Ctrl-C has reached,
// hand over what it holds.
const streamLinger = 250 * time.Millisecond

type stream struct {
	*capture.Reader
	ctx     context.Context
	pipe    *io.PipeReader
	stopped bool // it did not end by itself
}

// OpenStream reads a capture as it arrives, until it ends or ctx is done.
func OpenStream(ctx context.Context, name string, in io.Reader) (capture.Source, error) {
	// A read of standard input cannot be interrupted, but that of a pipe can.
	pipe, feed := io.Pipe()
	go func() {
		_, err := io.CopyBuffer(feed, struct{ io.Reader }{in}, make([]byte, 128<<10))
		feed.CloseWithError(err)
	}()
	context.AfterFunc(ctx, func() { time.AfterFunc(streamLinger, func() { feed.Close() }) })
	r, err := capture.NewReader(name, pipe)
	if err != nil {
		pipe.Close()
		return nil, err
	}
	return &stream{Reader: r, ctx: ctx, pipe: pipe}, nil
}

func (s *stream) Read(d *capture.Datagram) error {
	err := s.Reader.Read(d)
	if err == io.EOF {
		s.stopped = s.ctx.Err() != nil
	}
	return err
}

func (s *stream) Stats() capture.Stats {
	stats := s.Reader.Stats()
	if s.stopped {
		stats.Cut = nil // that was our doing
	}
	return stats
}

func (s *stream) Close() error {
	s.pipe.Close()
	return s.Reader.Close()
}
