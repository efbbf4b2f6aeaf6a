package tally

// A Queue is first in, first out, and reuses its storage. Each entry has a
// number, which counts those pushed before it. The zero value is empty.
type Queue[T any] struct {
	ring       []T // its length is a power of two
	head, tail int64
}

// Len is how many entries there are.
func (q *Queue[T]) Len() int { return int(q.tail - q.head) }

// Head is the number of the oldest entry.
func (q *Queue[T]) Head() int64 { return q.head }

// Tail is the number that the next entry will get.
func (q *Queue[T]) Tail() int64 { return q.tail }

// At returns an entry from Head up to Tail. The pointer lasts until the next Push.
func (q *Queue[T]) At(number int64) *T { return &q.ring[number&int64(len(q.ring)-1)] }

// Push adds an entry.
func (q *Queue[T]) Push(v T) { *q.Extend() = v }

// Extend adds an entry that holds anything, for the caller to overwrite.
func (q *Queue[T]) Extend() *T {
	if q.Len() == len(q.ring) {
		q.grow()
	}
	q.tail++
	return q.At(q.tail - 1)
}

// Pop drops the oldest entry.
func (q *Queue[T]) Pop() { q.head++ }

// Restart empties the queue, and gives the next entry that number.
func (q *Queue[T]) Restart(number int64) { q.head, q.tail = number, number }

func (q *Queue[T]) grow() {
	old := *q
	q.ring = make([]T, max(2*len(old.ring), 2))
	for i := q.head; i < q.tail; i++ {
		*q.At(i) = *old.At(i)
	}
}
