package live

import (
	"fmt"
	"io"
	"strings"

	"repprof/internal/names"
	"repprof/internal/units"
)

// WriteLines follows the board in plain lines, for a pipe or a log. Each starts
// with the time and a word to filter on. It lists the top rows, or all if top is 0.
func WriteLines(w io.Writer, b *Board, top int) error {
	if top == 0 {
		top = maxRows
	}
	told := map[Finding]bool{}
	for m := range b.follow(nil) {
		if m.Seconds == 0 || m.Ended { // the summary follows
			continue
		}
		var text strings.Builder
		say := func(word, format string, args ...any) {
			fmt.Fprintf(&text, "%s %-7s %s\n", units.Clock(units.Seconds(m.Seconds)), word, fmt.Sprintf(format, args...))
		}
		if m.Waiting != "" {
			say("total", "%s. %s", m.counts(), m.Waiting)
		} else {
			sayRates(say, m, top)
		}
		for _, f := range m.Findings {
			if key := (Finding{ID: f.ID, Severity: f.Severity, Subject: f.Subject}); !told[key] {
				told[key] = true
				say(string(f.Severity), "%s %s: %s", f.ID, f.Subject, f.Message)
			}
		}
		if _, err := io.WriteString(w, text.String()); err != nil {
			return err
		}
	}
	return nil
}

func sayRates(say func(word, format string, args ...any), m *Moment, top int) {
	say("total", "%s; %s, each %s kB/s down and %s up; reliable buffer %v", m.counts(),
		units.Plural(len(m.Clients), "client"), units.KB(m.Down.Rate), units.KB(m.Up.Rate), m.Deepest)
	sayLane := func(word string, lane Lane) {
		for _, row := range lane.top(top).Rows {
			say(word, "%7s kB/s %6s  %s", units.KB(row.Rate), units.Percent(units.Ratio(row.Rate, lane.Rate)), row.marked())
		}
		if lane.Unattributed > 0 {
			say(word, "%7s kB/s %6s  %s", units.KB(lane.Unattributed), units.Percent(units.Ratio(lane.Unattributed, lane.Rate)), names.Unattributed)
		}
	}
	sayLane("down", m.Down)
	sayLane("up", m.Up)
	var clients []string
	for _, c := range m.Clients {
		clients = append(clients, fmt.Sprintf("%s %s/%s", c.Name, units.KB(c.Down), units.KB(c.Up)))
	}
	if len(clients) > 0 {
		say("clients", "kB/s down/up: %s", strings.Join(clients, "; "))
	}
}
