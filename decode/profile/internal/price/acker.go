package price

import "time"

const (
	// keepAlive is the longest that the engine sends nothing.
	keepAlive = 200 * time.Millisecond
	// slowestAck is longer than a frame, and shorter than keepAlive.
	slowestAck = keepAlive / 2
)

// An acker says which of a flow's packets would go out with no bunch in them: those
// that ack the other side, and those that keep the connection alive.
type acker struct {
	// frameAt is the time of the last recorded frame, and sentAt of the last that would still send.
	frameAt, sentAt time.Duration
	// wasDue is set if the recorded traffic has given it something to ack since, and due if the changed traffic has.
	wasDue, due bool
	heard       bool // the capture has the other direction
	// emptyAt is the time of the first empty packet that it has not answered, or 0.
	emptyAt time.Duration
	// ignoresEmpty is set once it has left one unanswered. The engine acks those too.
	ignoresEmpty bool
}

// hear takes in a packet of the other direction, which is f's.
func (a *acker) hear(f *flow) {
	a.heard = true
	switch {
	case !a.ignoresEmpty:
		a.wasDue, a.due = true, a.due || f.after.sent
		if f.lastBody == 0 && a.emptyAt == 0 {
			a.emptyAt = f.last
		}
	case f.lastBody > 0:
		a.wasDue, a.due = true, a.due || !f.emptied()
	}
}

// needsPacket starts a frame. It takes whether the recorded one was empty, and whether the last would be sent.
func (a *acker) needsPacket(now time.Duration, wasEmpty, lastSent bool) (needed bool) {
	if lastSent {
		a.sentAt = a.frameAt
	}
	a.ignoresEmpty = a.ignoresEmpty || a.emptyAt != 0 && now-a.emptyAt > slowestAck
	needed = a.due || !a.heard || now-a.sentAt >= keepAlive || wasEmpty && !a.wasDue
	a.frameAt, a.emptyAt, a.wasDue, a.due = now, 0, false, false
	return needed
}
