package prediction_test

import (
	"slices"
	"testing"

	"repprof/inventory/internal/fragments/prediction"
	"repprof/inventory/internal/fragments/registry"
	"repprof/inventory/internal/fragments/worldtest"
)

// FuzzServe reads eight bytes as an operation. No request makes or destroys anything.
func FuzzServe(f *testing.F) {
	f.Add([]byte{byte(prediction.Transfer), 1, 2, 1, 0, 5, 0, 0, byte(prediction.Transfer), 1, 2, 3, 1, 255, 0, 0})
	f.Add([]byte{byte(prediction.Split), 1, 1, 4, 0, 255, 9, 0, byte(prediction.Drop), 1, 0, 128, 0, 0, 0, 0})
	f.Add([]byte{byte(prediction.Drop), 1, 0, 1, 0, 0, 0, 0, byte(prediction.PickUp), 0, 2, 1, 0, 255, 0, 0})
	handle := func(b byte) registry.Handle {
		if b >= 128 {
			return registry.Provisional(1, int(b&3))
		}
		return registry.Handle{ID: uint32(b & 15), Generation: uint32(b >> 4)}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		s, caller := newScene(t), &prediction.Caller{May: func(id registry.InventoryID) bool { return id <= b }}
		census := worldtest.Census(s.World.World, ground, a, b)
		var ops []prediction.Op
		for x := range slices.Chunk(data[:len(data)&^7], 8) {
			ops = append(ops, prediction.Op{
				Kind: prediction.Kind(x[0] & 15), From: registry.InventoryID(x[1] & 3), To: registry.InventoryID(x[2] & 3),
				Item: handle(x[3]), Target: handle(x[4]), Slot: int(int8(x[5])), Quantity: int(int8(x[6])),
			})
			if x[7]&1 == 1 {
				continue // the transaction goes on
			}
			before := s.String()
			if _, err := s.Serve(caller, 1, ops); err != nil && s.String() != before {
				t.Fatalf("%v was refused (%v), but changed:\n%v", ops, err, s)
			}
			ops = nil
		}
		if err := worldtest.Sound(s.World.World, ground, a, b); err != nil || worldtest.Census(s.World.World, ground, a, b) != census {
			t.Fatalf("%v:\n%v", err, s)
		}
	})
}
