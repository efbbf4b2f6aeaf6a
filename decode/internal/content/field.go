package content

import (
	"repprof/decode/internal/emit"
	"repprof/decode/internal/shape"
	"repprof/decode/span"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// field reads the payload of one field, whose header began at start. It
// returns how the field contradicts the class, or "".
func (d *reader) field(index, start int) string {
	l, first := d.l, len(d.spans)
	var text string
	if index < len(l.fields) {
		text = d.believedField(l.field(index), start)
	} else {
		text = "the class has no such field"
	}
	// Where the numbering is itself a guess, a field that does not fit proves nothing.
	if text != "" && (l.class.FieldsAssumed || l.extensible && index >= len(l.fields)) {
		d.spans = d.spans[:first]
		d.leave(start, span.ReasonUnknownField)
		d.spans[first].Value = int32(d.fieldTotal)
		return ""
	}
	return text
}

// believedField reads a field again if an assumed struct in it does not fit. The
// field has its own length, so that says nothing of the rest of the block.
func (d *reader) believedField(n *node, start int) string {
	payload, first, before := d.r.Pos(), len(d.spans), d.assumed
	d.assumed = false
	text := d.declaredField(n, start)
	if text != "" && d.assumed {
		d.r.Seek(payload, d.r.End())
		d.spans, d.doubting = d.spans[:first], true
		text = d.declaredField(n, start)
		d.doubting = false
	}
	d.assumed = before
	return text
}

func (d *reader) declaredField(n *node, start int) string {
	r := &d.r
	if n == nil {
		return "this field is a property that has no custom delta"
	}
	if !travels(n.row.RPC, d.dir) {
		return "this field is never sent in this direction"
	}
	i, payload := d.begin(n.row, start, span.Top, 0), r.Left()
	d.spans[i].Bits = int32(r.End() - start)
	o := stopped
	switch {
	case n.row.Kind == span.FastArray:
		o = d.fastArray(n)
	case n.row.Kind == span.RPC && !n.row.RPC.Whole:
		o = d.parameters(n)
	}
	switch {
	case o == stopped:
		d.unproven += payload
	case o == complete && r.Done():
	case n.row.Kind == span.FastArray:
		return "the items of this fast array do not match their struct"
	default:
		return "the parameters of this RPC do not match its declaration"
	}
	return ""
}

// travels reports whether an RPC, or with nil a custom delta, can go that way.
func travels(rpc *schema.RPC, dir span.Direction) bool {
	if rpc == nil {
		return dir == span.Down
	}
	return rpc.To == schema.ToUnknown || (rpc.To == schema.ToServer) == (dir == span.Up)
}

func (d *reader) parameters(n *node) outcome {
	r := &d.r
	for _, param := range n.members {
		for range param.row.Member.Count {
			start := r.Pos()
			if param.typ.Kind != schema.Bool && !r.Bool() {
				d.end(d.begin(param.row, start, span.Member, 1), complete)
			} else if o := d.whole(param, start, span.Member, 1); o != complete {
				return o
			}
		}
	}
	return d.checked(complete)
}

func (d *reader) fastArray(n *node) outcome {
	r, property := &d.r, n.row.Property
	if n.inner == nil {
		d.l.compileArray(n)
	}
	i := d.begin(n.row, r.Pos(), span.Header, 1)
	delta := r.Bool() && !property.Plain
	if property.Count > 1 && r.Packed() >= uint64(property.Count) {
		return contradicted
	}
	var h wire.FastArrayHeader
	h.Read(r)
	if d.end(i, d.checked(complete)) != complete {
		return contradicted
	}
	for range h.Deletes {
		i := d.begin(n.row, r.Pos(), span.Delete, 1)
		d.spans[i].Value = r.Int32()
		d.end(i, complete)
	}
	previous, headBits := 0, shape.ItemIDBits
	if delta {
		headBits = shape.EmptyItemBits
	}
	for left := int(h.Changes); left > 0; left-- {
		start, head, i := r.Pos(), r.Peek(), len(d.spans)
		emit.Span(&d.spans, n.row, start, shape.ItemIDBits, headBits, span.Item, 1).Value = int32(head)
		r.Advance(headBits)
		empty := delta && head>>shape.ItemIDBits&1 == 0
		if !empty {
			if o := d.end(i, d.item(n, delta)); o != complete {
				return o
			}
		}
		previous = d.another(previous, n.structRow, r.Pos()-start)
		if empty {
			more := d.emptyItems(n.row, left-1)
			d.spans[previous].Value += int32(more)
			left -= more
		}
	}
	return d.checked(complete)
}

// emptyItems reads up to most items that have no body, and returns how many.
func (d *reader) emptyItems(row *span.Row, most int) (count int) {
	v := d.r.View()
	if count = shape.CountEmptyItems(v, d.r.Pos(), most); count > 0 {
		run := emit.Span(&d.spans, row, d.r.Pos(), 0, count*shape.EmptyItemBits, shape.EmptyItems, 1)
		if run.Value = int32(count); !d.brief {
			d.spans = shape.AppendItems(d.spans[:len(d.spans)-1], v, *run)
		}
		d.r.Advance(count * shape.EmptyItemBits)
	}
	return count
}

// item reads the body of a changed item, in the delta-struct or the plain form.
func (d *reader) item(n *node, delta bool) outcome {
	const depth = 2
	r := &d.r
	if !delta {
		return d.members(n.element, depth)
	}
	o := complete
	if flattened(n.typ.Elem) {
		_, o = d.run(n.inner, 0, span.Member, depth)
	} else if ahead := *r; ahead.Packed() == 1 {
		*r = ahead
		o = d.members(n.element, depth)
	}
	if o == complete && r.Packed() != 0 {
		return contradicted
	}
	return d.checked(o)
}
