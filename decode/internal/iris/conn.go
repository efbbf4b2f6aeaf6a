// Package iris reads the bunches of a game that replicates with Iris, and reports
// them as the same spans as classic traffic.
//
// A bunch holds a batch for each root object, which is an actor with its components.
// A batch has a length, but an object's state has none, and so hides the rest of its
// batch. The parser cuts a bunch into items, under the layout that the finder
// chooses; a Conn then gives each item its owner.
package iris

import (
	"slices"

	"repprof/decode/internal/catalog"
	"repprof/decode/internal/emit"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/engine"
)

// Channel is the index of the DataStream channel, which carries everything.
const Channel = 2

// The reasons that name unattributed rows. Unlike a classic bunch, these bits may be any object's.
const (
	reasonBadBunch   = "Iris data does not parse"
	reasonUnfinished = "unfinished Iris parts"
	reasonGamesOwn   = "game's own Iris data" // a stream, token or attachment that it has added
)

// Shared is what connections that are never used at the same time have in common.
type Shared struct {
	Catalog *catalog.Catalog
	// MaxHeldBytes bounds the parts that wait for others.
	MaxHeldBytes int
	// These count what the connections hold, for their owner to put limits on.
	Objects, TokenBytes int

	heldBytes int
	parser    parser
	rows      map[rowKey]*span.Row
	standIns  map[string]struct{}
	joined    bitio.Writer
	text      []byte
}

// A Conn follows the DataStream channel of one connection.
type Conn struct {
	// Read counts the bunches that parsed under some layout, and Faults the others.
	Read, Faults int

	shared  *Shared
	info    *span.Conn
	guids   *catalog.View
	finder  finder
	release engine.Version // as info has it
	sides   [2]side

	objects map[uint64]*object
	// gone has the objects that ended lately, since packets about them may still come.
	gone map[uint64]*object

	p    *span.Packet // being decoded
	unit unit
}

// A side is what one end has sent.
type side struct {
	names
	joiner
}

// NewConn follows a connection that may have begun before the capture.
func (s *Shared) NewConn(info *span.Conn, guids *catalog.View) *Conn {
	return &Conn{shared: s, info: info, guids: guids, objects: map[uint64]*object{}}
}

// Recognise reports whether the payload of an unreliable bunch on Channel is
// Iris's, and whether it has any state, which only a server sends.
func Recognise(data []byte, start, bits int32) (isIris, hasState bool) {
	const twoStreams, enoughBits = 1, 64
	var r bitio.Reader
	r.Reset(data, int(start), int(start+bits))
	if r.Uint(5) != twoStreams {
		return false, false
	}
	var p parser
	new(finder).read(int(bits), func(l layout) trial { return p.bunch(data, int(start), int(start+bits), l) })
	if p.end == endsBadly || p.oddities >= badWeight {
		return false, false
	}
	has := func(kind itemKind) bool {
		return slices.ContainsFunc(p.items, func(it item) bool { return it.kind == kind })
	}
	// A short run of noise may end exactly by chance.
	return has(itemState) || p.end == endsExactly && (bits >= enoughBits || has(itemDestroy)), has(itemState)
}

// Bunch adds to p what the payload of one of its bunches holds.
func (c *Conn) Bunch(p *span.Packet, start, bits int32) {
	c.p = p
	if bits == 0 {
		return
	}
	parser := &c.shared.parser
	c.finder.read(int(bits), func(l layout) trial { return parser.bunch(p.Data, int(start), int(start+bits), l) })
	if parser.end == endsBadly {
		c.Faults++
		c.unread(reasonBadBunch, start, bits)
		return
	}
	c.Read++
	if release := c.finder.release(); release != c.release {
		c.release, c.info.Iris = release, release.String()
	}
	c.report(&parser.reading, 0)
	c.reportWholes(false)
}

// Flush adds to p the parts of its direction that still wait for others.
func (c *Conn) Flush(p *span.Packet) {
	c.p = p
	c.reportWholes(true)
}

// Release gives back the connection's part of what Shared counts, once both directions are flushed.
func (c *Conn) Release() {
	c.shared.Objects -= len(c.objects)
	c.shared.TokenBytes -= c.sides[span.Down].tokenBytes + c.sides[span.Up].tokenBytes
}

// unread reports bits that belong to no object.
func (c *Conn) unread(reason string, start, bits int32) {
	if catalog := c.shared.Catalog; bits > 0 {
		emit.Loose(c.p, catalog.Unattributed(catalog.None(), reason), start, bits)
	}
}
