package capture

import (
	"bufio"
	"context"
	"errors"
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
	// programLinger is how long a program goes on after the capture is over. It
	// discards what it holds when it is stopped, and dumpcap holds up to 250 ms.
	programLinger = 750 * time.Millisecond
	// programPatience is how long a program may take to end before it is killed.
	programPatience = 5 * time.Second
	// maxComplaints bounds the lines of a program's messages that are kept.
	maxComplaints = 12
)

var (
	// Each program says this once its filter is set.
	startedLine = regexp.MustCompile(`listening on |^File: `)
	droppedLine = regexp.MustCompile(`^(\d+) packets? dropped by |^Packets received/dropped on .*: \d+/(\d+)`)
	deniedText  = regexp.MustCompile(`(?i)permission|not permitted|access is denied|npcap|wpcap`)
)

// A programSource reads the capture that dumpcap or tcpdump writes to a pipe.
type programSource struct {
	opts   InterfaceOptions
	cmd    *exec.Cmd
	pipe   *os.File
	reader *Reader // nil until the first Read: a program may hold back its header
	stop   context.CancelFunc
	asked  <-chan struct{} // closed once the program has been asked to end

	started, exited chan struct{}
	dropped         atomic.Int64
	// These are valid once exited is closed.
	complaints []string
	exitErr    error
}

func startProgram(ctx context.Context, opts InterfaceOptions) (Source, error) {
	path, err := findProgram(opts.Program, runtime.GOOS)
	if err != nil {
		return nil, err
	}
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	s := &programSource{opts: opts, stop: stop, asked: life.Done(), started: make(chan struct{}), exited: make(chan struct{})}
	s.cmd = exec.CommandContext(life, path, programArgs(path, opts, runtime.GOOS)...)
	if err := s.start(); err != nil {
		stop()
		return nil, fmt.Errorf("cannot run %s: %w", path, err)
	}
	go func() {
		select {
		case <-ctx.Done():
			time.AfterFunc(programLinger, stop)
		case <-s.exited:
		}
	}()
	select {
	case <-s.started:
		return s, nil
	case <-s.exited:
		s.Close()
		return nil, s.failure()
	}
}

func (s *programSource) start() error {
	// Wait would close the pipe of StdoutPipe before all of it is read.
	pipe, out, err := os.Pipe()
	if err != nil {
		return err
	}
	defer out.Close()
	messages, errOut := io.Pipe()
	s.pipe, s.cmd.Stdout, s.cmd.Stderr, s.cmd.WaitDelay = pipe, out, errOut, programPatience
	s.cmd.Env = append(os.Environ(), "LC_ALL=C")
	detach(s.cmd)
	if err := s.cmd.Start(); err != nil {
		pipe.Close()
		return err
	}
	go func() {
		s.exitErr = s.cmd.Wait()
		errOut.Close()
	}()
	go s.listen(messages)
	return nil
}

// listen follows what the program says on standard error, until it ends.
func (s *programSource) listen(messages io.Reader) {
	defer close(s.exited)
	started := sync.OnceFunc(func() { close(s.started) })
	for lines := bufio.NewScanner(messages); lines.Scan(); {
		line := strings.TrimSpace(lines.Text())
		if startedLine.MatchString(line) {
			started()
		} else if m := droppedLine.FindStringSubmatch(line); m != nil {
			count, _ := strconv.ParseInt(m[1]+m[2], 10, 64)
			s.dropped.Add(count)
		} else if line != "" && !strings.HasPrefix(line, "Capturing on") && len(s.complaints) < maxComplaints {
			s.complaints = append(s.complaints, line)
		}
	}
	io.Copy(io.Discard, messages) // after a line too long to scan
}

// failure explains why the program ended by itself.
func (s *programSource) failure() error {
	said := strings.Join(s.complaints, "\n")
	if deniedText.MatchString(said) {
		return fmt.Errorf("%s\n%w", s.complaints[0], noRight(s.opts.Name, runtime.GOOS, s.cmd.Path))
	}
	return fmt.Errorf("cannot capture on %s: %s ended (%v)\n%s\n'%[2]s -D' lists the interfaces",
		s.opts.Name, s.cmd.Path, s.cmd.ProcessState, said)
}

func (s *programSource) Read(d *Datagram) (err error) {
	if s.reader == nil {
		if s.reader, err = NewReader(s.opts.Name, s.pipe); errors.Is(err, ErrEmpty) {
			return s.end()
		} else if err != nil {
			return err
		}
		s.reader.port = uint16(s.opts.Port)
	}
	if err = s.reader.Read(d); err == io.EOF {
		return s.end()
	}
	return err
}

// end tells a capture that is over from one that broke off.
func (s *programSource) end() error {
	<-s.exited
	select {
	case <-s.asked:
	default:
		if s.exitErr != nil {
			return s.failure()
		}
	}
	return io.EOF
}

func (s *programSource) Stats() Stats {
	stats := Stats{Files: []string{s.opts.Name}}
	if s.reader != nil {
		stats = s.reader.Stats()
	}
	// dumpcap tells of the same drops in the stream and in its messages.
	stats.Dropped = max(stats.Dropped, s.dropped.Load())
	return stats
}

func (s *programSource) Close() error {
	s.stop()
	s.pipe.Close() // or the program may wait to write
	<-s.exited
	if s.reader != nil {
		return s.reader.Close()
	}
	return nil
}
