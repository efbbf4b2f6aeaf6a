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
	debt  float64 // in bits
	slot  int64
	slots [busySlots]int64
	// burst is the debt after the last packet that replicated anything, if it is a second's worth.
	burst      saturation
	burstCause *line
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
	if slot := int64(now / slotTime); slot != p.slot {
		if slot == p.slot+1 {
			b.judgeSlots(f, limit)
		}
		for i := max(p.slot+1, slot-busySlots+1); i <= slot; i++ {
			p.slots[i%busySlots] = 0
		}
		p.slot = slot
	}
	p.slots[p.slot%busySlots] += bits
	p.debt = max(p.debt-rate*(now-p.last).Seconds(), -rate*maxCredit.Seconds()) + float64(bits)
	p.last = now

	if p.burstCause != nil && now-p.burst.at >= leastPause {
		if best := &b.cluesOf(p.burstCause).saturation; p.burst.load() > best.load() {
			*best = p.burst
		}
		p.burstCause = nil
	}
	if f.replicated {
		f.replicated, p.burstCause = false, nil
		if p.debt >= rate {
			p.burst = saturation{proof: proof{spot: b.here}, limit: limit, debt: int64(p.debt), burst: true}
			if whole := f.cells.find(&b.traffic[b.dir].meter); whole != nil {
				p.burst.rate = whole.secondBits + whole.secondCalls*int64(b.packet.TransportBits)
			}
			p.burstCause, p.burst.share = b.busiest(f)
		}
	}
}

// judgeSlots looks back over three seconds that have just ended.
func (b *builder) judgeSlots(f *flow, limit int) {
	p := &f.pace
	var total, second int64
	for i := range busySlots {
		second += p.slots[(p.slot+1+int64(i))%busySlots]
		if (i+1)%slotsPerSecond == 0 {
			if 100*second < evenPercent*8*int64(limit) {
				return
			}
			total, second = total+second, 0
		}
	}
	s := saturation{limit: limit, rate: total * int64(slotsPerSecond) / busySlots, debt: int64(max(p.debt, 0))}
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
