package link

import (
	"strings"

	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// maxSpawnExtra bounds the search for the size of a class's own spawn data, in bits.
const maxSpawnExtra = 512

// actorBunch reads the payload of a whole bunch on an actor channel.
func (c *Conn) actorBunch(on *entry, told *span.Bunch, mustBeMapped bool, start, end int32) {
	p, ch, actor, class := c.p, on.channel, on.actor, on.class
	var r bitio.Reader
	r.Reset(p.Data, int(start), int(end))
	if mustBeMapped {
		if c.shared.guids = wire.ReadMustBeMapped(&r, c.shared.guids[:0]); r.OK() {
			p.Overhead[span.Export] += int32(r.Pos()) - start
			start = int32(r.Pos())
		}
	}
	if told.Flags.Has(span.Open) {
		if c.spawn(ch, &r); r.OK() {
			p.Overhead[span.Spawn] += int32(r.Pos()) - start
			start = int32(r.Pos())
		}
		actor, class = ch.actor, ch.actor.Class.ID
	}
	first, headerBits := len(p.Blocks), int32(0)
	for r.Left() > 0 {
		var h wire.BlockHeader
		at := r.Pos()
		if h.Read(&r, &c.dialect, p.Dir == span.Down); !r.OK() || !h.IsActor && h.Object == wire.NullGUID {
			r.Fail()
			break
		}
		k := span.Extend(&p.Blocks)
		k.Spans = span.Range{}
		if k.Object, k.Class = actor, class; !h.IsActor {
			k.Object, k.Class = c.subObject(ch, &h)
		}
		k.Start, k.Bits, k.HeaderBits, k.HasProperties, k.Deleted = int32(r.Pos()), int32(h.Bits), int32(r.Pos()-at), h.HasProperties, h.Deleted
		headerBits += k.HeaderBits
		r.Advance(h.Bits)
	}
	if r.OK() {
		p.Overhead[span.BlockHeader] += headerBits
	} else {
		c.Faults++
		p.Blocks = p.Blocks[:first]
		c.loose(actor.Class, span.ReasonBadBunch, start, end-start)
	}
	told.Flags |= span.Delivered
	told.Actor, told.Blocks = actor, span.Range{From: int32(first), To: int32(len(p.Blocks))}
}

// classOf returns the class that a channel's stray bits are put down to.
func (c *Conn) classOf(ch *channel) *span.Class {
	switch {
	case ch.name != wire.NameActor:
		return c.shared.Catalog.None()
	case ch.open:
		return ch.actor.Class
	}
	return c.shared.Catalog.Channel(ch.index)
}

func (c *Conn) open(ch *channel, actor *span.Object) {
	if actor.Class == nil {
		actor.Class = c.shared.Catalog.Channel(ch.index)
	}
	actor.Actor, actor.Channel = actor, ch.index
	c.shared.objects -= len(ch.objects)
	for guid := range ch.objects {
		*c.recent(guid) = recentObject{}
	}
	clear(ch.objects)
	ch.open, ch.actor = true, actor
	c.enter(ch)
}

// openBlind opens a channel whose opening bunch the capture lacks.
func (c *Conn) openBlind(ch *channel) { c.open(ch, new(span.Object)) }

// spawn reads the header that opens a channel, with any class-specific data.
func (c *Conn) spawn(ch *channel, r *bitio.Reader) {
	var s wire.Spawn
	if s.Read(r, &c.dialect); !r.OK() {
		c.openBlind(ch)
		return
	}
	c.Spawns++
	actor, catalog := &span.Object{GUID: s.Actor, Location: s.Location}, c.shared.Catalog
	if wire.IsDynamic(s.Actor) {
		if archetype := c.nameOf(s.Archetype); archetype != "" {
			actor.Class = catalog.Archetype(c.schema, archetype)
		}
	} else if actor.Name = c.nameOf(s.Actor); actor.Name != "" {
		actor.Class = catalog.Instance(c.schema, actor.Name, true)
	}
	c.open(ch, actor)
	c.mapped(s.Actor, actor.Class.Name)
	if r.Done() {
		return
	}
	extra := c.findSpawnExtra(actor.Class, *r)
	r.Skip(extra)
	known := actor.Class.Schema
	actor.Controller = known.Is("PlayerController") || known == nil && extra >= 8 && (isControllerSize(extra) || namedController(actor.Class))
	if actor.Controller && isControllerSize(extra) && extra != wire.ControllerBits(c.dialect.NetVersion) {
		c.Faults++
	}
}

func isControllerSize(bits int) bool { return bits == 8 || bits == 40 || bits == 72 }

func namedController(class *span.Class) bool { return strings.Contains(class.Name, "Controller") }

// findSpawnExtra returns the size of the data that a class adds to its spawn.
// That has no length, so it is the first size after which the blocks end with the bunch.
func (c *Conn) findSpawnExtra(class *span.Class, r bitio.Reader) int {
	controller := wire.ControllerBits(c.dialect.NetVersion)
	likely, seen := c.shared.spawnExtra[class]
	if !seen && (class.Schema.Is("PlayerController") || class.Schema == nil && namedController(class)) {
		likely = controller
	}
	// A capture that lacks exports can only be asked for the right lengths.
	for _, named := range [...]bool{true, false} {
		for _, extra := range [...]int{likely, 0, controller, 8, 40, 72} {
			if c.blocksFit(r, extra, named) {
				return c.rememberExtra(class, likely, extra)
			}
		}
	}
	for extra := range min(maxSpawnExtra, r.Left()) {
		if c.blocksFit(r, extra, true) {
			c.Faults++
			return c.rememberExtra(class, likely, extra)
		}
	}
	return 0
}

func (c *Conn) rememberExtra(class *span.Class, likely, extra int) int {
	if extra != likely {
		c.shared.spawnExtra[class] = extra
	}
	return extra
}

// blocksFit reports whether r holds whole blocks after skip bits. With named,
// their sub-objects must also be ones that have been exported.
func (c *Conn) blocksFit(r bitio.Reader, skip int, named bool) bool {
	for r.Skip(skip); r.Left() > 0; {
		var h wire.BlockHeader
		h.Read(&r, &c.dialect, true)
		r.Advance(h.Bits)
		if !h.IsActor && (h.Object == wire.NullGUID || named && !h.Deleted && c.nameOf(namedBy(&h)) == "") {
			return false
		}
	}
	return r.Done()
}

// A recentObject spares a busy sub-object the lookup in its channel.
type recentObject struct {
	guid    uint64
	channel *channel
	object  *span.Object
	class   int32
}

func (c *Conn) recent(guid uint64) *recentObject { return &c.recents[guid/2%uint64(len(c.recents))] }

// subObject returns a block's object, and the ID of its class.
func (c *Conn) subObject(ch *channel, h *wire.BlockHeader) (*span.Object, int32) {
	recent := c.recent(h.Object)
	if recent.guid == h.Object && recent.channel == ch && !h.Deleted {
		return recent.object, recent.class
	}
	o := ch.objects[h.Object]
	// An export that was lost may have come since.
	if o == nil || c.shared.Catalog.Entry(o.Class).Blind != "" && c.nameOf(namedBy(h)) != "" {
		o = c.newSubObject(ch, h)
	}
	if *recent = (recentObject{}); h.Deleted {
		delete(ch.objects, h.Object)
		c.shared.objects--
	} else if c.shared.Catalog.Entry(o.Class).Blind == "" {
		*recent = recentObject{h.Object, ch, o, o.Class.ID}
	}
	return o, o.Class.ID
}

func (c *Conn) newSubObject(ch *channel, h *wire.BlockHeader) *span.Object {
	o, catalog := &span.Object{GUID: h.Object, Actor: ch.actor, Channel: ch.index}, c.shared.Catalog
	if h.Class != wire.NullGUID {
		if class := c.nameOf(h.Class); class != "" {
			o.Class = catalog.Class(c.schema, class, false)
		}
		c.mapped(h.Object, "")
	} else if o.Name = c.nameOf(h.Object); o.Name != "" {
		o.Class = catalog.Instance(c.schema, o.Name, false)
	}
	if o.Class == nil {
		o.Class = catalog.Channel(ch.index)
	}
	if ch.objects == nil {
		ch.objects = map[uint64]*span.Object{}
	}
	c.shared.objects -= len(ch.objects)
	ch.objects[h.Object] = o
	if c.shared.objects += len(ch.objects); c.shared.objects > MaxObjects {
		c.shared.refuse("sub-objects are open at once", MaxObjects)
	}
	return o
}

// namedBy returns the GUID whose export names a block's sub-object: its class, or itself.
func namedBy(h *wire.BlockHeader) uint64 {
	if h.Class != wire.NullGUID {
		return h.Class
	}
	return h.Object
}
