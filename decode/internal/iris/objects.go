package iris

import (
	"fmt"
	"slices"
	"strings"

	"repprof/decode/internal/catalog"
	"repprof/decode/span"
)

const (
	// maxSubObjects bounds those that one root remembers, which keeps ending one cheap.
	maxSubObjects = 1 << 13
	maxGone       = 1 << 8
	// maxStandIns bounds a shard's classes of unnamed objects. Later ones share one.
	maxStandIns = 1 << 9
)

// A certainty says how well an object's class is known. Higher is better.
type certainty uint8

const (
	unknown  certainty = iota
	inferred           // from its protocol id
	named
)

// An object is a root or a sub-object, as one connection has it.
type object struct {
	span.Object
	certainty certainty
	// creation is the zero value if the capture lacks it.
	creation creation
	root     *object
	subs     []*object
	state    *span.Row
}

// wasCreated reports whether the capture has the creation of o, which may be nil.
func (o *object) wasCreated() bool { return o != nil && o.creation.present }

// find returns the object with an id. root is nil for a root. created is its
// creation header, if the batch in hand has that.
func (c *Conn) find(id uint64, root *object, created *creation) *object {
	old := c.objects[id]
	if old != nil && created == nil && old.certainty == named {
		return old
	}
	if gone := c.gone[id]; old == nil && created == nil && gone != nil {
		return c.passing(gone)
	}
	fresh := object{Object: span.Object{GUID: id, Channel: Channel}, root: root}
	if created != nil {
		fresh.creation = *created
	} else if old != nil {
		fresh.creation = old.creation
	}
	c.classify(&fresh)
	// A creation is sent until it is acked, and a name that was missed may have come since.
	if old != nil && fresh.certainty == old.certainty && (fresh.Class == old.Class || fresh.Class == nil && fresh.creation == old.creation) {
		return old
	}
	return c.add(new(fresh), old)
}

// add makes o known in the place of old, which may be nil.
func (c *Conn) add(o, old *object) *object {
	o.Actor = &o.Object
	if o.root != nil {
		o.Actor = &o.root.Object
	}
	if o.Class == nil {
		o.Class = c.shared.standIn(o)
	}
	if c.p.Stale || o.root != nil && (len(o.root.subs) == maxSubObjects || c.objects[o.root.GUID] != o.root) {
		return c.passing(o)
	}
	if old != nil {
		c.end(old)
	}
	if o.root != nil {
		o.root.subs = append(o.root.subs, o)
	}
	c.objects[o.GUID], c.p.Created = o, append(c.p.Created, &o.Object)
	c.shared.Objects++
	return o
}

// passing reports an object that exists for this packet alone.
func (c *Conn) passing(o *object) *object {
	c.p.Created, c.p.Destroyed = append(c.p.Created, &o.Object), append(c.p.Destroyed, &o.Object)
	return o
}

// end forgets an object and its sub-objects, if it is still known.
func (c *Conn) end(o *object) {
	if o == nil || c.objects[o.GUID] != o || c.p.Stale {
		return
	}
	if o.root != nil {
		o.root.subs = slices.DeleteFunc(o.root.subs, func(sub *object) bool { return sub == o })
	}
	if c.gone == nil || len(c.gone) >= maxGone {
		c.gone = map[uint64]*object{}
	}
	c.gone[o.GUID] = o
	for _, ended := range append(o.subs, o) {
		delete(c.objects, ended.GUID)
		c.p.Destroyed = append(c.p.Destroyed, &ended.Object)
		c.shared.Objects--
	}
	o.subs = nil
}

// classify finds an object's class, or leaves it nil.
func (c *Conn) classify(o *object) {
	in, classes, isActor := c.info.Schema, c.shared.Catalog, o.root == nil
	name, isClass := c.nameOf(o.creation.source), false
	if !o.creation.spawned && name == "" {
		name = c.guids.Name(o.GUID)
	}
	switch {
	case name == "":
		c.classifyUnnamed(o)
		return
	case !o.creation.spawned && !isActor:
		o.Name, o.Class = name, classes.Component(in, o.root.Class, name)
	case !o.creation.spawned:
		o.Name, o.Class = name, classes.Instance(in, name, true)
		isClass = strings.HasSuffix(catalog.WithoutSuffix(name), "_C") // as the editor names a placed Blueprint
	case isActor:
		o.Class, isClass = classes.Archetype(in, c.guids.Package(o.creation.source.id), name), strings.HasPrefix(name, "Default__")
	default:
		o.Class, isClass = classes.ClassIn(in, c.guids.Package(o.creation.source.id), name, false), true
	}
	o.certainty = named
	if o.creation.spawned {
		c.guids.SetClass(o.GUID, o.Class.Name)
	}
	if isClass && o.creation.present {
		c.learnProtocol(o.creation.protocol, o.Class.Name)
	}
}

// classifyUnnamed asks what other connections were told of the object, and then which class has its protocol.
func (c *Conn) classifyUnnamed(o *object) {
	class, how := c.guids.Path(o.GUID).Class, named
	if class == "" && o.creation.present {
		class, how = c.guids.Path(protocolGUID(o.creation.protocol)).Class, inferred
	}
	if class != "" && class != severalClasses {
		o.Class, o.certainty = c.shared.Catalog.Class(c.info.Schema, class, o.root == nil), how
	}
}

// severalClasses marks a protocol id that classes with equal layouts share. It names nothing.
const severalClasses = "\x00"

// protocolGUID is the static id, far above any real one, under which a protocol's
// class is kept. That way connections share it as they share names.
func protocolGUID(protocol uint32) uint64 { return 1<<63 | uint64(protocol)<<1 | 1 }

func (c *Conn) learnProtocol(protocol uint32, class string) {
	guid := protocolGUID(protocol)
	if known := c.guids.Path(guid).Class; known != "" && known != class {
		class = severalClasses
	}
	c.guids.SetClass(guid, class)
}

// standIn returns what an object of unknown class is grouped under.
func (s *Shared) standIn(o *object) *span.Class {
	name := fmt.Sprintf("object %d", o.GUID)
	if o.creation.present {
		name = fmt.Sprintf("protocol %08x", o.creation.protocol)
	}
	if _, seen := s.standIns[name]; !seen && len(s.standIns) >= maxStandIns {
		name = "other objects"
	}
	if s.standIns == nil {
		s.standIns = map[string]struct{}{}
	}
	s.standIns[name] = struct{}{}
	return s.Catalog.StandIn(name, o.root == nil)
}
