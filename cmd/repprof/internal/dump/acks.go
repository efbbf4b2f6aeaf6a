package dump

import (
	"fmt"
	"time"

	"repprof/decode/span"
	"repprof/internal/queue"
	"repprof/internal/wire"
)

const (
	// A packet is shown once it is acked, or after this long, or once this many wait behind it.
	maxAckWait = 5 * time.Second
	maxWaiting = 1 << 14
	// lateAck is how long a packet must go without an ack for that to be worth a note.
	lateAck = time.Second
)

// A fate is what the receiver's acks say of one packet.
type fate struct {
	lane    *lane
	seq     int
	time    time.Duration
	settled bool
	nakedBy int64 // the frame that says it was lost, or 0
}

// A lane is one direction of a connection.
type lane struct {
	unsettled queue.Queue[*fate]
	acked     bool // the capture has packets of the other direction
}

// acks follows the packets whose fate is of interest.
type acks struct {
	lanes map[*span.Conn]*[2]lane
	now   time.Duration
}

func isNumbered(p *span.Packet) bool {
	return p.Bits > 0 && !p.Handshake && !p.Broken && !p.Conn.Server.Replay
}

// observe takes every packet, before it is shown.
func (a *acks) observe(p *span.Packet) {
	a.now = p.Time
	if a.lanes[p.Conn] == nil {
		a.lanes[p.Conn] = new([2]lane)
	}
	lanes := a.lanes[p.Conn]
	if isNumbered(p) {
		lanes[1-p.Dir].settle(p)
	}
	for _, e := range p.Events {
		if e.Kind == span.Ended {
			delete(a.lanes, p.Conn)
		}
	}
}

func (l *lane) settle(p *span.Packet) {
	l.acked = true
	lost := map[int]bool{}
	for _, e := range p.Events {
		if e.Kind == span.Lost {
			lost[int(e.Value)] = true
		}
	}
	for l.unsettled.Len() > 0 && !p.Stale && wire.SeqDiff(p.Ack, (*l.unsettled.At(0)).seq) >= 0 {
		f := l.unsettled.Pop()
		f.settled = true
		if lost[f.seq] {
			f.nakedBy = p.Frame
		}
	}
}

// follow returns the fate of the packet in hand, or nil if no ack can tell it. A receiver
// NAKs the later pieces of a bunch that lacks one, so the last piece tells of them all.
func (a *acks) follow(p *span.Packet) *fate {
	if !isNumbered(p) || p.Stale {
		return nil
	}
	l := &a.lanes[p.Conn][p.Dir]
	if l.unsettled.Len() == maxWaiting {
		l.unsettled.Pop()
	}
	f := &fate{lane: l, seq: p.Seq, time: p.Time}
	l.unsettled.Push(f)
	return f
}

// isDue reports whether a packet need wait no longer.
func (a *acks) isDue(p *packet) bool {
	return p.fate == nil || p.fate.settled || a.now-p.fate.time > maxAckWait
}

// annotate adds to a packet what became of it.
func (a *acks) annotate(p *packet) {
	f := p.fate
	switch {
	case f == nil:
	case f.nakedBy != 0:
		p.Lost, p.Notes = true, append(p.Notes, fmt.Sprintf("lost: packet %d NAKs it", f.nakedBy))
	case !f.settled && f.lane.acked && a.now-f.time >= lateAck:
		p.Notes = append(p.Notes, "not acked")
	}
}
