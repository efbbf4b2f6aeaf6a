package screen

import (
	"os"
	"strings"
	"testing"

	"repprof/internal/testenv"
)

func TestATerminalHasColourUnlessRefused(t *testing.T) {
	terminal, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		testenv.Missing(t, "needs a pseudo-terminal: %v", err)
	}
	defer terminal.Close()
	for _, c := range []struct {
		noColour, term string
		want           bool
	}{{"", "xterm", true}, {"1", "xterm", false}, {"", "dumb", false}} {
		t.Setenv("NO_COLOR", c.noColour)
		t.Setenv("TERM", c.term)
		s := For(terminal)
		s.Say(Bad, "error")
		if got := strings.Contains(s.text.String(), "\x1b["); got != c.want {
			t.Errorf("NO_COLOR=%q TERM=%q gives %q", c.noColour, c.term, s.text.String())
		}
	}
}
