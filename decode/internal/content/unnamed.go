package content

import (
	"slices"
	"time"

	"repprof/decode/span"
	"repprof/replication/schema"
)

// An object whose opening or name the capture lacks goes through three steps. Examine
// narrows down the classes that fit its blocks. Once it is Ready, Name puts what they agree
// on in the packet, which is then read as any other. Announce tells the sink.

// How an object's blocks are looked at.
const (
	// After this many that told nothing new, one in lookEvery is.
	quietBlocks = 24
	lookEvery   = 7
	// A class that has fitted this many is not dropped for so few that it does not.
	established = 16
	oddBlocks   = 2
	// This many in a row that do not fit are another actor's, whose opening was missed too.
	reuseStreak = 4
	// maxUnnamed bounds the objects that one connection follows.
	maxUnnamed = 1 << 13
)

// An unnamed is what one connection knows of such an object.
type unnamed struct {
	object  *span.Object
	standIn *span.Class
	// namedBy is the GUID whose name would give its class, or 0. subObjects has some of an actor's.
	namedBy    uint64
	subObjects []uint64

	pool *pool
	set  *fitSet
	// since is the time of its first block, and sinceBytes the traffic before that.
	since                         time.Duration
	sinceBytes                    int64
	blocks, quiet, misses, streak int
	changed                       bool // in this window
	window                        int  // in which it last looked at what other connections know

	// class is what its blocks go under, by that verdict or because it is proven.
	class   *span.Class
	verdict *verdict
	proven  bool
}

// A Namer finds an object's class by what any connection has been sent, or returns nil.
type Namer interface {
	NameLater(o *span.Object, namedBy uint64, subObjects []uint64) *span.Class
}

// An unnamedTable is a connection's unnamed objects.
type unnamedTable struct {
	// Server is the number of the connection's server.
	Server int
	Namer  Namer

	unnamed map[*span.Object]*unnamed
	changed []*unnamed
	// wary is set while many of its objects fit no class, so that the schema must lack some.
	wary bool
	// renames is set once any has been given a class.
	renames bool
}

// HasUnnamed reports whether the connection's packets have to be examined.
func (c *Conn) HasUnnamed() bool { return len(c.unnamed) > 0 }

// Follow takes an object that has just been given a stand-in for a class.
func (d *Decoder) Follow(c *Conn, in *schema.Schema, o *span.Object, namedBy uint64) {
	if in == nil || len(c.unnamed) >= maxUnnamed {
		return
	}
	if c.unnamed == nil {
		c.unnamed = map[*span.Object]*unnamed{}
	}
	p := d.poolOf(in, o.Actor == o)
	c.unnamed[o] = &unnamed{object: o, standIn: o.Class, class: o.Class, namedBy: namedBy, pool: p, set: p.all, window: -1}
}

// find returns nil for an object that has a class.
func (d *Decoder) find(c *Conn, o *span.Object, class *span.Class) *unnamed {
	if class == nil || d.catalog.Entry(class).Blind != span.ReasonNotOpened {
		return nil
	}
	return c.unnamed[o]
}

// Examine takes the evidence in a new packet.
func (d *Decoder) Examine(c *Conn, p *span.Packet) {
	const someSubObjects = 4
	d.trial.dir, d.trial.guids = p.Dir, c.GUIDs
	for i := range p.Bunches {
		bunch := &p.Bunches[i]
		actor := d.find(c, bunch.Actor, bunch.Class)
		for j := bunch.Blocks.From; j < bunch.Blocks.To; j++ {
			b, u := &p.Blocks[j], actor
			if b.Object != bunch.Actor {
				u = d.find(c, b.Object, b.Class)
				if actor != nil && len(actor.subObjects) < someSubObjects && !slices.Contains(actor.subObjects, b.Object.GUID) {
					actor.subObjects, actor.window = append(actor.subObjects, b.Object.GUID), -1
				}
			}
			if u != nil && b.Bits > 0 && !b.Iris {
				d.examine(c, u, p, b)
			}
		}
	}
}

func (d *Decoder) examine(c *Conn, u *unnamed, p *span.Packet, b *span.Block) {
	if u.blocks == 0 {
		u.since, u.sinceBytes = p.Time, d.learner.sharedBytes
	}
	u.blocks++
	d.consult(c, u)
	v := u.set.trusting
	if u.proven || u.quiet >= quietBlocks && v != nil && v.final && u.blocks%lookEvery != 0 {
		return
	}
	// Nearly every block only has again what the verdict has explained.
	explained := false
	if v != nil {
		r := u.pool.read(&d.trial, v.as.class, v.as.turned, p.Data, b)
		explained = r.fits && v.as.and(r.fit) == v.as && (r.inherited || !r.open)
	}
	if explained || u.quiet >= quietBlocks && v == nil && u.blocks%lookEvery != 0 {
		u.quiet, u.streak = u.quiet+1, 0
		return
	}
	if u.quiet >= quietBlocks && !u.set.closed && u.blocks%(lookEvery*lookEvery) != 0 {
		return
	}
	set := u.pool.narrow(&d.trial, u.set, p.Data, b)
	if u.blocks > established && (u.set.closed && !set.closed || len(set.fits) == 0) {
		u.misses, u.streak, u.quiet = u.misses+1, u.streak+1, 0
		switch {
		case u.streak >= reuseStreak && len(u.set.fits) > 0:
			u.namedBy, u.subObjects, u.blocks, u.misses, u.streak = 0, nil, 1, 0, 0
			set = u.pool.narrow(&d.trial, u.pool.all, p.Data, b)
		case u.misses-u.streak < oddBlocks:
			return
		}
	}
	if slices.Equal(set.fits, u.set.fits) {
		u.quiet++
		return
	}
	u.set, u.quiet = set, 0
	if !u.changed {
		u.changed, c.changed = true, append(c.changed, u)
	}
}

// Ready reports whether a packet that has been examined need wait no longer for more evidence.
func (d *Decoder) Ready(c *Conn, p *span.Packet) bool {
	l := d.learner
	for i := range p.Blocks {
		u := d.find(c, p.Blocks[i].Object, p.Blocks[i].Class)
		if u == nil || u.blocks == 0 || l.ended || l.now-u.since >= maxWait || l.sharedBytes-u.sinceBytes >= maxWaitBytes {
			continue
		}
		d.consult(c, u)
		if v := u.set.wary; !u.proven && (v == nil || !v.final) {
			return false
		}
	}
	return true
}

// Name gives a packet's bunches and blocks the classes that their objects are now taken to have.
func (d *Decoder) Name(c *Conn, p *span.Packet) {
	name := func(o *span.Object, class **span.Class) {
		u := d.find(c, o, *class)
		if u == nil {
			return
		}
		d.consult(c, u)
		v := u.set.trusting
		if c.wary {
			v = u.set.wary
		}
		if !u.proven && v != u.verdict {
			u.verdict, u.class = v, u.standIn
			if v != nil {
				u.class = d.classOf(u, v)
			}
		}
		*class, c.renames = u.class, c.renames || u.class != u.standIn
	}
	for i := range p.Bunches {
		u := &p.Bunches[i]
		standIn := u.Class
		name(u.Actor, &u.Class)
		for j := range p.Exports {
			if e := &p.Exports[j]; e.Actor == standIn && e.Channel == u.Channel {
				e.Actor = u.Class
			}
		}
	}
	for i := range p.Blocks {
		name(p.Blocks[i].Object, &p.Blocks[i].Class)
	}
	for _, o := range p.Destroyed {
		delete(c.unnamed, o)
	}
}

// Announce gives objects the classes that their blocks have, just before a sink sees them.
func (c *Conn) Announce(p *span.Packet) {
	if c.renames {
		announce(p)
	}
}

func announce(p *span.Packet) {
	rename := func(o *span.Object, class *span.Class) {
		if o.Class == class {
			return
		}
		if !slices.Contains(p.Created, o) {
			p.Renamed = append(p.Renamed, span.Renaming{Object: o, From: o.Class, To: class})
		}
		o.Class, o.Controller = class, o.Controller || class.Schema.Is("PlayerController")
	}
	for i := range p.Bunches {
		if u := &p.Bunches[i]; u.Actor != nil && u.Class != nil && u.Flags.Has(span.Delivered) {
			rename(u.Actor, u.Class)
		}
	}
	for i := range p.Blocks {
		rename(p.Blocks[i].Object, p.Blocks[i].Class)
	}
}
