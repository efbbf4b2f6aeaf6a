// Package sparse has a table by channel index. The engine uses the lowest
// indices that are free, but the wire allows any.
package sparse

import (
	"iter"
	"maps"
	"slices"
)

// Indices below denseEnd lie side by side in pages, and need no hashing.
const (
	pageSize = 8
	denseEnd = 1 << 14
)

// A Table has a zero entry for every index. Entries never move.
type Table[T any] struct {
	pages []*[pageSize]T
	high  map[uint32]*T
	size  int
}

// Size is how many entries take up memory.
func (t *Table[T]) Size() int { return t.size }

// Dense returns an entry that is in a page already, and otherwise nil. It can be inlined.
func (t *Table[T]) Dense(index uint32) *T {
	if page := int(index / pageSize); page < len(t.pages) && t.pages[page] != nil {
		return &t.pages[page][index%pageSize]
	}
	return nil
}

// Find returns nil for an entry that takes up no memory.
func (t *Table[T]) Find(index uint32) *T {
	if index < denseEnd {
		return t.Dense(index)
	}
	return t.high[index]
}

// Clone returns a table that shares no entry with t.
func (t *Table[T]) Clone() (clone Table[T]) {
	for index, entry := range t.All() {
		*clone.At(index) = *entry
	}
	return clone
}

// At returns an entry, which it makes room for.
func (t *Table[T]) At(index uint32) *T {
	if entry := t.Dense(index); entry != nil {
		return entry
	}
	if index < denseEnd {
		page := int(index / pageSize)
		t.pages = append(t.pages, make([]*[pageSize]T, max(page+1-len(t.pages), 0))...)
		t.pages[page] = new([pageSize]T)
		t.size += pageSize
		return t.Dense(index)
	}
	if t.high[index] == nil {
		if t.high == nil {
			t.high = map[uint32]*T{}
		}
		t.high[index] = new(T)
		t.size++
	}
	return t.high[index]
}

// All yields the entries that take up memory, by rising index.
func (t *Table[T]) All() iter.Seq2[uint32, *T] {
	return func(yield func(uint32, *T) bool) {
		for index := range uint32(len(t.pages) * pageSize) {
			if entry := t.Dense(index); entry != nil && !yield(index, entry) {
				return
			}
		}
		for _, index := range slices.Sorted(maps.Keys(t.high)) {
			if !yield(index, t.high[index]) {
				return
			}
		}
	}
}
