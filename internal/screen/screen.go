// Package screen lays out text for a terminal or a pipe. Whatever it is given
// stays text: it spells out control characters before it adds its own colour.
package screen

import (
	"io"
	"os"
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"
	"golang.org/x/term"

	"repprof/internal/safetext"
)

// minWidth is the narrowest layout; a narrower terminal wraps it by itself.
const minWidth = 40

// A Tone is how a piece of text stands out.
type Tone uint8

// The tones.
const (
	Plain Tone = iota
	Strong
	Faint
	Good
	Note
	Warn
	Bad
)

var styles = [...]lipgloss.Style{
	Strong: lipgloss.NewStyle().Bold(true),
	Faint:  lipgloss.NewStyle().Faint(true),
	Good:   lipgloss.NewStyle().Foreground(lipgloss.Green).Bold(true),
	Note:   lipgloss.NewStyle().Foreground(lipgloss.Cyan),
	Warn:   lipgloss.NewStyle().Foreground(lipgloss.Yellow).Bold(true),
	Bad:    lipgloss.NewStyle().Foreground(lipgloss.Red).Bold(true),
}

// A Screen collects a view.
type Screen struct {
	Width  int // 0 in a pipe, where nothing is cut or wrapped
	Colour bool
	text   strings.Builder
}

// For returns a screen that suits w. COLUMNS gives a pipe a width.
func For(w io.Writer) *Screen {
	s := new(Screen)
	s.Width, _ = strconv.Atoi(os.Getenv("COLUMNS"))
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
			s.Width = width
		}
		if s.Colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"; s.Colour {
			lipgloss.EnableLegacyWindowsANSI(f)
		}
	}
	if s.Width > 0 {
		s.Width = max(s.Width, minWidth)
	}
	return s
}

// Flush writes the view.
func (s *Screen) Flush(w io.Writer) error {
	_, err := io.WriteString(w, strings.TrimRight(s.text.String(), "\n")+"\n")
	return err
}

func (s *Screen) paint(tone Tone, text string) string {
	if !s.Colour || tone == Plain || text == "" {
		return text
	}
	return styles[tone].Render(text)
}

func (s *Screen) line(text string) {
	// A CI runner obeys a line of its log that starts with "::", or holds "##[".
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		text = strings.Replace(text, ":", `\x3a`, 1)
	}
	text = strings.ReplaceAll(text, "##[", `##\x5b`)
	s.text.WriteString(strings.TrimRight(text, " "))
	s.text.WriteByte('\n')
}

// Gap ends a block with one empty line, however often it is called.
func (s *Screen) Gap() {
	if s.text.Len() > 0 && !strings.HasSuffix(s.text.String(), "\n\n") {
		s.line("")
	}
}

// Say writes a paragraph.
func (s *Screen) Say(tone Tone, text string) { s.Hang(Plain, "", 0, tone, text) }

// Hang writes a label, and a paragraph beside it that starts at the indent.
func (s *Screen) Hang(labelTone Tone, label string, indent int, tone Tone, text string) {
	if text == "" {
		return
	}
	text = safetext.Line(text)
	if s.Width > 0 {
		text = lipgloss.Wrap(text, s.Width-indent, "")
	}
	lead := s.paint(labelTone, safetext.Line(label)) + spaces(indent-lipgloss.Width(label))
	for line := range strings.SplitSeq(text, "\n") {
		s.line(lead + s.paint(tone, line))
		lead = spaces(indent)
	}
}

// Command writes a line to copy, which must therefore stay whole.
func (s *Screen) Command(label, command string) {
	s.line(s.paint(Strong, label) + " " + safetext.Line(command))
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }
