package content

import (
	"slices"

	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// A plainValue is a class's own property, whose handle is one byte, and which
// has a fixed width or is a RepMovement. Nearly all that a game sends is such.
type plainValue struct {
	row   *span.Row // nil for any other handle, and until this one has been sent
	width int       // 0 for a RepMovement
}

const plainHandles = 1 << 7

// plainValues are those of one layout.
type plainValues struct {
	byHandle [plainHandles]plainValue
	movement wire.MovementRuler
}

func (l *layout) notePlain(handle uint64, n *node) {
	if handle >= plainHandles || len(n.holders) > 0 || n.width == 0 && n.typ.Kind != schema.RepMovement {
		return
	}
	if l.plain == nil {
		l.plain = &plainValues{movement: l.format.Movement.Ruler(&l.format.Dialect)}
	}
	l.plain.byHandle[handle] = plainValue{n.row, n.width}
}

// block is the fast path through a block of properties that are all plain. For any other,
// and for a nil receiver, it reports false and leaves the spans as they were.
func (all *plainValues) block(v bitio.View, b *span.Block, spans *[]span.Span) bool {
	const handleBits = 8
	// The checksum bit comes first.
	pos, head, first := int(b.Start)+1, v.At(int(b.Start)), len(*spans)
	if all == nil || head&1 != 0 {
		return false
	}
	// Handles rise, so there can be no more spans than that.
	if cap(*spans)-first < plainHandles {
		*spans = slices.Grow(*spans, plainHandles)
	}
	room := (*[plainHandles]span.Span)((*spans)[first : first+plainHandles])
	var count, last uint64
	for head >>= 1; byte(head) != 0; head = v.At(pos) {
		handle := head >> 1 % plainHandles
		value := &all.byHandle[handle]
		if head&1 != 0 || handle <= last || value.row == nil {
			return false
		}
		s := &room[count%plainHandles]
		s.Row, s.Start, s.Value, s.Head, s.Kind, s.Depth = value.row, int32(pos), 0, handleBits, span.Top, 0
		count, last = count+1, handle
		if value.width > 0 {
			pos += handleBits + value.width
		} else if pos = all.movement.End(v, pos+handleBits, head>>handleBits); pos < 0 {
			return false
		}
		s.Bits = int32(pos) - s.Start
	}
	if pos+handleBits != int(b.Start+b.Bits) {
		return false
	}
	*spans = (*spans)[:first+int(count)]
	return true
}
