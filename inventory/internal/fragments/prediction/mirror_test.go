package prediction_test

import (
	"slices"
	"testing"

	"repprof/inventory/internal/fragments/prediction"
	"repprof/inventory/internal/fragments/registry"
	"repprof/inventory/internal/fragments/worldtest"
)

func stateOf(w worldtest.World, id registry.InventoryID, revision prediction.Revision) prediction.State {
	return prediction.State{ID: id, Slots: worldtest.Slots, Revision: revision, Rows: prediction.Flatten(w.Contents(id))}
}

func adopt(m *prediction.Mirror, states ...prediction.State) {
	for _, s := range states {
		m.Offer(s, s.Digest())
		m.Adopt(m.Waiting())
	}
}

func TestRowsRebuildTheInventoryInAnyOrder(t *testing.T) {
	server, client := worldtest.New(t), prediction.NewWorld()
	var backpack registry.Handle
	for range 2 {
		backpack = server.Put(registry.Bag(a), registry.Backpack, 1)
		server.Put(registry.Inside(server.Put(registry.Inside(backpack), registry.Pouch, 1)), registry.Rifle, 1)
		server.Put(registry.Inside(backpack), registry.Ration, 3)
	}
	server.Put(registry.Equipment(a), registry.Sword, 1)
	_, err := server.Execute(prediction.Op{Kind: prediction.Drop, From: a, Item: backpack})
	worldtest.Must(t, err)

	m := prediction.NewMirror(client, worldtest.Goods)
	for _, id := range []registry.InventoryID{a, prediction.Ground} {
		s := stateOf(server, id, 1)
		digest := s.Digest()
		slices.Reverse(s.Items)
		slices.Reverse(s.Records)
		m.Offer(s, digest)
	}
	m.Adopt(m.Waiting())
	if got, want := worldtest.Describe(client, a, prediction.Ground), worldtest.Describe(server.World, a, prediction.Ground); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}

	m.Forget(a)
	m.Adopt(m.Waiting())
	if client.Items.Len() != 0 || len(m.Inventories()) != 0 {
		t.Errorf("a forgotten inventory left %d items", client.Items.Len())
	}
}

func TestArraysOfDifferentFramesAreNotAState(t *testing.T) {
	server := worldtest.New(t)
	old := stateOf(server, a, 1)
	server.Put(registry.Bag(a), registry.Sword, 1)
	now := stateOf(server, a, 2)

	m := prediction.NewMirror(prediction.NewWorld(), worldtest.Goods)
	for name, spoil := range map[string]func(*prediction.State){
		"old items":    func(s *prediction.State) { s.Items = old.Items },
		"old records":  func(s *prediction.State) { s.Records = old.Records },
		"old revision": func(s *prediction.State) { s.Revision = old.Revision },
	} {
		s := now
		spoil(&s)
		if m.Offer(s, now.Digest()) || len(m.Waiting()) > 0 {
			t.Errorf("took a state with %s", name)
		}
	}
}

// Another player takes a sword out of a backpack and then moves or drops the
// backpack. The two ends of that arrive in either order.
func TestAnItemInTwoStatesIsShownOnce(t *testing.T) {
	for _, op := range []prediction.Op{{Kind: prediction.Transfer, From: a, To: b}, {Kind: prediction.Drop, From: a}} {
		server := worldtest.New(t)
		op.Item = server.Put(registry.Bag(a), registry.Backpack, 1)
		sword := server.Put(registry.Inside(op.Item), registry.Sword, 1)
		stale := stateOf(server, a, 1)
		_, err := server.Execute(prediction.Op{Kind: prediction.Move, From: a, To: a, Item: sword, Slot: 1}, op)
		worldtest.Must(t, err)
		fresh := stateOf(server, op.To, 2)

		for _, order := range [][]prediction.State{{stale, fresh}, {fresh, stale}} {
			client := prediction.NewWorld()
			m := prediction.NewMirror(client, worldtest.Goods)
			adopt(m, order...)
			worldtest.Must(t, worldtest.Sound(client, a, op.To))
			if got, want := worldtest.Describe(client, op.To), worldtest.Describe(server.World, op.To); got != want {
				t.Errorf("%v: the later state is not shown as it was sent:\n%s", op.Kind, got)
			}
			adopt(m, stateOf(server, a, 2))
			if got, want := worldtest.Describe(client, a, op.To), worldtest.Describe(server.World, a, op.To); got != want {
				t.Errorf("%v: got\n%swant\n%s", op.Kind, got, want)
			}
		}
	}
}

// FuzzAdopt reads five bytes as a row. No rows can make a client's registry unsound.
func FuzzAdopt(f *testing.F) {
	f.Add([]byte{1, 1, 0, 0, 2, 1, 2, 1, 0, 0, 2, 1, 0, 0, 0})
	f.Add([]byte{1, 1, 2, 0, 1, 1, 2, 1, 0, 1, 1, 0, 0, 0, 1})
	f.Fuzz(func(t *testing.T, data []byte) {
		states := []prediction.State{{ID: a, Slots: 4, Revision: 1}, {ID: b, Slots: 4, Revision: 2}}
		for row := range slices.Chunk(data[:len(data)/5*5], 5) {
			s := &states[row[0]%2]
			s.Items = append(s.Items, prediction.ItemRow{
				Handle: registry.Handle{ID: uint32(row[1] & 15), Generation: uint32(row[1] >> 7)}, Quantity: 1,
				Holder: registry.Handle{ID: uint32(row[2] & 15)}, Slot: int(row[3]), Capacity: int(row[4]),
			})
		}
		client := prediction.NewWorld()
		adopt(prediction.NewMirror(client, worldtest.Goods), states...)
		worldtest.Must(t, worldtest.Sound(client, a, b))
	})
}
