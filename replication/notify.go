package replication

import (
	"slices"

	"repprof/replication/schema"
)

// events are the hooks that a client owes for the bunch that it is reading.
type events struct {
	arrived    []*Object
	items      []itemEvent
	properties []propertyEvent
	// watchers are the objects that have a hook on a reference. Some may be destroyed.
	watchers []*Object
}

type itemEvent struct {
	item  *Item
	added bool
}

type propertyEvent struct {
	object   *Object
	property *property
}

// OnSpawn has f run when an actor or sub-object of that class arrives: after its
// first values are in place, and before their notifies.
func (c *Client) OnSpawn(className string, f func(*Object)) {
	c.addHook(className, hook{className, func(k *class) bool {
		k.onSpawn = append(k.onSpawn, f)
		return true
	}})
}

// OnDestroy has f run when an object of that class is destroyed, or is no longer relevant.
func (c *Client) OnDestroy(className string, f func(*Object)) {
	c.addHook(className, hook{className, func(k *class) bool {
		k.onDestroy = append(k.onDestroy, f)
		return true
	}})
}

// OnRep is a RepNotify: f runs after "Class.Property" has changed, with the whole
// update in place, and again when a reference in it resolves.
func (c *Client) OnRep(name string, f func(*Object)) {
	c.hookMember(name, func(k *class, member string) bool {
		p := k.property(member)
		if p == nil {
			return false
		}
		p.onRep, k.watchesRefs = append(p.onRep, f), k.watchesRefs || p.shape.refs
		return true
	})
	c.findWatchers()
}

// OnItems sets callbacks on the fast array "Class.Property".
func (c *Client) OnItems(name string, callbacks ItemCallbacks) {
	c.hookMember(name, func(k *class, member string) bool {
		p := k.property(member)
		if p == nil || p.Type.Kind != schema.FastArray {
			return false
		}
		p.onItems, k.watchesRefs = append(p.onItems, callbacks), k.watchesRefs || p.shape.refs
		return true
	})
	c.findWatchers()
}

// findWatchers lets a new hook apply to the objects that are here already.
func (c *Client) findWatchers() {
	c.events.watchers = slices.DeleteFunc(c.Objects(), func(o *Object) bool { return !o.class.watchesRefs || o.fresh })
}

func (c *Client) notify(o *Object, p *property) {
	if event := (propertyEvent{o, p}); len(p.onRep) > 0 && !slices.Contains(c.events.properties, event) {
		c.events.properties = append(c.events.properties, event)
	}
}

func (c *Client) announceItem(item *Item, added bool) {
	if len(item.array.place.onItems) > 0 && !item.announced {
		item.announced, c.events.items = true, append(c.events.items, itemEvent{item, added})
	}
}

// announce runs the hooks that are owed: spawns, then item callbacks, then notifies.
func (c *Client) announce() {
	e := &c.events
	if len(e.arrived) > 0 {
		c.resolveReferences()
	}
	for _, o := range e.arrived {
		if o.fresh = false; o.class.watchesRefs {
			e.watchers = append(e.watchers, o)
		}
		runAll(o.class.onSpawn, o)
	}
	for _, event := range e.items {
		event.item.announced = false
		for _, callbacks := range event.item.array.place.onItems {
			if event.added && callbacks.PostAdd != nil {
				callbacks.PostAdd(event.item)
			} else if !event.added && callbacks.PostChange != nil {
				callbacks.PostChange(event.item)
			}
		}
	}
	for _, event := range e.properties {
		runAll(event.property.onRep, event.object)
	}
	e.arrived, e.items, e.properties = e.arrived[:0], e.items[:0], e.properties[:0]
}

// resolveReferences queues hooks for whatever points at an object that has just arrived.
func (c *Client) resolveReferences() {
	isNew := func(guid uint64) bool {
		o := c.objects[guid]
		return o != nil && o.fresh
	}
	c.events.watchers = slices.DeleteFunc(c.events.watchers, (*Object).Destroyed)
	for _, o := range c.events.watchers {
		for _, p := range o.class.properties {
			if p.shape.refs && p.shape.refersTo(p.cells(o.cells), isNew) {
				c.notify(o, p)
			}
		}
		for _, a := range o.arrays {
			for i := 0; a.place.item.refs && i < len(a.items); i++ {
				if a.place.item.refersTo(a.items[i].cells, isNew) {
					c.announceItem(a.items[i], false)
					c.notify(o, a.place.property)
				}
			}
		}
	}
}

// destroy removes an object, if there is one, and then tells of it.
func (c *Client) destroy(o *Object) {
	if o == nil {
		return
	}
	if c.remove(o); o.channel != nil {
		o.channel.actor = nil
	}
	for _, sub := range o.subObjects {
		runAll(sub.class.onDestroy, sub)
	}
	runAll(o.class.onDestroy, o)
}
