package profile

import "time"

const (
	// Busy time is summed in slots, busySlots of which make three seconds.
	slotTime       = 250 * time.Millisecond
	busySlots      = 12
	slotsPerSecond = int(time.Second / slotTime)
	// Those seconds are kept if together they reach busyPercent of the limit, and
	// each reaches evenPercent: one large actor overshoots, and starves the next frames.
	busyPercent = 90
	evenPercent = 70

	// maxCredit is how long a quiet connection saves up for: two ticks at 30 Hz.
	maxCredit = time.Second / 15
	// leastPause shows that a debt of a second did stop replication. Where the
	// server's limit is above the one assumed, it does not.
	leastPause = 750 * time.Millisecond
)

// pace follows a flow against its rate limit, as the engine's sender does.
type pace struct {
	last  time.Duration
	debt  float64 // bits sent ahead of the limit, with no credit for quiet times
	slot  int64
	slots [busySlots]slot
	// burst is the debt after the last packet that replicated anything, if it is a second's worth.
	burst      saturation
	burstCause *line
	burstFrom  time.Duration
	weighAt    float64 // the debt at which to look for the cause again
}

type slot struct {
	bits, debt int64 // the debt is its deepest
}

type saturation struct {
	proof
	limit      int
	rate, debt int64
	burst      bool
	share      float64
}

// load ranks saturations: 1 is at the limit, or a second in debt.
func (s *saturation) load() float64 {
	if s.burst {
		return ratio(float64(s.debt), float64(8*s.limit))
	}
	return ratio(float64(s.rate), float64(8*s.limit))
}

func (b *builder) watchRate(f *flow) {
	p, now, limit := &f.pace, b.here.at, b.conn.rateLimit()
	rate, bits := float64(8*limit), int64(b.packet.Bits+b.packet.TransportBits)
	if next := int64(now / slotTime); next != p.slot {
		if next == p.slot+1 {
			b.judgeSlots(f, limit)
		}
		for i := max(p.slot+1, next-busySlots+1); i <= next; i++ {
			p.slots[i%busySlots] = slot{}
		}
		p.slot = next
	}
	p.debt = max(p.debt-rate*(now-p.last).Seconds(), 0) + float64(bits)
	p.last = now
	current := &p.slots[p.slot%busySlots]
	*current = slot{current.bits + bits, max(current.debt, int64(p.debt))}

	if p.burstCause != nil && now-p.burst.at >= leastPause {
		if best := &b.cluesOf(p.burstCause).saturation; p.burst.load() > best.load() {
			*best = p.burst
		}
		p.burstCause = nil
	}
	if f.replicated {
		f.replicated = false
		b.watchBurst(f, limit)
	}
}

// watchBurst follows the debt after a packet that replicated something.
func (b *builder) watchBurst(f *flow, limit int) {
	p := &f.pace
	debt := p.debt - float64(8*limit)*maxCredit.Seconds()
	switch {
	case debt < float64(8*limit):
		p.burstCause = nil
		return
	case p.burstCause == nil:
		p.burstFrom, p.weighAt = b.here.at, 0
	case b.here.at-p.burstFrom > leastPause:
		p.burstCause, p.debt = nil, 0 // the sender goes on, so it knows of no such debt
		return
	}
	p.burst = saturation{proof: proof{spot: b.here}, limit: limit, debt: int64(debt), burst: true, share: p.burst.share}
	if whole := f.cells.find(&b.traffic[b.dir].meter); whole != nil {
		p.burst.rate = whole.secondBits + whole.secondCalls*int64(b.packet.TransportBits)
	}
	if p.debt >= p.weighAt {
		p.burstCause, p.burst.share = b.busiest(f)
		p.weighAt = p.debt * 9 / 8
	}
}

// judgeSlots looks back over three seconds that have just ended.
func (b *builder) judgeSlots(f *flow, limit int) {
	p := &f.pace
	var total, second, debt int64
	for i := range busySlots {
		s := p.slots[(p.slot+1+int64(i))%busySlots]
		second, debt = second+s.bits, max(debt, s.debt)
		if (i+1)%slotsPerSecond == 0 {
			if 100*second < evenPercent*8*int64(limit) {
				return
			}
			total, second = total+second, 0
		}
	}
	s := saturation{limit: limit, rate: total * int64(slotsPerSecond) / busySlots, debt: debt}
	if 100*s.load() < busyPercent {
		return
	}
	var cause *line
	if cause, s.share = b.busiest(f); cause != nil {
		if best := &b.cluesOf(cause).saturation; s.load() > best.load() {
			b.prove(&s.proof)
			*best = s
		}
	}
}

// busiest returns the flow's largest row of the last second, and its share.
func (b *builder) busiest(f *flow) (l *line, share float64) {
	var most int64
	for i := range f.cells.list {
		if c := &f.cells.list[i]; c.meter.line != nil && c.secondBits > most {
			l, most = c.meter.line, c.secondBits
		}
	}
	if whole := f.cells.find(&b.traffic[b.dir].meter); whole != nil {
		share = min(ratio(float64(most), float64(whole.secondBits)), 1)
	}
	return l, share
}
