package sum

import (
	"math"
	"slices"
	"time"

	"repprof/internal/queue"
)

// Past maxSends in one flow's last second, packets within coarseTime share their sends.
const (
	maxSends   = 1 << 14
	coarseTime = time.Second / 64
)

// A send numbers its cell in 16 bits, which must be enough for every meter of a direction.
const _ uint16 = MaxRows + maxWholes + 2*maxClasses + maxStructs + 1<<8

// A cell is one meter on one connection. What each packet touches comes first.
type cell struct {
	secondBits, secondCalls int64
	peakBits, peakCalls     int64
	stretch                 sends
	nextStretched           uint16
	newest                  int64 // the number of its latest send that packets share
	meter                   *Meter
	Amount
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
// There are many, so it is small: one that does not fit is entered as several.
type send struct {
	bits        uint32
	cell, count uint16
}

func fitsSend(count, bits int64) bool { return count>>16|bits>>32 == 0 }

// A sentPacket is a time, and the number of the first send that it had.
type sentPacket struct {
	at    time.Duration
	first int64
}

// cells holds all of one flow's. The first is that of its packets.
type cells struct {
	list  []cell
	index []uint16 // by meter id: 1 more than the place in list
	// stretched begins a list, by the same numbers, of those that have sends in the present stretch.
	stretched uint16
	peaked    bool // the packet in hand has set a peak that rows are to blame for
	// The last second.
	packets queue.Queue[sentPacket]
	sends   queue.Queue[send]
}

// flush ends a packet: what each meter has gathered goes to its cell.
func (s *Sum) flush() {
	s.countRowCategories()
	cs := &s.Flow.cells
	cs.expire(s.At - time.Second)
	shared := int64(math.MaxInt64)
	if !s.Joining {
		shared = cs.begin(s.At)
	}
	for m := s.touched; m != nil; m = m.next {
		if !s.Joining && shared == math.MaxInt64 {
			if m = cs.takeUsual(m, &s.Position); m == nil {
				break
			}
		}
		s.take(cs, m, shared)
	}
	s.touched = nil
	if cs.peaked {
		cs.peaked = false
		s.notePeaks(cs)
	}
}

// takeUsual is the fast path through take, for the meters from m on. It returns the first that needs more.
// It calls nothing, since Go saves and restores every live variable around a call.
func (cs *cells) takeUsual(m *Meter, at *Position) *Meter {
	room, n := cs.sends.Room(), 0
	for ; m != nil && n < len(room) && uint(m.id) < uint(len(cs.index)); m, n = m.next, n+1 {
		i, count, bits := uint(cs.index[m.id])-1, m.packetCount, m.packetBits
		if i >= uint(len(cs.list)) || !fitsSend(count, bits) || m.packetMax > m.Largest.Value || m.packetMax == m.Largest.Value && at.At <= m.Largest.At {
			break
		}
		m.packetCount, m.packetBits, m.packetMax = 0, 0, 0
		room[n].bits, room[n].cell, room[n].count = uint32(bits), uint16(i), uint16(count)
		c := &cs.list[i]
		cs.addToStretch(c, i, count, bits)
		cs.addToSecond(c, count, bits, at)
	}
	cs.sends.Fill(n)
	return m
}

// take moves what a meter has gathered to its cell.
func (s *Sum) take(cs *cells, m *Meter, shared int64) {
	if m.Largest.Raise(m.packetMax, &s.Position) && m.row != nil {
		s.Records = append(s.Records, m.row)
	}
	if cs.find(m) == nil {
		s.addCells(cs, m)
	}
	i, count, bits := uint(cs.index[m.id])-1, m.packetCount, m.packetBits
	m.packetCount, m.packetBits, m.packetMax = 0, 0, 0
	cs.addToStretch(&cs.list[i], i, count, bits)
	if !s.Joining {
		cs.addToSecond(&cs.list[i], count, bits, &s.Position)
		cs.enter(i, sends{count, bits}, shared)
	}
}

func (cs *cells) addToStretch(c *cell, i uint, count, bits int64) {
	if c.stretch.count == 0 {
		c.nextStretched, cs.stretched = cs.stretched, uint16(i+1)
	}
	c.stretch.add(count, bits)
}

func (cs *cells) addToSecond(c *cell, count, bits int64, at *Position) {
	if c.secondBits += bits; c.secondBits > c.peakBits {
		c.peakBits, c.peakBitsAt, cs.peaked = c.secondBits, *at, cs.peaked || c.meter.ofRows
	}
	if c.secondCalls += count; c.secondCalls > c.peakCalls {
		c.peakCalls, c.peakCallsAt = c.secondCalls, *at
	}
}

// enter adds to the cell's newest send if that may be shared, and otherwise enters as many as it takes.
func (cs *cells) enter(i uint, left sends, shared int64) {
	c := &cs.list[i]
	if c.newest >= shared {
		earlier := cs.sends.Numbered(c.newest)
		if count, bits := int64(earlier.count)+left.count, int64(earlier.bits)+left.bits; fitsSend(count, bits) {
			earlier.count, earlier.bits = uint16(count), uint32(bits)
			return
		}
	}
	for left != (sends{}) {
		count, bits := min(left.count, math.MaxUint16), min(left.bits, math.MaxUint32)
		if shared != math.MaxInt64 {
			c.newest = cs.sends.Tail()
		}
		cs.sends.Push(send{uint32(bits), uint16(i), uint16(count)})
		left.add(-count, -bits)
	}
}

// begin enters a packet in the last second. It returns the number of the first send that
// the packet may add to, rather than have its own, or else math.MaxInt64.
func (cs *cells) begin(now time.Duration) (shared int64) {
	if cs.sends.Len() >= maxSends {
		if last := cs.packets.At(cs.packets.Len() - 1); now-last.at < coarseTime {
			return last.first
		}
	}
	cs.packets.Push(sentPacket{now, cs.sends.Tail()})
	return math.MaxInt64
}

// expire takes the packets up to that time out of the last second.
func (cs *cells) expire(until time.Duration) {
	for cs.packets.Len() > 0 && cs.packets.At(0).at <= until {
		cs.packets.Drop(1)
	}
	end := cs.sends.Tail()
	if cs.packets.Len() > 0 {
		end = cs.packets.At(0).first
	}
	for list := cs.list; cs.sends.Head() < end; {
		for _, old := range cs.sends.Take(int(end - cs.sends.Head())) {
			c := &list[old.cell]
			c.secondBits -= int64(old.bits)
			c.secondCalls -= int64(old.count)
		}
	}
}

// addCells gives the meters from m on their cells, in the order in which the packet touched them. That settles ties between rows.
func (s *Sum) addCells(cs *cells, m *Meter) {
	var lacking []*Meter
	for ; m != nil; m = m.next {
		if cs.find(m) == nil {
			lacking = append(lacking, m)
		}
	}
	for _, m := range slices.Backward(lacking) {
		s.addCell(cs, m)
	}
}

func (s *Sum) addCell(cs *cells, m *Meter) {
	if m.id == 0 {
		s.meters[s.Dir]++
		m.id = s.meters[s.Dir]
	}
	cs.index = grown(cs.index, int(m.id))
	if n := len(cs.list); n == cap(cs.list) {
		cs.list = append(make([]cell, 0, n+n/4+8), cs.list...) // doubling would waste much, in every flow
	}
	cs.list = append(cs.list, cell{meter: m, newest: -1})
	cs.index[m.id] = uint16(len(cs.list))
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
	return f.cells.largestRow(func(c *cell) int64 { return c.secondBits })
}

// largestRow takes, of equals, the first that was sent.
func (cs *cells) largestRow(bitsOf func(*cell) int64) (row *Row, most int64) {
	for i := range cs.list {
		r, bits := cs.list[i].meter.row, bitsOf(&cs.list[i])
		if r != nil && bits > most {
			row, most = r, bits
		}
	}
	return row, most
}

// BusiestJoining returns the flow's largest row so far, and its share of the flow. It is for the warm-up.
func (f *Flow) BusiestJoining() (row *Row, share float64) {
	row, bits := f.cells.largestRow(func(c *cell) int64 { return c.JoinBits + c.stretch.bits })
	if row == nil {
		return nil, 0
	}
	return row, min(float64(bits)/float64(f.cells.list[0].JoinBits+f.cells.list[0].stretch.bits), 1)
}
