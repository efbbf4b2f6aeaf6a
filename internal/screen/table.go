package screen

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"repprof/internal/safetext"
)

const (
	gutter = 2
	// nameWidth is how much of a long name is worth more than a spare column.
	nameWidth = 44
	// shortestName is what a name is never cut below.
	shortestName = 12
)

// A Column is a table's heading and how the cells below it are set.
type Column struct {
	Title string
	Left  bool // figures are set right
	Spare bool // a narrow screen leaves it out, the last first
}

// A Row is a line of a table. It may have fewer cells than there are columns.
type Row struct {
	Tone  Tone
	Cells []string
}

// Table writes a table whose first column holds names. To fit the width it
// drops spare columns, then cuts the middle out of names.
func (s *Screen) Table(columns []Column, rows []Row) {
	head := Row{Tone: Strong}
	for _, c := range columns {
		head.Cells = append(head.Cells, c.Title)
	}
	rows = slices.Concat([]Row{head}, rows)
	widths := make([]int, len(columns))
	for _, row := range rows {
		for i, cell := range row.Cells {
			widths[i] = max(widths[i], lipgloss.Width(safetext.Line(cell)))
		}
	}
	if s.Width > 0 {
		fit(columns, widths, s.Width)
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row.Cells {
			if widths[i] == 0 {
				continue
			}
			cell = shorten(safetext.Line(cell), widths[i])
			pad := spaces(widths[i] - lipgloss.Width(cell))
			if i > 0 {
				line.WriteString(spaces(gutter))
			}
			if i == 0 || columns[i].Left {
				line.WriteString(cell + pad)
			} else {
				line.WriteString(pad + cell)
			}
		}
		s.line(s.paint(row.Tone, strings.TrimRight(line.String(), " ")))
	}
}

// fit narrows the columns; one of width 0 is left out.
func fit(columns []Column, widths []int, room int) {
	for _, width := range widths[1:] {
		room -= width + gutter
	}
	for i := len(columns) - 1; i > 0 && room < min(widths[0], nameWidth); i-- {
		if columns[i].Spare {
			room += widths[i] + gutter
			widths[i] = 0
		}
	}
	widths[0] = min(widths[0], max(room, shortestName))
}

// shorten cuts the middle out of a name, since class and field both matter.
func shorten(name string, width int) string {
	if lipgloss.Width(name) <= width {
		return name
	}
	const mark = ".."
	runes := []rune(name)
	head, tail := 0, len(runes)
	for lipgloss.Width(string(runes[:head+1])) <= (width-len(mark))*2/5 {
		head++
	}
	for lipgloss.Width(string(runes[:head])+mark+string(runes[tail-1:])) <= width {
		tail--
	}
	return string(runes[:head]) + mark + string(runes[tail:])
}
