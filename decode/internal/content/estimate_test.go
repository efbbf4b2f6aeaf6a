package content

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"repprof/decode/internal/catalog"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/bittest"
	"repprof/replication/schema"
)

var drawnGames = flag.Int("games", 12, "how many schemas the property tests draw")

// readAll decodes blocks of one class as a shard would, with a window for every 50.
func readAll(in *schema.Schema, class string, blocks []*bitio.Writer) (packets []*span.Packet, of *span.Class) {
	var (
		names   catalog.Catalog
		learner Learner
		conn    Conn
	)
	d, of := New(&names, &learner), names.Class(in, class, true)
	packet := func(i int) *span.Packet {
		b := span.Block{Object: &span.Object{Class: of}, Class: of, Bits: int32(blocks[i].Len()), HasProperties: true}
		return &span.Packet{Frame: int64(i), Time: time.Duration(i) * time.Second / 50, Data: blocks[i].Padded(), Blocks: []span.Block{b}}
	}
	for from := 0; from < len(blocks); from += 50 {
		to := min(from+50, len(blocks))
		for i := from; i < to; i++ {
			if p := packet(i); d.Read(&conn, p) && len(packets) == i {
				packets = append(packets, p)
			}
		}
		learner.Collect(&conn)
		learner.Learn(time.Duration(to)*time.Second/50, 0, to == len(blocks))
		d.Refresh()
		for len(packets) < to {
			p := packet(len(packets))
			if !d.Reread(&conn, p) {
				break
			}
			packets = append(packets, p)
		}
	}
	return packets, of
}

func tops(p *span.Packet) []span.Span {
	return slices.DeleteFunc(slices.Clone(p.Spans), func(s span.Span) bool { return s.Kind != span.Top })
}

// A shares counts bits: all that rows should have, and those under the right and a wrong name.
type shares struct{ all, right, wrong int }

func (s shares) String() string {
	return fmt.Sprintf("%.2f%% right and %.2f%% wrong", 100*float64(s.right)/float64(s.all), 100*float64(s.wrong)/float64(s.all))
}

// add compares a reading of one block with the true one, bit by bit.
func (s *shares) add(t *testing.T, got, want *span.Packet) {
	t.Helper()
	counted, truth := got.Overhead[span.BlockHeader], tops(want)
	for _, w := range truth {
		s.all += int(w.Bits)
	}
	for _, g := range tops(got) {
		counted += g.Bits
		if g.Row.Kind == span.Unattributed {
			continue
		}
		right := 0
		for _, w := range truth {
			if w.Row.Name == g.Row.Name {
				right += int(max(min(w.Start+w.Bits, g.Start+g.Bits)-max(w.Start, g.Start), 0))
			}
		}
		s.right, s.wrong = s.right+right, s.wrong+int(g.Bits)-right
		if right != int(g.Bits) && !g.Row.Estimated {
			t.Errorf("%s is wrong, and not marked as estimated", g.Row.Name)
		}
	}
	if counted != got.Blocks[0].Bits {
		t.Errorf("the spans of a block of %d bits add up to %d", got.Blocks[0].Bits, counted)
	}
}

func TestMembersMadeOpaqueAtRandom(t *testing.T) {
	var total shares
	for seed := range uint64(*drawnGames) {
		g := drawGame(seed, 3, []float64{0.1, 0.25, 0.4}[seed%3])
		full, blind := compileGame(t, g.full), compileGame(t, g.blind)
		var game shares
		for i, count := range []int{8, 40, 300} {
			class := fmt.Sprint("C", i)
			blocks := make([]*bitio.Writer, count)
			for j := range blocks {
				blocks[j] = g.block(full, full.Class(class), j%40 == 0)
			}
			want, _ := readAll(full, class, blocks)
			got, _ := readAll(blind, class, blocks)
			for j := range blocks {
				game.add(t, got[j], want[j])
			}
		}
		t.Logf("seed %d: %v", seed, game)
		total = shares{total.all + game.all, total.right + game.right, total.wrong + game.wrong}
	}
	t.Log(total)
	if total.wrong*100 >= total.all || total.right*100 < 75*total.all {
		t.Errorf("got %v, want 75%% or more and under 1%%", total)
	}
}

const lampGame = `
structs: {Glow: {members: [{name: Core, type: opaque}, {name: Level, type: uint8}]}}
classes:
  Lamp:
    properties: [{name: Fuel, type: uint8}, {name: Wick, type: opaque}, {name: Heat, type: uint16}, {name: Label, type: opaque}, {name: Glow, type: Glow}]
    rpcs: [{name: Flare, to: client, params: [{name: Size, type: uint8}]}]
  Draft: {properties: [{name: Unknown, type: opaque, count: 3}]}`

func laidOut(format string, args ...any) *bitio.Writer {
	var w bitio.Writer
	data, bits := bittest.Layout(fmt.Sprintf(format, args...))
	w.Copy(data, 0, bits)
	return &w
}

func TestAValueThatIsAlwaysOneWidthOrTypeIsLearnt(t *testing.T) {
	var blocks []*bitio.Writer
	for i := range 600 {
		label := fmt.Sprint("L", i*i)
		blocks = append(blocks, laidOut("0 p:1 8:1 p:2 13:%d p:3 16:%d p:4 32:%d '%s| p:0", 7919*i%8192, i, len(label)+1, label),
			laidOut("0 p:2 13:%d p:5 21:%d p:6 8:%d p:0 3:5 p:9 1 8:3", 31*i%8192, 104729*i%(1<<21), i%256))
	}
	packets, class := readAll(compileGame(t, lampGame), "Lamp", blocks)
	for i, want := range map[int]string{
		0: "Fuel:16 Wick:21 Heat:24 Label:64", 1198: "Fuel:16 Wick:21 Heat:24 Label:104",
		1: "Wick:21 Glow.Core:29 Glow.Level:16 Flare:20", 1199: "Wick:21 Glow.Core:29 Glow.Level:16 Flare:20",
	} {
		if got := outline(packets[i].Spans, 0); got != want {
			t.Errorf("block %d: got %s, want %s", i, got, want)
		}
		for _, s := range packets[i].Spans {
			if s.Kind == span.Struct && s.Bits != 45 || s.Kind != span.Struct && s.Row.Estimated == (s.Row.Name == "Fuel") {
				t.Errorf("block %d: %s has %d bits, and Estimated is %t", i, s.Row.Name, s.Bits, s.Row.Estimated)
			}
		}
	}
	var learnt []string
	for _, l := range class.Learnt {
		learnt = append(learnt, fmt.Sprint(l.Handle, l.Types, l.Samples > 150))
	}
	if got, want := fmt.Sprint(learnt), "[2 [bits(13)] true 4 [string] true 5 [bits(21)] true]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWhatIsNotClearStaysUnattributed(t *testing.T) {
	in := compileGame(t, lampGame)
	for name, c := range map[string]struct{ class, block, want string }{
		"two places for a handle": {"Lamp", "0 p:1 8:1 p:2 16:-1 p:4 16:-1 p:4 16:-1 p:0", "Fuel:16 opaque value:80"},
		"no end":                  {"Lamp", "0 p:1 8:1 p:2 32:-1", "Fuel:16 opaque value:40"},
		"no names":                {"Draft", "0 p:3 16:-1 p:0", "opaque value:33"},
	} {
		// A block that comes again is no more proof than it was.
		packets, _ := readAll(in, c.class, slices.Repeat([]*bitio.Writer{laidOut("%s", c.block)}, 200))
		if got := outline(packets[199].Spans, 0); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func FuzzEstimate(f *testing.F) {
	g := drawGame(1, 1, 0.4)
	full, blind := compileGame(f, g.full), compileGame(f, g.blind)
	for i := range 4 {
		a, b := g.block(full, full.Class("C0"), i == 0), g.block(full, full.Class("C0"), false)
		f.Add(a.Bytes(), b.Bytes(), uint8(-a.Len()), uint8(-b.Len()))
	}
	f.Fuzz(func(t *testing.T, a, b []byte, spareA, spareB uint8) {
		var first, second bitio.Writer
		first.Copy(a, 0, max(8*len(a)-int(spareA%8), 0))
		second.Copy(b, 0, max(8*len(b)-int(spareB%8), 0))
		packets, _ := readAll(blind, "C0", []*bitio.Writer{&first, &second})
		for _, p := range packets {
			new(shares).add(t, p, p)
		}
	})
}

func TestAnUnknownClassListsEveryClassThatFits(t *testing.T) {
	in := compileGame(t, `
classes:
  Kettle: {parent: Actor, properties: [{name: Heat, type: bits(11)}]}
  Oven: {parent: Actor, properties: [{name: Power, type: bits(11)}]}
  Stove: {parent: Actor, properties: [{name: Rings, type: bits(5)}]}`)
	block := laidOut("0 p:%d 11:2047 p:0", len(in.Class("Actor").Handles)+1)
	_, class := readAll(in, "BP_Cooker_C", slices.Repeat([]*bitio.Writer{block}, 10))
	if !slices.Equal(class.Alternatives, []string{"Kettle", "Oven"}) || class.Parent != "Actor" {
		t.Errorf("got %v, under %s", class.Alternatives, class.Parent)
	}
}
