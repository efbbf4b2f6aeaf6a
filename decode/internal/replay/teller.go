package replay

import (
	"strings"

	"repprof/decode/span"
	"repprof/internal/bitio"
)

// A teller is the second pass. It labels the bits, and hands each packet to the sink.
type teller struct {
	rows
	sink span.Sink
	p    *span.Packet

	// lists holds the property lists in hand, by depth.
	lists [maxArrayDepth + 3][]value
	array fastArray
}

func newTeller(s *survey, sink span.Sink) *teller {
	return &teller{rows: newRows(s.knowledge), sink: sink}
}

func (*teller) export(*fieldExport, int64) {}

func (t *teller) packet(w *walker) { t.sink.Packet(&w.p) }

// unread leaves the rest of a block unattributed.
func (t *teller) unread(s *subject, reason string, r bitio.Reader) {
	t.add(t.catalog.Unattributed(s.class, reason), span.Top, 0, value{start: r.Pos(), at: r.Pos(), end: r.End()})
}

// add returns the new span, which lasts until the next is added.
func (t *teller) add(row *span.Row, kind span.Kind, depth int, v value) *span.Span {
	t.p.Spans = append(t.p.Spans, span.Span{
		Row: row, Kind: kind, Depth: uint8(depth), Start: int32(v.start), Bits: int32(v.end - v.start), Head: uint16(v.at - v.start),
	})
	return &t.p.Spans[len(t.p.Spans)-1]
}

func (t *teller) block(w *walker, s *subject, hasProperties bool, r bitio.Reader) bool {
	t.p = &w.p
	if whole := r; hasProperties {
		if t.lists[0] = readProperties(&r, t.lists[0][:0]); !r.OK() {
			reason := span.ReasonBadBunch
			if whole.Peek()&1 != 0 {
				reason = span.ReasonPropertySums
			}
			t.unread(s, reason, whole)
			return false
		}
		framing := r.Pos() - whole.Pos()
		for _, v := range t.lists[0] {
			framing -= v.end - v.start
			row := t.property(s, v.handle)
			t.add(row, span.Top, 0, v)
			if slot := s.group.slot(v.handle); slot != nil && slot.array {
				t.elements(row, s.innerGroup(), v.in(r), 1)
			}
		}
		t.p.Overhead[span.BlockHeader] += int32(framing)
	}
	if r.Done() {
		return true
	}
	ok := s.table != nil
	if ok {
		t.lists[0], ok = readFields(r, s.table, w.frame, t.lists[0][:0])
	}
	if !ok {
		t.unread(s, span.ReasonUnknownField, r)
		return true
	}
	for _, field := range t.lists[0] {
		t.readField(w, s, field, field.in(r))
	}
	return true
}

// innerGroup names the handles inside arrays, on which groups that merely fit may differ.
func (s *subject) innerGroup() *group {
	if s.exact {
		return s.group
	}
	return nil
}

// elements tells the inside of the array whose span came last, or nothing if that does not parse.
//
//	element count     packed
//	changed elements  packed index plus 1 (0 ends), then a property list
//	spare end mark    8 zero bits, rarely
func (t *teller) elements(row *span.Row, g *group, r bitio.Reader, depth int) {
	array, count := len(t.p.Spans)-1, r.Packed()
	for r.OK() {
		start, index := r.Pos(), r.Packed()
		if index == 0 {
			break
		}
		at := r.Pos()
		if t.lists[depth] = readList(&r, t.lists[depth][:0]); index > count || !r.OK() {
			r.Fail()
			break
		}
		t.add(row, span.Element, depth, value{start: start, at: at, end: r.Pos()}).Value = int32(index - 1)
		t.members(row, g, t.lists[depth], r, depth+1)
	}
	if r.Left() == 8 && r.Uint(8) != 0 || !r.Done() || count > maxHandle {
		t.p.Spans = t.p.Spans[:array+1]
		return
	}
	t.p.Spans[array].Value = int32(count)
}

func (t *teller) members(parent *span.Row, g *group, values []value, r bitio.Reader, depth int) {
	for _, v := range values {
		row := t.member(parent, g, v.handle)
		t.add(row, span.Member, depth, v)
		if slot := g.slot(v.handle); slot != nil && slot.array && depth < maxArrayDepth {
			t.elements(row, g, v.in(r), depth+1)
		}
	}
}

// readField tells one field. Its table does not say what kind it is, so its shape must.
func (t *teller) readField(w *walker, s *subject, field value, r bitio.Reader) {
	slot, call := s.table.slot(field.handle), r
	t.lists[1] = readProperties(&call, t.lists[1][:0])
	functions := t.groups.functions[slot.name]
	switch {
	case r.Done():
		t.add(t.field(s, span.RPC, field.handle), span.Top, 0, field)
	case call.Done() && (len(functions) > 0 || len(t.lists[1]) == 0):
		row := t.field(s, span.RPC, field.handle)
		t.add(row, span.Top, 0, field)
		t.members(row, functionOf(s, functions, t.lists[1]), t.lists[1], r, 1)
	case t.array.read(r, w.file.netVersion, s.innerGroup()):
		row, items := t.field(s, span.FastArray, field.handle), s.innerGroup()
		if t.array.whole {
			items = slot.itemGroup
		}
		t.add(row, span.Top, 0, field)
		t.fastArray(row, items, r)
	default:
		t.add(t.field(s, span.Property, field.handle), span.Top, 0, field)
	}
}

// functionOf chooses among the functions of one name. The file does not give a
// class's ancestors, so it is the class's own, or else the only one that fits.
func functionOf(s *subject, functions []*group, params []value) (found *group) {
	const maxNamesakes = 64
	fitting := 0
	for _, g := range functions[:min(len(functions), maxNamesakes)] {
		if class, _, _ := strings.Cut(g.path, ":"); class == s.classPath {
			return g
		}
		if hasAll(g, params) {
			found, fitting = g, fitting+1
		}
	}
	if fitting != 1 {
		return nil
	}
	return found
}

func (t *teller) fastArray(row *span.Row, g *group, r bitio.Reader) {
	a := &t.array
	t.add(row, span.Header, 1, value{start: r.Pos(), at: r.Pos(), end: a.deletesAt})
	r.Seek(a.deletesAt, r.End())
	for range a.Deletes {
		deleted := t.add(row, span.Delete, 1, value{start: r.Pos(), at: r.Pos(), end: r.Pos() + 32})
		deleted.Value = r.Int32()
	}
	for _, it := range a.items {
		t.add(row, span.Item, 1, value{start: it.start, at: it.start + 32, end: it.end}).Value = it.id
		t.members(row, g, a.values[it.from:it.to], r, 2)
	}
}
