package replay

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"testing"

	"repprof/decode/span"
	"repprof/internal/wire"
)

func TestRefusals(t *testing.T) {
	with := func(change func(c *recorder)) []byte {
		c := arena(recorderOf(32))
		change(c)
		return c.file()
	}
	whole := with(func(*recorder) {})
	for want, data := range map[string][]byte{
		"is compressed":            with(func(c *recorder) { c.compressed = true }),
		"is encrypted;":            with(func(c *recorder) { c.encrypted = true }),
		"encrypted and compressed": with(func(c *recorder) { c.encrypted, c.compressed = true, true }),
		"demo version 6":           with(func(c *recorder) { c.demoVersion = 6 }),
		"holds no packets":         with(func(c *recorder) { c.chunks = nil }),
		"Valorant":                 append(binary.LittleEndian.AppendUint32(nil, 0x43F4EFDD), whole[4:]...),
		"name its folder":          recorderOf(2).demoHeader().Bytes(),
		"file header":              whole[:30],
		"no demo header":           whole[:bytes.Index(whole, []byte("ranked"))],
	} {
		if _, err := decode(t, data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// A cut is an error or a warning, unless it falls between two chunks.
func TestCutAtEveryLength(t *testing.T) {
	data := arena(recorderOf(32)).file()
	silent := 0
	for n := range len(data) {
		if s, err := decode(t, data[:n]); err == nil && len(s.warnings) == 0 {
			silent++
		}
	}
	if silent != 5 {
		t.Errorf("%d cuts went unnoticed, but only 5 boundaries follow the first packets", silent)
	}
}

func TestDamageCostsOnlyItsPart(t *testing.T) {
	hit := actorBlock(true, checked(prop(16, fixed(1, 32))))
	on := wire.BunchHeader{Channel: 2}
	for want, damage := range map[string]func(c *recorder){
		span.ReasonBadPacket + " unattributed [1 16]": func(c *recorder) { c.packets = append(c.packets, []byte{0xff, 0}) },
		span.ReasonBadBunch + " unattributed [1 10]":  func(c *recorder) { c.packet(c.bunch(on, fixed(0b11, 2), packed(100))) },
		span.ReasonBadBunch + " unattributed [1 9]":   func(c *recorder) { c.packet(c.bunch(on, actorBlock(true, flagBit(false), packed(3)))) },
		span.ReasonPropertySums:                       func(c *recorder) { c.packet(c.bunch(on, actorBlock(true, flagBit(true), list()))) },
		span.ReasonUnfinished + " unattributed [2 24]": func(c *recorder) {
			c.packet(c.bunch(wire.BunchHeader{Channel: 2, Partial: true, Final: true}, zeros(1)))
			c.packet(c.bunch(wire.BunchHeader{Channel: 2, Partial: true, Initial: true}, zeros(2)))
		},
		"is cut short or damaged, so 9 bytes": func(c *recorder) { c.chunks[1].WriteBytes(bytes.Repeat([]byte{0xff}, 9)); c.newChunk() },
	} {
		c := arena(recorderOf(32))
		damage(c)
		c.packet(c.bunch(wire.BunchHeader{Channel: 8, Open: true}, c.spawn(10, 3), hit))
		c.endFrame()
		s := mustDecode(t, c)
		if got := fmt.Sprint(s, s.warnings); !strings.Contains(got, want) || !strings.Contains(got, "Health property [3 96]") || len(s.warnings) != 1 {
			t.Errorf("want %q, and the rest read, in\n%s", want, got)
		}
	}
}

func TestCustomExportsAreNoActorData(t *testing.T) {
	c := arena(recorderOf(43))
	before := mustDecode(t, c).categories[span.Export]
	c.packet(
		c.bunch(wire.BunchHeader{Channel: 8, Open: true, Partial: true, Initial: true, CustomDone: true}, fixed(0x1fff, 13)),
		c.bunch(wire.BunchHeader{Channel: 8, Partial: true, Final: true}, c.spawn(10, 3), actorBlock(true, checked(prop(16, fixed(1, 32))))))
	c.endFrame()
	if s := mustDecode(t, c); s.categories[span.Export] != before+13 || s.rows["Hero_C.Health property"][0] != 3 {
		t.Errorf("got %v\n%s", s.categories, s)
	}
}

func TestFramesLargerThanTheBuffer(t *testing.T) {
	c := arena(recorderOf(32))
	for _, packets := range []int{1, 300, 2, 40} {
		for range packets {
			c.packet(c.bunch(wire.BunchHeader{Channel: 4}, actorBlock(true, checked(prop(15, zeros(2000))))))
		}
		c.endFrame()
	}
	if s := mustDecode(t, c); s.rows["Door_C.bOpen~ property"][0] != 344 || len(s.warnings) > 0 {
		t.Errorf("got %q\n%s", s.warnings, s)
	}
}

// emptyChunks is a file header, then zeros: one empty chunk after another.
type emptyChunks []byte

func (e emptyChunks) ReadAt(p []byte, at int64) (int, error) {
	clear(p)
	copy(p, e[min(at, int64(len(e))):])
	return len(p), nil
}

func TestLimits(t *testing.T) {
	if _, err := Open(io.NewSectionReader(emptyChunks(recorderOf(32).file()), 0, 1<<40)); err == nil || !strings.Contains(err.Error(), "limit of 1048576 chunks") {
		t.Errorf("got %v", err)
	}
	f, _ := Open(section(arena(recorderOf(32)).file()))
	s := &survey{knowledge: newKnowledge()}
	s.room.take(maxTableBytes - 1000)
	if err := newWalker(f, layoutsOf(32)[0], s.knowledge, s).run(t.Context()); err == nil || !strings.Contains(err.Error(), "limit of 256 MiB") {
		t.Errorf("got %v", err)
	}
}

// FuzzReplay holds that every bit is told once, and that every span lies in its packet.
func FuzzReplay(f *testing.F) {
	for _, netVersion := range []int{2, 9, 14, 26, 43} {
		f.Add(arena(recorderOf(netVersion)).file())
	}
	f.Fuzz(func(t *testing.T, data []byte) { decode(t, data) })
}

type discard struct{}

func (discard) Packet(*span.Packet) {}

func BenchmarkReplay(b *testing.B) {
	c := arena(recorderOf(32))
	c.packet(c.bunch(wire.BunchHeader{Channel: 8, Open: true}, c.spawn(10, 3)))
	move := c.bunch(wire.BunchHeader{Channel: 8}, actorBlock(true, checked(prop(16, fixed(1, 32)), prop(17, zeros(14)))))
	for range 20000 {
		c.packet(move, move, move, move, move, move, move, move)
		c.endFrame()
	}
	data := c.file()
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		f, err := Open(section(data))
		if err == nil {
			_, err = f.Decode(b.Context(), "", discard{})
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
