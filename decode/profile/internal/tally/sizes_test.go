package tally

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSizesCountPastThirtyTwoBitsInAnyOrder(t *testing.T) {
	random, want := rand.New(rand.NewPCG(1, 2)), map[int64]int64{}
	var parts [2]Sizes
	for range 5000 {
		size, times, s := random.Int64N(exactSizes+1), int64(1), &parts[random.IntN(2)]
		if random.IntN(3) == 0 {
			times = math.MaxUint32 - random.Int64N(2)
		}
		if times > 1 || !s.AddUsual(size) {
			s.Add(size, times)
		}
		want[size] += times
	}
	parts[0].Merge(&parts[1])
	var pairs [][2]int64
	for _, size := range slices.Sorted(maps.Keys(want)) {
		pairs = append(pairs, [2]int64{size, want[size]})
	}
	if got := parts[0].Pairs(exactSizes); !slices.Equal(got, pairs) {
		t.Errorf("got %d sizes that begin %v, want %d that begin %v", len(got), got[:3], len(pairs), pairs[:3])
	}
}
