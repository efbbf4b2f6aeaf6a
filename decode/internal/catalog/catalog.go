// Package catalog names the objects on the wire, and numbers the classes and
// rows that their bits are grouped under.
package catalog

import (
	"strconv"
	"strings"

	"repprof/decode/span"
	"repprof/replication/schema"
)

// MaxClasses bounds the classes of one run. Later ones share one row.
const MaxClasses = 1 << 15

// An Entry is a class, with what the decoder knows of it.
type Entry struct {
	span.Class
	// In is the schema that its objects are decoded with.
	In *schema.Schema
	// Blind is the reason why its blocks cannot be read at all, or "".
	Blind string
	// MayBeSubclass is set when a stock class was found by an object's usual
	// name, which a game's own subclass would have too.
	MayBeSubclass bool
	// Reading is set for an inferred class.
	Reading Reading

	unattributed map[string]*span.Row
}

// A Reading is how the blocks of an inferred class are read: as a Class, of which only
// so many Handles and Fields are agreed on.
type Reading struct {
	Class           *schema.Class
	Handles, Fields int
	// Open allows more of them, and Turned gives the other size of rotation.
	Open, Turned bool
}

type key struct {
	reading         Reading
	in              *schema.Schema
	name, blind     string
	actor, instance bool
}

// A Catalog holds the classes and rows of one run. The zero value is ready to use.
type Catalog struct {
	entries []*Entry
	byKey   map[key]*Entry
	rows    int32
	paths   map[string]string
	path    []byte
}

// Entry returns what is known of a class that came from c.
func (c *Catalog) Entry(class *span.Class) *Entry { return c.entries[class.ID] }

// Class returns the class that the wire calls name. The schema may be nil.
func (c *Catalog) Class(in *schema.Schema, name string, actor bool) *span.Class {
	return c.ClassIn(in, "", name, actor)
}

// ClassIn is Class for one whose package is known.
func (c *Catalog) ClassIn(in *schema.Schema, packageName, name string, actor bool) *span.Class {
	if in != nil {
		if known := in.ClassIn(packageName, name); known != nil {
			return c.intern(key{in: in, name: known.Name, actor: actor}, known)
		}
	}
	return c.intern(key{in: in, name: name, actor: actor}, nil)
}

// Archetype returns the class of an actor that was spawned from that object.
func (c *Catalog) Archetype(in *schema.Schema, packageName, objectName string) *span.Class {
	if name, ok := strings.CutPrefix(objectName, "Default__"); ok {
		return c.ClassIn(in, packageName, name, true)
	}
	return c.Instance(in, objectName, true)
}

// Instance returns the class of a stably named object, which is never sent.
func (c *Catalog) Instance(in *schema.Schema, objectName string, actor bool) *span.Class {
	name := WithoutSuffix(objectName)
	if in != nil {
		if known := in.Instance(objectName); known != nil && mayBe(known, actor) {
			return c.Stated(in, known, actor)
		}
		// The editor names a placed actor after its class.
		if known := in.Class(name); actor && known != nil && known.Is("Actor") {
			return c.Class(in, name, true)
		}
	}
	return c.intern(key{in: in, name: name, actor: actor, instance: true}, nil)
}

// Component is Instance for a sub-object of an actor of that class, which may be nil.
// Two actors can give one name to components of different classes.
func (c *Catalog) Component(in *schema.Schema, actor *span.Class, objectName string) *span.Class {
	if in != nil && actor != nil && !actor.Inferred {
		if class := c.Stated(in, in.InstanceIn(in.Class(actor.Name), objectName), false); class != nil {
			return class
		}
	}
	return c.Instance(in, objectName, false)
}

// Stated returns a class that the schema, and not the wire, gives an object. It is nil
// if known is, or cannot be that kind of object.
func (c *Catalog) Stated(in *schema.Schema, known *schema.Class, actor bool) *span.Class {
	if known == nil || !mayBe(known, actor) {
		return nil
	}
	class := c.intern(key{in: in, name: known.Name, actor: actor, instance: known.Stock}, known)
	c.Entry(class).MayBeSubclass = known.Stock
	return class
}

// Inferred returns the class of objects that the wire does not name, and whose blocks
// fit a known class. If that is nil it has the name of their stand-in.
func (c *Catalog) Inferred(in *schema.Schema, known *schema.Class, standIn string, as Reading, actor bool) *span.Class {
	k := key{reading: as, in: in, name: standIn, actor: actor}
	if known != nil {
		k.name = known.Name
	}
	return c.intern(k, known)
}

// mayBe keeps a component's pattern from matching an actor, and the reverse.
func mayBe(class *schema.Class, actor bool) bool {
	if actor {
		return !class.Is("ActorComponent")
	}
	return !class.Is("Actor")
}

// Channel returns the stand-in for a class whose name the capture lacks.
func (c *Catalog) Channel(index uint32) *span.Class {
	var buf [24]byte
	name := strconv.AppendUint(append(buf[:0], "channel "...), uint64(index), 10)
	return c.intern(key{name: string(name), blind: span.ReasonNotOpened, actor: true}, nil)
}

// StandIn returns what Iris objects are grouped under when the capture lacks their class.
func (c *Catalog) StandIn(name string, actor bool) *span.Class {
	class := c.intern(key{name: name, blind: span.ReasonNotOpened, actor: actor}, nil)
	class.StandIn = true
	return class
}

// None returns the class of bits that belong to no object.
func (c *Catalog) None() *span.Class {
	return c.intern(key{name: span.NoClass, blind: span.ReasonTooManyObjects}, nil)
}

func (c *Catalog) intern(k key, known *schema.Class) *span.Class {
	e := c.byKey[k]
	if e != nil {
		return &e.Class
	}
	if len(c.entries) >= MaxClasses && k.name != span.NoClass {
		return c.None()
	}
	if c.byKey == nil {
		c.byKey = map[key]*Entry{}
	}
	// Its own handles would be given to what it inherits, so it is left to inference.
	if known != nil && known.UnknownAncestor != "" {
		known = nil
	}
	e = &Entry{In: k.in, Blind: k.blind, Reading: k.reading, Class: span.Class{
		ID: int32(len(c.entries)), Name: k.name, Schema: known, Instance: k.instance && known == nil, Actor: k.actor,
		Inferred: k.reading.Class != nil,
	}}
	c.entries, c.byKey[k] = append(c.entries, e), e
	return &e.Class
}

// Row gives a row its ID.
func (c *Catalog) Row(row span.Row) *span.Row {
	row.ID = c.rows
	c.rows++
	return &row
}

// Unattributed returns the row of a class's bits that were lost for that reason.
func (c *Catalog) Unattributed(class *span.Class, reason string) *span.Row {
	e := c.Entry(class)
	row := e.unattributed[reason]
	if row == nil {
		if e.unattributed == nil {
			e.unattributed = map[string]*span.Row{}
		}
		row = c.Row(span.Row{Kind: span.Unattributed, Class: class, Name: reason})
		e.unattributed[reason] = row
	}
	return row
}
