// Package shadow remembers what a client's arrays hold, as a 32-bit digest of
// each member, so that an update can be compared with what it replaces.
package shadow

import "encoding/binary"

// oneLoad is how many bits a load holds at any offset.
const oneLoad = 56

// Bits returns n bits of data from a bit offset, n being at most 64. Bits past
// the end of data are 0.
func Bits(data []byte, start, n int) uint64 {
	if at := uint(start) >> 3; n <= oneLoad && at+8 <= uint(len(data)) {
		return binary.LittleEndian.Uint64(data[at:at+8]) >> (start & 7) & (1<<(n&63) - 1)
	}
	return awkwardBits(data, start, n)
}

func awkwardBits(data []byte, start, n int) uint64 {
	if n > oneLoad {
		return Bits(data, start, 32) | Bits(data, start+32, n-32)<<32
	}
	var tail [8]byte
	copy(tail[:], data[min(uint(start)>>3, uint(len(data))):])
	return Bits(tail[:], start&7, n)
}

// Digest stands for a value of n bits. That of zeros is 0, like that of a member
// which was never sent.
func Digest(data []byte, start, n int) uint32 {
	if n <= 32 {
		return uint32(Bits(data, start, max(n, 0)))
	}
	var h uint64
	for ; n > 0; start, n = start+oneLoad, n-oneLoad {
		h = mix(h, Bits(data, start, min(n, oneLoad)))
	}
	return uint32(h)
}

func mix(h, v uint64) uint64 {
	h = (h ^ v) * 0x9e3779b97f4a7c15
	return h ^ h>>32
}

// A Budget is the number of 32-bit words that shadows may still take.
type Budget int

func (b *Budget) take(words int) bool {
	if int(*b) < words {
		return false
	}
	*b -= Budget(words)
	return true
}
