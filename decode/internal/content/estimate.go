package content

import (
	"repprof/decode/internal/emit"
	"repprof/decode/internal/infer"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// estimates reports whether a layout's values of unknown size may be placed. Where
// handles may be missing from it, too many readings would be wrong.
func (l *layout) estimates() bool {
	if l.extensible || l.class.Incomplete != "" {
		return false
	}
	for c := l.class; c != nil; c = c.Parent {
		// That is how schema check drafts the handles that it has seen, and there may be more.
		if n := len(c.Properties); n > 0 && c.Properties[n-1].Name == "Unknown" && c.Properties[n-1].Type.Kind == schema.Opaque {
			return false
		}
	}
	return true
}

// afterOpaque follows the reading of a block that stopped, or whose class has had a value
// of unknown size. It reports false if the packet is worth reading again once the Learner has seen it.
func (d *Decoder) afterOpaque(c *Conn, k *class, p *span.Packet, b *span.Block, o outcome, fresh bool) (final bool) {
	switch {
	case d.learner.NoEstimates || !b.HasProperties:
	case o == stopped && d.read.opaqueAt > 0 && k.layout.estimates():
		return d.estimate(c, k, p, b, fresh)
	case o == complete && fresh:
		c.offerWhole(k, p, d.read.spans[b.Spans.From:])
	}
	return true
}

// estimate reads again a block that has just stopped at a value of unknown size.
func (d *Decoder) estimate(c *Conn, k *class, p *span.Packet, b *span.Block, fresh bool) (final bool) {
	if k.widths == nil {
		k.widths = d.learner.widthsOf(k.layout)
	}
	var rest bitio.Reader
	rest.Reset(p.Data, d.read.opaqueAt, int(b.Start+b.Bits))
	lesson, spans := k.widths, d.read.spans[b.Spans.From:]
	if fresh && c.offerOpaque(k, p, spans, rest, true) {
		return false
	}
	pieces := d.solver.Place(lesson.model, rest)
	if fresh && !isWhole(pieces) && c.offerOpaque(k, p, spans, rest, false) {
		return false
	}
	if len(pieces) > 0 && pieces[0].Handle != 0 {
		if k.estimated == nil {
			k.estimated = newLayout(k.layout.in, k.layout.class, k.layout.owner, d)
			k.estimated.inferred, k.estimated.estimated = k.layout.inferred, true
		}
		p.Overhead[span.BlockHeader] -= int32(d.read.overhead)
		d.read.spans = d.read.spans[:b.Spans.From]
		d.read.place(k.layout, k.estimated, p.Data, b, pieces)
		p.Overhead[span.BlockHeader] += int32(d.read.overhead)
	}
	return !lesson.waiting
}

// isWhole reports whether pieces leave nothing out.
func isWhole(pieces []infer.Piece) bool {
	end := int32(0)
	for _, piece := range pieces {
		if piece.Start != end {
			return false
		}
		end = piece.End
	}
	return len(pieces) > 0 && pieces[len(pieces)-1].Handle == 0
}

// place appends the spans of b: by its layout up to the first value of unknown size,
// and from there by the pieces, with the rows of the estimated layout.
func (d *reader) place(known, estimated *layout, data []byte, b *span.Block, pieces []infer.Piece) {
	r, base, end := &d.r, d.opaqueAt, int(b.Start+b.Bits)
	r.Reset(data, int(b.Start)+1, end)
	d.l, d.overhead = known, 1
	for r.Pos() < base {
		start := r.Pos()
		d.sized(d.enter(r.Packed(), start), start)
	}
	d.l = estimated
	at := base
	for _, piece := range pieces {
		start := base + int(piece.Start)
		if start > at {
			d.skip(at, start)
		}
		at = base + int(piece.End)
		if piece.Handle == 0 && 1+at-start != streamOverhead {
			d.skip(start, end) // the engine never writes a 0 in more than one byte
			return
		}
		if piece.Handle == 0 {
			d.release(0, start)
			d.overhead = streamOverhead
			d.placeFields(at, end)
			return
		}
		r.Seek(base+int(piece.Value), at)
		n := d.enter(uint64(piece.Handle), start)
		// The solver may have found another end than the reader does, where the bits are none that the engine writes.
		if first := len(d.spans); piece.Unsized || !d.sized(n, start) || !r.Done() {
			d.spans = d.spans[:first]
			d.unsized(n, start, base+int(piece.Value), at)
		}
	}
	d.skip(at, end)
}

// enter returns the node of one of the class's handles, which starts there.
func (d *reader) enter(handle uint64, start int) *node {
	t := &d.l.properties
	n := t.nodes[handle-1]
	if n == nil {
		n = d.l.compileHandle(t, handle-1)
	}
	d.hold(n, 0, start)
	return n
}

// sized reads a property whose type gives its size, and reports whether it did.
func (d *reader) sized(n *node, start int) bool {
	if n.typ.Kind != schema.Array {
		return d.whole(n, start, span.Top, 0) == complete
	}
	holders, i := len(d.holders), d.begin(n.row, start, span.Top, 0)
	o := d.end(i, d.array(n, i))
	d.holders = d.holders[:holders]
	return o == complete
}

// unsized adds the span of a property of which only the place is known.
func (d *reader) unsized(n *node, start, value, end int) {
	s := emit.Span(&d.spans, d.l.unreadOf(n), start, value-start, end-start, span.Top, 0)
	if n.typ.Kind == schema.Array {
		s.Value = int32(d.r.PeekAt(value) % (1 << wire.ArrayCountBits))
	}
	if n.typ.Kind == schema.Composite {
		d.l.membersOf(n)
		d.instance(n.structRow, end-value)
	}
}

// unreadOf returns the row of a node's values whose inside is not read.
func (l *layout) unreadOf(n *node) *span.Row {
	if n.unread == nil {
		row := *n.row
		row.Opaque = true
		n.unread = l.rows.row(row)
	}
	return n.unread
}

// skip leaves bits unattributed. A struct that was being read may go on in them.
func (d *reader) skip(start, end int) {
	d.holders = d.holders[:0]
	d.r.Seek(start, end)
	d.leave(start, span.ReasonOpaque)
}

func (d *reader) placeFields(start, end int) {
	first := len(d.spans)
	d.r.Seek(start, end)
	if start < end && d.fields() == contradicted {
		d.spans = d.spans[:first]
		d.skip(start, end)
	}
}

// newSolver returns one that checks fields against their declarations.
func newSolver() *infer.Solver {
	trial, layouts := &reader{unattributed: trialUnattributed}, map[*infer.Class]*layout{}
	return &infer.Solver{Fields: func(k *infer.Class, r bitio.Reader) bool {
		if layouts[k] == nil {
			layouts[k] = newLayout(k.In, k.Class, nil, trialRows{})
			layouts[k].format = k.Format
		}
		trial.r, trial.l, trial.spans = r, layouts[k], trial.spans[:0]
		return trial.fields() != contradicted
	}}
}
