package wire

import (
	"math"
	"math/bits"

	"repprof/internal/bitio"
)

// A Vector is X, Y and Z.
type Vector [3]float64

// A Rotator is pitch, yaw and roll, in degrees.
type Rotator [3]float64

// The widths of a rotator's components.
const (
	ByteRotation  = 8
	ShortRotation = 16
)

// versionOldMath writes reals, quantized vectors and movement as version 21 does.
const versionOldMath = 26

// hasMath reports whether a change to one of those applies.
func (d *Dialect) hasMath(version int) bool {
	return d.NetVersion >= version && d.NetVersion != versionOldMath
}

// RealBits is the width of a component of a plain vector.
func (d *Dialect) RealBits() int {
	if d.hasMath(VersionDoubleVector) {
		return 64
	}
	return 32
}

// ReadVector reads a plain FVector: three floats, which later became doubles.
func ReadVector(r *bitio.Reader, d *Dialect) Vector {
	return readFloats(r, d.RealBits() == 64)
}

// WriteVector writes a plain FVector.
func WriteVector(w *bitio.Writer, d *Dialect, v Vector) {
	writeFloats(w, v, d.RealBits() == 64)
}

func readFloats(r *bitio.Reader, double bool) (v Vector) {
	for i := range v {
		if double {
			v[i] = math.Float64frombits(r.Wide(64))
		} else {
			v[i] = float64(math.Float32frombits(uint32(r.Uint(32))))
		}
	}
	return v
}

func writeFloats(w *bitio.Writer, v Vector, double bool) {
	for _, c := range v {
		if double {
			w.Uint(math.Float64bits(c), 64)
		} else {
			w.Uint(uint64(math.Float32bits(float32(c))), 32)
		}
	}
}

// A quantizer is a quantized vector's scale, and the bound on its width that
// engines before VersionNewQuantize used.
type quantizer struct {
	scale int
	bound uint64
}

func netQuantize(scale int) quantizer {
	switch scale {
	case 100:
		return quantizer{scale, 30}
	case 10:
		return quantizer{scale, 24}
	}
	return quantizer{1, 20}
}

func movementQuantize(scale int) quantizer {
	switch scale {
	case 100:
		return quantizer{scale, 30}
	case 10:
		return quantizer{scale, 27}
	}
	return quantizer{1, 24}
}

// ReadQuantized reads an FVector_NetQuantize of scale 1, 10 or 100.
//
//	from net version 23  width N 6, scaled 1, then three of N bits;
//	                     with N = 0, three doubles if scaled, or else floats
//	before               B int(bound), then three of B + 2 bits, biased
func ReadQuantized(r *bitio.Reader, d *Dialect, scale int) Vector {
	return netQuantize(scale).read(r, d)
}

// SkipQuantized moves past what ReadQuantized reads.
func SkipQuantized(r *bitio.Reader, d *Dialect, scale int) { netQuantize(scale).skip(r, d) }

// SkipShortestQuantized is SkipQuantized, but fails r unless the vector is in the
// form that the engine gives it: scaled, and no wider than it needs.
func SkipShortestQuantized(r *bitio.Reader, d *Dialect, scale int) {
	var used uint64
	if !d.hasMath(VersionNewQuantize) {
		b := int(r.Ranged(netQuantize(scale).bound))
		for range 3 {
			c := int64(r.Uint(b+2)) - 1<<(b+1)
			used |= uint64(max(c, -c))
		}
		if bits.Len64(used|1) <= b {
			r.Fail()
		}
		return
	}
	n, scaled := int(r.Uint(6)), r.Bool()
	if n == 0 || !scaled {
		r.Fail() // only a vector of astronomical size is sent so
		return
	}
	for range 3 {
		c := r.Signed(n)
		used |= uint64(c ^ c>>63)
	}
	if bits.Len64(used)+1 != n {
		r.Fail()
	}
}

// WriteQuantized writes v in the fewest bits that hold it.
func WriteQuantized(w *bitio.Writer, d *Dialect, v Vector, scale int) {
	netQuantize(scale).write(w, d, v)
}

func (q quantizer) read(r *bitio.Reader, d *Dialect) (v Vector) {
	if !d.hasMath(VersionNewQuantize) {
		n := int(r.Ranged(q.bound)) + 2
		for i := range v {
			v[i] = float64(int64(r.Uint(n))-1<<(n-1)) / float64(q.scale)
		}
		return v
	}
	n, scaled := int(r.Uint(6)), r.Bool()
	if n == 0 {
		return readFloats(r, scaled)
	}
	for i := range v {
		if v[i] = float64(r.Signed(n)); scaled {
			v[i] /= float64(q.scale)
		}
	}
	return v
}

func (q quantizer) skip(r *bitio.Reader, d *Dialect) {
	if !d.hasMath(VersionNewQuantize) {
		r.Advance(3 * (int(r.Ranged(q.bound)) + 2))
		return
	}
	r.Advance(quantizedBits(r.Peek()))
}

// quantizedBits is the size of the newer form that begins with these bits.
func quantizedBits(head uint64) int {
	if n := int(head & 63); n != 0 {
		return 7 + 3*n
	}
	return 7 + 96<<(head>>6&1)
}

func (q quantizer) write(w *bitio.Writer, d *Dialect, v Vector) {
	const maxScaled = 1 << 52 // past this a double holds no fraction to scale
	var whole [3]int64
	var signed, magnitude uint64
	fits := true
	for i, c := range v {
		c = math.Round(c * float64(q.scale))
		if !(math.Abs(c) < maxScaled) {
			fits, c = false, 0
		}
		whole[i] = int64(c)
		signed |= uint64(whole[i] ^ whole[i]>>63)
		magnitude |= uint64(math.Abs(c))
	}
	switch {
	case !d.hasMath(VersionNewQuantize):
		b := min(max(bits.Len64(magnitude)-1, 0), int(q.bound)-1)
		w.Ranged(uint64(b), q.bound)
		for _, c := range whole {
			w.Uint(uint64(min(max(c+1<<(b+1), 0), 1<<(b+2)-1)), b+2)
		}
	case fits:
		n := bits.Len64(signed) + 1
		w.Uint(uint64(n)|1<<6, 7)
		for _, c := range whole {
			w.Uint(uint64(c), n)
		}
	default:
		w.Uint(1<<6, 7)
		writeFloats(w, v, true)
	}
}

// ReadNormal reads an FVector_NetQuantizeNormal: three biased 16-bit fractions.
func ReadNormal(r *bitio.Reader) (v Vector) {
	for i := range v {
		v[i] = (float64(r.Uint(16)) - 32768) / 32767
	}
	return v
}

// WriteNormal writes v, each component clamped to 1 either way.
func WriteNormal(w *bitio.Writer, v Vector) {
	for _, c := range v {
		w.Uint(uint64(int64(math.Round(min(max(c, -1), 1)*32767))+32768), 16)
	}
}

// ReadRotator reads three components, each a bit and, if set, a share of a turn.
func ReadRotator(r *bitio.Reader, width int) (rot Rotator) {
	for i := range rot {
		if r.Bool() {
			rot[i] = float64(r.Uint(width)) * 360 / float64(int(1)<<width)
		}
	}
	return rot
}

// SkipRotator moves past what ReadRotator reads.
func SkipRotator(r *bitio.Reader, width int) { r.Advance(rotatorBits(r.Peek(), width)) }

// rotatorBits is the size of the rotator that begins with these bits.
func rotatorBits(head uint64, width int) int {
	n := 1 + width&-int(head&1)
	n += 1 + width&-int(head>>(n&63)&1)
	return n + 1 + width&-int(head>>(n&63)&1)
}

// WriteRotator writes rot with ByteRotation or ShortRotation bits a component.
func WriteRotator(w *bitio.Writer, rot Rotator, width int) {
	for _, c := range rot {
		turn := uint64(int64(math.Round(c*float64(int(1)<<width)/360))) & (1<<width - 1)
		if w.Bool(turn != 0) {
			w.Uint(turn, width)
		}
	}
}
