package content

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/codec"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// How many blocks are weighed for each declaration that holds a tag: of those that
// the width in use reads to their last bit, and of the others.
const (
	weighExact   = 16
	weighInexact = 48
)

// exactPerContradicted is how many of a declaration's blocks must fit a width for
// each that does not. Among so many widths, one fits an odd block by chance.
const exactPerContradicted = 4

// A tagLesson is what has been learnt of the width of fast tags under one schema.
// A project's own files do not give it, since the engine and plugins add tags. It
// changes only between windows.
type tagLesson struct {
	in *schema.Schema
	// bits is the width in use, or 0 while the schema's own settings stand.
	bits    int
	format  wire.TagFormat
	proven  bool // some declaration votes for the width in use
	tallies map[tagSite]*tagTallies
	weighed map[tagQuota]int
}

// A tagSite is a property or an RPC that holds a tag. Each has one vote, however
// often it is sent, so a single outdated declaration cannot outvote the rest.
type tagSite struct {
	property *schema.Member
	rpc      *schema.RPC
}

func siteOf(row *span.Row) tagSite {
	for row.Parent != nil {
		row = row.Parent
	}
	return tagSite{row.Property, row.RPC}
}

// A tagTally is how samples read at one width.
type tagTally struct {
	exact, contradicted int
	values              int // in the exact ones
}

// tagTallies has one for each width. The first is for the schema's own settings.
type tagTallies [wire.MaxTagBits + 1]tagTally

type tagQuota struct {
	tagSite
	exact bool
}

func (q tagQuota) size() int {
	if q.exact {
		return weighExact
	}
	return weighInexact
}

// A tagSample is a copy of a block that holds a tag, with the layout that it was read in.
type tagSample struct {
	lesson *tagLesson
	quota  tagQuota
	layout *layout
	time   time.Duration
	frame  int64
	dir    span.Direction
	block  span.Block
	data   []byte
}

// A tagLearner is the part of a Learner that finds the width of tags.
type tagLearner struct {
	tagsMu     sync.Mutex // guards the map, which shards add to
	tagLessons map[*schema.Schema]*tagLesson
	tagSamples []tagSample
}

// A tagSampler picks one connection's samples.
type tagSampler struct {
	tagSamples []tagSample
	tagsTaken  map[tagQuota]int // in this window
}

// beforeTag takes up the width that has been learnt, and remembers the block's first
// tag that may be sent as an index.
func (d *reader) beforeTag(n *node) {
	f, head := &d.l.format, d.r.Peek()
	if d.tagLearner != nil {
		if d.l.tags == nil {
			d.l.tags = d.tagLearner.tagLesson(d.l.in)
		}
		f.Tags = d.l.tags.format
	}
	if n.codec.Kind == codec.TagContainer {
		if empty := head&1 != 0; empty {
			return
		}
		head >>= 1 + f.Tags.ContainerCountBits
	}
	if d.tag == nil && (f.Dialect.NetVersion < wire.VersionCustomExports || head&1 != 0) {
		d.tag = n
	}
}

// offerTag may take the block that was just read, which holds a tag, as a sample.
// It reports whether the packet should wait for the result.
func (d *Decoder) offerTag(s *tagSampler, l *layout, p *span.Packet, b *span.Block, o outcome) bool {
	n, exact := d.read.tag, o == complete && d.read.unproven == 0
	// A class that is itself a guess proves nothing; but see collectNamesakes.
	if l.inferred || exact && n.weighedEnough {
		return false
	}
	quota := tagQuota{siteOf(n.row), exact}
	left := quota.size() - l.tags.weighed[quota]
	n.weighedEnough = n.weighedEnough || exact && left == 0
	if s.tagsTaken[quota] >= left {
		return false
	}
	if s.tagsTaken == nil {
		s.tagsTaken = map[tagQuota]int{}
	}
	s.tagsTaken[quota]++
	var w bitio.Writer
	w.Copy(p.Data, int(b.Start), int(b.Bits))
	s.tagSamples = append(s.tagSamples, tagSample{l.tags, quota, l, p.Time, p.Frame, p.Dir, span.Block{Bits: b.Bits, HasProperties: b.HasProperties}, w.Padded()})
	return !exact
}

func tagFormat(in *schema.Schema, bits int) wire.TagFormat {
	return codec.Tags(in.WithTagBits(bits).Tags).Format()
}

// weigh reads a sample at every width, with a reader that follows no Learner.
func (t *tagLesson) weigh(d *reader, s *tagSample) {
	if t.weighed[s.quota] == s.quota.size() {
		return
	}
	t.weighed[s.quota]++
	l := newLayout(t.in, s.layout.class, nil, trialRows{})
	l.extensible, l.format = s.layout.extensible, s.layout.format
	if t.tallies[s.quota.tagSite] == nil {
		t.tallies[s.quota.tagSite] = new(tagTallies)
	}
	tallies, before, fitting := t.tallies[s.quota.tagSite], *t.tallies[s.quota.tagSite], 0
	for bits := range tallies {
		l.format.Tags, d.spans, d.dir = tagFormat(t.in, bits), d.spans[:0], s.dir
		o, tally := d.block(l, s.data, &s.block), &tallies[bits]
		if o == contradicted {
			tally.contradicted++
		} else if o == complete && d.unproven == 0 {
			tally.exact, tally.values, fitting = tally.exact+1, tally.values+len(d.spans), fitting+1
		}
	}
	// A block that every width fits says nothing of the width.
	if fitting == len(tallies) {
		*tallies = before
	}
}

// verdict returns the width that most declarations vote for, or 0 if none has more
// votes than the schema's. Of equals it takes the one that fits most blocks; then the
// one that finds most values, since a tag that is too wide can swallow the value after
// it; and then the widest, which understates no declared size.
func (t *tagLesson) verdict() (best int, proven bool) {
	const votes, exact, values = 0, 1, 2
	var scores [len(tagTallies{})][3]int
	for _, tallies := range t.tallies {
		most := slices.MaxFunc(tallies[:], func(a, b tagTally) int { return cmp.Compare(a.exact, b.exact) }).exact
		for bits, tally := range tallies {
			if tally.exact == most && tally.exact > exactPerContradicted*tally.contradicted {
				scores[bits][votes]++
				scores[bits][exact] += tally.exact
				scores[bits][values] += tally.values
			}
		}
	}
	if t.in.Tags.BitsAssumed {
		scores[0] = [3]int{} // a guess has no precedence
	}
	for bits, score := range scores {
		if score[votes] > scores[0][votes] && slices.Compare(score[:], scores[best][:]) >= 0 {
			best = bits
		}
	}
	return best, scores[best][votes] > 0
}

func (l *tagLearner) tagLesson(in *schema.Schema) *tagLesson {
	l.tagsMu.Lock()
	defer l.tagsMu.Unlock()
	if l.tagLessons == nil {
		l.tagLessons = map[*schema.Schema]*tagLesson{}
	}
	if l.tagLessons[in] == nil {
		l.tagLessons[in] = &tagLesson{in: in, format: tagFormat(in, 0), tallies: map[tagSite]*tagTallies{}, weighed: map[tagQuota]int{}}
	}
	return l.tagLessons[in]
}

func (l *tagLearner) collectTags(s *tagSampler) {
	l.tagSamples = append(l.tagSamples, s.tagSamples...)
	*s = tagSampler{}
}

// collectNamesakes takes the samples of unknown classes that are named after a known
// one, as BP_Door_C is after Door. With the wrong width no parent would fit them.
func (l *Learner) collectNamesakes() {
	d := &l.trial
	for i := range l.samples {
		s := &l.samples[i]
		f := s.lesson.inference
		for k, c := range f.candidates {
			if !f.tallies[k].hinted {
				continue
			}
			d.spans, d.dir = d.spans[:0], s.dir
			o := d.block(c.layout, s.data, &s.block)
			if d.tag != nil {
				quota := tagQuota{siteOf(d.tag.row), o == complete && d.unproven == 0}
				l.tagSamples = append(l.tagSamples, tagSample{c.tags, quota, c.layout, s.time, s.frame, s.dir, s.block, s.data})
				break
			}
		}
	}
}

// doubtsTag reports whether the block just read holds a fast tag whose width nothing has borne out.
func (d *reader) doubtsTag() bool { return d.tag != nil && d.l.format.Tags.Fast && !d.l.tags.proven }

// learnTags weighs the window's samples.
func (l *tagLearner) learnTags() {
	if len(l.tagSamples) == 0 {
		return
	}
	slices.SortStableFunc(l.tagSamples, func(a, b tagSample) int { return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.frame, b.frame)) })
	weighed := map[*tagLesson]bool{}
	trial := &reader{unattributed: trialUnattributed}
	for i := range l.tagSamples {
		s := &l.tagSamples[i]
		s.lesson.weigh(trial, s)
		weighed[s.lesson] = true
	}
	for t := range weighed {
		t.bits, t.proven = t.verdict()
		t.format = tagFormat(t.in, t.bits)
	}
	l.tagSamples = nil
}

// TagBits returns the width of a fast tag, where the traffic has shown one that the
// schema does not give, and otherwise 0. No Decoder may run meanwhile.
func (l *tagLearner) TagBits(in *schema.Schema) int {
	if t := l.tagLessons[in]; t != nil {
		return t.bits
	}
	return 0
}
