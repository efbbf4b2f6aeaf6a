package probe

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"repprof/internal/bitio"
	"repprof/internal/engine"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

const serverEnd = 1

// A flow writes the samples of one connection, in which no packet is lost.
type flow struct {
	dialect wire.Dialect
	samples []Sample
	seq     [2]int
}

func newFlow(v engine.Version) *flow {
	return &flow{dialect: wire.Stock(v.Release().NetVersion), seq: [2]int{700, 9000}}
}

func (f *flow) send(end int, h wire.BunchHeader, payload *bitio.Writer) {
	var w bitio.Writer
	var frame wire.Frame
	frame.Write(&w, &f.dialect)
	header := wire.PacketHeader{Seq: f.seq[end], Ack: f.seq[1-end] - 1, HistoryWords: 1, History: [8]uint32{1<<32 - 1}, HasInfo: true}
	header.Write(&w, &f.dialect, end == serverEnd)
	h.Name, h.Bits = wire.NameActor, int32(payload.Len())
	h.Write(&w, &f.dialect)
	w.Append(payload)
	frame.Finish(&w, &f.dialect)
	f.samples, f.seq[end] = append(f.samples, Sample{Data: append(w.Bytes(), make([]byte, bitio.Slack)...), End: end}), f.seq[end]+1
}

// play spawns an actor of a class, and sends an int32 with that handle. The client calls on the same channel.
func (f *flow) play(class string, handle uint64) *flow {
	var exports, spawn, values, block, call bitio.Writer
	wire.WriteExports(&exports, []*wire.Export{{GUID: 7, HasPath: true, Name: "Default__" + class}})
	f.send(serverEnd, wire.BunchHeader{Channel: 3, Open: true, Reliable: true, Seq: 1, HasExports: true, Partial: true, Initial: true}, &exports)
	(&wire.Spawn{Actor: 6, Archetype: 7}).Write(&spawn, &f.dialect)
	f.send(serverEnd, wire.BunchHeader{Channel: 3, Reliable: true, Seq: 2, Partial: true, Final: true}, &spawn)
	values.Bool(false)
	values.Packed(handle)
	values.Uint(0x12345679, 32)
	values.Packed(0)
	(&wire.BlockHeader{IsActor: true, HasProperties: true, Bits: values.Len()}).Write(&block, &f.dialect, true)
	block.Append(&values)
	(&wire.BlockHeader{IsActor: true}).Write(&call, &f.dialect, false)
	for range 10 {
		f.send(serverEnd, wire.BunchHeader{Channel: 3}, &block)
		f.send(1-serverEnd, wire.BunchHeader{Channel: 3}, &call)
	}
	return f
}

func TestFindFraming(t *testing.T) {
	for _, v := range []engine.Version{engine.UE4_27, engine.UE5_4, engine.UE5_7, engine.UE5_8} {
		f := newFlow(v).play("Actor", 1)
		// Neither the wrong guess at the server, nor a schema of another release, may stand.
		for _, given := range []schema.Wire{{}, {NetVersion: new(32)}, {NetVersion: new(44)}} {
			got := FindFraming(f.samples, &given, nil, -1, 1-serverEnd)
			sent, found := f.dialect.NetVersion, got.Dialect.NetVersion
			sameFlags := sent >= wire.VersionCustomExports == (found >= wire.VersionCustomExports)
			if got.Parsed != len(f.samples) || got.Server != serverEnd || got.Dialect.AfterHistoryBits != 0 || hasAnchor(found) != hasAnchor(sent) || !sameFlags {
				t.Errorf("%s: found %+v", v, got)
			}
		}
	}
}

func TestAGamesOwnBytesAreNoAnchor(t *testing.T) {
	f := newFlow(engine.UE5_7)
	f.dialect.AfterHistoryBits = wire.AnchorBits
	got := FindFraming(f.play("Actor", 1).samples, new(schema.Wire), nil, serverEnd, serverEnd)
	if got.Dialect != f.dialect {
		t.Errorf("found %+v, want %+v", got.Dialect, f.dialect)
	}
}

func TestNoiseHasNoFramingAndNoGreeting(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var samples []Sample
	for i := range 40 {
		data := make([]byte, minHandshakeBytes+random.IntN(60)+bitio.Slack)
		for k := range len(data) - bitio.Slack {
			data[k] = byte(random.Uint32())
		}
		samples = append(samples, Sample{Data: data, End: i % 2})
		if g, found := FindGreeting(data, new(schema.Wire)); found {
			t.Errorf("% x is taken for %+v", data, g)
		}
	}
	if got := FindFraming(samples, new(schema.Wire), nil, -1, 0); got.Readable() {
		t.Errorf("found %+v", got)
	}
}

// ownHandle returns that of the first property that a child of parent adds.
func ownHandle(t *testing.T, v engine.Version, parent string) uint64 {
	in, err := (*schema.Set)(nil).CompileAs(schema.Release{Engine: v.String(), NetVersion: v.Release().NetVersion})
	if err != nil {
		t.Fatal(err)
	}
	return uint64(len(in.Class(parent).Handles)) + 1
}

func TestFindRelease(t *testing.T) {
	for _, c := range []struct {
		sent                    engine.Version
		parent, given           string
		best, oldest, overruled string
	}{
		// An Actor is the same in all that frame packets alike.
		{engine.UE5_6, "Actor", "", "5.7", "5.5", ""},
		{engine.UE5_6, "Actor", `engine: "5.5"`, "5.5", "5.5", ""},
		{engine.UE5_8, "Character", "", "5.8", "5.8", ""},
		{engine.UE5_8, "Character", `engine: "5.7"`, "5.8", "5.8", "5.7"},
		// These two share a net version.
		{engine.UE5_2, "Character", "wire: {net_version: 32}", "5.2", "5.2", ""},
		{engine.UE5_3, "Character", "wire: {net_version: 32}", "5.3", "5.3", ""},
	} {
		set, err := schema.Parse("game.yaml", fmt.Appendf(nil, "%s\nclasses: {Own: {parent: %s, properties: [{name: N, type: int32}]}}", c.given, c.parent))
		if err != nil {
			t.Fatal(err)
		}
		f, given := newFlow(c.sent).play("Own", ownHandle(t, c.sent, c.parent)), set.Wire()
		framing := FindFraming(f.samples, &given, nil, serverEnd, serverEnd)
		got, err := FindRelease(f.samples, &framing, nil, &given, set.CompileAs)
		if err != nil || got.Best.Engine != c.best || got.Oldest.Engine != c.oldest || got.Overruled.Engine != c.overruled {
			t.Errorf("%+v: found %+v, %v", c, got, err)
		}
	}
}

func TestAHandshakeNarrowsTheReleases(t *testing.T) {
	framing := &Framing{Dialect: wire.Latest()}
	for version, want := range map[uint8][2]bool{0: {true, false}, wire.HandshakeLatest: {false, true}} {
		list := candidates(framing, &Greeting{Version: version})
		has := func(v engine.Version) bool {
			return slices.ContainsFunc(list, func(c *candidate) bool { return c.Release == v.Release() })
		}
		if got := [2]bool{has(engine.UE4_27), has(engine.UE5_4)}; got != want || has(engine.UE5_8) {
			t.Errorf("a handshake of version %d allows 4.27 and 5.4: %v, and 5.8: %v", version, got, has(engine.UE5_8))
		}
	}
}
