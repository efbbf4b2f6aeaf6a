package iris

import (
	"fmt"

	"repprof/decode/internal/emit"
	"repprof/decode/span"
)

// StateRow names the row of a class's state, which has no length and so holds the rest of its batch.
const StateRow = "(state)"

// maxCallRows bounds a shard's rows of RPCs, whose numbers come from the wire.
const maxCallRows = 1 << 14

// A unit is one root's share of a bunch. Sinks get it as a bunch of that actor's own.
type unit struct {
	// root is nil for bits that are no object's.
	root  *object
	bunch span.Bunch
	// header is the framing that waits for a block to count with.
	header int32
}

// report accounts for all the items of a reading. header is more framing, which
// goes to its first root.
func (c *Conn) report(r *reading, header int32) {
	c.learnNames(r)
	for _, b := range r.batches {
		items := r.items[b.from:b.to]
		if len(items) == 0 {
			continue
		}
		before := c.objects[b.root]
		c.begin(c.rootOf(b, items), items[0].start)
		if now := c.objects[b.root]; now.wasCreated() && !before.wasCreated() {
			c.unit.bunch.Flags |= span.Open
		}
		if c.unit.root != nil {
			c.frame(header)
			header = 0
		}
		for i := range items {
			c.item(&items[i], r)
		}
		c.finish()
	}
	c.p.Overhead[span.BlockHeader] += header
}

// rootOf returns the actor that a batch counts with, or nil.
func (c *Conn) rootOf(b batch, items []item) *object {
	if b.root == 0 {
		return nil
	}
	for i := range items {
		if it := &items[i]; it.kind == itemCreation && it.id == b.root {
			return c.find(b.root, nil, &it.creation)
		}
	}
	isDestroy := len(items) == 1 && items[0].kind == itemDestroy
	if isDestroy && c.objects[b.root] == nil && c.gone[b.root] == nil {
		return nil // it may be a sub-object's
	}
	return c.findRoot(b.root)
}

// findRoot returns an object's root, and takes one that is new for a root.
func (c *Conn) findRoot(id uint64) *object {
	if o := c.objects[id]; o != nil && o.root != nil {
		return o.root
	}
	o := c.find(id, nil, nil)
	if o.root != nil {
		return c.passing(o.root)
	}
	return o
}

func (c *Conn) begin(root *object, start int32) {
	first := int32(len(c.p.Blocks))
	c.unit = unit{root: root, bunch: span.Bunch{
		Flags: span.Iris | span.Delivered, Pieces: 1, Slices: 1, Channel: Channel, Start: start, Blocks: span.Range{From: first},
	}}
}

func (c *Conn) finish() {
	p, u := c.p, &c.unit
	if u.root == nil {
		return
	}
	if last := len(p.Blocks) - 1; last >= int(u.bunch.Blocks.From) {
		p.Blocks[last].HeaderBits += u.header
	} else {
		c.block(u.root, u.bunch.Start+u.bunch.Bits, 0)
	}
	u.bunch.Actor, u.bunch.Class, u.bunch.Blocks.To = &u.root.Object, u.root.Class, int32(len(p.Blocks))
	p.Bunches = append(p.Bunches, u.bunch)
}

func (c *Conn) frame(bits int32) {
	c.p.Overhead[span.BlockHeader] += bits
	c.unit.header += bits
}

func (c *Conn) item(it *item, r *reading) {
	p, u := c.p, &c.unit
	u.bunch.Bits += it.bits
	switch it.kind {
	case itemFraming:
		c.frame(it.bits)
	case itemDebug:
		c.frame(it.bits)
		p.Iris.DebugBits += it.bits
	case itemExport:
		c.export(it)
	case itemDestroy:
		c.frame(it.bits)
		c.destroy(it)
	case itemEnd:
		c.end(c.objects[it.id])
	case itemPart:
		c.hold(it, r)
	case itemRPC:
		c.call(it)
	case itemOpaque:
		c.lose(reasonGamesOwn, it)
	case itemBad:
		c.lose(reasonBadBunch, it)
	case itemCreation:
		p.Overhead[span.Spawn] += it.bits
		u.bunch.SpawnBits += it.bits
		if u.root != nil && it.id != u.root.GUID {
			c.find(it.id, u.root, &it.creation)
		}
	case itemState:
		c.state(it, r.debug&debugSizes != 0)
	}
}

// object returns the unit's root, or a sub-object of it.
func (c *Conn) object(id uint64) *object {
	if root := c.unit.root; id != root.GUID && id != 0 {
		return c.find(id, root, nil)
	}
	return c.unit.root
}

func (c *Conn) block(o *object, start, bits int32) *span.Block {
	p, at := c.p, int32(len(c.p.Spans))
	p.Blocks = append(p.Blocks, span.Block{
		Object: &o.Object, Class: o.Class, Start: start, Bits: bits, HeaderBits: c.unit.header, Iris: true, Spans: span.Range{From: at, To: at},
	})
	c.unit.header = 0
	return &p.Blocks[len(p.Blocks)-1]
}

// row reports an item as a block of o that is a single span.
func (c *Conn) row(o *object, row *span.Row, it *item) *span.Span {
	k := c.block(o, it.start, it.bits)
	k.HasProperties = row.Kind == span.Property
	k.Spans.To++
	if o.certainty == unknown && row.Kind != span.Unattributed {
		c.p.Iris.UnknownClassBits += it.bits
	}
	return emit.Span(&c.p.Spans, row, int(it.start), int(it.head), int(it.bits), span.Top, 0)
}

// lose reports an item as unattributed.
func (c *Conn) lose(reason string, it *item) {
	switch root := c.unit.root; {
	case root == nil:
		c.unread(reason, it.start, it.bits)
	case it.bits > 0:
		c.row(root, c.shared.Catalog.Unattributed(root.Class, reason), &item{start: it.start, bits: it.bits})
	}
}

func (c *Conn) state(it *item, isSized bool) {
	if c.unit.root == nil {
		c.lose(reasonBadBunch, it)
		return
	}
	o := c.object(it.id)
	if o.state == nil {
		o.state = c.shared.row(rowKey{class: o.Class, kind: span.Property, inferred: o.certainty == inferred})
	}
	c.row(o, o.state, it)
	if !isSized {
		c.p.Iris.CombinedBits += it.bits
	}
}

func (c *Conn) call(it *item) {
	switch {
	case c.unit.root != nil:
		c.callOnRoot(it)
	case it.call.root == 0:
		c.lose(reasonBadBunch, it)
	default: // it is in the connection's own queue, and names its object
		queue := c.unit
		c.begin(c.findRoot(it.call.root), it.start)
		c.unit.bunch.Bits = it.bits
		c.callOnRoot(it)
		c.finish()
		c.unit = queue
	}
}

// callOnRoot reports a call on the unit's root, or on one of its sub-objects.
func (c *Conn) callOnRoot(it *item) {
	o, key := c.object(it.id), rowKey{kind: span.RPC, descriptor: it.call.descriptor, function: it.call.function}
	// A state hides the creations that follow it, so a sub-object's class is often unknown.
	if o.certainty == unknown && o.root != nil {
		o, key.ofSubObject = c.unit.root, true
		c.p.Iris.CombinedBits += it.bits
	}
	key.class, key.inferred = o.Class, o.certainty == inferred
	s := c.row(o, c.shared.row(key), it)
	if it.call.reliable {
		s.Value = 1
	}
}

func (c *Conn) destroy(it *item) {
	if c.unit.root == nil {
		return
	}
	o := c.object(it.id)
	c.block(o, it.start+it.bits, 0).Deleted = true
	c.end(o)
}

func (c *Conn) export(it *item) {
	p, u := c.p, &c.unit
	p.Overhead[span.Export] += it.bits
	u.bunch.ExportBits += it.bits
	if it.id == 0 || c.guids.Path(it.id).Name == "" {
		return
	}
	e := span.ExportedName{
		Path: c.shared.Catalog.Path(c.guids, it.id), GUID: it.id, Channel: Channel, Bits: it.bits, Repeat: c.sides[p.Dir].markExported(it.id), Time: p.Time, Frame: p.Frame,
	}
	if u.root != nil {
		e.Actor = u.root.Class
	}
	p.Exports = append(p.Exports, e)
}

// A rowKey is a class's state, or one of its RPCs.
type rowKey struct {
	class                 *span.Class
	kind                  span.Category
	descriptor, function  uint16
	ofSubObject, inferred bool
}

func (s *Shared) row(key rowKey) *span.Row {
	if row := s.rows[key]; row != nil {
		return row
	}
	name := StateRow
	if key.kind == span.RPC {
		if len(s.rows) >= maxCallRows {
			return s.Catalog.Unattributed(key.class, span.ReasonTooManyObjects)
		}
		name = fmt.Sprintf("#%d:%d", key.descriptor, key.function)
	}
	if key.ofSubObject {
		name += " of a sub-object"
	}
	if s.rows == nil {
		s.rows = map[rowKey]*span.Row{}
	}
	s.rows[key] = s.Catalog.Row(span.Row{Kind: key.kind, Class: key.class, Name: name, Inferred: key.inferred})
	return s.rows[key]
}
