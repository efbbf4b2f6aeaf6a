package sum

import (
	"iter"
	"strings"
)

// A table keeps its entries in order of appearance.
type table[K comparable, V any] struct {
	List  []*V
	byKey map[K]*V
}

// Find returns nil if there is no such entry.
func (t *table[K, V]) Find(key K) *V { return t.byKey[key] }

// get returns the entry for key. Once there are limit entries, a new key gives way to spill.
func (t *table[K, V]) get(key, spill K, limit int, create func(K) *V) *V {
	if t.byKey[key] == nil && len(t.List) >= limit {
		key = spill
	}
	if t.byKey[key] == nil {
		Put(&t.byKey, key, create(key))
		t.List = append(t.List, t.byKey[key])
	}
	return t.byKey[key]
}

// ByField keeps a T for each row, member or parameter. The zero value is empty.
type ByField[T any] struct {
	list    []*T // by Field.id
	byKey   map[Key]*T
	scratch T
}

// Of returns a field's T. For a packet that is not counted it returns one that is
// thrown away, so that evidence can follow what clients have without a case of its own.
func (t *ByField[T]) Of(now *Now, f *Field) *T {
	if !now.Counted {
		t.scratch = *new(T)
		return &t.scratch
	}
	t.list = grown(t.list, f.id)
	if t.list[f.id] == nil {
		t.list[f.id] = t.At(f.Key)
	}
	return t.list[f.id]
}

// At returns the T with that key, which it adds if need be.
func (t *ByField[T]) At(key Key) *T {
	if t.byKey[key] == nil {
		Put(&t.byKey, key, new(T))
	}
	return t.byKey[key]
}

// Get returns a copy of the T with that key, or the zero T.
func (t *ByField[T]) Get(key Key) (value T) {
	if found := t.byKey[key]; found != nil {
		value = *found
	}
	return value
}

// Len is how many there are.
func (t *ByField[T]) Len() int { return len(t.byKey) }

// Merge takes in each of other's, with merge.
func (t *ByField[T]) Merge(other *ByField[T], merge func(into, from *T)) {
	for key, from := range other.byKey {
		merge(t.At(key), from)
	}
}

// ByConn keeps a T for each open connection of a shard. The zero value is empty.
type ByConn[T any] struct {
	conns  []*Conn // by Conn.slot
	values []*T
}

// Find returns nil for a connection that has no T.
func (t *ByConn[T]) Find(c *Conn) *T {
	if c.slot < len(t.conns) && t.conns[c.slot] == c {
		return t.values[c.slot]
	}
	return nil
}

// Of returns a connection's T, which it adds if need be.
func (t *ByConn[T]) Of(c *Conn) *T {
	if t.Find(c) == nil {
		t.conns, t.values = grown(t.conns, c.slot), grown(t.values, c.slot)
		t.conns[c.slot], t.values[c.slot] = c, new(T)
	}
	return t.values[c.slot]
}

// Remove forgets a connection, and returns its T, or the zero T.
func (t *ByConn[T]) Remove(c *Conn) *T {
	value := t.Of(c)
	t.conns[c.slot], t.values[c.slot] = nil, nil
	return value
}

// All yields each connection that has a T.
func (t *ByConn[T]) All() iter.Seq2[*Conn, *T] {
	return func(yield func(*Conn, *T) bool) {
		for slot, c := range t.conns {
			if c != nil && !yield(c, t.values[slot]) {
				return
			}
		}
	}
}

// Put is m[key] = value for a map that may be nil.
func Put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

// grown returns list with room for index i.
func grown[T any](list []T, i int) []T {
	if i < len(list) {
		return list
	}
	return append(list, make([]T, i+1-len(list))...)
}

const maxNameBytes = 256

// Tidy makes text from the wire short, and such that JSON gives it back unchanged.
func Tidy(name string) string {
	if len(name) > maxNameBytes {
		name = name[:maxNameBytes] + "…"
	}
	return strings.ToValidUTF8(name, "\ufffd")
}
