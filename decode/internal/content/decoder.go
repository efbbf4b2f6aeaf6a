package content

import (
	"time"

	"repprof/decode/internal/catalog"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/replication/schema"
)

// A packet with a new unknown class waits for more of that class's blocks, for
// this long, or until this many packets or bytes wait behind it.
const (
	maxWait        = 2 * time.Second
	maxWaiting     = 4096
	maxWaitingData = 8 << 20
)

// A Decoder adds spans to packets whose blocks have been found.
type Decoder struct {
	catalog *catalog.Catalog
	out     func(*span.Packet)

	classes    []*class // by ID
	structRows map[*schema.Struct]*span.Row
	candidates map[candidateKey][]candidate
	read       reader
	trial      reader

	waiting     []*span.Packet
	waitingData int
}

type candidateKey struct {
	in    *schema.Schema
	actor bool
}

// A class is how the blocks of one span.Class are read.
type class struct {
	entry  *catalog.Entry
	layout *layout   // nil while nothing explains it
	unread *span.Row // the row of its blocks while there is no layout

	// These are for a class that the schema lacks.
	inference *inference
	layouts   map[parent]*layout
	decided   bool // its first packet has been let go
	weighed   bool // there is evidence that layout does not reflect yet
}

type parent struct {
	class         *schema.Class
	shortRotation bool
}

// New returns a Decoder that hands each packet to out, in order.
func New(c *catalog.Catalog, out func(*span.Packet)) *Decoder {
	d := &Decoder{catalog: c, out: out, structRows: map[*schema.Struct]*span.Row{}, candidates: map[candidateKey][]candidate{}}
	d.read.unattributed = c.Unattributed
	d.trial.unattributed = func(*span.Class, string) *span.Row { return &trialRow }
	return d
}

func (d *Decoder) row(r span.Row) *span.Row { return d.catalog.Row(r) }

func (d *Decoder) structRow(s *schema.Struct) *span.Row {
	if d.structRows[s] == nil {
		d.structRows[s] = d.catalog.Row(span.Row{Name: s.Name, Struct: s})
	}
	return d.structRows[s]
}

// Packet takes over p. It may be held back, and then so is every later one.
func (d *Decoder) Packet(p *span.Packet) {
	undecided := false
	for i := range p.Blocks {
		b := &p.Blocks[i]
		c := d.class(b)
		if c.inference == nil || b.Bits == 0 {
			continue
		}
		if c.inference.due() {
			c.inference.weigh(&d.trial, p, b)
			c.weighed = true
		}
		undecided = undecided || !c.decided
	}
	if !undecided && len(d.waiting) == 0 {
		d.finish(p)
		return
	}
	d.waiting, d.waitingData = append(d.waiting, p), d.waitingData+len(p.Data)
	for len(d.waiting) > 0 {
		head := d.waiting[0]
		if p.Time-head.Time < maxWait && len(d.waiting) < maxWaiting && d.waitingData < maxWaitingData && d.needsEvidence(head) {
			return
		}
		d.release()
	}
}

// Flush lets go of every packet that is held back.
func (d *Decoder) Flush() {
	for len(d.waiting) > 0 {
		d.release()
	}
}

func (d *Decoder) release() {
	head := d.waiting[0]
	d.waiting[0], d.waiting, d.waitingData = nil, d.waiting[1:], d.waitingData-len(head.Data)
	d.finish(head)
}

func (d *Decoder) needsEvidence(p *span.Packet) bool {
	for i := range p.Blocks {
		c := d.classes[p.Blocks[i].Class]
		if c.inference != nil && p.Blocks[i].Bits > 0 && !c.decided && c.inference.blocks < weighAll {
			return true
		}
	}
	return false
}

func (d *Decoder) class(of *span.Block) *class {
	if int(of.Class) < len(d.classes) && d.classes[of.Class] != nil {
		return d.classes[of.Class]
	}
	return d.newClass(of.Object.Class)
}

func (d *Decoder) newClass(of *span.Class) *class {
	c := &class{entry: d.catalog.Entry(of)}
	switch in := c.entry.In; {
	case in == nil:
	case of.Schema != nil:
		c.layout = newLayout(in, of.Schema, of, d)
		c.layout.extensible = c.entry.MayBeSubclass
	default:
		key := candidateKey{in, of.Actor}
		if d.candidates[key] == nil {
			d.candidates[key] = candidatesIn(in, of.Actor)
		}
		c.inference, c.layouts = newInference(of.Name, d.candidates[key]), map[parent]*layout{}
	}
	for int(of.ID) >= len(d.classes) {
		d.classes = append(d.classes, nil)
	}
	d.classes[of.ID] = c
	return c
}

func (d *Decoder) finish(p *span.Packet) {
	d.read.spans, d.read.dir = p.Spans, p.Dir
	var whole bitio.Reader
	whole.Reset(p.Data, 0, 8*(len(p.Data)-bitio.Slack))
	for i := range p.Blocks {
		b := &p.Blocks[i]
		b.Spans.From = int32(len(d.read.spans))
		switch c := d.classes[b.Class]; {
		case b.Bits == 0:
		case !c.weighed && c.layout != nil && c.layout.plainBlock(&whole, b, &d.read.spans):
			p.Overhead[span.BlockHeader] += streamOverhead
		default:
			d.block(c, p, b)
		}
		b.Spans.To = int32(len(d.read.spans))
	}
	p.Spans, d.read.spans = d.read.spans, nil
	d.out(p)
}

func (d *Decoder) block(c *class, p *span.Packet, b *span.Block) {
	if c.weighed {
		d.adopt(c, p)
	}
	o := d.tryBlock(c, p, b)
	// A rare property may be the only sign of a deeper parent.
	if f := c.inference; f != nil && o != complete && f.blocks > weighAll && f.retries > 0 {
		f.retries--
		f.weigh(&d.trial, p, b)
		d.adopt(c, p)
		d.read.spans = d.read.spans[:b.Spans.From]
		o = d.tryBlock(c, p, b)
	}
	if o != contradicted {
		p.Overhead[span.BlockHeader] += int32(d.read.overhead)
		return
	}
	var row *span.Row
	if b.Object.Class.Schema != nil {
		row = d.catalog.Unattributed(b.Object.Class, span.ReasonMismatch)
		p.Events = append(p.Events, span.Event{
			Kind: span.Mismatch, Dir: p.Dir, Channel: b.Object.Channel, Object: b.Object, Value: d.read.fault.at, Text: d.read.fault.text,
		})
	} else if row = c.unread; row == nil {
		reason := c.entry.Blind
		if reason == "" {
			reason = span.ReasonUnknownClass
		}
		row = d.catalog.Unattributed(b.Object.Class, reason)
		c.unread = row
	}
	d.read.spans = append(d.read.spans[:b.Spans.From], span.Span{Row: row, Start: b.Start, Bits: b.Bits})
}

func (d *Decoder) tryBlock(c *class, p *span.Packet, b *span.Block) outcome {
	if c.layout == nil {
		return contradicted
	}
	return d.read.block(c.layout, p.Data, b)
}

// adopt reads an unknown class as the parent that now explains it best.
func (d *Decoder) adopt(c *class, p *span.Packet) {
	c.weighed, c.decided = false, true
	var best parent
	best.class, best.shortRotation = c.inference.verdict()
	l, name := c.layouts[best], ""
	if best.class != nil {
		if name = best.class.Name; l == nil {
			l = newLayout(c.entry.In, best.class, &c.entry.Class, d)
			l.inferred, l.extensible, l.movement.ShortRotation = true, true, best.shortRotation
			c.layouts[best] = l
		}
	}
	if l != c.layout {
		c.layout = l
		p.Updates = append(p.Updates, func() { c.entry.Parent = name })
	}
}
