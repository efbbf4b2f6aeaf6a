package price

import (
	"math"
	"slices"
	"time"

	"repprof/decode/span"
	"repprof/internal/queue"
)

const (
	// A flow is at its rate limit while the last busyTime held from leastLoad to mostLoad
	// of it. Above that, the server's limit cannot be the one that is assumed. The
	// last onsetTime also counts, which is less steady but shows the start sooner.
	busyTime, onsetTime = 500 * time.Millisecond, 150 * time.Millisecond
	leastLoad, mostLoad = 0.9, 1.15
	// maxWait is the longest gap between an actor's updates that is put down to the limit.
	maxWait = time.Second
)

// A backlog follows what a server holds back while a client is at its rate limit. A
// change that makes room lets that through, so it saves less than it removes.
type backlog struct {
	busy, onset window
	limited     bool
	// freed is the room that the change has made since the limit was reached.
	freed int
	// paces has the fewest frames between two updates of an actor of each class.
	paces map[*span.Class]float64
}

type sent struct {
	at           time.Duration
	bits, frames int
}

// A window is a flow's latest packets.
type window struct {
	packets      queue.Queue[sent]
	bits, frames int
}

// add takes in a packet, and reports whether those of the last length are at a limit in bytes a second.
func (w *window) add(one sent, length time.Duration, limit int) bool {
	w.packets.Push(one)
	w.bits, w.frames = w.bits+one.bits, w.frames+one.frames
	for ; one.at-w.packets.At(0).at >= length; w.packets.Drop(1) {
		w.bits, w.frames = w.bits-w.packets.At(0).bits, w.frames-w.packets.At(0).frames
	}
	load := float64(w.bits) / (8 * float64(limit) * length.Seconds())
	return load >= leastLoad && load <= mostLoad
}

func (b *backlog) count(p *span.Packet, firstOfFrame bool, limit int) {
	one := sent{at: p.Time, bits: p.Bits + p.TransportBits}
	if firstOfFrame {
		one.frames = 1
	}
	busy, onset := b.busy.add(one, busyTime, limit), b.onset.add(one, onsetTime, limit)
	b.limited = busy || onset
	if !b.limited {
		b.freed = 0
	}
}

// frame is the mean time between the server's frames, in seconds.
func (b *backlog) frame() float64 {
	w := &b.busy
	oldest, newest := w.packets.At(0), w.packets.At(w.packets.Len()-1)
	if gaps := w.frames - oldest.frames; gaps > 0 && newest.at > oldest.at {
		return (newest.at - oldest.at).Seconds() / float64(gaps)
	}
	return busyTime.Seconds()
}

// missed is how many updates the limit kept from an actor that has waited that long.
func (b *backlog) missed(u *bunch, wait time.Duration) float64 {
	frame := b.frame()
	frames := math.Round(wait.Seconds() / frame)
	if frames < 1 || wait > maxWait {
		return 0
	}
	if b.paces == nil {
		b.paces = map[*span.Class]float64{}
	}
	if pace := b.paces[u.Class]; pace == 0 || frames < pace {
		b.paces[u.Class] = frames
	}
	pace := b.paces[u.Class]
	if u.frequency > 0 {
		pace = max(pace, 1/(u.frequency*frame))
	}
	return max(frames/pace-1, 0)
}

// refill adds the updates that an actor missed before the one in hand, and returns their
// bits. Each is taken to hold the rows that both this update and the one before it had.
func (p *Pricer) refill(f *flow, u *bunch, blockHeaders int) (bits int) {
	a, missed := u.actor, f.missed(u, u.wait)
	steady := slices.DeleteFunc(slices.Clone(p.charges), func(c charge) bool { return c.bits <= 0 || !slices.Contains(a.rows, c.row) })
	a.rows = a.rows[:0]
	for _, c := range p.charges {
		a.rows = append(a.rows, c.row)
	}
	if len(steady) == 0 || missed == 0 || f.freed <= 0 {
		return 0
	}
	each := blockHeaders + int(u.HeaderBits)
	for _, c := range steady {
		each += c.bits
	}
	times := func(bits int) int { return int(float64(bits) * min(missed, float64(f.freed)/float64(each))) }
	for _, c := range steady {
		bits += times(c.bits)
		if p.view.Counted {
			c.row.After += int64(times(c.bits))
			p.doubt(c.row, RateLimit)
		}
	}
	p.tally(span.BlockHeader, times(blockHeaders))
	p.tally(span.BunchHeader, times(int(u.HeaderBits)))
	bits += times(blockHeaders) + times(int(u.HeaderBits))
	f.freed -= bits
	if p.view.Counted {
		p.HeldBack += int64(bits)
	}
	return bits
}
