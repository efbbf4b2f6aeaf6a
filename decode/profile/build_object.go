package profile

import (
	"time"

	"repprof/decode/profile/internal/shadow"
	"repprof/decode/span"
)

// maxOwned bounds the GUIDs that one client is known to own.
const maxOwned = 4096

// An object is an actor or a sub-object that one client has.
type object struct {
	arrays  []array
	actor   *object // itself for an actor
	owned   bool    // of an actor: by this client
	gone    bool
	channel uint32
	guid    uint64
	owner   uint64
	class   *class
	since   time.Duration
	place   int // in conn.actors, or in its actor's parts
	parts   []*object
	sites   []site
	splits  map[*line]int64
}

// object returns one that is gone, and so keeps no evidence, past the limit.
func (b *builder) object(src *span.Object) *object {
	if o, known := src.State.(*object); known {
		return o
	}
	c := b.conn
	o := &object{guid: src.GUID, channel: src.Channel, class: b.classOf(src.Class), since: b.here.at}
	o.actor, src.State = o, o
	c.known.add(o.guid)
	if src.Actor != nil && src.Actor != src {
		o.actor = b.object(src.Actor)
	}
	switch {
	case c.objects >= maxObjects || o.actor.gone:
		o.gone = true
		return o
	case o.actor == o:
		o.place, c.actors = len(c.actors), append(c.actors, o)
		if src.Controller || c.owned[o.guid] {
			c.own(o)
		}
	default:
		o.place, o.actor.parts = len(o.actor.parts), append(o.actor.parts, o)
	}
	c.objects++
	return o
}

// meet learns what a block says of its object.
func (b *builder) meet(k *span.Block) {
	switch o := b.object(k.Object); {
	case b.dir == span.Up:
		b.conn.caller = k.Object
		b.conn.own(o.actor) // only an actor's owner can send on its channel
	case k.Deleted && o.actor != o:
		b.release(o)
	}
}

func (b *builder) openChannel(u *span.Bunch) {
	actor := b.object(u.Actor)
	if ch := b.conn.channel(u.Channel); ch != nil {
		if ch.actor != nil && ch.actor != actor {
			b.release(ch.actor) // its close is not in the capture
		}
		ch.actor = actor
	}
}

func (c *conn) own(actor *object) {
	if !actor.owned && !actor.gone {
		actor.owned = true
		c.ownedChannels |= 1 << (actor.channel % 64)
		c.ownGUID(actor.guid)
	}
}

func (c *conn) ownGUID(guid uint64) {
	if guid != 0 && len(c.owned) < maxOwned {
		c.owned[guid] = true
	}
}

func (c *conn) owns(actor *object) bool {
	return actor.owned || c.owned[actor.guid] || c.owned[actor.owner]
}

// release ends an object's time on the client, and that of its sub-objects.
func (b *builder) release(o *object) {
	if o.gone {
		return
	}
	c := b.conn
	b.ledger.addObject(c, o, b.here.at)
	o.releaseArrays(&b.shadows)
	c.objects -= 1 + len(o.parts)
	list := &o.actor.parts
	if o.actor == o {
		list = &c.actors
		delete(c.owned, o.guid)
	}
	n := len(*list) - 1
	last := (*list)[n]
	(*list)[o.place], last.place = last, o.place
	(*list)[n], *list = nil, (*list)[:n]
	o.parts, o.sites, o.splits = nil, nil, nil
}

func (o *object) releaseArrays(budget *shadow.Budget) {
	for i := range o.arrays {
		o.arrays[i].items.Release(budget)
		o.arrays[i].elements.Release(budget)
	}
	o.arrays, o.gone = nil, true
	for _, part := range o.parts {
		part.releaseArrays(budget)
	}
}

func (o *object) restart(now time.Duration) {
	o.since, o.sites, o.splits = now, nil, nil
	for i := range o.arrays {
		o.arrays[i].bits = 0
	}
	for _, part := range o.parts {
		part.restart(now)
	}
}
