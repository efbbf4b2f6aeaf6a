package sum

import (
	"repprof/decode/profile/internal/tally"
)

// An Amount is some sends, and the part of them that came during warm-ups.
type Amount struct {
	Count, Bits, JoinCount, JoinBits int64
}

func (a *Amount) add(count, bits int64, joining bool) {
	a.Count += count
	a.Bits += bits
	if joining {
		a.JoinCount += count
		a.JoinBits += bits
	}
}

// Merge adds other.
func (a *Amount) Merge(other Amount) {
	*a = Amount{a.Count + other.Count, a.Bits + other.Bits, a.JoinCount + other.JoinCount, a.JoinBits + other.JoinBits}
}

// A Meter measures one row, class, actor or struct in one direction, over all
// connections. Its sends gather for one packet, and then go on to the connection's
// cell. Amount and Worst are brought up to date only when a connection is settled.
type Meter struct {
	packetCount, packetBits, packetMax int64
	next                               *Meter // that the packet in hand touched before this one
	Sizes                              tally.Sizes
	id                                 int32 // dense, from 1, once it has been used
	charted                            bool  // it keeps Series
	ofRows                             bool  // it is a class's, or all of a direction's
	Largest                            Figure
	row                                *Row // if it measures a row of the cost table
	trace                              trace
	Series                             tally.Series

	Amount
	Worst Worst
}

// Worst has each of a meter's figures on the connection where it was highest.
type Worst struct {
	MeanRate, PeakRate, PeakCalls, JoinBits Figure
	// PeakRows are the largest rows of that second, for a flow and for a class.
	PeakRows []Part
	// Connections is how many used the meter.
	Connections int
}

func (w *Worst) merge(other *Worst) {
	w.MeanRate.mergeByConn(other.MeanRate)
	w.PeakRate.mergeByConn(other.PeakRate)
	if w.PeakRate == other.PeakRate {
		w.PeakRows = other.PeakRows
	}
	w.PeakCalls.mergeByConn(other.PeakCalls)
	w.JoinBits.mergeByConn(other.JoinBits)
	w.Connections += other.Connections
}

func (m *Meter) merge(other *Meter, clock *tally.Clock) {
	m.Amount.Merge(other.Amount)
	m.Sizes.Merge(&other.Sizes)
	m.Largest.Merge(other.Largest)
	m.Series.Merge(clock, &other.Series)
	m.Worst.merge(&other.Worst)
}

// add counts one send of the packet in hand.
func (s *Sum) add(m *Meter, bits int64) {
	s.addUnsized(m, 1, bits)
	m.packetMax = max(m.packetMax, bits)
	if !m.Sizes.AddUsual(bits) {
		m.Sizes.Add(bits, 1)
	}
}

// addUnsized counts sends of the packet in hand that set no record, and whose sizes the caller keeps.
func (s *Sum) addUnsized(m *Meter, count, bits int64) {
	if m.packetCount == 0 {
		m.next, s.touched = s.touched, m
	}
	m.packetCount += count
	m.packetBits += bits
}

// again counts more sends of the size that add has just counted.
func (m *Meter) again(bits, times int64) {
	m.packetCount += times
	m.packetBits += times * bits
	m.Sizes.Add(bits, times)
}
