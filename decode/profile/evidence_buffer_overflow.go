package profile

import (
	"maps"
	"slices"
	"strings"
	"time"

	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
	"repprof/internal/wire"
)

// nearlyFullPercent is the depth from which a close is taken for an overflow.
const nearlyFullPercent = 90

// An overflow says whether a full reliable buffer closed one connection.
type overflow struct {
	happened, stated bool
	dir              span.Direction
	close            proof
}

// overflowed is the connections that one culprit closed, and the one that shows it best.
type overflowed struct {
	overflow
	buffer      *buffer
	connections int
}

func (e *reliableBuffers) ObserveEvent(b *builder, event *span.Event) {
	says := event.Kind == span.Message && (event.ID == wire.Failure || event.ID == wire.CloseReason)
	if !says && event.Kind != span.Closed || !b.Counted {
		return
	}
	conn, c := b.Now.Conn, e.conns.Of(b.Now.Conn)
	o := &c.overflow
	if dir, stated := statedOverflow(event.Text, b.Dir); stated {
		o.happened, o.stated, o.dir = true, true, dir
	}
	for dir := range c.flows {
		full := c.flows[dir].nearlyFull
		if !o.happened && conn.Close != "" && conn.ClosedAt == b.Position && full.Frame != 0 && b.At-full.At <= time.Second {
			o.happened, o.dir = true, span.Direction(dir)
		}
	}
	if o.happened && conn.Close != ClosedOverflow {
		conn.Close, conn.ClosedAt, o.close = ClosedOverflow, b.Position, b.prove()
	}
}

// statedOverflow reads the text of a Failure or a CloseReason that came in one
// direction, and tells which direction's buffer it says was full.
func statedOverflow(text string, from span.Direction) (span.Direction, bool) {
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	switch {
	case strings.Contains(text, "reliablebufferoverflow"):
		return from, true
	case strings.Contains(text, "toomanyreliablemessages"), strings.Contains(text, "maxreliableexceeded"):
		return 1 - from, true
	}
	return 0, false
}

func (e *reliableBuffers) addOverflow(o *overflow, deepest *buffer) {
	if !o.happened {
		return
	}
	if deepest == nil { // the acks are not in the capture
		deepest = &buffer{proof: o.close, Buffer: Buffer{Direction: directions[o.dir], Subject: "connection"}}
	}
	e.mergeOverflow(overflowed{*o, deepest, 1})
}

func (e *reliableBuffers) mergeOverflow(o overflowed) {
	had, known := e.overflows[o.buffer.Subject]
	if !known && len(e.overflows) >= maxCulprits*maxCulprits {
		return
	}
	connections := had.connections + o.connections
	if !known || o.stated && !had.stated || o.stated == had.stated && o.close.Before(&had.close.Position) {
		had = o
	}
	had.connections = connections
	sum.Put(&e.overflows, o.buffer.Subject, had)
}

func (e *reliableBuffers) writeOverflows(s *summary) {
	subjects := slices.Sorted(maps.Keys(e.overflows))
	for _, subject := range subjects[:min(len(subjects), maxCulprits)] {
		o := e.overflows[subject]
		s.p.Evidence.Overflows = append(s.p.Evidence.Overflows, Overflow{o.buffer.placed(s), s.place(o.close.Position), o.stated, o.connections})
		s.offer(rankBuffers, subject, o.close)
	}
}
