package replication

import (
	"cmp"
	"slices"
	"time"
)

// An Object is an actor, a sub-object or an asset, on the server or on a client.
// A client gets a new Object each time that an actor becomes relevant.
type Object struct {
	// Data is the game's own.
	Data any

	// What each update touches comes first, to share a cache line. An actor's version
	// rises with any change to it or to a sub-object.
	class    *class
	version  uint64
	cells    []cell
	movement Movement

	world      *world
	guid       uint64
	name       string
	actor      *Object
	subObjects []*Object
	arrays     []*FastArray
	destroyed  bool

	// These two are a client's.
	fresh   bool // its arrival has not been announced
	channel *clientChannel

	// The rest is the server's.
	changes    []change // in order of cell
	policy     Policy
	slot       int
	nextUpdate time.Duration
	player     *Conn // of a player controller
}

// A change is a cell that has been set, with its bits, which all connections share.
type change struct {
	cell               int
	version, encodedAt uint64
	bits               encoded
}

// The values of Role and RemoteRole.
const (
	roleSimulated = 1 + iota
	roleAutonomous
	roleAuthority
)

// maxOwners ends a chain of owners that loops.
const maxOwners = 16

// ID returns the object's net GUID, which is the same on every side. It is 0 for nil.
func (o *Object) ID() uint64 {
	if o == nil {
		return 0
	}
	return o.guid
}

// Class returns the name of the object's own class.
func (o *Object) Class() string { return o.class.Name }

// Is reports whether the object is of that class or of a subclass.
func (o *Object) Is(class string) bool { return o.class.Is(class) }

// Name returns the name of a component or the path of an asset, and is empty for any other object.
func (o *Object) Name() string { return o.name }

// Actor returns the actor that a sub-object belongs to, or the actor itself.
func (o *Object) Actor() *Object { return o.actor }

// SubObjects returns an actor's components and dynamic sub-objects, oldest first.
func (o *Object) SubObjects() []*Object { return slices.Clone(o.subObjects) }

// Component returns the actor's component of that name, or nil.
func (o *Object) Component(name string) *Object {
	for _, sub := range o.actor.subObjects {
		if sub.name == name && name != "" {
			return sub
		}
	}
	return nil
}

// Destroyed reports whether the object is gone from this side.
func (o *Object) Destroyed() bool { return o.destroyed }

// Get returns a property, or a part of one such as "Stats.Ammo[2]".
func (o *Object) Get(path string) Value {
	p := o.class.place(path)
	if o.world.client != nil && p.offset == o.class.movement && p.shape.form == scalar {
		return Value{world: o.world, shape: p.shape, one: movementCell(o.movement)}
	}
	return o.world.copyOf(p.shape, o.cells[p.offset:][:p.shape.width()])
}

// Set changes a property, or a part of one. On a client it changes only the local copy.
func (o *Object) Set(path string, value any) {
	p := o.class.place(path)
	var small [8]cell
	cells := append(small[:0], make([]cell, p.shape.width())...)
	o.world.assign(p.shape, cells, value)
	for i, c := range cells {
		o.setCell(p.offset+i, c)
	}
}

func (o *Object) setCell(i int, value cell) {
	if i == o.class.movement {
		o.movement = value.movement()
	}
	if equal(o.cells[i], value) {
		return
	}
	o.cells[i] = value
	at, found := slices.BinarySearchFunc(o.changes, i, func(c change, i int) int { return cmp.Compare(c.cell, i) })
	if !found {
		o.changes = slices.Insert(o.changes, at, change{cell: i})
	}
	o.actor.version++
	o.changes[at].version = o.actor.version
}

// Movement returns the movement of the object's actor. A client has it as quantized.
func (o *Object) Movement() Movement { return o.actor.movement }

// Location returns where the object's actor is.
func (o *Object) Location() Vector { return o.actor.movement.Location }

// SetMovement moves an actor, and replicates that.
func (o *Object) SetMovement(m Movement) {
	o = o.actor
	o.setCell(o.class.place("bReplicateMovement").offset, cell{n: 1})
	o.setCell(o.class.movement, movementCell(m))
}

// SetLocation places an actor whose movement is not replicated. That decides who
// it is relevant to, and where it spawns for them.
func (o *Object) SetLocation(at Vector) { o.actor.movement.Location = at }

// Owner returns the owner of the object's actor, or nil.
func (o *Object) Owner() *Object {
	if o.isAsset() {
		return nil
	}
	return o.world.objects[o.actor.cells[o.actor.class.owner].n]
}

// SetOwner gives an actor an owner, or none. A chain of owners that ends at a
// player's controller makes the actor that player's.
func (o *Object) SetOwner(owner *Object) { o.actor.setCell(o.actor.class.owner, cell{n: owner.ID()}) }

func (o *Object) topOwner() *Object {
	top := o.actor
	for range maxOwners {
		next := top.Owner()
		if next == nil {
			break
		}
		top = next.actor
	}
	return top
}

// Conn returns, on the server, the connection that owns the object, or nil.
func (o *Object) Conn() *Conn { return o.topOwner().player }

// Owned reports, on a client, whether the object is this player's, and on the
// server whether it is any player's.
func (o *Object) Owned() bool {
	if client := o.world.client; client != nil {
		return o.topOwner() == client.controller
	}
	return o.Conn() != nil
}

func (o *Object) authority(what string) *Server {
	if o.world.server == nil || o.isAsset() {
		misuse("only the server can %s, and not on an asset", what)
	}
	return o.world.server
}

// AddComponent gives an actor a stably named sub-object. Its class is never sent,
// so the name must match one of that class's instances in the schema.
func (o *Object) AddComponent(class, name string) *Object {
	s := o.authority("add a component")
	k := s.class(class)
	if s.settings.Schema.InstanceIn(o.actor.class.Class, name) != k.Class || o.Component(name) != nil {
		misuse("%q is taken, or is not among the instances of %s", name, class)
	}
	return s.create(k, o.actor, name)
}

// AddSubObject gives an actor a dynamic sub-object, whose class goes in each of its blocks.
func (o *Object) AddSubObject(class string) *Object {
	s := o.authority("add a sub-object")
	return s.create(s.class(class), o.actor, "")
}

// Destroy removes an actor or a sub-object from the server and from every client.
func (o *Object) Destroy() {
	s := o.authority("destroy an object")
	if o.destroyed {
		return
	}
	s.remove(o)
	if o.actor.version++; o.actor == o {
		s.release(o)
	}
}
