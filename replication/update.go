package replication

import (
	"slices"
	"time"

	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// refusedRetry spaces out the attempts at an update that is over the size limit.
const refusedRetry = time.Second

// update sends all that the client lacks of the actor, in one bunch: the actor's
// block, those of its sub-objects, and then deletes.
func (ch *actorChannel) update(owned bool) {
	b := ch.conn.world.bunch.reset(false)
	ch.addReplicas()
	if !ch.opened {
		ch.writeSpawn(b)
	}
	var to audience
	if owned {
		to = toOwner
		if ch.actor.cells[ch.actor.class.remoteRole].n == roleAutonomous {
			to |= toAutonomous
		}
	}
	// Only a loss or a new audience can call for a value that has not changed.
	since := ch.version
	if ch.dirty || ch.audience != to {
		since = 0
	}
	for _, r := range ch.replicas {
		if !r.object.destroyed {
			r.writeBlock(b, to, since)
		}
	}
	for _, r := range ch.replicas {
		if r.object.destroyed && r.introduced {
			b.reliable = true
			b.endBlock(wire.BlockHeader{Object: r.object.guid, Deleted: true}, true)
		}
	}
	if b.data.Len() > 0 && !ch.send() {
		ch.retryAt = ch.conn.world.now + refusedRetry
		for _, r := range ch.replicas {
			r.queued = nil // they are lost with the bunch, and may be what swelled it
		}
		return
	}
	if b.reliable {
		ch.Pause()
	}
	ch.version, ch.audience, ch.dirty, ch.everOwned = ch.actor.version, to, false, ch.everOwned || owned
	for _, r := range ch.replicas {
		r.introduced, r.queued = true, r.queued[:0]
	}
	ch.replicas = slices.DeleteFunc(ch.replicas, func(r *replica) bool { return r.object.destroyed })
}

func (ch *actorChannel) writeSpawn(b *outgoing) {
	c, actor := ch.conn, ch.actor
	paths := &c.world.server.paths
	spawn := wire.Spawn{
		Actor: actor.guid, Archetype: c.refer(paths.inPackage(actor.class, archetypePrefix)), Level: c.refer(paths.level),
		Location: actor.movement.Location.wire(), Rotation: actor.movement.Rotation.wire(), Velocity: actor.movement.Velocity.wire(),
	}
	spawn.Write(&b.data, b.dialect)
	if actor.Is("PlayerController") {
		b.data.Uint(0, 8) // the local player index
		if b.dialect.NetVersion >= wire.VersionHandshakeID {
			b.data.Int32(int32(c.proof.ClientID))
		}
		if b.dialect.NetVersion >= wire.VersionConnectionID {
			b.data.Int32(int32(c.index + 1))
		}
	}
	b.spawnBits = b.data.Len()
}

// writeBlock writes properties, fast arrays and queued multicasts. An object that
// is new to the client gets a block even with none, and makes the bunch reliable.
func (r *replica) writeBlock(b *outgoing, to audience, since uint64) {
	o := r.object
	if !r.introduced {
		b.reliable, to, since = true, to|inFirstUpdate, 0
	}
	hasProperties := r.writeProperties(b, to, since)
	for i, a := range o.arrays {
		if state := &r.arrays[i]; state.sent.key != a.key && a.place.condition.allows(to) {
			u := a.update(state)
			b.addField(o.class, a.place.index, a.place.row, &u.bits)
			b.pending = append(b.pending, &arraySend{r, state, u.base, u.target, state.rollbacks})
		}
	}
	for _, call := range r.queued {
		b.addField(o.class, call.rpc.index, call.rpc.row, call.params)
	}
	if b.block.Len() > 0 || !r.introduced {
		r.endBlock(b, hasProperties)
	}
}

func (r *replica) endBlock(b *outgoing, hasProperties bool) {
	o := r.object
	h := wire.BlockHeader{HasProperties: hasProperties, IsActor: o == o.actor, Object: o.guid, Stable: o.name != ""}
	if !h.IsActor {
		h.Class = r.channel.conn.refer(r.path) // not written for a component
	}
	for _, guid := range b.block.assets {
		if p := o.world.server.paths.byGUID(guid); p != nil {
			r.channel.conn.refer(p)
		}
	}
	b.endBlock(h, true)
}

// writeProperties writes the values that differ from what the client has, and
// reports whether there were any.
func (r *replica) writeProperties(b *outgoing, to audience, since uint64) bool {
	o, k, w := r.object, r.object.class, &b.block
	for n := range o.changes {
		change := &o.changes[n]
		i := change.cell
		if change.version <= since || !k.byCell[i].condition.allows(to) {
			continue
		}
		value, leaf := o.cells[i], k.shape.leaves[i]
		if i == k.remoteRole && to&toOwner == 0 {
			value.n = min(value.n, roleSimulated)
		}
		if equal(r.known[i], value) {
			continue
		}
		if w.Len() == 0 {
			w.Bool(false) // no checksums
		}
		start := w.Len()
		w.Packed(uint64(i + 1))
		head := w.Len() - start
		if leaf.byElement() {
			o.world.codec.writeDelta(w, leaf, r.known[i], value)
			b.pending = append(b.pending, &deltaSend{r, i, r.known[i], value})
		} else {
			o.writeShared(w, change, value)
			b.values = append(b.values, sentValue{r, i, value})
		}
		b.entries = append(b.entries, entry{k.rows[i], head, w.Len() - start})
	}
	if w.Len() == 0 {
		return false
	}
	w.Packed(0)
	b.headerBits += 1 + bitio.PackedLen(0)
	return true
}

// writeShared encodes a value once for all connections.
func (o *Object) writeShared(w *encoded, change *change, value cell) {
	leaf := o.class.shape.leaves[change.cell]
	if change.cell == o.class.remoteRole {
		o.world.codec.writeCell(w, leaf, value)
		return
	}
	if change.encodedAt != change.version {
		change.bits.reset()
		o.world.codec.writeCell(&change.bits, leaf, value)
		change.encodedAt = change.version
	}
	w.add(&change.bits)
}
