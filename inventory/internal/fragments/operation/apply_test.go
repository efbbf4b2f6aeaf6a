package operation_test

import (
	"errors"
	"slices"
	"testing"

	"repprof/inventory/internal/fragments/catalog"
	"repprof/inventory/internal/fragments/goods"
	"repprof/inventory/internal/fragments/operation"
	"repprof/inventory/internal/fragments/registry"
	"repprof/inventory/internal/fragments/snapshot"
	"repprof/inventory/internal/fragments/worldtest"
)

const (
	a, b    = worldtest.A, worldtest.B
	ground  = operation.Ground
	anySlot = registry.AnySlot
)

// A scene is a world with some of everything.
type scene struct {
	worldtest.World
	backpack, sword, rifle, bullets, fresh, stale registry.Handle // in a; the sword is in the backpack
	spare, rations                                registry.Handle // in b
}

func newScene(t testing.TB) scene {
	s := scene{World: worldtest.New(t)}
	s.backpack = s.Put(registry.Bag(a), goods.Backpack, 1)
	s.sword = s.Put(registry.Inside(s.backpack), goods.Sword, 1, catalog.Fragment{Kind: catalog.Durability, Value: 12})
	s.rifle = s.Put(registry.Bag(a), goods.Rifle, 1)
	s.bullets = s.Put(registry.Bag(a), goods.Bullets, 40)
	s.fresh = s.Put(registry.Bag(a), goods.Ration, 3)
	s.stale = s.Put(registry.Bag(a), goods.Ration, 4, catalog.Fragment{Kind: catalog.Condition, Value: 5})
	s.spare = s.Put(registry.Bag(b), goods.Bullets, 50)
	s.rations = s.Put(registry.Bag(b), goods.Ration, 2)
	return s
}

func everywhere() *operation.Caller {
	return &operation.Caller{May: func(registry.InventoryID) bool { return true }}
}

func TestEachOperationAndItsRollback(t *testing.T) {
	s := newScene(t)
	gone := func(h registry.Handle) bool { _, ok := s.Items.Find(h); return !ok }
	for name, c := range map[string]struct {
		ops  []operation.Op
		done func(made []registry.Handle) bool
	}{
		"move": {
			[]operation.Op{{Kind: operation.Move, From: a, To: a, Item: s.rifle, Target: s.backpack, Slot: 3}},
			func([]registry.Handle) bool { return s.Items.Slots(registry.Inside(s.backpack))[3] == s.rifle },
		},
		"transfer": {
			[]operation.Op{{Kind: operation.Transfer, From: a, To: b, Item: s.backpack, Slot: anySlot}},
			func([]registry.Handle) bool { return s.Items.InventoryOf(s.sword) == b },
		},
		"split": {
			[]operation.Op{{Kind: operation.Split, From: a, To: b, Item: s.stale, Slot: anySlot, Quantity: 1}},
			func(made []registry.Handle) bool {
				part, rest := s.Item(made[0]), s.Item(s.stale)
				return part.Quantity == 1 && rest.Quantity == 3 && slices.Equal(part.Fragments, rest.Fragments)
			},
		},
		"merge what fits": {
			[]operation.Op{{Kind: operation.Merge, From: a, To: b, Item: s.bullets, Target: s.spare}},
			func([]registry.Handle) bool {
				return s.Item(s.bullets).Quantity == 30 && s.Item(s.spare).Quantity == 60
			},
		},
		"merge all": {
			[]operation.Op{{Kind: operation.Merge, From: a, To: b, Item: s.fresh, Target: s.rations}},
			func([]registry.Handle) bool { return gone(s.fresh) && s.Item(s.rations).Quantity == 5 },
		},
		"equip twice": {
			[]operation.Op{{Kind: operation.Equip, From: a, To: a, Item: s.sword}, {Kind: operation.Equip, From: a, To: a, Item: s.rifle}},
			func([]registry.Handle) bool {
				return s.Item(s.rifle).Parent == registry.Equipment(a) && s.Item(s.sword).Parent == registry.Bag(a)
			},
		},
		"drop": {
			[]operation.Op{{Kind: operation.Drop, From: a, To: ground, Item: s.backpack}},
			func([]registry.Handle) bool { return gone(s.sword) && len(s.Pickups[s.backpack][1].Fragments) == 1 },
		},
		"drop and pick up": {
			[]operation.Op{
				{Kind: operation.Drop, From: a, To: ground, Item: s.backpack},
				{Kind: operation.PickUp, From: ground, To: b, Item: s.backpack, Slot: anySlot},
			},
			func(made []registry.Handle) bool {
				return gone(s.sword) && len(s.Pickups) == 0 && s.Item(made[1]).Fragments[0].Value == 12
			},
		},
		"add and remove": {
			[]operation.Op{
				{Kind: operation.Remove, From: a, To: a, Item: s.backpack},
				{Kind: operation.Add, From: a, To: a, Snapshot: snapshot.Of(worldtest.Goods.Definition(goods.Vest), 1)},
			},
			func(made []registry.Handle) bool { return gone(s.sword) && s.Item(made[0]).Fragments[0].Value == 80 },
		},
	} {
		before := s.String()
		tx, err := s.Execute(c.ops...)
		if err != nil || !c.done(tx.Made) {
			t.Fatalf("%s: %v:\n%v", name, err, s)
		}
		if err := tx.Rollback(); err != nil || s.String() != before {
			t.Fatalf("rollback of %s: %v:\n%v", name, err, s)
		}
	}
}

// Each refusal follows a step that worked, which the server must roll back.
func TestARefusedTransactionChangesNothing(t *testing.T) {
	s := newScene(t)
	first := operation.Op{Kind: operation.Drop, From: a, To: ground, Item: s.rifle}
	before := s.String()
	for name, c := range map[string]struct {
		op   operation.Op
		want error
	}{
		"add":               {operation.Op{Kind: operation.Add, From: a, To: a}, operation.ErrServerOnly},
		"remove":            {operation.Op{Kind: operation.Remove, From: a, To: a, Item: s.sword}, operation.ErrServerOnly},
		"unknown kind":      {operation.Op{Kind: operation.Kinds, From: a, To: a, Item: s.sword}, operation.ErrInvalid},
		"move across":       {operation.Op{Kind: operation.Move, From: a, To: b, Item: s.sword}, operation.ErrInvalid},
		"wrong inventory":   {operation.Op{Kind: operation.Move, From: b, To: b, Item: s.sword}, operation.ErrElsewhere},
		"dropped item":      {operation.Op{Kind: operation.Equip, From: a, To: a, Item: s.rifle}, registry.ErrStale},
		"equip bullets":     {operation.Op{Kind: operation.Equip, From: a, To: a, Item: s.bullets}, operation.ErrInvalid},
		"split all":         {operation.Op{Kind: operation.Split, From: a, To: a, Item: s.fresh, Slot: anySlot, Quantity: 3}, registry.ErrQuantity},
		"split below zero":  {operation.Op{Kind: operation.Split, From: a, To: a, Item: s.fresh, Slot: anySlot, Quantity: -1}, registry.ErrQuantity},
		"merge with itself": {operation.Op{Kind: operation.Merge, From: a, To: a, Item: s.fresh, Target: s.fresh}, operation.ErrInvalid},
		"other definition":  {operation.Op{Kind: operation.Merge, From: a, To: a, Item: s.fresh, Target: s.bullets}, operation.ErrMismatch},
		"other condition":   {operation.Op{Kind: operation.Merge, From: a, To: a, Item: s.fresh, Target: s.stale}, operation.ErrMismatch},
		"overfull stack":    {operation.Op{Kind: operation.Merge, From: a, To: b, Item: s.bullets, Target: s.spare, Quantity: 11}, registry.ErrNoRoom},
		"no pickup":         {operation.Op{Kind: operation.PickUp, From: ground, To: a, Item: s.sword}, operation.ErrNoPickup},
	} {
		if _, err := s.Serve(everywhere(), 1, []operation.Op{first, c.op}); !errors.Is(err, c.want) || s.String() != before {
			t.Fatalf("%s: got %v, want %v and no change:\n%v", name, err, c.want, s)
		}
	}

	onlyB := &operation.Caller{May: func(id registry.InventoryID) bool { return id == b }}
	theft := operation.Op{Kind: operation.Transfer, From: a, To: b, Item: s.rifle, Slot: anySlot}
	if _, err := s.Serve(onlyB, 1, []operation.Op{theft}); !errors.Is(err, operation.ErrForbidden) {
		t.Errorf("taking from another's inventory: %v", err)
	}
}

func TestInventoriesAndPickupsAreBounded(t *testing.T) {
	w := worldtest.New(t)
	backpacks := []registry.Handle{w.Put(registry.Bag(a), goods.Backpack, 1)}
	for i := range operation.MaxItems - 1 {
		backpacks = append(backpacks, w.Put(registry.Inside(backpacks[i/6]), goods.Backpack, 1))
	}
	sword := w.Put(registry.Bag(b), goods.Sword, 1)
	before := w.String()
	for _, op := range []operation.Op{
		{Kind: operation.Transfer, From: b, To: a, Item: sword, Slot: anySlot},
		{Kind: operation.Drop, From: a, To: ground, Item: backpacks[0]},
	} {
		if _, err := w.Execute(op); !errors.Is(err, registry.ErrNoRoom) || w.String() != before {
			t.Errorf("%v: got %v, want ErrNoRoom and no change", op.Kind, err)
		}
	}
	_, err := w.Execute(operation.Op{Kind: operation.Move, From: a, To: a, Item: backpacks[1], Slot: anySlot})
	worldtest.Must(t, err)
}

func TestOneSideIsEnoughToResolveADefinition(t *testing.T) {
	const gems, gem = registry.InventoryID(3), catalog.ID(500)
	shiny := catalog.Fragment{Kind: catalog.Condition, Value: 9}
	c, err := catalog.New(nil, []catalog.Spec{{
		Traits:  catalog.Traits{ID: gem, Name: "Gem", MaxStack: 9},
		Entries: []catalog.Entry{{Inline: &shiny}},
	}})
	worldtest.Must(t, err)
	w := worldtest.New(t)
	worldtest.Must(t, w.Items.AddInventory(gems, c, 4))
	tx, err := w.Execute(
		operation.Op{Kind: operation.Add, From: gems, To: gems, Snapshot: snapshot.Of(c.Definition(gem), 2)},
		operation.Op{Kind: operation.Add, From: gems, To: gems, Slot: 1, Snapshot: snapshot.Of(c.Definition(gem), 3, catalog.Fragment{Kind: catalog.Condition})},
	)
	worldtest.Must(t, err)
	two, three := tx.Made[0], tx.Made[1]

	_, err = w.Execute(operation.Op{Kind: operation.Transfer, From: gems, To: a, Item: two})
	worldtest.Must(t, err)
	if _, err = w.Execute(operation.Op{Kind: operation.Transfer, From: a, To: b, Item: two}); !errors.Is(err, snapshot.ErrUnresolved) {
		t.Errorf("neither side knows gems, yet: %v", err)
	}
	// Gems do not require matching fragments, so these merge although they differ.
	_, err = w.Execute(operation.Op{Kind: operation.Merge, From: a, To: gems, Item: two, Target: three})
	if err != nil || w.Item(three).Quantity != 5 {
		t.Errorf("merge: %v:\n%v", err, w)
	}
}

func TestAClientCanUseAStackThatItHasOnlyJustSplitOff(t *testing.T) {
	s, caller := newScene(t), everywhere()
	tx, err := s.Serve(caller, 7, []operation.Op{{Kind: operation.Split, From: a, To: a, Item: s.bullets, Slot: anySlot, Quantity: 5}})
	worldtest.Must(t, err)
	next := []operation.Op{{Kind: operation.Transfer, From: a, To: b, Item: registry.Provisional(7, 0), Slot: anySlot}}
	if _, err := s.Serve(everywhere(), 8, next); !errors.Is(err, registry.ErrStale) {
		t.Errorf("another client used the provisional handle: %v", err)
	}
	if _, err := s.Serve(caller, 8, next); err != nil || s.Items.InventoryOf(tx.Made[0]) != b {
		t.Errorf("%v:\n%v", err, s)
	}
}
