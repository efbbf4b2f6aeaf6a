package profile

import (
	"repprof/decode/profile/internal/shadow"
	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
	"repprof/replication/schema"
)

func init() { register[shifts]() }

const (
	leastMoved = 8
	handleBits = 8
)

// shifts finds the updates of plain arrays that resend elements which have only moved.
type shifts struct {
	arrays clientArrays[shadow.Elements]
	rows   sum.ByField[shift]
	sent   []int32
	room   []uint32
}

type shift struct {
	updates, elements int64
	moved             record[int]
	// As a fast array the row would take fastBits, and the value of each fresh element.
	fastBits, fresh int64
	// elementBits is the largest value of an element, with a handle for each member.
	elementBits int64
}

func isPlainArray(row *span.Row) bool { return row.Type != nil && row.Type.Kind == schema.Array }

func (*shifts) Wants(row *span.Row, _ bool) bool { return isPlainArray(row) }

func (e *shifts) ObserveSend(b *builder, send *sum.Send, spans []span.Span) {
	top, a, sh := &spans[0], e.arrays.of(b, send), e.rows.Of(&b.Now, send.Field)
	first := a != nil && a.Members == 0
	if first {
		a.Members = shadowMembers(top.Row.Type)
	}
	if a == nil || !a.Resize(int(top.Value), &b.shadows) {
		sh.fastBits += int64(top.Bits)
		return
	}
	e.sent = e.sent[:0]
	var digests []uint32
	var elementBits int64
	for i := 1; i < len(spans) && spans[i].Kind != span.Top; i++ {
		s := &spans[i]
		switch {
		case s.Kind == span.Element && s.Depth == 1:
			digests, elementBits = nil, 0
			if s.Value < 0 || s.Value >= top.Value {
				continue
			}
			e.sent, digests = append(e.sent, s.Value), a.Element(int(s.Value))
			if top.Row.Type.Elem.Kind == schema.Composite {
				continue
			}
			digests[0] = b.digest(s)
		case s.Kind == span.Member && s.Depth == 2 && digests != nil:
			bound := b.Known(s.Row)
			if bound == nil {
				bound = b.Bound(s.Row)
			}
			*digestOf(digests, bound.Field) = b.digest(s)
		default:
			continue
		}
		elementBits += handleBits + int64(s.Bits) - int64(s.Head)
		sh.elementBits = max(sh.elementBits, elementBits)
	}
	update := a.Compare(e.sent, &e.room)
	if first && b.Now.Conn.Src.Late && !send.Bunch.Flags.Has(span.Open) {
		// The client had the array before the capture began, so this update does not add every element.
		update.Fresh = min(update.Fresh, 1)
	}
	sh.elements += int64(len(e.sent))
	sh.fresh += int64(update.Fresh)
	sh.fastBits += fastUpdateBits + int64(update.Removed)*fastDeleteBits + int64(update.Fresh)*fastItemBits
	if update.Moved >= leastMoved {
		sh.updates++
		sh.moved.raise(b, update.Moved)
	}
}

func (e *shifts) Destroy(b *builder, o *span.Object) {
	e.arrays.destroy(b, o, (*shadow.Elements).Release)
}

func (e *shifts) End(b *builder) { e.arrays.end(b, (*shadow.Elements).Release) }

func (e *shifts) Merge(other *shifts, _ *builder) {
	e.rows.Merge(&other.rows, func(a, b *shift) {
		a.updates, a.elements, a.fastBits, a.fresh = a.updates+b.updates, a.elements+b.elements, a.fastBits+b.fastBits, a.fresh+b.fresh
		a.elementBits = max(a.elementBits, b.elementBits)
		a.moved.merge(b.moved)
	})
}

func (e *shifts) Write(s *summary) {
	for cost, row := range s.Rows.List {
		if v := e.rows.Get(row.Own.Key); v.updates > 0 {
			s.p.Evidence.Shifts = append(s.p.Evidence.Shifts, Shift{s.witness(cost, v.moved.proof), v.updates, v.moved.value, v.fastBits + v.fresh*v.elementBits})
		}
	}
}
