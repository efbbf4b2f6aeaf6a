package price

import (
	"maps"

	"repprof/decode/span"
)

// A Doubt is a set of the reasons for which a figure is an estimate.
type Doubt uint16

// The reasons.
const (
	Inferred   Doubt = 1 << iota // the row's class is a guess
	Placed                       // it lay after a value of unknown size
	Ownership                    // who owns an actor is worked out from the traffic
	Frequency                    // updates were joined
	MadeFast                     // a plain array's elements have no ids
	Unchanged                    // a send that told the client nothing is taken to go
	Unrecorded                   // the new size depends on something that was not sent
	Unreadable                   // some sends could not be read, and keep their size
	RateLimit                    // the server was holding updates back
	Repacked                     // bunches moved between packets, or packets went
	Resends                      // a resend is taken to shrink as its bunch did
	Exports                      // repeats were left out
)

// A Key names a row, whatever its kind before and after.
type Key struct {
	Class, Name string
	Dir         span.Direction
}

// A Row is a row of the cost table, before the change and after.
type Row struct {
	Before, After int64
	// DoNotFit counts values. LoseFraction is those of them that are only rounded.
	DoNotFit, LoseFraction int64
	Doubt                  Doubt
}

// A Scale is the one with which a class's locations are read, and the one that a spawn showed.
type Scale struct {
	Class          string
	Assumed, Found int
}

// Totals are what a change does to some connections.
type Totals struct {
	Rows map[Key]*Row
	// Overhead is the growth of each category, and Packets of their number, by direction.
	Overhead [2][span.Property]int64
	Packets  [2]int64
	// PacketDoubt is about the overhead alone.
	PacketDoubt [2]Doubt
	// HeldBack is the bits that the rate limit kept back, and that would now be sent.
	HeldBack int64
	// Unread has the bits that could not be read, of each class that the change alters.
	Unread map[string]int64
	Scales map[Scale]int
	// Undeclared has the classes that only the change declares.
	Undeclared map[string]bool
	// Planned is set once there was a block to price, and Altered if the schema then changed.
	Planned, Altered bool
}

// NewTotals returns empty ones.
func NewTotals() Totals {
	return Totals{
		Rows: map[Key]*Row{}, Unread: map[string]int64{}, Scales: map[Scale]int{}, Undeclared: map[string]bool{},
	}
}

func (t *Totals) row(key Key) *Row {
	if t.Rows[key] == nil {
		t.Rows[key] = new(Row)
	}
	return t.Rows[key]
}

// Merge adds other.
func (t *Totals) Merge(other *Totals) {
	for key, b := range other.Rows {
		a := t.row(key)
		*a = Row{a.Before + b.Before, a.After + b.After, a.DoNotFit + b.DoNotFit, a.LoseFraction + b.LoseFraction, a.Doubt | b.Doubt}
	}
	for dir := range t.Overhead {
		for category, bits := range other.Overhead[dir] {
			t.Overhead[dir][category] += bits
		}
		t.Packets[dir] += other.Packets[dir]
		t.PacketDoubt[dir] |= other.PacketDoubt[dir]
	}
	for class, bits := range other.Unread {
		t.Unread[class] += bits
	}
	for scale, spawns := range other.Scales {
		t.Scales[scale] += spawns
	}
	maps.Copy(t.Undeclared, other.Undeclared)
	t.HeldBack += other.HeldBack
	t.Planned, t.Altered = t.Planned || other.Planned, t.Altered || other.Altered
}
