package tally

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
	"time"
)

// A log has at most maxSteps steps, which are a whole number of a Clock's buckets. They
// span several ticks of a server, unless that would leave a short capture too few.
const (
	maxSteps    = MaxBuckets / 2
	firstStep   = 2 * FirstWidth
	shortEnough = 10 * time.Second
)

// StepAt is the width of a step, for a timeline that reaches that far.
func StepAt(now time.Duration) time.Duration {
	width := firstStep
	if now >= shortEnough {
		width *= 2
	}
	for now/width >= maxSteps {
		width *= 2
	}
	return width
}

// An Entry is what one thing, known by a small number, came to in one step.
type Entry struct {
	ID          int32
	Count, Bits int64
}

// A Log keeps entries by time, in a few bytes each. Unlike a Series it takes no room
// for a step in which nothing was sent. The zero value is empty.
type Log struct {
	// Width is that of its steps. Entries that were added since it last grew may lie closer.
	Width   time.Duration
	chunks  []chunk
	packed  []byte
	entries int
	merged  int // how many it had when it was last merged
}

// A chunk is the entries that were added together.
type chunk struct {
	at             time.Duration
	start, entries int32
}

// Add adds entries at a time from the timeline's start. Times need not come in order.
func (l *Log) Add(now time.Duration, entries []Entry) {
	l.Width = max(l.Width, StepAt(now))
	l.chunks = append(l.chunks, chunk{now, int32(len(l.packed)), int32(len(entries))})
	l.entries += len(entries)
	packed := l.packed
	for _, e := range entries {
		packed = binary.AppendUvarint(packed, uint64(e.ID))
		packed = binary.AppendUvarint(packed, uint64(e.Count))
		packed = binary.AppendUvarint(packed, uint64(e.Bits))
	}
	l.packed = packed
}

// All yields entries that were added together, with a time that lies in their
// step. Each slice lasts until the next.
func (l *Log) All() iter.Seq2[time.Duration, []Entry] {
	return func(yield func(time.Duration, []Entry) bool) {
		var entries []Entry
		for _, c := range l.chunks {
			entries = l.read(c, entries)
			if !yield(c.at, entries) {
				return
			}
		}
	}
}

// read unpacks a chunk, into room if that is enough.
func (l *Log) read(c chunk, room []Entry) []Entry {
	entries, packed, at := slices.Grow(room[:0], int(c.entries))[:c.entries], l.packed, int(c.start)
	for i := range entries {
		e, id := &entries[i], int64(0)
		id, at = uvarint(packed, at)
		e.ID = int32(id)
		e.Count, at = uvarint(packed, at)
		e.Bits, at = uvarint(packed, at)
	}
	return entries
}

// uvarint is binary.Uvarint for bytes that are known to be whole, which lets it be inlined.
func uvarint(packed []byte, at int) (value int64, next int) {
	for shift := 0; ; shift += 7 {
		b := packed[at]
		value, at = value|int64(b&0x7f)<<(shift&63), at+1
		if b < 0x80 {
			return value, at
		}
	}
}

// A Merger is the room in which logs are merged, kept so that Trim need not allocate.
type Merger struct {
	out    Log
	read   []Entry
	sums   []Entry
	places []int // by id: 1 more than the place in sums
}

// Trim keeps the log from growing, as Fit does, but seldom works: it lets the
// log double, and grow by slack entries, in between.
func (l *Log) Trim(most, slack int, m *Merger) {
	if l.entries > l.merged+max(l.merged, slack) {
		m.fit(l, most)
	}
}

// Fit returns the log in the shortest steps that are at least width, and leave it
// no more than most entries, or else in one step. What comes out does not depend
// on how the entries were divided among calls of Add, nor on any earlier Trim with that most.
func (l *Log) Fit(width time.Duration, most int) Log {
	fitted := *l
	fitted.Width = max(l.Width, width)
	if fitted.entries > most {
		fitted.chunks, fitted.packed = slices.Clone(l.chunks), slices.Clone(l.packed)
		new(Merger).fit(&fitted, most)
	}
	return fitted
}

func (m *Merger) fit(l *Log, most int) {
	for m.merge(l); l.entries > most && len(l.chunks) > 1; m.merge(l) {
		l.Width *= 2
	}
}

// merge leaves the log with one chunk for each step, and in it one entry for each id.
func (m *Merger) merge(l *Log) {
	m.out = Log{Width: l.Width, chunks: m.out.chunks[:0], packed: m.out.packed[:0]}
	slices.SortFunc(l.chunks, func(a, b chunk) int { return cmp.Compare(a.at, b.at) })
	for i, c := range l.chunks {
		m.read = l.read(c, m.read)
		for _, e := range m.read {
			m.add(e)
		}
		if i+1 == len(l.chunks) || l.chunks[i+1].at/l.Width != c.at/l.Width {
			m.endStep(c.at)
		}
	}
	l.chunks, l.packed = append(l.chunks[:0], m.out.chunks...), append(l.packed[:0], m.out.packed...)
	l.entries, l.merged = m.out.entries, m.out.entries
}

func (m *Merger) add(e Entry) {
	for int(e.ID) >= len(m.places) {
		m.places = append(m.places, 0)
	}
	if m.places[e.ID] == 0 {
		m.sums = append(m.sums, Entry{ID: e.ID})
		m.places[e.ID] = len(m.sums)
	}
	sum := &m.sums[m.places[e.ID]-1]
	sum.Count, sum.Bits = sum.Count+e.Count, sum.Bits+e.Bits
}

func (m *Merger) endStep(at time.Duration) {
	m.out.Add(at, m.sums)
	for _, sum := range m.sums {
		m.places[sum.ID] = 0
	}
	m.sums = m.sums[:0]
}
