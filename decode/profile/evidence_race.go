package profile

import (
	"maps"
	"slices"
	"time"

	"repprof/decode/internal/shape"
	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
	"repprof/replication/schema"
)

func init() { register[races]() }

const (
	// raceTime is what counts as just before or just after a call. With both
	// alike, a row that changes on a timer follows at most half of all calls.
	raceTime     = 200 * time.Millisecond
	maxRaceCalls = 32  // within raceTime, on one connection
	maxFollowers = 256 // rows, for one RPC
)

// races finds the client RPCs that are followed by a change of state which they may depend on.
type races struct {
	rows sum.ByField[followers]
	// conns has only those that have been sent such an RPC.
	conns sum.ByConn[race]
}

// race is one connection's recent client RPCs, and when its owned rows last changed.
type race struct {
	calls   []call
	changed map[*sum.Row]*time.Duration
	// latest spares the lookup for a row that changes in every packet.
	latest        *sum.Row
	latestChanged *time.Duration
	suspects      map[*sum.Row]int
}

type call struct {
	row *sum.Row
	proof
	span int32 // its index in its packet
}

type followers struct {
	calls int64
	rows  map[sum.Key]follower
}

type follower struct {
	count int64
	first proof
}

func (*races) Wants(row *span.Row, game bool) bool {
	return game && row.RPC != nil && row.RPC.To == schema.ToClient
}

func (e *races) ObserveSend(b *builder, send *sum.Send, _ []span.Span) {
	first := e.conns.Find(b.Now.Conn) == nil
	r := e.conns.Of(b.Now.Conn)
	r.expire(b.At)
	// Changes are followed from a connection's first call on, so that one cannot be judged.
	if first || b.Joining || !b.Counted || len(r.calls) >= maxRaceCalls {
		return
	}
	next := call{send.Row, b.here(), send.Index}
	if r.suspects[send.Row] < sampledSuspects {
		sum.Put(&r.suspects, send.Row, r.suspects[send.Row]+1)
		next.proof = b.prove()
	}
	e.rows.Of(&b.Now, send.Field).calls++
	r.calls = append(r.calls, next)
}

func (r *race) expire(now time.Duration) {
	n := 0
	for n < len(r.calls) && now-r.calls[n].At > raceTime {
		n++
	}
	if n > 0 {
		r.calls = slices.Delete(r.calls, 0, n)
	}
}

func (*races) Follows(dir span.Direction) bool { return dir == span.Down }

// Observe looks for the changes of actors that the client owns.
func (e *races) Observe(b *builder) {
	r := e.conns.Find(b.Now.Conn)
	if r == nil {
		return
	}
	p, w := b.Now.Packet, b.ownership()
	r.expire(b.At)
	if shape.AnyOn(b.Briefs, &w.channels) {
		*b.briefs.Except, p = w.channels, b.Expanded() // and later ones come in full
		r.findCalls(b)
	}
	for i := range p.Bunches {
		u := &p.Bunches[i]
		if u.Blocks.From == u.Blocks.To || !w.ownsBunch(u) {
			continue
		}
		spans := p.Spans[:p.Blocks[u.Blocks.To-1].Spans.To]
		for j := nextSend(spans, int(p.Blocks[u.Blocks.From].Spans.From)); j < len(spans); j = nextSend(spans, j+1) {
			if row := spans[j].Row; row.Kind == span.Property || row.Kind == span.FastArray {
				e.change(b, r, b.Bound(row).Row, int32(j))
			}
		}
	}
}

// findCalls gives the calls of the packet in hand their places in the expanded one.
func (r *race) findCalls(b *builder) {
	for i := range r.calls {
		// Where a source numbers no frames, an earlier packet may have the same position.
		if c := &r.calls[i]; c.Position == b.Position && int(c.span) < len(b.Now.Packet.Spans) {
			c.span = int32(slices.Index(b.Expanded().Spans, b.Now.Packet.Spans[c.span]))
		}
	}
}

// nextSend returns the index of the first Top span from i on, or the length of spans.
func nextSend(spans []span.Span, i int) int {
	for uint(i) < uint(len(spans)) && spans[i].Kind != span.Top {
		i++
	}
	return i
}

// change notes that a row changed in that span, for the calls that came just before.
func (e *races) change(b *builder, r *race, row *sum.Row, index int32) {
	if row != r.latest {
		if r.latest, r.latestChanged = row, r.changed[row]; r.latestChanged == nil {
			r.latestChanged = new(time.Duration)
			sum.Put(&r.changed, row, r.latestChanged)
		}
	}
	before := *r.latestChanged
	*r.latestChanged = b.At
	for _, call := range r.calls {
		if call.At-before > raceTime && (call.Position != b.Position || call.span < index) {
			e.rows.Of(&b.Now, &call.row.Own).add(row.Own.Key, follower{1, call.proof})
		}
	}
}

func (all *followers) add(key sum.Key, f follower) {
	had, known := all.rows[key]
	if !known && len(all.rows) >= maxFollowers {
		return
	}
	if known && had.first.Before(&f.first.Position) {
		f.first = had.first
	}
	f.count += had.count
	sum.Put(&all.rows, key, f)
}

func (*races) Destroy(*builder, *span.Object) {}

func (e *races) End(b *builder) { e.conns.Remove(b.Now.Conn) }

func (e *races) Merge(other *races, _ *builder) {
	e.rows.Merge(&other.rows, func(into, from *followers) {
		into.calls += from.calls
		for _, key := range slices.SortedFunc(maps.Keys(from.rows), sum.Key.Compare) {
			into.add(key, from.rows[key])
		}
	})
}

func (e *races) Write(s *summary) {
	for cost, row := range s.Rows.List {
		all, state, most := e.rows.Get(row.Own.Key), 0, follower{}
		for key, f := range all.rows {
			if i, listed := s.costs[key]; listed && (f.count > most.count || f.count == most.count && i < state) {
				state, most = i, f
			}
		}
		if most.count > 0 {
			s.p.Evidence.Races = append(s.p.Evidence.Races, Race{s.witness(cost, most.first), state, all.calls, most.count})
		}
	}
}
