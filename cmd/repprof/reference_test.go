package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"repprof/decode/profile"
)

func TestDemoLeavesItsThreeFiles(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "new", "demo")
	view := mustCLI(t, "demo", "--duration", "3s", "--out", dir)
	if !strings.Contains(view, "InventoryCharacter.ReplicatedMovement") || strings.Contains(view, "predict") {
		t.Errorf("the view is\n%s", view)
	}
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	if !strings.Contains(read("report.html"), "SlotInventoryComponent") {
		t.Error("the report does not show the game")
	}
	if again := mustCLI(t, "analyze", filepath.Join(dir, "capture.pcapng"), "--json", "-"); again != read("profile.json") {
		t.Error("the profile is not that of the capture")
	}
	p, err := profile.Read("profile.json", strings.NewReader(read("profile.json")))
	if err != nil {
		t.Fatal(err)
	}
	if len(p.Connections) != 8 || p.Totals.Categories.Unattributed != 0 {
		t.Errorf("%d connections, and %d bits unattributed", len(p.Connections), p.Totals.Categories.Unattributed)
	}
}

func TestDemoSaysWhereItCannotWrite(t *testing.T) {
	file := writeTestFile(t, filepath.Join(t.TempDir(), "taken"), "")
	if r := cli(t, "demo", "--out", file); r.code != exitFailed || !strings.Contains(r.stderr, "taken") {
		t.Errorf("exit %d: %s", r.code, r.stderr)
	}
}

func TestBotsPlayWhatTheServerDoes(t *testing.T) {
	t.Parallel()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	printed, stdout := io.Pipe()
	go func() {
		defer stdout.Close()
		run(ctx, strings.Fields("reference serve --listen :0 --scenario dirty-slots --with-fix"), &app{nil, stdout, stdout})
	}()
	server := bufio.NewReader(printed)
	first, _ := server.ReadString('\n')
	addr, ok := strings.CutPrefix(strings.TrimSpace(first), "Serving dirty-slots with its fix on ")
	if !ok {
		t.Fatalf("the server began with %q", first)
	}

	if r := cli(t, "reference", "bots", "--server", addr, "--scenario", "match"); r.code != exitFailed || !strings.Contains(r.stderr, "plays dirty-slots with its fix") {
		t.Errorf("bots of another scenario: exit %d: %s", r.code, r.stderr)
	}
	if got := mustCLI(t, "reference", "bots", "--server", addr, "--clients", "2", "--duration", "2s"); !strings.HasPrefix(got, "2 of 2 bots played dirty-slots with its fix") {
		t.Errorf("the bots printed %q", got)
	}
	stop()
	if rest, _ := io.ReadAll(server); !strings.HasPrefix(string(rest), "2 clients joined\n") {
		t.Errorf("the server ended with %q", rest)
	}
}
