package profile

import (
	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

func init() { register[unreadArrays]() }

// unreadArrays finds the classes whose unread bits may hold a fast array.
// Unlike other values, its update can be told without its type.
type unreadArrays struct{ classes map[string]bool }

func (*unreadArrays) Wants(row *span.Row, _ bool) bool {
	return row.Kind == span.Unattributed && row.Name != span.ReasonNotOpened
}

func (e *unreadArrays) ObserveSend(b *builder, send *sum.Send, spans []span.Span) {
	name := send.Row.Class.Name
	if b.Counted && b.Dir == span.Down && !e.classes[name] && holdsFastArray(b.Now.Packet.Data, int(spans[0].Start), int(spans[0].Start+spans[0].Bits)) {
		sum.Put(&e.classes, name, true)
	}
}

// holdsFastArray looks for a field's length, then a leading bit, two keys, and counts
// of deletes and changes that fit in that length.
func holdsFastArray(data []byte, start, end int) bool {
	const lengthBits, idBits, deletesAt = 16, 32, 1 + 64 // a header alone is too long for a length of one byte
	var r bitio.Reader
	r.Reset(data, start, end)
	// The top halves of both counts are 0, so each covers a whole byte.
	for i := (start + lengthBits + deletesAt + 16) / 8; 8*(i+5) <= end; i++ {
		if data[i] != 0 || data[i+4] != 0 {
			continue
		}
		for lead := max(8*i-deletesAt-24, start+lengthBits); lead <= 8*i-deletesAt-16 && lead+1+wire.FastArrayHeaderBits <= end; lead++ {
			count := func(at int) uint64 { return r.PeekAt(at) & (1<<32 - 1) }
			items := count(lead+deletesAt) + count(lead+deletesAt+32)
			for from := lead - lengthBits; from >= max(start, lead-2*lengthBits); from -= 8 {
				r.Seek(from, end)
				length, least := r.Packed(), 1+wire.FastArrayHeaderBits+idBits*items
				if r.Pos() == lead && length <= uint64(end-lead) && (length == least || length > least && items > 0) {
					return true
				}
			}
		}
	}
	return false
}

func (e *unreadArrays) Merge(other *unreadArrays, _ *builder) {
	for name := range other.classes {
		sum.Put(&e.classes, name, true)
	}
}

func (e *unreadArrays) Write(s *summary) {
	for i := range s.p.Classes {
		s.p.Classes[i].FastArrayLike = e.classes[s.p.Classes[i].Name]
	}
}
