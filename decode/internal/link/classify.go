package link

import (
	"cmp"

	"repprof/decode/internal/channel"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// A classifier finds an object's class from the names that were exported, and the connection's schema.
type classifier struct{ *Conn }

func (c classifier) Actor(o *span.Object, s *wire.Spawn) {
	c.namedActor(o, s)
	in := c.Info.Schema
	if o.Class != nil || in == nil {
		return
	}
	stated := cmp.Or(in.GUIDClass(s.Actor), in.GUIDClass(s.Archetype))
	// Any later actor on the channel is another one.
	if s.Actor == wire.NullGUID && c.channels.State(o.Channel).Actor == nil {
		stated = in.ChannelClass(c.Info.Index+1, o.Channel)
	}
	o.Class = c.shared.channels.Catalog.Stated(in, stated, true)
	if wire.IsDynamic(s.Actor) {
		c.noteUnnamed(o, s.Archetype)
	} else {
		c.noteUnnamed(o, s.Actor)
	}
}

func (c classifier) namedActor(o *span.Object, s *wire.Spawn) {
	catalog := c.shared.channels.Catalog
	if wire.IsDynamic(s.Actor) {
		if archetype := c.GUIDs.Name(s.Archetype); archetype != "" {
			o.Class = catalog.Archetype(c.Info.Schema, c.GUIDs.Package(s.Archetype), archetype)
		}
		return
	}
	o.Name = c.GUIDs.Name(s.Actor)
	if o.Name != "" {
		o.Class = catalog.Instance(c.Info.Schema, o.Name, true)
	}
}

func (c classifier) SubObject(o *span.Object, h *wire.BlockHeader) {
	switch catalog, name := c.shared.channels.Catalog, c.GUIDs.Name(channel.NamedBy(h)); {
	case name == "":
		if in := c.Info.Schema; in != nil {
			o.Class = catalog.Stated(in, cmp.Or(in.GUIDClass(h.Object), in.GUIDClass(h.Class)), false)
		}
	case h.Class != wire.NullGUID:
		o.Class = catalog.ClassIn(c.Info.Schema, c.GUIDs.Package(h.Class), name, false)
	default:
		o.Name, o.Class = name, catalog.Component(c.Info.Schema, o.Actor.Class, name)
	}
	c.noteUnnamed(o, channel.NamedBy(h))
}

// Plausible asks that a sub-object be one that has been exported.
func (c classifier) Plausible(h *wire.BlockHeader, _ bitio.Reader) bool {
	return h.IsActor || h.Deleted || c.GUIDs.Name(channel.NamedBy(h)) != ""
}
