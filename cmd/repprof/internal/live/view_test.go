package live

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"charm.land/lipgloss/v2"

	"repprof/capture"
	"repprof/decode/profile"
)

// busy is a moment with more of everything than fits a terminal.
func busy(seconds float64, clients int) *Moment {
	m := emptyMoment()
	m.Seconds, m.Window, m.Packets, m.Dropped, m.Waiting = seconds, 5, 1234567, 89, ""
	m.Deepest = Buffer{471, 512, "c17, BP_Hero_C.MulticastHitFx"}
	for _, lane := range []*Lane{&m.Down, &m.Up} {
		lane.Overhead, lane.Unattributed, lane.Rate = 16000, 800, 16800
		for i := range 40 {
			rate := 48000 / float64(i+1)
			lane.Rows = append(lane.Rows, Row{fmt.Sprintf("%sClass.Row%d", strings.Repeat("Long", i*5%23), i), i == 2, false, rate, 400, 120})
			lane.Rate += rate
		}
	}
	for i := range clients {
		m.Clients = append(m.Clients, Client{fmt.Sprint("c", i+1), 240000 - 1000*float64(i), 8000, 800000, i})
	}
	for i := range 6 {
		m.Findings = append(m.Findings, Finding{"oversize", profile.Warning, fmt.Sprint("Stash.Items", i), strings.Repeat("Too large. ", 30), "Page it."})
	}
	return m
}

func TestTheTableFitsEveryTerminal(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {20, 5}, {40, 12}, {60, 20}, {80, 24}, {120, 30}, {140, 8}, {160, 40}, {300, 90}} {
		for _, clients := range []int{0, 1, 8, 100} {
			l := layout{width: size[0], height: size[1], colour: true, source: "lo, UDP port 7777", page: "http://127.0.0.1:8080/"}
			lines := l.draw(busy(61, clients))
			text := strings.Join(lines, "\n")
			if len(lines) > max(l.height-1, 1) || lipgloss.Width(text) > max(l.width, 3) {
				t.Fatalf("%v with %d clients does not fit:\n%s", size, clients, text)
			}
			if l.width < 80 || l.height < 24 {
				continue
			}
			wanted := []string{"01:01", "89 dropped", "471 of 512", "Stash.Items0", "Class.Row0", "Row3", "others", "unattributed", "From each", "sends/s"}
			if clients == 100 {
				wanted = append(wanted, "c1 ", "30.00")
			}
			for _, want := range wanted {
				if !strings.Contains(text, want) {
					t.Fatalf("%v with %d clients lacks %q:\n%s", size, clients, want, text)
				}
			}
		}
	}
}

// A lineFeed hands over each write, and waits until it is taken.
type lineFeed chan string

func (f lineFeed) Write(p []byte) (int, error) {
	f <- string(p)
	return len(p), nil
}

func TestLinesTellEachFindingOnce(t *testing.T) {
	b, out := NewBoard("test"), make(lineFeed)
	defer b.Close()
	go WriteLines(out, b, 2)
	b.post(busy(1, 2))
	first := <-out
	b.post(busy(2, 2))
	second := <-out
	for _, want := range []string{"00:01 total   1,234,567 packets, 89 dropped; 2 clients", "00:01 down       6.00 kB/s  21.6%  Class.Row0\n",
		"00:01 clients kB/s down/up: c1 30.00/1.00; c2 29.88/1.00\n", "00:01 warning oversize Stash.Items5: Too large."} {
		if !strings.Contains(first, want) {
			t.Errorf("no %q in:\n%s", want, first)
		}
	}
	if strings.Contains(second, "oversize") || strings.Contains(first, "Row2") || strings.Contains(first, "\x1b") {
		t.Errorf("%s%s", first, second)
	}
}

func TestAViewThatIsStuckHoldsUpNothing(t *testing.T) {
	b := NewBoard("test")
	stuck, out := io.Pipe()
	go func() { out.CloseWithError(WriteLines(out, b, 1)) }()
	for i := range 10 * maxHistory {
		b.post(busy(float64(i+1), 1))
	}
	b.Close()
	text, err := io.ReadAll(stuck)
	if err != nil || strings.Count(string(text), " total ") > 2 || !strings.Contains(string(text), "30:00 total") || len(b.history) != maxHistory {
		t.Errorf("%v, with %d points:\n%s", err, len(b.history), text)
	}
}

func TestNamesFromTheWireStayText(t *testing.T) {
	const name = "\x1b]0;title\a\n"
	p := newPlay()
	p.second(0, 1000, 0)
	p.Costs[0].Name, p.Findings = name, []profile.Finding{{Severity: profile.Error, Subject: name, Message: name}}
	m := new(window).moment(&p.Profile, capture.Stats{})
	m.Seconds = 1
	b := NewBoard(name)
	b.post(m)
	b.Close()
	var text strings.Builder
	WriteLines(&text, b, 0)
	text.WriteString(strings.Join(layout{width: 200, height: 50, source: name}.draw(m), ""))
	if got := text.String(); strings.ContainsAny(got, "\x1b\a") || strings.Count(got, `\x1b]0;title\x07\x0a`) != 7 {
		t.Errorf("%q", got)
	}
}
