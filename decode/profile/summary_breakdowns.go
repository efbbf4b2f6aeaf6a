package profile

import (
	"cmp"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"

	"repprof/decode/profile/internal/sum"
	"repprof/decode/profile/internal/tally"
	"repprof/decode/span"
	"repprof/replication/schema"
)

// The room for tracks, in numbers: for all connections together, and shared among the single ones.
const (
	allTrackRoom    = 300_000
	clientTrackRoom = 900_000
	// trackKeyRoom is about what a track's keys take of it.
	trackKeyRoom = 12
)

// notableShare of any one step makes a track worth longer steps for all. The rest are kept if there is room.
const notableShare = 0.02

// A tracker turns the shards' logs into breakdowns.
type tracker struct {
	*summary
	// tracks has every track that there could be, without its figures.
	tracks []candidate
	// feeds gives the tracks that each part counts toward.
	feeds   map[sum.PartKey][]feed
	byShard map[*sum.History][][]feed // the same, by an entry's id
	// pages is the room for the tracks' values, of which so much has been used.
	pages      [][]int64
	page, used int
}

type candidate struct {
	Track
	dir     span.Direction
	counted bool
	// bits and weight, its largest share of a step, are those of the breakdown in hand.
	bits   int64
	weight float64
}

type feed struct {
	track int
	sign  int64
}

// writeBreakdowns comes after all the lists that tracks refer to.
func (s *summary) writeBreakdowns() {
	if s.p.Timeline.Buckets == 0 {
		return
	}
	t := &tracker{summary: s, feeds: map[sum.PartKey][]feed{}, byShard: map[*sum.History][][]feed{}}
	t.listTracks()
	step := tally.StepAt(max(s.End-s.opts.From, 0))
	for _, b := range s.each {
		t.read(&b.History, &b.History.All, step)
	}
	s.p.Breakdowns = t.write("", step, allTrackRoom)
	// That of a lone connection would say the same again.
	if s.p.Totals.Connections == 1 {
		return
	}
	each, workers := make([][]Breakdown, len(s.Accounts)), min(runtime.GOMAXPROCS(0), len(s.each))
	var working sync.WaitGroup
	for first := range workers {
		t := &tracker{summary: s, tracks: slices.Clone(t.tracks), feeds: t.feeds, byShard: maps.Clone(t.byShard)}
		working.Go(func() {
			for i := first; i < len(each); i += workers {
				a := s.Accounts[i]
				log := a.Log.Fit(step, s.MaxEntries())
				t.read(a.History, &log, log.Width)
				each[i] = t.write(s.p.Connections[i].ID, log.Width, clientTrackRoom/len(each))
			}
		})
	}
	working.Wait()
	s.p.Breakdowns = append(s.p.Breakdowns, slices.Concat(each...)...)
}

// add lists a track, and returns it.
func (t *tracker) add(dir span.Direction, counted bool, kind TrackKind, index int, path ...string) int {
	t.tracks = append(t.tracks, candidate{Track: Track{Kind: kind, Index: index, Path: path}, dir: dir, counted: counted})
	return len(t.tracks) - 1
}

func (t *tracker) feed(of sum.PartKind, key sum.Key, tracks ...int) {
	for _, track := range tracks {
		t.feeds[sum.PartKey{Of: of, Key: key}] = append(t.feeds[sum.PartKey{Of: of, Key: key}], feed{track, 1})
	}
}

// listTracks puts each direction's total first, and whatever holds a track before it.
func (t *tracker) listTracks() {
	totals := [...]int{t.add(span.Down, false, TrackTotal, 0), t.add(span.Up, false, TrackTotal, 0)}
	for dir := range span.Direction(len(directions)) {
		for category := range span.Property {
			t.feed(sum.OverheadPart, sum.Key{Kind: category, Dir: dir}, totals[dir], t.add(dir, false, TrackTotal, 0, category.String()))
		}
		t.listExports(dir)
	}
	structs := structTracks{t, map[string]int{}, map[structTrack]int{}}
	for i, st := range t.p.Structs {
		structs.index[st.Name] = i
		for dir := range span.Direction(len(directions)) {
			t.feed(sum.StructPart, sum.Key{Dir: dir, Name: st.Name}, t.add(dir, true, TrackStruct, i))
		}
	}
	for i, row := range t.Rows.List {
		key := row.Own.Key
		t.feed(sum.FieldPart, key, totals[key.Dir], t.add(key.Dir, true, TrackRow, i))
		if st, name := flattenedMember(row); st != nil {
			structs.feed(key, st, name)
		}
		t.listMembers(&row.Own, i, nil, structs)
	}
	for i := range t.p.Actors {
		key := sum.Key{Dir: span.Direction(slices.Index(directions[:], t.p.Actors[i].Direction)), Class: t.p.Actors[i].Class}
		t.feed(sum.ActorPart, key, t.add(key.Dir, true, TrackActor, i))
		for key.Kind = range span.Property {
			t.feed(sum.ActorOverhead, key, t.add(key.Dir, false, TrackActor, i, key.Kind.String()))
		}
	}
}

// listExports makes the one with no path what the others leave of their category.
func (t *tracker) listExports(dir span.Direction) {
	var rest []feed
	if i := slices.IndexFunc(t.p.Exports, func(e Export) bool { return e.Path == "" }); i >= 0 {
		rest = []feed{{t.add(dir, false, TrackExport, i), -1}}
		t.feed(sum.OverheadPart, sum.Key{Kind: span.Export, Dir: dir}, rest[0].track)
	}
	for i, e := range t.p.Exports {
		if e.Path != "" {
			key := sum.PartKey{Of: sum.ExportPart, Key: sum.Key{Dir: dir, Name: e.Path}}
			t.feeds[key] = append([]feed{{t.add(dir, true, TrackExport, i), 1}}, rest...)
		}
	}
}

func (t *tracker) listMembers(holder *sum.Field, cost int, above []string, structs structTracks) {
	for _, f := range holder.Members {
		if f.Count == 0 {
			continue
		}
		path := append(slices.Clip(above), f.Name)
		t.feed(sum.FieldPart, f.Key, t.add(f.Key.Dir, true, TrackRow, cost, path...))
		structs.feed(f.Key, heldStruct(holder.Src.Type), f.Name)
		t.listMembers(f, cost, path, structs)
	}
}

// structTracks has the tracks of structs' members, each of which many fields may feed.
type structTracks struct {
	t      *tracker
	index  map[string]int // in Profile.Structs
	tracks map[structTrack]int
}

type structTrack struct {
	dir    span.Direction
	index  int
	member string
}

func (s structTracks) feed(field sum.Key, holder *schema.Struct, name string) {
	for st, member := range structsOnTheWay(holder, name) {
		index, listed := s.index[st.Name]
		if !listed {
			continue
		}
		key := structTrack{field.Dir, index, member}
		if s.tracks[key] == 0 {
			s.tracks[key] = s.t.add(field.Dir, true, TrackStruct, index, member)
		}
		s.t.feed(sum.FieldPart, field, s.tracks[key])
	}
}

// feedsOf sends a row or an export that the profile has summed under Other there too.
func (t *tracker) feedsOf(part sum.PartKey) []feed {
	feeds, listed := t.feeds[part]
	switch {
	case listed:
	case part.Of == sum.FieldPart && part.Member == "":
		part.Class, part.Name = Other, Other
		feeds = t.feeds[part]
	case part.Of == sum.ExportPart:
		part.Name = Other
		feeds = t.feeds[part]
	}
	return feeds
}

// read adds a log to the tracks, in steps of that width.
func (t *tracker) read(h *sum.History, log *tally.Log, width time.Duration) {
	if t.byShard[h] == nil {
		for _, part := range h.Parts {
			t.byShard[h] = append(t.byShard[h], t.feedsOf(part))
		}
	}
	feeds, steps := t.byShard[h], t.steps(width)
	for at, entries := range log.All() {
		step := int(at / width)
		for _, e := range entries {
			for _, f := range feeds[e.ID] {
				c := &t.tracks[f.track]
				if c.Bits == nil {
					c.Bits, c.Count = t.zeros(steps), t.zeros(steps)
				}
				c.Bits[step] += f.sign * e.Bits
				c.Count[step] += e.Count
			}
		}
	}
}

// zeros returns n values, which last until the next breakdown is written.
func (t *tracker) zeros(n int) []int64 {
	const pageValues = 1 << 15
	if t.page < len(t.pages) && t.used+n > len(t.pages[t.page]) {
		t.page, t.used = t.page+1, 0
	}
	if t.page == len(t.pages) {
		t.pages = append(t.pages, make([]int64, pageValues))
	}
	values := t.pages[t.page][t.used : t.used+n : t.used+n]
	t.used += n
	clear(values)
	return values
}

func (t *tracker) steps(width time.Duration) int { return int(max(t.End-t.opts.From, 0)/width) + 1 }

// write makes a breakdown for each direction of what has been read, within its room, and forgets that.
func (t *tracker) write(connection string, width time.Duration, room int) (list []Breakdown) {
	var sent []*candidate
	for i := range t.tracks {
		if t.tracks[i].Bits != nil {
			sent = append(sent, &t.tracks[i])
		}
	}
	// The time of all connections is the page's, so there the steps stay, and tracks give way.
	for t.weigh(sent) > room && connection != "" && t.steps(width) > 1 {
		width *= 2
		for _, c := range sent {
			c.Bits, c.Count = halve(c.Bits), halve(c.Count)
		}
	}
	slices.SortFunc(sent, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(b.bits, a.bits), cmp.Compare(len(a.Path), len(b.Path)),
			cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Index, b.Index), slices.Compare(a.Path, b.Path), cmp.Compare(a.dir, b.dir))
	})
	var both [len(directions)]Breakdown
	for _, c := range sent {
		b, track := &both[c.dir], c.trimmed()
		c.Bits, c.Count = nil, nil
		switch size := len(track.Bits) + len(track.Count) + trackKeyRoom; {
		case len(track.Bits) == 0:
		case size <= room || track.Kind == TrackTotal:
			track.Bits, track.Count = slices.Clone(track.Bits), slices.Clone(track.Count)
			for i, bits := range track.Bits {
				track.Bits[i] = max(bits, 0) // a name that came out of order may count before its category does
			}
			b.Tracks, room = append(b.Tracks, track), room-size
		default:
			b.Cut = true
		}
	}
	t.page, t.used = 0, 0
	for dir, b := range both {
		if len(b.Tracks) > 0 {
			b.Connection, b.Direction, b.StepBuckets = connection, directions[dir], min(int(width/t.Clock.Width()), maxFileBuckets)
			list = append(list, b)
		}
	}
	return list
}

// weigh sets each track's weight, and returns the room that the notable ones need.
func (t *tracker) weigh(sent []*candidate) (room int) {
	for _, c := range sent {
		total := t.tracks[c.dir].Bits
		c.bits, c.weight = 0, 0
		for step, bits := range c.Bits {
			if bits > 0 && total != nil {
				c.bits, c.weight = c.bits+bits, max(c.weight, float64(bits)/float64(max(total[step], bits)))
			}
		}
		if c.Kind == TrackTotal {
			c.weight = 2
		}
		if track := c.trimmed(); c.weight >= notableShare {
			room += len(track.Bits) + len(track.Count) + trackKeyRoom
		}
	}
	return room
}

// trimmed is the track without the empty steps at its ends.
func (c *candidate) trimmed() Track {
	first, end := 0, len(c.Bits)
	for first < end && c.Bits[first] <= 0 {
		first++
	}
	for first < end && c.Bits[end-1] <= 0 {
		end--
	}
	track := c.Track
	track.First, track.Bits, track.Count = first, c.Bits[first:end], nil
	if c.counted {
		track.Count = c.Count[first:end]
	}
	return track
}

// halve joins each two steps.
func halve(values []int64) []int64 {
	for i, v := range values {
		values[i] = 0
		values[i/2] += v
	}
	return values[:(len(values)+1)/2]
}
