package dump

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"repprof/decode/profile"
	"repprof/internal/safetext"
	"repprof/internal/units"
)

// shownBuffers is how many buffers the text lists.
const shownBuffers = 3

// Unacked writes what each connection's reliable buffer held at its peak, deepest first.
func Unacked(w io.Writer, p *profile.Profile, asJSON bool) error {
	var buffers []*profile.Buffer
	for i := range p.Connections {
		for _, b := range []*profile.Buffer{p.Connections[i].Down.Buffer, p.Connections[i].Up.Buffer} {
			if b != nil {
				buffers = append(buffers, b)
			}
		}
	}
	switch {
	case p.Source.Kind == profile.SourceReplay:
		return errors.New("a replay has no acks, so it cannot show the reliable buffer: use a capture")
	case len(buffers) == 0:
		return errors.New("the reliable buffer cannot be seen: that takes a reliable bunch, and the packets of both directions")
	}
	slices.SortStableFunc(buffers, func(a, b *profile.Buffer) int { return cmp.Compare(b.Depth, a.Depth) })
	if asJSON {
		out := json.NewEncoder(w)
		out.SetIndent("", " ")
		return out.Encode(struct {
			Format  string            `json:"format"`
			Version int               `json:"version"`
			Limit   int               `json:"reliable_buffer"`
			Buffers []*profile.Buffer `json:"buffers"`
		}{"repprof.unacked", 1, p.Limits.ReliableBuffer, buffers})
	}
	var text strings.Builder
	for i, b := range buffers[:min(len(buffers), shownBuffers)] {
		if i > 0 {
			text.WriteString("\n")
		}
		writeBuffer(&text, b, p.Limits.ReliableBuffer)
	}
	if rest := buffers[min(len(buffers), shownBuffers):]; len(rest) > 0 {
		fmt.Fprintf(&text, "\n%s no deeper than %d. --connection picks one, and --json lists all.\n", units.Plural(len(rest), "other buffer"), rest[0].Depth)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func writeBuffer(w *strings.Builder, b *profile.Buffer, limit int) {
	channel, place := fmt.Sprintf("channel %d", b.Channel), fmt.Sprintf("packet %d", b.Packet)
	if b.Class != "" && b.Class != channel {
		channel += " (" + b.Class + ")"
	}
	if b.File != "" {
		place += " of " + b.File
	}
	title := fmt.Sprintf("%s %s, %s: %d of %d unacknowledged at %.3f s, %s", b.Connection, b.Direction, channel, b.Depth, limit, b.Seconds, place)
	fmt.Fprintf(w, "%s\n  %7s  %9s  %s\n", safetext.Line(title), "bunches", "bits", "largest row in the bunch")
	for _, c := range b.Contents {
		fmt.Fprintf(w, "  %7s  %9s  %s\n", units.Count(c.Count), units.Count(c.Bits), safetext.Line(c.Subject))
	}
}
