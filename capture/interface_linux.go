package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"strings"

	"repprof/capture/internal/dissect"
	"repprof/capture/internal/frames"
	"repprof/capture/internal/program"
	"repprof/capture/internal/ring"
)

// A ringSource is the Source for a Linux interface.
type ringSource struct {
	dissector dissect.Dissector
	alone     bool // it is not "any"
	name      string
	ring      *ring.Ring
	frame     ring.Frame
}

func openNative(ctx context.Context, opts InterfaceOptions) (Source, error) {
	index, err := interfaceIndex(opts.Name)
	if err != nil {
		return nil, err
	}
	r, err := ring.Open(ctx, index, uint16(opts.Port))
	if errors.Is(err, fs.ErrPermission) {
		// Wireshark's installer often gives dumpcap the right that we lack.
		opts.Program = program.Dumpcap
		if source, err := startProgram(ctx, opts); err == nil {
			return source, nil
		}
		return nil, program.NoRight(opts.Name, "linux", "")
	} else if err != nil {
		return nil, fmt.Errorf("cannot capture on %s: %w\n%s", opts.Name, err, program.RelayAdvice)
	}
	return &ringSource{dissector: dissect.Dissector{Port: uint16(opts.Port)}, alone: index != 0, name: opts.Name, ring: r}, nil
}

// interfaceIndex returns 0 for all interfaces.
func interfaceIndex(name string) (int, error) {
	if name == program.AnyInterface {
		return 0, nil
	}
	all, err := net.Interfaces()
	if err != nil {
		return 0, fmt.Errorf("cannot list the interfaces: %w", err)
	}
	names := []string{program.AnyInterface}
	for _, device := range all {
		if device.Name != name {
			names = append(names, device.Name)
		} else if device.Flags&net.FlagUp == 0 {
			return 0, fmt.Errorf("cannot capture on %s: the interface is down", name)
		} else {
			return device.Index, nil
		}
	}
	return 0, fmt.Errorf("there is no interface %q; choose one of: %s", name, strings.Join(names, ", "))
}

func (s *ringSource) Read(d *Datagram) error {
	for f := &s.frame; ; {
		if err := s.ring.Next(f); err == io.EOF {
			return err
		} else if err != nil {
			return fmt.Errorf("cannot capture on %s: %w", s.name, err)
		}
		frame := frames.Frame{Data: f.Data, Length: f.Length, Time: f.Time, Interface: f.Interface, Alone: s.alone}
		if s.dissector.Cooked(&frame, f.Protocol, f.Way, d.inner()) {
			d.Frame, d.File = s.dissector.Counts.Frames, s.name
			return nil
		}
	}
}

func (s *ringSource) Stats() Stats {
	return Stats{Files: []string{s.name}, Dropped: s.ring.Dropped()}.with(s.dissector.Counts)
}

func (s *ringSource) Close() error { return s.ring.Close() }
