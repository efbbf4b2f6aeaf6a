package live

import (
	"crypto/rand"
	"io"
	"iter"
	"slices"
	"strings"
	"sync"
)

const (
	// maxHistory is how many moments the page's charts reach back.
	maxHistory = 180
	// historyRows is how many rows of each are remembered.
	historyRows = 16
)

// A Board holds the newest moment. Posting never waits for a view: one that is
// slow misses moments.
type Board struct {
	// Source describes where the traffic comes from.
	Source string
	// run tells this session from the next on the same port.
	run string

	mu      sync.Mutex
	latest  *Moment
	history []point
	closed  bool
	report  func() (string, error) // set, if at all, on closing
	changed chan struct{}          // closed at the next change
}

// A point is what the charts over time keep of a moment.
type point struct {
	Seconds float64 `json:"seconds"`
	Down    Lane    `json:"down"`
	Up      Lane    `json:"up"`
	Depth   int     `json:"depth"`
}

// NewBoard returns a board that shows a session about to begin.
func NewBoard(source string) *Board {
	return &Board{Source: source, run: rand.Text(), latest: emptyMoment(), changed: make(chan struct{})}
}

// post replaces the moment, which must not be changed afterwards.
func (b *Board) post(m *Moment) {
	p := point{m.Seconds, m.Down.top(historyRows), m.Up.top(historyRows), m.Deepest.Depth}
	p.Down.Rows, p.Up.Rows = slices.Clone(p.Down.Rows), slices.Clone(p.Up.Rows)
	b.change(func() {
		b.latest = m
		b.history = append(b.history[max(len(b.history)+1-maxHistory, 0):], p)
	})
}

// Close ends every view, once it has shown the last moment.
func (b *Board) Close() { b.change(func() { b.closed = true }) }

// CloseWith also hands open pages the session's report, which is written only if one asks.
func (b *Board) CloseWith(write func(io.Writer) error) {
	report := sync.OnceValues(func() (string, error) {
		var html strings.Builder
		err := write(&html)
		return html.String(), err
	})
	b.change(func() { b.closed, b.report = true, report })
}

// finalReport is empty if there is none.
func (b *Board) finalReport() string {
	b.mu.Lock()
	report := b.report
	b.mu.Unlock()
	if report == nil {
		return ""
	}
	html, err := report()
	if err != nil {
		return ""
	}
	return html
}

func (b *Board) change(apply func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	apply()
	close(b.changed)
	b.changed = make(chan struct{})
}

// follow yields the newest moment and the history, now and after each change,
// until the board is closed or leave is.
func (b *Board) follow(leave <-chan struct{}) iter.Seq2[*Moment, []point] {
	return func(yield func(*Moment, []point) bool) {
		var shown *Moment
		for {
			b.mu.Lock()
			m, history, closed, changed := b.latest, b.history, b.closed, b.changed
			b.mu.Unlock()
			if m != shown && !yield(m, history) || closed {
				return
			}
			shown = m
			select {
			case <-changed:
			case <-leave:
				return
			}
		}
	}
}
