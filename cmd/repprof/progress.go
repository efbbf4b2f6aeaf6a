package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"repprof/capture"
	"repprof/internal/units"
)

const (
	progressDelay = 400 * time.Millisecond // a short file shows no bar
	progressEvery = 100 * time.Millisecond
	progressWidth = 30
)

// A progressSource draws a bar while it is read, and wipes it at the end.
type progressSource struct {
	capture.Source
	w     io.Writer
	reads int
	next  time.Time
	drawn int // the width of what is on the line
}

// withProgress shows how much of src has been read, if standard error is a terminal.
func (a *app) withProgress(src capture.Source) *progressSource {
	p := &progressSource{Source: src, next: time.Now().Add(progressDelay)}
	if f, ok := a.stderr.(*os.File); ok && term.IsTerminal(int(f.Fd())) && os.Getenv("NO_COLOR") == "" {
		p.w = f
	}
	return p
}

func (p *progressSource) Read(d *capture.Datagram) error {
	const clockEvery = 1024
	if p.reads++; p.w != nil && p.reads%clockEvery == 0 && time.Now().After(p.next) {
		p.next = time.Now().Add(progressEvery)
		p.draw(progressLine(p.Stats()))
	}
	return p.Source.Read(d)
}

func progressLine(s capture.Stats) string {
	if s.BytesTotal <= 0 {
		return fmt.Sprintf("%s, %s", units.Bytes(s.BytesRead), units.Plural(s.Frames, "frame"))
	}
	share := min(float64(s.BytesRead)/float64(s.BytesTotal), 1)
	done := int(share * progressWidth)
	return fmt.Sprintf("[%s%s] %3.0f%% of %s", strings.Repeat("#", done), strings.Repeat("-", progressWidth-done), 100*share, units.Bytes(s.BytesTotal))
}

// draw uses no escape codes, which older Windows consoles would print.
func (p *progressSource) draw(line string) {
	fmt.Fprintf(p.w, "\r%-*s\r", p.drawn, line)
	p.drawn = len(line)
}

func (p *progressSource) wipe() {
	if p.drawn > 0 {
		p.draw("")
	}
}
