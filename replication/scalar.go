package replication

import (
	"unicode/utf8"

	"repprof/internal/bitio"
	"repprof/internal/codec"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

func (c *coder) writeScalar(w *bitio.Writer, s *shape, v cell) {
	if s.hasLength() {
		content := unboxed[string](v)
		s.codec.Count.Write(w, nil, codec.Value{N: uint64(8 * len(content))})
		w.WriteBytes([]byte(content))
	} else if !s.codec.Write(w, s.format, v.wire()) {
		misuse("the schema does not say how a %s is written", s.name)
	}
}

func (c *coder) readScalar(r *bitio.Reader, s *shape) cell {
	if s.hasLength() {
		bits := r.Sub(c.readCount(r, s))
		content := make([]byte, max(bits.Left(), 0)/8)
		bits.Bytes(content)
		return boxed(string(content))
	}
	c.lent = *r
	v, known := s.codec.Read(&c.lent, s.format)
	*r = c.lent
	text, _ := v.X.(string)
	if !known || s.t.Kind != schema.Tag && c.overLimit(s, utf8.RuneCountInString(text)) {
		r.Fail()
	}
	return toCell(v)
}

func (c *coder) readCount(r *bitio.Reader, s *shape) int {
	c.lent = *r
	count := s.codec.ReadCount(&c.lent)
	*r = c.lent
	return count
}

// readMovement is readScalar without the cell, which would allocate.
func (c *coder) readMovement(r *bitio.Reader, s *shape) Movement {
	var m wire.RepMovement
	m.Read(r, &s.format.Dialect, &s.format.Movement)
	return toMovement(m)
}

// wire returns a scalar as a codec takes it.
func (c cell) wire() codec.Value {
	switch x := c.x.(type) {
	case Vector:
		return codec.Value{X: x.wire()}
	case Rotator:
		return codec.Value{X: x.wire()}
	}
	return codec.Value{N: c.n, X: c.x}
}

func toCell(v codec.Value) cell {
	switch x := v.X.(type) {
	case wire.Vector:
		return boxed(toVector(x))
	case wire.Rotator:
		return boxed(toRotator(x))
	case wire.RepMovement:
		return movementCell(toMovement(x))
	case string:
		if x == "" {
			return cell{}
		}
	case []string:
		if len(x) == 0 {
			return cell{}
		}
	}
	return cell{n: v.N, x: v.X}
}

func (v Vector) wire() wire.Vector     { return wire.Vector{v.X, v.Y, v.Z} }
func (r Rotator) wire() wire.Rotator   { return wire.Rotator{r.Pitch, r.Yaw, r.Roll} }
func toVector(v wire.Vector) Vector    { return Vector{v[0], v[1], v[2]} }
func toRotator(r wire.Rotator) Rotator { return Rotator{r[0], r[1], r[2]} }

// movementCell holds movement as a codec takes it, since that is most of what is written.
func movementCell(m Movement) cell {
	return boxed(wire.RepMovement{Location: m.Location.wire(), Velocity: m.Velocity.wire(), Rotation: m.Rotation.wire()})
}

func (c cell) movement() Movement { return toMovement(unboxed[wire.RepMovement](c)) }

func toMovement(m wire.RepMovement) Movement {
	return Movement{Location: toVector(m.Location), Velocity: toVector(m.Velocity), Rotation: toRotator(m.Rotation)}
}
