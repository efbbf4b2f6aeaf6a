package transport

// A Queue is first in, first out, and reuses its storage. The zero value is empty.
type Queue[T any] struct {
	ring       []T // its length is a power of two
	head, size int
}

// Len is the number of values waiting.
func (q *Queue[T]) Len() int { return q.size }

// At returns the value that has i ahead of it. It lasts until the next Push.
func (q *Queue[T]) At(i int) *T { return &q.ring[(q.head+i)&(len(q.ring)-1)] }

// Push adds v at the back.
func (q *Queue[T]) Push(v T) {
	if q.size == len(q.ring) {
		grown := make([]T, max(2*q.size, 4))
		n := copy(grown, q.ring[q.head:])
		copy(grown[n:], q.ring[:q.head])
		q.ring, q.head = grown, 0
	}
	*q.At(q.size) = v
	q.size++
}

// Pop takes the value at the front.
func (q *Queue[T]) Pop() T {
	var zero T
	v := q.ring[q.head]
	q.ring[q.head] = zero
	q.head = (q.head + 1) & (len(q.ring) - 1)
	q.size--
	return v
}
