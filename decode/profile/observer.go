package profile

import (
	"cmp"

	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
	"repprof/replication/schema"
)

// A kind of evidence is a type, in a file of its own, that calls register. Each
// shard has one, which sees the packets through whichever observer methods it has.
// They are called in the order of the interfaces below.
//
// A shard takes one connection at a time, so nothing may depend on the order of
// packets of different connections: use a record for "the highest" or "the first".
// Packets before Options.From are observed too. sum.ByField throws away what is
// counted for those, and other results must check Counted.
type evidence[T any] interface {
	*T
	// Merge takes in another shard's, as if its open connections had ended now. It
	// leaves that one as it was.
	Merge(other *T, of *builder)
	// Write adds the evidence of all shards to the profile.
	Write(s *summary)
}

// A sendObserver sees each send of the rows that it wants. spans runs from the
// send's own to the end of its block.
type sendObserver interface {
	Wants(row *span.Row, game bool) bool
	ObserveSend(b *builder, send *sum.Send, spans []span.Span)
}

// A valueObserver sees, at any depth, the values that the game declares and that it
// wants. They are those of spans that are like the first, up to the next send. It reports false once it has seen
// enough of that row or member.
type valueObserver interface {
	WantsValue(row *span.Row, t *schema.Type) bool
	ObserveValues(b *builder, send *sum.Send, spans []span.Span, t *schema.Type) bool
}

// isValueLike reports whether s is a value of the same thing as first. A parameter that was not sent has none.
func isValueLike(s, first *span.Span) bool {
	return s.Row == first.Row && s.Kind == first.Kind && s.Bits != int32(s.Head)
}

// A bunchObserver sees the packets that have an event, or a reliable or otherwise notable bunch.
type bunchObserver interface{ ObserveBunches(b *builder) }

// A packetObserver sees every packet of the directions that it follows, so it must be quick.
type packetObserver interface {
	Follows(dir span.Direction) bool
	Observe(b *builder)
}

// An eventObserver sees every event.
type eventObserver interface {
	ObserveEvent(b *builder, e *span.Event)
}

// An endObserver is told when an object, or the whole connection, is gone.
type endObserver interface {
	Destroy(b *builder, o *span.Object)
	End(b *builder)
}

type evidenceKind struct {
	create func() any
	merge  func(into, from any, of *builder)
	write  func(merged any, s *summary)
}

var evidenceKinds []evidenceKind

func register[T any, P evidence[T]]() {
	evidenceKinds = append(evidenceKinds, evidenceKind{
		create: func() any { return new(T) },
		merge:  func(into, from any, of *builder) { into.(P).Merge(from.(*T), of) },
		write:  func(merged any, s *summary) { merged.(P).Write(s) },
	})
}

// having returns those of a list that are a T.
func having[T any](all []any) (list []T) {
	for _, e := range all {
		if t, is := e.(T); is {
			list = append(list, t)
		}
	}
	return list
}

// sampledSuspects is how many of a row's first calls or references on a connection
// keep their packet, since they are judged only later.
const sampledSuspects = 4

// A proof is the packet that shows a piece of evidence best.
type proof struct {
	sum.Position
	sample *drawing // nil if it was not kept
}

// here is a proof that keeps no sample.
func (b *builder) here() proof { return proof{Position: b.Position} }

// prove makes the packet in hand a proof. That allocates, so it is only for a new record.
func (b *builder) prove() proof {
	if b.sample == nil && b.Counted {
		b.sample = newDrawing(b.Expanded())
	}
	return proof{b.Position, b.sample}
}

// A record is the highest of some value above zero. Of equals the earliest holds it.
type record[V cmp.Ordered] struct {
	value V
	proof
}

func (r *record[V]) beatenBy(value V, at *sum.Position) bool {
	return value > r.value || value == r.value && value != *new(V) && at.Before(&r.Position)
}

// raise reports whether the packet in hand sets a new record, and then keeps it as the proof.
func (r *record[V]) raise(b *builder, value V) bool {
	if !r.beatenBy(value, &b.Position) {
		return false
	}
	*r = record[V]{value, b.prove()}
	return true
}

// merge reports whether other takes the record.
func (r *record[V]) merge(other record[V]) bool {
	if !r.beatenBy(other.value, &other.Position) {
		return false
	}
	*r = other
	return true
}
