package content

import (
	"fmt"
	"strings"
	"testing"

	"repprof/decode/internal/catalog"
	"repprof/decode/span"
	"repprof/internal/bittest"
	"repprof/replication/schema"
)

func compileGame(t testing.TB, text string) *schema.Schema {
	t.Helper()
	set, err := schema.Parse("test.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	s, err := set.Compile(0)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// typeNames are the GUIDs that have been exported.
var typeNames = map[uint64]string{
	11: "Color", 13: "InstancedStruct", 15: "Stranger", 17: "Partial",
	21: "RootMotionSource_ConstantForce", 25: "RootMotionSource_MoveToForce",
}

func newReader() *reader {
	d := &reader{guids: new(catalog.GUIDs).View(0), dir: span.Up}
	d.unattributed = func(_ *span.Class, reason string) *span.Row { return &span.Row{Kind: span.Unattributed, Name: reason} }
	for guid, name := range typeNames {
		d.guids.SetName(guid, 0, []byte(name))
	}
	return d
}

// outline lists spans down to a depth: "Name:bits", with a dot for each level.
func outline(spans []span.Span, depth uint8) string {
	var parts []string
	for _, s := range spans {
		if s.Kind != span.Struct && s.Depth <= depth {
			parts = append(parts, fmt.Sprintf("%s%s:%d", strings.Repeat(".", int(s.Depth)), s.Row.Name, s.Bits))
		}
	}
	return strings.Join(parts, " ")
}

func TestValuesThatTheGameMayHaveChanged(t *testing.T) {
	in := compileGame(t, `
tags: {fast: true, bits: 9}
structs:
  Partial: {incomplete: true, members: [{name: A, type: uint8}]}
classes:
  C:
    properties: [{name: A, type: uint8}, {name: Tags, type: MinimalReplicationTagCountMap}, {name: Any, type: InstancedStruct}, {name: Z, type: uint8}]
    rpcs:
      - {name: Move, params: [{name: Bits, type: CharacterServerMovePackedBits}, {name: After, type: bool}]}
      - {name: Shoot, params: [{name: Key, type: bool}, {name: Targets, type: GameplayAbilityTargetDataHandle}]}
`)
	// field is a call, whose index is one of 6 and takes 3 bits.
	field := func(index int, payload string) string {
		_, n := bittest.Layout(payload)
		return fmt.Sprintf(" 3:%d p:%d %s ", index, n, payload)
	}
	move := func(content string) string {
		_, n := bittest.Layout(content)
		return field(4, fmt.Sprintf("1 p:%d %s 1", n, content))
	}
	const newMove = "f:12.5 6:1 1 000 6:15 1 15:10000 15:-250 15:0 000 0 000 " // 101 bits
	for name, c := range map[string]struct {
		properties, fields string
		depth              uint8
		want               string
	}{
		"a stock move": {"", move(newMove + "000"), 2, "Move:125 .Bits:113 ..NewMove:101 ..bHasPendingMove:1 ..bHasOldMove:1 ..bDisableCombinedScopedMove:1 .After:1"},
		"bits after the moves": {"", move(newMove + "000 8:77"), 2,
			"Move:133 .Bits:121 ..NewMove:101 ..bHasPendingMove:1 ..bHasOldMove:1 ..bDisableCombinedScopedMove:1 ..(game's own):8 .After:1"},
		"bits after each move":      {"", move(newMove + "8:77 000"), 2, "Move:133 .Bits:121 ..NewMove:101 ..(game's own):11 .After:1"},
		"another content":           {"", move("f:12.5 32:-1 8:1"), 2, "Move:93 .Bits:81 .After:1"},
		"content that fits by luck": {"", move("f:12.5 6:2 0 6:0 6:2 1 6:0 000 0 000 000 4:0"), 2, "Move:93 .Bits:81 .After:1"},
		"a length past the call":    {"", field(4, "1 p:9 8:0"), 0, "contradicted"},

		"stock target data":         {"", field(5, "1 1 8:0 8:1 8:3"), 1, "Shoot:37 .Key:1 .Targets:25"},
		"the game's target data":    {"", field(5, "1 1 8:0 8:1 8:3 32:5") + field(5, "1 1 8:0 8:1 8:3"), 1, "Shoot:69 .Key:1 Shoot:37 .Key:1 .Targets:25"},
		"an index past the stock":   {"", field(5, "1 1 8:0 8:1 8:4"), 1, "Shoot:37 .Key:1"},
		"no target data to blame":   {"", field(5, "1 1 8:0 8:0 1"), 0, "contradicted"},
		"a count of the usual size": {"p:1 8:0 p:2 5:1 1 9:7 p:4 8:0", "", 0, "A:16 Tags:23 Z:16"},
		"a wider count":             {"p:1 8:0 p:2 7:1 1 9:7 p:4 8:0", "", 0, "A:16 opaque value:49"},

		"an instanced struct":        {"p:3 1 p:11 32:0 p:4 8:0", "", 2, "Any:49 .bValid:1 .Value:40 ..Color:32 Z:16"},
		"one the schema lacks":       {"p:1 8:0 p:3 1 p:15 32:0 p:4 8:0", "", 2, "A:16 opaque value:73"},
		"one that is incomplete":     {"p:1 8:0 p:3 1 p:17 8:0 p:4 8:0", "", 2, "A:16 opaque value:49"},
		"one with no name":           {"p:1 8:0 p:3 1 p:99 p:4 8:0", "", 2, "A:16 opaque value:41"},
		"too many within each other": {"p:1 8:0 p:3 1 p:13 1 p:13 1 p:13 1 p:13 1 p:13 0", "", 0, "A:16 opaque value:62"},
	} {
		fields := c.fields
		if c.properties != "" {
			fields = "0 " + c.properties + " p:0 " + c.fields
		}
		data, n := bittest.Layout(fields)
		d := newReader()
		o := d.block(newLayout(in, in.Class("C"), nil, trialRows{}), data, &span.Block{Bits: int32(n), HasProperties: c.properties != ""})
		got := outline(d.spans, c.depth)
		if o == contradicted {
			got = "contradicted"
		}
		if got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

// BenchmarkValues reads a block whose values all take the general path.
func BenchmarkValues(b *testing.B) {
	in := compileGame(b, `
tags: {fast: true, bits: 9}
classes:
  C:
    properties: [{name: A, type: object}, {name: B, type: Vector_NetQuantize}, {name: C, type: Rotator}, {name: D, type: name},
      {name: E, type: GameplayTagContainer}, {name: F, type: packed}, {name: G, type: string}, {name: H, type: int(5)}, {name: I, type: PredictionKey},
      {name: J, type: GameplayEffectContextHandle}]`)
	data, n := bittest.Layout(`0 p:1 p:300 p:2 6:4 1 12:0 p:3 0 1 16:9 0 p:4 1 p:0 p:5 0 6:2 1 9:7 1 9:8 p:6 p:5 p:7 32:3 'ab| p:8 2:3
		p:9 1 0 16:9 p:10 1 8:0 1100000 p:4 p:6 p:0 64:0`)
	l, block := newLayout(in, in.Class("C"), nil, trialRows{}), span.Block{Bits: int32(n - 64), HasProperties: true}
	d := new(reader)
	for b.Loop() {
		d.spans = d.spans[:0]
		if d.block(l, data, &block) != complete {
			b.Fatal(d.fault)
		}
	}
}
