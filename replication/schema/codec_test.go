package schema

import (
	"strings"
	"testing"
)

func serializer(members string) string {
	return "structs: {S: {net_serialize: true, members: [" + members + "]}}"
}

func TestSizesOfSerializers(t *testing.T) {
	for _, c := range []struct {
		members     string
		least, most int64
		unbounded   string
	}{
		{`{name: V, type: bool32}, {name: W, type: real, when: V}`, 32, 32 + 64, ""},
		{`{name: V, type: "list<uint8, bits(5)>"}`, 5, 5 + 31*8, ""},
		{`{name: V, type: "list<uint8, bits(5)>", max_items: 3}`, 5, 5 + 3*8, ""},
		{`{name: V, type: "list<uint8, bits(2)>", max_items: 100}`, 2, 2 + 3*8, ""},
		{`{name: V, type: "list<uint8, packed>", max_items: 3}`, 8, 40 + 3*8, ""},
		{`{name: V, type: "list<uint8, int32>"}`, 32, 0, "S.V has no max_items"},
		{`{name: V, type: optional<int16>}`, 1, 17, ""},
		{`{name: V, type: opaque, max_bits: 90}`, 0, 90, ""},
		{`{name: V, type: array<opaque>, max_bits: 90, max_items: 2}`, 16, 16 + 180, ""},
		{`{name: V, type: array<opaque>, max_bits: 90}`, 16, 0, "S.V has no max_items"},
		{`{name: V, type: int32, max_bits: 8}`, 32, 32, ""},
		{`{name: V, type: text, max_length: 1, max_bits: 900}`, 72, 900, ""},
		{`{name: V, type: InstancedStruct}`, 1, 0, "InstancedStruct.Value may be any struct, and has no max_bits"},
		{`{name: V, type: InstancedStruct, max_bits: 500}`, 1, 500, ""},
		{`{name: V, type: CharacterServerMovePackedBits, max_bits: 500}`, 8, 500, ""},
		// 0 sends 8 bits, 1 sends 8 + 16, 2 sends 16 + 4, and any other 4.
		{`{name: K, type: bits(2)}, {name: A, type: uint8, when: {K: [0, 1]}}, {name: B, type: uint16, when: {K: [1, 2]}},
		  {name: C, type: bits(4), unless: {K: [0, 1]}}`, 2 + 4, 2 + 24, ""},
	} {
		got := sizeOf(t, compile(t, 0, serializer(c.members)), "S")
		if got.MinBits != c.least || got.MaxBits != c.most || got.Unbounded != c.unbounded {
			t.Errorf("%s is from %d to %d bits (%s), want %d to %d (%s)", c.members, got.MinBits, got.MaxBits, got.Unbounded, c.least, c.most, c.unbounded)
		}
	}
}

func TestMaxBitsBoundsAPropertyAndACustomDelta(t *testing.T) {
	s := compile(t, 0, "classes: {C: {properties: [{name: P, type: opaque, max_bits: 100}, {name: D, type: delta, max_bits: 100}]}}")
	// The delta is field 1 of 2, with a length and a leading bit.
	for name, want := range map[string]int64{"C.P": 8 + 100, "C.D": 1 + 8 + 1 + 100} {
		if got := sizeOf(t, s, name); got.MaxBits != want || got.Unbounded != "" {
			t.Errorf("%s: %+v, want at most %d bits", name, got, want)
		}
	}
}

func TestFaultsInSerializers(t *testing.T) {
	for text, want := range map[string]string{
		serializer(`{name: V, type: "list<uint8>"}`):                                     `in quotes: "list<object, bits(6)>"`,
		serializer(`{name: V, type: list<uint8, bits(5)>}`):                              `has a comma, so put it in quotes`,
		serializer(`{name: V, type: "list<uint8, float>"}`):                              "should be an integer",
		serializer(`{name: V, type: "list<Nope, uint8>"}`):                               `unknown type "Nope"`,
		serializer(`{name: V, type: "list<S, uint8>"}`):                                  "contains itself",
		serializer(`{name: K, type: uint8}, {name: V, type: bool, when: K}`):             "write {K: 1}",
		serializer(`{name: Kind, type: uint8}, {name: V, type: bool, when: {Kin: 1}}`):   `not an earlier integer of this struct; did you mean "Kind"`,
		serializer(`{name: V, type: bool, when: {K: 1}}, {name: K, type: uint8}`):        "not an earlier integer",
		serializer(`{name: V, type: uint8, when: {V: 1}}`):                               "not an earlier integer",
		serializer(`{name: K, type: bits(2)}, {name: V, type: bool, when: {K: 4}}`):      "bits(2) cannot hold 4",
		serializer(`{name: K, type: uint8}, {name: V, type: bool, unless: {K: -1}}`):     "uint8 cannot hold -1",
		serializer(`{name: K, type: uint8}, {name: V, type: bool, when: {K: []}}`):       "one integer with its values",
		serializer(`{name: K, type: uint8}, {name: V, type: bool, when: {K: 1, J: 2}}`):  "one integer with its values",
		serializer(`{name: K, type: uint8}, {name: V, type: bool, when: {K: [1, two]}}`): "whole number",
		"structs: {S: {length: packed}}":                                                 "need net_serialize",
		"structs: {S: {net_serialize: true, length: string}}":                            "should be an integer",
		"structs: {S: {net_serialize: true, length: S}}":                                 "contains itself",
	} {
		_, err := tryCompile(0, text)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "a.yaml") {
			t.Errorf("%s gives %v, want %q", text, err, want)
		}
	}
}

func TestHandlesOfEngineTypes(t *testing.T) {
	for name, want := range map[string][2]int{ // in 5.0, and in 5.1
		"HitResult": {1, 1}, "Quat": {1, 1}, "Vector2D": {1, 1}, "Plane": {1, 1}, "Vector3f": {1, 1}, "DateTime": {1, 1},
		"Transform": {3, 3}, "Vector4": {4, 4}, "Box": {3, 3}, "Color": {4, 4},
		"ScriptInterface": {1, 1}, "SoftObjectPtr": {1, 1}, "FieldPath": {1, 1}, "optional<Transform>": {1, 1}, "InstancedStruct": {1, 1},
		"SoftObjectPath": {2, 3}, "SoftClassPath": {2, 3}, "GameplayAttribute": {3, 3}, "GameplayEventData": {10, 10},
	} {
		for i, release := range []string{"5.0", "5.1"} {
			s := compile(t, 0, "{engine: "+release+", classes: {C: {properties: [{name: P, type: "+name+"}]}}}")
			if got := len(s.Class("C").Handles); got != want[i] {
				t.Errorf("in %s, %s takes %d handles, want %d", release, name, got, want[i])
			}
		}
	}
}

// The first release lacked these types, so its schemas may have their own.
func TestAFileReplacesTheEngineTypesThatItDeclares(t *testing.T) {
	s := compile(t, 0, `
enums: {Color: 3}
structs:
  Box: {members: [{name: Coins, type: int32}]}
  Plane: {replace: false, members: [{name: Extra, type: bool}]}
  PredictionKey: {members: [{name: Extra, type: bool}]}
classes:
  Character:
    rpcs:
      - {name: ServerMovePacked, params: [{name: Bits, type: opaque}]}
      - {name: ClientMoveResponsePacked, params: [{name: PackedBits, max_bits: 400}]}
  C: {properties: [{name: Team, type: Color}]}
`, "structs: {Box: {members: [{name: Gems, type: int32}]}}")
	names := func(members []*Member) (list string) {
		for _, m := range members {
			list += m.Name + ":" + m.Type.Name + " "
		}
		return list
	}
	got := map[string]string{"Team": s.Class("C").Properties[0].Type.Name}
	for _, st := range s.Structs {
		got[st.Name] = names(st.Members)
	}
	for _, rpc := range s.Class("Character").RPCs {
		got[rpc.Name] = names(rpc.Params)
	}
	for name, want := range map[string]string{
		"Box":                      "Coins:int32 Gems:int32 ",
		"Plane":                    "X:int16 Y:int16 Z:int16 W:int16 Extra:bool ",
		"PredictionKey":            "bValid:bool bIsServerInitiated:bool Current:int16 Extra:bool ",
		"Color":                    "",
		"ServerMovePacked":         "Bits:opaque ",
		"ClientMoveResponsePacked": "PackedBits:CharacterMoveResponsePackedBits ",
	} {
		if got[name] != want {
			t.Errorf("%s has %q, want %q", name, got[name], want)
		}
	}
}
