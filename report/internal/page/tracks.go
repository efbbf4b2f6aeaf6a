package page

import (
	"encoding/binary"
	"slices"
	"strings"

	"repprof/decode/profile"
)

// The room, in bytes, for the tracks of all clients together, and for those of every single one.
const (
	allTrackBytes    = 1 << 20
	clientTrackBytes = 2 << 20
)

// The tracks that every lane has. Its nodes number the others.
const (
	totalTrack = iota + 1
	overheadTrack
)

// trackOverhead is the sum of the overhead's categories, which is all that an older profile has of them.
const trackOverhead profile.TrackKind = "overhead"

type trackKey struct {
	kind  profile.TrackKind
	index int
	path  string
}

func keyOf(kind profile.TrackKind, index int, path []string) trackKey {
	return trackKey{kind, index, strings.Join(path, "\x00")}
}

// trackIDs numbers the tracks that a lane's nodes use.
type trackIDs map[trackKey]int

func newTrackIDs() trackIDs {
	return trackIDs{{kind: profile.TrackTotal}: totalTrack, {kind: trackOverhead}: overheadTrack}
}

func (ids trackIDs) of(kind profile.TrackKind, index int, path ...string) int {
	key := keyOf(kind, index, path)
	if ids[key] == 0 {
		ids[key] = len(ids) + 1
	}
	return ids[key]
}

// tracks is a profile.Breakdown on the page's axis.
type tracks struct {
	Span int  `json:"span"` // the points in one step
	Cut  bool `json:"cut,omitempty"`
	// Packed has varints, for each track: its id, its first step, the number of its
	// steps, 1 if it has counts, then its bits and its counts.
	Packed []byte `json:"packed"`
}

// pack makes a breakdown fit its room: by longer steps, and in the end by fewer tracks.
func (a axis) pack(b *profile.Breakdown, ids trackIDs, room int) tracks {
	// The axis's points and the breakdown's steps must share their edges.
	t := tracks{Span: 1, Cut: b.Cut}
	for (t.Span*a.buckets)%b.StepBuckets != 0 {
		t.Span++
	}
	list := withOverhead(b.Tracks)
	for {
		t.Packed = []byte{}
		for _, track := range list {
			if id := ids[keyOf(track.Kind, track.Index, track.Path)]; id != 0 {
				t.Packed = a.appendTrack(t.Packed, id, track, b.StepBuckets, t.Span)
			}
		}
		const fewest = 2 // the total and the overhead
		switch {
		case len(t.Packed) <= room || len(list) <= fewest && a.steps(t.Span) == 1:
			return t
		case a.steps(t.Span) > 1 && (b.Connection != "" || len(list) <= fewest):
			t.Span *= 2
		default:
			list, t.Cut = list[:max(len(list)*3/4, fewest)], true
		}
	}
}

// withOverhead puts the sum of the overhead's categories first.
func withOverhead(list []profile.Track) []profile.Track {
	sum := profile.Track{Kind: trackOverhead}
	for _, t := range list {
		if t.Kind == profile.TrackTotal && len(t.Path) > 0 {
			addSeries(&sum, profile.Series{First: t.First, Values: t.Bits})
		}
	}
	if len(sum.Bits) == 0 {
		return list
	}
	return append([]profile.Track{sum}, list...)
}

// addSeries adds to a track that starts at step 0.
func addSeries(sum *profile.Track, s profile.Series) {
	for i, bits := range s.Values {
		for len(sum.Bits) <= s.First+i {
			sum.Bits = append(sum.Bits, 0)
		}
		sum.Bits[s.First+i] += bits
	}
}

func (a axis) appendTrack(out []byte, id int, t profile.Track, width, span int) []byte {
	bits := a.fold(t.First, t.Bits, width, span, plus)
	first := slices.IndexFunc(bits, func(n int64) bool { return n != 0 })
	if first < 0 {
		return out
	}
	end := len(bits)
	for bits[end-1] == 0 {
		end--
	}
	numbers := append([]int64{int64(id), int64(first), int64(end - first), min(int64(len(t.Count)), 1)}, bits[first:end]...)
	if len(t.Count) > 0 {
		numbers = append(numbers, a.fold(t.First, t.Count, width, span, plus)[first:end]...)
	}
	for _, n := range numbers {
		out = binary.AppendUvarint(out, uint64(n))
	}
	return out
}

// breakdown finds that of a connection, or with nil of all. For a profile that has
// none it makes one from the little that every profile keeps.
func (b *builder) breakdown(c *profile.Connection, d profile.Direction) *profile.Breakdown {
	id := ""
	if c != nil {
		id = c.ID
	}
	switch have := b.BreakdownOf(id, d); {
	case have != nil:
		return have
	case c != nil:
		return b.breakdownOfRows(c, d)
	}
	return b.breakdownOfSeries(d)
}

func (b *builder) breakdownOfSeries(d profile.Direction) *profile.Breakdown {
	lane := b.Timeline.Lane(d)
	total := profile.Track{Kind: profile.TrackTotal}
	addSeries(&total, lane.Overhead)
	addSeries(&total, lane.Rest)
	list := []profile.Track{{}, {Kind: trackOverhead, First: lane.Overhead.First, Bits: lane.Overhead.Values}}
	for i := range b.Costs {
		if c := &b.Costs[i]; c.Direction == d && len(c.Series.Values) > 0 {
			list = append(list, profile.Track{Kind: profile.TrackRow, Index: i, First: c.Series.First, Bits: c.Series.Values})
			addSeries(&total, c.Series)
		}
	}
	list[0] = total
	return &profile.Breakdown{Direction: d, StepBuckets: 1, Cut: true, Tracks: list}
}

func (b *builder) breakdownOfRows(c *profile.Connection, d profile.Direction) *profile.Breakdown {
	flow := c.Flow(d)
	list := []profile.Track{{Kind: profile.TrackTotal, Bits: []int64{flow.Bits}}}
	for _, row := range flow.Rows {
		list = append(list, profile.Track{Kind: profile.TrackRow, Index: row.Cost, Bits: []int64{row.Bits}, Count: []int64{row.Count}})
	}
	whole := b.time.buckets * b.time.steps(1)
	return &profile.Breakdown{Connection: c.ID, Direction: d, StepBuckets: whole, Cut: flow.Bits > 0, Tracks: list}
}
