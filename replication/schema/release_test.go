package schema

import (
	"strings"
	"testing"
)

func TestGatesChooseByReleaseAndNetVersion(t *testing.T) {
	const game = `
structs:
  Late: {since: 5.3, members: [{name: A, type: bool}]}
classes:
  Crate:
    properties:
      - {name: Size, type: uint8, until: 5.2}
      - {name: Lid, type: bool, since: 34}
      - {name: Size, type: Late, since: 5.3}
    rpcs:
      - {name: Open, since: 4.26, until: 17}
`
	for engine, want := range map[string]string{"4.25": "Size", "4.27": "Size Open", "5.2": "Size", "5.3": "Size.A", "5.4": "Lid Size.A"} {
		k := compile(t, 0, "engine: "+engine, game).Class("Crate")
		var got []string
		for _, h := range k.Handles {
			got = append(got, h.Name)
		}
		for _, r := range k.RPCs {
			got = append(got, r.Name)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", engine, got, want)
		}
	}
}

func TestBadGatesAndSettings(t *testing.T) {
	for text, want := range map[string]string{
		"classes: {A: {since: 5.4, until: 5.3}}":                                 "applies to no engine",
		"classes: {A: {since: 5.10}}":                                            `unknown engine "5.10"`,
		"classes: {A: {rpcs: [{name: B, until: 5.3}, {name: b, since: 32}]}}":    "given twice",
		"classes: {A: {net_update_frequency: NaN}}":                              "updates a second",
		"classes: {A: {properties: [{name: B, type: bool, until: the-future}]}}": "whole number",
	} {
		if _, err := tryCompile(0, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestDefaultsBoundWhatHasNoBound(t *testing.T) {
	s := compile(t, 0, `
limits: {multicasts_per_update: 5}
classes:
  Chest:
    parent: Actor
    net_update_frequency: 2.5
    properties:
      - {name: Labels, type: array<string>}
      - {name: Own, type: array<name>, max_items: 3, max_length: 4}
      - {name: Gold, type: int32}
  BigChest: {parent: Chest}
`, "defaults: {max_items: 10, max_length: 20}")
	for i, want := range [][2]int{{10, 20}, {3, 4}, {0, 0}} {
		if m := s.Class("Chest").Properties[i]; [2]int{m.MaxItems, m.MaxLength} != want {
			t.Errorf("%s: got %d items of %d characters, want %v", m.Name, m.MaxItems, m.MaxLength, want)
		}
	}
	if size := sizeOf(t, s, "Chest.Labels"); size.Unbounded != "" {
		t.Errorf("with defaults, %s", size.Unbounded)
	}
	if got := s.Class("BigChest").NetUpdateFrequency; got != 2.5 || s.Limits.MulticastsPerUpdate != 5 {
		t.Errorf("got %v updates a second, and limits %+v", got, s.Limits)
	}
}

func TestCompileAsOutranksTheFiles(t *testing.T) {
	set, err := Parse("game.yaml", []byte("{engine: 5.7, tags: {fast: true, names: [A, B, C]}}"))
	if err != nil {
		t.Fatal(err)
	}
	for release, handles := range map[string]int{"5.2": 46, "5.3": 47} {
		s, err := set.CompileAs(Release{Engine: release})
		if err != nil || s.NetVersion != 32 || len(s.Class("Character").Handles) != handles {
			t.Fatalf("%s: %v", release, err)
		}
		same, wider := s.WithTagBits(2), s.WithTagBits(3)
		if len(same.Tags.Names) != 3 || wider.Tags.Bits != 3 || wider.Tags.Names != nil || s.Tags.Bits != 2 {
			t.Errorf("got %+v and %+v from %+v", same.Tags, wider.Tags, s.Tags)
		}
	}
}
