package replay

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/testenv"
	"repprof/internal/wire"
)

var update = flag.Bool("update", false, "write the replays in testdata again")

// sums is a sink that adds up what it is told, and checks the contract of package span.
type sums struct {
	t          testing.TB
	bits       int
	categories [span.Categories]int
	rows       map[string][2]int // count and value bits
	spawns     []string
	warnings   []string
	last       span.Packet
}

func (s *sums) Packet(p *span.Packet) {
	if p.Time < s.last.Time {
		s.t.Errorf("packet %d: time falls", p.Frame)
	}
	s.last, s.bits = *p, s.bits+p.Bits
	for c, bits := range p.Overhead {
		s.categories[c] += int(bits)
	}
	for _, b := range p.Bunches {
		if b.Flags.Has(span.Open|span.Delivered) && b.Actor != nil {
			s.spawns = append(s.spawns, fmt.Sprint(b.Actor.Class.Name, p.Location(b.Actor), b.Actor.Controller))
		}
	}
	for _, sp := range p.Spans {
		if sp.Start < 0 || sp.Bits < int32(sp.Head) || int(sp.Start+sp.Bits) > 8*(len(p.Data)-bitio.Slack) {
			s.t.Errorf("packet %d: span %+v lies outside the data", p.Frame, sp)
		}
		name := sp.Row.Name
		for r := sp.Row.Parent; r != nil; r = r.Parent {
			name = r.Name + "/" + name
		}
		if name = sp.Row.Class.Name + "." + name; sp.Row.Inferred {
			name += "~"
		}
		switch sp.Kind {
		case span.Top:
			s.categories[sp.Row.Kind] += int(sp.Bits)
			name += " " + sp.Row.Kind.String()
		case span.Member:
		default:
			continue
		}
		s.rows[name] = [2]int{s.rows[name][0] + 1, s.rows[name][1] + int(sp.Bits) - int(sp.Head)}
	}
}

func (s *sums) String() string {
	var b strings.Builder
	for _, name := range slices.Sorted(maps.Keys(s.rows)) {
		fmt.Fprintln(&b, name, s.rows[name])
	}
	return b.String()
}

func section(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

func decodeOpened(t testing.TB, f *File) (s *sums, err error) {
	s = &sums{t: t, rows: map[string][2]int{}}
	if s.warnings, err = f.Decode(context.Background(), "test.replay", s); err != nil {
		return nil, err
	}
	total := 0
	for _, bits := range s.categories {
		total += bits
	}
	if total != s.bits {
		t.Errorf("the categories %v add up to %d, not %d", s.categories, total, s.bits)
	}
	return s, nil
}

func decode(t testing.TB, data []byte) (*sums, error) {
	f, err := Open(section(data))
	if err != nil {
		return nil, err
	}
	return decodeOpened(t, f)
}

func mustDecode(t testing.TB, c *recorder) *sums {
	t.Helper()
	s, err := decode(t, c.file())
	if err != nil {
		t.Fatal(err)
	}
	return s
}

const (
	hero  = "/Game/Hero.Hero_C"
	sword = "/Script/Arena.Sword"
)

// arena records a short game that has every part of the format.
func arena(c *recorder) *recorder {
	c.slot(hero, 30, 4, "RemoteRole", "ENetRole")
	c.slot(hero, 30, 16, "Health", "float")
	c.slot(hero, 30, 17, "X", "int32")
	c.slot(hero, 30, 18, "X", "int32")
	c.slot(hero, 30, 19, "Scores", "TArray")
	c.slot(hero, 30, 20, "Scores", "int32")
	c.slot(hero, 30, 21, "Count", "int32")
	c.slot("/Script/Arena.Spectator", 20, 4, "RemoteRole", "ENetRole")
	c.slot("/Game/Door.Door_C", 20, 4, "RemoteRole", "ENetRole")
	c.slot("/Game/Door.Door_C", 20, 15, "bOpen", "uint8")
	c.slot("NetworkGameplayTagNodeIndex", 900, 16, "Item.Sword", "")
	c.object(3, "/Game/Hero", "Default__Hero_C")
	c.object(5, "/Script/Arena", "Default__Spectator")
	c.object(7, "PersistentLevel", "Door_12")
	role := prop(4, fixed(1, 2))
	c.packet(
		c.bunch(wire.BunchHeader{Channel: 2, Open: true, Reliable: true}, c.spawn(4, 5), c.controllerExtra(), actorBlock(true, checked(role))),
		c.bunch(wire.BunchHeader{Channel: 300, Open: true, Reliable: true, HasMustBeMapped: true}, fixed(1, 16), packed(3), c.spawn(2, 3),
			actorBlock(true, checked(role, prop(16, fixed(100, 32)), prop(17, fixed(1, 32)), prop(18, fixed(2, 32))))),
		c.bunch(wire.BunchHeader{Channel: 4, Open: true, Reliable: true}, packed(7), actorBlock(true, checked(role, prop(15, fixed(1, 1))))),
		c.bunch(wire.BunchHeader{Channel: 1, Open: true, Name: wire.NameVoice}, zeros(5)),
	)
	c.endFrame()
	c.endFrame()

	c.newChunk()
	for handle, name := range []string{"Bag", "Buffs", "Cheer", "Hit", "Wave", "Secret"} {
		c.slot(c.table(hero), 6, uint64(handle), name, "")
	}
	c.slot("/Script/Arena.Fighter:Hit", 2, 1, "Damage", "int32")
	c.slot("/Script/Arena.Buff", 3, 2, "Strength", "float")
	c.slot(sword, 5, 0, "Sharpness", "float")
	c.object(9, "/Script/Arena", "Sword")
	scores := join(packed(3), packed(3), list(prop(20, fixed(7, 32))), packed(0))
	whole := join(actorBlock(true, checked(prop(16, fixed(90, 32)), prop(19, scores)),
		field(0, 6, c.fastArray([]uint64{8}, list(prop(21, fixed(5, 32))), list())),
		field(1, 6, c.fastArray(nil, checked(prop(2, fixed(3, 32))))),
		field(2, 6, join()), field(3, 6, checked(prop(1, fixed(10, 32)))), field(4, 6, checked()), field(5, 6, fixed(0x7f, 7)),
	), c.dynamicBlock(6, 9, checked(prop(0, fixed(1, 32)))))
	slice := func(from, bits int) *bitio.Writer {
		return build(func(w *bitio.Writer) { w.Copy(whole.Bytes(), from, bits) })
	}
	c.packet(c.bunch(wire.BunchHeader{Channel: 300, Partial: true, Initial: true}, slice(0, 64)))
	c.packet(c.bunch(wire.BunchHeader{Channel: 300, Partial: true}, slice(64, 128)))
	c.packet(c.bunch(wire.BunchHeader{Channel: 300, Partial: true, Final: true}, slice(192, whole.Len()-192)))
	c.endFrame()

	// The table grows, which widens its handles from here on.
	c.slot(c.table(hero), 40, 39, "Bow", "")
	c.packet(
		c.bunch(wire.BunchHeader{Channel: 300, Close: true, Reliable: true, CloseReason: 1}, actorBlock(false, field(39, 40, join())), c.deleteBlock(6)),
		c.bunch(wire.BunchHeader{Channel: 300, Open: true, Close: true, Reliable: true}, packed(2)),
	)
	c.endFrame()
	return c
}

func checkArena(t *testing.T, c *recorder, s *sums) {
	t.Helper()
	lead := 0
	if c.netVersion >= 11 {
		lead = 1
	}
	want := fmt.Sprintf(`Door_C.RemoteRole~ property [1 2]
Door_C.bOpen~ property [1 1]
Hero_C.Bag fast_array [1 %d]
Hero_C.Bag/Count [1 32]
Hero_C.Bow rpc [1 0]
Hero_C.Buffs fast_array [1 %d]
Hero_C.Buffs/Strength [1 32]
Hero_C.Cheer rpc [1 0]
Hero_C.Health property [2 64]
Hero_C.Hit rpc [1 57]
Hero_C.Hit/Damage [1 32]
Hero_C.RemoteRole property [1 2]
Hero_C.Scores property [1 80]
Hero_C.Scores/Scores [1 32]
Hero_C.Secret property [1 7]
Hero_C.Wave rpc [1 9]
Hero_C.X[17] property [1 32]
Hero_C.X[18] property [1 32]
Spectator.RemoteRole property [1 2]
Sword.Sharpness property [1 32]
`, lead+128+32+(32+48+8)+(32+8), lead+128+32+1+48+8)
	if got := s.String(); got != want || len(s.warnings) > 0 {
		t.Errorf("got warnings %q, and\n%swant\n%s", s.warnings, got, want)
	}
	if got, want := fmt.Sprint(s.spawns[:3]), "[Spectator[1 2 -3] true Hero_C[1 2 -3] false Door_C[0 0 0] false]"; got != want {
		t.Errorf("got spawns %s, want %s", got, want)
	}
	if s.categories[span.Control] != 40 || s.last.Time.Seconds() != 1.5 || s.last.Conn.Server.Dialect.NetVersion != c.netVersion {
		t.Errorf("got categories %v, an end at %v, and %+v", s.categories, s.last.Time, s.last.Conn.Server)
	}
}

func TestEveryVersionGate(t *testing.T) {
	try := func(name string, netVersion int, change func(c *recorder)) {
		t.Run(name, func(t *testing.T) {
			c := recorderOf(netVersion)
			change(c)
			checkArena(t, c, mustDecode(t, arena(c)))
		})
	}
	for v := 1; v <= 45; v++ {
		try(fmt.Sprint("net ", v), v, func(*recorder) {})
	}
	for v := range 9 {
		try(fmt.Sprint("file ", v), 14, func(c *recorder) { c.fileVersion = v })
	}
	for v := 7; v <= 20; v++ {
		try(fmt.Sprint("demo ", v), 11, func(c *recorder) { c.demoVersion = v })
	}
	for _, flags := range []uint64{0, 0x02, 0x08, 0xF5, 0xFF} {
		try(fmt.Sprintf("flags %#x", flags), 32, func(c *recorder) { c.flags = flags })
	}
	try("demo 9 with flags", 5, func(c *recorder) { c.demoVersion, c.flags = 9, 0x0A })
	try("demo 17 without package versions", 23, func(c *recorder) { c.demoVersion, c.noPackageVersions = 17, true })
	try("floats at 22", 22, func(c *recorder) { c.otherFloats = true })
	try("floats at 26", 26, func(c *recorder) { c.otherFloats = true })
	try("no custom-export bit", 36, func(c *recorder) { c.noCustomBit = true })
	try("float transforms in UE5", 34, func(c *recorder) { c.flags, c.otherTransform = 0, true })
	try("double transforms in UE4", 17, func(c *recorder) { c.flags, c.otherTransform = 0, true })
}

func TestWireWritesWhatTheRecorderDoes(t *testing.T) {
	h := wire.BunchHeader{Channel: 300, Name: wire.NameActor, Open: true, Close: true, CloseReason: 1, Reliable: true, Partial: true, Final: true}
	for v := 1; v <= wire.Latest().NetVersion; v++ {
		d := layoutsOf(v)[0].spawn
		d.NetVersion = v
		got, want := build(func(w bits) { h.Write(w, &d) }), recorderOf(v).bunch(h)
		if got.Len() != want.Len() || !bytes.Equal(got.Bytes(), want.Bytes()) {
			t.Errorf("net version %d: got %x, want %x", v, got.Bytes(), want.Bytes())
		}
		var read wire.Spawn
		spawn := wire.Spawn{Actor: 2, Archetype: 3, Location: wire.Vector{1, 2, -3}}
		w := build(func(w bits) { spawn.Write(w, &d) })
		r := bitio.NewReader(w.Bytes(), w.Len())
		if read.Read(r, &d); read != spawn || !r.Done() {
			t.Errorf("net version %d: got %+v", v, read)
		}
	}
}

// TestCommittedReplays keeps the replays that other packages' tests and the docs use.
func TestCommittedReplays(t *testing.T) {
	old := arena(recorderOf(2))
	frames := join(old.chunks...).Bytes()
	for name, want := range map[string][]byte{
		"arena.replay": arena(recorderOf(34)).file(), "Arena/Arena.header": old.demoHeader().Bytes(), "Arena/Arena.demo": frames,
	} {
		path := filepath.Join(testenv.Root(t), "testdata", "replays", name)
		if *update {
			os.MkdirAll(filepath.Dir(path), 0o777)
			os.WriteFile(path, want, 0o666)
		}
		if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is not what the recorder writes (%v); run this test with -update", name, err)
		}
	}
	f, err := OpenDirectory(section(old.demoHeader().Bytes()), section(frames))
	if err != nil {
		t.Fatal(err)
	}
	s, err := decodeOpened(t, f)
	if err != nil {
		t.Fatal(err)
	}
	checkArena(t, old, s)
}

// The checksum was worked out with Python's zlib.
func TestChecksum(t *testing.T) {
	if got := checksumOf("Scores", "TArray"); got != 0xbb95b472 {
		t.Errorf("got %#x", got)
	}
}
