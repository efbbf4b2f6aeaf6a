package sum

import (
	"math"
	"time"

	"repprof/decode/profile/internal/tally"
	"repprof/decode/span"
)

// shardSlack is how many entries a shard's log may gain before it is worth merging.
const shardSlack = 1 << 13

// MaxEntries bounds the log of a connection. They share their room, so a game of a few clients keeps
// short steps however many rows it has. A shard's bound is never below that of all shards together.
func (s *Sum) MaxEntries() int {
	const all, most = 1 << 20, 1 << 17
	return min(all/min(s.opts.Resumed+max(s.highestConn-s.opts.FirstConn, 0)+1, MaxConnections), most)
}

// A PartKind says what a PartKey names.
type PartKind uint8

// The kinds, with the fields of Key that each uses besides Dir.
const (
	_             PartKind = iota
	FieldPart              // all of them
	StructPart             // Name
	ActorPart              // Class
	OverheadPart           // Kind
	ActorOverhead          // Class and Kind
	ExportPart             // Name
)

// A PartKey names, in any shard, something that is followed over time.
type PartKey struct {
	Of PartKind
	Key
}

// A trace gathers what one part comes to in the present run.
type trace struct {
	sends
	key      *PartKey // nil if it is not followed
	overhead *Overhead
	id       int32 // 1 more than its place in History.Parts, once it has been logged
}

// A History follows each part of a shard's traffic over time, for all of its
// connections and for each. A shard takes one connection at a time, so parts need no
// counter for each: they gather for a run of one connection's packets within one step.
type History struct {
	// Parts has the key of each entry's id.
	Parts []PartKey
	All   tally.Log

	conn         *Conn
	begins, ends time.Duration // of the run's step, from the timeline's start
	gathering    []*trace
	entries      []tally.Entry
	merger       tally.Merger
	// steps are the latest. Each connection adds to them in turn, before they go to All.
	steps [openSteps]openStep
}

// openSteps is enough for the shortest steps of one window.
const openSteps = 6

type openStep struct {
	tally.Step
	begins time.Duration
}

func (h *History) gather(t *trace, more sends) {
	if t.count == 0 {
		h.gathering = append(h.gathering, t)
	}
	t.add(more.count, more.bits)
}

// continueRun ends the run, unless the packet in hand belongs to it.
func (s *Sum) continueRun(now time.Duration) {
	h := &s.History
	if h.conn == s.Conn && now >= h.begins && now < h.ends {
		return
	}
	s.endRun()
	width := tally.StepAt(now)
	h.conn, h.begins, h.ends = s.Conn, now-now%width, now-now%width+width
}

// endRun brings the logs up to date.
func (s *Sum) endRun() {
	h := &s.History
	for _, t := range h.gathering {
		if t.key != nil {
			h.enter(t, t.count, t.bits)
		}
		if t.overhead != nil {
			h.enterOverhead(t.overhead, PartKey{ActorOverhead, t.key.Key})
		}
		t.count, t.bits = 0, 0
	}
	h.gathering = h.gathering[:0]
	for dir := range s.Traffic {
		h.enterOverhead(&s.Traffic[dir].Overhead, PartKey{OverheadPart, Key{Dir: span.Direction(dir)}})
	}
	h.log(h.conn, h.begins, s.MaxEntries())
}

func (h *History) enter(t *trace, count, bits int64) {
	if t.id == 0 {
		h.Parts = append(h.Parts, *t.key)
		t.id = int32(len(h.Parts))
	}
	h.entries = append(h.entries, tally.Entry{ID: t.id - 1, Count: count, Bits: bits})
}

// loggedOverhead is how much of each category of an Overhead is in the logs.
type loggedOverhead [span.Property]trace

func (h *History) enterOverhead(o *Overhead, key PartKey) {
	if o.logged == nil {
		o.logged = new(loggedOverhead)
	}
	for category := range span.Property {
		t, bits := &o.logged[category], o.Steady[category]+o.Join[category]
		if bits == t.bits {
			continue
		}
		if t.key == nil {
			t.key = &PartKey{key.Of, Key{Kind: category, Dir: key.Dir, Class: key.Class}}
		}
		h.enter(t, 0, bits-t.bits)
		t.bits = bits
	}
}

// logExport logs a name at the time of the packet that carried it, which may be before the run's.
func (s *Sum) logExport(e *Export, bits int64, at time.Duration) {
	h, t := &s.History, &e.traces[s.Dir]
	if t.key == nil {
		t.key = &PartKey{ExportPart, Key{Dir: s.Dir, Name: e.Path}}
	}
	if at >= h.begins {
		h.gather(t, sends{1, bits})
		return
	}
	h.enter(t, 1, bits)
	h.log(s.Conn, at, s.MaxEntries())
}

func (h *History) log(c *Conn, at time.Duration, most int) {
	if len(h.entries) == 0 {
		return
	}
	width := tally.StepAt(at)
	step := &h.steps[at/width%openSteps]
	if begins := at - at%width; step.begins != begins {
		h.endStep(step)
		step.begins = begins
	}
	step.Add(h.entries)
	if c.Listed() {
		c.log.Add(at, h.entries)
		c.log.Trim(most, most/2, &h.merger)
	}
	h.entries = h.entries[:0]
}

func (h *History) endStep(step *openStep) {
	step.MoveTo(&h.All, step.begins)
	h.All.Trim(math.MaxInt, shardSlack, &h.merger)
}

func (h *History) endSteps() {
	for i := range h.steps {
		h.endStep(&h.steps[i])
	}
}
