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
	pos, end := int(b.Start), int(b.Start+b.Bits)-handleBits
	if l.plain == nil || !b.HasProperties || r.PeekAt(pos)&1 != 0 || byte(r.PeekAt(end)) != 0 {
		return false
	}
	// Handles rise, so there can be no more spans than that.
	first := len(*spans)
	if cap(*spans)-first < plainHandles {
		*spans = slices.Grow(*spans, plainHandles)
	}
	room, count, last := (*[plainHandles]span.Span)((*spans)[first:first+plainHandles]), uint(0), uint64(0)
	for pos++; pos < end; count++ {
		head := r.PeekAt(pos)
		handle := head >> 1 % plainHandles
		value := &l.plain[handle]
		if head&1 != 0 || handle <= last || value.row == nil {
			return false
		}
		s := &room[count%plainHandles]
		s.Row, s.Start, s.Value, s.Head, s.Kind, s.Depth = value.row, int32(pos), 0, handleBits, span.Top, 0
		pos, last = pos+handleBits+value.width, handle
		if value.width == 0 {
			pos = wire.MovementEnd(r, pos, &l.format.Dialect, &l.format.Movement)
		}
		s.Bits = int32(pos) - s.Start
	}
	if pos == end {
		*spans = (*spans)[:first+int(count)]
	}
	return pos == end
}
