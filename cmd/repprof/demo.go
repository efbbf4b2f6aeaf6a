package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"repprof/capture"
	"repprof/decode/profile"
	"repprof/internal/units"
	"repprof/inventory"
	"repprof/replication"
	"repprof/report"
)

const (
	// demoDuration is enough for every scenario to raise its findings.
	demoDuration = 10 * time.Second
	// demoGrace lets the bots' goodbyes reach the server, so that the capture has them.
	demoGrace = 100 * time.Millisecond
	demoRows  = 10
)

func (a *app) demoCommand() *cobra.Command {
	var flags gameFlags
	var dir string
	var runLabels labels
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Try repprof on a small built-in game",
		Long: `Run the built-in reference game on this machine, with a server and bots, for ten seconds,
and profile its traffic. It needs no administrator rights, and writes capture.pcapng,
profile.json and report.html.`,
		Example: "  repprof demo\n  repprof demo --scenario plain-array --with-fix --out fixed",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			g, err := flags.game(cmd)
			if err != nil {
				return err
			}
			if g.Duration = flags.duration; g.Duration <= 0 {
				return errors.New("--duration must be above 0")
			}
			return a.demo(cmd, g, dir, runLabels)
		},
	}
	flags.add(cmd, "match")
	flags.addClients(cmd)
	runLabels.add(cmd)
	cmd.Flags().DurationVar(&flags.duration, "duration", demoDuration, "how long the bots play")
	cmd.Flags().StringVar(&dir, "out", "repprof-demo", "write the three files to this `folder`")
	_ = cmd.MarkFlagDirname("out") // it fails only for an unknown flag
	return cmd
}

func (a *app) demo(cmd *cobra.Command, g inventory.Game, dir string, runLabels labels) error {
	ctx := cmd.Context()
	if dir == "" || dir == standardStream {
		return errors.New("--out must name a folder")
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return fmt.Errorf("cannot make the folder for the demo: %w", err)
	}
	captured, saved, page := filepath.Join(dir, "capture.pcapng"), filepath.Join(dir, "profile.json"), filepath.Join(dir, "report.html")

	fmt.Fprintf(a.stderr, "Playing %s for %v: a server and %s over loopback UDP...\n", gameTitle(g), g.Duration, units.Plural(g.Clients, "bot"))
	var outcome *inventory.Outcome
	err := a.writeCapture(captured, func(w io.Writer) error {
		_, err := recordGame(ctx, w, captured, func(ctx context.Context, tap inventory.Tap) (err error) {
			outcome, err = playOnLoopback(ctx, g, tap)
			return err
		})
		return err
	})
	if err != nil {
		return err
	}

	// Ctrl-C only cuts the game short: what was played is still reported.
	p, err := a.loadProfile(context.WithoutCancel(ctx), &inputFlags{cmd: cmd, warmup: profile.DefaultWarmup, labels: runLabels}, []string{captured})
	if err != nil {
		return err
	}
	if err := a.writeOutput(saved, p.WriteJSON); err != nil {
		return err
	}
	if err := a.writeOutput(page, func(w io.Writer) error { return report.WriteHTML(w, p) }); err != nil {
		return err
	}
	if err := report.WriteText(a.stdout, p, report.TextOptions{Top: demoRows, Files: []string{captured}}); err != nil {
		return err
	}
	fmt.Fprintln(a.stdout)
	writeOutcome(a.stdout, g, outcome)
	fmt.Fprintf(a.stdout, "Wrote %s, %s and %s; open the last in a browser.\n", captured, saved, page)
	return nil
}

// playOnLoopback runs a server and its bots, with a relay between them that makes
// the scenario's network. The tap is at the server.
func playOnLoopback(ctx context.Context, g inventory.Game, tap inventory.Tap) (*inventory.Outcome, error) {
	const anyPort = "127.0.0.1:0"
	socket, err := replication.Listen(anyPort)
	if err != nil {
		return nil, err
	}
	socket.Tap = tap
	// The server and the relay outlast the bots, however those end.
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	relay, err := capture.NewRelay(background, capture.RelayOptions{
		Listen: anyPort, Upstream: socket.Addr().String(), Latency: g.Latency, Jitter: g.Jitter, Loss: g.Loss,
	})
	if err != nil {
		socket.Close()
		return nil, err
	}
	defer relay.Close()

	var served *inventory.Outcome
	var serveErr error
	var running sync.WaitGroup
	endless := g
	endless.Duration = 0
	running.Go(func() { served, serveErr = endless.Serve(background, socket) })
	running.Go(func() {
		for d := new(capture.Datagram); relay.Read(d) == nil; { // the tap has these already
		}
	})
	outcome, err := g.Play(ctx, relay.Addr())
	time.Sleep(g.Latency + g.Jitter + demoGrace)
	stop()
	running.Wait()
	if err := errors.Join(serveErr, err); err != nil {
		return nil, err
	}
	outcome.ServerRefusals = served.ServerRefusals
	for what, n := range served.Counts {
		outcome.Counts[what] += n
	}
	return outcome, nil
}
