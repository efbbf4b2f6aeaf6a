package bitio

import (
	"encoding/binary"
	"math/bits"
)

// A Writer collects bits. The zero value is ready to use.
type Writer struct {
	buf []byte // zero from bit n on
	n   int
}

// Len is the number of bits written.
func (w *Writer) Len() int { return w.n }

// Bytes returns what was written, padded with zeros. It lasts until the next write.
func (w *Writer) Bytes() []byte { return w.buf[:(w.n+7)>>3] }

// Padded is Bytes with Slack after it, for Reader.Reset.
func (w *Writer) Padded() []byte {
	w.grow(8)
	return w.buf[:(w.n+7)>>3+Slack]
}

// Reset empties the Writer, and keeps its storage.
func (w *Writer) Reset() { w.Truncate(0) }

// Truncate takes back everything after the first n bits.
func (w *Writer) Truncate(n int) {
	if n >= w.n {
		return
	}
	w.buf[n>>3] &= 1<<(n&7) - 1
	clear(w.buf[n>>3+1 : (w.n+7)>>3])
	w.n = n
}

func (w *Writer) grow(n int) {
	if need := (w.n+n)>>3 + Slack; need > len(w.buf) {
		w.buf = append(w.buf, make([]byte, max(need-len(w.buf), len(w.buf)))...)
	}
}

// Uint writes the low n bits of v, n being at most 64.
func (w *Writer) Uint(v uint64, n int) {
	w.grow(n)
	if n > MaxPeek {
		w.put(v, 32)
		v, n = v>>32, n-32
	}
	w.put(v, n)
}

func (w *Writer) put(v uint64, n int) {
	at := w.buf[w.n>>3:]
	binary.LittleEndian.PutUint64(at, uint64(at[0])|v&(1<<(n&63)-1)<<(w.n&7))
	w.n += n
}

// Bool writes one bit, and returns it so that a flag can guard what follows.
func (w *Writer) Bool(b bool) bool {
	var v uint64
	if b {
		v = 1
	}
	w.Uint(v, 1)
	return b
}

// Int32 writes a signed 32-bit integer.
func (w *Writer) Int32(v int32) { w.Uint(uint64(uint32(v)), 32) }

// Ranged writes v, which must be below bound, as SerializeInt does.
func (w *Writer) Ranged(v, bound uint64) { w.Uint(v, RangedLen(v, bound)) }

// RangedLen is the number of bits that Ranged writes.
func RangedLen(v, bound uint64) int {
	if bound <= 1 {
		return 0
	}
	n := bits.Len64(bound) - 1
	if v&(1<<n-1)+1<<n < bound {
		n++
	}
	return n
}

// Packed writes v as SerializeIntPacked does.
func (w *Writer) Packed(v uint64) {
	for ; v >= 0x80; v >>= 7 {
		w.Uint(v<<1|1, 8)
	}
	w.Uint(v<<1, 8)
}

// PackedLen is the number of bits that Packed writes.
func PackedLen(v uint64) int { return 8 * ((bits.Len64(v|1) + 6) / 7) }

// WriteBytes writes all of p.
func (w *Writer) WriteBytes(p []byte) { w.Copy(p, 0, 8*len(p)) }

// Append writes all that src holds.
func (w *Writer) Append(src *Writer) { w.Copy(src.buf, 0, src.n) }

// Copy writes n bits of src, from the bit offset start.
func (w *Writer) Copy(src []byte, start, n int) {
	w.grow(n)
	for n > 0 {
		var word uint64
		if rest := src[start>>3:]; len(rest) >= 8 {
			word = binary.LittleEndian.Uint64(rest)
		} else {
			for i, b := range rest {
				word |= uint64(b) << (8 * i)
			}
		}
		step := min(n, 56)
		w.put(word>>(start&7), step)
		start, n = start+step, n-step
	}
}
