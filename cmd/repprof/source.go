package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"repprof/capture"
	"repprof/cmd/repprof/internal/session"
	"repprof/decode"
	"repprof/internal/safetext"
	"repprof/internal/units"
)

const sourceHelp = `SOURCE is one of:
  --interface NAME [--port N]        a network interface: lo if the server is on this machine, or any for all.
                                     Needs Wireshark on Windows, and usually sudo elsewhere
  --listen ADDR --upstream ADDR      a relay: the clients connect to --listen, and repprof passes their packets
                                     on to the server at --upstream. Needs no driver or administrator rights
  -                                  a capture that is piped to standard input`

// sourceFlags say where live traffic comes from, and where it is written.
type sourceFlags struct {
	device, program  string
	listen, upstream string
	network          networkFlags
	write            string
	duration         time.Duration
}

func (f *sourceFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.device, "interface", "", "capture on the network interface of this `name`; lo is loopback, and any is all of them")
	flags.StringVar(&f.program, "via", "", "capture on the interface through this `program`: dumpcap, tcpdump or a path to one")
	flags.StringVar(&f.listen, "listen", "", "relay from this `address`, to which the clients connect")
	flags.StringVar(&f.upstream, "upstream", "", "relay to the server at this `address`")
	flags.StringVar(&f.write, "write", "", "write the capture to this `file`: .pcap or .pcapng, with .gz, .zst or .lz4 to compress it")
	flags.DurationVar(&f.duration, "duration", 0, "stop after this long, such as 30s")
	f.network.add(cmd)
}

// check takes the arguments that are not flags, and the port to keep.
func (f *sourceFlags) check(args []string, port int) error {
	relay, sources := f.listen != "" || f.upstream != "", len(args)
	for _, given := range []bool{relay, f.device != ""} {
		if given {
			sources++
		}
	}
	switch {
	case len(args) > 0 && args[0] != standardStream:
		return fmt.Errorf("%q is not a source. To play a file, use repprof replay\n%s", args[0], sourceHelp)
	case sources != 1:
		return errors.New("give exactly one source\n" + sourceHelp)
	case relay && (f.listen == "" || f.upstream == ""):
		return errors.New("the relay needs both --listen and --upstream")
	case !relay && f.network != networkFlags{}:
		return errors.New("only the relay (--listen and --upstream) can add latency, jitter or loss")
	case f.program != "" && f.device == "":
		return errors.New("--via needs --interface")
	case f.duration < 0:
		return errors.New("--duration cannot be negative")
	case port < 0 || port > math.MaxUint16:
		return fmt.Errorf("--port must be from 1 to %d", math.MaxUint16)
	}
	return f.network.check()
}

func (f *sourceFlags) isStream() bool { return f.device == "" && f.listen == "" }

// openSource returns a running source, and a few words that describe it.
func (a *app) openSource(ctx context.Context, f *sourceFlags, port int) (capture.Source, string, error) {
	switch {
	case f.device != "":
		source, err := capture.OpenInterface(ctx, capture.InterfaceOptions{Name: f.device, Port: port, Program: f.program})
		if port != 0 {
			return source, fmt.Sprintf("%s, UDP port %d", f.device, port), err
		}
		return source, f.device + ", all UDP", err
	case f.listen != "":
		relay, err := capture.NewRelay(ctx, capture.RelayOptions{Listen: f.listen, Upstream: f.upstream,
			Latency: f.network.latency, Jitter: f.network.jitter, Loss: f.network.loss})
		if err != nil {
			return nil, "", err
		}
		return relay, fmt.Sprintf("relay %v to %s", relay.Addr(), f.upstream), nil
	case isTerminal(a.stdin):
		return nil, "", errors.New("standard input is a terminal; pipe a capture in, as from: ssh HOST tcpdump -U -w - udp")
	}
	const name = "standard input"
	source, err := session.OpenStream(ctx, name, a.stdin)
	if errors.Is(err, capture.ErrEmpty) {
		err = errors.New("nothing came on standard input; tcpdump needs -U -w - to write a capture there")
	}
	return source, name, err
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// startSession opens the source, and then the file, so that a source that fails
// leaves an older capture as it was. The caller closes the source.
func (a *app) startSession(ctx context.Context, f *sourceFlags, port int) (*session.Session, string, error) {
	if err := a.checkCaptureFile(f.write); err != nil {
		return nil, "", err
	}
	ctx, stop := context.WithCancel(ctx)
	opened := func() bool { return true }
	if f.isStream() { // its header may never come
		opened = stopAfter(f.duration, stop)
	}
	source, about, err := a.openSource(ctx, f, port)
	opened()
	if err != nil {
		stop()
		return nil, "", err
	}
	s := &session.Session{Source: source, Stop: stop, FileName: filepath.Base(f.write)}
	if s.File, err = a.createCapture(f.write); err != nil {
		stop()
		source.Close()
		return nil, "", err
	}
	return s, about, nil
}

func (a *app) checkCaptureFile(path string) error {
	if path == standardStream && isTerminal(a.stdout) {
		return errors.New("standard output is a terminal, which is no place for a capture")
	}
	return a.keepStandardInput(path)
}

// createCapture returns nil for a capture that was not asked for. Unlike other
// outputs, a capture is written in place, so that it survives the process.
func (a *app) createCapture(path string) (*capture.Writer, error) {
	switch path {
	case "":
		return nil, nil
	case standardStream:
		return capture.NewWriter(a.stdout, "standard output"), nil
	}
	return capture.Create(path)
}

// explainNoGame adds what was listened on and seen to the decoder's error, which says
// more only if there were datagrams to judge.
func (f *sourceFlags) explainNoGame(err error, about string, lasted time.Duration, stats capture.Stats, port int) error {
	listened := fmt.Sprintf("Listened to %s for %s, and saw %s.", about, units.Duration(lasted.Round(100*time.Millisecond)), session.Seen(stats))
	if stats.Datagrams > 0 {
		return fmt.Errorf("%w\n%s", err, listened)
	}
	advice := "Check the interface and the filter of the program that writes the stream"
	switch {
	case f.listen != "":
		advice = "The clients must connect to the relay's address, and not to the server's"
	case f.device != "" && port != 0:
		advice = "Check the interface: a game on this machine uses lo. Without --port, every port is looked at"
	case f.device != "":
		advice = "Check the interface: a game on this machine uses lo, and --interface any listens on all of them"
	}
	return fmt.Errorf("%w\n%s\n%s", decode.ErrNoGame, listened, advice)
}

// tellCaptured says what a session took, and all that it could not.
func tellCaptured(w io.Writer, stats capture.Stats, path string) {
	line := fmt.Sprintf("Captured %s, %s dropped", units.Plural(stats.Datagrams, "packet"), units.Count(stats.Dropped))
	if path != "" && path != standardStream {
		line += ", in " + safetext.Line(path)
	}
	fmt.Fprintln(w, line)
	for _, kind := range slices.Sorted(maps.Keys(stats.Other)) {
		fmt.Fprintf(w, "Left aside: %s %s\n", units.Count(stats.Other[kind]), kind)
	}
	if stats.Dropped > 0 {
		fmt.Fprintln(w, "warning: the capture has gaps. Narrow it with --port, write to a faster disk, or leave out .gz.")
	}
	if stats.Oversized > 0 {
		fmt.Fprintf(w, "warning: %s above 1,500 bytes. UDP offload may have joined several; turn off GSO and GRO, or use the relay.\n",
			units.Plural(stats.Oversized, "packet"))
	}
	if len(stats.Cut) > 0 {
		fmt.Fprintln(w, "warning: the stream ended inside a packet.")
	}
}
