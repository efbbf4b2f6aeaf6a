package content

import (
	"repprof/decode/internal/emit"
	"repprof/decode/span"
	"repprof/internal/codec"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// whole reads a value that is sent whole, as a span whose head began at start.
func (d *reader) whole(n *node, start int, kind span.Kind, depth uint8) outcome {
	r := &d.r
	if n.leaf {
		if n.tagged {
			d.beforeTag(n)
		}
		head := r.Pos() - start
		if !n.codec.Measure(r, &d.l.format) || !r.OK() {
			return d.checked(stopped)
		}
		emit.Span(&d.spans, n.row, start, head, r.Pos()-start, kind, depth)
		return d.checked(complete)
	}
	i := d.begin(n.row, start, kind, depth)
	switch n.typ.Kind {
	case schema.Composite:
		return d.end(i, d.structure(n, i))
	case schema.Array, schema.List:
		return d.end(i, d.elements(n, i))
	case schema.Instanced:
		return d.end(i, d.body(n, i))
	}
	return d.end(i, contradicted) // a custom delta's handle is reserved, and never sent
}

// structure reads a struct that is sent whole, and whose span is i.
func (d *reader) structure(n *node, i int) outcome {
	start := d.r.Pos()
	o := d.members(n, d.spans[i].Depth+1)
	// Where a game has put content of its own in the engine's wrapper, it is not that struct.
	if len(d.spans) > i+1 || !n.typ.Struct.Stock || n.codec.Count == nil {
		d.instance(n.structRow, d.r.Pos()-start)
	}
	return o
}

// members reads the members of a struct in order, with no handles.
func (d *reader) members(n *node, depth uint8) outcome {
	c, nodes := n.codec, d.l.membersOf(n)
	if c.Assumed {
		if d.doubting {
			return stopped
		}
		d.assumed = true
	}
	if c.Count != nil {
		return d.content(n, depth)
	}
	return d.sequence(c.Members, nodes, depth)
}

// sequence reads members, which are the first of those that have these nodes.
func (d *reader) sequence(members []codec.Member, nodes []*node, depth uint8) outcome {
	r, tested := &d.r, make([]uint64, 0, 16)
	for i := range members {
		m, n, value := &members[i], nodes[i], uint64(0)
		for range m.Times(tested) {
			start := r.Pos()
			if m.PresenceBit && !r.Bool() {
				emit.Span(&d.spans, n.row, start, 1, 1, span.Member, depth)
				continue
			}
			if m.Tested {
				value = m.Peek(r)
			}
			if head := r.Pos() - start; n.width > 0 {
				r.Advance(n.width)
				emit.Span(&d.spans, n.row, start, head, head+n.width, span.Member, depth)
			} else if o := d.whole(n, start, span.Member, depth); o != complete {
				return o
			}
		}
		if m.Tested {
			tested = append(tested, value)
		}
	}
	return d.checked(complete)
}

// content reads a struct that has a length. Whatever it holds, its end is known.
func (d *reader) content(n *node, depth uint8) outcome {
	r, c, first := &d.r, n.codec, len(d.spans)
	length := c.ReadCount(r)
	if !r.OK() {
		return contradicted
	}
	start, stop, end := r.Pos(), r.Pos()+length, r.End()
	r.Seek(start, stop)
	if d.sequence(c.Members, n.members, depth) != complete || !r.Done() {
		// The game has added to the content, or changed it.
		d.spans = d.spans[:first]
		d.unproven += length
		r.Seek(start, stop)
		if sound := c.SoundMembers(r, &d.l.format); sound > 0 {
			r.Seek(start, stop)
			d.sequence(c.Members[:sound], n.members, depth)
			d.rest(n, depth)
		}
	}
	r.Seek(stop, end)
	return d.checked(complete)
}

// rest adds a span for what the members of a struct leave of its length.
func (d *reader) rest(n *node, depth uint8) {
	if r := &d.r; r.Left() > 0 {
		emit.Span(&d.spans, d.l.restOf(n), r.Pos(), 0, r.Left(), span.Member, depth)
	}
}

// body reads an instanced value, whose span is i. Its struct is its one member.
func (d *reader) body(n *node, i int) outcome {
	guid := wire.ReadObject(&d.r)
	if guid == wire.NullGUID || !d.r.OK() {
		return d.checked(complete)
	}
	if d.guids == nil || d.instanced == codec.MaxInstancedDepth {
		return stopped
	}
	body := d.l.body(n, d.guids.Name(guid))
	if body == nil {
		return stopped
	}
	d.instanced++
	o := d.whole(body, d.r.Pos(), span.Member, d.spans[i].Depth+1)
	d.instanced--
	return o
}

// elements reads a list, or an array that is sent whole, as in a parameter.
func (d *reader) elements(n *node, i int) outcome {
	if n.inner == nil {
		d.l.compileArray(n)
	}
	count, depth := int32(n.codec.ReadCount(&d.r)), d.spans[i].Depth+1
	d.spans[i].Value = count
	for index := range count {
		at := len(d.spans)
		if o := d.whole(n.element, d.r.Pos(), span.Element, depth); o != complete {
			return o
		}
		d.spans[at].Value = index
	}
	return d.checked(complete)
}
