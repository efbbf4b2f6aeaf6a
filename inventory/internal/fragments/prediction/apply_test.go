package prediction_test

import (
	"errors"
	"slices"
	"testing"

	"repprof/inventory/internal/fragments/prediction"
	"repprof/inventory/internal/fragments/registry"
	"repprof/inventory/internal/fragments/worldtest"
)

const (
	a, b    = worldtest.A, worldtest.B
	ground  = prediction.Ground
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
	s.backpack = s.Put(registry.Bag(a), registry.Backpack, 1)
	s.sword = s.Put(registry.Inside(s.backpack), registry.Sword, 1, registry.Fragment{Kind: registry.Durability, Value: 12})
	s.rifle = s.Put(registry.Bag(a), registry.Rifle, 1)
	s.bullets = s.Put(registry.Bag(a), registry.Bullets, 40)
	s.fresh = s.Put(registry.Bag(a), registry.Ration, 3)
	s.stale = s.Put(registry.Bag(a), registry.Ration, 4, registry.Fragment{Kind: registry.Condition, Value: 5})
	s.spare = s.Put(registry.Bag(b), registry.Bullets, 50)
	s.rations = s.Put(registry.Bag(b), registry.Ration, 2)
	return s
}

func everywhere() *prediction.Caller {
	return &prediction.Caller{May: func(registry.InventoryID) bool { return true }}
}

func TestEachOperationAndItsRollback(t *testing.T) {
	s := newScene(t)
	gone := func(h registry.Handle) bool { _, ok := s.Items.Find(h); return !ok }
	for name, c := range map[string]struct {
		ops  []prediction.Op
		done func(made []registry.Handle) bool
	}{
		"move": {
			[]prediction.Op{{Kind: prediction.Move, From: a, To: a, Item: s.rifle, Target: s.backpack, Slot: 3}},
			func([]registry.Handle) bool { return s.Items.Slots(registry.Inside(s.backpack))[3] == s.rifle },
		},
		"transfer": {
			[]prediction.Op{{Kind: prediction.Transfer, From: a, To: b, Item: s.backpack, Slot: anySlot}},
			func([]registry.Handle) bool { return s.Items.InventoryOf(s.sword) == b },
		},
		"split": {
			[]prediction.Op{{Kind: prediction.Split, From: a, To: b, Item: s.stale, Slot: anySlot, Quantity: 1}},
			func(made []registry.Handle) bool {
				part, rest := s.Item(made[0]), s.Item(s.stale)
				return part.Quantity == 1 && rest.Quantity == 3 && slices.Equal(part.Fragments, rest.Fragments)
			},
		},
		"merge what fits": {
			[]prediction.Op{{Kind: prediction.Merge, From: a, To: b, Item: s.bullets, Target: s.spare}},
			func([]registry.Handle) bool {
				return s.Item(s.bullets).Quantity == 30 && s.Item(s.spare).Quantity == 60
			},
		},
		"merge all": {
			[]prediction.Op{{Kind: prediction.Merge, From: a, To: b, Item: s.fresh, Target: s.rations}},
			func([]registry.Handle) bool { return gone(s.fresh) && s.Item(s.rations).Quantity == 5 },
		},
		"equip twice": {
			[]prediction.Op{{Kind: prediction.Equip, From: a, To: a, Item: s.sword}, {Kind: prediction.Equip, From: a, To: a, Item: s.rifle}},
			func([]registry.Handle) bool {
				return s.Item(s.rifle).Parent == registry.Equipment(a) && s.Item(s.sword).Parent == registry.Bag(a)
			},
		},
		"drop": {
			[]prediction.Op{{Kind: prediction.Drop, From: a, To: ground, Item: s.backpack}},
			func([]registry.Handle) bool { return gone(s.sword) && len(s.Pickups[s.backpack][1].Fragments) == 1 },
		},
		"drop and pick up": {
			[]prediction.Op{
				{Kind: prediction.Drop, From: a, To: ground, Item: s.backpack},
				{Kind: prediction.PickUp, From: ground, To: b, Item: s.backpack, Slot: anySlot},
			},
			func(made []registry.Handle) bool {
				return gone(s.sword) && len(s.Pickups) == 0 && s.Item(made[1]).Fragments[0].Value == 12
			},
		},
		"add and remove": {
			[]prediction.Op{
				{Kind: prediction.Remove, From: a, To: a, Item: s.backpack},
				{Kind: prediction.Add, From: a, To: a, Snapshot: registry.NewSnapshot(worldtest.Goods.Definition(registry.Vest), 1)},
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
	first := prediction.Op{Kind: prediction.Drop, From: a, To: ground, Item: s.rifle}
	before := s.String()
	for name, c := range map[string]struct {
		op   prediction.Op
		want error
	}{
		"add":               {prediction.Op{Kind: prediction.Add, From: a, To: a}, prediction.ErrServerOnly},
		"remove":            {prediction.Op{Kind: prediction.Remove, From: a, To: a, Item: s.sword}, prediction.ErrServerOnly},
		"unknown kind":      {prediction.Op{Kind: prediction.Kinds, From: a, To: a, Item: s.sword}, prediction.ErrInvalid},
		"move across":       {prediction.Op{Kind: prediction.Move, From: a, To: b, Item: s.sword}, prediction.ErrInvalid},
		"wrong inventory":   {prediction.Op{Kind: prediction.Move, From: b, To: b, Item: s.sword}, prediction.ErrElsewhere},
		"dropped item":      {prediction.Op{Kind: prediction.Equip, From: a, To: a, Item: s.rifle}, registry.ErrStale},
		"equip bullets":     {prediction.Op{Kind: prediction.Equip, From: a, To: a, Item: s.bullets}, prediction.ErrInvalid},
		"split all":         {prediction.Op{Kind: prediction.Split, From: a, To: a, Item: s.fresh, Slot: anySlot, Quantity: 3}, registry.ErrQuantity},
		"split below zero":  {prediction.Op{Kind: prediction.Split, From: a, To: a, Item: s.fresh, Slot: anySlot, Quantity: -1}, registry.ErrQuantity},
		"merge with itself": {prediction.Op{Kind: prediction.Merge, From: a, To: a, Item: s.fresh, Target: s.fresh}, prediction.ErrInvalid},
		"other definition":  {prediction.Op{Kind: prediction.Merge, From: a, To: a, Item: s.fresh, Target: s.bullets}, prediction.ErrMismatch},
		"other condition":   {prediction.Op{Kind: prediction.Merge, From: a, To: a, Item: s.fresh, Target: s.stale}, prediction.ErrMismatch},
		"overfull stack":    {prediction.Op{Kind: prediction.Merge, From: a, To: b, Item: s.bullets, Target: s.spare, Quantity: 11}, registry.ErrNoRoom},
		"no pickup":         {prediction.Op{Kind: prediction.PickUp, From: ground, To: a, Item: s.sword}, prediction.ErrNoPickup},
	} {
		if _, err := s.Serve(everywhere(), 1, []prediction.Op{first, c.op}); !errors.Is(err, c.want) || s.String() != before {
			t.Fatalf("%s: got %v, want %v and no change:\n%v", name, err, c.want, s)
		}
	}

	onlyB := &prediction.Caller{May: func(id registry.InventoryID) bool { return id == b }}
	theft := prediction.Op{Kind: prediction.Transfer, From: a, To: b, Item: s.rifle, Slot: anySlot}
	if _, err := s.Serve(onlyB, 1, []prediction.Op{theft}); !errors.Is(err, prediction.ErrForbidden) {
		t.Errorf("taking from another's inventory: %v", err)
	}
}

func TestInventoriesAndPickupsAreBounded(t *testing.T) {
	w := worldtest.New(t)
	backpacks := []registry.Handle{w.Put(registry.Bag(a), registry.Backpack, 1)}
	for i := range prediction.MaxItems - 1 {
		backpacks = append(backpacks, w.Put(registry.Inside(backpacks[i/6]), registry.Backpack, 1))
	}
	sword := w.Put(registry.Bag(b), registry.Sword, 1)
	before := w.String()
	for _, op := range []prediction.Op{
		{Kind: prediction.Transfer, From: b, To: a, Item: sword, Slot: anySlot},
		{Kind: prediction.Drop, From: a, To: ground, Item: backpacks[0]},
	} {
		if _, err := w.Execute(op); !errors.Is(err, registry.ErrNoRoom) || w.String() != before {
			t.Errorf("%v: got %v, want ErrNoRoom and no change", op.Kind, err)
		}
	}
	_, err := w.Execute(prediction.Op{Kind: prediction.Move, From: a, To: a, Item: backpacks[1], Slot: anySlot})
	worldtest.Must(t, err)
}

func TestOneSideIsEnoughToResolveADefinition(t *testing.T) {
	const gems, gem = registry.InventoryID(3), registry.DefinitionID(500)
	shiny := registry.Fragment{Kind: registry.Condition, Value: 9}
	c, err := registry.NewCatalog(nil, []registry.Spec{{
		Traits:  registry.Traits{ID: gem, Name: "Gem", MaxStack: 9},
		Entries: []registry.FragmentEntry{{Inline: &shiny}},
	}})
	worldtest.Must(t, err)
	w := worldtest.New(t)
	worldtest.Must(t, w.Items.AddInventory(gems, c, 4))
	tx, err := w.Execute(
		prediction.Op{Kind: prediction.Add, From: gems, To: gems, Snapshot: registry.NewSnapshot(c.Definition(gem), 2)},
		prediction.Op{Kind: prediction.Add, From: gems, To: gems, Slot: 1, Snapshot: registry.NewSnapshot(c.Definition(gem), 3, registry.Fragment{Kind: registry.Condition})},
	)
	worldtest.Must(t, err)
	two, three := tx.Made[0], tx.Made[1]

	_, err = w.Execute(prediction.Op{Kind: prediction.Transfer, From: gems, To: a, Item: two})
	worldtest.Must(t, err)
	if _, err = w.Execute(prediction.Op{Kind: prediction.Transfer, From: a, To: b, Item: two}); !errors.Is(err, registry.ErrUnresolved) {
		t.Errorf("neither side knows gems, yet: %v", err)
	}
	// Gems do not require matching fragments, so these merge although they differ.
	_, err = w.Execute(prediction.Op{Kind: prediction.Merge, From: a, To: gems, Item: two, Target: three})
	if err != nil || w.Item(three).Quantity != 5 {
		t.Errorf("merge: %v:\n%v", err, w)
	}
}

func TestAClientCanUseAStackThatItHasOnlyJustSplitOff(t *testing.T) {
	s, caller := newScene(t), everywhere()
	tx, err := s.Serve(caller, 7, []prediction.Op{{Kind: prediction.Split, From: a, To: a, Item: s.bullets, Slot: anySlot, Quantity: 5}})
	worldtest.Must(t, err)
	next := []prediction.Op{{Kind: prediction.Transfer, From: a, To: b, Item: registry.Provisional(7, 0), Slot: anySlot}}
	if _, err := s.Serve(everywhere(), 8, next); !errors.Is(err, registry.ErrStale) {
		t.Errorf("another client used the provisional handle: %v", err)
	}
	if _, err := s.Serve(caller, 8, next); err != nil || s.Items.InventoryOf(tx.Made[0]) != b {
		t.Errorf("%v:\n%v", err, s)
	}
}
