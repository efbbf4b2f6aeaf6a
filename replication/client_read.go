package replication

import (
	"errors"
	"fmt"
	"strings"

	"repprof/internal/bitio"
	"repprof/internal/wire"
	"repprof/replication/internal/transport"
	"repprof/replication/schema"
)

// The most that a server can make a client keep.
const (
	maxPaths   = 1 << 16
	maxObjects = 1 << 17
)

// A clientChannel is a channel index, with what it is open for.
type clientChannel struct {
	*transport.Channel
	actor      *Object
	components map[uint64]string // names by GUID, until the channel closes
}

// clientHandler keeps the transport's callbacks out of the API.
type clientHandler struct{ *Client }

func channelOf(ch *transport.Channel) *clientChannel {
	channel, ok := ch.User.(*clientChannel)
	if !ok {
		channel = &clientChannel{Channel: ch, components: map[uint64]string{}}
		ch.User = channel
	}
	return channel
}

func (clientHandler) Settled(int64, bool) {}

func (c clientHandler) Exports(ch *transport.Channel, r *bitio.Reader) error {
	exports := wire.ExportReader{Path: func(guid, outer uint64, name []byte) {
		names := c.paths
		if wire.IsDynamic(guid) {
			names = channelOf(ch).components
		}
		c.pathCount -= len(names)
		names[guid] = string(name)
		c.pathCount += len(names)
		if !wire.IsDynamic(guid) && c.paths[outer] != "" {
			c.addAsset(guid, c.paths[outer]+"."+string(name))
		}
	}}
	if exports.ReadBunch(r); !r.OK() {
		return errors.New("an export bunch does not parse")
	}
	if c.pathCount > maxPaths {
		return fmt.Errorf("the server has exported more paths than the limit of %d", maxPaths)
	}
	return nil
}

func (c clientHandler) Bunch(ch *transport.Channel, h *wire.BunchHeader, r *bitio.Reader) error {
	if ch.Index == wire.ControlChannel {
		return c.readControl(h, r, c.login)
	}
	if c.expected != wire.Join {
		return errors.New("an actor came before the Welcome")
	}
	channel := channelOf(ch)
	c.codec.room = maxBunchCells
	if h.HasMustBeMapped {
		wire.ReadMustBeMapped(r, nil) // a schema has nothing to load
	}
	if h.Open {
		if err := c.readSpawn(r, channel); err != nil {
			return err
		}
	}
	for channel.actor != nil && r.Left() != 0 && !c.closed {
		if err := c.readBlock(r, channel, h.Reliable); err != nil {
			return err
		}
	}
	if c.announce(); h.Close {
		c.destroy(channel.actor)
		c.pathCount -= len(channel.components)
		clear(channel.components)
	}
	return nil
}

func (c *Client) readSpawn(r *bitio.Reader, ch *clientChannel) error {
	var spawn wire.Spawn
	if spawn.Read(r, &c.dialect); !r.OK() || ch.actor != nil {
		return errors.New("a spawn does not parse")
	}
	name := strings.TrimPrefix(c.paths[spawn.Archetype], archetypePrefix)
	declared := c.settings.Schema.ClassIn(c.packageOf(spawn.Archetype), name)
	if declared == nil || !declared.Is("Actor") {
		return fmt.Errorf("the server spawned a %q, which is not an actor in this schema", name)
	}
	// The close of its last channel may still be on the way.
	if old := c.objects[spawn.Actor]; old != nil && old.channel != nil {
		c.destroy(old)
	}
	o, err := c.arrive(spawn.Actor, declared, nil, "")
	if err != nil {
		return err
	}
	o.movement = Movement{Location: toVector(spawn.Location), Velocity: toVector(spawn.Velocity), Rotation: toRotator(spawn.Rotation)}
	o.channel, ch.actor = ch, o
	if o.Is("PlayerController") {
		if r.Skip(wire.ControllerBits(c.dialect.NetVersion)); c.controller == nil {
			c.controller, c.joined = o, true
		}
	}
	return nil
}

// packageOf returns the package of a static object that has been exported, or "".
func (c *Client) packageOf(guid uint64) string {
	asset := c.objects[guid]
	if asset == nil || !asset.isAsset() {
		return ""
	}
	pack, _, _ := strings.Cut(asset.name, ".")
	return pack
}

func (c *Client) arrive(guid uint64, declared *schema.Class, actor *Object, name string) (*Object, error) {
	if !wire.IsDynamic(guid) || c.objects[guid] != nil {
		return nil, fmt.Errorf("object %d is static, or is here already", guid)
	}
	if len(c.objects) >= maxObjects {
		return nil, fmt.Errorf("the server has sent more objects than the limit of %d", maxObjects)
	}
	o := c.add(guid, c.layOut(declared), actor, name)
	o.fresh, c.events.arrived = true, append(c.events.arrived, o)
	return o, nil
}

func (c *Client) readBlock(r *bitio.Reader, ch *clientChannel, reliable bool) error {
	var h wire.BlockHeader
	if h.Read(r, &c.dialect, true); !r.OK() {
		return fmt.Errorf("a block for %s does not parse", ch.actor.Class())
	}
	o, payload := ch.actor, r.Sub(h.Bits)
	if !h.IsActor {
		var err error
		if o, err = c.subObject(&h, ch, reliable); o == nil {
			return err
		}
	}
	if h.HasProperties {
		if c.readProperties(&payload, o); !payload.OK() {
			return fmt.Errorf("the properties of %s do not match the schema", o.Class())
		}
	}
	for payload.Left() > 0 && !c.closed {
		if err := c.readField(&payload, o); err != nil {
			return err
		}
	}
	return nil
}

// subObject returns the object that a block is for, or nil if there is none.
func (c *Client) subObject(h *wire.BlockHeader, ch *clientChannel, reliable bool) (*Object, error) {
	o := c.objects[h.Object]
	switch {
	case o != nil && (o.actor != ch.actor || o == ch.actor):
		return nil, fmt.Errorf("object %d is not a sub-object of its channel's actor", h.Object)
	case h.Deleted:
		c.announce()
		c.destroy(o)
		return nil, nil
	case o != nil || !reliable: // an RPC can overtake the bunch that brings its object
		return o, nil
	}
	name, declared := "", c.settings.Schema.ClassIn(c.packageOf(h.Class), c.paths[h.Class])
	if h.Stable {
		name = ch.components[h.Object]
		declared = c.settings.Schema.InstanceIn(ch.actor.class.Class, name)
	}
	if declared == nil {
		return nil, fmt.Errorf("%s has a sub-object %q, which the schema lacks", ch.actor.Class(), name+c.paths[h.Class])
	}
	return c.arrive(h.Object, declared, ch.actor, name)
}

func (c *Client) readProperties(r *bitio.Reader, o *Object) {
	if checksums := r.Bool(); checksums {
		r.Fail()
	}
	k := o.class
	for i := nextHandle(r, -1, len(o.cells)); i >= 0; i = nextHandle(r, i, len(o.cells)) {
		var changed bool
		if leaf := k.shape.leaves[i]; i == k.movement {
			// Most of a game's traffic: kept out of a cell, which would allocate.
			m := c.codec.readMovement(r, leaf)
			changed, o.movement = len(k.byCell[i].onRep) > 0 && m != o.movement, m
		} else {
			value := c.codec.readDelta(r, leaf, o.cells[i])
			if !r.OK() {
				return
			}
			changed, o.cells[i] = !equal(o.cells[i], value), value
		}
		if changed {
			c.notify(o, k.byCell[i])
		}
	}
}

func (c *Client) readField(r *bitio.Reader, o *Object) error {
	m, payload := readField(r, o.class)
	switch {
	case m.property != nil && m.property.Type.Kind == schema.FastArray:
		err := c.readFastArray(&payload, o, m.property)
		if err == nil && !payload.Done() {
			return fmt.Errorf("an update of %s does not match the schema", m.property.row.subject())
		}
		return err
	case m.rpc == nil || m.rpc.To == schema.ToServer:
		return fmt.Errorf("a field of %s does not match the schema", o.Class())
	case len(m.rpc.handlers) == 0:
		return nil
	}
	call, err := m.rpc.read(&payload, o)
	if err == nil {
		c.announce()
		runAll(m.rpc.handlers, call)
	}
	return err
}
