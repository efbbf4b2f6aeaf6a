package names

import "testing"

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"Hero", "hero", true}, {"Hero", "Heroes", false}, {"*", "", true}, {"*Pawn*", "BP_Pawn_C", true},
		{"a*a", "a", false}, {"a*b*b", "abb", true}, {"*.Items", "Bag.Items2", false}, {"Ammo[2]", "Ammo[2]", true},
	} {
		if got := Match(c.pattern, c.name); got != c.want {
			t.Errorf("Match(%q, %q) = %v", c.pattern, c.name, got)
		}
	}
}

func TestNearest(t *testing.T) {
	known := []string{"max_size", "max_p99_size", "rules", "to"}
	for name, want := range map[string]string{"max_szie": "max_size", "Rule": "rules", "colour": "", "x": ""} {
		if got := Nearest(name, known); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestHintCompletesAPartOfAName(t *testing.T) {
	known := []string{"BackpackComponentOld", "BackpackComponent", "BP_Hero_C"}
	for name, want := range map[string]string{"Backpack": `; did you mean "BackpackComponent"?`, "hero": `; did you mean "BP_Hero_C"?`, "pac": ""} {
		if got := Hint(name, known); got != want {
			t.Errorf("Hint(%q) = %q, want %q", name, got, want)
		}
	}
}
