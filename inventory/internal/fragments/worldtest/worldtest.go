// Package worldtest builds small worlds for tests, and checks their invariants.
package worldtest

import (
	"fmt"
	"strings"
	"testing"

	"repprof/inventory/internal/fragments/prediction"
	"repprof/inventory/internal/fragments/registry"
)

// The inventories of a new world, and the size of their bags.
const (
	A, B  registry.InventoryID = 1, 2
	Slots                      = 8
)

// Goods is the catalog of both.
var Goods = registry.Goods(registry.Static)

// A World stops its test when a step that should work does not.
type World struct {
	*prediction.World
	t testing.TB
}

// New returns a world with the empty inventories A and B.
func New(t testing.TB) World {
	w := World{prediction.NewWorld(), t}
	Must(t, w.Items.AddInventory(A, Goods, Slots))
	Must(t, w.Items.AddInventory(B, Goods, Slots))
	return w
}

// Must stops the test at an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Put makes a stack in the first free slot of a container.
func (w World) Put(in registry.Container, def registry.DefinitionID, quantity int, fragments ...registry.Fragment) registry.Handle {
	w.t.Helper()
	h, err := registry.Import(w.Items, registry.NewSnapshot(Goods.Definition(def), quantity, fragments...), in, registry.AnySlot, w.Items.NewHandle)
	Must(w.t, err)
	return h
}

// Item resolves a handle that must be live.
func (w World) Item(h registry.Handle) registry.Node {
	w.t.Helper()
	n, ok := w.Items.Find(h)
	if !ok {
		w.t.Fatalf("item %v does not resolve", h)
	}
	return n
}

// String describes the whole world. Equal worlds read the same.
func (w World) String() string {
	return fmt.Sprintln(w.Items.Len(), "items") + Describe(w.World, prediction.Ground, A, B)
}

// Describe lists all that is in some inventories.
func Describe(w *prediction.World, inventories ...registry.InventoryID) string {
	var text strings.Builder
	for _, id := range inventories {
		fmt.Fprintf(&text, "inventory %d\n", id)
		for _, n := range w.Contents(id) {
			fmt.Fprintf(&text, "  %v\n", n)
		}
	}
	return text.String()
}

// Census sums the quantities in some inventories, by definition and runtime
// fragments, as text. No operation that a client may ask for changes it.
func Census(w *prediction.World, inventories ...registry.InventoryID) string {
	sums := map[string]int{}
	for _, id := range inventories {
		for _, n := range w.Contents(id) {
			sums[fmt.Sprint(n.Definition, n.Fragments)] += n.Quantity
		}
	}
	return fmt.Sprint(sums)
}

// Sound checks that each of the world's items is reached exactly once from these
// inventories, in the slot that it names. One in a cycle would not be reached.
func Sound(w *prediction.World, inventories ...registry.InventoryID) error {
	seen := map[registry.Handle]bool{}
	live := 0
	for _, id := range inventories {
		for _, n := range w.Contents(id) {
			if seen[n.Handle] {
				return fmt.Errorf("item %v is in two places", n.Handle)
			}
			seen[n.Handle] = true
			if id == prediction.Ground {
				continue
			}
			live++
			if w.Items.Slots(n.Parent)[n.Slot] != n.Handle {
				return fmt.Errorf("item %v is not in slot %d of %v", n.Handle, n.Slot, n.Parent)
			}
		}
	}
	if live != w.Items.Len() {
		return fmt.Errorf("%d of %d items are in an inventory", live, w.Items.Len())
	}
	if w.Audit.Total > 0 {
		return fmt.Errorf("a rollback failed: %w", w.Audit.Records[0].Err)
	}
	return nil
}
