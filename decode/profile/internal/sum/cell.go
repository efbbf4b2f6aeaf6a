package sum

import (
	"math"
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
	newest                  int64 // the number of its latest send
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

func fitsSend(count, bits int64) bool { return count <= math.MaxUint16 && bits <= math.MaxUint32 }

// A sentPacket is a time, and the number of the first send that it had.
type sentPacket struct {
	at    time.Duration
	first int64
}

// cells holds all of one flow's. The first is that of its packets.
type cells struct {
	list  []cell
	index []int32 // by meter id: 1 more than the place in list
	// stretched has the places of those that have sends in the present stretch.
	stretched []int32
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
		shared = cs.begin(s.At, len(s.touched))
	}
	peaked := false
	for _, m := range s.touched {
		if m.packetMax >= m.Largest.Value && m.Largest.Raise(m.packetMax, &s.Position) && m.row != nil {
			s.Records = append(s.Records, m.row)
		}
		if uint(m.id) >= uint(len(cs.index)) || cs.index[m.id] == 0 {
			s.addCell(cs, m)
		}
		i := cs.index[m.id] - 1
		c := &cs.list[i]
		if c.stretch.count == 0 {
			cs.stretched = append(cs.stretched, i)
		}
		count, bits := m.packetCount, m.packetBits
		m.packetCount, m.packetBits, m.packetMax = 0, 0, 0
		c.stretch.add(count, bits)
		if s.Joining {
			continue
		}
		c.secondBits += bits
		c.secondCalls += count
		if c.secondBits > c.peakBits {
			c.peakBits, c.peakBitsAt, peaked = c.secondBits, s.Position, peaked || m.ofRows
		}
		if c.secondCalls > c.peakCalls {
			c.peakCalls, c.peakCallsAt = c.secondCalls, s.Position
		}
		if c.newest >= shared || !fitsSend(count, bits) {
			cs.enterUnusual(i, sends{count, bits}, shared, len(s.touched))
			continue
		}
		c.newest = cs.sends.Tail()
		*cs.sends.Next() = send{uint32(bits), uint16(i), uint16(count)}
	}
	s.touched = s.touched[:0]
	if peaked {
		s.notePeaks(cs)
	}
}

// enterUnusual adds to the cell's newest send if that may be shared, and otherwise
// enters as many as it takes. It leaves room for so many more.
func (cs *cells) enterUnusual(i int32, left sends, shared int64, room int) {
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
		c.newest = cs.sends.Tail()
		cs.sends.Push(send{uint32(bits), uint16(i), uint16(count)})
		left.add(-count, -bits)
	}
	cs.sends.Reserve(room)
}

// begin enters a packet in the last second, with room for the most sends that it can have.
// It returns the number of the first send that the packet may add to, rather than have its own.
func (cs *cells) begin(now time.Duration, most int) (shared int64) {
	cs.sends.Reserve(most)
	if cs.sends.Len() >= maxSends {
		if last := cs.packets.At(cs.packets.Len() - 1); now-last.at < coarseTime {
			return last.first
		}
	}
	cs.packets.Push(sentPacket{now, cs.sends.Tail()})
	return cs.sends.Tail()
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

// BusiestJoining returns the flow's largest row so far, and its share of the flow. It is for the warm-up.
func (f *Flow) BusiestJoining() (row *Row, share float64) {
	var bits int64
	for i := range f.cells.list {
		if c := &f.cells.list[i]; c.meter.row != nil && c.JoinBits+c.stretch.bits > bits {
			row, bits = c.meter.row, c.JoinBits+c.stretch.bits
		}
	}
	if row == nil {
		return nil, 0
	}
	return row, min(float64(bits)/float64(f.cells.list[0].JoinBits+f.cells.list[0].stretch.bits), 1)
}
