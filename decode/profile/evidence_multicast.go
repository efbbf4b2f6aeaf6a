package profile

import (
	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
	"repprof/replication/schema"
)

func init() { register[multicasts]() }

// multicasts counts the updates that hold as many calls of an unreliable multicast as the engine allows.
type multicasts struct{ rows sum.ByField[multicast] }

type multicast struct {
	updates, pairs int64
	mostCalls      int
	firstPair      record[int] // 1 once there is any
}

func (*multicasts) Wants(row *span.Row, _ bool) bool {
	return row.RPC != nil && row.RPC.To == schema.ToMulticast
}

// ObserveSend counts all of a block's calls of one RPC when it meets the first.
func (e *multicasts) ObserveSend(b *builder, send *sum.Send, spans []span.Span) {
	row := spans[0].Row
	// An unreliable multicast rides in its actor's update, which may be reliable.
	if send.Bunch.Flags.Has(span.Reliable) && (row.RPC.Reliable == nil || *row.RPC.Reliable) {
		return
	}
	for i := send.Index - 1; i >= send.Block.Spans.From; i-- {
		if b.Now.Packet.Spans[i].Row == row {
			return
		}
	}
	calls := 0
	for i := range spans {
		if spans[i].Row == row {
			calls++
		}
	}
	m := e.rows.Of(&b.Now, send.Field)
	m.updates, m.mostCalls = m.updates+1, max(m.mostCalls, calls)
	if calls == b.limits().MulticastsPerUpdate {
		m.pairs++
		m.firstPair.raise(b, 1)
	}
}

func (e *multicasts) Merge(other *multicasts, _ *builder) {
	e.rows.Merge(&other.rows, func(into, from *multicast) {
		into.updates, into.pairs, into.mostCalls = into.updates+from.updates, into.pairs+from.pairs, max(into.mostCalls, from.mostCalls)
		into.firstPair.merge(from.firstPair)
	})
}

func (e *multicasts) Write(s *summary) {
	for cost, row := range s.Rows.List {
		if m := e.rows.Get(row.Own.Key); m.pairs > 0 {
			s.p.Evidence.Multicasts = append(s.p.Evidence.Multicasts, Multicast{s.witness(cost, m.firstPair.proof), m.updates, m.pairs, m.mostCalls, row.Worst.Connections})
		}
	}
}
