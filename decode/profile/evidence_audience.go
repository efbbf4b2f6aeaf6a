package profile

import (
	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
)

func init() { register[audiences]() }

// audiences tells how much of each of the game's arrays went to clients that own its actor.
type audiences struct {
	rows sum.ByField[audience]
	// unsure has the bits of actors that the client may yet turn out to own.
	unsure sum.ByConn[map[*span.Object][]arrayBits]
}

type audience struct{ ownerBits, otherBits int64 }

type arrayBits struct {
	row  *sum.Row
	bits int64
}

func (*audiences) Wants(row *span.Row, game bool) bool {
	return game && (row.Kind == span.FastArray || isPlainArray(row))
}

func (e *audiences) ObserveSend(b *builder, send *sum.Send, spans []span.Span) {
	actor, bits := send.Bunch.Actor, int64(spans[0].Bits)
	if !b.Counted || b.ownership().ownsBunch(send.Bunch) {
		e.rows.Of(&b.Now, send.Field).ownerBits += bits
		return
	}
	unsure := e.unsure.Of(b.Now.Conn)
	list := (*unsure)[actor]
	for i := range list {
		if list[i].row == send.Row {
			list[i].bits += bits
			return
		}
	}
	sum.Put(unsure, actor, append(list, arrayBits{send.Row, bits}))
}

func (e *audiences) Destroy(b *builder, o *span.Object) {
	if unsure := *e.unsure.Of(b.Now.Conn); unsure[o] != nil {
		e.settle(b.ownership().owns(o), unsure[o])
		delete(unsure, o)
	}
}

func (e *audiences) End(b *builder) { e.settleAll(b.ownership(), *e.unsure.Remove(b.Now.Conn)) }

func (e *audiences) settleAll(w *ownership, unsure map[*span.Object][]arrayBits) {
	for actor, list := range unsure {
		e.settle(w.owns(actor), list)
	}
}

func (e *audiences) settle(owned bool, list []arrayBits) {
	for _, sent := range list {
		if a := e.rows.At(sent.row.Own.Key); owned {
			a.ownerBits += sent.bits
		} else {
			a.otherBits += sent.bits
		}
	}
}

func (e *audiences) Merge(other *audiences, of *builder) {
	e.rows.Merge(&other.rows, func(into, from *audience) {
		*into = audience{into.ownerBits + from.ownerBits, into.otherBits + from.otherBits}
	})
	for c, unsure := range other.unsure.All() {
		e.settleAll(of.owners.Of(c), *unsure)
	}
}

func (e *audiences) Write(s *summary) {
	for cost, row := range s.Rows.List {
		if a := e.rows.Get(row.Own.Key); a.otherBits > 0 && s.isLarge(row) {
			s.p.Evidence.Audiences = append(s.p.Evidence.Audiences, Audience{s.largestSend(cost), a.ownerBits, a.otherBits, row.Worst.Connections})
		}
	}
}
