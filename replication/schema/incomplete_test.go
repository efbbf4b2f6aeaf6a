package schema

import (
	"strings"
	"testing"
)

const marked = `
version: 1
structs:
  Gear: {incomplete: cannot parse Wear, members: [{name: Count, type: int32}]}
classes:
  Locker:
    parent: Actor
    incomplete: cannot parse Open
    properties: [{name: Gear, type: Gear}, {name: Code, type: int32}]
    rpcs: [{name: Put, params: [{name: Gear, type: Gear}]}]
  BigLocker: {parent: Locker}
  Lever: {unknown_parent: Grippable}
`

func TestAnIncompleteStructBoundsNothingThatHoldsIt(t *testing.T) {
	for layer, want := range map[string]int{"version: 1": 3, "{version: 1, structs: {Gear: {incomplete: false}}}": 0} {
		unbounded := 0
		for _, size := range compile(t, 0, marked, layer).Sizes() {
			if strings.Contains(size.Unbounded, "cannot parse Wear") {
				unbounded++
			}
		}
		if unbounded != want {
			t.Errorf("with %s, %d sizes have no bound; want %d", layer, unbounded, want)
		}
	}
}

func TestAClassIsIncompleteUntilAnOverlayMendsIt(t *testing.T) {
	for _, c := range []struct{ overlay, class, want string }{
		{"", "BigLocker", "cannot parse Open"},
		{"Locker: {incomplete: false}", "BigLocker", "Gear is incomplete: cannot parse Wear"},
		{"Locker: {incomplete: false, properties: [{name: Gear, type: int32}]}", "BigLocker", ""},
		{"", "Lever", "Grippable, the parent of Lever, is not in the schema"},
		{"Lever: {parent: Actor}", "Lever", ""},
		{"Grippable: {parent: Actor}", "Lever", ""},
	} {
		k := compile(t, 0, marked, "{version: 1, classes: {"+c.overlay+"}}").Class(c.class)
		if k.Incomplete != c.want || k.HandlesAssumed != (c.want != "") || c.want == "" && !k.Is("Actor") {
			t.Errorf("with {%s}, %s is incomplete for %q; want %q", c.overlay, c.class, k.Incomplete, c.want)
		}
	}
}

func TestOnlyAByteEnumIsNarrowBefore427(t *testing.T) {
	const text = `{version: 1, enums: {EByte: 4, EClass: {max: 4, class: true}},
  classes: {A: {properties: [{name: B, type: EByte}, {name: C, type: EClass}]}}}`
	for netVersion, want := range map[int][2]int{14: {2, 3}, 16: {2, 3}, 17: {3, 3}} {
		p := compile(t, netVersion, text).Class("A").Properties
		if got := [2]int{p[0].Type.Bits, p[1].Type.Bits}; got != want {
			t.Errorf("net version %d: got widths %v, want %v", netVersion, got, want)
		}
	}
}
