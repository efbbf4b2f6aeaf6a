package tally

import (
	"cmp"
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
		n, size := pack(l.from(l.used), entries)
		l.chunks = append(l.chunks, chunk{now, int32(l.used), int32(n)})
		l.used, entries = l.used+size, entries[n:]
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
	entries := slices.Grow(room[:0], int(c.entries))[:c.entries]
	unpack(entries, l.from(int(c.start)))
	return entries
}

// A Merger is the room in which logs are merged, kept so that Trim need not allocate.
type Merger struct {
	out  Log
	read []Entry
	step Step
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
// on how the entries were divided among calls of Add, nor on any earlier Trim with that most or more.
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
		m.step.Add(m.read)
		if i+1 == len(l.chunks) || l.chunks[i+1].at/l.Width != c.at/l.Width {
			m.step.MoveTo(&m.out, c.at)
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
