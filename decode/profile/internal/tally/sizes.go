// Package tally has the containers that keep a profile in bounded space.
package tally

import "math/bits"

// Sizes up to exactSizes are counted exactly. Each doubling above has
// 1<<stepBits buckets.
const (
	exactBits  = 10
	exactSizes = 1 << exactBits
	stepBits   = 5
)

// Sizes counts how often each size occurs. The zero value is empty.
type Sizes struct {
	counts []int64
}

// AddUsual is Add for a size that is counted exactly, and is not the largest so
// far. For any other it reports false, and counts nothing.
func (s *Sizes) AddUsual(size, times int64) bool {
	usual := uint64(size) < uint64(len(s.counts)) && size <= exactSizes
	if usual {
		s.counts[size] += times
	}
	return usual
}

// Add counts a size, which must not be negative.
func (s *Sizes) Add(size, times int64) {
	i := bucketOf(size)
	if i >= len(s.counts) {
		s.counts = append(s.counts, make([]int64, i+1-len(s.counts))...)
	}
	s.counts[i] += times
}

func bucketOf(size int64) int {
	if size <= exactSizes {
		return int(size)
	}
	below := uint64(size - 1)
	power := bits.Len64(below) - 1
	step := int(below>>(power-stepBits)) - 1<<stepBits
	return exactSizes + 1 + (power-exactBits)<<stepBits + step
}

func topOf(bucket int) int64 {
	if bucket <= exactSizes {
		return int64(bucket)
	}
	above := bucket - exactSizes - 1
	power, step := exactBits+above>>stepBits, above&(1<<stepBits-1)
	return int64(1<<stepBits+step+1) << (power - stepBits)
}

// Merge adds all that other has counted.
func (s *Sizes) Merge(other *Sizes) {
	if grow := len(other.counts) - len(s.counts); grow > 0 {
		s.counts = append(s.counts, make([]int64, grow)...)
	}
	for i, n := range other.counts {
		s.counts[i] += n
	}
}

// Pairs lists the top of each bucket in use with its count, by rising size. No
// top is above largest.
func (s *Sizes) Pairs(largest int64) [][2]int64 {
	var pairs [][2]int64
	for i, n := range s.counts {
		if n > 0 {
			pairs = append(pairs, [2]int64{min(topOf(i), largest), n})
		}
	}
	return pairs
}

// P99 is the least size that 99% of those counted do not pass.
func (s *Sizes) P99(largest int64) int64 {
	var total int64
	for _, n := range s.counts {
		total += n
	}
	left := total - total/100
	for i, n := range s.counts {
		if left -= n; left <= 0 {
			return min(topOf(i), largest)
		}
	}
	return 0
}
