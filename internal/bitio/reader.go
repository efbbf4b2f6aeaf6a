// Package bitio reads and writes Unreal's bit streams: bits fill each byte from
// the low end, integers go low bit first, and nothing is aligned.
package bitio

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// Slack is how many spare bytes a buffer needs after its last bit, so that any
// read is a single 64-bit load.
const Slack = 8

// MaxPeek is how many bits of Peek are valid.
const MaxPeek = 57

const maxPackedGroups = 10

// A Reader reads a range of bits. A read past the end returns nonsense and
// leaves the Reader failed for good, so callers check OK once per message, and
// in every loop. A copy of a Reader is a bookmark.
type Reader struct {
	buf      []byte
	last     uint // the last index at which 8 bytes can be loaded
	pos, end int
}

// NewReader reads the first n bits of buf.
func NewReader(buf []byte, n int) *Reader {
	r := new(Reader)
	r.Reset(buf, 0, n)
	return r
}

// Reset reads the bits of buf from start up to end. A buffer without Slack is
// copied, which allocates.
func (r *Reader) Reset(buf []byte, start, end int) {
	if start < 0 || end < start || end > 8*len(buf) {
		start, end = 1, 0
	}
	if len(buf) < (end+7)>>3+Slack {
		buf = append(buf[:len(buf):len(buf)], make([]byte, Slack)...)
	}
	r.buf, r.last, r.pos, r.end = buf, uint(len(buf)-Slack), start, end
}

// Pos is the offset of the next bit in the buffer.
func (r *Reader) Pos() int { return r.pos }

// End is the offset just after the last bit.
func (r *Reader) End() int { return r.end }

// Left is the number of bits not yet read. It is negative after a failure.
func (r *Reader) Left() int { return r.end - r.pos }

// OK reports whether every read so far was within the range, and nothing called Fail.
func (r *Reader) OK() bool { return r.pos <= r.end }

// Done reports whether the range was read exactly to its end.
func (r *Reader) Done() bool { return r.pos == r.end }

// Fail marks the input as bad.
func (r *Reader) Fail() { r.pos = r.end + 1 }

// Seek reads another range of the same buffer, and forgets any failure.
func (r *Reader) Seek(start, end int) { r.pos, r.end = start, end }

// Sub takes the next n bits as a Reader of their own.
func (r *Reader) Sub(n int) Reader {
	sub := *r
	if r.Skip(n); r.OK() {
		sub.end = r.pos
	} else {
		sub.Fail()
	}
	return sub
}

// Peek returns the next MaxPeek bits or more, without moving on.
func (r *Reader) Peek() uint64 { return r.PeekAt(r.pos) }

// PeekAt is Peek at another offset.
func (r *Reader) PeekAt(pos int) uint64 {
	// Reset has made sure of eight bytes at last. Checking again would double the cost of every read.
	word := (*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(r.buf)), min(uint(pos)>>3, r.last)))
	return binary.LittleEndian.Uint64(word[:]) >> (pos & 7)
}

// A View peeks at a Reader's buffer. It fits in two registers, which suits a hot loop that keeps its own position.
type View struct {
	first unsafe.Pointer
	last  uint
}

// View returns one of the buffer that r was given by Reset.
func (r *Reader) View() View { return View{unsafe.Pointer(unsafe.SliceData(r.buf)), r.last} }

// At is Reader.PeekAt.
func (v View) At(pos int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(v.first, min(uint(pos)>>3, v.last)))[:]) >> (pos & 7)
}

// Advance moves on by a width that the caller knows to be small and not negative.
func (r *Reader) Advance(n int) { r.pos += n }

// Skip moves on by n bits, where n may come from the wire.
func (r *Reader) Skip(n int) {
	if n < 0 || n > r.end-r.pos {
		r.Fail()
		return
	}
	r.pos += n
}

// Bool reads one bit.
func (r *Reader) Bool() bool {
	v := r.Peek()
	r.pos++
	return v&1 != 0
}

// Uint reads n bits, n being at most MaxPeek.
func (r *Reader) Uint(n int) uint64 {
	v := r.Peek()
	r.pos += n
	return v & (1<<(n&63) - 1)
}

// Wide reads n bits, n being at most 64.
func (r *Reader) Wide(n int) uint64 {
	if n <= MaxPeek {
		return r.Uint(n)
	}
	low := r.Uint(32)
	return low | r.Uint(n-32)<<32
}

// Signed reads a two's complement integer of 1 to 64 bits.
func (r *Reader) Signed(n int) int64 { return int64(r.Wide(n)<<(64-n)) >> (64 - n) }

// Int32 reads a signed 32-bit integer.
func (r *Reader) Int32() int32 { return int32(r.Uint(32)) }

// Ranged reads a value below bound, as SerializeInt does. Its top bit is only
// sent when setting it could stay below bound.
func (r *Reader) Ranged(bound uint64) uint64 {
	if bound <= 1 {
		return 0
	}
	n := bits.Len64(bound) - 1
	v := r.Wide(n)
	if v+1<<n < bound && r.Bool() {
		v += 1 << n
	}
	return v
}

// Packed reads groups of seven bits, as SerializeIntPacked does.
func (r *Reader) Packed() uint64 {
	w := r.Peek()
	switch {
	case w&1 == 0:
		r.pos += 8
		return w >> 1 & 0x7f
	case w&0x100 == 0:
		r.pos += 16
		return w>>1&0x7f | w>>2&0x3f80
	}
	var v uint64
	for group := range maxPackedGroups {
		b := r.Uint(8)
		v |= b >> 1 << (7 * group)
		if b&1 == 0 {
			return v
		}
	}
	r.Fail()
	return 0
}

// ShortPacked is Packed for a value of one or two groups at the start of head, small enough
// to be inlined. It returns the value's size too, which is 0 for any other.
func ShortPacked(head uint64) (v uint64, bits int) {
	more := head & 1
	if head>>8&more != 0 {
		return 0, 0
	}
	return head>>1&0x7f | head>>2&0x3f80&-more, 8 << more
}

// Length reads a packed count of bits, and fails unless that many remain.
func (r *Reader) Length() int {
	n := r.Packed()
	if !r.OK() || n > uint64(r.Left()) {
		r.Fail()
		return 0
	}
	return int(n)
}

// Bytes fills p.
func (r *Reader) Bytes(p []byte) {
	for i := range p {
		p[i] = byte(r.Uint(8))
	}
}

// Terminated returns how many bits of buf come before its highest set bit, or
// -1 if the last byte is zero.
func Terminated(buf []byte) int {
	if len(buf) == 0 || buf[len(buf)-1] == 0 {
		return -1
	}
	return 8*(len(buf)-1) + bits.Len8(buf[len(buf)-1]) - 1
}
