package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"repprof/decode"
	"repprof/decode/profile"
	"repprof/internal/encryption"
	"repprof/inventory"
)

// inputFlags are the flags of every command that decodes.
type inputFlags struct {
	schemas             []string
	port                int
	connection          string
	from, until, warmup time.Duration
	keyFile             string
	identify            bool
	// labels is a flag only of the commands that write a profile.
	labels labels

	cmd *cobra.Command
	// saved is set once a saved profile has been loaded.
	saved bool
}

func addSchemaFlag(cmd *cobra.Command, files *[]string) {
	cmd.Flags().StringArrayVar(files, "schema", nil, "the schema `file` that names your game's properties and RPCs; repeat it to add overlays")
}

func (f *inputFlags) add(cmd *cobra.Command) {
	f.cmd = cmd
	addSchemaFlag(cmd, &f.schemas)
	flags := cmd.Flags()
	flags.StringVar(&f.keyFile, "key-file", "", "decrypt with the keys in this `file`: one to a line, as hex or base64")
	flags.IntVar(&f.port, "port", 0, "the server's UDP port (default: detected)")
	flags.StringVar(&f.connection, "connection", "", "only this connection: an `id` such as c3, or a client's address")
	flags.DurationVar(&f.from, "from", 0, "start this long after the first packet, such as 90s")
	flags.DurationVar(&f.until, "until", 0, "stop this long after the first packet")
	flags.DurationVar(&f.warmup, "warmup", profile.DefaultWarmup, "count this much of each connection's start as joining, and leave it out of its rates")
	flags.BoolVar(&f.identify, "identify", false, "put clients' IP addresses in the HTML report, the profile and dump; they are left out by default")
}

// options checks the flags, and loads the schema files.
func (f *inputFlags) options() (profile.Options, error) {
	connection, _, _ := strings.Cut(f.connection, "@") // a sum of profiles adds the run
	opts := profile.Options{
		Decode: decode.Options{Maps: inventory.Schema, MapNames: inventory.Maps(), Port: f.port, Connection: connection, KeyFile: f.keyFile},
		From:   f.from, Until: f.until, Warmup: f.warmup, Identify: f.identify,
	}
	switch {
	case min(f.from, f.until, f.warmup) < 0:
		return opts, errors.New("--from, --until and --warmup cannot be negative")
	case f.cmd.Flags().Changed("until") && f.until <= f.from:
		return opts, fmt.Errorf("--until %v should be later than --from %v", f.until, f.from)
	}
	// Not every input opens the key file, and a key in place of its path must not reach a suggested command.
	if _, err := os.Stat(f.keyFile); f.keyFile != "" && err != nil {
		_, err = encryption.ReadKeyFile(f.keyFile)
		return opts, fmt.Errorf("--key-file: %w", err)
	}
	var err error
	opts.Decode.Schema, err = loadSchemas(f.schemas)
	return opts, err
}

// again returns the flags that a suggested command needs to see the same traffic.
func (f *inputFlags) again() (args []string) {
	for _, path := range f.schemas {
		args = append(args, "--schema", path)
	}
	if f.keyFile != "" {
		args = append(args, "--key-file", f.keyFile)
	}
	if f.port != 0 {
		args = append(args, "--port", fmt.Sprint(f.port))
	}
	return args
}

// loadRun profiles a capture or a replay, or reads a saved profile.
func (a *app) loadRun(ctx context.Context, f *inputFlags, opts profile.Options, files []string) (p *profile.Profile, saved bool, err error) {
	in, err := a.open(files)
	if err != nil {
		return nil, false, err
	}
	defer in.close()
	switch in.kind {
	case savedProfile:
		if p, err = profile.Read(in.name, in.stream); err == nil {
			err = f.applyToSaved(in.name, p)
		}
	case unrealReplay:
		if err = checkReplayOptions(opts.Decode); err == nil {
			p, err = profile.FromReplay(ctx, in.name, in.stream, opts)
		}
	default:
		p, err = a.profileCapture(ctx, f, in, opts)
	}
	return p, in.kind == savedProfile, err
}

// profileCapture reads a capture once, or twice if it turns out to hold appended ones.
func (a *app) profileCapture(ctx context.Context, f *inputFlags, in *input, opts profile.Options) (*profile.Profile, error) {
	src := a.withProgress(in.source)
	defer src.wipe()
	p, err := profile.FromCapture(ctx, src, opts)
	// --until is meant to spare the rest of the file, but the gate must see all of its window.
	spareRest := opts.Until > 0 && f.cmd.Name() != "check"
	if ctx.Err() == nil && !spareRest && in.mergeAppended() {
		return profile.FromCapture(ctx, src, opts)
	}
	return p, err
}

// applyToSaved refuses a flag that would need the packets again.
func (f *inputFlags) applyToSaved(name string, p *profile.Profile) error {
	for _, flag := range []struct {
		name string
		same bool
	}{
		{"from", f.from.Seconds() == p.Source.FromSeconds},
		{"until", f.until.Seconds() == p.Source.UntilSeconds},
		{"warmup", f.warmup.Seconds() == p.WarmupSeconds},
		{"connection", f.connection == p.Source.Connection},
		{"identify", !f.identify || p.Source.Identified},
	} {
		if f.cmd.Flags().Changed(flag.name) && !flag.same {
			return fmt.Errorf("%s is a saved profile, which has no packets, and it was made with another --%s: give the capture instead", name, flag.name)
		}
	}
	if !f.identify {
		p.Source.Identified, p.Source.Servers = false, nil
		for i := range p.Connections {
			p.Connections[i].Address, p.Connections[i].CloseText = "", ""
		}
	}
	return nil
}
