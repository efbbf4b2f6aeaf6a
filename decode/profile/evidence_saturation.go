package profile

import (
	"time"

	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
)

func init() { register[saturations]() }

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

// saturations finds traffic at a connection's rate limit, and the row that is most of it.
type saturations struct {
	rows  sum.ByField[saturation]
	paces sum.ByConn[[2]pace]
}

// pace follows a flow against its rate limit, as the engine's sender does.
type pace struct {
	last  time.Duration
	debt  float64 // bits sent ahead of the limit, with no credit for quiet times
	slot  int64
	slots [busySlots]slot
	// burst is the deepest debt since it passed a second's worth, which was at burstFrom.
	burst      saturation
	burstCause *sum.Row
	burstFrom  time.Duration
	weighAt    float64       // the debt at which to look for the cause again
	replicated time.Duration // the time of the last packet that held more than RPCs
}

type slot struct {
	bits, debt int64 // the debt is its deepest
}

type saturation struct {
	// load is 1 at the limit, or for a burst at a second's debt.
	load       record[float64]
	limit      int
	rate, debt int64
	burst      bool
	share      float64
}

func (s *saturation) merge(other *saturation) {
	if s.load.merge(other.load) {
		*s = *other
	}
}

func (*saturations) Follows(span.Direction) bool { return true }

func (e *saturations) Observe(b *builder) {
	packet, conn := b.Now.Packet, b.Now.Conn
	if packet.Bits == 0 || !b.Counted || conn.Src.Server.Replay {
		return
	}
	p, now, limit := &e.paces.Of(conn)[b.Dir], b.At, rateLimit(conn.Src, conn.Netspeed)
	rate, bits := float64(8*limit), int64(packet.Bits+packet.TransportBits)
	if next := int64(now / slotTime); next != p.slot && !b.Joining {
		if next == p.slot+1 {
			e.judgeSlots(b, p, limit)
		}
		for i := max(p.slot+1, next-busySlots+1); i <= next; i++ {
			p.slots[i%busySlots] = slot{}
		}
		p.slot = next
	}
	p.debt = max(p.debt-rate*(now-p.last).Seconds(), 0) + float64(bits)
	p.last = now
	if !b.Joining {
		current := &p.slots[p.slot%busySlots]
		*current = slot{current.bits + bits, max(current.debt, int64(p.debt))}
	}
	if b.Dir == span.Down && (p.burstCause != nil || p.debt >= rate) {
		e.followBurst(b, p, limit)
	}
	if b.Replicated {
		p.replicated = now
	}
}

// followBurst follows a debt of a second or more, and keeps it once replication is seen to stop.
func (e *saturations) followBurst(b *builder, p *pace, limit int) {
	rate, steadyFrom := float64(8*limit), b.Now.Conn.SteadyFrom()
	// A join may stall for as long as it likes within its warm-up.
	stalled := b.At-max(p.burstFrom, p.replicated, steadyFrom) >= leastPause
	lasts := p.burst.load.At+time.Duration(p.burst.load.value*float64(time.Second)) >= steadyFrom+time.Second-maxCredit
	if p.burstCause != nil && stalled && lasts {
		e.rows.Of(&b.Now, &p.burstCause.Own).merge(&p.burst)
	}
	debt := p.debt - rate*maxCredit.Seconds()
	switch {
	case debt < rate:
		if b.Replicated || debt <= 0 {
			p.burstCause = nil
		}
		return
	case p.burstCause == nil:
		p.burstFrom, p.weighAt, p.burst = b.At, 0, saturation{}
	case b.Replicated && b.At-p.burstFrom > leastPause:
		p.burstCause, p.debt = nil, 0 // the sender goes on, so it knows of no such debt
		return
	case int64(debt) <= p.burst.debt:
		return
	}
	packets, bits := b.Flow.LastSecond()
	p.burst = saturation{
		load:  record[float64]{ratio(float64(int64(debt)), rate), b.here()},
		limit: limit, rate: max(bits+packets*int64(b.Now.Packet.TransportBits), int64(p.debt)), debt: int64(debt), burst: true, share: p.burst.share,
	}
	if p.debt >= p.weighAt {
		p.burstCause, p.burst.share = busiest(b.Flow)
		if b.Joining {
			p.burstCause, p.burst.share = b.Flow.BusiestJoining()
		}
		p.weighAt = p.debt * 33 / 32
	}
}

// judgeSlots looks back over three seconds that have just ended.
func (e *saturations) judgeSlots(b *builder, p *pace, limit int) {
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
	rate := total * int64(slotsPerSecond) / busySlots
	load := ratio(float64(rate), float64(8*limit))
	if 100*load < busyPercent {
		return
	}
	cause, share := busiest(b.Flow)
	if cause == nil {
		return
	}
	if best := e.rows.Of(&b.Now, &cause.Own); best.load.raise(b, load) {
		*best = saturation{load: best.load, limit: limit, rate: rate, debt: debt, share: share}
	}
}

// busiest returns the flow's largest row of the last second, and its share.
func busiest(f *sum.Flow) (*sum.Row, float64) {
	row, most := f.Busiest()
	_, bits := f.LastSecond()
	return row, min(ratio(float64(most), float64(bits)), 1)
}

func (*saturations) Destroy(*builder, *span.Object) {}

func (e *saturations) End(b *builder) { e.paces.Remove(b.Now.Conn) }

func (e *saturations) Merge(other *saturations, _ *builder) {
	e.rows.Merge(&other.rows, (*saturation).merge)
}

func (e *saturations) Write(s *summary) {
	for cost, row := range s.Rows.List {
		if v := e.rows.Get(row.Own.Key); v.limit > 0 {
			s.p.Evidence.Saturations = append(s.p.Evidence.Saturations, Saturation{s.witness(cost, v.load.proof), v.limit, v.rate, v.debt, v.burst, v.share})
		}
	}
}
