package main

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts repprof on PATH, for scripts and for tests that need a process.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"repprof": main})
}

type result struct {
	code           int
	stdout, stderr string
}

// cli runs a command in this process.
func cli(t testing.TB, args ...string) result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	code := run(context.Background(), args, &app{strings.NewReader(""), &stdout, &stderr})
	return result{code, stdout.String(), stderr.String()}
}

// mustCLI runs a command that must succeed, and returns its standard output.
func mustCLI(t testing.TB, args ...string) string {
	t.Helper()
	r := cli(t, args...)
	if r.code != 0 {
		t.Fatalf("repprof %s: exit %d\n%s%s", strings.Join(args, " "), r.code, r.stdout, r.stderr)
	}
	return r.stdout
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits CODE PROGRAM ARG... is exec with an exact exit code.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				got := "exit status 0"
				var exit *exec.ExitError
				if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
					got = exit.Error()
				} else {
					ts.Check(err)
				}
				if got != "exit status "+args[0] {
					ts.Fatalf("got %s, want %s", got, args[0])
				}
			},
		},
	})
}

func writeTestFile(t testing.TB, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}
