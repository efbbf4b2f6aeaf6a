package dump

import (
	"encoding/hex"
	"slices"

	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/codec"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

const (
	maxNames    = 1 << 18
	maxRawBytes = 32
)

type guid struct {
	server *span.Server
	value  uint64
}

// values reads the values that the decoder only measured.
type values struct {
	engines map[*schema.RPC]bool // see isEngines
	names   map[guid]string
}

func (v *values) learn(p *span.Packet) {
	for _, e := range p.Events {
		if e.Kind == span.Mapped && e.Text != "" {
			if len(v.names) >= maxNames {
				clear(v.names)
			}
			v.names[guid{p.Conn.Server, uint64(e.Value)}] = e.Text
		}
	}
}

// read returns a span's value, or nil if its members tell it. It takes the span's type,
// which for an element is not that of its row.
func (v *values) read(p *span.Packet, s span.Span, t *schema.Type) any {
	var r bitio.Reader
	r.Reset(p.Data, int(s.Start)+int(s.Head), min(int(s.Start+s.Bits), 8*(len(p.Data)-bitio.Slack)))
	switch {
	case s.Kind == span.Header:
		r.Seek(r.End()-wire.FastArrayHeaderBits, r.End())
		return arrayKeys{r.Int32(), r.Int32(), r.Int32(), r.Int32()}
	case s.Kind == span.Item || s.Kind == span.Delete || s.Row.Kind == span.FastArray && s.Kind == span.Top:
		return nil
	case r.Left() <= 0:
		return nil
	case s.Row.RPC != nil && !s.Row.RPC.Whole && !v.isEngines(p.Conn.Schema, s.Row.RPC):
		return nil
	case t == nil || s.Row.Opaque || p.Conn.Schema == nil:
		return rawBits(&r)
	}
	switch c := codec.Of(t); {
	case c.Kind == codec.List:
		return arraySize{s.Value}
	case c.Kind == codec.Struct && c.Count != nil:
		c.ReadCount(&r)
		return rawBits(&r)
	case t.Kind == schema.Composite:
		return nil
	case c.Kind == codec.Opaque || c.Kind == codec.Uint && c.Bits > 64:
		return rawBits(&r)
	default:
		value, _ := c.Read(&r, formatOf(p.Conn, s.Row))
		return v.shown(p.Conn, c, value)
	}
}

// isEngines reports whether the engine declares an RPC. Those keep their raw bits even where their parameters
// are known, so that a script goes on working when a later release describes one more.
func (v *values) isEngines(in *schema.Schema, rpc *schema.RPC) bool {
	is, known := v.engines[rpc]
	if !known {
		is = in != nil && slices.ContainsFunc(in.Classes, func(k *schema.Class) bool { return k.Stock && slices.Contains(k.RPCs, rpc) })
		if v.engines == nil {
			v.engines = map[*schema.RPC]bool{}
		}
		v.engines[rpc] = is
	}
	return is
}

func formatOf(conn *span.Conn, row *span.Row) *codec.Format {
	in := conn.Schema.WithTagBits(conn.Server.TagBits)
	return &codec.Format{
		Dialect:  wire.Dialect{NetVersion: in.NetVersion},
		Tags:     codec.Tags(in.Tags).Format(),
		Movement: wire.MovementFormat(row.Movement),
		TagNames: in.Tags.Names, TagNamesMayShift: in.Tags.Incomplete, Describe: true,
	}
}

// shown gives a value the Go type that prints it best.
func (v *values) shown(conn *span.Conn, c *codec.Codec, value codec.Value) any {
	if value.X == nil {
		value.X = c.Number(value)
	}
	switch x := value.X.(type) {
	case float32:
		return number{float64(x), 32}
	case float64:
		return number{x, 64}
	case codec.GUID:
		return reference{uint64(x), v.names[guid{conn.Server, uint64(x)}]}
	case string:
		if c.Kind != codec.Name && c.Kind != codec.Tag {
			return text(x)
		}
	case wire.Vector:
		if c.Kind == codec.Normal {
			return rounded(x)
		}
		return tripleOf(x)
	case wire.Rotator:
		return rounded(x)
	case wire.RepMovement:
		return movementOf(&x)
	}
	return value.X
}

func rawBits(r *bitio.Reader) raw {
	var data []byte
	for r.Left() > 0 && len(data) < maxRawBytes {
		data = append(data, byte(r.Uint(min(r.Left(), 8))))
	}
	return raw{hex.EncodeToString(data), r.Left() > 0}
}

func movementOf(m *wire.RepMovement) movement {
	out := movement{Location: tripleOf(m.Location), Rotation: rounded(m.Rotation), Velocity: tripleOf(m.Velocity), Asleep: m.Asleep}
	if m.Physics {
		out.AngularVelocity = new(tripleOf(m.AngularVelocity))
	}
	if m.HasAcceleration {
		out.Acceleration = new(tripleOf(m.Acceleration))
	}
	return out
}
