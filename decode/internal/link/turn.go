package link

import (
	"repprof/decode/span"
	"repprof/internal/wire"
)

// Numbers are a data packet's sequence and ack, as on the wire.
type Numbers struct{ Seq, Ack uint16 }

// Numbers reads them from a datagram, with its bitio.Slack, without checking it. It
// reports false if the datagram is too short to hold them.
func (c *Conn) Numbers(data []byte) (Numbers, bool) {
	seq, ack, ok := wire.PeekSequences(data, &c.dialect)
	return Numbers{uint16(seq), uint16(ack)}, ok
}

// Skipped is how many packets of a direction lie between the newest so far and seq.
// It is 0 for an older one, and while no sequence is known.
func (c *Conn) Skipped(dir span.Direction, seq uint16) int {
	if s := &c.sides[dir]; s.synced {
		return max(wire.SeqDiff(int(seq), int(s.newest&wire.SeqMask))-1, 0)
	}
	return 0
}

// IsEarly reports whether a packet may have overtaken another: one of its own direction, or one that it acks.
func (c *Conn) IsEarly(dir span.Direction, n Numbers) bool {
	if !c.sides[dir].synced {
		return !c.Started() || c.Parsed > c.Broken+c.Hidden
	}
	own, other := c.Skipped(dir, n.Seq), c.Skipped(1-dir, n.Ack+1)
	return own < nearSeq && other < nearSeq && own+other > 0
}

// Precedes reports whether a packet that is yet to be received was sent before an early one.
func (c *Conn) Precedes(dir span.Direction, seq uint16, earlyDir span.Direction, early Numbers) bool {
	limit := int(early.Seq)
	if dir != earlyDir {
		limit = int(early.Ack) + 1
	}
	s, before := &c.sides[dir], wire.SeqDiff(limit, int(seq))
	return 0 < before && before < nearSeq && (!s.synced || wire.SeqDiff(int(seq), int(s.newest&wire.SeqMask)) > 0)
}
