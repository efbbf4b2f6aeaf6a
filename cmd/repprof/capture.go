package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"

	"github.com/spf13/cobra"

	"repprof/cmd/repprof/internal/session"
	"repprof/internal/safetext"
)

func (a *app) captureCommand() *cobra.Command {
	var source sourceFlags
	var port int
	cmd := &cobra.Command{
		Use:   "capture SOURCE --write FILE [-- COMMAND...]",
		Short: "Record a game's traffic to a capture file",
		Long: `Record UDP traffic until Ctrl-C, until --duration is over, or until COMMAND ends.
If COMMAND fails, its exit code is passed on. Start before the clients connect, since
class names are sent only once.

` + sourceHelp,
		Example: "  repprof capture --listen 127.0.0.1:7778 --upstream 127.0.0.1:7777 --write match.pcapng --duration 2s\n" +
			"  repprof capture --interface lo --port 7777 --write match.pcapng.zst -- ./run-bots.sh",
		RunE: func(cmd *cobra.Command, args []string) error {
			var command []string
			if at := cmd.ArgsLenAtDash(); at >= 0 {
				if args, command = args[:at], args[at:]; len(command) == 0 {
					return errors.New("a command must follow --")
				}
			}
			if err := source.check(args, port); err != nil {
				return err
			}
			if source.write == "" {
				return errors.New("say where the capture goes, such as --write match.pcapng")
			}
			if port != 0 && source.device == "" {
				return errors.New("--port needs --interface")
			}
			return a.capture(cmd.Context(), &source, port, command)
		},
	}
	source.add(cmd)
	cmd.Flags().IntVar(&port, "port", 0, "keep only this UDP port of the interface")
	return cmd
}

func (a *app) capture(ctx context.Context, source *sourceFlags, port int, command []string) error {
	sourceCtx := ctx
	if command != nil {
		if _, err := exec.LookPath(command[0]); err != nil {
			return fmt.Errorf("cannot run the command: %w", err)
		}
		if !source.isStream() {
			sourceCtx = context.WithoutCancel(ctx) // to record its goodbyes after Ctrl-C
		}
	}
	s, about, err := a.startSession(sourceCtx, source, port)
	if err != nil {
		return err
	}
	defer s.Source.Close()
	fmt.Fprintln(a.stderr, "Capturing:", safetext.Line(about))
	if command != nil {
		return a.captureDuring(ctx, s, source, command)
	}
	defer stopAfter(source.duration, s.Stop)()
	if err := s.Run(); err != nil {
		return err
	}
	tellCaptured(a.stderr, s.Stats(), source.write)
	return nil
}

// stopAfter calls stop after a time that is not 0, unless it is cancelled first.
// Its cancel reports whether it was in time.
func stopAfter(d time.Duration, stop func()) (cancel func() bool) {
	if d == 0 {
		return func() bool { return true }
	}
	return time.AfterFunc(d, stop).Stop
}

func (a *app) captureDuring(ctx context.Context, s *session.Session, source *sourceFlags, command []string) error {
	child := exec.Command(command[0], command[1:]...)
	child.Stdout, child.Stderr = a.stdout, a.stderr
	if source.write == standardStream {
		child.Stdout = a.stderr
	}
	if !source.isStream() {
		child.Stdin = a.stdin
	}
	ctx, endCommand := context.WithCancel(ctx)
	defer endCommand()
	inTime := stopAfter(source.duration, func() {
		s.Stop()
		endCommand()
	})
	captured := s.Start(endCommand)
	code, err := session.RunCommand(ctx, child)
	if !inTime() {
		code = 0 // it was ended on purpose
	}
	s.Stop()
	if err := errors.Join(err, <-captured); err != nil {
		return err
	}
	tellCaptured(a.stderr, s.Stats(), source.write)
	if code != 0 {
		fmt.Fprintf(a.stderr, "repprof: %s failed with exit code %d\n", safetext.Line(command[0]), code)
		return exitError(code)
	}
	return nil
}
