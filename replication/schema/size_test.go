package schema

import (
	"fmt"
	"strings"
	"testing"
)

const sizedGame = `
tags: {fast: true, bits: 9}
structs:
  Item:
    members:
      - {name: Tag, type: GameplayTag}
      - {name: Quantity, type: int32, source: "Item.h:11"}
  Plain: {members: [{name: A, type: int16}, {name: B, type: bool}]}
  Cell: {members: [{name: A, type: uint8}, {name: B, type: bool}]}
  Packed:
    net_serialize: true
    members:
      - {name: bBig, type: bool}
      - {name: Big, type: int32, when: bBig}
      - {name: Small, type: bits(4), unless: bBig}
      - {name: Extra, type: uint8, presence_bit: true}
  Blob: {members: [{name: Bytes, type: array<uint8>, max_items: 65534}]}
classes:
  Bag:
    parent: Actor
    properties:
      - {name: Items, type: fastarray<Item>, max_items: 200}
      - {name: Plains, type: fastarray<Plain>, delta_struct: false, max_items: 3000}
      - {name: Cells, type: array<Cell>, max_items: 100}
      - {name: Packed, type: Packed}
      - {name: Ammo, type: uint8, count: 3}
      - {name: Notes, type: array<string>, max_items: 4}
    rpcs:
      - {name: Save, params: [{name: bNow, type: bool}, {name: Data, type: Blob}]}
      - {name: Unknown}
`

func sizeOf(t *testing.T, s *Schema, name string) Size {
	t.Helper()
	for _, size := range s.Sizes() {
		if strings.TrimPrefix(size.Class+"."+size.Name, ".") == name {
			return size
		}
	}
	t.Fatalf("%s has no size", name)
	return Size{}
}

// The sums are worked from the wire format. Bag has 18 fields, so an index takes
// 4 bits, or 5 if its low four are below 3.
func TestDeclaredSizes(t *testing.T) {
	const item = 32 + 1 + (8 + 1 + 9) + (8 + 32) + 8
	s := compile(t, 0, sizedGame)
	for name, want := range map[string][2]int64{
		"Item":       {32 + 1, item},
		"Bag.Items":  {4 + 16 + 129, 4 + 24 + 129 + 200*(item+32)},
		"Plain":      {17, 32 + 17},
		"Bag.Plains": {4 + 16 + 129, 4 + 24 + 129 + 3000*(32+17+32)},
		"Cell":       {8 + 1, 16 + 8 + 16 + 1},
		"Bag.Cells":  {8 + 16 + 8, 8 + 16 + 100*9 + 127*8 + 73*16 + 8},
		"Packed":     {1 + 4 + 1, 1 + 32 + 1 + 8},
		"Bag.Packed": {8 + 6, 8 + 42},
		"Bag.Ammo":   {16, 3 * 16},
		"Bag.Save":   {5 + 8 + 1 + 1, 5 + 24 + 1 + 1 + 16 + 65534*8},
	} {
		if got := sizeOf(t, s, name); [2]int64{got.MinBits, got.MaxBits} != want {
			t.Errorf("%s is from %d to %d bits, want %v", name, got.MinBits, got.MaxBits, want)
		}
	}
	if m := sizeOf(t, s, "Item").Members[1]; m.MaxBits != 40 || m.Source != "Item.h:11" {
		t.Errorf("Item's second member is %+v", m)
	}
	for name, want := range map[string]string{"Bag.Notes": "Bag.Notes has no max_length", "Bag.Unknown": "the params of Bag.Unknown are not given"} {
		if got := sizeOf(t, s, name); got.Unbounded != want || got.MaxBits != 0 || got.Refused {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestItemCountsAtTheLimits(t *testing.T) {
	s := compile(t, 0, sizedGame)
	// An actor's block adds 2 bits and a length to the field's index and length.
	items := sizeOf(t, s, "Bag.Items")
	if split, breaks := int64((7621-2-16-4-16-129)/99+1), int64((65536*8-2-24-4-24-129)/99+1); items.SplitsAt != split || items.BreaksAt != breaks || items.BreaksBy != breaks || items.Refused {
		t.Errorf("want %d and %d: %+v", split, breaks, items)
	}
	if save := sizeOf(t, s, "Bag.Save"); save.Array != "Blob.Bytes" || save.BreaksAt != (65536*8-2-24-5-24-18)/8+1 || !save.Refused {
		t.Errorf("%+v", save)
	}
	if plains := sizeOf(t, s, "Bag.Plains"); !plains.Refused || plains.BreaksAt <= plains.MaxItems {
		t.Errorf("3,000 items pass the limit on changes alone: %+v", plains)
	}
	if notes := sizeOf(t, s, "Bag.Notes"); notes.BreaksAt != 0 || notes.BreaksBy == 0 {
		t.Errorf("strings of any length have only a latest count: %+v", notes)
	}
	for items, refused := range map[int64]bool{80: false, 81: true} {
		small := compile(t, 0, sizedGame, fmt.Sprintf("{limits: {max_bunch_bytes: 1020}, classes: {Bag: {properties: [{name: Items, max_items: %d}]}}}", items))
		if got := sizeOf(t, small, "Bag.Items"); got.Refused != refused {
			t.Errorf("with %d items: %+v", items, got)
		}
	}
}

func TestValueSizes(t *testing.T) {
	for _, c := range []struct {
		netVersion  int
		member      string
		tags        string
		least, most int64
	}{
		{43, "int(5)", "", 2, 3},
		{43, "int(8)", "", 3, 3},
		{43, "int(2)", "", 1, 1},
		{43, "object", "", 8, 40},
		{43, "string, max_length: 10", "", 32, 32 + 11*16},
		{43, "name, max_length: 10", "", 9, 1 + 32 + 11*16 + 32},
		{43, "name", "", 9, 0},
		{43, "text", "", 72, 0},
		{43, "opaque", "", 0, 0},
		{43, "Rotator", "", 3, 51},
		{43, "Vector_NetQuantize10", "", 10, 7 + 192},
		{17, "Vector_NetQuantize", "", 5 + 6, 5 + 3*21},
		{43, "RepMovement", "", 4 + 10 + 3 + 10 + 1, 4 + 4*199 + 51 + 80 + 1},
		{43, "GameplayTag", "fast: true, bits: 12, first_segment: 8", 1 + 9, 1 + 13},
		{34, "GameplayTag", "fast: true, bits: 9", 9, 9},
		{43, "GameplayTag", "fast: true", 1, 0},
		{43, "GameplayTag", "", 2 + 9, 0},
		{43, "GameplayTag", "names: [A, A.Bc]", 2 + 9, 2 + 1 + 32 + 5*8 + 32},
		{43, "GameplayTag, max_length: 4", "", 2 + 9, 2 + 1 + 32 + 5*16 + 32},
		{43, "GameplayTagContainer", "fast: true, bits: 9", 1, 1 + 6 + 63*10},
		{43, "GameplayTagContainer, max_items: 2", "fast: true, bits: 9", 1, 1 + 6 + 2*10},
	} {
		s := compile(t, c.netVersion, "tags: {"+c.tags+"}\nstructs: {S: {net_serialize: true, members: [{name: V, type: "+c.member+"}]}}")
		if got := sizeOf(t, s, "S"); got.MinBits != c.least || got.MaxBits != c.most || (got.Unbounded != "") != (c.most == 0) {
			t.Errorf("%s {%s} is from %d to %d bits (%s), want %d to %d", c.member, c.tags, got.MinBits, got.MaxBits, got.Unbounded, c.least, c.most)
		}
	}
}

func TestNestedCountsDoNotOverflow(t *testing.T) {
	s := compile(t, 0, "structs:\n  S0: {members: [{name: a, type: double}]}\n"+
		repeated(10, "  S%[2]d: {members: [{name: a, type: array<S%[1]d>, max_items: 16777216}]}")+
		"classes: {C: {properties: [{name: P, type: S10}]}}")
	if got := sizeOf(t, s, "C.P"); got.MaxBits != mostBits || !got.Refused || got.BreaksAt != 1 {
		t.Errorf("%+v", got)
	}
}

func BenchmarkSizes(b *testing.B) {
	s := compile(b, 0, sizedGame)
	for b.Loop() {
		s.Sizes()
	}
}
