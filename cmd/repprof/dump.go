package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"repprof/cmd/repprof/internal/dump"
	"repprof/internal/safetext"
)

func (a *app) dumpCommand() *cobra.Command {
	var in inputFlags
	var filter dump.Filter
	var unacked bool
	var channel uint32
	var jsonPath string
	cmd := &cobra.Command{
		Use:   "dump FILE...",
		Short: "Show the contents of packets, with their values",
		Long: `Show the contents of packets, down to each member's size and value.

--packet shows one packet. --actor and --channel follow an actor from its spawn,
through its properties and RPCs, to its close. --class and --field give the history
of a property or an RPC; both ignore case, and take * as a wildcard.

A packet that the receiver did not get is marked as lost.

This is the only command that shows values, which may include players' names.`,
		Example: `  repprof dump repprof-demo/capture.pcapng --packet 200
  repprof dump repprof-demo/capture.pcapng --connection c1 --field Inventory
  repprof dump repprof-demo/capture.pcapng --connection c1 --actor PlayerState
  repprof dump repprof-demo/capture.pcapng --unacked`,
		Args: needFiles,
		RunE: func(cmd *cobra.Command, files []string) error {
			if cmd.Flags().Changed("channel") {
				filter.Channel = &channel
			}
			switch {
			case cmd.Flags().Changed("packet") && filter.Packet < 1:
				return errors.New("--packet is Wireshark's frame number, which counts from 1")
			case unacked && filter != dump.Filter{}:
				return errors.New("--unacked shows a whole buffer, so it cannot go with --packet, --actor, --channel, --class or --field")
			}
			if err := keepInputs(slices.Concat(files, in.schemas), jsonPath); err != nil {
				return err
			}
			out := cmp.Or(jsonPath, standardStream)
			if !unacked {
				return a.dumpPackets(cmd.Context(), &in, files, out, dump.Options{Filter: filter, JSON: jsonPath != ""})
			}
			p, err := a.loadProfile(cmd.Context(), &in, files)
			if err != nil {
				return err
			}
			return a.writeOutput(out, func(w io.Writer) error { return dump.Unacked(w, p, jsonPath != "") })
		},
	}
	in.add(cmd)
	cmd.Flags().Int64Var(&filter.Packet, "packet", 0, "only the packet with this frame `number`, as in Wireshark")
	cmd.Flags().StringVar(&filter.Actor, "actor", "", "only the bunches of actors of this `class`, or of the actor with this name or GUID")
	cmd.Flags().Uint32Var(&channel, "channel", 0, "only the bunches of the channel with this `number`")
	cmd.Flags().StringVar(&filter.Class, "class", "", "only the fields of this `class`")
	cmd.Flags().StringVar(&filter.Field, "field", "", "only the property, fast array or RPC of this `name`")
	cmd.Flags().BoolVar(&unacked, "unacked", false, "show what was in the reliable buffer at its peak")
	cmd.Flags().StringVar(&jsonPath, "json", "", "write JSON to this `file` instead")
	return cmd
}

func (a *app) dumpPackets(ctx context.Context, f *inputFlags, files []string, out string, show dump.Options) error {
	opts, err := f.options()
	if err != nil {
		return err
	}
	in, err := a.openPackets(files)
	if err != nil {
		return err
	}
	defer in.close()
	show.From, show.Until, show.Identify, show.ManyFiles = opts.From, opts.Until, opts.Identify, in.count > 1
	enough := errors.New("the rest is not needed")
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	return a.writeOutput(out, func(w io.Writer) error {
		d := dump.New(w, show, func() { stop(enough) })
		warnings, err := in.decode(ctx, opts.Decode, d)
		if err != nil && !errors.Is(err, enough) {
			return err
		}
		for _, warning := range warnings {
			fmt.Fprintf(a.stderr, "repprof: warning: %s: %s\n", safetext.Line(in.name), warning)
		}
		return d.Close()
	})
}
