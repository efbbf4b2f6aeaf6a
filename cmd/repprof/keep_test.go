package main

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"repprof/internal/testenv"
)

func TestNoOutputReplacesTheFileOnStandardInput(t *testing.T) {
	t.Chdir(t.TempDir())
	mustCLI(t, "reference", "simulate", "--clients", "1", "--duration", "1s", "--write", "c.pcap")
	mustCLI(t, "analyze", "c.pcap", "--json", "p.json")
	for _, args := range [][]string{
		{"analyze", "-", "--json", "c.pcap"},
		{"analyze", "-", "--html", "p.json"},
		{"capture", "-", "--write", "c.pcap"},
	} {
		path := args[len(args)-1]
		before, _ := os.ReadFile(path)
		stdin, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		code := run(t.Context(), args, &app{stdin: stdin, stdout: io.Discard, stderr: io.Discard})
		stdin.Close()
		after, _ := os.ReadFile(path)
		if code != exitFailed || !bytes.Equal(before, after) {
			t.Errorf("%v: exit %d, and %d bytes became %d", args, code, len(before), len(after))
		}
	}
}

func TestNoOutputReplacesAReplay(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(t), "testdata", "replays"))); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"arena.replay", "Arena/Arena.demo", "Arena/Arena.header"} {
		r := cli(t, "analyze", filepath.Join(dir, "Arena"), "--json", filepath.Join(dir, name))
		if r.code != exitFailed || !strings.Contains(r.stderr, "is an Unreal replay") {
			t.Errorf("%s: exit %d, %s", name, r.code, r.stderr)
		}
	}
}
