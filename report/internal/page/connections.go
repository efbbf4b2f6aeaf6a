package page

import (
	"cmp"
	"slices"

	"repprof/decode/profile"
	"repprof/internal/safetext"
	"repprof/internal/units"
	"repprof/report/internal/view"
)

const (
	maxConnections  = 1000
	openConnections = 10
	// connectionPoints is shared out among the connections' series.
	connectionPoints = 60_000
	maxPeakContents  = 4
)

type connection struct {
	ID, Address, Close string
	Index              int // in data.Connections
	Tone               tone
	Tags               []string
	Cells              []cell
	Folded             bool
}

// A cell is a figure that a table can sort by.
type cell struct {
	Text  string
	Value float64
}

type connectionData struct {
	ID    string  `json:"id"`
	Flag  string  `json:"flag"` // that picks it; empty for a sum of several
	Start float64 `json:"start"`
	End   float64 `json:"end"`
	Limit float64 `json:"limit"` // bits a second
	// Bits and Depth have a value for every Span points.
	Span  int       `json:"span"`
	Bits  bothWays  `json:"bits"`
	Depth bothWays  `json:"depth"`
	Peak  *peakData `json:"peak,omitempty"`
}

type bothWays struct {
	Down []int64 `json:"down"`
	Up   []int64 `json:"up"`
}

// peakData is what a connection's reliable buffer held at its deepest.
type peakData struct {
	Figure   string     `json:"figure"`
	Note     string     `json:"note"`
	Contents []peakPart `json:"contents"`
}

type peakPart struct {
	Name   string  `json:"name"`
	Guess  int     `json:"guess,omitempty"`
	Colour string  `json:"colour"`
	Figure string  `json:"figure"`
	Share  float64 `json:"share"`
}

// trouble ranks a connection: one that was dropped, or nearly, is worse than
// any that is merely busy.
func (b *builder) trouble(c *profile.Connection) int {
	switch depth := max(c.Down.ReliablePeak, c.Up.ReliablePeak); {
	case c.Merged > 0:
		return -1
	case c.Close == profile.ClosedOverflow, c.Close == profile.ClosedFailure, c.Close == profile.ClosedClientSilent, c.Close == profile.ClosedServerSilent:
		return 2
	case units.Ratio(depth, b.Limits.ReliableBuffer) >= nearShare:
		return 1
	}
	return 0
}

// worstFirst lists the connections that the page has room for.
func (b *builder) worstFirst() (order []*profile.Connection) {
	if b.replay() {
		return nil
	}
	for i := range b.Connections {
		order = append(order, &b.Connections[i])
	}
	d := view.Directions(b.Profile)[0]
	slices.SortStableFunc(order, func(x, y *profile.Connection) int {
		return cmp.Or(cmp.Compare(b.trouble(y), b.trouble(x)), cmp.Compare(view.SteadyRate(y, d), view.SteadyRate(x, d)))
	})
	return first(order, b.cap(maxConnections))
}

func (b *builder) connections() (rows []connection, details []connectionData) {
	span := 1
	for b.time.steps(span) > 1 && b.time.steps(span)*len(b.clients) > b.cap(connectionPoints) {
		span *= 2
	}
	details = []connectionData{}
	for i, c := range b.clients {
		row := b.connection(c)
		row.Index, row.Folded = i, i >= openConnections
		rows, details = append(rows, row), append(details, b.connectionData(c, span))
	}
	return rows, details
}

func (b *builder) connection(c *profile.Connection) connection {
	row := connection{ID: c.ID, Close: c.Close}
	if b.Source.Identified {
		row.Address = c.Address
		if c.CloseText != "" {
			row.Close += ": " + c.CloseText
		}
	}
	if b.trouble(c) == 2 {
		row.Tone = toneError
	}
	for _, tag := range []struct {
		applies bool
		text    string
	}{{c.Merged > 0, units.Plural(c.Merged, "connection")}, {c.Late, "seen late"}, {c.Unreadable, "unreadable"},
		{c.SilentSeconds > 0, "silent for " + view.Span(c.SilentSeconds)}} {
		if tag.applies {
			row.Tags = append(row.Tags, tag.text)
		}
	}
	add := func(known bool, value float64, format func(float64) string) {
		if known {
			row.Cells = append(row.Cells, cell{format(value), value})
		} else {
			row.Cells = append(row.Cells, cell{units.None, -1})
		}
	}
	steady, depth := c.SteadySeconds > 0, max(c.Down.ReliablePeak, c.Up.ReliablePeak)
	add(steady, view.SteadyRate(c, profile.Down), units.KB)
	add(steady, float64(c.Down.Worst.PeakRate.Value), units.KB)
	add(steady, view.SteadyRate(c, profile.Up), units.KB)
	add(true, c.Seconds, view.Span)
	add(c.RoundTripMS > 0, c.RoundTripMS, units.Decimal)
	add(!c.Unreadable, units.Ratio(c.Down.LostPackets+c.Up.LostPackets, c.Down.Packets+c.Up.Packets), units.Percent)
	add(!c.Late, float64(c.Down.JoinBits), units.Size)
	add(depth > 0 && !c.Unreadable, float64(depth), units.Count)
	return row
}

func (b *builder) connectionData(c *profile.Connection, span int) connectionData {
	data := connectionData{ID: safetext.Line(c.ID), Start: c.StartSeconds, End: c.EndSeconds, Limit: 8 * float64(c.RateLimit), Span: span,
		Bits:  bothWays{b.time.sums(c.Down.Series, span), b.time.sums(c.Up.Series, span)},
		Depth: bothWays{b.time.peaks(c.Down.Depth, span), b.time.peaks(c.Up.Depth, span)}}
	if c.Merged == 0 && c.ID != "" {
		data.Flag = clientFlag(c.ID)
	}
	buffer := c.Down.Buffer
	if c.Up.ReliablePeak > c.Down.ReliablePeak {
		buffer = c.Up.Buffer
	}
	if buffer != nil {
		peak, contents := b.bufferGauges(buffer, maxPeakContents)
		data.Peak = &peakData{Figure: peak.Figure, Note: safetext.Line(peak.Note)}
		for _, g := range contents {
			data.Peak.Contents = append(data.Peak.Contents, peakPart{safetext.Line(g.Name), b.guessID(b.guesses[g.Name]), g.Colour, g.Figure, g.Share})
		}
	}
	return data
}
