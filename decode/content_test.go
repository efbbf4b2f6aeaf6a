package decode

import (
	"testing"

	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

func TestBlocks(t *testing.T) {
	const mismatch = "unattributed Chest.schema mismatch down"
	header := func(delta uint64, deletes, changes int) *bitio.Writer {
		return bits(bit(delta), i32(2), i32(1), i32(deletes), i32(changes))
	}
	pair := bits(uintN(1, 8), uintN(2, 16))
	c := newScript(t).session(1, 0, 0)
	for name, test := range map[string]struct {
		block   *bitio.Writer
		rows    map[string]int
		structs map[string]int
	}{
		"flattened struct": {
			c.properties(packed(17), uintN(1, 8), packed(18), uintN(2, 16)),
			map[string]int{"property Chest.Lock.A down": 16, "property Chest.Lock.B down": 24}, map[string]int{"Pair": 40},
		},
		"array elements": {
			c.properties(packed(19), uintN(70, 16), packed(2), uintN(5, 16), packed(139), uintN(1, 8), packed(0)),
			map[string]int{"property Chest.Rows down": 8 + 16 + 24 + 24 + 8}, map[string]int{"Pair": 48},
		},
		"array that only shrinks": {c.properties(packed(19), uintN(0, 16), packed(0)), map[string]int{"property Chest.Rows down": 32}, nil},
		"element past the count": {
			c.properties(packed(19), uintN(1, 16), packed(3), uintN(5, 8), packed(0)), map[string]int{mismatch: 57}, nil,
		},
		"net_serialize": {
			c.properties(packed(21), bit(1), uintN(999, 10), bit(0)), map[string]int{"property Chest.Last down": 20}, map[string]int{"Hit": 12},
		},
		"net_serialize without its gated member": {
			c.properties(packed(21), bit(0), bit(1), uintN(3, 8)), map[string]int{"property Chest.Last down": 18}, map[string]int{"Hit": 10},
		},
		"rows before an opaque value stand": {
			c.properties(packed(16), i32(1), packed(22), uintN(0, 50)),
			map[string]int{goldRow: 40, "property Chest.Secret down": 58}, nil,
		},
		"opaque from the start": {c.properties(packed(22), uintN(0, 50)), map[string]int{"property Chest.Secret down": 58}, nil},
		"handle past the class": {c.properties(packed(16), i32(1), packed(24), bit(1)), map[string]int{mismatch: 58}, nil},
		"falling handles":       {c.properties(packed(17), uintN(1, 8), packed(16), i32(1)), map[string]int{mismatch: 65}, nil},
		"reserved handle":       {c.properties(packed(20), i32(1)), map[string]int{mismatch: 49}, nil},
		"value of another size": {c.properties(packed(16), uintN(1, 16)), map[string]int{mismatch: 33}, nil},
		"huge string":           {c.properties(packed(23), i32(1<<31-1)), map[string]int{mismatch: 49}, nil},
		"delta-struct fast array": {
			c.field(itemsField, chestFields, header(1, 1, 2), i32(4), i32(5), bit(1), packed(2), uintN(9, 16), packed(0), i32(6), bit(0)),
			map[string]int{"fast_array Chest.Items down": 4 + 16 + 129 + 32 + 65 + 33}, map[string]int{"Pair": 65 + 33},
		},
		"plain fast array": {
			c.field(itemsField, chestFields, header(0, 0, 1), i32(5), pair),
			map[string]int{"fast_array Chest.Items down": 4 + 16 + 129 + 56}, map[string]int{"Pair": 56},
		},
		"item that gained a member": {
			c.field(itemsField, chestFields, header(1, 0, 1), i32(5), bit(1), packed(3), uintN(9, 8), packed(0)), map[string]int{mismatch: 206}, nil,
		},
		"huge item count": {c.field(itemsField, chestFields, header(1, 0, 1<<30)), map[string]int{mismatch: 149}, nil},
		"parameters": {
			c.field(clientHit, chestFields, bit(1), uintN(2, 16), bit(0), bit(0), bit(0), bit(1), uintN(3, 8), bit(1), bit(0)),
			map[string]int{"rpc Chest.ClientHit down": 5 + 8 + 31}, map[string]int{"Hit": 12},
		},
		"parameters that end early":  {c.field(clientHit, chestFields, bit(0), bit(1), bit(0), bit(1)), map[string]int{mismatch: 17}, nil},
		"RPC in the wrong direction": {c.field(serverOpen, chestFields), map[string]int{mismatch: 13}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			c := newScript(t).join(5000)
			c.send(down, c.open(3, "Chest")...)
			c.send(down, unreliable(3, test.block))
			got := c.decode(withSchema(t, "version: 1\nengine: '5.7'"))
			got.wantRows(test.rows)
			for name, s := range got.structs {
				if s.Bits != test.structs[name] {
					t.Errorf("struct %s: got %d bits, want %d", name, s.Bits, test.structs[name])
				}
			}
			if len(got.structs) != len(test.structs) {
				t.Errorf("got structs %v, want %v", got.structs, test.structs)
			}
			if want := min(test.rows[mismatch], 1); len(got.eventsOf(span.Mismatch)) != want {
				t.Errorf("want %d mismatch events, got %+v", want, got.events)
			}
		})
	}
}

func TestSubObjects(t *testing.T) {
	c := newScript(t).join(5000)
	c.send(down, c.open(3, "Chest")...)
	carats := bits(bit(0), packed(1), uintN(24, 8), packed(0))
	data := unreliable(3,
		c.block(down, wire.BlockHeader{HasProperties: true, Object: 40, Stable: true}, carats),
		c.block(down, wire.BlockHeader{HasProperties: true, Object: 42, Class: 51}, carats),
		c.block(down, wire.BlockHeader{Object: 44, Stable: true}, uintN(1<<30-1, 30)),
	)
	data.Partial, data.Final = true, true
	c.send(down, exports(3, map[uint64]string{40: "GemSlot_2", 44: "UEDPIE_1_Lid_UAID_00AB_17", 51: "Gem"}), data)
	c.send(down, unreliable(3, c.block(down, wire.BlockHeader{Object: 42, Deleted: true}), c.gold()))
	c.send(up, unreliable(3, c.field(serverOpen, chestFields)))
	c.decode(withSchema(t)).wantRows(map[string]int{
		"property Gem.Carats down": 32, "unattributed Lid.unknown class down": 30, goldRow: 40, "rpc Chest.ServerOpen up": 13,
	})
}

func TestSpawnDataOfAnySize(t *testing.T) {
	for _, extra := range []int{0, 8, 40, 72, 19} {
		c := newScript(t).join(5000)
		c.send(down, c.open(3, "Chest", uintN(0, min(extra, 64)), uintN(0, max(extra-64, 0)), c.gold())...)
		got := c.decode(withSchema(t))
		if got.wantRows(map[string]int{goldRow: 40}); got.categories[span.Spawn] != 24+2+7+36+3+extra {
			t.Errorf("with %d bits more, the spawn has %d", extra, got.categories[span.Spawn])
		}
	}
}

func (c *session) movement(short bool) *bitio.Writer {
	m := wire.RepMovement{Location: wire.Vector{1234, -50, 90}, Rotation: wire.Rotator{0, 90, 0}, Velocity: wire.Vector{300, 0, 0}}
	return bits(func(w *bitio.Writer) {
		m.Write(w, &c.dialect, &wire.MovementFormat{LocationScale: 100, VelocityScale: 1, ShortRotation: short})
	})
}

func TestInference(t *testing.T) {
	c := newScript(t).session(1, 0, 0)
	moved := 8 + c.movement(false).Len()
	for name, test := range map[string]struct {
		block  *bitio.Writer
		schema string
		rows   map[string]int
	}{
		"child of a game's class": {c.gold(), "", map[string]int{"property BP_C.Gold down": 40}},
		"child with more properties": {
			c.properties(packed(16), i32(1), packed(17), uintN(1, 8), packed(30), i32(5)), "",
			map[string]int{"property BP_C.Gold down": 40, "property BP_C.Lock.A down": 16, "unattributed BP_C.unknown property down": 48},
		},
		"child with more fields": {
			bits(c.gold(), c.field(clientHit, 40, bit(0), bit(1), bit(0)), c.field(35, 40, i32(0))), "",
			map[string]int{"property BP_C.Gold down": 40, "rpc BP_C.ClientHit down": 5 + 8 + 3, "unattributed BP_C.unknown field down": 6 + 8 + 32},
		},
		"a tie names only what is agreed": {
			c.properties(packed(12), c.movement(false), packed(16), i32(1)),
			"version: 1\nclasses: {Safe: {parent: Actor, properties: [{name: Code, type: float}]}}",
			map[string]int{"property BP_C.ReplicatedMovement down": moved, "unattributed BP_C.unknown property down": 48},
		},
		"one common handle is no sign of a stock class": {
			c.properties(packed(16), uintN(1, 16)), "", map[string]int{"unattributed BP_C.unknown property down": 33},
		},
		"short rotation": {c.properties(packed(12), c.movement(true)), "", map[string]int{"property BP_C.ReplicatedMovement down": moved + 8}},
	} {
		t.Run(name, func(t *testing.T) {
			const updates = 300
			c := newScript(t).join(5000)
			c.send(down, c.open(3, "BP_C")...)
			for range updates {
				c.send(down, unreliable(3, test.block))
			}
			opts := withSchema(t, "version: 1\nengine: '5.7'")
			if test.schema != "" {
				opts = withSchema(t, "version: 1\nengine: '5.7'", test.schema)
			}
			want := map[string]int{}
			for key, bits := range test.rows {
				want[key] = updates * bits
			}
			got := c.decode(opts)
			got.wantRows(want)
			for key, inferred := range got.inferred {
				if inferred == (key[:2] == "un") {
					t.Errorf("%s: inferred is %v", key, inferred)
				}
			}
		})
	}
}

func TestEachMapHasItsSchema(t *testing.T) {
	s := newScript(t)
	for i, mapName := range []string{"/Game/UEDPIE_0_Vault", "/Game/Field"} {
		c := s.session(uint16(5000+i), 100, 200).handshake().login(mapName)
		c.send(down, c.open(3, "Chest", c.gold())...)
	}
	maps := map[string]Options{
		"/Game/Vault": withSchema(t),
		"/Game/Field": withSchema(t, "version: 1\nclasses: {Chest: {replace: true, parent: Actor, properties: [{name: Hay, type: float}]}}"),
	}
	got := s.decode(Options{Maps: mapsOf(maps)})
	got.wantRows(map[string]int{goldRow: 40, "property Chest.Hay down": 40})
	if len(got.inferred) != 2 || got.inferred[goldRow] {
		t.Errorf("inferred: %v", got.inferred)
	}
}
