package decode

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/engine"
	"repprof/internal/wire"
)

// Banner has handles 16 to 19, and fields 10 to 14.
const bannerSchema = `
structs:
  Stack: {members: [{name: Tag, type: GameplayTag}, {name: Count, type: uint8}]}
classes:
  Banner:
    parent: Actor
    properties:
      - {name: Team, type: GameplayTag}
      - {name: Marks, type: GameplayTagContainer}
      - {name: Stacks, type: array<Stack>}
      - {name: Height, type: int32}
    rpcs:
      - {name: ClientWave, to: client, params: [{name: How, type: GameplayTag}]}
`

// A tagger writes a Banner's blocks, with tags of one format.
type tagger struct {
	*session
	format wire.TagFormat
	random *rand.Rand
	below  int // bounds the indices
}

func newTagger(s *script, port uint16, class string, width, firstSegment int) *tagger {
	format := wire.TagFormat{Fast: true, Bits: width, FirstSegment: firstSegment, ContainerCountBits: 6}
	g := &tagger{s.join(port), format, rand.New(rand.NewPCG(uint64(port), uint64(width))), 1 << width}
	g.send(down, g.open(3, class)...)
	return g
}

func (g *tagger) tag() *bitio.Writer {
	return bits(func(w *bitio.Writer) {
		(&wire.Tag{Index: uint64(g.random.IntN(g.below))}).Write(w, &g.dialect, &g.format)
	})
}

func (g *tagger) team() *bitio.Writer { return g.properties(packed(16), g.tag(), packed(19), i32(5)) }
func (g *tagger) wave() *bitio.Writer { return g.field(14, 15, bit(1), g.tag()) }

func (g *tagger) marks() *bitio.Writer {
	return g.properties(packed(17), bit(0), uintN(2, 6), g.tag(), g.tag())
}

func (g *tagger) stacks() *bitio.Writer {
	return g.properties(packed(18), uintN(1, 16), packed(1), g.tag(), packed(2), uintN(3, 8), packed(0))
}

func (g *tagger) repeat(times int, block func(*tagger) *bitio.Writer) {
	for range times {
		g.send(down, unreliable(3, block(g)))
		g.send(up)
	}
}

func (s *sums) wantAllNamed(tagBits int) {
	s.t.Helper()
	if got := s.summary.Servers[0].TagBits; got != tagBits || s.categories[span.Unattributed] != 0 || len(s.eventsOf(span.Mismatch)) > 0 {
		s.t.Errorf("found tags of %d bits, want %d; %d bits are unattributed", got, tagBits, s.categories[span.Unattributed])
	}
}

func TestTheTrafficGivesTheWidthOfTags(t *testing.T) {
	blocks := map[string]func(*tagger) *bitio.Writer{
		"a property": (*tagger).team, "a container": (*tagger).marks, "an array": (*tagger).stacks, "a parameter": (*tagger).wave,
	}
	for name, block := range blocks {
		for _, c := range []struct {
			tags       string
			sent, want int
		}{
			{"{fast: true, bits: 9}", 9, 0},
			{"{fast: true, bits: 8}", 9, 9},
			{"{fast: true, bits: 16}", 3, 3},
			{"{fast: true, names: [A, B]}", 16, 16},
			{"{fast: true}", 11, 11},
			{"{}", 7, 7},
		} {
			t.Run(name+" "+c.tags, func(t *testing.T) {
				s := newScript(t)
				newTagger(s, 5000, "Banner", c.sent, 16).repeat(80, block)
				newTagger(s, 5001, "Banner", c.sent, 16).repeat(3, block)
				s.decode(withSchema(t, bannerSchema, `engine: "5.7"`, "tags: "+c.tags)).wantAllNamed(c.want)
			})
		}
	}
}

func TestTagsThatDoNotSayThatTheyAreFast(t *testing.T) {
	s := scriptOf(t, engine.UE5_4)
	newTagger(s, 5000, "Banner", 10, 16).repeat(20, (*tagger).team)
	s.decode(withSchema(t, bannerSchema, `engine: "5.4"`)).wantAllNamed(10)
}

func TestTagsInAChildThatTheSchemaLacks(t *testing.T) {
	s := newScript(t)
	newTagger(s, 5000, "BP_Banner_C", 9, 16).repeat(20, (*tagger).team)
	got := s.decode(withSchema(t, bannerSchema, `engine: "5.7"`, "tags: {fast: true, bits: 8}"))
	got.wantAllNamed(9)
	got.wantRows(map[string]int{"property BP_Banner_C.Team down": 20 * 18, "property BP_Banner_C.Height down": 20 * 40})
}

func TestTheFirstLongTagCorrectsTheWidth(t *testing.T) {
	s := newScript(t)
	g := newTagger(s, 5000, "Banner", 12, 6)
	g.below = 1 << 6 // all fit the first segment, and so every wider tag
	g.repeat(100, (*tagger).team)
	s.now, g.below = s.now+5*time.Second, 1<<12
	g.repeat(5, (*tagger).team)
	s.decode(withSchema(t, bannerSchema, `engine: "5.7"`, "tags: {fast: true, bits: 10, first_segment: 6}")).wantAllNamed(12)
}

func TestAnOutdatedCallDoesNotPassForAWiderTag(t *testing.T) {
	s := newScript(t)
	g := newTagger(s, 5000, "Banner", 9, 16)
	g.repeat(2, (*tagger).team)
	g.repeat(100, func(g *tagger) *bitio.Writer { return g.field(14, 15, bit(1), g.tag(), bit(1)) })
	got := s.decode(withSchema(t, bannerSchema, `engine: "5.7"`, "tags: {fast: true, bits: 9}"))
	if width, mismatches := got.summary.Servers[0].TagBits, len(got.eventsOf(span.Mismatch)); width != 0 || mismatches != 100 {
		t.Errorf("found tags of %d bits, and %d mismatches", width, mismatches)
	}
}

func TestLyraUnderAStaleSchema(t *testing.T) {
	path, set, want := recording(t, "lyra")
	for _, width := range []int{0, 8, 11} {
		stale := withSchema(t, fmt.Sprintf(`{engine: "5.4", tags: {bits: %d}}`, width))
		got := decodeFile(t, path, Options{Schema: set.Then(stale.Schema)})
		want.compare(t, got, span.Categories)
		if s := got.summary.Servers[0]; s.TagBits != 9 || s.Overruled.Engine != "5.4" || s.Dialect.NetVersion != 43 {
			t.Errorf("given %d bits, found %+v", width, s)
		}
	}
}
