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
	maxFlowRows     = 6
	// connectionPoints is shared out among the connections' series.
	connectionPoints = 60_000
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
	Start float64   `json:"start"`
	Step  float64   `json:"step"`
	End   float64   `json:"end"`
	Down  []float64 `json:"down"` // kB/s
	Up    []float64 `json:"up"`
	Rows  []flowRow `json:"rows"`
}

type flowRow struct {
	Name      string            `json:"name"`
	Class     string            `json:"owner"`
	Colour    string            `json:"colour"`
	Direction profile.Direction `json:"direction"`
	Rate      float64           `json:"rate"` // bits a second
	Share     float64           `json:"share"`
}

// trouble ranks a connection: one that was dropped, or nearly, is worse than
// any that is merely busy.
func (b *builder) trouble(c *profile.Connection) int {
	switch depth := max(c.Down.ReliablePeak, c.Up.ReliablePeak); {
	case c.Merged > 0:
		return -1
	case c.Close == profile.ClosedOverflow || c.Close == profile.ClosedFailure:
		return 2
	case units.Ratio(depth, b.Limits.ReliableBuffer) >= nearShare:
		return 1
	}
	return 0
}

func (b *builder) connections() (rows []connection, details []connectionData) {
	if b.replay() {
		return nil, nil
	}
	var order []*profile.Connection
	for i := range b.Connections {
		order = append(order, &b.Connections[i])
	}
	d := view.Directions(b.Profile)[0]
	slices.SortStableFunc(order, func(x, y *profile.Connection) int {
		return cmp.Or(cmp.Compare(b.trouble(y), b.trouble(x)), cmp.Compare(view.SteadyRate(y, d), view.SteadyRate(x, d)))
	})
	order = first(order, maxConnections)
	time := newAxis(b.Profile, min(timelinePoints, connectionPoints/max(len(order), 1)))
	for i, c := range order {
		row := b.connection(c)
		row.Index, row.Folded = i, i >= openConnections
		rows, details = append(rows, row), append(details, b.connectionData(c, time))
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
	}{{c.Merged > 0, units.Plural(c.Merged, "connection")}, {c.Late, "seen late"}, {c.Unreadable, "unreadable"}} {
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

func (b *builder) connectionData(c *profile.Connection, time axis) connectionData {
	rates := func(f *profile.Flow) []float64 {
		values := time.overall(time.sums(f.Series))
		for i := range values {
			values[i] = rounded(values[i])
		}
		return values
	}
	data := connectionData{Start: time.Start, Step: time.Step, End: time.End, Down: rates(&c.Down), Up: rates(&c.Up), Rows: []flowRow{}}
	for _, d := range view.Directions(b.Profile) {
		flow, most := c.Flow(d), maxFlowRows
		if d == profile.Up {
			most /= 2
		}
		for _, row := range first(flow.Rows, most) {
			key := b.Costs[row.Cost].Key
			data.Rows = append(data.Rows, flowRow{safetext.Line(view.Name(key)), safetext.Line(key.Class), b.colours.row(key), d,
				rounded(units.Ratio(row.Bits, c.Seconds)), units.Ratio(row.Bits, flow.Bits)})
		}
	}
	return data
}
