package replication

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"repprof/internal/bitio"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

func (c *codec) writeScalar(w *bitio.Writer, s *shape, v cell) {
	switch t := s.t; t.Kind {
	case schema.Bool, schema.Int, schema.Uint, schema.Enum:
		for n, left := v.n, t.Bits; left > 0; n, left = 0, left-64 {
			w.Uint(n, min(left, 64))
		}
	case schema.Float:
		if t.Bits == 32 {
			v.n = uint64(math.Float32bits(float32(math.Float64frombits(v.n))))
		}
		w.Uint(v.n, t.Bits)
	case schema.Ranged:
		w.Ranged(v.n, t.Max)
	case schema.Packed, schema.Object:
		w.Packed(v.n)
	case schema.String:
		wire.WriteString(w, unboxed[string](v))
	case schema.Name:
		wire.WriteName(w, toName(unboxed[string](v)))
	case schema.Text:
		wire.WriteText(w, unboxed[string](v))
	case schema.UniqueNetID:
		(&wire.UniqueNetID{Type: nullPlatform, ID: unboxed[string](v)}).Write(w)
	case schema.Vector:
		wire.WriteVector(w, c.dialect, unboxed[Vector](v).wire())
	case schema.Quantized:
		wire.WriteQuantized(w, c.dialect, unboxed[Vector](v).wire(), t.Scale)
	case schema.Normal:
		wire.WriteNormal(w, unboxed[Vector](v).wire())
	case schema.Rotator:
		wire.WriteRotator(w, unboxed[Rotator](v).wire(), wire.ShortRotation)
	case schema.RepMovement:
		m := unboxed[Movement](v)
		(&wire.RepMovement{Location: m.Location.wire(), Velocity: m.Velocity.wire(), Rotation: m.Rotation.wire()}).Write(w, c.dialect, s.movement)
	case schema.Tag:
		c.writeTag(w, unboxed[string](v))
	case schema.TagContainer:
		names := unboxed[[]string](v)
		wire.WriteTagCount(w, &c.tags, len(names))
		for _, name := range names {
			c.writeTag(w, name)
		}
	default:
		misuse("the schema does not say how a %s is written", s.name)
	}
}

func (c *codec) readScalar(r *bitio.Reader, s *shape) cell {
	switch t := s.t; t.Kind {
	case schema.Int:
		return cell{n: uint64(r.Signed(t.Bits))}
	case schema.Bool, schema.Uint, schema.Enum:
		n := r.Wide(min(t.Bits, 64))
		r.Advance(max(t.Bits-64, 0))
		return cell{n: n}
	case schema.Float:
		if t.Bits == 32 {
			return cell{n: math.Float64bits(float64(math.Float32frombits(uint32(r.Uint(32)))))}
		}
		return cell{n: r.Wide(64)}
	case schema.Ranged:
		return cell{n: r.Ranged(t.Max)}
	case schema.Packed:
		return cell{n: r.Packed()}
	case schema.Object:
		return cell{n: wire.ReadObject(r)}
	case schema.String, schema.Name, schema.Text, schema.UniqueNetID:
		text := readText(r, t.Kind)
		if c.overLimit(s, utf8.RuneCountInString(text)) {
			r.Fail()
		}
		return boxed(text)
	case schema.Vector:
		return boxed(toVector(wire.ReadVector(r, c.dialect)))
	case schema.Quantized:
		return boxed(toVector(wire.ReadQuantized(r, c.dialect, t.Scale)))
	case schema.Normal:
		return boxed(toVector(wire.ReadNormal(r)))
	case schema.Rotator:
		return boxed(toRotator(wire.ReadRotator(r, wire.ShortRotation)))
	case schema.RepMovement:
		return boxed(c.readMovement(r, s))
	case schema.Tag:
		return c.readTag(r)
	case schema.TagContainer:
		var names []string
		for n := wire.ReadTagCount(r, &c.tags); n > 0 && r.OK(); n-- {
			names = append(names, unboxed[string](c.readTag(r)))
		}
		if names != nil {
			return cell{x: names}
		}
	default:
		r.Fail()
	}
	return cell{}
}

// nullPlatform is the online platform of a game that has none.
const nullPlatform = 1

func readText(r *bitio.Reader, kind schema.Kind) string {
	switch kind {
	case schema.Name:
		return fromName(wire.ReadName(r))
	case schema.Text:
		text, ok := wire.ReadText(r)
		if !ok {
			r.Fail()
		}
		return text
	case schema.UniqueNetID:
		var id wire.UniqueNetID
		id.Read(r)
		return id.ID
	}
	return wire.ReadString(r)
}

func (c *codec) readMovement(r *bitio.Reader, s *shape) Movement {
	var m wire.RepMovement
	m.Read(r, c.dialect, s.movement)
	return Movement{Location: toVector(m.Location), Velocity: toVector(m.Velocity), Rotation: toRotator(m.Rotation)}
}

func (c *codec) writeTag(w *bitio.Writer, name string) {
	var tag wire.Tag
	if index, known := c.tagIndex[name]; !c.tags.Fast {
		tag.Name = toName(name)
	} else if known {
		tag.Index = uint64(index)
	} else {
		// The engine's index for no tag, if the width has room for it.
		tag.Index = uint64(min(len(c.tagCells)+1, 1<<c.tags.Bits-1))
	}
	tag.Write(w, c.dialect, &c.tags)
}

func (c *codec) readTag(r *bitio.Reader) cell {
	var tag wire.Tag
	switch {
	case !tag.Read(r, c.dialect, &c.tags) || tag.Dynamic || tag.Fast != c.tags.Fast:
		r.Fail()
	case !tag.Fast:
		return boxed(fromName(tag.Name))
	case tag.Index < uint64(len(c.tagCells)):
		return c.tagCells[tag.Index]
	}
	return cell{}
}

// toName splits a number off the end, as an FName does. The empty name is None.
func toName(text string) wire.Name {
	if text == "" {
		return wire.Name{Builtin: true}
	}
	if i := strings.LastIndexByte(text, '_'); i > 0 {
		if n, err := strconv.ParseUint(text[i+1:], 10, 30); err == nil && strconv.Itoa(int(n)) == text[i+1:] {
			return wire.Name{Text: text[:i], Number: int32(n) + 1}
		}
	}
	return wire.Name{Text: text}
}

func fromName(name wire.Name) string {
	if name.Number > 0 {
		return name.Text + "_" + strconv.Itoa(int(name.Number-1))
	}
	return name.Text
}

func (v Vector) wire() wire.Vector     { return wire.Vector{v.X, v.Y, v.Z} }
func (r Rotator) wire() wire.Rotator   { return wire.Rotator{r.Pitch, r.Yaw, r.Roll} }
func toVector(v wire.Vector) Vector    { return Vector{v[0], v[1], v[2]} }
func toRotator(r wire.Rotator) Rotator { return Rotator{r[0], r[1], r[2]} }
