package profile

import (
	"cmp"
	"fmt"
	"slices"

	"repprof/decode/profile/internal/tally"
	"repprof/decode/span"
)

// maxHeld is twice the most that a channel sequence can tell apart.
const maxHeld = 2048

// These stand in for a line where a bunch holds no row.
var (
	controlLine = &line{subject: "(control messages)"}
	spawnLine   = &line{subject: "(spawn)"}
	closeLine   = &line{subject: "(channel close)"}
	emptyLine   = &line{subject: "(no rows)"}
	unseenLine  = &line{subject: "(not read)"}
)

// A channel outlasts its actor, as its sequence does.
type channel struct {
	index uint32
	actor *object
	lanes [2]*lane // nil until a reliable bunch has gone that way
}

func (ch *channel) lane(dir span.Direction) *lane {
	if ch.lanes[dir] == nil {
		ch.lanes[dir] = new(lane)
	}
	return ch.lanes[dir]
}

// A lane follows the reliable buffer of one direction of a channel.
type lane struct {
	held      tally.Queue[held] // numbered by channel sequence
	delivered int64
	deepest   int
	// peak waits here until its bunches leave the buffer, since a piece has no
	// name before its bunch is complete.
	peak peak
}

type held struct {
	line *line
	bits int64
}

type peak struct {
	proof
	depth  int
	newest int64
	class  *span.Class
}

// A buffer is a Buffer that still lacks its Place.
type buffer struct {
	Buffer
	proof proof
}

// channel returns nil past the limit.
func (c *conn) channel(index uint32) *channel {
	recent := &c.recent[index%uint32(len(c.recent))]
	if *recent != nil && (*recent).index == index {
		return *recent
	}
	ch := c.channels[index]
	if ch == nil && len(c.channels) < maxChannels {
		ch = &channel{index: index}
		c.channels[index] = ch
	}
	*recent = ch
	return ch
}

func (ch *channel) restart() {
	for _, l := range ch.lanes {
		if l != nil {
			l.deepest, l.peak = 0, peak{}
		}
	}
}

// buffer follows a reliable bunch that is on the wire for the first time.
func (b *builder) buffer(f *flow, u *span.Bunch) {
	ch, depth := b.conn.channel(u.Channel), int(u.Depth)
	if ch == nil {
		return
	}
	l, seq := ch.lane(b.dir), int64(u.Seq)
	q := &l.held
	if q.Len() == 0 || seq >= q.Tail()+maxHeld || seq < q.Head()-maxHeld {
		b.endPeak(f, ch)
		q.Restart(seq - int64(max(depth, 1)) + 1)
		l.delivered = q.Head() - 1
	}
	for q.Tail() <= seq {
		q.Push(held{line: unseenLine})
	}
	if seq >= q.Head() {
		q.At(seq).bits = int64(u.HeaderBits + u.Bits)
	}
	newest := q.Tail() - 1
	keep := min(newest-int64(max(depth, 1)), l.delivered) + 1
	if l.peak.depth > 0 && l.peak.newest > l.delivered {
		keep = q.Head()
	}
	if keep = max(keep, newest-maxHeld); keep > l.peak.newest-int64(l.peak.depth)+1 {
		b.endPeak(f, ch)
	}
	for q.Head() < keep {
		q.Pop()
	}
	if depth > 0 {
		b.noteDepth(f, ch, u)
	}
}

func (b *builder) noteDepth(f *flow, ch *channel, u *span.Bunch) {
	l, depth, limit := ch.lane(b.dir), int(u.Depth), limitsOf(b.conn.src.Schema).ReliableBuffer
	var class *span.Class
	if u.Actor != nil {
		class = u.Actor.Class
	} else if ch.actor != nil && !ch.actor.gone {
		class = ch.actor.class.src
	}
	f.depth.Peak(&b.clock, int64(depth))
	b.traffic[b.dir].depth.Peak(&b.clock, int64(depth))
	if 100*depth >= nearlyFullPercent*limit {
		f.nearlyFull = max(b.here.at, 1)
	}
	// Half full is worth a look even below the channel's record: the culprit may be another.
	if depth > l.peak.depth && (depth > l.deepest || 2*depth >= limit) {
		l.peak = peak{proof: proof{spot: b.here}, depth: depth, newest: l.held.Tail() - 1, class: class}
		if 2*depth >= limit && depth > l.deepest {
			b.prove(&l.peak.proof)
		}
		l.deepest = max(l.deepest, depth)
	}
}

func (b *builder) endPeak(f *flow, ch *channel) {
	if l := ch.lane(b.dir); l.peak.depth > 0 {
		f.deepest = b.ledger.addPeak(ch, b.dir, f.deepest)
		l.peak = peak{}
	}
}

// culprit finds the line that most of the peak's bunches are of, without allocating.
func (l *lane) culprit() (most *line) {
	for pass := range 2 {
		for seq := max(l.peak.newest-int64(l.peak.depth)+1, l.held.Head()); seq <= l.peak.newest; seq++ {
			switch ln := l.held.At(seq).line; {
			case ln.class == nil:
			case pass == 0:
				if ln.sends++; most == nil || ln.sends > most.sends {
					most = ln
				}
			default:
				ln.sends = 0
			}
		}
	}
	return most
}

// describe lists what the buffer held at its peak.
func (ch *channel) describe(dir span.Direction, culprit *line) *buffer {
	l := ch.lanes[dir]
	u := &buffer{proof: l.peak.proof, Buffer: Buffer{Direction: directions[dir], Channel: ch.index, Depth: l.peak.depth}}
	places := map[*line]int{}
	for seq := l.peak.newest - int64(l.peak.depth) + 1; seq <= l.peak.newest; seq++ {
		h := held{line: unseenLine}
		if seq >= l.held.Head() {
			h = *l.held.At(seq)
		}
		i, seen := places[h.line]
		if !seen {
			i, places[h.line] = len(u.Contents), len(u.Contents)
			u.Contents = append(u.Contents, h.line.content())
		}
		u.Contents[i].Count++
		u.Contents[i].Bits += h.bits
	}
	slices.SortStableFunc(u.Contents, func(a, b Content) int { return cmp.Compare(b.Count, a.Count) })
	u.Subject = fmt.Sprintf("channel %d", ch.index)
	if l.peak.class != nil {
		u.Class = tidy(l.peak.class.Name)
		u.Subject = u.Class
	}
	if culprit != nil {
		u.Subject = culprit.subject
	}
	return u
}

func (l *line) content() Content {
	if l.class == nil {
		return Content{Subject: l.subject}
	}
	return Content{Subject: l.subject, Kind: Kind(l.kind.String())}
}

// name labels the pieces of a reliable bunch, now that its content is known.
func (b *builder) name(u *span.Bunch, l *line) {
	switch {
	case l != nil:
	case u.Flags.Has(span.NoActor):
		l = controlLine
	case u.Flags.Has(span.Open):
		l = spawnLine
	case u.Flags.Has(span.Close):
		l = closeLine
	default:
		l = emptyLine
	}
	ch := b.conn.channel(u.Channel)
	if ch == nil {
		return
	}
	lane, last := ch.lane(b.dir), int64(u.Seq)
	for seq := max(last-int64(max(u.Pieces, 1))+1, lane.held.Head()); seq <= min(last, lane.held.Tail()-1); seq++ {
		lane.held.At(seq).line = l
	}
	lane.delivered = max(lane.delivered, last)
	if lane.peak.depth > 0 && lane.peak.class == nil && u.Actor != nil {
		lane.peak.class = u.Actor.Class
	}
}
