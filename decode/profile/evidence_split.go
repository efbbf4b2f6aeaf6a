package profile

import (
	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
)

func init() { register[splits]() }

// splits counts the updates that were too large for one bunch.
type splits struct {
	rows   sum.ByField[split]
	actors sum.ByConn[map[*span.Object]map[*sum.Row]int64]
}

type split struct {
	updates, promoted, oneActor int64
	pieces                      record[int]
}

func (e *splits) ObserveBunches(b *builder) {
	for _, u := range b.Notable {
		if u.Slices > 1 && u.Row != nil && u.Actor != nil && !u.Flags.Has(span.Open) && b.Counted && !b.Now.Conn.Src.Server.Replay {
			e.observe(b, u)
		}
	}
}

// observe follows a bunch whose data took several pieces. A property update is
// unreliable, so one that is reliable at the threshold was promoted.
func (e *splits) observe(b *builder, u sum.Notable) {
	threshold, reliable := b.limits().PartialReliableThreshold, u.Flags.Has(span.Reliable)
	promoted := reliable && threshold > 0 && int(u.Pieces) >= threshold && !mayBeReliable(&u.Row.Own)
	if reliable && !promoted {
		return
	}
	actors := e.actors.Of(b.Now.Conn)
	if (*actors)[u.Actor] == nil {
		sum.Put(actors, u.Actor, map[*sum.Row]int64{})
	}
	counts, s := (*actors)[u.Actor], e.rows.Of(&b.Now, &u.Row.Own)
	counts[u.Row]++
	s.updates++
	s.oneActor = max(s.oneActor, counts[u.Row])
	if promoted {
		s.promoted++
	}
	s.pieces.raise(b, int(u.Pieces))
}

// mayBeReliable reports whether a row could be a reliable RPC.
func mayBeReliable(f *sum.Field) bool {
	if f.Src != nil && f.Src.RPC != nil && f.Src.RPC.Reliable != nil {
		return *f.Src.RPC.Reliable
	}
	return f.Key.Kind == span.RPC || f.Key.Kind == span.Unattributed
}

func (e *splits) Destroy(b *builder, o *span.Object) { delete(*e.actors.Of(b.Now.Conn), o) }

func (e *splits) End(b *builder) { e.actors.Remove(b.Now.Conn) }

func (e *splits) Merge(other *splits, _ *builder) {
	e.rows.Merge(&other.rows, func(into, from *split) {
		into.updates, into.promoted, into.oneActor = into.updates+from.updates, into.promoted+from.promoted, max(into.oneActor, from.oneActor)
		into.pieces.merge(from.pieces)
	})
}

func (e *splits) Write(s *summary) {
	for cost, row := range s.Rows.List {
		if v := e.rows.Get(row.Own.Key); v.oneActor > 1 {
			s.p.Evidence.Splits = append(s.p.Evidence.Splits, Split{s.witness(cost, v.pieces.proof), v.updates, v.promoted, v.oneActor, v.pieces.value})
		}
	}
}
