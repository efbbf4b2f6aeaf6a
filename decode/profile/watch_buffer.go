package profile

import (
	"fmt"
	"strings"
	"time"

	"repprof/decode/span"
)

const (
	// nearlyFullPercent is the depth from which a close is taken for an overflow.
	nearlyFullPercent = 90
	// leastStall is the shortest wait behind a lost bunch that is kept.
	leastStall = 250 * time.Millisecond
)

type overflow struct {
	happened, stated bool
	dir              span.Direction
}

// heldAt names a bunch that is in a buffer by its row, or else as well as it can.
func (c *conn) heldAt(index uint32, dir span.Direction, seq int64) string {
	if ch := c.channels[index]; ch != nil {
		if q := &ch.lane(dir).held; seq >= q.Head() && seq < q.Tail() && q.At(seq).line.class != nil {
			return q.At(seq).line.subject
		}
		if ch.actor != nil {
			return ch.actor.class.name
		}
	}
	return fmt.Sprintf("channel %d", index)
}

func (b *builder) stall(e *span.Event) {
	key := stallKey{b.conn.heldAt(e.Channel, e.Dir, e.Value), e.Dir}
	s, known := b.stalls[key]
	if e.Wait <= s.wait || !known && len(b.stalls) >= maxCulprits {
		return
	}
	s = stall{wait: e.Wait, channel: e.Channel}
	b.prove(&s.proof)
	put(&b.stalls, key, s)
}

type stallKey struct {
	subject string
	dir     span.Direction
}

type stall struct {
	proof
	wait    time.Duration
	channel uint32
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

func (b *builder) inferOverflow() {
	c := b.conn
	for dir := range c.flows {
		if at := c.flows[dir].nearlyFull; !c.overflow.happened && at > 0 && b.here.at-at <= time.Second {
			c.overflow = overflow{happened: true, dir: span.Direction(dir)}
		}
	}
}
