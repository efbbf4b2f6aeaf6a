package codec

import (
	"math"

	"repprof/internal/bitio"
	"repprof/internal/wire"
)

func skipFixed(c *Codec, r *bitio.Reader, _ *Format) bool {
	r.Advance(c.Bits)
	return true
}

// writeFixed pads with zeros, since bits(N) may be wider than a number.
func writeFixed(c *Codec, w *bitio.Writer, _ *Format, v Value) {
	for n, left := v.N, c.Bits; left > 0; n, left = 0, left-64 {
		w.Uint(n, min(left, 64))
	}
}

func boundFixed(c *Codec, _ *Format, _ *Limits) Extent { return exactly(c.Bits) }

func readBool(c *Codec, r *bitio.Reader, _ *Format) (Value, bool) {
	return Value{N: min(r.Uint(c.Bits), 1)}, true
}

func verifyBool(c *Codec, r *bitio.Reader, _ *Format) bool {
	if r.Uint(c.Bits) > 1 {
		r.Fail()
	}
	return true
}

func readSigned(c *Codec, r *bitio.Reader, _ *Format) (Value, bool) {
	return Value{N: uint64(r.Signed(c.Bits))}, true
}

func readUnsigned(c *Codec, r *bitio.Reader, _ *Format) (Value, bool) {
	n := r.Wide(min(c.Bits, 64))
	r.Advance(max(c.Bits-64, 0))
	return Value{N: n}, true
}

func readFloat(c *Codec, r *bitio.Reader, _ *Format) (Value, bool) {
	return Value{N: math.Float64bits(floatOf(r, c.Bits))}, true
}

func floatOf(r *bitio.Reader, bits int) float64 {
	if bits == 32 {
		return float64(math.Float32frombits(uint32(r.Uint(32))))
	}
	return math.Float64frombits(r.Wide(64))
}

func verifyFloat(c *Codec, r *bitio.Reader, _ *Format) bool {
	skipFinite(r, c.Bits)
	return true
}

func skipFinite(r *bitio.Reader, bits int) {
	if x := floatOf(r, bits); math.IsNaN(x) || math.IsInf(x, 0) {
		r.Fail()
	}
}

func writeFloat(c *Codec, w *bitio.Writer, _ *Format, v Value) {
	if c.Bits == 32 {
		v.N = uint64(math.Float32bits(float32(math.Float64frombits(v.N))))
	}
	w.Uint(v.N, c.Bits)
}

func skipRanged(c *Codec, r *bitio.Reader, _ *Format) bool {
	r.Ranged(c.Max)
	return true
}

func readRanged(c *Codec, r *bitio.Reader, _ *Format) (Value, bool) {
	return Value{N: r.Ranged(c.Max)}, true
}

func writeRanged(c *Codec, w *bitio.Writer, _ *Format, v Value) { w.Ranged(v.N, c.Max) }

func boundRanged(c *Codec, _ *Format, _ *Limits) Extent {
	// The value with the most low bits set is the first to go without the top one.
	longest := bitio.RangedLen(0, c.Max)
	return between(min(longest, bitio.RangedLen(1<<(longest-1)-1, c.Max)), longest)
}

func skipPacked(_ *Codec, r *bitio.Reader, _ *Format) bool {
	r.Packed()
	return true
}

func readPacked(_ *Codec, r *bitio.Reader, _ *Format) (Value, bool) {
	return Value{N: r.Packed()}, true
}

func writePacked(_ *Codec, w *bitio.Writer, _ *Format, v Value) { w.Packed(v.N) }

// boundPacked takes a packed value, and so an object reference, to fit 32 bits.
func boundPacked(*Codec, *Format, *Limits) Extent {
	return between(bitio.PackedLen(0), bitio.PackedLen(math.MaxUint32))
}

func skipObject(_ *Codec, r *bitio.Reader, _ *Format) bool {
	wire.ReadObject(r)
	return true
}

func readObject(_ *Codec, r *bitio.Reader, _ *Format) (Value, bool) {
	return Value{N: wire.ReadObject(r)}, true
}

func asBool(_ *Codec, n uint64) any     { return n != 0 }
func asSigned(_ *Codec, n uint64) any   { return int64(n) }
func asUnsigned(_ *Codec, n uint64) any { return n }
func asGUID(_ *Codec, n uint64) any     { return GUID(n) }

func asFloat(c *Codec, n uint64) any {
	if c.Bits == 32 {
		return float32(math.Float64frombits(n))
	}
	return math.Float64frombits(n)
}
