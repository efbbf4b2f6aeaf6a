package content

import (
	"repprof/decode/span"
	"repprof/internal/codec"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// value moves past one value that is sent whole, and whose span is i.
func (d *reader) value(n *node, i int) outcome {
	r, l, sized := &d.r, d.l, true
	switch n.typ.Kind {
	case schema.RepMovement:
		wire.SkipMovement(r, &l.dialect, &l.movement)
	case schema.Object:
		wire.ReadObject(r)
	case schema.Quantized:
		wire.SkipQuantized(r, &l.dialect, n.typ.Scale)
	case schema.Rotator:
		wire.SkipRotator(r, wire.ShortRotation)
	case schema.Ranged:
		r.Ranged(n.typ.Max)
	case schema.Packed:
		r.Packed()
	case schema.String:
		wire.SkipString(r)
	case schema.Name:
		wire.SkipName(r)
	case schema.Text:
		sized = wire.SkipText(r, &l.dialect)
	case schema.UniqueNetID:
		wire.SkipUniqueNetID(r)
	case schema.Tag:
		sized = wire.SkipTag(r, &l.dialect, &l.tags)
	case schema.TagContainer:
		for count := wire.ReadTagCount(r, &l.tags); count > 0 && sized && r.OK(); count-- {
			sized = wire.SkipTag(r, &l.dialect, &l.tags)
		}
	case schema.Composite:
		return d.structure(n, i)
	case schema.Array, schema.List:
		return d.elements(n, i)
	case schema.Instanced:
		sized = wire.ReadObject(r) == wire.NullGUID
	case schema.Opaque:
		sized = false
	case schema.FastArray, schema.Delta:
		return contradicted // its handle is reserved, and never sent
	default:
		r.Advance(n.width)
	}
	if !sized {
		return d.checked(stopped)
	}
	return d.checked(complete)
}

// whole reads a value as a span of its own, whose head began at start.
func (d *reader) whole(n *node, start int, kind span.Kind, depth uint8) outcome {
	i := d.begin(n.row, start, kind, depth)
	return d.end(i, d.value(n, i))
}

// structure reads a struct that is sent whole, and whose span is i.
func (d *reader) structure(n *node, i int) outcome {
	start := d.r.Pos()
	o := d.members(n, d.spans[i].Depth+1)
	// Where a game has put content of its own in the engine's wrapper, it is not that struct.
	if len(d.spans) > i+1 || !n.typ.Struct.Stock || codec.Of(n.typ).Count == nil {
		d.instance(n.structRow, d.r.Pos()-start)
	}
	return o
}

// members reads the members of a struct in order, with no handles.
func (d *reader) members(n *node, depth uint8) outcome {
	c, nodes := codec.Of(n.typ), d.l.membersOf(n)
	switch {
	case c.Assumed:
		return stopped
	case c.Count != nil:
		return d.content(n, depth)
	}
	return d.sequence(c.Members, nodes, depth)
}

// sequence reads members, which are the first of those that have these nodes.
func (d *reader) sequence(members []codec.Member, nodes []*node, depth uint8) outcome {
	r, tested := &d.r, make([]uint64, 0, 32)
	for i := range members {
		m, value := &members[i], uint64(0)
		for k := 0; k < m.Repeat && m.Sent(tested); k++ {
			start := r.Pos()
			if m.PresenceBit && !r.Bool() {
				d.end(d.begin(nodes[i].row, start, span.Member, depth), complete)
				continue
			}
			if m.Tested {
				value = m.Peek(r)
			}
			if o := d.whole(nodes[i], start, span.Member, depth); o != complete {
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
	r, c, first := &d.r, codec.Of(n.typ), len(d.spans)
	length := c.ReadCount(r)
	if !r.OK() {
		return contradicted
	}
	stop, end := r.Pos()+length, r.End()
	r.Seek(r.Pos(), stop)
	if d.sequence(c.Members, n.members, depth) != complete || !r.Done() {
		d.spans = d.spans[:first]
		d.unproven += length
	}
	r.Seek(stop, end)
	return d.checked(complete)
}

// elements reads a list, or an array that is sent whole, as in a parameter.
func (d *reader) elements(n *node, i int) outcome {
	if n.inner == nil {
		d.l.compileArray(n)
	}
	count, depth := int32(codec.Of(n.typ).ReadCount(&d.r)), d.spans[i].Depth+1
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
