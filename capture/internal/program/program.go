// Package program runs dumpcap or tcpdump, for systems and users that cannot capture
// without one, and hands on the capture that it writes.
package program

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// linger is how long a program goes on after the capture is over. It
	// discards what it holds when it is stopped, and dumpcap holds up to 250 ms.
	linger = 750 * time.Millisecond
	// patience is how long a program may take to end before it is killed.
	patience = 5 * time.Second
	// maxComplaints bounds the lines of a program's messages that are kept.
	maxComplaints = 12
)

var (
	// Each program says this once its filter is set.
	startedLine = regexp.MustCompile(`listening on |^File: `)
	droppedLine = regexp.MustCompile(`^(\d+) packets? dropped by |^Packets received/dropped on .*: \d+/(\d+)`)
	deniedText  = regexp.MustCompile(`(?i)permission|not permitted|access is denied|npcap|wpcap`)
)

// Options have the fields of capture.InterfaceOptions, which converts to them.
type Options struct {
	Name    string
	Port    int
	Program string
}

// A Process is a running capture program. Reading it gives its capture.
type Process struct {
	opts  Options
	cmd   *exec.Cmd
	pipe  *os.File
	stop  context.CancelFunc
	asked <-chan struct{} // closed once the program has been asked to end

	started, exited chan struct{}
	dropped         atomic.Int64
	// These are valid once exited is closed.
	complaints []string
	exitErr    error
}

// Start returns once the program is capturing. It ends soon after ctx is done.
func Start(ctx context.Context, opts Options) (*Process, error) {
	path, err := find(opts.Program, runtime.GOOS)
	if err != nil {
		return nil, err
	}
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	p := &Process{opts: opts, stop: stop, asked: life.Done(), started: make(chan struct{}), exited: make(chan struct{})}
	p.cmd = exec.CommandContext(life, path, arguments(path, opts, runtime.GOOS)...)
	if err := p.start(); err != nil {
		stop()
		return nil, fmt.Errorf("cannot run %s: %w", path, err)
	}
	go func() {
		select {
		case <-ctx.Done():
			time.AfterFunc(linger, stop)
		case <-p.exited:
		}
	}()
	select {
	case <-p.started:
		return p, nil
	case <-p.exited:
		p.Close()
		return nil, p.failure()
	}
}

func (p *Process) start() error {
	// Wait would close the pipe of StdoutPipe before all of it is read.
	pipe, out, err := os.Pipe()
	if err != nil {
		return err
	}
	defer out.Close()
	messages, errOut := io.Pipe()
	p.pipe, p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = pipe, out, errOut, patience
	p.cmd.Env = append(os.Environ(), "LC_ALL=C")
	detach(p.cmd)
	if err := p.cmd.Start(); err != nil {
		pipe.Close()
		return err
	}
	go func() {
		p.exitErr = p.cmd.Wait()
		errOut.Close()
	}()
	go p.listen(messages)
	return nil
}

// listen follows what the program says on standard error, until it ends.
func (p *Process) listen(messages io.Reader) {
	defer close(p.exited)
	started := sync.OnceFunc(func() { close(p.started) })
	for lines := bufio.NewScanner(messages); lines.Scan(); {
		line := strings.TrimSpace(lines.Text())
		if startedLine.MatchString(line) {
			started()
		} else if m := droppedLine.FindStringSubmatch(line); m != nil {
			count, _ := strconv.ParseInt(m[1]+m[2], 10, 64)
			p.dropped.Add(count)
		} else if line != "" && !strings.HasPrefix(line, "Capturing on") && len(p.complaints) < maxComplaints {
			p.complaints = append(p.complaints, line)
		}
	}
	io.Copy(io.Discard, messages) // after a line too long to scan
}

// failure explains why the program ended by itself.
func (p *Process) failure() error {
	said := strings.Join(p.complaints, "\n")
	if deniedText.MatchString(said) {
		return fmt.Errorf("%s\n%w", p.complaints[0], NoRight(p.opts.Name, runtime.GOOS, p.cmd.Path))
	}
	return fmt.Errorf("cannot capture on %s: %s ended (%v)\n%s\n'%[2]s -D' lists the interfaces",
		p.opts.Name, p.cmd.Path, p.cmd.ProcessState, said)
}

func (p *Process) Read(b []byte) (int, error) { return p.pipe.Read(b) }

// Wait returns once the program has ended, with an error if it broke off.
func (p *Process) Wait() error {
	<-p.exited
	select {
	case <-p.asked:
	default:
		if p.exitErr != nil {
			return p.failure()
		}
	}
	return nil
}

// Dropped returns the count of lost packets that the program gave as it ended.
func (p *Process) Dropped() int64 { return p.dropped.Load() }

// Pid returns the program's process id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Close ends the program, and waits for that.
func (p *Process) Close() {
	p.stop()
	p.pipe.Close() // or the program may wait to write
	<-p.exited
}
