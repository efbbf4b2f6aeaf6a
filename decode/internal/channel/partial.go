package channel

import (
	"repprof/decode/internal/emit"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// MaxJoinedBytes bounds one joined bunch. The engine's own limit is 64 KiB,
// which games raise.
const MaxJoinedBytes = 4 << 20

// A Group is the pieces of a partial bunch so far. The zero value is empty.
type Group struct {
	wire.BunchHeader // of the first piece
	// Lacks is how many pieces may be missing. With any, the group only gathers the rest, to be abandoned.
	Lacks          int64
	pieces, slices int32
	data           bitio.Writer
}

// Begun reports whether the group has any piece.
func (g *Group) Begun() bool { return g.pieces > 0 }

// Join adds a piece to its group, and reports whether the group took it. fits says
// whether the caller allows that. After the final piece, b is the whole bunch.
func (t *Table) Join(g *Group, b *Piece, fits bool) bool {
	s := t.shared
	switch {
	case !fits, !b.Initial && (!g.Begun() && g.Lacks == 0 || g.Begun() && g.Reliable != b.Reliable || g.data.Len() > 8*MaxJoinedBytes):
		t.Abandon(g)
		t.Unread(b.Channel, span.ReasonUnfinished, b.Start, b.Bits)
		return false
	case b.Initial, !g.Begun():
		if b.Initial {
			t.Abandon(g)
		}
		g.BunchHeader = b.BunchHeader
		if last := len(s.spare) - 1; last >= 0 {
			g.data, s.spare = s.spare[last], s.spare[:last]
		}
	}
	g.pieces, g.HasExports = g.pieces+1, g.HasExports || b.HasExports
	s.HeldBytes -= len(g.data.Bytes())
	if b.Bits > 0 || !b.HasExports {
		g.slices++
		g.data.Copy(t.Packet.Data, int(b.Start), int(b.Bits))
	}
	if b.CustomDone && g.Lacks == 0 {
		t.customExports(g, b)
	}
	s.HeldBytes += len(g.data.Bytes())
	if b.Final && g.Lacks > 0 {
		t.Abandon(g)
		return false
	}
	if b.Final {
		whole := Piece{BunchHeader: g.BunchHeader, Sequence: b.Sequence, Stale: b.Stale, OnWire: -1, pieces: g.pieces, slices: g.slices}
		whole.Start, whole.Bits = emit.Data(t.Packet, g.data.Bytes()), int32(g.data.Len())
		whole.Close, whole.HasMustBeMapped, whole.Final = b.Close, b.HasMustBeMapped, true
		*b = whole
		t.reset(g)
	}
	return true
}

// customExports counts all that a group holds so far as exports. A token of a game's
// own type hides those after it, but not where they end.
func (t *Table) customExports(g *Group, b *Piece) {
	p, bits := t.Packet, int32(g.data.Len())
	p.Overhead[span.Export] += bits
	if b.OnWire >= 0 {
		p.Bunches[b.OnWire].ExportBits += bits
	} else {
		p.Bunches = append(p.Bunches, span.Bunch{Flags: span.Partial | span.Exports, Channel: b.Channel, Start: b.Start, ExportBits: bits})
	}
	var r bitio.Reader
	r.Reset(g.data.Padded(), 0, int(bits))
	tokens, sized := wire.ReadTokens(&r, t.shared.tokens[:0])
	if r.Done() || !sized && r.OK() {
		for _, token := range tokens {
			p.Events = append(p.Events, span.Event{Kind: span.Token, Dir: p.Dir, Channel: b.Channel, Value: int64(token.Index), Text: token.Value.Text})
		}
	}
	t.shared.tokens = tokens
	g.data.Reset()
	g.slices = 0
}

// Abandon gives up on a group whose other pieces will not come.
func (t *Table) Abandon(g *Group) {
	if bits := int32(g.data.Len()); bits > 0 {
		p := t.Packet
		t.Unread(g.Channel, span.ReasonUnfinished, emit.Data(p, g.data.Bytes()), bits)
		// A piece never fills more than a packet.
		p.Spans[len(p.Spans)-1].Value = int32(min(int64(bits)+g.Lacks*int64(t.Dialect.MaxBodyBits()), 8*MaxJoinedBytes))
	}
	if g.Begun() {
		t.reset(g)
	}
	g.Lacks = 0
}

func (t *Table) reset(g *Group) {
	const worthKeeping, maxSpare = 64 << 10, 16
	s, size := t.shared, len(g.data.Bytes())
	s.HeldBytes -= size
	if size <= worthKeeping && len(s.spare) < maxSpare {
		g.data.Reset()
		s.spare = append(s.spare, g.data)
	}
	*g = Group{}
}
