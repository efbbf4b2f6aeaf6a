package content

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"repprof/decode/internal/catalog"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/replication/schema"
)

// Every block of an unknown class is weighed at first, and then one in so many.
// A rare property may be the only sign of a deeper parent, so some that go
// unexplained are weighed out of turn.
const (
	weighAll = 128
	weighOne = 251 // a prime, so as not to keep step with a game's own rhythm
	retries  = 128
)

// A new class's packets wait for more of its blocks for this long, or until this
// much traffic has passed.
const (
	maxWait      = 2 * time.Second
	maxWaitBytes = 2 << 20
)

// A Learner infers the parents of unknown classes, for all shards. Connections
// take samples while they are decoded, and it weighs those between windows, in
// capture order. So what it concludes does not depend on which shard ran first.
// The zero value is ready to use.
type Learner struct {
	// NoEstimates leaves what follows a value of unknown size unattributed.
	NoEstimates bool

	mu         sync.Mutex // guards the maps, which shards add to
	lessons    map[lessonKey]*lesson
	candidates map[candidateKey][]candidate

	undecided []*lesson
	samples   []sample
	bytes     int64 // of all traffic so far
	trial     reader
	tagLearner
	widthLearner
	kinLearner
}

type candidateKey struct {
	in    *schema.Schema
	actor bool
}

type lessonKey struct {
	candidateKey
	name string
}

// A lesson is what has been learnt of one class. It changes only between windows.
type lesson struct {
	inference *inference
	parent    parent
	fitting   []string
	ruledOut  []string
	decided   bool // its packets need wait no longer
	blocks    int  // that have been weighed
	retries   int  // that are left

	since      time.Duration // the time of its first block
	sinceBytes int64
}

type parent struct {
	class         *schema.Class
	shortRotation bool
}

// A sample is a copy of one block.
type sample struct {
	lesson *lesson
	why    motive
	time   time.Duration
	frame  int64
	dir    span.Direction
	block  span.Block
	data   []byte
}

type motive uint8

const (
	early motive = iota
	unexplained
	routine
)

// A sampler picks one connection's samples, by nothing but its own blocks and the lessons.
type sampler struct {
	samples []sample
	taken   map[*lesson]int // in this window, routine ones aside
	blocks  int
}

// offer may take a block as a sample. It reports whether the packet should wait for the result.
func (s *sampler) offer(l *lesson, p *span.Packet, b *span.Block, o outcome) bool {
	why := routine
	s.blocks++
	switch {
	case l.blocks < weighAll && s.taken[l] < weighAll-l.blocks:
		why = early
	case l.blocks >= weighAll && o != complete && l.retries > 0 && s.taken[l] < l.retries:
		why = unexplained
	case s.blocks%weighOne != 0:
		return false
	}
	var w bitio.Writer
	w.Copy(p.Data, int(b.Start), int(b.Bits))
	s.samples = append(s.samples, sample{l, why, p.Time, p.Frame, p.Dir, span.Block{Bits: b.Bits, HasProperties: b.HasProperties}, w.Padded()})
	if why == routine {
		return false
	}
	if s.taken == nil {
		s.taken = map[*lesson]int{}
	}
	s.taken[l]++
	return true
}

func (l *Learner) lesson(of *catalog.Entry) *lesson {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.lessons == nil {
		l.lessons, l.candidates = map[lessonKey]*lesson{}, map[candidateKey][]candidate{}
		l.trial.unattributed = trialUnattributed
	}
	key := lessonKey{candidateKey{of.In, of.Actor}, of.Name}
	if l.lessons[key] == nil {
		if l.candidates[key.candidateKey] == nil {
			l.candidates[key.candidateKey] = candidatesIn(of.In, of.Actor)
		}
		l.lessons[key] = &lesson{inference: newInference(of.Name, l.candidates[key.candidateKey]), retries: retries}
	}
	return l.lessons[key]
}

// Collect takes over a connection's samples.
func (l *Learner) Collect(c *Conn) {
	l.samples = append(l.samples, c.samples...)
	c.samples, c.taken = nil, nil
	l.collectTags(&c.tagSampler)
	l.collectWidths(&c.widthSampler)
}

// Learn ends a window that held that many bytes. No Decoder may run meanwhile.
// With last, no more is waited for.
func (l *Learner) Learn(now time.Duration, bytes int, last bool) {
	l.trial.tagLearner = &l.tagLearner
	l.collectNamesakes()
	l.widthVersion += len(l.tagSamples) // a lesson is for one width of tags
	l.learnTags()
	slices.SortStableFunc(l.samples, func(a, b sample) int { return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.frame, b.frame)) })
	weighed := map[*lesson]bool{}
	for i := range l.samples {
		s := &l.samples[i]
		t := s.lesson
		switch {
		case t.blocks == 0:
			t.since, t.sinceBytes, l.undecided = s.time, l.bytes, append(l.undecided, t)
		case s.why == early && t.blocks >= weighAll, s.why == unexplained && t.retries == 0:
			continue
		case s.why == unexplained:
			t.retries--
		}
		t.inference.weigh(&l.trial, s)
		t.blocks, weighed[t] = t.blocks+1, true
	}
	for t := range weighed {
		t.parent, t.fitting = t.inference.verdict()
		t.ruledOut = t.inference.ruledOut()
	}
	l.learnWidths(now, bytes, last)
	l.samples, l.bytes = nil, l.bytes+int64(bytes)
	l.undecided = slices.DeleteFunc(l.undecided, func(t *lesson) bool {
		t.decided = last || t.blocks >= weighAll || now-t.since >= maxWait || l.bytes-t.sinceBytes >= maxWaitBytes
		return t.decided
	})
}
