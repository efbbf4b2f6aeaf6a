package report

import (
	"io"
	"strings"

	"repprof/internal/safetext"
	"repprof/internal/units"
)

// markdownRows caps each list and table, since a comment may hold only 65,536 characters.
const markdownRows = 20

// markdown collects a document. Its methods take Markdown, but for table, which
// takes text.
type markdown struct{ text strings.Builder }

func (m *markdown) gap() {
	if m.text.Len() > 0 && !strings.HasSuffix(m.text.String(), "\n\n") {
		m.text.WriteByte('\n')
	}
}

func (m *markdown) paragraph(text string) {
	m.gap()
	m.text.WriteString(text + "\n\n")
}

func (m *markdown) heading(text string) { m.paragraph("### " + text) }

func (m *markdown) item(text string) { m.text.WriteString("- " + text + "\n") }

func (m *markdown) subItem(text string) { m.text.WriteString("  - " + text + "\n") }

// more ends a list that was cut short by n items, if n is above 0.
func (m *markdown) more(n int) {
	if n > 0 {
		m.item("and " + units.Count(n) + " more")
	}
}

func (m *markdown) table(g grid) {
	m.gap()
	line := func(cell func(i int) string) {
		for i := range g.columns {
			m.text.WriteString("| " + cell(i) + " ")
		}
		m.text.WriteString("|\n")
	}
	line(func(i int) string { return escape(g.columns[i].Title) })
	line(func(i int) string {
		if i == 0 || g.columns[i].Left {
			return ":--"
		}
		return "--:"
	})
	for _, row := range g.rows {
		line(func(i int) string {
			if i >= len(row.Cells) {
				return ""
			}
			return escape(row.Cells[i])
		})
	}
	m.gap()
}

func (m *markdown) flush(w io.Writer) error {
	_, err := io.WriteString(w, strings.TrimRight(m.text.String(), "\n")+"\n")
	return err
}

func strong(text string) string { return "**" + escape(text) + "**" }

// escape makes text that stays text in a table, a list or a paragraph.
func escape(text string) string { return safetext.Markdown(text) }
