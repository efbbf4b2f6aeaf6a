package sum

import (
	"math"
	"time"

	"repprof/decode/profile/internal/tally"
	"repprof/internal/queue"
)

// Past maxSends in one flow's last second, sends within coarseTime share an entry.
const (
	maxSends   = 1 << 14
	coarseTime = time.Second / 64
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
	trace                              trace
	Sizes                              tally.Sizes
	id                                 int32 // dense, from 1, once it has been used
	charted                            bool  // it keeps Series
	ofRows                             bool  // it is a class's, or all of a direction's
	Largest                            Figure
	Series                             tally.Series
	row                                *Row // if it measures a row of the cost table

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

// A cell is one meter on one connection. What each packet touches comes first.
type cell struct {
	secondBits, secondCalls int64
	peakBits, peakCalls     int64
	newest                  int64 // the number of its latest send
	Amount
	meter                   *Meter
	peakBitsAt, peakCallsAt Position
	// A row has these bits in the worst second of its flow, and of its class.
	inFlowPeak, inClassPeak int64
}

// worst gives the figures of a cell of connection c.
func (cell *cell) worst(c *Conn, peakRows []Part) *Worst {
	w := &Worst{
		PeakRate: Figure{cell.peakBits, cell.peakBitsAt}, PeakCalls: Figure{cell.peakCalls, cell.peakCallsAt},
		JoinBits: Figure{cell.JoinBits, Position{Conn: int32(c.Src.Index), File: -1}}, Connections: 1, PeakRows: peakRows,
	}
	if steady := c.Steady(); steady > 0 {
		w.MeanRate = Figure{int64(math.Ceil(float64(cell.Bits-cell.JoinBits) / steady.Seconds())), cell.peakBitsAt}
	}
	return w
}

// A send is what one packet added to a cell. It counts toward the cell's rates for a second.
type send struct {
	at          time.Duration
	bits        int64
	cell, count int32
}

// cells holds all of one flow's. The first is that of its packets.
type cells struct {
	list   []cell
	index  []int32 // by meter id: 1 more than the place in list
	second queue.Queue[send]
}

func (s *Sum) add(m *Meter, bits, times int64) {
	if m.packetCount == 0 {
		s.touched = append(s.touched, m)
	}
	m.packetCount += times
	m.packetBits += times * bits
	m.packetMax = max(m.packetMax, bits)
	if !m.Sizes.AddUsual(bits, times) {
		m.Sizes.Add(bits, times)
	}
}

// flush ends a packet.
func (s *Sum) flush() {
	s.countRowCategories()
	cs, now := &s.Flow.cells, s.At
	q := &cs.second
	for ; q.Len() > 0 && now-q.At(0).at >= time.Second; q.Drop(1) {
		old := q.At(0)
		c := &cs.list[old.cell]
		c.secondBits -= old.bits
		c.secondCalls -= int64(old.count)
	}
	peaked := false
	for _, m := range s.touched {
		count, bits := m.packetCount, m.packetBits
		if m.packetMax >= m.Largest.Value && m.Largest.Raise(m.packetMax, &s.Position) && m.row != nil {
			s.Records = append(s.Records, m.row)
		}
		m.packetCount, m.packetBits, m.packetMax = 0, 0, 0
		s.History.gather(&m.trace, count, bits)
		if m.charted {
			m.Series.Add(&s.Clock, bits)
		}
		if int(m.id) >= len(cs.index) || cs.index[m.id] == 0 {
			s.addCell(cs, m)
		}
		i := cs.index[m.id] - 1
		c := &cs.list[i]
		c.add(count, bits, s.Joining)
		if s.Joining {
			continue
		}
		if q.Len() >= maxSends && c.newest >= q.Head() && now-q.Numbered(c.newest).at < coarseTime {
			q.Numbered(c.newest).bits += bits
			q.Numbered(c.newest).count += int32(count)
		} else {
			c.newest = q.Tail()
			next := q.Extend()
			next.at, next.bits, next.cell, next.count = now, bits, i, int32(count)
		}
		c.secondBits += bits
		c.secondCalls += count
		if c.secondBits > c.peakBits {
			c.peakBits, c.peakBitsAt, peaked = c.secondBits, s.Position, peaked || m.ofRows
		}
		if c.secondCalls > c.peakCalls {
			c.peakCalls, c.peakCallsAt = c.secondCalls, s.Position
		}
	}
	s.touched = s.touched[:0]
	if peaked {
		s.notePeaks(cs)
	}
}

func (s *Sum) addCell(cs *cells, m *Meter) {
	if m.id == 0 {
		s.meters[s.Dir]++
		m.id = s.meters[s.Dir]
	}
	cs.index = grown(cs.index, int(m.id))
	cs.list = append(cs.list, cell{meter: m, newest: -1})
	cs.index[m.id] = int32(len(cs.list))
}

// LastSecond is the flow's packets in the second up to its newest, and their payload.
func (f *Flow) LastSecond() (packets, bits int64) {
	if len(f.cells.list) == 0 {
		return 0, 0
	}
	return f.cells.list[0].secondCalls, f.cells.list[0].secondBits
}

// Busiest returns the flow's largest row of that second, and its bits.
func (f *Flow) Busiest() (row *Row, bits int64) {
	for i := range f.cells.list {
		if c := &f.cells.list[i]; c.meter.row != nil && c.secondBits > bits {
			row, bits = c.meter.row, c.secondBits
		}
	}
	return row, bits
}

// BusiestJoining returns the flow's largest row of the warm-up so far, and its share of the flow.
func (f *Flow) BusiestJoining() (row *Row, share float64) {
	var bits int64
	for i := range f.cells.list {
		if c := &f.cells.list[i]; c.meter.row != nil && c.JoinBits > bits {
			row, bits = c.meter.row, c.JoinBits
		}
	}
	if row == nil {
		return nil, 0
	}
	return row, min(float64(bits)/float64(f.cells.list[0].JoinBits), 1)
}
