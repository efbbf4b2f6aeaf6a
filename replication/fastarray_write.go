package replication

import (
	"repprof/internal/wire"
)

// A snapshot is a fast array at one key. It never changes, so connections share it.
type snapshot struct {
	key   int32
	items []*itemState // in order of id
}

// An itemState is an item as it was when it was last marked.
type itemState struct {
	id, key int32
	members []memberState
}

type memberState struct {
	value   cell
	changed int32 // the array key at which it last did
}

// neverSent is the base of a first update.
var neverSent = &snapshot{}

// An arrayReplica is one connection's view of a fast array.
type arrayReplica struct {
	sent     *snapshot
	ackedKey int32
	// rollbacks counts the losses, to tell the updates that were dropped by one.
	rollbacks int
}

// An encodedUpdate is kept for the next connection, which often needs the same.
type encodedUpdate struct {
	base, target     *snapshot
	ackedKey         int32
	bits             encoded
	deleted, changed []*itemState
}

func (a *FastArray) snapshot() *snapshot {
	if a.latest != nil && a.latest.key == a.key {
		return a.latest
	}
	a.latest = &snapshot{key: a.key, items: make([]*itemState, len(a.items))}
	for i, item := range a.items {
		if item.state == nil || item.state.key != item.key {
			item.state = item.freeze(a.key)
		}
		a.latest.items[i] = item.state
	}
	return a.latest
}

func (it *Item) freeze(arrayKey int32) *itemState {
	state := &itemState{id: it.id, key: it.key, members: make([]memberState, len(it.cells))}
	for i, c := range it.cells {
		state.members[i] = memberState{c, arrayKey}
		if it.state != nil && equal(it.state.members[i].value, c) {
			state.members[i].changed = it.state.members[i].changed
		}
	}
	return state
}

// update returns the field that brings a connection up to the latest snapshot.
func (a *FastArray) update(r *arrayReplica) *encodedUpdate {
	u, target := &a.shared, a.snapshot()
	if u.base == r.sent && u.target == target && u.ackedKey == r.ackedKey {
		return u
	}
	u.base, u.target, u.ackedKey = r.sent, target, r.ackedKey
	u.deleted, u.changed = r.sent.diff(target, u.deleted[:0], u.changed[:0])
	deleted, changed := u.deleted, u.changed
	w := &u.bits
	w.reset()
	w.Bool(!a.place.Plain)
	if a.place.Count > 1 {
		w.Packed(uint64(a.place.element))
	}
	header := wire.FastArrayHeader{ArrayKey: target.key, BaseKey: r.sent.key, Deletes: int32(len(deleted)), Changes: int32(len(changed))}
	header.Write(&w.Writer)
	for _, item := range deleted {
		w.Int32(item.id)
	}
	for _, item := range changed {
		w.Int32(item.id)
		a.writeItem(w, item, r.ackedKey)
	}
	return u
}

// diff appends the items that target has lost, and those that it has gained or changed.
func (base *snapshot) diff(target *snapshot, deleted, changed []*itemState) (_, _ []*itemState) {
	old := base.items
	for _, item := range target.items {
		for ; len(old) > 0 && old[0].id < item.id; old = old[1:] {
			deleted = append(deleted, old[0])
		}
		if len(old) == 0 || old[0] != item {
			changed = append(changed, item)
		}
		if len(old) > 0 && old[0].id == item.id {
			old = old[1:]
		}
	}
	return append(deleted, old...), changed
}

// writeItem writes, in the delta-struct form, the members that have changed since
// the last update that was acked.
func (a *FastArray) writeItem(w *encoded, item *itemState, ackedKey int32) {
	codec, s := &a.object.world.codec, a.place.item
	if a.place.Plain {
		for i, m := range item.members {
			codec.writeCell(w, s.leaves[i], m.value)
		}
		return
	}
	started := false
	for i, m := range item.members {
		if m.changed > ackedKey {
			started = started || w.Bool(true)
			w.Packed(uint64(i + 1))
			codec.writeDelta(w, s.leaves[i], unknown, m.value)
		}
	}
	if started {
		w.Packed(0)
	} else {
		w.Bool(false)
	}
}

// An arraySend is one update on its way.
type arraySend struct {
	owner        *replica
	array        *arrayReplica
	base, target *snapshot
	rollbacks    int
}

func (s *arraySend) commit() { s.array.sent = s.target }

// settle returns to the state before a lost update. The next one then covers all
// that came since, so the fate of those updates no longer matters.
func (s *arraySend) settle(delivered, reliable bool) {
	switch {
	case s.rollbacks != s.array.rollbacks:
	case delivered || reliable:
		s.array.ackedKey = s.target.key
	default:
		s.array.sent = s.base
		s.array.rollbacks++
		s.owner.channel.dirty = true
	}
}
