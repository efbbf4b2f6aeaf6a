package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

const (
	// commandGrace is the time for a command that got the same Ctrl-C to finish.
	// Many programs take a second signal as the order to die at once.
	commandGrace = time.Second
	// commandPatience is how long it may take after being asked to end.
	commandPatience = 10 * time.Second
)

// RunCommand runs a command, and returns its exit code as a shell would. When
// ctx is done the command is asked to end, and in the end killed. On Windows, every
// process that it started ends with it.
func RunCommand(ctx context.Context, cmd *exec.Cmd) (code int, err error) {
	cmd.WaitDelay = commandGrace // for a pipe that its own children keep open
	release, err := start(cmd)
	if err != nil {
		return 0, fmt.Errorf("cannot run the command: %w", err)
	}
	defer release()
	exited := make(chan struct{})
	defer close(exited)
	defer context.AfterFunc(ctx, func() { end(cmd.Process, exited) })()
	err = cmd.Wait()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			return 128 + int(status.Signal()), nil
		}
		return exit.ExitCode(), nil
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		return 0, nil
	}
	return 0, err
}

func end(p *os.Process, exited <-chan struct{}) {
	outlasts := func(d time.Duration) bool {
		select {
		case <-exited:
			return false
		case <-time.After(d):
			return true
		}
	}
	// Windows has no SIGTERM.
	if outlasts(commandGrace) && (p.Signal(syscall.SIGTERM) != nil || outlasts(commandPatience)) {
		p.Kill()
	}
}
