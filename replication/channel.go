package replication

import (
	"slices"
	"time"

	"repprof/internal/wire"
	"repprof/replication/internal/transport"
)

// An actorChannel replicates one actor to one client.
type actorChannel struct {
	*transport.Channel
	conn     *Conn
	actor    *Object
	replicas []*replica // the actor's, then its sub-objects', in order of GUID
	newest   uint64     // the last GUID that was given a replica
	opened   bool

	// The last update was of this version, to this audience.
	version  uint64
	audience audience
	// dirty says that a loss or a multicast calls for an update, changed or not.
	dirty     bool
	everOwned bool
	retryAt   time.Duration // after an update that was refused
}

// A replica is what one client has of one object.
type replica struct {
	channel *actorChannel
	object  *Object
	known   []cell
	arrays  []arrayReplica
	queued  []queuedCall
	// path is that of a component, or of a dynamic sub-object's class.
	path                 *path
	introduced, exported bool
}

// channelFor returns the actor's channel, which may be yet to open. It is nil if
// the connection has no index left.
func (c *Conn) channelFor(actor *Object) *actorChannel {
	v := c.view(actor.slot)
	if v.channel == nil {
		index := c.indices.take(c.world.dialect.FirstActorChannel())
		if index < 0 {
			c.world.refuse(RefusedNoChannel, actor.Class())
			return nil
		}
		v.channel, v.relevantAt = &actorChannel{Channel: c.conn.Channel(index), conn: c, actor: actor}, c.world.now
		v.channel.User = v.channel
	}
	return v.channel
}

func (c *Conn) dropActor(actor *Object) {
	if actor.slot < len(c.views) {
		c.closeActor(&c.views[actor.slot], wire.ClosedDestroyed)
	}
}

func (c *Conn) closeActor(v *view, reason uint8) {
	if ch := v.channel; ch != nil {
		if ch.User = nil; ch.opened {
			c.closeChannel(ch.Channel, reason)
		}
		closing := closingChannel{Channel: ch.Channel}
		if ch.everOwned {
			// The client may still be resending calls, which must not reach the next actor.
			closing.until = c.world.now + c.world.settings.Timeout
		}
		c.indices.closing = append(c.indices.closing, closing)
	}
	*v = view{}
}

func (ch *actorChannel) behind(owned bool) bool {
	return ch.dirty || ch.version != ch.actor.version || (ch.audience&toOwner != 0) != owned
}

// ready reports whether the channel can take an update.
func (ch *actorChannel) ready() bool {
	w := ch.conn.world
	return !ch.Paused() && ch.Unacked() < w.settings.Limits.ReliableBuffer-1 && w.now >= ch.retryAt
}

// addReplicas catches up with the objects that the actor has gained.
func (ch *actorChannel) addReplicas() {
	add := func(o *Object) {
		if o.guid <= ch.newest {
			return
		}
		r := &replica{channel: ch, object: o, known: make([]cell, len(o.cells))}
		r.arrays = slices.Repeat([]arrayReplica{{sent: neverSent}}, len(o.arrays))
		if o.name != "" {
			outer := &path{guid: ch.actor.guid, noLoad: true}
			r.path = &path{guid: o.guid, outer: outer, name: o.name, noLoad: true, checksum: nameChecksum(o.Class()), replica: r}
		} else if o != ch.actor {
			r.path = o.world.server.paths.inPackage(o.class, "")
		}
		ch.replicas, ch.newest = append(ch.replicas, r), o.guid
	}
	add(ch.actor)
	if subs := ch.actor.subObjects; len(subs) > 0 && subs[len(subs)-1].guid > ch.newest {
		for _, sub := range subs {
			add(sub)
		}
	}
}

// introduced returns the replica of an object that the client has been told of, or nil.
func (ch *actorChannel) introduced(o *Object) *replica {
	for _, r := range ch.replicas {
		if r.object == o && r.introduced {
			return r
		}
	}
	return nil
}

// channelIndices hands out the lowest index that is free.
type channelIndices struct {
	used    int
	free    []int // falling
	closing []closingChannel
}

type closingChannel struct {
	*transport.Channel
	until time.Duration
}

func (x *channelIndices) take(first int) int {
	if n := len(x.free); n > 0 {
		index := x.free[n-1]
		x.free = x.free[:n-1]
		return index
	}
	if first+x.used >= transport.MaxChannels {
		return -1
	}
	x.used++
	return first + x.used - 1
}

// reclaim frees the indices whose close has been acked.
func (x *channelIndices) reclaim(now time.Duration) {
	x.closing = slices.DeleteFunc(x.closing, func(ch closingChannel) bool {
		if ch.Unacked() > 0 || now < ch.until {
			return false
		}
		at, _ := slices.BinarySearchFunc(x.free, ch.Index, func(a, b int) int { return b - a })
		x.free = slices.Insert(x.free, at, ch.Index)
		return true
	})
}
