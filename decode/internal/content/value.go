package content

import (
	"repprof/decode/span"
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
		_, sized = wire.ReadText(r)
	case schema.UniqueNetID:
		new(wire.UniqueNetID).Read(r)
	case schema.Tag:
		sized = wire.SkipTag(r, &l.dialect, &l.tags)
	case schema.TagContainer:
		for count := wire.ReadTagCount(r, &l.tags); count > 0 && sized && r.OK(); count-- {
			sized = wire.SkipTag(r, &l.dialect, &l.tags)
		}
	case schema.Composite:
		start := r.Pos()
		o := d.members(n, d.spans[i].Depth+1)
		d.instance(n.structRow, r.Pos()-start)
		return o
	case schema.Array:
		return d.elements(n, i)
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

// members reads the members of a struct in order, with no handles.
func (d *reader) members(n *node, depth uint8) outcome {
	r, floor, o := &d.r, len(d.flags), complete
	for _, m := range d.l.membersOf(n) {
		flag := false
		if (m.when == 0 || d.flags[floor+m.when-1]) && (m.unless == 0 || !d.flags[floor+m.unless-1]) {
			for k := 0; k < m.row.Member.Count && o == complete; k++ {
				start := r.Pos()
				if m.row.Member.PresenceBit && !r.Bool() {
					d.end(d.begin(m.row, start, span.Member, depth), complete)
					continue
				}
				flag = r.Peek()&1 != 0
				o = d.whole(m, start, span.Member, depth)
			}
		}
		if o != complete {
			break
		}
		d.flags = append(d.flags, flag)
	}
	d.flags = d.flags[:floor]
	return d.checked(o)
}

// elements reads an array that is sent whole, as in a parameter.
func (d *reader) elements(n *node, i int) outcome {
	if n.inner == nil {
		d.l.compileArray(n)
	}
	count, depth := int32(d.r.Uint(wire.ArrayCountBits)), d.spans[i].Depth+1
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
