// Package tally has the containers that keep a profile in bounded space.
package tally

import (
	"math"
	"math/bits"
)

// Sizes up to exactSizes are counted exactly. Each doubling above has
// 1<<stepBits buckets.
const (
	exactBits  = 10
	exactSizes = 1 << exactBits
	stepBits   = 5
)

// Sizes counts how often each size occurs, in 6 kB at most. The zero value is empty.
type Sizes struct {
	// counts runs from the bucket of the least size so far to that of the largest.
	counts []uint32
	first  int
	// carried has what a count has no room for, by bucket.
	carried map[int]int64
}

// AddUsual counts one of a size that is counted exactly, and lies among those so
// far. For any other it reports false, and counts nothing. It can be inlined.
func (s *Sizes) AddUsual(size int64) bool {
	i := uint(int(size) - s.first)
	if size > exactSizes || i >= uint(len(s.counts)) || s.counts[i] == math.MaxUint32 {
		return false
	}
	s.counts[i]++
	return true
}

// Add counts a size, which must not be negative.
func (s *Sizes) Add(size, times int64) { s.add(bucketOf(size), times) }

func (s *Sizes) add(bucket int, times int64) {
	if uint(bucket-s.first) >= uint(len(s.counts)) {
		s.reach(bucket)
	}
	count := &s.counts[bucket-s.first]
	sum := int64(*count) + times
	if sum > math.MaxUint32 {
		if s.carried == nil {
			s.carried = map[int]int64{}
		}
		s.carried[bucket] += sum
		sum = 0
	}
	*count = uint32(sum)
}

// reach makes room for a bucket, and for a few beside it once sizes are seen to vary.
func (s *Sizes) reach(bucket int) {
	if len(s.counts) == 0 {
		s.first, s.counts = bucket, make([]uint32, 1)
		return
	}
	const spare = 32
	first, end := s.first, s.first+len(s.counts)
	if bucket < first {
		first = max(bucket-spare, 0)
	} else {
		end = bucket + spare
	}
	counts := make([]uint32, end-first)
	copy(counts[s.first-first:], s.counts)
	s.first, s.counts = first, counts
}

// all yields each bucket in use with its count, by rising size.
func (s *Sizes) all(yield func(bucket int, count int64) bool) {
	for i, low := range s.counts {
		count := int64(low) + s.carried[s.first+i]
		if count > 0 && !yield(s.first+i, count) {
			return
		}
	}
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
	for bucket, count := range other.all {
		s.add(bucket, count)
	}
}

// Pairs lists the top of each bucket in use with its count, by rising size. No
// top is above largest.
func (s *Sizes) Pairs(largest int64) [][2]int64 {
	var pairs [][2]int64
	for bucket, count := range s.all {
		pairs = append(pairs, [2]int64{min(topOf(bucket), largest), count})
	}
	return pairs
}

// P99 is the least size that 99% of those counted do not pass.
func (s *Sizes) P99(largest int64) int64 {
	var total int64
	for _, count := range s.all {
		total += count
	}
	left := total - total/100
	for bucket, count := range s.all {
		left -= count
		if left <= 0 {
			return min(topOf(bucket), largest)
		}
	}
	return 0
}
