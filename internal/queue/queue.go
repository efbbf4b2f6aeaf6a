// Package queue has a first-in, first-out queue that reuses its storage.
package queue

// A Queue numbers its entries by how many were pushed before. The zero value is empty.
type Queue[T any] struct {
	ring       []T // its length is a power of two
	head, tail int64
}

// Len is how many entries there are.
func (q *Queue[T]) Len() int { return int(q.tail - q.head) }

// Cap is how many entries there is storage for.
func (q *Queue[T]) Cap() int { return len(q.ring) }

// Head is the number of the oldest entry.
func (q *Queue[T]) Head() int64 { return q.head }

// Tail is the number that the next entry will get.
func (q *Queue[T]) Tail() int64 { return q.tail }

// At returns the entry that has i ahead of it. The pointer lasts until the next Push.
func (q *Queue[T]) At(i int) *T { return q.Numbered(q.head + int64(i)) }

// Numbered returns an entry from Head up to Tail. The pointer lasts until the next Push.
func (q *Queue[T]) Numbered(number int64) *T { return &q.ring[number&int64(len(q.ring)-1)] }

// Push adds an entry.
func (q *Queue[T]) Push(v T) { *q.Extend() = v }

// Extend adds an entry that holds anything, for the caller to overwrite.
func (q *Queue[T]) Extend() *T {
	if q.Len() == len(q.ring) {
		q.grow()
	}
	q.tail++
	return q.Numbered(q.tail - 1)
}

// Room returns the storage after the newest entry, as far as it lies side by side. It may be empty.
func (q *Queue[T]) Room() []T {
	if len(q.ring) == 0 {
		return nil
	}
	room := q.ring[q.tail&int64(len(q.ring)-1):]
	return room[:min(len(room), len(q.ring)-q.Len())]
}

// Fill makes entries of the first n of Room.
func (q *Queue[T]) Fill(n int) { q.tail += int64(n) }

// Pop takes the oldest entry.
func (q *Queue[T]) Pop() T {
	var zero T
	oldest := q.At(0)
	v := *oldest
	*oldest = zero
	q.head++
	return v
}

// Drop forgets the n oldest entries. Unlike Pop, it leaves what they point to alive.
func (q *Queue[T]) Drop(n int) { q.head += int64(n) }

// Take drops up to n of the oldest entries, as many as lie side by side, and returns
// them. They last until the next Push.
func (q *Queue[T]) Take(n int) []T {
	taken := q.ring[q.head&int64(len(q.ring)-1):]
	taken = taken[:min(n, len(taken))]
	q.Drop(len(taken))
	return taken
}

// Restart empties the queue, and gives the next entry that number.
func (q *Queue[T]) Restart(number int64) { q.head, q.tail = number, number }

func (q *Queue[T]) grow() {
	old := *q
	q.ring = make([]T, max(2*len(old.ring), 2))
	for i := q.head; i < q.tail; i++ {
		*q.Numbered(i) = *old.Numbered(i)
	}
}
