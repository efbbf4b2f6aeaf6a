package decode

import (
	"testing"
	"time"

	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

const lightsSchema = `
classes:
  Lamp: {parent: Actor, properties: [{name: Watts, type: uint16}]}
  DeskLamp: {parent: Lamp, properties: [{name: Angle, type: uint8}]}
  FloorLamp: {parent: Lamp, properties: [{name: Height, type: double}]}
  Lantern: {parent: Actor, properties: [{name: Fuel, type: bits(11)}, {name: Glass, type: bool}]}
  Torch: {parent: Actor, properties: [{name: Fuel, type: bits(11)}, {name: Smoke, type: bool}]}`

// running is a connection whose handshake, login and openings came before the capture.
func running(s *script, port uint16) *session {
	before := len(s.datagrams)
	c := s.join(port)
	s.datagrams = s.datagrams[:before]
	return c
}

func (c *session) repeat(times int, bunches ...bunch) {
	for range times {
		c.send(down, bunches...)
		c.send(up)
	}
}

func (c *session) subObject(guid uint64, parts ...any) *bitio.Writer {
	return c.block(down, wire.BlockHeader{Object: guid, Stable: true, HasProperties: true}, bit(0), bits(parts...), packed(0))
}

func TestAChannelThatWasAlreadyOpenIsNamedByWhatItsClassesAgreeOn(t *testing.T) {
	watts, fuel := bits(packed(16), uintN(60, 16)), bits(packed(16), uintN(1500, 11))
	for name, test := range map[string]struct {
		properties []any
		rows       map[string]int
	}{
		"one class":         {[]any{watts, packed(17), uintN(3, 8)}, map[string]int{"property DeskLamp.Watts down": 240, "property DeskLamp.Angle down": 160}},
		"their parent":      {[]any{watts}, map[string]int{"property Lamp.Watts down": 240}},
		"a name they share": {[]any{fuel}, map[string]int{"property channel 3.Fuel down": 190}},
		"and one they don't": {
			[]any{fuel, packed(17), bit(1)}, map[string]int{"property channel 3.Fuel down": 190, "unattributed channel 3.unknown property down": 170},
		},
		"no class": {[]any{packed(16), uintN(1<<21-1, 21)}, map[string]int{"unattributed channel 3.channel opened before the capture down": 380}},
	} {
		t.Run(name, func(t *testing.T) {
			c := running(newScript(t), 5000)
			c.repeat(10, unreliable(3, c.properties(test.properties...)))
			got := c.decode(withSchema(t, lightsSchema))
			got.wantRows(test.rows)
			for row := range test.rows {
				if got.inferred[row] != (row[0] == 'p') {
					t.Errorf("%s: inferred is %t", row, got.inferred[row])
				}
			}
		})
	}
}

func TestAChannelIsJudgedAgain(t *testing.T) {
	c := running(newScript(t), 5000)
	c.repeat(20, unreliable(3, c.properties(packed(16), uintN(60, 16))))
	c.now += 4 * time.Second
	c.repeat(1)
	c.now += 2 * time.Second
	c.repeat(20, unreliable(3, c.properties(packed(17), uintN(9, 8))))
	c.now += 2 * time.Second
	// The capture has neither the close nor the opening.
	c.repeat(20, unreliable(3, c.gold()))
	got := c.decode(withSchema(t, lightsSchema))
	if lamp, desk, chest := got.row("property Lamp.Watts down"), got.row("property DeskLamp.Angle down"), got.row(goldRow); lamp.Count != 20 || desk.Count != 20 || chest.Count < 17 {
		t.Errorf("got %v", got.rows)
	}
}

func TestAnRPCTellsClassesApart(t *testing.T) {
	const rivals = `
classes:
  Bell: {parent: Actor, rpcs: [{name: Ring, to: multicast, params: [{name: Volume, type: uint16}]}]}
  Horn: {parent: Actor, rpcs: [{name: Blow, to: multicast, params: [{name: Tune, type: int32}]}]}
  Pump: {parent: Actor, rpcs: [{name: Press, to: server, params: [{name: Force, type: int32}]}]}`
	c := running(newScript(t), 5000)
	c.repeat(10, unreliable(3, c.field(10, 11, bit(1), i32(5))))
	c.decode(withSchema(t, rivals)).wantRows(map[string]int{"rpc Horn.Blow down": 10 * (4 + 8 + 33)})
}

func TestAnRPCThatIsNotCheckedNamesNoClassOfTheEngine(t *testing.T) {
	c := running(newScript(t), 5000)
	c.repeat(10, unreliable(3, c.field(10, 11, bit(1), i32(5))))
	c.decode(withSchema(t)).wantRows(map[string]int{"unattributed channel 3.channel opened before the capture down": 10 * (4 + 8 + 33)})
}

func TestConnectionsPoolWhatTheySeeOfOneActor(t *testing.T) {
	s := newScript(t)
	a, b := running(s, 5000), running(s, 5001)
	for range 10 {
		a.repeat(1, unreliable(3, a.properties(packed(16), uintN(60, 16)), a.subObject(40, packed(1), uintN(7, 8))))
		b.repeat(1, unreliable(9, b.properties(packed(17), uintN(9, 8)), b.subObject(40, packed(1), uintN(7, 8))))
	}
	s.decode(withSchema(t, lightsSchema)).wantRows(map[string]int{
		"property DeskLamp.Watts down": 240, "property DeskLamp.Angle down": 160, "property Gem.Carats down": 320,
	})
}

func TestAClientThatJoinsLaterProvesAClass(t *testing.T) {
	s := newScript(t)
	a := running(s, 5000)
	a.repeat(10, unreliable(3, a.properties(packed(16), uintN(1500, 11)), a.subObject(40, packed(1), uintN(7, 8))))
	b := s.join(5001)
	b.send(down, b.open(7, "Torch")...)
	names := unreliable(7, func(w *bitio.Writer) {
		wire.WriteExports(w, []*wire.Export{{GUID: 40, HasPath: true, Name: "Gem", Outer: &wire.Export{GUID: 14}}})
	}, b.subObject(40, packed(1), uintN(7, 8)))
	names.HasExports = true
	b.send(down, names)
	got := s.decode(withSchema(t, lightsSchema))
	if got.wantRows(map[string]int{"property Torch.Fuel down": 190, "property Gem.Carats down": 176}); got.inferred["property Torch.Fuel down"] {
		t.Error("Torch is only inferred")
	}
}

// presence counts the objects of each class, as a sink is told of them.
type presence map[*span.Class]int

func (all presence) Packet(p *span.Packet) {
	for _, o := range p.Created {
		all[o.Class]++
	}
	for _, r := range p.Renamed {
		all[r.From], all[r.To] = all[r.From]-1, all[r.To]+1
	}
	for _, o := range p.Destroyed {
		all[o.Class]--
	}
}

func TestAnObjectThatIsRenamedIsCountedOnce(t *testing.T) {
	c, counts := running(newScript(t), 5000), presence{}
	c.repeat(10, unreliable(3, c.properties(packed(16), uintN(60, 16))))
	c.now += 4 * time.Second
	c.repeat(1)
	c.now += 2 * time.Second
	c.repeat(10, unreliable(3, c.properties(packed(17), uintN(9, 8))))
	d, _ := New(withSchema(t, lightsSchema), counts)
	if _, err := c.feed(d, newSums(t)); err != nil || len(counts) != 2 {
		t.Fatalf("got %v and %v", counts, err)
	}
	for class, count := range counts {
		if want := map[string]int{"DeskLamp": 1}[class.Name]; count != want {
			t.Errorf("%d of %s, want %d", count, class.Name, want)
		}
	}
}
