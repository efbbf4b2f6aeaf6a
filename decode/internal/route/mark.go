package route

import "time"

// A Mark is a point between two datagrams. It changes only while no shard runs.
type Mark struct {
	// Connections is how many had begun before it.
	Connections int
	// Passed is set once a game's datagram has followed, and Next is that one's time.
	Passed bool
	Next   time.Duration
}

// Mark returns the point after the datagrams that connections have been given. An
// earlier Mark no longer changes.
func (r *Router) Mark() *Mark {
	r.mark = &Mark{Connections: r.started}
	return r.mark
}

// pass allows for a nil Mark.
func (m *Mark) pass(now time.Duration) {
	if m != nil && !m.Passed {
		m.Passed, m.Next = true, now
	}
}
