package profile

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
	"repprof/internal/wire"
)

func init() { register[marks]() }

// maxMarks is how many of the first joins and maps are on the timeline.
const maxMarks = 2048

// marks puts joins, leaves and changes of map on the timeline.
type marks struct{ list []mark }

type mark struct {
	kind string
	sum.Position
	text string
}

// begin takes the first packet of a connection.
func (e *marks) begin(b *builder) {
	if b.Counted && !b.Now.Conn.Src.Late {
		e.add(mark{MarkJoin, b.Position, ""})
	}
}

func (e *marks) ObserveEvent(b *builder, event *span.Event) {
	if event.Kind == span.Message && event.ID == wire.Welcome && b.Dir == span.Down && b.Counted {
		// Options follow the map's name, and may be private.
		name, _, _ := strings.Cut(event.Text, "?")
		e.add(mark{MarkMap, b.Position, sum.Tidy(path.Base(name))})
	}
}

// add keeps twice as many as are shown, since every join names its map.
func (e *marks) add(more ...mark) {
	e.list = append(e.list, more...)
	if len(e.list) > 2*maxMarks+maxMarks/8 {
		e.sort()
		e.list = e.list[:2*maxMarks]
	}
}

func (e *marks) sort() {
	slices.SortStableFunc(e.list, func(a, b mark) int { return a.Compare(b.Position) })
}

func (e *marks) Merge(other *marks, _ *builder) { e.add(other.list...) }

func (e *marks) Write(s *summary) {
	t, latestMap := &s.p.Timeline, ""
	e.sort()
	for _, m := range e.list[:min(len(e.list), 2*maxMarks)] {
		if len(t.Marks) < maxMarks && (m.kind != MarkMap || m.text != latestMap) {
			t.Marks = append(t.Marks, Mark{m.kind, s.place(m.Position), m.text})
			latestMap = cmp.Or(m.text, latestMap)
		}
	}
	for _, a := range s.Accounts {
		if end := s.endings[a]; end.how != "" {
			t.Marks = append(t.Marks, Mark{MarkLeave, s.place(end.at), end.how})
		}
	}
	slices.SortStableFunc(t.Marks, func(x, y Mark) int { return cmp.Compare(x.Seconds, y.Seconds) })
}
