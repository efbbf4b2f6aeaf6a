package engine

import "testing"

func TestConditionWidens(t *testing.T) {
	for _, c := range []struct {
		a, b           string
		forth, andBack bool
	}{
		{"owner_only", "none", true, false}, {"never", "initial_only", true, false}, {"custom", "", true, false},
		{"autonomous_only", "owner_only", true, false}, {"skip_owner", "simulated_only", true, false},
		{"owner_only", "skip_owner", true, true}, {"owner_only", "dynamic", true, true},
		{"owner_only", "replay_or_owner", false, false}, {"skip_replay", "none", false, false},
	} {
		if forth, back := ConditionWidens(c.a, c.b), ConditionWidens(c.b, c.a); forth != c.forth || back != c.andBack {
			t.Errorf("from %q to %q: got %t, and back %t", c.a, c.b, forth, back)
		}
	}
}
