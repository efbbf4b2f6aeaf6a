package iris

import (
	"slices"

	"repprof/decode/internal/emit"
	"repprof/decode/span"
)

// hold keeps a part, with its header, until it is known whose it is.
func (c *Conn) hold(it *item, r *reading) {
	// Parts that hold each other could be read without end.
	if r.isJoined && it.id == 0 {
		c.lose(reasonBadBunch, it)
		return
	}
	held := heldPart{part: it.part, id: it.id, head: it.head, bits: it.bits - it.head}
	if c.unit.root != nil {
		held.root = c.unit.root.GUID
	}
	data := &c.shared.joined
	data.Reset()
	data.Copy(c.p.Data, int(it.start+it.head), int(held.bits))
	held.data = slices.Clone(data.Bytes())
	if c.sides[c.p.Dir].add(held, c.p.Time) {
		c.shared.heldBytes += held.size()
	} else {
		c.p.Overhead[span.Resent] += it.bits
	}
}

// reportWholes reports the wholes that need not wait, or with all every one.
func (c *Conn) reportWholes(all bool) {
	for joiner := &c.sides[c.p.Dir].joiner; len(joiner.wholes) > 0; {
		w := joiner.next(c.p.Time, all || c.shared.heldBytes > c.shared.MaxHeldBytes)
		if w == nil {
			return
		}
		c.reportWhole(w)
	}
}

func (c *Conn) reportWhole(w *whole) {
	var header, bits int32
	data := &c.shared.joined
	data.Reset()
	for i := range w.parts {
		part := &w.parts[i]
		header, bits = header+part.head, bits+part.bits
		data.Copy(part.data, 0, int(part.bits))
		c.shared.heldBytes -= part.size()
	}
	start := emit.Data(c.p, data.Bytes())
	rest := item{start: start, bits: bits}
	r, reason := c.readWhole(w, int(start))
	if r != nil {
		c.report(r, header)
		rest.start, rest.bits, header = int32(r.told), start+bits-int32(r.told), 0
	}
	if header+rest.bits > 0 {
		c.reportRest(w, r, &rest, header, reason)
	}
}

// readWhole reads as much of a whole as can be, from that bit of the packet's data. It
// returns nil if that is nothing, and the reason for what is left.
func (c *Conn) readWhole(w *whole, start int) (r *reading, reason string) {
	first, parser, data := w.first(), &c.shared.parser, c.p.Data
	end, reason := start+w.bitsBeforeGap(), reasonUnfinished
	var parse func(layout) trial
	switch isHuge := first.kind == blobHuge && first.id == 0; {
	case !w.hasFirst():
		return nil, reason
	case isHuge && w.isComplete():
		parse, reason = func(l layout) trial { return parser.huge(data, start, end, l) }, reasonBadBunch
	case isHuge:
		parse = func(l layout) trial { return parser.hugeStart(data, start, end, l) }
	case first.kind != blobRPC:
		return nil, reasonGamesOwn
	case w.isComplete():
		parse = func(l layout) trial {
			return parser.largeRPC(data, start, end, l, first.root, first.id, first.reliable)
		}
		reason = reasonBadBunch
	default:
		return nil, reason
	}
	c.finder.read(end-start, parse)
	if parser.end == endsBadly {
		return nil, reason
	}
	parser.isJoined = true
	return &parser.reading, reason
}

// reportRest reports what could not be read of a whole. r is the reading of its start, or nil.
func (c *Conn) reportRest(w *whole, r *reading, rest *item, header int32, reason string) {
	var root *object
	id, isState := w.first().root, false
	if r != nil && r.rootBits >= w.reach() {
		id, isState = r.batches[len(r.batches)-1].root, true
	}
	if id != 0 {
		root = c.findRoot(id)
	}
	c.begin(root, rest.start)
	c.frame(header)
	c.unit.bunch.Bits = rest.bits
	if isState {
		c.state(rest, false)
	} else {
		c.lose(reason, rest)
	}
	c.finish()
}
