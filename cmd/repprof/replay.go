package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"repprof/cmd/repprof/internal/session"
)

// The range of --speed.
const minSpeed, maxSpeed = 0.001, 1e6

func (a *app) replayCommand() *cobra.Command {
	var flags watchFlags
	var speed float64
	var to, write string
	cmd := &cobra.Command{
		Use:   "replay FILE...",
		Short: "Play a capture back in the live view",
		Long: `Play a capture back in the view of repprof live, at its recorded speed. This is not
for Unreal's .replay files: give those to repprof analyze.

With --to, the capture's clients play again against a running reference server (not a
real Unreal one): they log in, and make the recorded server RPCs at the recorded times.
Add --write, and compare the two captures with repprof diff.`,
		Example: `  repprof replay repprof-demo/capture.pcapng --speed 4
  repprof replay repprof-demo/capture.pcapng --to 127.0.0.1:7777 --write again.pcapng`,
		Args: needFiles,
		RunE: func(cmd *cobra.Command, files []string) error {
			switch {
			case !(speed >= minSpeed && speed <= maxSpeed):
				return fmt.Errorf("--speed must be from %v to %.0f; 2 is twice as fast", minSpeed, maxSpeed)
			case to != "":
				return a.replayTo(cmd, &flags, files, to, write, speed)
			case write != "":
				return errors.New("--write needs --to: it records the clients as they play again")
			}
			return a.replayView(cmd.Context(), &flags, files, speed)
		},
	}
	flags.add(cmd)
	cmd.Flags().Float64Var(&speed, "speed", 1, "play this many times as fast")
	cmd.Flags().StringVar(&to, "to", "", "have the recorded clients play against the server at this `address`")
	cmd.Flags().StringVar(&write, "write", "", "with --to, write a capture of the new game to this `file`")
	return cmd
}

func (a *app) replayView(ctx context.Context, flags *watchFlags, files []string, speed float64) error {
	w, err := a.newWatcher(flags, files, "")
	if err != nil {
		return err
	}
	defer w.close()
	in, err := a.openCapture(files)
	if err != nil {
		return err
	}
	defer in.close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	pace := session.Pace{Speed: speed, From: flags.from, Until: flags.until}
	about := filepath.Base(in.name)
	if speed != 1 {
		about += fmt.Sprintf(" at %v times its pace", speed)
	}
	return w.watch(&session.Session{Source: session.Paced(ctx, in.source, pace), Stop: stop}, about, pace)
}

// openCapture is open for a command that only datagrams can serve.
func (a *app) openCapture(files []string) (*input, error) {
	in, err := a.openPackets(files)
	if err == nil && in.source == nil {
		in.close()
		return nil, fmt.Errorf("%s is an Unreal replay, which holds no datagrams to play: use repprof analyze", in.name)
	}
	return in, err
}
