package main

import (
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"repprof/decode/profile"
)

func TestNoJoinIsReportedOfTrafficThatHoldsNone(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	file, later := filepath.Join(dir, "game.pcapng"), filepath.Join(dir, "later.json")
	mustCLI(t, "reference", "simulate", "--scenario", "match", "--clients", "3", "--duration", "6s", "--write", file)
	actors := mustCLI(t, "analyze", file, "--from", "3s", "--by", "actor", "--json", later)
	if !regexp.MustCompile(`InventoryCharacter .*% +- `).MatchString(actors) {
		t.Errorf("a size at join is given:\n%s", actors)
	}
	diff := mustCLI(t, "diff", later, file)
	if strings.Contains(diff, "Joining costs") || strings.Contains(diff, "At each join") || !strings.Contains(diff, "joining is not compared") {
		t.Errorf("joins are compared:\n%s", diff)
	}
	if diff := mustCLI(t, "diff", file, file); strings.Contains(diff, "joining is not compared") {
		t.Errorf("whole joins are not compared:\n%s", diff)
	}

	// Each client sees three characters, and sends for one.
	p, _ := analyzed(t, file, "--from", "3s")
	own := p.Actors[slices.IndexFunc(p.Actors, func(a profile.Actor) bool { return a.Class == "InventoryCharacter" && a.Direction == profile.Up })]
	_, up, _ := strings.Cut(actors, "From each client")
	_, line, _ := strings.Cut(up, "InventoryCharacter")
	if got, want := strings.Fields(line)[3], strconv.Itoa(int(math.Round(p.PerClient(own.Bits)/8))); got != want {
		t.Errorf("each sends %s B/s, want %s:\n%s", got, want, up)
	}
}

func TestDumpSaysWhyItCannotSee(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	// A comment must not swallow the key, whatever ends its line.
	file, keys := filepath.Join(dir, "game.pcapng"), writeTestFile(t, filepath.Join(dir, "keys.txt"), "# a test key\r"+testKey+"\r")
	mustCLI(t, "reference", "simulate", "--clients", "1", "--duration", "3s", "--key-file", keys, "--write", file)
	for want, args := range map[string][]string{
		"pass the game's key":         {"--actor", "InventoryCharacter"},
		`no actor of class "Nothing"`: {"--actor", "Nothing", "--key-file", keys},
		"no game traffic in the time": {"--actor", "InventoryCharacter", "--key-file", keys, "--from", "1m"},
	} {
		if r := cli(t, append([]string{"dump", file}, args...)...); r.code != 2 || !strings.Contains(r.stderr, want) {
			t.Errorf("%v: %+v", args, r)
		}
	}
}
