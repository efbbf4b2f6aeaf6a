package schema

import (
	"regexp"
	"slices"
	"testing"
)

const unbounded = `
version: 1
structs:
  Item: {members: [{name: Label, type: string, source: "Bag.h:4"}, {name: Count, type: int32}]}
  Save: {members: [{name: Slot, type: string}]}
classes:
  Bag:
    parent: Actor
    properties:
      - {name: Items, type: fastarray<Item>}
      - {name: "Old: #notes", type: array<text>}
      - {name: Few, type: array<uint8>, max_items: 4}
      - {name: Custom, type: delta}
      - {name: Hit, type: HitResult}
      - {name: Payload, type: InstancedStruct}
      - {name: Maybe, type: optional<int32>}
    rpcs:
      - {name: Say, params: [{name: To, type: name}, {name: Blob, type: opaque}]}
      - {name: Ping, params: []}
`

func unboundedSizes(s *Schema) (names []string) {
	for _, size := range s.Sizes() {
		if size.Class == "Bag" && size.Unbounded != "" {
			names = append(names, size.Name)
		}
	}
	return names
}

func TestDraftedBoundsAreAllThatIsWanted(t *testing.T) {
	s := compile(t, 0, unbounded)
	draft, wanted := s.DraftBounds()
	var got []string
	for _, line := range regexp.MustCompile(`# (max_\w+): N  # ([^,]+),`).FindAllStringSubmatch(string(draft), -1) {
		got = append(got, line[2]+" "+line[1])
	}
	want := []string{
		"HitResult.BoneName max_length", "Item.Label max_length", "Bag.Items max_items", "Bag.Old: #notes max_items", "Bag.Old: #notes max_length",
		"Bag.Custom max_bits", "Bag.Payload max_bits", "Bag.Say.To max_length", "Bag.Say.Blob max_bits",
	}
	if !slices.Equal(got, want) || wanted != len(want) {
		t.Errorf("got %d lines: %q", wanted, got)
	}
	if asDrafted := unboundedSizes(compile(t, 0, unbounded, string(draft))); !slices.Equal(asDrafted, unboundedSizes(s)) {
		t.Errorf("the draft as it stands leaves only %v without a bound", asDrafted)
	}
	filled := compile(t, 0, unbounded, regexp.MustCompile(`# (max_\w+): N`).ReplaceAllString(string(draft), "$1: 9"))
	if _, still := filled.DraftBounds(); still > 0 || unboundedSizes(filled) != nil {
		t.Errorf("once it is filled in, %d lines are wanted for %v", still, unboundedSizes(filled))
	}
	if got, want := sizeOf(t, s.WithBoundsOf(filled), "Bag.Items").MaxBits, sizeOf(t, filled, "Bag.Items").MaxBits; got != want || sizeOf(t, s, "Bag.Items").MaxBits != 0 {
		t.Errorf("with borrowed bounds, got %d bits, want %d", got, want)
	}
}

func TestASizeSaysThatItRestsOnDefaults(t *testing.T) {
	s := compile(t, 0, unbounded, "{version: 1, defaults: {max_items: 8, max_length: 16}}")
	for name, want := range map[string]string{"Bag.Items": "Bag.Items", "Item": "Item.Label", "Bag.Hit": "HitResult.BoneName", "Bag.Few": "", "Bag.Maybe": "", "Bag.Say": ""} {
		if got := sizeOf(t, s, name).Defaulted; got != want {
			t.Errorf("%s rests on the default of %q, want %q", name, got, want)
		}
	}
	if !sizeOf(t, s, "Save").Unused || sizeOf(t, s, "Item").Unused {
		t.Error("only Save should be unused")
	}
}
