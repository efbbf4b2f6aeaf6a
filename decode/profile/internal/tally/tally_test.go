package tally

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestABucketsTopIsAtMostAThirtySecondTooHigh(t *testing.T) {
	for size := int64(0); size < 1<<40; size += 1 + size/500 {
		top := topOf(bucketOf(size))
		if top < size || size <= exactSizes && top != size || top > size+size/32 || bucketOf(top) != bucketOf(size) {
			t.Fatalf("%d is counted as %d", size, top)
		}
	}
}

func TestP99(t *testing.T) {
	var s Sizes
	for size := int64(1); size <= 200; size++ {
		s.Add(size, 1)
	}
	if got := s.P99(200); got != 198 {
		t.Errorf("of 1 to 200: got %d, want 198", got)
	}
	for range 3 {
		s.Add(5001, 1)
	}
	if got, pairs := s.P99(5001), s.Pairs(5001); got != 5001 || pairs[len(pairs)-1] != [2]int64{5001, 3} {
		t.Errorf("got %d and %v, want neither above the largest, 5001", got, pairs[len(pairs)-1])
	}
}

func TestSeriesEqualThoseMadeAtTheFinalWidth(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		var clock Clock
		var sums, peaks, busy Series
		var times []time.Duration
		now := time.Duration(random.Int64N(int64(time.Minute)))
		for i := range 3000 {
			now += time.Duration(random.Int64N(1 << random.IntN(34)))
			clock.Seek(now)
			sums.Add(&clock, int64(i))
			peaks.Peak(&clock, int64(i%97))
			times = append(times, now)
		}
		clock.Seek(now * time.Duration(1+seed%4))
		busy.Spread(&clock, time.Second, 100*time.Second)

		first := int(times[0] / clock.Width())
		wantSums := make([]int64, int(now/clock.Width())-first+1)
		wantPeaks := slices.Clone(wantSums)
		for i, at := range times {
			bucket := int(at/clock.Width()) - first
			wantSums[bucket] += int64(i)
			wantPeaks[bucket] = max(wantPeaks[bucket], int64(i%97))
		}
		gotFirst, gotSums := sums.Values(&clock)
		_, gotPeaks := peaks.Values(&clock)
		if gotFirst != first || clock.Bucket >= MaxBuckets || !slices.Equal(gotSums, wantSums) || !slices.Equal(gotPeaks, wantPeaks) {
			t.Errorf("seed %d: the series differ", seed)
		}
		var nanos int64
		for _, v := range busy.values {
			nanos += v
		}
		if nanos != 99e9 {
			t.Errorf("seed %d: 99 s were spread as %d ns", seed, nanos)
		}
	}
}
