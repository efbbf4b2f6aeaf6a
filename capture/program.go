package capture

import (
	"cmp"
	"context"
	"errors"
	"io"

	"repprof/capture/internal/program"
)

// A programSource reads the capture that dumpcap or tcpdump writes to a pipe.
type programSource struct {
	opts    InterfaceOptions
	process *program.Process
	reader  *Reader // nil until the first Read: a program may hold back its header
}

func startProgram(ctx context.Context, opts InterfaceOptions) (Source, error) {
	process, err := program.Start(ctx, program.Options(opts))
	if err != nil {
		return nil, err
	}
	return &programSource{opts: opts, process: process}, nil
}

func (s *programSource) Read(d *Datagram) error {
	err := s.next(d)
	if err == io.EOF || errors.Is(err, ErrEmpty) {
		return cmp.Or(s.process.Wait(), io.EOF)
	}
	return err
}

func (s *programSource) next(d *Datagram) error {
	if s.reader == nil {
		reader, err := NewReader(s.opts.Name, s.process)
		if err != nil {
			return err
		}
		s.reader, reader.dissector.Port = reader, uint16(s.opts.Port)
	}
	return s.reader.Read(d)
}

func (s *programSource) Stats() Stats {
	stats := Stats{Files: []string{s.opts.Name}}
	if s.reader != nil {
		stats = s.reader.Stats()
	}
	// dumpcap tells of the same drops in the stream and in its messages.
	stats.Dropped = max(stats.Dropped, s.process.Dropped())
	return stats
}

func (s *programSource) Close() error {
	s.process.Close()
	if s.reader != nil {
		return s.reader.Close()
	}
	return nil
}
