package registry_test

import (
	"errors"
	"slices"
	"testing"

	"repprof/inventory/internal/fragments/registry"
	"repprof/inventory/internal/fragments/worldtest"
)

var bag = registry.Bag(worldtest.A)

func TestAStaleHandleNeverResolves(t *testing.T) {
	w := worldtest.New(t)
	old := w.Put(bag, registry.Sword, 1)
	w.Items.Destroy(old)
	fresh := w.Put(bag, registry.Rifle, 1)
	if fresh.ID != old.ID || fresh.Generation <= old.Generation {
		t.Fatalf("%v follows %v: want the same id in a later generation", fresh, old)
	}

	before := w.String()
	_, found := w.Items.Find(old)
	_, hasFragment := w.Items.Effective(old, registry.Durability)
	if found || hasFragment {
		t.Errorf("%v resolves", old)
	}
	w.Items.Destroy(old)
	for _, err := range []error{
		w.Items.Place(old, bag, 3),
		w.Items.SetQuantity(old, 1),
		w.Items.SetRuntime(old, registry.Fragment{Kind: registry.Durability}),
	} {
		if !errors.Is(err, registry.ErrStale) {
			t.Errorf("got %v, want ErrStale", err)
		}
	}
	if w.String() != before {
		t.Errorf("a stale handle changed the world:\n%v", w)
	}
}

func TestARestoredItemDoesNotRewindItsGeneration(t *testing.T) {
	w := worldtest.New(t)
	first := w.Item(w.Put(bag, registry.Sword, 1))
	w.Items.Destroy(first.Handle)
	second := w.Put(bag, registry.Sword, 1)
	w.Items.Destroy(second)
	worldtest.Must(t, w.Items.Insert(first))

	if h := w.Items.NewHandle(); h.ID == first.Handle.ID {
		t.Errorf("issued %v while %v is live", h, first.Handle)
	}
	w.Items.Destroy(first.Handle)
	if h := w.Items.NewHandle(); h == first.Handle || h == second {
		t.Errorf("issued %v twice", h)
	}
}

func TestPlaceKeepsTheStructureSound(t *testing.T) {
	w := worldtest.New(t)
	nest := []registry.Handle{w.Put(bag, registry.Pouch, 1)}
	for len(nest) < registry.MaxDepth {
		nest = append(nest, w.Put(registry.Inside(nest[len(nest)-1]), registry.Pouch, 1))
	}
	sword, pouch := w.Put(bag, registry.Sword, 1), w.Put(bag, registry.Pouch, 1)
	before := w.String()
	for name, c := range map[string]struct {
		item registry.Handle
		to   registry.Container
		slot int
		want error
	}{
		"into itself":          {pouch, registry.Inside(pouch), 0, registry.ErrCycle},
		"into its grandchild":  {nest[0], registry.Inside(nest[2]), 1, registry.ErrCycle},
		"below the last level": {sword, registry.Inside(nest[registry.MaxDepth-1]), 0, registry.ErrTooDeep},
		"with deep contents":   {nest[0], registry.Inside(pouch), 0, registry.ErrTooDeep},
		"onto another item":    {sword, bag, 0, registry.ErrNoRoom},
		"past the last slot":   {sword, bag, worldtest.Slots, registry.ErrNoRoom},
		"into a sword":         {pouch, registry.Inside(sword), 0, registry.ErrNoContainer},
		"into no inventory":    {pouch, registry.Bag(9), 0, registry.ErrNoContainer},
	} {
		if err := w.Items.Place(c.item, c.to, c.slot); !errors.Is(err, c.want) || w.String() != before {
			t.Errorf("%s: got %v, want %v and no change", name, err, c.want)
		}
	}

	w.Items.Destroy(nest[0])
	if w.Items.Len() != 2 {
		t.Errorf("a container's contents outlived it:\n%v", w)
	}
}

func TestQueries(t *testing.T) {
	w := worldtest.New(t)
	rifle := w.Put(bag, registry.Rifle, 1)
	worldtest.Must(t, w.Items.SetRuntime(rifle, registry.Fragment{Kind: registry.Ammo, Value: 7}))

	var all []registry.View
	for _, c := range []struct {
		registry.Fragment
		mutable bool
	}{
		{registry.Fragment{Kind: registry.Durability, Value: 100}, true},
		{registry.Fragment{Kind: registry.Ammo, Value: 7}, true},
		{registry.Fragment{Kind: registry.Rarity, Tag: "Item.Rarity.Rare"}, false},
		{registry.Fragment{Kind: registry.Category, Tag: "Item.Category.Weapon"}, false},
		{registry.Fragment{Kind: registry.AmmoType, Tag: "Item.AmmoType.Rifle"}, false},
	} {
		_, runtime := w.Items.Runtime(rifle, c.Kind)
		_, static := w.Items.Static(rifle, c.Kind)
		view, _ := w.Items.Effective(rifle, c.Kind)
		if view.Fragment != c.Fragment || view.Mutable() != c.mutable || runtime != c.mutable || static == c.mutable {
			t.Errorf("%v: runtime %t, static %t, effective %v from %v", c.Kind, runtime, static, view.Fragment, view.Source)
		}
		if err := w.Items.SetRuntime(rifle, c.Fragment); errors.Is(err, registry.ErrNotRuntime) == c.mutable {
			t.Errorf("setting %v: %v", c.Kind, err)
		}
		all = append(all, view)
	}
	if got := w.Items.AppendEffective(nil, rifle); !slices.Equal(got, all) {
		t.Errorf("all effective fragments: got %v, want %v", got, all)
	}
	if view, ok := w.Items.Effective(rifle, registry.Condition); ok {
		t.Errorf("a rifle has %v", view)
	}
	if records := w.Items.AllRuntime(w.Put(bag, registry.Bullets, 5)); len(records) != 0 {
		t.Errorf("an item with only static fragments has the records %v", records)
	}
}

// effectiveQueries asks about a rifle in a pouch in a backpack, in each way.
func effectiveQueries(t testing.TB) map[string]func() bool {
	w := worldtest.New(t)
	pouch := w.Put(registry.Inside(w.Put(bag, registry.Backpack, 1)), registry.Pouch, 1)
	rifle := w.Put(registry.Inside(pouch), registry.Rifle, 1)
	views := make([]registry.View, 0, registry.Kinds)
	return map[string]func() bool{
		"runtime": func() bool { _, ok := w.Items.Effective(rifle, registry.Ammo); return ok },
		"static":  func() bool { _, ok := w.Items.Effective(rifle, registry.Rarity); return ok },
		"absent":  func() bool { _, ok := w.Items.Effective(rifle, registry.Condition); return !ok },
		"all":     func() bool { return len(w.Items.AppendEffective(views, rifle)) == 5 },
	}
}

func TestEffectiveQueriesDoNotAllocate(t *testing.T) {
	for name, query := range effectiveQueries(t) {
		if allocs := testing.AllocsPerRun(100, func() { query() }); allocs != 0 || !query() {
			t.Errorf("%s: %v allocations, right answer: %t", name, allocs, query())
		}
	}
}

func BenchmarkEffective(b *testing.B) {
	for name, query := range effectiveQueries(b) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				query()
			}
		})
	}
}
