// Command repprof profiles the bandwidth of a game's replication traffic.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"repprof/internal/safetext"
)

// The exit codes.
const (
	exitOverBudget = 1
	exitFailed     = 2
)

// An exitError ends the program with a code of its own. Its cause has already
// been shown.
type exitError int

func (e exitError) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// An app is what every command may use of the process.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a clean finish; a second one kills as usual.
	context.AfterFunc(ctx, stop)
	// The reference game is no reader of input, and a large one needs more.
	if len(os.Args) > 1 && os.Args[1] != "reference" {
		tuneCollector(decodingGrowth)
		ctx = limitMemory(ctx, allowedMemory())
	} else {
		tuneCollector(playingGrowth)
	}
	os.Exit(run(ctx, os.Args[1:], &app{os.Stdin, os.Stdout, os.Stderr}))
}

func run(ctx context.Context, args []string, a *app) int {
	root := a.rootCommand()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	var full memoryError
	if cause := context.Cause(ctx); errors.As(cause, &full) && !errors.Is(err, cause) {
		err = cause
	}
	var code exitError
	switch {
	case err == nil:
		return 0
	case errors.As(err, &code):
		return int(code)
	}
	if cmd.CommandPath() == "repprof check" {
		a.writeFailedCheck(args, err)
	}
	fmt.Fprintln(a.stderr, "repprof:", safetext.Lines(err.Error()))
	return exitFailed
}
