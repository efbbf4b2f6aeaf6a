package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"repprof/capture"
	"repprof/internal/hostport"
	"repprof/internal/units"
	"repprof/inventory"
	"repprof/replication"
)

const (
	defaultScenario   = "inventory"
	defaultGameServer = "127.0.0.1:7777"
)

func (a *app) scenariosCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "scenarios",
		Short:   "List the mistakes that the reference game can play, and their fixes",
		Example: "  repprof reference scenarios",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return buffered(a.stdout, writeScenarios)
		},
	}
}

func writeScenarios(w io.Writer) error {
	for _, s := range inventory.Scenarios() {
		g, err := inventory.New(s.Name)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "%s\n  mistake   %s\n", s.Name, s.Mistake)
		if s.Cure != "" {
			fmt.Fprintf(w, "  fix       %s\n  findings  %s\n", s.Cure, strings.Join(s.Findings, ", "))
		}
		fmt.Fprintf(w, "  defaults  --clients %d --duration %v --latency %v --jitter %v --loss %v%%\n\n",
			g.Clients, g.Duration, g.Latency, g.Jitter, (*percentage)(&g.Loss))
	}
	_, err := fmt.Fprintln(w, "Try one: repprof demo --scenario plain-array, and then again with --with-fix")
	return err
}

func (a *app) serveCommand() *cobra.Command {
	var flags gameFlags
	var listen string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the reference game's server",
		Long: "Run the reference game's server on a UDP socket. An address without a host is on loopback;\n" +
			"0.0.0.0:7777 lets other machines in. At the end it prints what it refused to send.",
		Example: "  repprof reference serve --listen 127.0.0.1:7777 --scenario match --duration 5s",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			g, err := flags.game(cmd)
			if err != nil {
				return err
			}
			g.Duration = flags.duration
			socket, err := replication.Listen(listen)
			if err != nil {
				return err
			}
			fmt.Fprintf(a.stdout, "Serving %s on %v\n", gameTitle(g), socket.Addr())
			outcome, err := g.Serve(cmd.Context(), socket)
			if err != nil {
				return err
			}
			fmt.Fprintf(a.stdout, "%s joined\n", units.Plural(outcome.Joined, "client"))
			writeOutcome(a.stdout, g, outcome)
			return nil
		},
	}
	cmd.Flags().StringVar(&listen, "listen", defaultGameServer, "the address to listen on; port 0 takes a free one")
	flags.add(cmd, defaultScenario)
	flags.addDuration(cmd, "stop after this long (default: at Ctrl-C)")
	return cmd
}

func (a *app) botsCommand() *cobra.Command {
	var flags gameFlags
	var server string
	cmd := &cobra.Command{
		Use:   "bots",
		Short: "Have bots play on a running reference server",
		Long: "Have bots play on a running reference server, each from a UDP socket of its own. Without\n" +
			"--scenario they play whatever the server does. At the end they print what they refused to send.",
		Example: "  repprof reference serve --listen 127.0.0.1:7777 --duration 5s &\n" +
			"  repprof reference bots --server 127.0.0.1:7777 --clients 4 --duration 3s",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.playBots(cmd, &flags, server) },
	}
	cmd.Flags().StringVar(&server, "server", defaultGameServer, "the server's address")
	flags.add(cmd, defaultScenario)
	flags.addClients(cmd)
	flags.addDuration(cmd, "leave after this long, or with 0 at Ctrl-C (default: the scenario's)")
	return cmd
}

func (a *app) playBots(cmd *cobra.Command, flags *gameFlags, server string) error {
	g, err := flags.game(cmd)
	if err != nil {
		return err
	}
	addr, err := hostport.Peer(server)
	if err != nil {
		return fmt.Errorf("--server: %w", err)
	}
	outcome, err := g.Follow(cmd.Context(), addr, func(scenario string, withFix bool) (_ inventory.Game, err error) {
		given := cmd.Flags().Changed
		if given("scenario") && g.Scenario != scenario || given("with-fix") && g.WithFix != withFix {
			return g, errors.New("give the bots the same --scenario and --with-fix, or neither")
		}
		flags.scenario, flags.withFix = scenario, withFix
		g, err = flags.game(cmd)
		return g, err
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(a.stdout, "%d of %s played %s on %v\n", outcome.Joined, units.Plural(g.Clients, "bot"), gameTitle(g), addr)
	writeOutcome(a.stdout, g, outcome)
	return nil
}

func (a *app) simulateCommand() *cobra.Command {
	var flags gameFlags
	var path string
	cmd := &cobra.Command{
		Use:   "simulate --write FILE",
		Short: "Write a capture of the reference game, faster than real time",
		Long: `Play the reference game on a simulated network, faster than real time, and write what the
server sent and received as a capture. The same flags always give the same file.`,
		Example: "  repprof reference simulate --scenario plain-array --write plain-array.pcapng\n" +
			"  repprof reference simulate --scenario match --clients 20 --duration 10s --loss 2% --write match.pcap.zst",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			g, err := flags.game(cmd)
			if err != nil {
				return err
			}
			return a.simulate(cmd.Context(), g, path)
		},
	}
	cmd.Flags().StringVar(&path, "write", "", "the capture to write: .pcap or .pcapng, then .gz or .zst to compress it; - is standard output")
	flags.add(cmd, defaultScenario)
	flags.addClients(cmd)
	flags.addDuration(cmd, "how long the game lasts (default: the scenario's)")
	flags.network.add(cmd)
	return cmd
}

func (a *app) simulate(ctx context.Context, g inventory.Game, path string) error {
	if path == "" {
		return errors.New("give --write FILE, such as --write game.pcapng")
	}
	var outcome *inventory.Outcome
	var packets int
	err := a.writeCapture(path, func(w io.Writer) (err error) {
		packets, err = recordGame(ctx, w, path, func(ctx context.Context, tap inventory.Tap) (err error) {
			outcome, err = g.Simulate(ctx, tap)
			return err
		})
		return err
	})
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("interrupted before %s was complete", path)
	} else if err != nil {
		return err
	}
	view := a.stdout
	if path == standardStream {
		view, path = a.stderr, "standard output"
	}
	fmt.Fprintf(view, "Wrote %s to %s: %s for %v, %d of %s joined\n",
		units.Plural(packets, "packet"), path, gameTitle(g), g.Duration, outcome.Joined, units.Plural(g.Clients, "client"))
	writeOutcome(view, g, outcome)
	return nil
}

// recordGame writes what a game's tap sees as a capture, in the format that name
// asks for. A failure to write ends the game.
func recordGame(ctx context.Context, w io.Writer, name string, play func(context.Context, inventory.Tap) error) (packets int, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	file := capture.NewWriter(w, name)
	err = play(ctx, func(at time.Time, src, dst netip.AddrPort, payload []byte) {
		packets++
		if file.Write(&capture.Datagram{Time: at, Src: src, Dst: dst, Payload: payload}) != nil {
			stop()
		}
	})
	if failed := file.Close(); failed != nil {
		return 0, failed
	}
	return packets, err
}
