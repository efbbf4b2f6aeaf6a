package link

import (
	"repprof/decode/span"
	"repprof/internal/wire"
)

// An Unnamed is an object whose class the capture has not given.
type Unnamed struct {
	Object *span.Object
	// NamedBy is the GUID whose name would: its archetype's, its class's or its own. It is 0 if its opening is missing.
	NamedBy uint64
}

func (c *Conn) noteUnnamed(o *span.Object, namedBy uint64) {
	if o.Class == nil {
		c.Unnamed = append(c.Unnamed, Unnamed{o, namedBy})
	}
}

// NameLater returns the class of an unnamed object if some connection has since been told
// of it, or nil. It takes the GUIDs of an actor's sub-objects too.
func (c *Conn) NameLater(o *span.Object, namedBy uint64, subObjects []uint64) *span.Class {
	catalog, in, actor := c.shared.channels.Catalog, c.Info.Schema, o.Actor == o
	switch name := c.GUIDs.Name(namedBy); {
	case name == "":
	case namedBy == o.GUID && actor:
		return catalog.Instance(in, name, true)
	case namedBy == o.GUID:
		return catalog.Component(in, o.Actor.Class, name)
	case actor:
		return catalog.Archetype(in, c.GUIDs.Package(namedBy), name)
	default:
		return catalog.ClassIn(in, c.GUIDs.Package(namedBy), name, false)
	}
	if path := c.GUIDs.Path(o.GUID); path.Class != "" && path.SubObject != actor {
		return catalog.Class(in, path.Class, actor)
	}
	for _, guid := range subObjects {
		if class := c.ownerOf(guid); class != nil {
			return class
		}
	}
	return nil
}

// ownerOf returns the class of the actor among a sub-object's outers, or nil.
func (c *Conn) ownerOf(subObject uint64) *span.Class {
	const maxOuters = 8
	catalog, guid := c.shared.channels.Catalog, c.GUIDs.Path(subObject).Outer
	for i := 0; guid != wire.NullGUID && i < maxOuters; i++ {
		path := c.GUIDs.Path(guid)
		switch {
		case path.Class != "" && !path.SubObject:
			return catalog.Class(c.Info.Schema, path.Class, true)
		case path.Name != "" && c.GUIDs.Name(path.Outer) == "PersistentLevel":
			return catalog.Instance(c.Info.Schema, c.GUIDs.Name(guid), true)
		}
		guid = path.Outer
	}
	return nil
}
