package link

import (
	"fmt"

	"repprof/decode/internal/catalog"
	"repprof/decode/internal/channel"
	"repprof/decode/internal/iris"
	"repprof/decode/internal/shape"
	"repprof/decode/internal/sparse"
	"repprof/decode/span"
	"repprof/internal/queue"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// MaxOwnChannels bounds one connection's channels, at twice the engine's default.
const MaxOwnChannels = 1 << 16

// Limits on all connections together. Each shard has an equal share.
const (
	// MaxSlots bounds the room that all reliable buffers take.
	MaxSlots       = 1 << 22
	MaxChannels    = 1 << 21
	MaxObjects     = 1 << 20 // sub-objects on open channels
	MaxIrisObjects = 1 << 22
	MaxTokenBytes  = 512 << 20 // the names that Iris has given numbers
	// MaxHeldBytes bounds unfinished partials and bunches that wait for their turn.
	// What would pass it is unattributed.
	MaxHeldBytes = 64 << 20
)

// Shared is what the connections of one shard have in common.
type Shared struct {
	// Welcomed is told the map that a connection is sent to, and its release. It returns
	// the schema to go on with.
	Welcomed func(mapName string, r schema.Release) *schema.Schema

	channels channel.Shared
	iris     iris.Shared
	shards   int
	slots    int
	buffers  spares[buffer]
	backlogs spares[backlog]
	// extents has the bunches of the packet in hand, and flagged the headers of those that have flags.
	extents []channel.Extent
	flagged []wire.BunchHeader
	guids   []uint64
}

// NewShared returns that of one among so many shards.
func NewShared(c *catalog.Catalog, shards int) *Shared {
	return &Shared{channels: channel.Shared{Catalog: c}, iris: iris.Shared{Catalog: c, MaxHeldBytes: MaxHeldBytes / shards}, shards: shards}
}

// Shapes are those that its connections' briefs can have.
func (s *Shared) Shapes() *shape.Table { return &s.channels.Shapes }

// NewConn follows a connection. Without a schema it still finds blocks, and names
// classes as the wire does.
func (s *Shared) NewConn(info *span.Conn, d wire.Dialect, guids *catalog.View) *Conn {
	c := &Conn{Info: info, GUIDs: guids, shared: s, dialect: d}
	c.channels = s.channels.NewTable(d, guids, classifier{c})
	return c
}

func (s *Shared) holdsTooMuch() bool { return s.channels.HeldBytes*s.shards > MaxHeldBytes }

// CheckLimits returns an error once the connection, or its shard, holds more than it may.
func (c *Conn) CheckLimits() error {
	switch s := c.shared; {
	case c.channels.Size() > MaxOwnChannels:
		return pastLimit(MaxOwnChannels, "channels are open on one connection")
	case s.channels.Channels*s.shards > MaxChannels:
		return pastLimit(MaxChannels, "channels are open at once")
	case s.channels.SubObjects*s.shards > MaxObjects:
		return pastLimit(MaxObjects, "sub-objects are open at once")
	case c.iris != nil && s.iris.Objects*s.shards > MaxIrisObjects:
		return pastLimit(MaxIrisObjects, "Iris objects are known at once")
	case c.iris != nil && s.iris.TokenBytes*s.shards > MaxTokenBytes:
		return pastLimit(MaxTokenBytes, "bytes of Iris names are known at once")
	case s.slots*s.shards > MaxSlots:
		return pastLimit(MaxSlots, "reliable bunches are outstanding")
	}
	return nil
}

func pastLimit(limit int, what string) error {
	return fmt.Errorf("more than the limit of %d %s; pick a part of the traffic with --port", limit, what)
}

// Release gives back the connection's share of the limits, and the memory of its channels.
func (c *Conn) Release() {
	c.channels.Release()
	if c.iris != nil {
		c.iris.Release()
	}
	c.takeSlots(-c.slots)
	for i := range c.sides {
		s := &c.sides[i]
		s.streams, s.inFlight, s.joining = sparse.Table[stream]{}, queue.Queue[sentBunch]{}, nil
	}
}
