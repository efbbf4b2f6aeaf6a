package link

// A fifo is a queue that reuses its storage.
type fifo[T any] struct {
	buf  []T
	head int
}

// items returns the queue, oldest first. The slice lasts until the next push.
func (q *fifo[T]) items() []T { return q.buf[q.head:] }

func (q *fifo[T]) len() int { return len(q.buf) - q.head }

func (q *fifo[T]) push(v T) {
	if len(q.buf) == cap(q.buf) && 2*q.head >= len(q.buf) {
		q.buf, q.head = q.buf[:copy(q.buf, q.items())], 0
	}
	q.buf = append(q.buf, v)
}

func (q *fifo[T]) drop(n int) {
	if q.head += n; q.head == len(q.buf) {
		q.buf, q.head = q.buf[:0], 0
	}
}
