package main

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestLiveNoticesAKeyThatIsAdded(t *testing.T) {
	t.Parallel()
	dir, other := t.TempDir(), strings.Repeat("ab", 32)+"\n"
	games, watched := writeTestFile(t, filepath.Join(dir, "game.txt"), testKey), writeTestFile(t, filepath.Join(dir, "keys.txt"), other)
	live, port := throughRelay(t, startServer(t, "--key-file", games), []string{"live", "--key-file", watched})
	join := func() *process {
		return startRepprof(t, "reference", "bots", "--server", port, "--clients", "1", "--duration", "0", "--key-file", games)
	}
	join()
	live.await("none of the keys fits")
	writeTestFile(t, watched, other+testKey)
	join()
	live.await(`down .*ReplicatedMovement`)
	live.signal(syscall.SIGINT).ends(0, "ReplicatedMovement")
}
