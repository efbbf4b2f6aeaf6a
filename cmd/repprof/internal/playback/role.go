package playback

import (
	"cmp"
	"slices"

	"repprof/decode/span"
	"repprof/internal/wire"
	"repprof/replication"
)

// A role finds an object in another run, where its GUID means nothing. The zero
// role finds none.
type role struct {
	// The actor is, of those of its class that the client has and owns or does not
	// own, the one that has rank older ones.
	class string
	owned bool
	rank  int
	// A component has a name. A dynamic sub-object has a class, and a rank in its actor.
	name     string
	subClass string
	subRank  int
	asset    string
}

// maxOwners ends a chain of owners that loops.
const maxOwners = 16

// A cast is the objects that a recorded client has at one moment.
type cast struct {
	members map[uint64]*member
	byClass map[string][]*member // actors, in order of GUID
	assets  map[uint64]string
}

type member struct {
	*span.Object
	owner      uint64
	subObjects []*member // in order of GUID
}

func newCast() cast {
	return cast{members: map[uint64]*member{}, byClass: map[string][]*member{}, assets: map[uint64]string{}}
}

func (c *cast) learnNames(p *span.Packet) {
	for _, e := range p.Events {
		if e.Kind == span.Mapped && !wire.IsDynamic(uint64(e.Value)) {
			c.assets[uint64(e.Value)] = e.Text
		}
	}
}

// follow applies one bunch from the server.
func (c *cast) follow(p *span.Packet, b *span.Bunch) {
	if b.Flags.Has(span.Open) {
		c.remove(c.members[b.Actor.GUID])
		m := &member{Object: b.Actor}
		c.members[m.GUID], c.byClass[m.Class.Name] = m, inserted(c.byClass[m.Class.Name], m)
	}
	actor := c.members[b.Actor.GUID]
	if actor == nil || actor.Object != b.Actor {
		return
	}
	for _, block := range p.Blocks[b.Blocks.From:b.Blocks.To] {
		switch o := block.Object; {
		case o == b.Actor:
			for _, sp := range p.Spans[block.Spans.From:block.Spans.To] {
				if sp.Kind == span.Top && sp.Row.Name == "Owner" && isReference(&sp) {
					actor.owner = readReference(p, &sp)
				}
			}
		case block.Deleted:
			actor.subObjects = slices.DeleteFunc(actor.subObjects, func(m *member) bool { return m.GUID == o.GUID })
			delete(c.members, o.GUID)
		case c.members[o.GUID] == nil:
			c.members[o.GUID] = &member{Object: o}
			actor.subObjects = inserted(actor.subObjects, c.members[o.GUID])
		}
	}
	if b.Flags.Has(span.Close) {
		c.remove(actor)
	}
}

func inserted(list []*member, m *member) []*member {
	at, _ := slices.BinarySearchFunc(list, m, func(a, b *member) int { return cmp.Compare(a.GUID, b.GUID) })
	return slices.Insert(list, at, m)
}

func (c *cast) remove(actor *member) {
	if actor == nil {
		return
	}
	for _, sub := range actor.subObjects {
		delete(c.members, sub.GUID)
	}
	delete(c.members, actor.GUID)
	c.byClass[actor.Class.Name] = slices.DeleteFunc(c.byClass[actor.Class.Name], func(m *member) bool { return m == actor })
}

func (c *cast) owns(m *member) bool {
	for i := 0; m != nil && i <= maxOwners; i++ {
		if m.Controller {
			return true
		}
		m = c.members[m.owner]
	}
	return false
}

func (c *cast) roleOf(guid uint64) role {
	m := c.members[guid]
	if m == nil {
		return role{asset: c.assets[guid]}
	}
	actor := c.members[m.Actor.GUID]
	if actor == nil {
		return role{}
	}
	r := role{class: actor.Class.Name, owned: c.owns(actor)}
	for _, other := range c.byClass[r.class] {
		if other.GUID < actor.GUID && c.owns(other) == r.owned {
			r.rank++
		}
	}
	if m == actor {
		return r
	}
	if r.name = m.Name; r.name == "" {
		r.subClass = m.Class.Name
		for _, other := range actor.subObjects {
			if other.GUID < guid && other.Name == "" && other.Class.Name == r.subClass {
				r.subRank++
			}
		}
	}
	return r
}

// find returns the object that has the role for a live client, or nil. The
// objects are that client's, in order of ID.
func (r role) find(c *replication.Client, objects []*replication.Object) *replication.Object {
	if r.asset != "" {
		return c.Asset(r.asset)
	}
	actor := nth(objects, r.rank, func(o *replication.Object) bool {
		return o.Class() == r.class && o.Actor() == o && o.Owned() == r.owned
	})
	switch {
	case actor != nil && r.name != "":
		return actor.Component(r.name)
	case actor != nil && r.subClass != "":
		return nth(objects, r.subRank, func(o *replication.Object) bool {
			return o.Actor() == actor && o.Name() == "" && o.Class() == r.subClass
		})
	}
	return actor
}

func nth(objects []*replication.Object, n int, match func(*replication.Object) bool) *replication.Object {
	for _, o := range objects {
		if match(o) {
			if n--; n < 0 {
				return o
			}
		}
	}
	return nil
}
