package sparse

import (
	"slices"
	"testing"
)

func TestEntriesStayPutAndComeInOrder(t *testing.T) {
	var table Table[uint32]
	indices := []uint32{1 << 30, 700, 3, denseEnd, denseEnd - 1, 4}
	first := table.At(indices[0])
	for _, index := range indices {
		*table.At(index) = index
	}
	var got []uint32
	for index, entry := range table.All() {
		if *entry == index && index > 0 {
			got = append(got, index)
		}
	}
	slices.Sort(indices)
	if !slices.Equal(got, indices) || first != table.At(1<<30) || table.Size() != 3*pageSize+2 {
		t.Errorf("got %v in %d entries, want %v", got, table.Size(), indices)
	}
}
