package channel

import (
	"cmp"
	"slices"

	"repprof/decode/internal/emit"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// maxSubObjects bounds those that one channel remembers, which keeps adding one cheap.
const maxSubObjects = 1 << 13

// A subObject spares each block a look at the object itself, which would miss the cache.
type subObject struct {
	guid   uint64
	object *span.Object
	class  *span.Class
}

// actorBunch reads the payload of a whole bunch on an actor channel.
func (t *Table) actorBunch(ch *channel, b *Piece, u *span.Bunch) {
	p := t.Packet
	if !b.Open && (ch.actor == nil || ch.class == nil && p.Dir == span.Down && !b.Stale && b.Bits > 0) {
		t.OpenBlind(b.Channel)
	}
	var r bitio.Reader
	start, end := b.Start, b.Start+b.Bits
	r.Reset(p.Data, int(start), int(end))
	// count puts what has been read since start down to a category.
	count := func(category span.Category, part *int32) {
		if r.OK() {
			p.Overhead[category] += int32(r.Pos()) - start
			*part += int32(r.Pos()) - start
			start = int32(r.Pos())
		}
	}
	if b.HasMustBeMapped {
		t.shared.guids = wire.ReadMustBeMapped(&r, t.shared.guids[:0])
		count(span.Export, &u.ExportBits)
	}
	if b.Open {
		t.spawn(b.Channel, &r)
		count(span.Spawn, &u.SpawnBits)
	}
	u.Actor, u.Class = ch.actor, ch.class
	if ch.class == nil {
		u.Class = ch.actor.Class
		t.passing(ch.actor)
	}
	first := len(p.Blocks)
	if !t.blocks(ch, u, &r) {
		t.Faults++
		p.Blocks = p.Blocks[:first]
		if end > start {
			emit.Loose(p, t.shared.Catalog.Unattributed(u.Class, span.ReasonBadBunch), start, end-start)
		}
	}
	u.Blocks = span.Range{From: int32(first), To: int32(len(p.Blocks))}
}

// blocks reports whether the rest of r is whole blocks.
func (t *Table) blocks(ch *channel, u *span.Bunch, r *bitio.Reader) bool {
	p, headerBits := t.Packet, int32(0)
	for r.Left() > 0 {
		var h wire.BlockHeader
		at := r.Pos()
		h.Read(r, &t.Dialect, p.Dir == span.Down)
		if !r.OK() || !h.IsActor && h.Object == wire.NullGUID {
			return false
		}
		k := emit.Extend(&p.Blocks)
		k.Object, k.Class, k.Spans, k.Iris = u.Actor, u.Class, span.Range{}, false
		if !h.IsActor {
			k.Object, k.Class = t.subObject(ch, h)
		}
		k.Start, k.Bits, k.HeaderBits, k.HasProperties, k.Deleted = int32(r.Pos()), int32(h.Bits), int32(r.Pos()-at), h.HasProperties, h.Deleted
		headerBits += k.HeaderBits
		r.Advance(h.Bits)
	}
	if r.OK() {
		p.Overhead[span.BlockHeader] += headerBits
	}
	return r.OK()
}

// passing reports an object that exists for this packet alone.
func (t *Table) passing(o *span.Object) {
	p := t.Packet
	p.Created, p.Destroyed = append(p.Created, o), append(p.Destroyed, o)
}

// OpenBlind opens a channel whose opening bunch is missing.
func (t *Table) OpenBlind(index uint32) { t.open(index, new(wire.Spawn)) }

func (t *Table) open(index uint32, s *wire.Spawn) *span.Object {
	ch, actor := t.channel(index), &span.Object{GUID: s.Actor, Channel: index}
	actor.Actor = actor
	t.classifier.Actor(actor, s)
	t.classified(actor)
	t.close(ch) // if its close is not in the capture
	t.shared.SubObjects -= len(ch.subObjects())
	ch.actor, ch.class, ch.kept = actor, actor.Class, nil
	t.Packet.Created = append(t.Packet.Created, actor)
	return actor
}

// classified remembers the class of a dynamic object, or gives an object that has none its stand-in.
func (t *Table) classified(o *span.Object) {
	switch {
	case o.Class == nil:
		o.Class = t.shared.Catalog.Channel(o.Channel)
	case !wire.IsDynamic(o.GUID) || o.Name != "":
	case o.Actor == o:
		t.GUIDs.SetClass(o.GUID, o.Class.Name)
	default:
		t.GUIDs.SetSubObject(o.GUID, o.Actor.GUID, o.Class.Name)
	}
}

func (t *Table) close(ch *channel) {
	if ch.class == nil {
		return
	}
	p := t.Packet
	ch.class, p.Destroyed = nil, append(p.Destroyed, ch.actor)
	for _, sub := range ch.subObjects() {
		p.Destroyed = append(p.Destroyed, sub.object)
	}
}

func (ch *channel) subObjects() []subObject {
	if ch.kept == nil {
		return nil
	}
	return *ch.kept
}

// findSubObject is a binary search, written out since it runs for most blocks.
func (ch *channel) findSubObject(guid uint64) (i int, found bool) {
	list := ch.subObjects()
	for end := len(list); i < end; {
		if mid := (i + end) / 2; list[mid].guid < guid {
			i = mid + 1
		} else {
			end = mid
		}
	}
	return i, i < len(list) && list[i].guid == guid
}

// subObject returns a block's object, and its class.
func (t *Table) subObject(ch *channel, h wire.BlockHeader) (*span.Object, *span.Class) {
	p, open := t.Packet, ch.class != nil
	i, kept := ch.findSubObject(h.Object)
	var sub subObject
	if kept {
		sub = ch.subObjects()[i]
	}
	// An export that was lost may have come since.
	if !kept || t.shared.Catalog.Entry(sub.class).Blind != "" && t.GUIDs.Name(NamedBy(&h)) != "" {
		replaced := sub.object
		sub = t.newSubObject(ch, h)
		switch {
		case kept:
			ch.subObjects()[i] = sub
		case len(ch.subObjects()) < maxSubObjects:
			ch.kept, kept = new(slices.Insert(ch.subObjects(), i, sub)), true
			t.shared.SubObjects++
		}
		if open && kept {
			p.Created = append(p.Created, sub.object)
		}
		if open && replaced != nil {
			p.Destroyed = append(p.Destroyed, replaced)
		}
	}
	if !open || !kept {
		t.passing(sub.object)
	} else if h.Deleted {
		p.Destroyed = append(p.Destroyed, sub.object)
	}
	if h.Deleted && kept {
		*ch.kept = slices.Delete(*ch.kept, i, i+1)
		t.shared.SubObjects--
	}
	return sub.object, sub.class
}

func (t *Table) newSubObject(ch *channel, h wire.BlockHeader) subObject {
	o := &span.Object{GUID: h.Object, Actor: ch.actor, Channel: ch.actor.Channel}
	t.classifier.SubObject(o, &h)
	t.classified(o)
	if h.Class != wire.NullGUID {
		t.mapped(h.Object, "")
	}
	return subObject{h.Object, o, o.Class}
}

// NamedBy returns the GUID whose export names a block's sub-object: its class, or itself.
func NamedBy(h *wire.BlockHeader) uint64 { return cmp.Or(h.Class, h.Object) }
