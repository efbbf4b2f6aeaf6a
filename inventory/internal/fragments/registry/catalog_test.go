package registry

import (
	"slices"
	"strings"
	"testing"
)

var (
	rare  = Fragment{Kind: Rarity, Tag: "Rare"}
	sharp = Fragment{Kind: Durability, Value: 100}
	sword = Traits{ID: 1, Name: "Sword", MaxStack: 1}
)

func TestEntriesAreResolvedOnce(t *testing.T) {
	assets, inline := map[string]Fragment{"rare": rare}, sharp
	c, err := NewCatalog(assets, []Spec{{sword, []FragmentEntry{{Asset: "rare", Storage: Static}, {Inline: &inline}}}})
	if err != nil {
		t.Fatal(err)
	}
	assets["rare"], inline.Value = Fragment{Kind: Rarity, Tag: "Common"}, 1

	d := c.Definition(1)
	if got := d.Fragments(Static); !slices.Equal(got, []Fragment{rare}) {
		t.Errorf("static fragments: %v", got)
	}
	if got := d.Fragments(Runtime); !slices.Equal(got, []Fragment{sharp}) {
		t.Errorf("runtime is the default storage, but holds %v", got)
	}
}

func TestBadDefinitions(t *testing.T) {
	with := func(entries ...FragmentEntry) []Spec { return []Spec{{sword, entries}} }
	for want, specs := range map[string][]Spec{
		"definition 1 (Sword): entry 1: has both": with(FragmentEntry{Asset: "rare", Inline: &sharp}),
		"has neither":              with(FragmentEntry{}),
		`no asset is named "epic"`: with(FragmentEntry{Asset: "epic"}),
		"entry 2: a second Rarity": with(FragmentEntry{Asset: "rare"}, FragmentEntry{Inline: &rare, Storage: Static}),
		"holds a tag":              with(FragmentEntry{Inline: &Fragment{Kind: Rarity}}),
		"holds a number":           with(FragmentEntry{Inline: &Fragment{Kind: Ammo, Tag: "Full"}}),
		"unknown fragment":         with(FragmentEntry{Inline: &Fragment{Kind: Kinds}}),
		"unknown storage":          with(FragmentEntry{Asset: "rare", Storage: 2}),
		"Sword has the same id":    {{Traits: sword}, {Traits: sword}},
		"ids start at 1":           {{Traits: Traits{MaxStack: 1}}},
		"at least 1":               {{Traits: Traits{ID: 1}}},
		"cannot stack":             {{Traits: Traits{ID: 1, MaxStack: 2, Slots: 1}}},
		"at most 255 slots":        {{Traits: Traits{ID: 1, MaxStack: 1, Slots: 256}}},
		"unknown equipment slot":   {{Traits: Traits{ID: 1, MaxStack: 1, Equip: Back + 1}}},
	} {
		if _, err := NewCatalog(map[string]Fragment{"rare": rare}, specs); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
