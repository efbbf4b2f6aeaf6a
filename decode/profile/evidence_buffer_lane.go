package profile

import (
	"cmp"
	"fmt"
	"slices"

	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
	"repprof/internal/queue"
)

const (
	// maxLaneLabels is twice the most that a channel sequence can tell apart.
	maxLaneLabels = 2048
	// maxLabels bounds those of one shard. Past it, no further buffer is followed.
	maxLabels = 1 << 20
	// laneLabels is a lane's own size, counted in labels.
	laneLabels = 8
)

// A lane labels the bunches in the reliable buffer of one direction of a channel.
type lane struct {
	labels    queue.Queue[label] // numbered by channel sequence
	channel   uint32
	dir       span.Direction
	delivered int64
	class     *span.Class // of the channel's actor, once it is known
	// peak waits here until its bunches leave the buffer, since a piece has no
	// name before its bunch is complete.
	peak peak
}

// A label is a bunch's largest row, or else what it held.
type label struct {
	row  *sum.Row
	bits int32
	held rowless
}

type rowless uint8

const (
	heldUnseen rowless = iota
	heldControl
	heldSpawn
	heldClose
	heldNothing
)

func (l label) content() Content {
	if l.row != nil {
		return contentOf(l.row.Own.Key)
	}
	return Content{Subject: [...]string{"(not read)", "(control messages)", "(spawn)", "(channel close)", "(no rows)"}[l.held]}
}

func contentOf(key sum.Key) Content {
	return Content{Subject: key.Subject(), Kind: Kind(key.Kind.String())}
}

type peak struct {
	proof
	depth  int
	newest int64
	class  *span.Class
}

func (p *peak) oldest() int64 { return p.newest - int64(p.depth) + 1 }

// enter labels a reliable bunch that is on the wire for the first time.
func (e *reliableBuffers) enter(b *builder, f *flowBuffers, u *span.Bunch) {
	ch := f.channels.At(u.Channel)
	// Nothing follows a close until it is acked, so a lone one needs no lane. A map change closes every channel at once.
	if ch.lane == nil && u.Depth == 1 && ch.deepest > 0 && u.Flags.Has(span.Close|span.Delivered) && b.limits().ReliableBuffer > 2 {
		f.deepest.usedAgain(u.Channel)
		return
	}
	if ch.lane == nil && !e.acquire(ch, u.Channel, b.Dir) {
		return
	}
	l, seq, depth := ch.lane, int64(u.Seq), int64(u.Depth)
	q, room := &l.labels, l.labels.Cap()
	if q.Len() == 0 || seq >= q.Tail()+maxLaneLabels || seq < q.Head()-maxLaneLabels {
		e.endPeak(f, l)
		q.Restart(seq - depth + 1)
		l.delivered = q.Head() - 1
	}
	for q.Tail() <= seq {
		q.Push(label{})
	}
	e.labels += q.Cap() - room
	if seq >= q.Head() {
		q.Numbered(seq).bits = u.HeaderBits + u.Bits
	}
	newest := q.Tail() - 1
	keep := min(newest-depth, l.delivered) + 1
	if l.peak.depth > 0 && l.peak.newest > l.delivered {
		keep = q.Head()
	}
	keep = max(keep, newest-maxLaneLabels)
	if keep > l.peak.oldest() {
		e.endPeak(f, l)
	}
	f.deepest.usedAgain(u.Channel)
	q.Drop(int(max(keep-q.Head(), 0)))
	l.class = cmp.Or(u.Class, l.class)
	if b.Counted {
		f.noteDepth(b, ch, int(depth))
	}
}

func (f *flowBuffers) noteDepth(b *builder, ch *channelBuffer, depth int) {
	l, limit := ch.lane, b.limits().ReliableBuffer
	if 100*depth >= nearlyFullPercent*limit {
		f.nearlyFull = b.Position
	}
	// Half full is worth a look even below the channel's record: the culprit may be another.
	if depth > l.peak.depth && (depth > ch.deepest || 2*depth >= limit) {
		l.peak = peak{b.here(), depth, l.labels.Tail() - 1, l.class}
		if 2*depth >= limit && depth > ch.deepest {
			l.peak.proof = b.prove()
		}
		ch.deepest = max(ch.deepest, depth)
	}
}

// name labels the pieces of a reliable bunch, now that its content is known.
func (e *reliableBuffers) name(f *flowBuffers, u *span.Bunch, row *sum.Row) {
	l, held := f.channels.At(u.Channel).lane, heldNothing
	switch {
	case l == nil:
		return
	case u.Flags.Has(span.NoActor):
		held = heldControl
	case u.Flags.Has(span.Open):
		held = heldSpawn
	case u.Flags.Has(span.Close):
		held = heldClose
	}
	q, last := &l.labels, int64(u.Seq)
	for seq := max(last-int64(max(u.Pieces, 1))+1, q.Head()); seq <= min(last, q.Tail()-1); seq++ {
		q.Numbered(seq).row, q.Numbered(seq).held = row, held
	}
	l.delivered, l.class = max(l.delivered, last), cmp.Or(u.Class, l.class)
	if l.peak.depth > 0 {
		l.peak.class = cmp.Or(l.peak.class, u.Class)
	}
}

// drained lets go of a lane whose bunches have all been acked, and all been named.
func (e *reliableBuffers) drained(f *flowBuffers, event *span.Event) {
	ch := f.channels.At(event.Channel)
	if l := ch.lane; l != nil && min(event.Value, l.delivered) >= l.labels.Tail()-1 {
		e.endPeak(f, l)
		e.release(ch)
	}
}

func (e *reliableBuffers) acquire(ch *channelBuffer, channel uint32, dir span.Direction) bool {
	if e.labels > maxLabels {
		return false
	}
	if last := len(e.spare) - 1; last >= 0 {
		ch.lane, e.spare = e.spare[last], e.spare[:last]
	} else {
		ch.lane = new(lane)
	}
	*ch.lane = lane{labels: ch.lane.labels, channel: channel, dir: dir}
	ch.lane.labels.Restart(0)
	e.labels += laneLabels + ch.lane.labels.Cap()
	return true
}

func (e *reliableBuffers) release(ch *channelBuffer) {
	const maxSpare, worthKeeping = 256, 16
	l := ch.lane
	if l == nil {
		return
	}
	ch.lane = nil
	e.labels -= laneLabels + l.labels.Cap()
	if len(e.spare) < maxSpare && l.labels.Cap() <= worthKeeping {
		e.spare = append(e.spare, l)
	}
}

// culprit finds the row that most of the peak's bunches are of, or else the zero key.
func (l *lane) culprit() (most sum.Key) {
	counts, mostCount := map[*sum.Row]int{}, 0
	for seq := max(l.peak.oldest(), l.labels.Head()); seq <= l.peak.newest; seq++ {
		row := l.labels.Numbered(seq).row
		counts[row]++
		if row != nil && counts[row] > mostCount {
			most, mostCount = row.Own.Key, counts[row]
		}
	}
	return most
}

// describe lists what the buffer held at its peak.
func (l *lane) describe(culprit sum.Key) *buffer {
	u := &buffer{proof: l.peak.proof, Buffer: Buffer{Direction: directions[l.dir], Channel: l.channel, Depth: l.peak.depth}}
	places := map[label]int{}
	for seq := l.peak.oldest(); seq <= l.peak.newest; seq++ {
		var one label
		if seq >= l.labels.Head() {
			one = *l.labels.Numbered(seq)
		}
		kind := label{row: one.row}
		if one.row == nil {
			kind.held = one.held
		}
		i, seen := places[kind]
		if !seen {
			i, places[kind] = len(u.Contents), len(u.Contents)
			u.Contents = append(u.Contents, one.content())
		}
		u.Contents[i].Count++
		u.Contents[i].Bits += int64(one.bits)
	}
	slices.SortStableFunc(u.Contents, func(a, b Content) int { return cmp.Compare(b.Count, a.Count) })
	u.Subject = fmt.Sprintf("channel %d", l.channel)
	if l.peak.class != nil {
		u.Class = sum.Tidy(l.peak.class.Name)
		u.Subject = u.Class
	}
	if culprit != (sum.Key{}) {
		u.Subject = culprit.Subject()
	}
	return u
}
