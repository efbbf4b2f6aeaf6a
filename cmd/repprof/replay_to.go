package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"repprof/capture"
	"repprof/cmd/repprof/internal/playback"
	"repprof/internal/hostport"
	"repprof/internal/safetext"
	"repprof/internal/units"
)

func (a *app) replayTo(cmd *cobra.Command, flags *watchFlags, files []string, to, write string, speed float64) error {
	for _, name := range []string{"http", "json", "html", "top", "from", "until", "label", "save", "every"} {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s does not go with --to; add --write, and analyze that capture", name)
		}
	}
	server, err := hostport.Peer(to)
	if err != nil {
		return fmt.Errorf("--to: %w", err)
	}
	if err := keepInputs(slices.Concat(files, flags.schemas), write); err != nil {
		return err
	}
	recording, err := a.loadRecording(cmd.Context(), flags, files)
	if err != nil {
		return err
	}
	var result playback.Result
	play := func(ctx context.Context, server netip.AddrPort) (err error) {
		result, err = recording.Play(ctx, server, speed)
		return err
	}
	out := a.stdout
	if write == standardStream {
		out = a.stderr
	}
	if err := a.recorded(cmd.Context(), server, write, play); err != nil {
		return err
	}
	return tellPlayed(out, result, server)
}

func (a *app) loadRecording(ctx context.Context, flags *watchFlags, files []string) (*playback.Recording, error) {
	opts, err := flags.options()
	if err != nil {
		return nil, err
	}
	in, err := a.openCapture(files)
	if err != nil {
		return nil, err
	}
	defer in.close()
	return playback.Load(ctx, in.source, opts.Decode)
}

// recorded calls play with the server's address, or with that of a relay in front
// of it if there is a capture to write.
func (a *app) recorded(ctx context.Context, server netip.AddrPort, write string, play func(context.Context, netip.AddrPort) error) error {
	if write == "" {
		return play(ctx, server)
	}
	// After Ctrl-C the clients still say goodbye.
	s, _, err := a.startSession(context.WithoutCancel(ctx), &sourceFlags{listen: ":0", upstream: server.String(), write: write}, 0)
	if err != nil {
		return err
	}
	defer s.Source.Close()
	ctx, stopPlaying := context.WithCancel(ctx)
	defer stopPlaying()
	captured := s.Start(stopPlaying)
	relay := s.Source.(*capture.Relay).Addr()
	if err = play(ctx, relay); err != nil { // the relay's address would mean nothing to the user
		err = errors.New(strings.ReplaceAll(err.Error(), relay.String(), server.String()))
	}
	s.Stop()
	if err := errors.Join(<-captured, err); err != nil {
		return err
	}
	tellCaptured(a.stderr, s.Stats(), write)
	return nil
}

// tellPlayed fails if a client was cut off, since the play was then not the same.
func tellPlayed(w io.Writer, r playback.Result, server netip.AddrPort) error {
	fmt.Fprintf(w, "%d of %s played on %v\n", r.Joined, units.Plural(r.Clients, "client"), server)
	fmt.Fprintf(w, "%s reissued, %s could not be mapped\n", units.Plural(r.Calls, "call"), units.Count(r.Unmapped))
	for _, subject := range slices.Sorted(maps.Keys(r.UnmappedBy)) {
		fmt.Fprintf(w, "%10s  %s\n", units.Count(r.UnmappedBy[subject]), safetext.Line(subject))
	}
	if r.Refused > 0 {
		fmt.Fprintf(w, "%s refused by the clients' own limits\n", units.Plural(r.Refused, "call"))
	}
	if r.Unplayed > 0 {
		fmt.Fprintf(w, "%s still to come at the end\n", units.Plural(r.Unplayed, "call"))
	}
	if len(r.Failures) == 0 {
		return nil
	}
	message := units.Plural(len(r.Failures), "client") + " did not play to the end:"
	for _, failure := range r.Failures {
		message += "\n  " + safetext.Line(failure)
	}
	return errors.New(message)
}
