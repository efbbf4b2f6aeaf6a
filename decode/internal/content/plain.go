package content

import (
	"repprof/decode/internal/emit"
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

func (l *layout) notePlain(handle uint64, n *node) {
	if handle < plainHandles && len(n.holders) == 0 && (n.width > 0 || n.typ.Kind == schema.RepMovement) {
		if l.plain == nil {
			l.plain = new([plainHandles]plainValue)
		}
		l.plain[handle] = plainValue{n.row, n.width}
	}
}

// plainBlock is the fast path through a block of nothing but plain values. For
// any other it reports false, and leaves the spans as they were.
func (l *layout) plainBlock(r *bitio.Reader, b *span.Block, spans *[]span.Span) bool {
	const handleBits = 8
	plain, first, last := l.plain, len(*spans), uint64(0)
	pos, end := int(b.Start)+1, int(b.Start+b.Bits)-handleBits
	if plain == nil || !b.HasProperties || r.PeekAt(int(b.Start))&1 != 0 {
		return false
	}
	for pos < end {
		head := r.PeekAt(pos)
		handle := head >> 1 % plainHandles
		value, next := &plain[handle], pos+handleBits
		if head&1 != 0 || handle <= last || value.row == nil {
			break
		}
		if next += value.width; value.width == 0 {
			next = wire.MovementEnd(r, next, &l.format.Dialect, &l.format.Movement)
		}
		emit.Span(spans, value.row, pos, handleBits, next-pos, span.Top, 0)
		pos, last = next, handle
	}
	if pos != end || byte(r.PeekAt(end)) != 0 {
		*spans = (*spans)[:first]
		return false
	}
	return true
}
