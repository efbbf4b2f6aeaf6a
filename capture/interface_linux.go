package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"strings"

	"repprof/capture/internal/ring"
)

// A ringSource is the Source for a Linux interface.
type ringSource struct {
	dissector
	name  string
	ring  *ring.Ring
	frame ring.Frame
}

func openNative(ctx context.Context, opts InterfaceOptions) (Source, error) {
	index, err := interfaceIndex(opts.Name)
	if err != nil {
		return nil, err
	}
	r, err := ring.Open(ctx, index, uint16(opts.Port))
	if errors.Is(err, fs.ErrPermission) {
		// Wireshark's installer often gives dumpcap the right that we lack.
		opts.Program = dumpcap
		if source, err := startProgram(ctx, opts); err == nil {
			return source, nil
		}
		return nil, noRight(opts.Name, "linux", "")
	} else if err != nil {
		return nil, fmt.Errorf("cannot capture on %s: %w\n%s", opts.Name, err, relayAdvice)
	}
	s := &ringSource{name: opts.Name, ring: r}
	s.port, s.alone, s.stats.Files = uint16(opts.Port), index != 0, []string{opts.Name}
	return s, nil
}

// interfaceIndex returns 0 for all interfaces.
func interfaceIndex(name string) (int, error) {
	if name == anyInterface {
		return 0, nil
	}
	all, err := net.Interfaces()
	if err != nil {
		return 0, fmt.Errorf("cannot list the interfaces: %w", err)
	}
	names := []string{anyInterface}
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
		var from vantage
		if !s.alone {
			from = vantage{index: f.Interface, way: f.Way + 1}
		}
		s.begin(f.Time, f.Length-len(f.Data), from)
		if s.finish(s.etherType(f.Protocol, f.Data), d) {
			d.Frame, d.File = s.stats.Frames, s.name
			return nil
		}
	}
}

func (s *ringSource) Stats() Stats {
	stats := s.stats.clone()
	stats.Dropped = s.ring.Dropped()
	return stats
}

func (s *ringSource) Close() error { return s.ring.Close() }
