package sum

import (
	"cmp"
	"slices"
	"time"

	"repprof/decode/profile/internal/tally"
	"repprof/decode/span"
	"repprof/replication/schema"
)

const (
	maxFlowRows = 20 // so every row with a twentieth of a flow is listed
	maxSetups   = 256
)

// A Ledger holds what is only known of a connection once it has been settled.
type Ledger struct {
	Accounts []*Account
	// Unlisted sums the connections that have no account of their own.
	Unlisted Account
	// JoinTime is the part of all connections' time that lies in warm-ups.
	JoinTime   time.Duration
	ClientTime tally.Series // in nanoseconds
	Gaps       Gaps
	Silences   [2]Silences // by the silent direction
	Handlers   Handlers
	Iris       Iris
	Setups     []Setup
}

// An Account is a connection that has been settled, or several.
type Account struct {
	// Up to Connections, these are those of a single connection.
	Src *span.Conn
	Facts
	Unreadable bool
	Played     bool // it has more than a handshake
	Last       Position
	// Vanished has the last packet of a side that then left the other talking alone.
	Vanished [2]Position
	// Silent is the longest Silence.
	RoundTrip, ExportAck, Silent time.Duration
	// Log follows its parts over time, by the ids of History.
	Log     *tally.Log
	History *History

	Connections  int
	Start, End   time.Duration
	Time, Steady time.Duration
	Flows        [2]FlowAccount
}

// A FlowAccount is one direction of an Account.
type FlowAccount struct {
	Amount
	Counts
	P99Bits int64
	Worst   Worst
	Rows    []FlowRow // the largest
}

// A FlowRow is one row on one connection.
type FlowRow struct {
	Part
	PeakRate, PeakCalls int64
}

// Gaps counts what the capture lacks, or holds and could not be read.
type Gaps struct {
	Late, OneWay, Unreadable int   // connections
	Missed, Cut, Broken      int64 // packets
	First, FirstUnreadable   Position
	// Cause is that of the first unreadable connection.
	Cause string
}

// A Setup is a server and a schema, with the bits that they explain.
type Setup struct {
	Server *span.Server
	Schema *schema.Schema
	Bits   int64
	// First is the index of its first connection.
	First int
}

// settle enters a connection in s, and leaves the connection as it was. If that is
// of another Sum, meters gives for each of its meters the one in s.
func (s *Sum) settle(c *Conn, meters map[*Meter]*Meter) *Account {
	a := &Account{
		Src: c.Src, Facts: c.Facts, Unreadable: c.unreadable(), Connections: 1,
		Start: c.start, End: c.end, Time: c.end - c.start, Steady: c.Steady(), Log: new(c.log), History: c.history,
	}
	a.Played, a.Last, a.ExportAck = c.data > 0, c.Last, c.exportAckTime()
	s.settleSilences(c, a)
	if down, up := &c.Flows[span.Down], &c.Flows[span.Up]; down.echoes > 0 && up.echoes > 0 {
		a.RoundTrip = down.echo/time.Duration(down.echoes) + up.echo/time.Duration(up.echoes)
	}
	for dir := range c.Flows {
		f := &c.Flows[dir]
		peakRows := f.cells.peakRows()
		a.Flows[dir] = f.account(c, peakRows[nil])
		for i := range f.cells.list {
			cell := &f.cells.list[i]
			m := cmp.Or(meters[cell.meter], cell.meter)
			m.Amount.Merge(cell.Amount)
			m.Worst.merge(cell.worst(c, peakRows[cell.meter]))
		}
	}
	for k, p := range c.objects {
		s.classNamed(k.Name).ObjectMicros += p.until(c, c.end)
	}
	s.JoinTime += max(min(c.steadyFrom, c.end)-c.start, 0)
	s.ClientTime.Spread(&s.Clock, c.start-s.opts.From, c.end-s.opts.From)
	s.Gaps.merge(c.gaps())
	s.Handlers.merge(&c.handlers)
	s.Iris.merge(&c.iris)
	s.addSetup(Setup{c.Src.Server, c.Src.Schema, c.Flows[span.Down].reportedBits + c.Flows[span.Up].reportedBits, c.Src.Index})
	return a
}

func (f *Flow) account(c *Conn, peakRows []Part) FlowAccount {
	a := FlowAccount{Counts: f.Counts, P99Bits: min(8*f.sizes.P99(f.Largest.Value), f.Largest.Value)}
	for i := range f.cells.list {
		switch cell := &f.cells.list[i]; {
		case i == 0:
			a.Amount, a.Worst = cell.Amount, *cell.worst(c, peakRows)
		case cell.meter.row != nil:
			a.Rows = append(a.Rows, FlowRow{Part{cell.meter.row.Own.Key, cell.Amount}, cell.peakBits, cell.peakCalls})
		}
	}
	slices.SortStableFunc(a.Rows, func(x, y FlowRow) int { return cmp.Compare(y.Bits, x.Bits) })
	a.Rows = slices.Clone(a.Rows[:min(len(a.Rows), maxFlowRows)])
	a.Bits, a.JoinBits = f.reportedBits, min(a.JoinBits, f.reportedBits)
	return a
}

func (c *Conn) gaps() *Gaps {
	g := &Gaps{Missed: c.Flows[span.Down].Missed + c.Flows[span.Up].Missed, Cut: c.cut, First: c.firstGap}
	if c.Src.Late {
		g.Late, g.First = 1, c.First
	}
	if c.oneWay() {
		g.OneWay, g.First = 1, c.First
	}
	if c.unreadable() {
		g.Unreadable, g.Cause, g.FirstUnreadable = 1, cmp.Or(c.handlers.cause(), c.Src.Server.Unreadable), cmp.Or(c.firstBroken, c.First)
	} else {
		g.Broken = c.broken
		g.First.KeepEarliest(c.firstBroken)
	}
	return g
}

func (g *Gaps) merge(other *Gaps) {
	if other.Unreadable > 0 && (g.Unreadable == 0 || other.FirstUnreadable.Before(&g.FirstUnreadable)) {
		g.FirstUnreadable, g.Cause = other.FirstUnreadable, other.Cause
	}
	g.Late, g.OneWay, g.Unreadable = g.Late+other.Late, g.OneWay+other.OneWay, g.Unreadable+other.Unreadable
	g.Missed, g.Cut, g.Broken = g.Missed+other.Missed, g.Cut+other.Cut, g.Broken+other.Broken
	g.First.KeepEarliest(other.First)
}

func (l *Ledger) addSetup(one Setup) {
	i := slices.IndexFunc(l.Setups, func(s Setup) bool { return s.Server == one.Server && s.Schema == one.Schema })
	if i >= 0 {
		l.Setups[i].Bits, l.Setups[i].First = l.Setups[i].Bits+one.Bits, min(l.Setups[i].First, one.First)
	} else if len(l.Setups) < maxSetups {
		l.Setups = append(l.Setups, one)
	}
}

func (l *Ledger) merge(other *Ledger, clock *tally.Clock) {
	l.Accounts = append(l.Accounts, other.Accounts...)
	l.Unlisted.merge(&other.Unlisted, clock)
	l.JoinTime += other.JoinTime
	l.ClientTime.Merge(clock, &other.ClientTime)
	l.Gaps.merge(&other.Gaps)
	for dir := range l.Silences {
		l.Silences[dir].merge(other.Silences[dir])
	}
	l.Handlers.merge(&other.Handlers)
	l.Iris.merge(&other.Iris)
	for _, one := range other.Setups {
		l.addSetup(one)
	}
}

func (a *Account) merge(other *Account, clock *tally.Clock) {
	if other.Connections == 0 {
		return
	}
	if a.Connections == 0 || other.Start < a.Start {
		a.Start = other.Start
	}
	a.Connections += other.Connections
	a.End, a.Netspeed = max(a.End, other.End), max(a.Netspeed, other.Netspeed)
	a.Time += other.Time
	a.Steady += other.Steady
	for dir := range a.Flows {
		f, o := &a.Flows[dir], &other.Flows[dir]
		f.Amount.Merge(o.Amount)
		f.TransportBits, f.Lost, f.Missed, f.Resent = f.TransportBits+o.TransportBits, f.Lost+o.Lost, f.Missed+o.Missed, f.Resent+o.Resent
		f.P99Bits = max(f.P99Bits, o.P99Bits)
		f.Largest.Merge(o.Largest)
		f.Worst.merge(&o.Worst)
		f.Series.Merge(clock, &o.Series)
		f.Depth.Merge(clock, &o.Depth)
	}
}
