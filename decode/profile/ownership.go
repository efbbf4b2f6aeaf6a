package profile

import (
	"maps"

	"repprof/decode/internal/shape"
	"repprof/decode/internal/sparse"
	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
	"repprof/replication/schema"
)

const (
	// maxOwned bounds the GUIDs that one client is known to own.
	maxOwned = 4096
	// autonomousProxy is the RemoteRole of an actor on the client that controls it.
	autonomousProxy = 2
)

// ownership follows which actors one client owns, for the evidence that depends on it.
type ownership struct {
	actors map[*span.Object]bool
	guids  map[uint64]bool
	// ownerOf has, by channel, the Owner of an actor that was not known to be owned when it was sent.
	ownerOf sparse.Table[uint64]
	// leaving has the same for the actors that the packet in hand destroys, whose channels others may have taken.
	leaving map[*span.Object]uint64
	// channels has those that held an owned actor.
	channels shape.Channels
	// confirmed is the last that was found in actors.
	confirmed *span.Object
	caller    *span.Object // the last that the client sent on
}

func (b *builder) ownership() *ownership { return b.owners.Of(b.Now.Conn) }

func (w *ownership) clone() ownership {
	return ownership{maps.Clone(w.actors), maps.Clone(w.guids), w.ownerOf.Clone(), nil, w.channels, w.confirmed, w.caller}
}

func (w *ownership) observe(p *span.Packet) {
	for i := 0; len(p.Created) > 0 && i < len(p.Destroyed); i++ {
		if o := p.Destroyed[i]; o.Actor == o {
			sum.Put(&w.leaving, o, w.owner(o))
		}
	}
	for _, o := range p.Created {
		if o.Actor != o {
			continue
		}
		if w.owner(o) != 0 {
			w.setOwner(o, 0)
		}
		if o.Controller || w.guids[o.GUID] {
			w.own(o)
		}
	}
	// Only an actor's owner can send on its channel.
	for i := 0; p.Dir == span.Up && i < len(p.Blocks); i++ {
		if o := p.Blocks[i].Object; o != w.caller {
			w.caller = o
			w.own(o.Actor)
		}
	}
}

func (w *ownership) own(actor *span.Object) {
	sum.Put(&w.actors, actor, true)
	w.channels.Add(actor.Channel)
	w.ownGUID(actor.GUID)
}

func (w *ownership) ownGUID(guid uint64) {
	if guid != 0 && len(w.guids) < maxOwned {
		sum.Put(&w.guids, guid, true)
	}
}

// ownsBunch reports whether the client is known to own the actor of a bunch.
func (w *ownership) ownsBunch(u *span.Bunch) bool {
	if !w.channels.MayHave(u.Channel) || u.Actor == nil || u.Actor != w.confirmed && !w.actors[u.Actor] {
		return false
	}
	w.confirmed = u.Actor
	return true
}

func (w *ownership) owns(actor *span.Object) bool {
	return w.actors[actor] || w.guids[actor.GUID] || w.guids[w.owner(actor)]
}

func (w *ownership) setOwner(actor *span.Object, guid uint64) {
	if _, leaves := w.leaving[actor]; leaves {
		w.leaving[actor] = guid
	} else {
		*w.ownerOf.At(actor.Channel) = guid
	}
}

func (w *ownership) owner(actor *span.Object) uint64 {
	if guid, leaves := w.leaving[actor]; leaves {
		return guid
	}
	if guid := w.ownerOf.Find(actor.Channel); guid != nil {
		return *guid
	}
	return 0
}

func (w *ownership) destroy(o *span.Object) {
	if o.Actor == o {
		w.confirmed = nil
		delete(w.actors, o)
		delete(w.leaving, o)
		delete(w.guids, o.GUID)
	}
}

// An ownershipObserver reads the engine's properties that tell of ownership.
type ownershipObserver struct{}

// isOwnership reports whether a row is one of the engine's references between
// a player's actors, even where a schema file has changed its class.
func isOwnership(row *span.Row) bool {
	switch row.Name {
	case "Owner", "Pawn", "PlayerState", "Controller", "Instigator":
		return row.Parent == nil && row.Type != nil && row.Type.Kind == schema.Object
	}
	return false
}

func (ownershipObserver) Wants(row *span.Row, _ bool) bool {
	if row.Name == "RemoteRole" {
		return row.Type != nil && row.Type.Kind == schema.Enum
	}
	return isOwnership(row) && row.Name != "Controller" && row.Name != "Instigator"
}

func (ownershipObserver) ObserveSend(b *builder, send *sum.Send, spans []span.Span) {
	w, s, o := b.ownership(), &spans[0], send.Block.Object
	switch s.Row.Name {
	case "RemoteRole":
		if b.digest(s) == autonomousProxy {
			w.own(o.Actor)
		}
	case "Owner":
		if owner := b.guid(s); w.guids[owner] {
			w.own(o.Actor)
		} else {
			w.setOwner(o.Actor, owner)
		}
	default:
		if o.Controller {
			w.ownGUID(b.guid(s))
		}
	}
}

// guid reads a reference of the packet in hand.
func (b *builder) guid(s *span.Span) uint64 {
	r := b.valueOf(s)
	return r.Packed()
}
