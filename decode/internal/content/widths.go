package content

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"repprof/decode/internal/infer"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/codec"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// maxWidthBytes bounds what is kept of the samples of all classes.
const maxWidthBytes = 128 << 20

// A widthLesson is what has been learnt of one class's values of unknown size. It
// changes only between windows.
type widthLesson struct {
	model  *infer.Model
	learnt []span.Learnt
	// These are how many more samples it takes: of any block with such a value, of
	// those that it could not place, and of those without one.
	wants, wantsUnplaced, wantsWhole int
	// sampled is set once the Learner has had a sample. Its packets then wait a while for more.
	sampled, waiting bool

	since      time.Duration
	sinceBytes int64
}

type widthKey struct {
	class *schema.Class
	tags  wire.TagFormat
}

// A widthLearner is the part of a Learner that places values of unknown size.
type widthLearner struct {
	widthsMu     sync.Mutex // guards the maps, which shards add to
	widthLessons map[widthKey]*widthLesson
	types        map[*schema.Schema][]infer.Type

	solver       *infer.Solver
	widthSamples []widthSample
	waiting      []*widthLesson
	widthBytes   int
	// widthVersion changes when some class may have another lesson.
	widthVersion int
}

// A widthSample is the handles that were read of a block, and a copy of the rest.
type widthSample struct {
	lesson  *widthLesson
	time    time.Duration
	frame   int64
	handles []int32
	data    []byte // nil if the block has no value of unknown size
	bits    int
	// placed is false if it was taken for being unclear.
	placed, hasFields bool
}

// widthsTaken counts the samples of one class.
type widthsTaken struct {
	opaque, whole int
	firstIn       int // the packet of the first opaque one, by widthSampler.packets
}

// A widthSampler picks one connection's samples.
type widthSampler struct {
	packets      int // that have been read
	widthSamples []widthSample
	widthsTaken  map[*class]widthsTaken // in this window: with such a value, and without
}

// widthKeyOf gives the children that add nothing the key of their parent.
func (l *Learner) widthKeyOf(of *layout) widthKey {
	c := of.class
	for c.Parent != nil && len(c.Fields) == len(c.Parent.Fields) && c.Movement == c.Parent.Movement {
		c = c.Parent
	}
	return widthKey{c, l.tagLesson(of.in).format}
}

// widthsOf returns the lesson of a layout's class, which may be a new one.
func (l *Learner) widthsOf(of *layout) *widthLesson {
	key := l.widthKeyOf(of)
	l.widthsMu.Lock()
	defer l.widthsMu.Unlock()
	if l.widthLessons == nil {
		l.widthLessons, l.types = map[widthKey]*widthLesson{}, map[*schema.Schema][]infer.Type{}
	}
	if l.widthLessons[key] == nil {
		if l.types[of.in] == nil {
			l.types[of.in] = infer.Types(of.in)
		}
		format := codec.Format{Dialect: of.format.Dialect, Tags: key.tags, Movement: of.format.Movement}
		t := &widthLesson{model: infer.NewModel(infer.NewClass(of.in, key.class, format, l.types[of.in]))}
		l.updateWants(t)
		l.widthLessons[key] = t
	}
	return l.widthLessons[key]
}

// existingWidths is widthsOf that returns nil in place of a new one.
func (l *Learner) existingWidths(of *layout) *widthLesson {
	l.widthsMu.Lock()
	defer l.widthsMu.Unlock()
	if len(l.widthLessons) == 0 {
		return nil
	}
	return l.widthLessons[l.widthKeyOf(of)]
}

func (l *widthLearner) updateWants(t *widthLesson) {
	t.wants, t.wantsUnplaced, t.wantsWhole = t.model.Wants(true), t.model.Wants(false), t.model.WantsWhole()
	if l.widthBytes > maxWidthBytes {
		t.wants, t.wantsUnplaced = 0, 0
	}
}

// adoptWidths takes up what has been learnt of a known class.
func (d *Decoder) adoptWidths(k *class) {
	if k.widthVersion != d.learner.widthVersion {
		k.widthVersion, k.widths = d.learner.widthVersion, d.learner.existingWidths(k.layout)
		if k.widths != nil && !k.layout.estimates() {
			k.widths = nil
		}
	}
	k.wantsWhole = k.widths != nil && k.widths.sampled && k.widths.wantsWhole > 0
	if k.widths != nil {
		k.entry.Learnt = k.widths.learnt
	}
}

// offerOpaque may take a block that has these spans, and then a value of unknown size.
// It reports whether it did, and so the packet should wait.
func (s *widthSampler) offerOpaque(k *class, p *span.Packet, spans []span.Span, rest bitio.Reader, placed bool) bool {
	t := k.widths
	wants, taken := t.wantsUnplaced, s.widthsTaken[k]
	if placed {
		wants = t.wants
	}
	if taken.opaque >= wants || rest.Left() > infer.MaxBits || t.model.Has(rest) {
		return false
	}
	var w bitio.Writer
	w.Copy(p.Data, rest.Pos(), rest.Left())
	if taken.opaque++; taken.opaque == 1 {
		taken.firstIn = s.packets
	}
	s.take(k, taken, widthSample{data: w.Padded(), bits: rest.Left(), placed: placed}, p, spans)
	return true
}

// offerWhole may take a block that was read to its end. Those say best how often each handle is sent.
func (s *widthSampler) offerWhole(k *class, p *span.Packet, spans []span.Span) {
	taken := s.widthsTaken[k]
	// The packet of the first opaque one may have had briefs, which depends on its shard. Those that wait behind it have none.
	if (k.wantsWhole || taken.opaque > 0 && taken.firstIn != s.packets) && taken.whole < k.widths.wantsWhole {
		taken.whole++
		s.take(k, taken, widthSample{}, p, spans)
	}
}

func (s *widthSampler) take(k *class, taken widthsTaken, one widthSample, p *span.Packet, spans []span.Span) {
	var r bitio.Reader
	for i := range spans {
		switch top := &spans[i]; {
		case top.Kind != span.Top || top.Row.Kind == span.Unattributed:
		case top.Row.Kind != span.Property || top.Row.Type.Kind == schema.Delta || top.Row.Type.Kind == schema.Opaque:
			one.hasFields = true
		default:
			r.Reset(p.Data, int(top.Start), int(top.Start+top.Bits))
			one.handles = append(one.handles, int32(r.Packed()))
		}
	}
	if s.widthsTaken == nil {
		s.widthsTaken = map[*class]widthsTaken{}
	}
	one.lesson, one.time, one.frame = k.widths, p.Time, p.Frame
	s.widthSamples, s.widthsTaken[k] = append(s.widthSamples, one), taken
}

func (l *widthLearner) collectWidths(s *widthSampler) {
	l.widthSamples = append(l.widthSamples, s.widthSamples...)
	*s = widthSampler{}
}

// learnWidths takes in the window's samples.
func (l *Learner) learnWidths(now time.Duration, bytes int, last bool) {
	slices.SortStableFunc(l.widthSamples, func(a, b widthSample) int { return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.frame, b.frame)) })
	if l.solver == nil && len(l.widthSamples) > 0 {
		l.solver = newSolver()
	}
	taught := map[*widthLesson]bool{}
	for i := range l.widthSamples {
		s := &l.widthSamples[i]
		t, before := s.lesson, s.lesson.model.Bytes()
		if !t.sampled {
			t.sampled, t.since, t.sinceBytes, l.waiting = true, s.time, l.bytes, append(l.waiting, t)
			l.widthVersion++
		}
		switch {
		case s.data == nil && t.model.WantsWhole() > 0:
			t.model.AddWhole(s.handles, s.hasFields)
		case s.data != nil && t.model.Wants(s.placed) > 0 && l.widthBytes <= maxWidthBytes:
			l.solver.Add(t.model, s.handles, s.data, s.bits)
		}
		l.widthBytes, taught[t] = l.widthBytes+t.model.Bytes()-before, true
	}
	for t := range taught {
		l.solver.Learn(t.model)
		l.updateWants(t)
		t.learnt = t.model.Learnt()
	}
	l.widthSamples = nil
	l.waiting = slices.DeleteFunc(l.waiting, func(t *widthLesson) bool {
		t.waiting = !last && t.wants > 0 && now-t.since < maxWait && l.bytes+int64(bytes)-t.sinceBytes < maxWaitBytes
		return !t.waiting
	})
}
