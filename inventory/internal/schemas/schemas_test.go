package schemas

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"repprof/inventory/internal/game"
	"repprof/replication/schema"
)

// spawned lists the stock classes that the game sends as they are.
var spawned = []string{"PlayerController", "PlayerState", "GameState"}

// layout digests all that a decoder takes from a map's schema to name its bits.
func layout(s *schema.Schema) string {
	w := sha256.New()
	fmt.Fprintln(w, s.Tags.Fast, s.Tags.Bits, s.Tags.FirstSegment, s.Tags.ContainerCountBits, s.Tags.Names)
	classes := slices.DeleteFunc(slices.Clone(s.Classes), func(c *schema.Class) bool { return c.Stock && !slices.Contains(spawned, c.Name) })
	slices.SortFunc(classes, func(a, b *schema.Class) int { return strings.Compare(a.Name, b.Name) })
	for _, c := range classes {
		fmt.Fprintln(w, c.Name, c.Movement.LocationScale, c.Movement.VelocityScale, c.Movement.ShortRotation)
		for _, h := range c.Handles {
			// The game never sends root motion, whose layout the first release lacked.
			fmt.Fprintln(w, h.Name, strings.Replace(h.Type.Name, "RootMotionSourceGroup", "opaque", 1))
		}
		for _, f := range c.Fields {
			if f.RPC != nil {
				fmt.Fprintln(w, f.RPC.Name)
			} else {
				fmt.Fprintln(w, f.Property.Name)
			}
		}
		if !c.Stock {
			describe(w, c.Properties)
			for _, rpc := range c.RPCs {
				describe(w, rpc.Params)
			}
		}
	}
	return fmt.Sprintf("%.8x", w.Sum(nil))
}

func describe(w io.Writer, members []*schema.Member) {
	for _, m := range members {
		fmt.Fprintln(w, m.Name, m.Count, m.Plain, m.PresenceBit, m.When, m.Unless)
		for t := m.Type; t != nil; t = t.Elem {
			if fmt.Fprintln(w, t.Name, t.Bits, t.Max); t.Struct != nil {
				fmt.Fprintln(w, t.Struct.NetSerialize)
				describe(w, t.Struct.Members)
			}
		}
	}
}

// A line of layouts.txt is never changed or removed, for captures of that map exist.
func TestNoMapChangesItsLayout(t *testing.T) {
	text, err := os.ReadFile("testdata/layouts.txt")
	if err != nil {
		t.Fatal(err)
	}
	released := map[string]string{}
	for line := range strings.Lines(string(text)) {
		name, digest, _ := strings.Cut(strings.TrimSpace(line), " ")
		if released[name] = digest; Of(name) == nil {
			t.Errorf("%s is gone, so its captures no longer decode", name)
		}
	}
	for _, name := range Maps() {
		if got := layout(Compile(name)); released[name] == "" {
			t.Errorf("add this line to testdata/layouts.txt: %s %s", name, got)
		} else if got != released[name] {
			t.Errorf("%s has another layout, so its captures no longer decode; give the new layout a new map", name)
		}
	}
}

func TestOtherMapsHaveNoSchema(t *testing.T) {
	for _, name := range []string{"", Folder, "V1/Match", Folder + "V0/Match", "/Game/Maps/Entry"} {
		if Of(name) != nil {
			t.Errorf("%q has a schema", name)
		}
	}
}

func TestEveryItemHasATag(t *testing.T) {
	names := Compile(Folder + "V1/Inventory").Tags.Names
	seen := map[string]bool{}
	for n := range game.ItemTags {
		tag := game.ItemTag(n)
		if seen[tag] || !game.ItemExists(tag) || !slices.Contains(names, tag) {
			t.Errorf("%s is repeated, or unknown to the game or its schema", tag)
		}
		seen[tag] = true
	}
}
