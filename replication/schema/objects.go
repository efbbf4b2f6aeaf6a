package schema

import (
	"math"
	"strconv"
	"strings"

	"repprof/internal/wire"
)

// An objectKey is a GUID, or else a channel. A channel's connection counts from 1,
// and is 0 for all of them.
type objectKey struct {
	guid       uint64
	channel    uint32
	connection int
}

// An objectDecl gives the class of something whose opening a capture lacks.
type objectDecl struct {
	objectKey
	class ref
}

func readObjects(v value) (decls []objectDecl) {
	lines := map[objectKey]int{}
	for _, item := range v.List() {
		d := readObject(item)
		first, twice := lines[d.objectKey]
		if twice {
			item.Failf("this object is given twice; the first is on line %d", first)
		}
		lines[d.objectKey], decls = item.Line, append(decls, d)
	}
	return decls
}

func readObject(v value) objectDecl {
	r := v.Record("channel", "connection", "guid", "class")
	d := objectDecl{class: readRef(r.Get("class"))}
	channel, connection, guid := r.Get("channel"), r.Get("connection"), r.Get("guid")
	switch {
	case channel.Given() == guid.Given():
		v.Failf("an object needs either a channel or a guid")
	case guid.Given() && connection.Given():
		connection.Failf("a guid is the same on every connection, so it takes no connection")
	case guid.Given():
		d.guid = uint64(guid.Int(wire.DefaultGUID+1, math.MaxInt))
	case connection.Given():
		d.connection = readConnection(connection)
		fallthrough
	default:
		d.channel = uint32(channel.Int(wire.VoiceChannel+1, math.MaxInt32))
	}
	return d
}

func readConnection(v value) int {
	n, err := strconv.Atoi(strings.TrimPrefix(strings.ToLower(v.Text()), "c"))
	if err != nil || n < 1 {
		v.Failf("connection should be an id such as c3")
	}
	return n
}

// resolveObjects runs once every class is resolved. A later file wins.
func (c *compiler) resolveObjects(s *Set) error {
	c.index.objects = map[objectKey]*Class{}
	for _, f := range s.layers() {
		for _, d := range f.objects {
			k := c.Class(d.class.name)
			switch {
			case k == nil:
				return d.class.Errorf("unknown class %q%s", d.class.name, hint(d.class.name, c.classes.names))
			case d.guid == 0 && !k.Is("Actor"):
				return d.class.Errorf("a channel belongs to an actor, and %s is not one; give a sub-object by its guid", k.Name)
			}
			c.index.objects[d.objectKey] = k
		}
	}
	return nil
}

// ChannelClass returns the class that the files give a channel whose opening is not
// in the capture, or nil. Connections count from 1.
func (s *Schema) ChannelClass(connection int, channel uint32) *Class {
	own := s.index.objects[objectKey{channel: channel, connection: connection}]
	if own != nil {
		return own
	}
	return s.index.objects[objectKey{channel: channel}]
}

// GUIDClass returns the class that the files give a net GUID whose name is not in
// the capture, or nil.
func (s *Schema) GUIDClass(guid uint64) *Class { return s.index.objects[objectKey{guid: guid}] }
