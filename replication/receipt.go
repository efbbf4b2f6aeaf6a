package replication

import "repprof/replication/internal/transport"

// A receipt is something that waits to hear what became of its packets. The common
// case, a single property, allocates nothing.
type receipt struct {
	transport.Sent
	lost    bool
	cell    int32
	replica *replica
	other   pending
}

// send sends the bunch that has been written, and notes what the client will have.
func (ch *actorChannel) send() bool {
	c, b := ch.conn, &ch.conn.world.bunch
	if !ch.opened {
		ch.Written = c.world.actorBits(ch.actor.Class())
	}
	sent, ok := c.peer.send(ch.Channel, !ch.opened, c.exportPieces())
	if !ok {
		return false
	}
	ch.opened = true
	for _, v := range b.values {
		if v.replica.known[v.cell] = v.value; !sent.Reliable {
			c.receipts.Push(receipt{Sent: sent, replica: v.replica, cell: int32(v.cell)})
		}
	}
	for _, p := range b.pending {
		p.commit()
		c.receipts.Push(receipt{Sent: sent, other: p})
	}
	return true
}

func (c connHandler) Settled(packet int64, delivered bool) {
	for i := 0; !delivered && i < c.receipts.Len() && c.receipts.At(i).First <= packet; i++ {
		c.receipts.At(i).lost = true
	}
	for c.receipts.Len() > 0 && c.receipts.At(0).Last <= packet {
		if r := c.receipts.Pop(); r.other != nil {
			r.other.settle(!r.lost, r.Reliable)
		} else if r.lost {
			r.replica.known[r.cell], r.replica.channel.dirty = unknown, true
		}
	}
}

// A deltaSend is the changes to a plain array, on their way.
type deltaSend struct {
	replica      *replica
	cell         int
	before, sent cell
}

func (s *deltaSend) commit() { s.replica.known[s.cell] = s.sent }

func (s *deltaSend) settle(delivered, reliable bool) {
	if r := s.replica; !delivered && !reliable {
		r.known[s.cell] = forget(r.object.class.shape.leaves[s.cell], r.known[s.cell], s.before, s.sent)
		r.channel.dirty = true
	}
}
