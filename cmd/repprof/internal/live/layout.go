package live

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"repprof/decode/profile"
	"repprof/internal/names"
	"repprof/internal/screen"
	"repprof/internal/units"
)

const (
	// sideBySide is the width from which the clients stand beside the rows.
	sideBySide = 140
	// clientsWidth is what they then take at least, and rowsWidth the rows at most.
	clientsWidth, rowsWidth = 58, 110
	// roomy is the height from which the findings get a gap and more lines.
	roomy  = 32
	gutter = "    "
)

// A layout fits a moment to a terminal.
type layout struct {
	width, height int
	colour        bool
	source, page  string
}

// draw returns lines that neither wrap nor scroll, and leave one for the cursor.
func (l layout) draw(m *Moment) []string {
	lines := l.heading(m)
	if l.height < roomy {
		lines = append(lines, l.findings(m.Findings, 2)...)
	} else if len(m.Findings) > 0 {
		lines = slices.Concat(lines, []string{""}, l.findings(m.Findings, l.height/8))
	}
	if room := l.height - len(lines) - 2; m.Waiting == "" {
		lines = slices.Concat(lines, []string{""}, l.tables(m, room))
	}
	lines = lines[:min(len(lines), max(l.height-1, 1))]
	for i, line := range lines {
		lines[i] = cut(line, l.width)
	}
	return lines
}

func cut(line string, width int) string {
	const mark = ".."
	if line = strings.TrimRight(line, " "); lipgloss.Width(line) <= width {
		return line
	}
	return lipgloss.NewStyle().MaxWidth(max(width-len(mark), 1)).Render(line) + mark
}

// block returns the lines that are written to a screen of that width.
func (l layout) block(width int, write func(*screen.Screen)) []string {
	s := &screen.Screen{Width: width, Colour: l.colour}
	write(s)
	var text strings.Builder
	s.Flush(&text)
	return strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
}

func (l layout) say(tone screen.Tone, text string) string {
	return l.block(0, func(s *screen.Screen) { s.Say(tone, text) })[0]
}

// fullness warns at the shares of a limit at which findings do.
func fullness(share float64) screen.Tone {
	switch {
	case share >= 0.9:
		return screen.Bad
	case share >= 0.5:
		return screen.Warn
	}
	return screen.Plain
}

func (l layout) heading(m *Moment) []string {
	counts := screen.Plain
	if m.Dropped > 0 {
		counts = screen.Bad
	}
	lines := []string{l.say(screen.Strong, units.Clock(units.Seconds(m.Seconds))) + "   " + l.say(counts, m.counts()) + "   " + l.say(screen.Faint, l.source)}
	if m.Waiting != "" {
		lines = append(lines, m.Waiting+l.say(screen.Faint, " Ctrl-C stops."))
	} else {
		lines = append(lines, fmt.Sprintf("%s, last %.0f s.   Reliable buffer: %s", units.Plural(len(m.Clients), "client"), max(m.Window, 1),
			l.say(fullness(units.Ratio(m.Deepest.Depth, m.Deepest.Limit)), m.Deepest.String())))
	}
	if l.page != "" {
		lines = append(lines, l.say(screen.Faint, "Charts: "+l.page))
	}
	return lines
}

var severityTones = map[profile.Severity]screen.Tone{profile.Error: screen.Bad, profile.Warning: screen.Warn, profile.Info: screen.Note}

func (l layout) findings(all []Finding, room int) (lines []string) {
	shown := all
	if len(all) > room {
		shown = all[:room-1]
	}
	for _, f := range shown {
		lines = append(lines, l.block(0, func(s *screen.Screen) {
			s.Hang(severityTones[f.Severity], string(f.Severity), len("warning "), screen.Plain, f.ID+"  "+f.Subject+": "+f.Message)
		})...)
	}
	if len(shown) < len(all) {
		var ids []string
		for _, f := range all[len(shown):] {
			ids = append(ids, f.ID)
		}
		lines = append(lines, l.say(screen.Faint, fmt.Sprintf("%d more  %s", len(ids), strings.Join(ids, ", "))))
	}
	return lines
}

func (l layout) tables(m *Moment, room int) []string {
	if l.width >= sideBySide {
		left := min(l.width-clientsWidth-len(gutter), rowsWidth)
		return beside(l.rows(m, left, room), l.clients(m.Clients, l.width-left-len(gutter), room))
	}
	clients := l.clients(m.Clients, l.width, max(room*3/10, 3))
	return slices.Concat(l.rows(m, l.width, room-len(clients)-1), []string{""}, clients)
}

func beside(left, right []string) []string {
	return strings.Split(lipgloss.JoinHorizontal(lipgloss.Top, strings.Join(left, "\n"), gutter, strings.Join(right, "\n")), "\n")
}

// rows draws both directions as one table, and gives most of the room to the
// traffic that goes to the clients.
func (l layout) rows(m *Moment, width, room int) []string {
	up := append([]screen.Row{{Tone: screen.Strong, Cells: []string{"From each client: " + units.Rate(m.Up.Rate)}}}, laneRows(m.Up, room/4-1)...)
	if room < roomy/2 {
		up = up[:2]
	}
	down := laneRows(m.Down, room-len(up)-1)
	// The padding keeps the figures in place as names come and go.
	const figuresWidth = 38
	title := fmt.Sprintf("%-*s", max(min(width, rowsWidth)-figuresWidth, 1), "To each client: "+units.Rate(m.Down.Rate))
	columns := []screen.Column{{Title: title}, {Title: "    kB/s"}, {Title: " share"}, {Title: "sends/s"}, {Title: "mean bits"}}
	if width < 2*figuresWidth {
		columns[3].Spare, columns[4].Spare = true, true
	}
	return l.block(width, func(s *screen.Screen) { s.Table(columns, slices.Concat(down, up)) })
}

// laneRows lists a direction in about that many lines, which add up to its rate.
func laneRows(lane Lane, room int) []screen.Row {
	line := func(tone screen.Tone, name string, rate float64, more ...string) screen.Row {
		return screen.Row{Tone: tone, Cells: append([]string{"  " + name, units.KB(rate), units.Percent(units.Ratio(rate, lane.Rate))}, more...)}
	}
	var tail []screen.Row
	if lane.Unattributed > 0 {
		tail = append(tail, line(screen.Faint, names.Unattributed, lane.Unattributed))
	}
	tail = append(tail, line(screen.Faint, names.Overhead, lane.Overhead))
	if room -= len(tail); len(lane.Rows) > max(room, 1) {
		lane = lane.top(max(room-1, 1))
	}
	var rows []screen.Row
	for _, row := range lane.Rows {
		if row.Inferred {
			row.Name += " (inferred)"
		} else if row.Estimated {
			row.Name += " (estimated)"
		}
		rows = append(rows, line(screen.Plain, row.Name, row.Rate, units.Decimal(row.Sends), units.Count(row.MeanBits)))
	}
	if lane.RestRows > 0 {
		rows = append(rows, line(screen.Faint, units.Plural(lane.RestRows, "other"), lane.Rest))
	}
	return append(rows, tail...)
}

// clients lists the busiest clients, in as many columns as fit and are needed.
func (l layout) clients(all []Client, width, room int) (lines []string) {
	if len(all) == 0 {
		return nil
	}
	across := max((width+len(gutter))/(lipgloss.Width(l.clientTable(all)[0])+len(gutter)), 1)
	shown := all
	if len(all) > across*(room-1) {
		shown = all[:across*max(room-2, 0)]
	}
	perColumn := int(math.Ceil(float64(len(shown)) / float64(across)))
	if l.width >= sideBySide {
		perColumn = max(perColumn, min(len(shown), room-2))
	}
	for column := range slices.Chunk(shown, max(perColumn, 1)) {
		if lines == nil {
			lines = l.clientTable(column)
		} else {
			lines = beside(lines, l.clientTable(column))
		}
	}
	if len(shown) < len(all) {
		lines = append(lines, l.say(screen.Faint, fmt.Sprintf("%d more, at up to %s kB/s down", len(all)-len(shown), units.KB(all[len(shown)].Down))))
	}
	return lines
}

func (l layout) clientTable(clients []Client) []string {
	var rows []screen.Row
	for _, c := range clients {
		tone := screen.Plain
		if units.Ratio(c.Down, c.Limit) >= 0.9 {
			tone = screen.Warn
		}
		rows = append(rows, screen.Row{Tone: tone, Cells: []string{c.Name, units.KB(c.Down), units.KB(c.Up), units.Count(c.Depth)}})
	}
	return l.block(0, func(s *screen.Screen) {
		s.Table([]screen.Column{{Title: "kB/s"}, {Title: "  down"}, {Title: "   up"}, {Title: "buffer"}}, rows)
	})
}
