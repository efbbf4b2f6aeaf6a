package schema

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func compile(t testing.TB, netVersion int, texts ...string) *Schema {
	t.Helper()
	s, err := tryCompile(netVersion, texts...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func tryCompile(netVersion int, texts ...string) (*Schema, error) {
	var set *Set
	for i, text := range texts {
		layer, err := Parse(string(rune('a'+i))+".yaml", []byte(text))
		if err != nil {
			return nil, err
		}
		set = set.Then(layer)
	}
	return set.Compile(netVersion)
}

func handleNames(handles []Handle) string {
	var list []string
	for _, h := range handles {
		list = append(list, h.Name)
	}
	return strings.Join(list, " ")
}

func fieldNames(k *Class) string {
	var list []string
	for _, f := range k.Fields {
		if f.RPC != nil {
			list = append(list, f.RPC.Name)
		} else {
			list = append(list, f.Property.Name)
		}
	}
	return strings.Join(list, " ")
}

const game = `
version: 1
tags: {fast: true, bits: 9}
enums: {ERarity: 5}
structs:
  Item:
    members:
      - {name: Tag, type: GameplayTag, source: "Item.h:10"}
      - {name: Quantity, type: int32}
  Hit:
    net_serialize: true
    members:
      - {name: Damage, type: int(1000)}
      - {name: Where, type: Vector_NetQuantize, presence_bit: true}
classes:
  Bag:
    parent: ActorComponent
    instances: ["Bag*"]
    properties:
      - {name: Items, type: fastarray<Item>, handles: 2, max_items: 200}
      - {name: Held, type: Item, count: 2}
      - {name: LastHit, type: Hit}
      - {name: Log, type: array<Item>}
    rpcs:
      - {name: ServerUse, to: server, reliable: true, params: [{name: Count, type: int32}]}
      - {name: clientShow}
      - {name: Client_Hide, params: []}
  BigBag:
    parent: Bag
    instances: [BagOfHolding]
    properties: [{name: Rarity, type: ERarity}]
    rpcs: [{name: serveruse}, {name: Burst}]
`

func TestNumbering(t *testing.T) {
	k := compile(t, 0, game).Class("bigbag")
	if got, want := handleNames(k.Handles), "bReplicates bIsActive Items Items Held[0].Tag Held[0].Quantity Held[1].Tag Held[1].Quantity LastHit Log Rarity"; got != want {
		t.Errorf("handles:\n got %s\nwant %s", got, want)
	}
	// RPCs sort ignoring case, and an override adds no field.
	if got, want := fieldNames(k), "bReplicates bIsActive Items Held LastHit Log Client_Hide clientShow ServerUse Rarity Burst"; got != want {
		t.Errorf("fields:\n got %s\nwant %s", got, want)
	}
	if got := handleNames(k.Handles[9].Type.Handles); got != "Tag Quantity" {
		t.Errorf("an element has the handles %s", got)
	}
	if hide, show := k.Fields[6].RPC, k.Fields[7].RPC; hide.Whole || !show.Whole || show.Reliable != nil {
		t.Errorf("no params and unknown params are not told apart: %+v, %+v", hide, show)
	}
}

func TestLaterFilesChangeOnlyWhatTheyGive(t *testing.T) {
	s := compile(t, 0, game, `
structs:
  item:
    members:
      - {name: tag, max_length: 20}
      - {name: Quantity, type: uint8}
      - {name: Wear, type: float, after: Tag}
classes:
  Bag:
    properties: [{name: Held, remove: true}, {name: Log, max_items: 8}]
    rpcs: [{name: ServerUse, reliable: false}, {name: clientShow, remove: true}]
  BigBag: {replace: true, parent: Actor}`)
	members := s.Struct("Item").Members
	if tag := members[0]; tag.Name != "Tag" || tag.Source != "Item.h:10" || tag.MaxLength != 20 || members[1].Name != "Wear" || members[2].Type.Bits != 8 {
		t.Errorf("members: %+v %+v %+v", members[0], members[1], members[2])
	}
	bag := s.Class("Bag")
	if got := fieldNames(bag); got != "bReplicates bIsActive Items LastHit Log Client_Hide ServerUse" {
		t.Errorf("fields: %s", got)
	}
	if use := bag.RPCs[1]; *use.Reliable || use.To != ToServer || len(use.Params) != 1 {
		t.Errorf("ServerUse: %+v", use)
	}
	if big := s.Class("BigBag"); len(big.Fields) != 10 || s.Instance("BagOfHolding") != bag {
		t.Errorf("the replaced class has %d fields, and its old instance is a %s", len(big.Fields), s.Instance("BagOfHolding").Name)
	}
}

func TestAnAbsoluteSourceLosesItsFolders(t *testing.T) {
	for source, want := range map[string]string{"/home/me/A.h:3": "A.h:3", `C:\Users\me\A.h:3`: "A.h:3", "Source/A.h:3": "Source/A.h:3"} {
		if got := compile(t, 0, "version: 1\nclasses: {A: {source: '"+source+"'}}").Class("A").Source; got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func TestCompilingLeavesTheStockClassesAlone(t *testing.T) {
	changed := compile(t, 0, "classes: {Actor: {properties: [{name: bHidden, remove: true}]}}")
	if got, stock := changed.Class("Pawn"), compile(t, 0).Class("Pawn"); len(got.Handles) != 18 || len(stock.Handles) != 19 || got.Parent.Stock {
		t.Errorf("a pawn has %d handles when changed, and %d afterwards", len(got.Handles), len(stock.Handles))
	}
}

func TestTheLastInstancePatternWins(t *testing.T) {
	s := compile(t, 0, game)
	if a, b, none := s.Instance("bag_2"), s.Instance("BagOfHolding"), s.Instance("Sack"); a.Name != "Bag" || b.Name != "BigBag" || none != nil {
		t.Errorf("got %v, %v and %v", a, b, none)
	}
	if k := compile(t, 0, game, `classes: {Bag: {instances: "*Holding"}}`).Instance("BagOfHolding"); k.Name != "Bag" {
		t.Errorf("the later file loses to %s", k.Name)
	}
}

func TestOpaqueStandsForWhatAnOverlayDescribes(t *testing.T) {
	const imported = "classes: {Gun: {properties: [{name: Hits, type: array<opaque>, stands_for: Hit}]}}"
	for want, layers := range map[string][]string{"array<opaque>": {imported}, "array<Hit>": {imported, game}} {
		if got := compile(t, 0, layers...).Class("Gun").Properties[0].Type.Name; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestErrorsNameTheLineAndTheCure(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"version: 1", "version: 2", "a.yaml:2: this file is of version 2"},
		{"version: 1", "engine: 6.1", `a.yaml:2: unknown engine "6.1"; it should be one of: 4.25`},
		{"classes:", "clases:", `a.yaml:15: unknown key "clases"; did you mean "classes"?`},
		{"max_items: 200", "max_itmes: 200", `a.yaml:20: unknown key "max_itmes"; did you mean "max_items"?`},
		{"max_items: 200", "max_items: 1.5", `a.yaml:20: max_items should be a whole number from 1 to 16777216`},
		{"max_items: 200", "max_items: 99999999999999999999", `a.yaml:20: max_items should be a whole number`},
		{"Quantity, type: int32", "Quantity, type: int23", `a.yaml:9: unknown type "int23"; did you mean "int32"?`},
		{"Quantity, type: int32", "Quantity, type: FString", `a.yaml:9: unknown type "FString"; did you mean "string"?`},
		{"Quantity, type: int32", "Quantity, type: Actor", "a pointer to an object of any class has the type object"},
		{"Quantity, type: int32", "Quantity", `a.yaml:9: "Quantity" is new, so it needs a type`},
		{"Quantity, type: int32", "tag, type: int32", "a.yaml:9: this name is given twice; the first is on line 8"},
		{"Quantity, type: int32", "Quantity, type: Item", "a.yaml:9: struct Item contains itself (Item > Item)"},
		{"Quantity, type: int32", "Quantity, type: array<Item>", "a.yaml:9: struct Item contains itself"},
		{"Quantity, type: int32", "Quantity, type: int32, presence_bit: true", "a.yaml:9: \"Quantity\" has presence_bit"},
		{"Quantity, type: int32", "Quantity, type: int32, after: Tga", `a.yaml:9: there is no "Tga" to come after; did you mean "Tag"?`},
		{"presence_bit: true", "when: Damage", `a.yaml:14: "Where" depends on "Damage", which is not an earlier bool`},
		{"int(1000)", "int(1)", "a.yaml:13: in \"int(1)\", the bound should be"},
		{"int(1000)", "bits(0)", "a.yaml:13: in \"bits(0)\", the width should be"},
		{"fastarray<Item>", "fastarray<int32>", "a.yaml:20: the items of a fast array should be a struct"},
		{"fastarray<Item>", "fastarray<FItem>", `a.yaml:20: unknown type "FItem"; did you mean "Item"? Names have no`},
		{"parent: ActorComponent", "parent: UActorComponent", `a.yaml:17: unknown parent "UActorComponent"; did you mean "ActorComponent"?`},
		{"parent: ActorComponent", "parent: BigBag", "is its own ancestor (Bag > BigBag > Bag)"},
		{"to: server", "to: sever", `a.yaml:25: unknown target "sever"; did you mean "server"?`},
		{"handles: 2", "condition: owner", `a.yaml:20: unknown condition "owner"`},
	} {
		if _, err := tryCompile(0, strings.Replace(game, c.old, c.new, 1)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s:\n got %v\nwant %s", c.new, err, c.want)
		}
	}
}

// repeated joins n lines, in which %[1]d is the line's number and %[2]d the next.
func repeated(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format+"\n", i, i+1)
	}
	return b.String()
}

func TestLimits(t *testing.T) {
	const leaf = "structs:\n  S0: {members: [{name: a, type: bool}]}\n"
	for name, c := range map[string]struct{ text, want string }{
		"a struct that doubles": {leaf + repeated(30, "  S%[2]d: {members: [{name: a, type: S%[1]d}, {name: b, type: S%[1]d}]}"), "more values than the limit"},
		"static arrays":         {leaf + repeated(4, "  S%[2]d: {members: [{name: a, type: S%[1]d, count: 65535}]}"), "more values than the limit"},
		"deep structs":          {leaf + repeated(100, "  S%[2]d: {members: [{name: a, type: S%[1]d}]}"), "nested deeper"},
		"deep arrays":           {"structs: {S: {members: [{name: a, type: " + strings.Repeat("array<", 100) + "bool" + strings.Repeat(">", 100) + "}]}}", "nested deeper"},
		"long ancestry":         {"classes:\n  C0: {}\n" + repeated(200, "  C%[2]d: {parent: C%[1]d}"), "chain of parents"},
		"many wide classes":     {"classes:\n" + repeated(100, "  C%[2]d: {properties: [{name: a%[1]d, type: bool, count: 60000}]}"), "limit of 64 MiB"},
		"a long name":           {"enums: {? " + strings.Repeat("x", 2000) + ": 1}", "longer than the limit"},
	} {
		if _, err := tryCompile(0, c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", name, err, c.want)
		}
	}
}

func FuzzSchema(f *testing.F) {
	f.Add(game, "structs: {Item: {members: [{name: Wear, type: text, after: Tag, max_length: 9}]}}", uint8(0))
	f.Add(sizedGame, "classes: {Actor: {replace: true}}", uint8(3))
	f.Add("structs: {A: &a {members: [{name: a, type: A}]}, B: {<<: *a}}", "engine: 4.27", uint8(29))
	f.Fuzz(func(t *testing.T, first, second string, version uint8) {
		s, err := tryCompile(14+int(version)%30, first, second)
		if err != nil {
			if !strings.Contains(err.Error(), ".yaml") {
				t.Fatalf("the error names no file: %v", err)
			}
			return
		}
		for _, k := range s.Classes {
			if k.Parent != nil && !slices.Equal(k.Fields[:len(k.Parent.Fields)], k.Parent.Fields) {
				t.Fatalf("%s does not start with its parent's fields", k.Name)
			}
		}
		for _, size := range s.Sizes() {
			if size.MinBits < 0 || size.Unbounded == "" && size.MaxBits < size.MinBits || size.BreaksBy > 0 && size.BreaksAt > size.BreaksBy {
				t.Fatalf("%+v", size)
			}
		}
	})
}
