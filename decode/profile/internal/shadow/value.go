// Package shadow remembers what a client's arrays hold, as a 32-bit digest of
// each member, so that an update can be compared with what it replaces.
package shadow

import "repprof/internal/bitio"

// oneLoad is how many bits a load holds at any offset.
const oneLoad = 56

// Bits returns n bits from a bit offset, n being at most 64.
func Bits(v bitio.View, start, n int) uint64 {
	return (v.At(start)&(1<<32-1) | v.At(start+32)<<32) & (1<<uint(n) - 1)
}

// Digest stands for a value of n bits. That of zeros is 0, like that of a member
// which was never sent.
func Digest(v bitio.View, start, n int) uint32 {
	if uint(n) <= 32 {
		return uint32(v.At(start) & (1<<(n&63) - 1))
	}
	var h uint64
	for ; n > 0; start, n = start+oneLoad, n-oneLoad {
		h = mix(h, v.At(start)&(1<<(min(n, oneLoad)&63)-1))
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
