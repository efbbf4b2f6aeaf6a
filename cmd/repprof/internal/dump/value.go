package dump

import (
	"encoding/hex"
	"fmt"
	"math"
	"strconv"

	"repprof/decode/span"
	"repprof/internal/bitio"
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
	names map[guid]string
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

// read returns a span's value, or nil if its members tell it.
func (v *values) read(p *span.Packet, s span.Span) any {
	var r bitio.Reader
	r.Reset(p.Data, int(s.Start)+int(s.Head), min(int(s.Start+s.Bits), 8*(len(p.Data)-bitio.Slack)))
	t := s.Row.Type
	switch {
	case s.Kind == span.Header:
		r.Seek(r.End()-wire.FastArrayHeaderBits, r.End())
		return arrayKeys{r.Int32(), r.Int32(), r.Int32(), r.Int32()}
	case s.Kind == span.Item || s.Kind == span.Delete || s.Row.Kind == span.FastArray && s.Kind == span.Top:
		return nil
	case r.Left() <= 0:
		return nil
	case s.Row.RPC != nil && !s.Row.RPC.Whole:
		return nil
	case t == nil || p.Conn.Schema == nil:
		return rawBits(&r)
	case s.Kind == span.Element && t.Elem != nil:
		t = t.Elem
	}
	return v.typed(p.Conn, &r, t, s)
}

func (v *values) typed(c *span.Conn, r *bitio.Reader, t *schema.Type, s span.Span) any {
	d := &wire.Dialect{NetVersion: c.Schema.NetVersion}
	switch t.Kind {
	case schema.Bool:
		return r.Bool()
	case schema.Int:
		return r.Signed(t.Bits)
	case schema.Uint, schema.Enum:
		if t.Bits <= 64 {
			return r.Wide(t.Bits)
		}
	case schema.Float:
		if t.Bits == 32 {
			return number{float64(math.Float32frombits(uint32(r.Uint(32)))), 32}
		}
		return number{math.Float64frombits(r.Wide(64)), 64}
	case schema.Ranged:
		return r.Ranged(t.Max)
	case schema.Packed:
		return r.Packed()
	case schema.String:
		return text(wire.ReadString(r))
	case schema.Name:
		return nameOf(wire.ReadName(r))
	case schema.Text:
		source, _ := wire.ReadText(r)
		return text(source)
	case schema.Object:
		id := wire.ReadObject(r)
		return reference{id, v.names[guid{c.Server, id}]}
	case schema.Vector:
		return tripleOf(wire.ReadVector(r, d))
	case schema.Quantized:
		return tripleOf(wire.ReadQuantized(r, d, t.Scale))
	case schema.Normal:
		return rounded(wire.ReadNormal(r))
	case schema.Rotator:
		return rounded(wire.ReadRotator(r, wire.ShortRotation))
	case schema.RepMovement:
		return readMovement(r, d, wire.MovementFormat(s.Row.Movement))
	case schema.Tag:
		return readTag(r, d, &c.Schema.Tags)
	case schema.TagContainer:
		tags := []string{}
		for count := wire.ReadTagCount(r, tagFormat(&c.Schema.Tags)); count > 0; count-- {
			tags = append(tags, readTag(r, d, &c.Schema.Tags))
		}
		return tags
	case schema.UniqueNetID:
		var id wire.UniqueNetID
		if id.Read(r); id.Encoded {
			return hex.EncodeToString([]byte(id.ID))
		}
		return text(id.ID)
	case schema.Array:
		return arraySize{s.Value}
	case schema.Composite:
		return nil
	}
	return rawBits(r)
}

func rawBits(r *bitio.Reader) raw {
	var data []byte
	for r.Left() > 0 && len(data) < maxRawBytes {
		data = append(data, byte(r.Uint(min(r.Left(), 8))))
	}
	return raw{hex.EncodeToString(data), r.Left() > 0}
}

func nameOf(n wire.Name) string {
	switch {
	case n.Builtin && n.Index == 0:
		return "None"
	case n.Builtin:
		return fmt.Sprintf("(built-in name %d)", n.Index)
	case n.Number > 0:
		return n.Text + "_" + strconv.Itoa(int(n.Number-1))
	}
	return n.Text
}

func tagFormat(t *schema.Tags) *wire.TagFormat {
	return &wire.TagFormat{Fast: t.Fast, Bits: t.Bits, FirstSegment: t.FirstSegment, ContainerCountBits: t.ContainerCountBits}
}

func readTag(r *bitio.Reader, d *wire.Dialect, tags *schema.Tags) string {
	var t wire.Tag
	switch t.Read(r, d, tagFormat(tags)); {
	case t.Fast && t.Index < uint64(len(tags.Names)):
		return tags.Names[t.Index]
	case t.Fast || t.Dynamic:
		return fmt.Sprintf("(tag %d)", t.Index)
	}
	return nameOf(t.Name)
}

func readMovement(r *bitio.Reader, d *wire.Dialect, f wire.MovementFormat) movement {
	var m wire.RepMovement
	m.Read(r, d, &f)
	out := movement{Location: tripleOf(m.Location), Rotation: rounded(m.Rotation), Velocity: tripleOf(m.Velocity), Asleep: m.Asleep}
	if m.Physics {
		out.AngularVelocity = new(tripleOf(m.AngularVelocity))
	}
	if m.HasAcceleration {
		out.Acceleration = new(tripleOf(m.Acceleration))
	}
	return out
}
