package prediction

import (
	"maps"
	"slices"

	"repprof/inventory/internal/fragments/registry"
)

// The mirror turns an inventory into the rows of two arrays, and on a client
// turns whole sets of rows back into inventories, beneath the journal's predictions.

// A Mirror holds the states that a client has been sent. It is a Source.
type Mirror struct {
	world   *World
	catalog *registry.Catalog
	// An inventory that the client does not see has no state in either.
	newest, adopted map[registry.InventoryID]*State
	waiting         map[registry.InventoryID]bool
}

// NewMirror returns a mirror that fills w, with inventories that resolve through c.
func NewMirror(w *World, c *registry.Catalog) *Mirror {
	return &Mirror{
		world: w, catalog: c,
		newest: map[registry.InventoryID]*State{}, adopted: map[registry.InventoryID]*State{},
		waiting: map[registry.InventoryID]bool{},
	}
}

// Offer keeps a state if it is whole, which is to say that it has the server's digest.
func (m *Mirror) Offer(s State, digest uint32) (whole bool) {
	if s.Digest() != digest {
		return false
	}
	if old := m.newest[s.ID]; old == nil || old.Revision < s.Revision {
		m.newest[s.ID], m.waiting[s.ID] = &s, true
	}
	return true
}

// Forget notes that the client no longer sees an inventory.
func (m *Mirror) Forget(id registry.InventoryID) {
	delete(m.newest, id)
	m.waiting[id] = true
}

// Inventories lists, in order, the inventories that are in the world. The ground is not one.
func (m *Mirror) Inventories() []registry.InventoryID {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.adopted)), func(id registry.InventoryID) bool { return id == Ground })
}

// Newest returns the revision of an inventory's newest whole state, if it has one.
func (m *Mirror) Newest(id registry.InventoryID) (Revision, bool) {
	if s := m.newest[id]; s != nil {
		return s.Revision, true
	}
	return 0, false
}

// Waiting lists the inventories whose newest state is not yet in the world.
func (m *Mirror) Waiting() []registry.InventoryID { return slices.Sorted(maps.Keys(m.waiting)) }

// Adopt puts the newest states of these inventories into the world.
func (m *Mirror) Adopt(ids []registry.InventoryID) {
	for _, id := range ids {
		delete(m.waiting, id)
		delete(m.adopted, id)
		if s := m.newest[id]; s != nil {
			m.adopted[id] = s
		}
	}
	m.rebuild(ids)
}

// Reset rebuilds the world from the states adopted so far.
func (m *Mirror) Reset() {
	clear(m.world.Pickups)
	m.rebuild(slices.Sorted(maps.Keys(m.adopted)))
}

func (m *Mirror) rebuild(ids []registry.InventoryID) {
	for _, id := range ids {
		if id == Ground {
			clear(m.world.Pickups)
		} else {
			m.world.Items.RemoveInventory(id)
		}
	}
	for _, id := range ids {
		if s := m.adopted[id]; s != nil {
			m.build(s)
		}
	}
	// A dropped item never has its handle again, so an inventory that shows it is behind.
	for _, n := range m.world.Contents(Ground) {
		m.world.Items.Destroy(n.Handle)
	}
}

func (m *Mirror) build(s *State) {
	trees := s.trees(s.ID)
	if s.ID == Ground {
		for _, tree := range trees {
			m.world.Pickups[tree[0].Handle] = tree
		}
		return
	}
	if m.world.Items.AddInventory(s.ID, m.catalog, s.Slots) != nil {
		return
	}
	for _, n := range slices.Concat(trees...) {
		m.insert(s, n)
	}
}

// insert adds one item. When another player has moved it, two inventories can
// both show it for a moment. The later state keeps it: the other is about to be replaced.
func (m *Mirror) insert(s *State, n registry.Node) {
	items := m.world.Items
	if items.Around(n.Parent) != s.ID {
		return // its holder was left to another inventory
	}
	if other := items.InventoryOf(n.Handle); other != 0 && m.adopted[other].Revision < s.Revision {
		items.Destroy(n.Handle)
	}
	_ = items.Insert(n) // refused if the handle is still taken, or the row makes no sense
}
