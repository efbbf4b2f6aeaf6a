package codec

import (
	"math"

	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// as returns v.X, or the zero T for the zero Value.
func as[T any](v Value) T {
	x, _ := v.X.(T)
	return x
}

func readVector(_ *Codec, r *bitio.Reader, f *Format) (Value, bool) {
	return Value{X: wire.ReadVector(r, &f.Dialect)}, true
}

func verifyVector(c *Codec, r *bitio.Reader, _ *Format) bool {
	for range 3 {
		skipFinite(r, c.Bits/3)
	}
	return true
}

func writeVector(_ *Codec, w *bitio.Writer, f *Format, v Value) {
	wire.WriteVector(w, &f.Dialect, as[wire.Vector](v))
}

func skipQuantized(c *Codec, r *bitio.Reader, f *Format) bool {
	wire.SkipQuantized(r, &f.Dialect, c.Scale)
	return true
}

func verifyQuantized(c *Codec, r *bitio.Reader, f *Format) bool {
	wire.SkipShortestQuantized(r, &f.Dialect, c.Scale)
	return true
}

func readQuantized(c *Codec, r *bitio.Reader, f *Format) (Value, bool) {
	return Value{X: wire.ReadQuantized(r, &f.Dialect, c.Scale)}, true
}

func writeQuantized(c *Codec, w *bitio.Writer, f *Format, v Value) {
	wire.WriteQuantized(w, &f.Dialect, as[wire.Vector](v), c.Scale)
}

func boundQuantized(c *Codec, f *Format, _ *Limits) Extent {
	return overVectors(func(w *bitio.Writer, v wire.Vector) { wire.WriteQuantized(w, &f.Dialect, v, c.Scale) })
}

// overVectors covers the smallest vector and the largest, in both the old form and the new.
func overVectors(write func(*bitio.Writer, wire.Vector)) Extent {
	size := func(c float64) Extent { return written(func(w *bitio.Writer) { write(w, wire.Vector{c, c, c}) }) }
	return size(0).either(size(1e12)).either(size(math.MaxFloat64))
}

func readNormal(_ *Codec, r *bitio.Reader, _ *Format) (Value, bool) {
	return Value{X: wire.ReadNormal(r)}, true
}

func writeNormal(_ *Codec, w *bitio.Writer, _ *Format, v Value) {
	wire.WriteNormal(w, as[wire.Vector](v))
}

func skipRotator(_ *Codec, r *bitio.Reader, _ *Format) bool {
	wire.SkipRotator(r, wire.ShortRotation)
	return true
}

// verifyRotator knows that a component of 0 is never sent.
func verifyRotator(_ *Codec, r *bitio.Reader, _ *Format) bool {
	for range 3 {
		if r.Bool() && r.Uint(wire.ShortRotation) == 0 {
			r.Fail()
		}
	}
	return true
}

func readRotator(_ *Codec, r *bitio.Reader, _ *Format) (Value, bool) {
	return Value{X: wire.ReadRotator(r, wire.ShortRotation)}, true
}

func writeRotator(_ *Codec, w *bitio.Writer, _ *Format, v Value) {
	wire.WriteRotator(w, as[wire.Rotator](v), wire.ShortRotation)
}

func boundRotator(*Codec, *Format, *Limits) Extent { return between(3, 3+3*wire.ShortRotation) }

func skipMovement(_ *Codec, r *bitio.Reader, f *Format) bool {
	wire.SkipMovement(r, &f.Dialect, &f.Movement)
	return true
}

func readMovement(_ *Codec, r *bitio.Reader, f *Format) (Value, bool) {
	var m wire.RepMovement
	m.Read(r, &f.Dialect, &f.Movement)
	return Value{X: m}, true
}

func writeMovement(_ *Codec, w *bitio.Writer, f *Format, v Value) {
	m := as[wire.RepMovement](v)
	m.Write(w, &f.Dialect, &f.Movement)
}

func boundMovement(_ *Codec, f *Format, _ *Limits) Extent {
	return overVectors(func(w *bitio.Writer, v wire.Vector) {
		var m wire.RepMovement
		if v[0] != 0 {
			m = wire.RepMovement{
				Location: v, Velocity: v, AngularVelocity: v, Acceleration: v, Rotation: wire.Rotator{90, 90, 90},
				ServerFrame: math.MaxUint32, PhysicsHandle: math.MaxUint32,
				Physics: true, HasServerFrame: true, HasPhysicsHandle: true, HasAcceleration: true,
			}
		}
		m.Write(w, &f.Dialect, &f.Movement)
	})
}
