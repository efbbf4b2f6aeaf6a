package sum

import (
	"cmp"
	"slices"
	"sync"
	"time"
)

// A Position is one packet, in a form that is cheap to copy.
type Position struct {
	At    time.Duration
	Frame int64
	Conn  int32 // its connection's index
	File  int32 // its number in Files; -1 if it stands for a whole connection
}

// Compare orders packets as the capture does.
func (p Position) Compare(q Position) int {
	return cmp.Or(cmp.Compare(p.At, q.At), cmp.Compare(p.Frame, q.Frame), cmp.Compare(p.Conn, q.Conn))
}

// Before reports whether p comes before q in the capture.
func (p *Position) Before(q *Position) bool {
	return p.At < q.At || p.At == q.At && (p.Frame < q.Frame || p.Frame == q.Frame && p.Conn < q.Conn)
}

// KeepEarliest makes p the earlier of the two. One with no frame stands for none.
func (p *Position) KeepEarliest(q Position) {
	if q.Frame != 0 && (p.Frame == 0 || q.Before(p)) {
		*p = q
	}
}

// A Figure is the highest of some value, and where it was reached. Ties are
// settled by the capture and not by which was counted first, so figures can be
// raised and merged in any order.
type Figure struct {
	Value int64
	Position
}

// Raise reports whether the value is a new record. Of two equals the earlier is.
func (f *Figure) Raise(value int64, at *Position) bool {
	if value < f.Value || value == f.Value && (value == 0 || !at.Before(&f.Position)) {
		return false
	}
	f.Value, f.Position = value, *at
	return true
}

// Merge takes in another figure, as Raise does.
func (f *Figure) Merge(other Figure) { f.Raise(other.Value, &other.Position) }

// mergeByConn prefers, of two equals, that of the connection which came first.
func (f *Figure) mergeByConn(other Figure) {
	if other.Value > f.Value || other.Value > 0 && other.Value == f.Value && other.Conn < f.Conn {
		*f = other
	}
}

// Files numbers the files of a capture, for all shards. The zero value is ready to use.
type Files struct {
	mu    sync.Mutex
	names []string
}

func (f *Files) number(name string) int32 {
	f.mu.Lock()
	defer f.mu.Unlock()
	i := slices.Index(f.names, name)
	if i < 0 {
		i, f.names = len(f.names), append(f.names, name)
	}
	return int32(i)
}

// Name returns the file with that number.
func (f *Files) Name(number int32) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.names[number]
}
