package tally

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestALogGivesBackEntriesOfAnySize(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// Half of them lie about the limits of a short entry.
	number := func(mostBits int) int64 {
		return max(1<<random.IntN([]int{20, mostBits}[random.IntN(2)])-random.Int64N(2), 0)
	}
	var log Log
	var want, got []Entry
	for range 5000 {
		want = append(want, Entry{int32(number(31)), number(63), number(63)})
	}
	for some := range slices.Chunk(want, 700) {
		log.Add(0, some)
	}
	for _, entries := range log.All() {
		got = append(got, entries...)
	}
	if !slices.Equal(got, want) {
		t.Errorf("%d entries came back as %d others", len(want), len(got))
	}
}
