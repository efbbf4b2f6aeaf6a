package profile

import (
	"time"

	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
	"repprof/internal/queue"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

func init() { register[unmappedReferences]() }

const (
	// maxReferences bounds those that one connection waits on.
	maxReferences = 4096
	// guidSetBits bounds a guidSet. GUIDs that far apart share a bit, which can only
	// hide a reference that is unmapped.
	guidSetBits = 1 << 20
)

// unmappedReferences finds references to objects that the client still lacks a second later.
type unmappedReferences struct {
	conns sum.ByConn[connReferences]
	rows  sum.ByField[unmapped] // on the connection that had most
}

type connReferences struct {
	known   guidSet
	waiting queue.Queue[reference]
	rows    map[*sum.Row]unmapped
}

// A reference names a dynamic object that the client did not have at the time.
type reference struct {
	proof
	guid    uint64
	row     *sum.Row
	inItems bool
}

type unmapped struct {
	references record[int] // its proof is the first
	suspects   int
	inItems    bool
}

// A guidSet holds dynamic GUIDs.
type guidSet []uint64

func (s *guidSet) add(guid uint64) {
	if bit := guid / 2 % guidSetBits; wire.IsDynamic(guid) {
		*s = append(*s, make([]uint64, max(int(bit/64)+1-len(*s), 0))...)
		(*s)[bit/64] |= 1 << (bit % 64)
	}
}

func (s guidSet) has(guid uint64) bool {
	bit := guid / 2 % guidSetBits
	return int(bit/64) < len(s) && s[bit/64]&(1<<(bit%64)) != 0
}

func (*unmappedReferences) WantsValue(row *span.Row, t *schema.Type) bool {
	return t.Kind == schema.Object && !isOwnership(row)
}

func (e *unmappedReferences) ObserveValues(b *builder, send *sum.Send, spans []span.Span, _ *schema.Type) bool {
	if b.Dir == span.Up || b.Now.Conn.Src.Late || !b.Counted {
		return true
	}
	for i := 0; i < len(spans) && (i == 0 || spans[i].Kind != span.Top); i++ {
		if isValueLike(&spans[i], &spans[0]) {
			e.conns.Of(b.Now.Conn).refer(b, send, &spans[i])
		}
	}
	return true
}

func (c *connReferences) refer(b *builder, send *sum.Send, s *span.Span) {
	guid := b.guid(s)
	if !wire.IsDynamic(guid) || c.known.has(guid) || c.waiting.Len() >= maxReferences {
		return
	}
	c.learn(b.Now.Packet) // the object may have come with this very packet
	if c.known.has(guid) {
		return
	}
	r, u := reference{b.here(), guid, send.Row, send.InArray || s.Kind == span.Element}, c.rows[send.Row]
	if u.suspects < sampledSuspects {
		r.proof, u.suspects = b.prove(), u.suspects+1
		sum.Put(&c.rows, send.Row, u)
	}
	c.waiting.Push(r)
}

func (c *connReferences) learn(p *span.Packet) {
	for _, o := range p.Created {
		c.known.add(o.GUID)
	}
	for i := range p.Events {
		if p.Events[i].Kind == span.Mapped {
			c.known.add(uint64(p.Events[i].Value))
		}
	}
}

func (*unmappedReferences) Follows(span.Direction) bool { return true }

func (e *unmappedReferences) Observe(b *builder) {
	c := e.conns.Of(b.Now.Conn)
	for c.waiting.Len() > 0 && b.Now.Packet.Bits > 0 && b.At-c.waiting.At(0).At > time.Second {
		r := c.waiting.Pop()
		if c.known.has(r.guid) {
			continue
		}
		c.known.add(r.guid) // so that one object counts once
		u := c.rows[r.row]
		if u.references.value == 0 {
			u.references.proof = r.proof
		}
		u.references.value, u.inItems = u.references.value+1, u.inItems || r.inItems
		sum.Put(&c.rows, r.row, u)
	}
	c.learn(b.Now.Packet)
}

func (*unmappedReferences) Destroy(*builder, *span.Object) {}

func (e *unmappedReferences) End(b *builder) { e.settle(b.Now.Conn, e.conns.Remove(b.Now.Conn)) }

func (e *unmappedReferences) settle(conn *sum.Conn, c *connReferences) {
	for row, u := range c.rows {
		if conn.Complete() {
			e.rows.At(row.Own.Key).merge(&u)
		}
	}
}

func (u *unmapped) merge(other *unmapped) {
	if u.references.merge(other.references) {
		u.inItems = other.inItems
	}
}

func (e *unmappedReferences) Merge(other *unmappedReferences, _ *builder) {
	e.rows.Merge(&other.rows, (*unmapped).merge)
	for conn, c := range other.conns.All() {
		e.settle(conn, c)
	}
}

func (e *unmappedReferences) Write(s *summary) {
	for cost, row := range s.Rows.List {
		if u := e.rows.Get(row.Own.Key); u.references.value > 0 {
			s.p.Evidence.Unmapped = append(s.p.Evidence.Unmapped, Unmapped{s.witness(cost, u.references.proof), u.references.value, u.inItems})
		}
	}
}
