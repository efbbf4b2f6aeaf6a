package profile

import (
	"repprof/decode/profile/internal/shadow"
	"repprof/decode/span"
	"repprof/replication/schema"
)

// A watch is the evidence that a row's spans are read for. Most rows need none.
type watch uint8

const (
	watchNothing watch = iota
	watchNumber
	watchReference
	watchCall
	watchFastArray
	watchPlainArray
	watchOwner
	watchRole
	watchPossession
)

// autonomousProxy is the RemoteRole of an actor on the client that controls it.
const autonomousProxy = 2

// clues is the evidence about one direction of a line.
type clues struct {
	largest     proof
	largestBits int32

	items, newItems, changedItems int64 // see Values
	references                    int64 // that came before their object
	fastArray                     fastArray
	repeat                        repeat
	shift                         shift
	split                         split
	streak                        streak
	multicast                     multicast
	followers                     followers
	saturation                    saturation
}

func (b *builder) cluesOf(l *line) *clues {
	side := &l.sides[b.dir]
	if side.clues == nil {
		side.clues = &clues{}
	}
	return side.clues
}

// chooseWatches says what to read of a row's value, and of its elements.
func chooseWatches(row *span.Row, game bool) (own, element watch) {
	t, top := row.Type, row.Parent == nil
	if t != nil && t.Kind == schema.Array {
		element = watchOfValue(t.Elem, game)
	}
	switch {
	case top && row.Kind == span.RPC:
		return watchCall, watchNothing
	case top && row.Kind == span.FastArray:
		return watchFastArray, watchNothing
	case t == nil:
		return watchNothing, watchNothing
	case top && t.Kind == schema.Array:
		return watchPlainArray, element
	case top && t.Kind == schema.Enum && row.Name == "RemoteRole":
		return watchRole, watchNothing
	case top && t.Kind == schema.Object:
		// These are the engine's, even where a schema file has changed their class.
		switch row.Name {
		case "Owner":
			return watchOwner, watchNothing
		case "Pawn", "PlayerState":
			return watchPossession, watchNothing
		case "Controller", "Instigator":
			return watchNothing, watchNothing
		}
	}
	return watchOfValue(t, game), element
}

// watchOfValue leaves out what the engine declares, which a game cannot change.
func watchOfValue(t *schema.Type, game bool) watch {
	switch {
	case !game:
	case t.Kind == schema.Object:
		return watchReference
	case t.Kind == schema.Float, (t.Kind == schema.Int || t.Kind == schema.Uint) && t.Bits >= 8 && t.Bits <= 64:
		return watchNumber
	}
	return watchNothing
}

// watchTop reads a send, which is the first of spans.
func (b *builder) watchTop(r *binding, u *span.Bunch, k *span.Block, spans []span.Span) {
	s, l, c := &spans[0], r.line, b.conn
	switch r.watch {
	case watchCall:
		b.watchCall(l, u, k, spans)
	case watchFastArray:
		b.watchFastArray(l, u, k, spans)
	case watchPlainArray:
		b.watchPlainArray(l, k, spans)
	case watchRole:
		if shadow.Digest(b.packet.Data, int(s.Start)+int(s.Head), int(s.Bits)-int(s.Head)) == autonomousProxy {
			c.own(b.object(k.Object).actor)
		}
		return
	case watchOwner:
		actor := b.object(k.Object).actor
		if actor.owner = b.guid(s); c.owned[actor.owner] {
			c.own(actor)
		}
		return
	case watchPossession:
		if k.Object.Controller {
			c.ownGUID(b.guid(s))
		}
		return
	default:
		b.watchValue(r, r.watch, s.Row.Type, s)
	}
	if clues := b.cluesOf(l); s.Bits > clues.largestBits {
		clues.largestBits, clues.largest = s.Bits, proof{spot: b.here}
		if l.game && l.id < maxSampledLines {
			b.prove(&clues.largest)
		}
	}
}

func (b *builder) watchValue(r *binding, w watch, t *schema.Type, s *span.Span) {
	start, width := int(s.Start)+int(s.Head), int(s.Bits)-int(s.Head)
	switch {
	case width <= 0: // a parameter that was not sent
	case w == watchReference:
		b.watchReference(r.line, r.inArray || s.Kind == span.Element, s)
	case w == watchNumber && width == t.Bits:
		if n := &r.field.sums[b.dir].numbers; !n.wide {
			n.add(t, shadow.Bits(b.packet.Data, start, width))
		}
	}
}
