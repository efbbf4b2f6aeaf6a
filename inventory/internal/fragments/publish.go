package fragments

import (
	"repprof/inventory/internal/fragments/prediction"
	"repprof/inventory/internal/fragments/registry"
	"repprof/replication"
)

// A store is one inventory's component on the server.
type store struct {
	object *replication.Object
	id     registry.InventoryID
	slots  int
	owner  *replication.Conn // nil if it is open to all
	dirty  bool
}

// publish writes the inventory's contents to its component. Only what differs is
// marked dirty, so a transaction that was rolled back costs nothing.
func (s *store) publish(revision prediction.Revision, contents []registry.Node) {
	type recordKey struct {
		item registry.Handle
		kind registry.FragmentKind
	}
	state := prediction.State{ID: s.id, Slots: s.slots, Revision: revision, Rows: prediction.Flatten(contents)}
	update(s.object.FastArray("Items"), state.Items, func(i prediction.ItemRow) registry.Handle { return i.Handle })
	update(s.object.FastArray("Fragments"), state.Records, func(r prediction.RecordRow) recordKey { return recordKey{r.Item, r.Kind} })
	s.object.Set("Revision", revision)
	s.object.Set("Digest", state.Digest())
	s.dirty = false
}

// update makes a fast array hold these rows. Each element keeps its row in Data.
func update[Row, Key comparable](array *replication.FastArray, rows []Row, key func(Row) Key) {
	unplaced := make(map[Key]Row, len(rows))
	for _, row := range rows {
		unplaced[key(row)] = row
	}
	for _, element := range array.Items() {
		old := element.Data.(Row)
		row, stays := unplaced[key(old)]
		delete(unplaced, key(old))
		switch {
		case !stays:
			array.Remove(element)
			array.MarkDirty()
		case row != old:
			element.Data = row
			element.Assign(row)
			element.MarkDirty()
		}
	}
	for _, row := range rows {
		if _, isNew := unplaced[key(row)]; isNew {
			element := array.Add(row)
			element.Data = row
			element.MarkDirty()
		}
	}
}
