package profile

import (
	"strings"

	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
)

func init() { register[equalCalls]() }

// maxCompared is how many earlier calls of a packet a call is compared with.
const maxCompared = 64

// equalCalls counts the RPC calls that equal an earlier one in their packet, on the same object.
type equalCalls struct {
	rows sum.ByField[equalCall]
	// calls has the distinct calls of the packet at that position.
	at    sum.Position
	calls []distinctCall
}

type equalCall struct {
	calls, bits int64
	most        record[int] // equal calls in one packet
}

type distinctCall struct {
	object *span.Object
	span   *span.Span
	count  int
	// The digest is made only once a call of the same size follows.
	digested bool
	digest   uint32
}

// Wants leaves out packed moves, which are the most frequent calls, and each have a timestamp.
func (*equalCalls) Wants(row *span.Row, game bool) bool {
	return row.Kind == span.RPC && (game || !strings.HasSuffix(row.Name, "Packed"))
}

func (e *equalCalls) ObserveSend(b *builder, send *sum.Send, spans []span.Span) {
	// A bunch that waited for a lost one was sent in another packet.
	if !send.Bunch.Flags.Has(span.OnWire) || send.Block.Iris {
		return
	}
	if e.at != b.Position {
		e.at, e.calls = b.Position, e.calls[:0]
	}
	call := distinctCall{object: send.Block.Object, span: &spans[0], count: 1}
	for i := max(len(e.calls)-maxCompared, 0); i < len(e.calls); i++ {
		earlier := &e.calls[i]
		if earlier.object != call.object || earlier.span.Row != call.span.Row || earlier.span.Bits != call.span.Bits || earlier.value(b) != call.value(b) {
			continue
		}
		earlier.count++
		sums := e.rows.Of(&b.Now, send.Field)
		sums.calls++
		sums.bits += int64(call.span.Bits)
		sums.most.raise(b, earlier.count)
		return
	}
	e.calls = append(e.calls, call)
}

func (c *distinctCall) value(b *builder) uint32 {
	if !c.digested {
		c.digested, c.digest = true, b.digest(c.span)
	}
	return c.digest
}

func (e *equalCalls) Merge(other *equalCalls, _ *builder) {
	e.rows.Merge(&other.rows, func(into, from *equalCall) {
		into.calls, into.bits = into.calls+from.calls, into.bits+from.bits
		into.most.merge(from.most)
	})
}

func (e *equalCalls) Write(s *summary) {
	for cost, row := range s.Rows.List {
		if c := e.rows.Get(row.Own.Key); c.calls > 0 && s.isLarge(row) {
			s.p.Evidence.EqualCalls = append(s.p.Evidence.EqualCalls, EqualCalls{s.witness(cost, c.most.proof), c.calls, c.bits, c.most.value})
		}
	}
}
