package profile

import (
	"math"
	"time"

	"repprof/decode/profile/internal/tally"
)

// Past maxSends in one flow's last second, sends within coarseTime share an entry.
const (
	maxSends   = 1 << 14
	coarseTime = time.Second / 64
)

// A meter measures one row, class or struct in one direction, over all
// connections. Its sends gather in packetCount and packetBits, and go on to the
// connection once a packet.
type meter struct {
	packetCount, packetBits int64
	sizes                   tally.Sizes
	maxBits                 int64
	id                      int32 // dense, from 1, once it has been used
	amount
	series  tally.Series
	largest spot
	line    *line // if it measures a row of Costs
}

type amount struct {
	count, bits, joinCount, joinBits int64
}

func (a *amount) add(count, bits int64, joining bool) {
	a.count += count
	a.bits += bits
	if joining {
		a.joinCount += count
		a.joinBits += bits
	}
}

// A cell is one meter on one connection. What each packet touches comes first,
// within one cache line.
type cell struct {
	secondBits, secondCalls int64
	peakBits, peakCalls     int64
	newest                  int64 // the number of its latest send
	amount
	meter                   *meter
	peakBitsAt, peakCallsAt spot
}

// A send is what one packet added to a cell. It counts toward the cell's rates for a second.
type send struct {
	at          time.Duration
	bits        int64
	cell, count int32
}

// cells holds all of one flow's.
type cells struct {
	list   []cell
	index  []int32 // by meter id: 1 more than the place in list
	second tally.Queue[send]
}

// find returns nil if the meter was never used on this flow.
func (cs *cells) find(m *meter) *cell {
	if int(m.id) >= len(cs.index) || cs.index[m.id] == 0 {
		return nil
	}
	return &cs.list[cs.index[m.id]-1]
}

// tryAdd is add without a call, where the meter has been used in this packet and the size is a usual one.
func (m *meter) tryAdd(bits int64) bool {
	if m.packetCount == 0 || !m.sizes.AddUsual(bits, 1) {
		return false
	}
	m.packetCount++
	m.packetBits += bits
	return true
}

func (b *builder) add(m *meter, bits int64) { b.addMany(m, bits, 1) }

func (b *builder) addMany(m *meter, bits, times int64) {
	if m.packetCount == 0 {
		b.touched = append(b.touched, m)
	}
	m.packetCount += times
	m.packetBits += times * bits
	if m.sizes.AddUsual(bits, times) {
		return
	}
	if m.sizes.Add(bits, times); bits > m.maxBits {
		m.maxBits, m.largest = bits, b.here
	}
}

// flush ends a packet.
func (b *builder) flush(f *flow) {
	cs, now := &f.cells, b.here.at
	for q := &cs.second; q.Len() > 0; q.Pop() {
		s := q.At(q.Head())
		if now-s.at < time.Second {
			break
		}
		c := &cs.list[s.cell]
		c.secondBits -= s.bits
		c.secondCalls -= int64(s.count)
	}
	for _, m := range b.touched {
		count, bits := m.packetCount, m.packetBits
		m.packetCount, m.packetBits = 0, 0
		m.amount.add(count, bits, b.joining)
		if m.line != nil {
			m.series.Add(&b.clock, bits)
		}
		if int(m.id) >= len(cs.index) || cs.index[m.id] == 0 {
			b.addCell(cs, m)
		}
		i := cs.index[m.id] - 1
		c := &cs.list[i]
		c.add(count, bits, b.joining)
		if b.joining {
			continue
		}
		if q := &cs.second; q.Len() >= maxSends && c.newest >= q.Head() && now-q.At(c.newest).at < coarseTime {
			q.At(c.newest).bits += bits
			q.At(c.newest).count += int32(count)
		} else {
			c.newest = q.Tail()
			s := q.Extend()
			s.at, s.bits, s.cell, s.count = now, bits, i, int32(count)
		}
		if c.secondBits += bits; c.secondBits > c.peakBits {
			c.peakBits, c.peakBitsAt = c.secondBits, b.here
		}
		if c.secondCalls += count; c.secondCalls > c.peakCalls {
			c.peakCalls, c.peakCallsAt = c.secondCalls, b.here
		}
	}
	b.touched = b.touched[:0]
}

func (b *builder) addCell(cs *cells, m *meter) {
	if m.id == 0 {
		b.meters[b.dir]++
		m.id = b.meters[b.dir]
	}
	cs.index = grown(cs.index, int(m.id))
	cs.list = append(cs.list, cell{meter: m, newest: -1})
	cs.index[m.id] = int32(len(cs.list))
}

// A figure is a Figure with a spot.
type figure struct {
	value int64
	spot
}

// raise prefers the earlier connection of two equals, whichever ends first.
func (f *figure) raise(value int64, at spot) {
	if value > f.value || value > 0 && value == f.value && at.conn < f.conn {
		*f = figure{value, at}
	}
}

// worst is one meter's Worst.
type worst struct {
	mean, peak, calls, join figure
	connections             int
}

// include takes in a cell of connection conn, which lasted for steady after its warm-up.
func (w *worst) include(c *cell, conn int32, steady time.Duration) {
	w.connections++
	if steady > 0 {
		w.mean.raise(int64(math.Ceil(float64(c.bits-c.joinBits)/steady.Seconds())), c.peakBitsAt)
	}
	w.peak.raise(c.peakBits, c.peakBitsAt)
	w.calls.raise(c.peakCalls, c.peakCallsAt)
	w.join.raise(c.joinBits, spot{conn: conn, file: -1})
}

func (w *worst) merge(other *worst) {
	w.mean.raise(other.mean.value, other.mean.spot)
	w.peak.raise(other.peak.value, other.peak.spot)
	w.calls.raise(other.calls.value, other.calls.spot)
	w.join.raise(other.join.value, other.join.spot)
}
