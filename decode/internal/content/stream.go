package content

import (
	"repprof/decode/internal/emit"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// run reads pairs of handle and value for as long as the handles are those of
// t, counted from base. It returns the handle that ended it, and leaves the
// reader just before that handle, unless there was a contradiction.
func (d *reader) run(t *table, base uint64, kind span.Kind, depth uint8) (uint64, outcome) {
	r, floor, last := &d.r, len(d.holders), base
	for {
		start := r.Pos()
		handle, handleBits := bitio.ShortPacked(r.Peek())
		if r.Advance(handleBits); handleBits == 0 {
			handle = r.Packed()
		}
		if !r.OK() || handle != 0 && handle <= last {
			return last, contradicted
		}
		slot := handle - base - 1
		if slot >= uint64(len(t.nodes)) {
			if len(d.holders) > floor {
				d.release(floor, start)
			}
			r.Seek(start, r.End())
			return handle, complete
		}
		n := t.nodes[slot]
		if n == nil {
			n = d.l.compileHandle(t, slot)
		}
		if len(n.holders) > 0 || len(d.holders) > floor {
			d.hold(n, floor, start)
		}
		last = handle
		if head := r.Pos() - start; n.width > 0 {
			r.Advance(n.width)
			emit.Span(&d.spans, n.row, start, head, head+n.width, kind, depth)
			continue
		}
		var o outcome
		if n.typ.Kind == schema.Array {
			i := d.begin(n.row, start, kind, depth)
			o = d.end(i, d.array(n, i))
		} else {
			o = d.whole(n, start, kind, depth)
		}
		if o != complete {
			d.holders = d.holders[:floor]
			r.Seek(start, r.End())
			return handle, o
		}
	}
}

// begin adds a span whose head has just been read, and returns its index.
func (d *reader) begin(row *span.Row, start int, kind span.Kind, depth uint8) int {
	emit.Span(&d.spans, row, start, d.r.Pos()-start, 0, kind, depth)
	return len(d.spans) - 1
}

// end closes span i here, or drops it with all it holds if it was not read whole.
func (d *reader) end(i int, o outcome) outcome {
	if o == complete {
		d.spans[i].Bits = int32(d.r.Pos()) - d.spans[i].Start
	} else {
		d.spans = d.spans[:i]
	}
	return o
}

// hold ends the flattened structs that n is not in, and starts those that it is in.
func (d *reader) hold(n *node, floor, start int) {
	same := 0
	for open := d.holders[floor:]; same < min(len(open), len(n.holders)) && open[same].step == n.holders[same].step; {
		same++
	}
	d.release(floor+same, start)
	for _, h := range n.holders[same:] {
		h.start = start
		d.holders = append(d.holders, h)
	}
}

func (d *reader) release(floor, end int) {
	for i := len(d.holders) - 1; i >= floor; i-- {
		d.instance(d.holders[i].row, end-d.holders[i].start)
	}
	d.holders = d.holders[:floor]
}

// instance adds the span of a struct, and returns its index.
func (d *reader) instance(row *span.Row, bits int) int {
	emit.Span(&d.spans, row, 0, 0, bits, span.Struct, 0)
	return len(d.spans) - 1
}

// another adds an instance in an array. It takes, and returns, the index of the
// span that counts the one before, or 0.
func (d *reader) another(previous int, row *span.Row, bits int) int {
	if s := &d.spans[previous]; previous > 0 && s.Bits == int32(bits) {
		s.Value++
		return previous
	}
	return d.instance(row, bits)
}

// array reads the changed elements of a dynamic array, whose span is i.
func (d *reader) array(n *node, i int) outcome {
	r := &d.r
	if n.inner == nil {
		d.l.compileArray(n)
	}
	count, depth := r.Uint(wire.ArrayCountBits), d.spans[i].Depth+1
	d.spans[i].Value = int32(count)
	each := uint64(len(n.inner.nodes))
	first, previous := r.Pos(), 0
	handle := r.Packed()
	flat, index := flattened(n.typ.Elem), uint64(0)
	for r.Seek(first, r.End()); handle != 0; {
		if handle > count*each {
			return contradicted
		}
		// Mostly it is the next element, and a division is slow.
		if index++; handle-1-index*each >= each {
			index = (handle - 1) / each
		}
		start, at := r.Pos(), len(d.spans)
		var o outcome
		if flat {
			d.begin(n.row, start, span.Element, depth)
			handle, o = d.run(n.inner, index*each, span.Member, depth+1)
			d.end(at, o)
			previous = d.another(previous, n.structRow, r.Pos()-start)
		} else {
			handle, o = d.run(n.inner, index, span.Element, depth)
		}
		if o != complete {
			return o
		}
		d.spans[at].Value = int32(index)
	}
	r.Advance(8)
	return d.checked(complete)
}

// checked turns any outcome into a contradiction once the bits have run out.
func (d *reader) checked(o outcome) outcome {
	if !d.r.OK() || len(d.spans) > MaxSpans {
		return contradicted
	}
	return o
}
