package prediction_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"repprof/inventory/internal/fragments/prediction"
	"repprof/inventory/internal/fragments/registry"
	"repprof/inventory/internal/fragments/worldtest"
)

func TestRollbackFailsLoudlyOnDrift(t *testing.T) {
	for want, disturb := range map[registry.Drift]func(s scene) error{
		registry.Partial:   func(s scene) error { s.Items.Destroy(s.sword); return nil },
		registry.Quantity:  func(s scene) error { return s.Items.SetQuantity(s.sword, 2) },
		registry.Placement: func(s scene) error { return s.Items.Place(s.backpack, registry.Bag(a), 7) },
		registry.Parent:    func(s scene) error { return s.Items.Place(s.backpack, registry.Bag(b), 7) },
		registry.ChildContainer: func(s scene) error {
			return s.Items.Place(s.rifle, registry.Inside(s.backpack), anySlot)
		},
	} {
		t.Run(want.String(), func(t *testing.T) {
			s := newScene(t)
			original := registry.TakeSnapshot(s.Items, s.backpack)
			tx, err := s.Predict(9, []prediction.Op{{Kind: prediction.Drop, From: a, To: ground, Item: s.backpack}})
			worldtest.Must(t, err)
			// The backpack comes back behind the journal's back, and then changes.
			_, err = registry.Restore(s.Items, original)
			worldtest.Must(t, errors.Join(err, disturb(s)))
			drifted := worldtest.Describe(s.World.World, a, b)

			var drift *registry.DriftError
			if err := tx.Rollback(); !errors.As(err, &drift) || drift.Drift != want {
				t.Fatalf("got %v, want drift in %v", err, want)
			}
			if got := worldtest.Describe(s.World.World, a, b); got != drifted {
				t.Errorf("the failed rollback changed the registry:\n%s", got)
			}
			if log := s.Audit.Records; len(log) != 1 || log[0].Key != 9 || !log[0].Before.Equal(original) || log[0].Err != drift {
				t.Errorf("audit: %+v", log)
			}
		})
	}
}

func TestRollbackSkipsWhatIsAlreadyBack(t *testing.T) {
	s := newScene(t)
	before, was := s.String(), s.Item(s.bullets)
	tx, err := s.Predict(1, []prediction.Op{{Kind: prediction.Transfer, From: a, To: b, Item: s.bullets, Slot: anySlot}})
	worldtest.Must(t, err)
	worldtest.Must(t, s.Items.Place(s.bullets, was.Parent, was.Slot))
	if err := tx.Rollback(); err != nil || s.String() != before || s.Audit.Total != 0 {
		t.Errorf("%v, with %d audit records:\n%v", err, s.Audit.Total, s)
	}
}

func TestRollbackRemovesOnlyTheRecordsThatThePredictionMade(t *testing.T) {
	s := newScene(t)
	tx, err := s.Predict(1, []prediction.Op{{Kind: prediction.Split, From: a, To: a, Item: s.fresh, Slot: anySlot, Quantity: 1}})
	worldtest.Must(t, err)
	part, aged := tx.Made[0], registry.Fragment{Kind: registry.Condition, Value: 60}
	worldtest.Must(t, s.Items.SetRuntime(s.fresh, aged))
	if len(s.Items.AllRuntime(part)) != 1 {
		t.Fatal("the split made no record")
	}
	worldtest.Must(t, tx.Rollback())
	if rest := s.Item(s.fresh); len(s.Items.AllRuntime(part)) != 0 || rest.Quantity != 3 || rest.Fragments[0] != aged {
		t.Errorf("after the rollback:\n%v", s)
	}
}

func TestRandomTransactionsConserveItemsAndRollBackExactly(t *testing.T) {
	ran := map[prediction.Kind]bool{}
	for seed := range uint64(40) {
		rng, s := rand.New(rand.NewPCG(seed, 0)), newScene(t)
		s.Put(registry.Bag(b), registry.Pouch, 1)
		s.Put(registry.Bag(b), registry.Backpack, 1)
		census := worldtest.Census(s.World.World, ground, a, b)
		var done []*prediction.Transaction
		var before []string
		for key := range uint32(80) {
			ops := make([]prediction.Op, 1+rng.IntN(2))
			for i := range ops {
				ops[i] = s.Random(rng, []registry.InventoryID{a, b})
			}
			was := s.String()
			if tx, err := s.Serve(everywhere(), key, ops); err == nil {
				done, before, ran[ops[0].Kind] = append(done, tx), append(before, was), true
			} else if s.String() != was {
				t.Fatalf("seed %d: refused (%v), but changed:\n%v", seed, err, s)
			}
			if err := worldtest.Sound(s.World.World, ground, a, b); err != nil || worldtest.Census(s.World.World, ground, a, b) != census {
				t.Fatalf("seed %d, after %v: %v:\n%v", seed, ops, err, s)
			}
		}
		for i, tx := range slices.Backward(done) {
			if err := tx.Rollback(); err != nil || s.String() != before[i] {
				t.Fatalf("seed %d, rollback %d: %v:\n%v\nwant:\n%s", seed, i, err, s, before[i])
			}
		}
	}
	if len(ran) != int(prediction.PickUp)+1 {
		t.Errorf("only these kinds ran: %v", ran)
	}
}
