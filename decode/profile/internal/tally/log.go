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
	Width  time.Duration
	chunks []chunk
	// pages hold the entries. Growing one slice instead would leave several times its size as garbage.
	pages   []*page
	used    int // of the pages together
	entries int
	merged  int // how many it had when it was last merged
}

type page [2 << 10]byte

// maxEntryBytes is what an entry takes at most.
const maxEntryBytes = binary.MaxVarintLen32 + 2*binary.MaxVarintLen64

// A chunk is entries that were added together, and lie in one page.
type chunk struct {
	at             time.Duration
	start, entries int32
}

// Add adds entries at a time from the timeline's start. Times need not come in order.
func (l *Log) Add(now time.Duration, entries []Entry) {
	l.Width = max(l.Width, StepAt(now))
	l.entries += len(entries)
	for len(entries) > 0 {
		if left := len(page{}) - l.used%len(page{}); left < maxEntryBytes {
			l.used += left
		}
		if l.used/len(page{}) == len(l.pages) {
			l.pages = append(l.pages, new(page))
		}
		room, n := l.from(l.used)[:0], 0
		for ; n < len(entries) && cap(room)-len(room) >= maxEntryBytes; n++ {
			room = binary.AppendUvarint(room, uint64(entries[n].ID))
			room = binary.AppendUvarint(room, uint64(entries[n].Count))
			room = binary.AppendUvarint(room, uint64(entries[n].Bits))
		}
		l.chunks = append(l.chunks, chunk{now, int32(l.used), int32(n)})
		l.used, entries = l.used+len(room), entries[n:]
	}
}

// from is the rest of the page in which that byte lies.
func (l *Log) from(at int) []byte { return l.pages[at/len(page{})][at%len(page{}):] }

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
	entries, packed, at := slices.Grow(room[:0], int(c.entries))[:c.entries], l.from(int(c.start)), 0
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
		fitted.chunks, fitted.pages = slices.Clone(l.chunks), slices.Clone(l.pages)
		for i, p := range fitted.pages {
			fitted.pages[i] = new(*p)
		}
		new(Merger).fit(&fitted, most)
	}
	return fitted
}

func (m *Merger) fit(l *Log, most int) {
	for m.merge(l); l.entries > most && l.chunks[0].at != l.chunks[len(l.chunks)-1].at; m.merge(l) {
		l.Width *= 2
	}
}

// merge leaves the log with one entry for each id in each step, and a step's all at one time.
func (m *Merger) merge(l *Log) {
	m.out = Log{Width: l.Width, chunks: m.out.chunks[:0], pages: m.out.pages}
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
	// The two swap pages, so that neither allocates again.
	kept := (m.out.used + len(page{}) - 1) / len(page{})
	for i := range kept {
		if i == len(l.pages) {
			l.pages = append(l.pages, new(page))
		}
		l.pages[i], m.out.pages[i] = m.out.pages[i], l.pages[i]
	}
	l.chunks, l.used = append(l.chunks[:0], m.out.chunks...), m.out.used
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
