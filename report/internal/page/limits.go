package page

import (
	"cmp"
	"fmt"
	"strings"

	"repprof/decode/profile"
	"repprof/internal/units"
	"repprof/report/internal/view"
)

const (
	maxContents   = 8
	maxBunches    = 8
	maxBuffers    = 4
	fewestBunches = 3
)

type limits struct {
	Peak       *gauge // nil where no buffer was measured
	NoPeak     string // why not
	Contents   []gauge
	OtherPeaks []gauge
	Bunches    []gauge
	BunchLimit string
}

// depth is the deepest reliable buffer of any client, at each point.
type depth struct {
	bothWays
	Limit int `json:"limit"`
}

func (b *builder) depth() depth {
	return depth{bothWays{b.time.peaks(b.Timeline.Down.Depth, 1), b.time.peaks(b.Timeline.Up.Depth, 1)}, b.Limits.ReliableBuffer}
}

func (b *builder) limits() limits {
	l := limits{BunchLimit: units.Bytes(b.Limits.MaxBunchBytes)}
	if n := b.Limits.MaxBunchBytes; n > 0 && n%1024 == 0 {
		l.BunchLimit = fmt.Sprintf("%d KiB (%s)", n/1024, l.BunchLimit)
	}
	switch {
	case view.Unreadable(b.Profile):
		l.NoPeak = "The packets could not be read, so the buffer's depth is not known."
	case len(b.Buffers) > 0:
		l.Peak, l.Contents = b.bufferGauges(&b.Buffers[0], maxContents)
	case b.replay():
		l.NoPeak = "A replay has no acknowledgements, and so no reliable buffer."
	default:
		l.NoPeak = "Its depth is not known: that takes reliable bunches, and both directions of their connection."
	}
	for i, buffer := range first(b.Buffers, maxBuffers) {
		if i > 0 && len(buffer.Contents) > 0 {
			culprit := buffer.Contents[0]
			g := newGauge(rowName(culprit.Kind, culprit.Subject), buffer.Connection, units.Count(buffer.Depth), units.Ratio(buffer.Depth, b.Limits.ReliableBuffer))
			g.Colour = b.colours.of(buffer.Direction, culprit.Kind, culprit.Subject)
			l.OtherPeaks = append(l.OtherPeaks, g)
		}
	}
	for i, bunch := range first(b.Bunches, maxBunches) {
		if i >= fewestBunches && bunch.Pieces <= 1 {
			continue // it fits a packet, and is far from the limit
		}
		culprit := profile.Content{Subject: "(no game data)"}
		if len(bunch.Contents) > 0 {
			culprit = bunch.Contents[0]
		}
		note := view.When(b.Profile, bunch.Place)
		if bunch.Direction == profile.Up {
			note += ", to server"
		}
		if bunch.Pieces > 1 {
			note += ", in " + units.Plural(bunch.Pieces, "piece")
		}
		if bunch.Items > 0 {
			note += ", " + units.Plural(bunch.Items, "item")
		}
		g := b.bunchGauge(rowName(culprit.Kind, culprit.Subject), note, bunch.Bits)
		g.Figure, g.Colour = units.Size(bunch.Bits), b.colours.of(bunch.Direction, culprit.Kind, culprit.Subject)
		g.Place, g.Link = placeOf(bunch.Place, bunch.Direction), b.momentLink(bunch.Place, bunch.Direction)
		l.Bunches = append(l.Bunches, g)
	}
	return l
}

func (b *builder) bufferGauges(buffer *profile.Buffer, most int) (*gauge, []gauge) {
	channel := cmp.Or(buffer.Class, fmt.Sprintf("channel %d", buffer.Channel))
	peak := newGauge("", fmt.Sprintf("%s, %s: %s", channel, view.Toward(b.Profile, buffer.Direction), view.Place(b.Profile, buffer.Place)),
		units.Count(buffer.Depth)+" of "+units.Count(b.Limits.ReliableBuffer), units.Ratio(buffer.Depth, b.Limits.ReliableBuffer))
	peak.Link = b.momentLink(buffer.Place, buffer.Direction)
	var contents []gauge
	left := int64(buffer.Depth)
	for _, c := range first(buffer.Contents, most) {
		contents = append(contents, gauge{Name: rowName(c.Kind, c.Subject), Note: units.Size(c.Bits), Figure: units.Plural(c.Count, "bunch"),
			Share: units.Ratio(c.Count, buffer.Depth), Colour: b.colours.of(buffer.Direction, c.Kind, c.Subject)})
		left -= c.Count
	}
	if left > 0 {
		contents = append(contents, gauge{Name: "(others)", Figure: units.Plural(left, "bunch"),
			Share: units.Ratio(left, buffer.Depth), Colour: restColour})
	}
	return &peak, contents
}

// rowName names a row that is known only by its subject as the cost table does.
func rowName(kind profile.Kind, subject string) string {
	if dot := strings.LastIndexByte(subject, '.'); kind == profile.KindUnattributed && dot >= 0 {
		return view.Name(profile.Key{Kind: kind, Class: subject[:dot], Name: subject[dot+1:]})
	}
	return subject
}
