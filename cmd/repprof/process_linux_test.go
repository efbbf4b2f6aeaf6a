package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

// processPatience bounds a wait that only a fault makes long.
const processPatience = 2 * time.Minute

// A process is a program that runs beside the test, and ends with it.
type process struct {
	*exec.Cmd
	t   testing.TB
	log string // the file of its output
}

func prepare(t testing.TB, program string, args ...string) *process {
	t.Helper()
	p := &process{Cmd: exec.Command(program, args...), t: t, log: filepath.Join(t.TempDir(), "log")}
	log, err := os.Create(p.log)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { log.Close() })
	p.Stdout, p.Stderr = log, log
	return p
}

func (p *process) start() *process {
	p.t.Helper()
	if err := p.Start(); err != nil {
		p.t.Fatal(err)
	}
	limit := time.AfterFunc(processPatience, func() { p.Process.Kill() })
	p.t.Cleanup(func() {
		limit.Stop()
		p.Process.Kill()
		p.Wait()
	})
	return p
}

func startRepprof(t testing.TB, args ...string) *process {
	t.Helper()
	return prepare(t, "repprof", args...).start()
}

func (p *process) output() string {
	text, _ := os.ReadFile(p.log)
	return string(text)
}

// await returns the last group of a pattern, once the process has printed it.
func (p *process) await(pattern string) string {
	p.t.Helper()
	re := regexp.MustCompile(pattern)
	for deadline := time.Now().Add(processPatience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if m := re.FindStringSubmatch(p.output()); m != nil {
			return m[len(m)-1]
		}
	}
	p.t.Fatalf("%v never printed %s:\n%s", p.Args, pattern, p.output())
	return ""
}

// ends waits for the process, and checks its exit code and last words.
func (p *process) ends(code int, words string) {
	p.t.Helper()
	if p.Wait(); p.ProcessState.ExitCode() != code || !strings.Contains(p.output(), words) {
		p.t.Fatalf("%v: %v, want exit %d and %q:\n%s", p.Args, p.ProcessState, code, words, p.output())
	}
}

func (p *process) signal(s syscall.Signal) *process {
	p.Process.Signal(s)
	return p
}

// pipeInto joins two processes as a shell's | does, and starts them.
func (p *process) pipeInto(next *process) {
	p.t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		p.t.Fatal(err)
	}
	defer r.Close()
	defer w.Close()
	p.Stdout, next.Stdin = w, r
	p.start()
	next.start()
}

// startServer runs the reference server, and returns its port.
func startServer(t testing.TB, args ...string) string {
	t.Helper()
	return startRepprof(t, append([]string{"reference", "serve", "--listen", ":0"}, args...)...).await(`127\.0\.0\.1:(\d+)\n`)
}

// relayPort finds the port of a relay in what it prints.
const relayPort = `relay 127\.0\.0\.1:(\d+) to`
