package capture

import (
	"context"
	"errors"
	"fmt"
	"math"
)

// InterfaceOptions say what OpenInterface captures.
type InterfaceOptions struct {
	// Name is the system's name for the interface, "lo" for loopback on any
	// system, or "any" for all of them.
	Name string
	// Port keeps only the datagrams from or to it. With 0, all UDP is kept.
	Port int
	// Program is the name or path of dumpcap or tcpdump. If it is empty, Linux
	// captures without one, and other systems use the first that is installed.
	Program string
}

// OpenInterface captures the UDP traffic of a network interface. The capture is
// running when it returns. When ctx is done, Read yields what was captured until
// then, and ends with io.EOF.
func OpenInterface(ctx context.Context, opts InterfaceOptions) (Source, error) {
	switch {
	case opts.Name == "":
		return nil, errors.New("no interface was named")
	case opts.Port < 0 || opts.Port > math.MaxUint16:
		return nil, fmt.Errorf("port %d is not between 1 and %d", opts.Port, math.MaxUint16)
	case opts.Program != "":
		return startProgram(ctx, opts)
	}
	return openNative(ctx, opts)
}
