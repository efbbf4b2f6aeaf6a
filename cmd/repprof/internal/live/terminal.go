package live

import (
	"io"
	"os"
	"strings"

	"charm.land/lipgloss/v2"
	"golang.org/x/term"

	"repprof/internal/screen"
)

// The escape codes of the redrawing view.
const (
	enterAlternate = "\x1b[?1049h"
	leaveAlternate = "\x1b[?1049l"
	cursorHome     = "\x1b[H"
	clearLine      = "\x1b[2K"
	clearBelow     = "\x1b[J"
)

// Redraw follows the board on a terminal, which it leaves as it found it. page
// is the address of the web page, if there is one.
func Redraw(terminal *os.File, b *Board, page string) error {
	lipgloss.EnableLegacyWindowsANSI(terminal)
	io.WriteString(terminal, enterAlternate)
	defer io.WriteString(terminal, leaveAlternate)
	for m := range b.follow(nil) {
		l := layout{width: 80, height: 24, colour: screen.For(terminal).Colour, source: b.Source, page: page}
		if width, height, err := term.GetSize(int(terminal.Fd())); err == nil && width > 0 && height > 0 {
			l.width, l.height = width, height
		}
		// Overwriting each line flickers less than clearing the screen.
		text := cursorHome + clearLine + strings.Join(l.draw(m), "\r\n"+clearLine) + "\r\n" + clearBelow
		if _, err := io.WriteString(terminal, text); err != nil {
			return err
		}
	}
	return nil
}
