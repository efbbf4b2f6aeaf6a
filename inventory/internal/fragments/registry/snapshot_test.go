package registry_test

import (
	"errors"
	"slices"
	"testing"

	"repprof/inventory/internal/fragments/registry"
	"repprof/inventory/internal/fragments/worldtest"
)

var worn = registry.Fragment{Kind: registry.Durability, Value: 12}

// packed returns a snapshot of a backpack that holds bullets and then a worn sword.
func packed(w worldtest.World) registry.Snapshot {
	backpack := w.Put(registry.Bag(worldtest.A), registry.Backpack, 1)
	w.Put(registry.Inside(backpack), registry.Bullets, 20)
	w.Put(registry.Inside(backpack), registry.Sword, 1, worn)
	return registry.TakeSnapshot(w.Items, backpack)
}

func TestASnapshotCarriesRuntimeFragmentsOnly(t *testing.T) {
	w := worldtest.New(t)
	s := packed(w)
	if len(s) != 3 || len(s[0].Fragments)+len(s[1].Fragments) != 0 || !slices.Equal(s[2].Fragments, []registry.Fragment{worn}) {
		t.Fatalf("got %v", s)
	}

	root, err := registry.Import(w.Items, s, registry.Bag(worldtest.B), 4, w.Items.NewHandle)
	worldtest.Must(t, err)
	if a, b := worldtest.Census(w.World, worldtest.A), worldtest.Census(w.World, worldtest.B); a != b || w.Item(root).Slot != 4 {
		t.Errorf("the copy differs:\n%v", w)
	}
	if _, ok := w.Items.Static(w.Items.Slots(registry.Inside(root))[1], registry.Rarity); !ok {
		t.Error("the copied sword has no rarity")
	}
}

// Each fault is in the last item, which an import that did not check first would reach too late.
func TestAFailedImportLeavesTheRegistryUntouched(t *testing.T) {
	fragments := func(list ...registry.Fragment) func(*registry.Node) {
		return func(n *registry.Node) { n.Fragments = list }
	}
	for name, c := range map[string]struct {
		spoil func(*registry.Node)
		want  error
	}{
		"static fragment":    {fragments(worn, registry.Fragment{Kind: registry.Rarity, Tag: "Item.Rarity.Legendary"}), registry.ErrNotRuntime},
		"foreign fragment":   {fragments(registry.Fragment{Kind: registry.Ammo, Value: 99}), registry.ErrNotRuntime},
		"unknown fragment":   {fragments(registry.Fragment{Kind: 200}), registry.ErrNotRuntime},
		"repeated fragment":  {fragments(worn, worn), registry.ErrMalformed},
		"wrong data":         {fragments(registry.Fragment{Kind: registry.Durability, Tag: "Mint"}), registry.ErrMalformed},
		"unknown definition": {func(n *registry.Node) { n.Definition = 999 }, registry.ErrUnresolved},
		"oversized stack":    {func(n *registry.Node) { n.Quantity = 2 }, registry.ErrQuantity},
		"made-up container":  {func(n *registry.Node) { n.Capacity = 2 }, registry.ErrMalformed},
		"shared slot":        {func(n *registry.Node) { n.Slot = 0 }, registry.ErrMalformed},
		"holds itself":       {func(n *registry.Node) { n.Parent = registry.Inside(n.Handle) }, registry.ErrMalformed},
		"repeated handle":    {func(n *registry.Node) { n.Handle = n.Parent.Holder }, registry.ErrMalformed},
	} {
		t.Run(name, func(t *testing.T) {
			w := worldtest.New(t)
			s := packed(w)
			before := w.String()
			c.spoil(&s[2])
			_, err := registry.Import(w.Items, s, registry.Bag(worldtest.B), registry.AnySlot, func() registry.Handle {
				t.Error("the import used up a handle")
				return w.Items.NewHandle()
			})
			if !errors.Is(err, c.want) || w.String() != before {
				t.Errorf("got %v, want %v and no change:\n%v", err, c.want, w)
			}
		})
	}
}

func TestRestoreImportsWhatIsAbsentUnderItsOriginalHandles(t *testing.T) {
	w := worldtest.New(t)
	s := packed(w)
	before := w.String()
	w.Items.Destroy(s.Root())
	if outcome, err := registry.Restore(w.Items, s); outcome != registry.Imported || w.String() != before {
		t.Errorf("outcome %d, %v:\n%v", outcome, err, w)
	}
}

func TestRestoreSkipsWhatIsPresentAndEqual(t *testing.T) {
	w := worldtest.New(t)
	s := packed(w)
	w.Items.Destroy(s[2].Handle)
	before := w.String()
	if outcome, err := registry.Restore(w.Items, s[:2]); outcome != registry.Skipped || w.String() != before {
		t.Errorf("outcome %d, %v:\n%v", outcome, err, w)
	}
}

func TestRestoreNeverSkipsFragmentData(t *testing.T) {
	w := worldtest.New(t)
	s := packed(w)
	before := w.String()
	worldtest.Must(t, w.Items.SetRuntime(s[2].Handle, registry.Fragment{Kind: registry.Durability, Value: 1}))
	if outcome, err := registry.Restore(w.Items, s); outcome != registry.Imported || w.String() != before {
		t.Errorf("outcome %d, %v:\n%v", outcome, err, w)
	}
}

func TestRestoreFailsWholeWhenItsPlaceIsTaken(t *testing.T) {
	w := worldtest.New(t)
	s := packed(w)
	w.Items.Destroy(s.Root())
	w.Put(registry.Bag(worldtest.A), registry.Vest, 1)
	before := w.String()
	if outcome, err := registry.Restore(w.Items, s); outcome != registry.Failed || !errors.Is(err, registry.ErrNoRoom) || w.String() != before {
		t.Errorf("outcome %d, %v:\n%v", outcome, err, w)
	}
}

// FuzzImport reads eight bytes as an item. Whatever they say, all of it goes in or none.
func FuzzImport(f *testing.F) {
	f.Add([]byte{1, byte(registry.Backpack), 1, 0, 0, 6, 9, 0, 2, byte(registry.Sword), 1, 1, 0, 0, 0, 50})
	f.Add([]byte{1, byte(registry.Pouch), 1, 1, 0, 3, byte(registry.Rarity), 0})
	f.Fuzz(func(t *testing.T, data []byte) {
		var s registry.Snapshot
		for b := range slices.Chunk(data[:len(data)&^7], 8) {
			n := registry.Node{Item: registry.Item{
				Handle: registry.Handle{ID: uint32(b[0])}, Definition: registry.DefinitionID(b[1]), Quantity: int(int8(b[2])),
				Parent: registry.Inside(registry.Handle{ID: uint32(b[3])}), Slot: int(int8(b[4])), Capacity: int(int8(b[5])),
			}}
			if kind := registry.FragmentKind(b[6]); kind <= registry.Kinds {
				n.Fragments = []registry.Fragment{{Kind: kind, Value: uint32(b[7])}}
			}
			s = append(s, n)
		}
		w := worldtest.New(t)
		want := len(s)
		if _, err := registry.Import(w.Items, s, registry.Bag(worldtest.A), 0, w.Items.NewHandle); err != nil {
			want = 0
		}
		if err := worldtest.Sound(w.World, worldtest.A); err != nil || w.Items.Len() != want {
			t.Fatalf("%v; want %d items:\n%v", err, want, w)
		}
	})
}
