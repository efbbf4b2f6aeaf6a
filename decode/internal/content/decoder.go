package content

import (
	"repprof/decode/internal/catalog"
	"repprof/decode/internal/infer"
	"repprof/decode/internal/shape"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/replication/schema"
)

// A Decoder adds spans to the packets of one shard, whose blocks have been found.
type Decoder struct {
	// Shapes is nil unless the packets go to a shape.Sink. It learns those of the blocks that are read.
	Shapes *shape.Table

	catalog *catalog.Catalog
	learner *Learner

	classes    []*class // by ID
	structRows map[*schema.Struct]*span.Row
	read       reader
	solver     *infer.Solver
	// These are for objects whose class the capture lacks.
	pools map[candidateKey]*pool
	trial reader
}

// A Conn is what a Decoder remembers of one connection. The zero value is ready to use.
type Conn struct {
	// GUIDs names the types of instanced structs.
	GUIDs *catalog.View
	// fieldTotals has the total under which a class's fields last parsed, where that is not the declared one.
	fieldTotals map[*layout]int
	sampler
	tagSampler
	widthSampler
	unnamedTable
}

// A class is how the blocks of one span.Class are read.
type class struct {
	entry  *catalog.Entry
	layout *layout   // nil while nothing explains it
	unread *span.Row // the row of its blocks while there is no layout

	// These are for a class that has sent a value of unknown size.
	widths       *widthLesson
	estimated    *layout
	wantsWhole   bool
	widthVersion int

	// These are for a class that the schema lacks.
	lesson  *lesson
	layouts map[parent]*layout
}

// New returns a Decoder that reads unknown classes as the learner says.
func New(c *catalog.Catalog, l *Learner) *Decoder {
	d := &Decoder{catalog: c, learner: l, solver: newSolver(), structRows: map[*schema.Struct]*span.Row{}}
	d.read.unattributed, d.read.tagLearner = c.Unattributed, &l.tagLearner
	d.trial.unattributed, d.trial.tagLearner = trialUnattributed, &l.tagLearner
	return d
}

func (d *Decoder) row(r span.Row) *span.Row { return d.catalog.Row(r) }

func (d *Decoder) structRow(s *schema.Struct) *span.Row {
	if d.structRows[s] == nil {
		d.structRows[s] = d.catalog.Row(span.Row{Name: s.Name, Struct: s})
	}
	return d.structRows[s]
}

// Read adds the spans of a new packet's blocks, and samples those of unknown
// classes. It reports false if the packet is worth reading again once the
// Learner has weighed them.
func (d *Decoder) Read(c *Conn, p *span.Packet) (final bool) {
	c.widthSampler.packets++
	return d.blocks(c, p, true)
}

// Reread is Read for a copy that was taken before Read added to it. It samples nothing.
func (d *Decoder) Reread(c *Conn, p *span.Packet) (final bool) { return d.blocks(c, p, false) }

func (d *Decoder) blocks(c *Conn, p *span.Packet, fresh bool) (final bool) {
	d.read.spans, d.read.dir, d.read.fieldTotals = p.Spans, p.Dir, &c.fieldTotals
	d.read.guids, d.read.brief = c.GUIDs, d.Shapes != nil
	var whole bitio.Reader
	whole.Reset(p.Data, 0, 8*(len(p.Data)-bitio.Slack))
	final = true
	for i := range p.Blocks {
		if b := &p.Blocks[i]; !b.Iris {
			b.Spans.From = int32(len(d.read.spans))
			if b.Bits > 0 {
				final = d.sampledBlock(c, p, whole.View(), b, fresh) && final
			}
			b.Spans.To = int32(len(d.read.spans))
		}
	}
	p.Spans, d.read.spans = d.read.spans, nil
	return final
}

// sampledBlock reads any block, and offers it to whatever is being learnt of its class.
func (d *Decoder) sampledBlock(c *Conn, p *span.Packet, v bitio.View, b *span.Block, fresh bool) (final bool) {
	k, o, final := d.class(b.Class), complete, true
	if b.HasProperties && k.layout != nil && k.layout.plain.block(v, b, &d.read.spans) {
		p.Overhead[span.BlockHeader] += streamOverhead
		// A class that is still being learnt needs its blocks sampled.
		if d.Shapes != nil && b.Class.Actor && k.lesson == nil && !k.wantsWhole {
			d.Shapes.Learn(b.Class, k.layout.plain.movement, v, d.read.spans[b.Spans.From:])
		}
	} else if o = d.block(k, p, b); d.read.tag != nil && fresh && k.layout != nil {
		final = !d.offerTag(&c.tagSampler, k.layout, p, b, o)
	}
	if o == stopped || k.widths != nil {
		final = d.afterOpaque(c, k, p, b, o, fresh) && final
	}
	if k.lesson != nil {
		awaited := fresh && c.offer(k.lesson, p, b, o)
		final = final && k.lesson.decided && !awaited
	}
	return final
}

func (d *Decoder) class(of *span.Class) *class {
	if int(of.ID) < len(d.classes) && d.classes[of.ID] != nil {
		return d.classes[of.ID]
	}
	return d.newClass(of)
}

func (d *Decoder) newClass(of *span.Class) *class {
	k := &class{entry: d.catalog.Entry(of)}
	switch in := k.entry.In; {
	case in == nil:
	case of.Inferred:
		k.layout = d.inferredLayout(k.entry)
		d.adoptWidths(k)
	case of.Schema != nil:
		k.layout = newLayout(in, of.Schema, of, d)
		k.layout.extensible = k.entry.MayBeSubclass
		d.adoptWidths(k)
	default:
		k.lesson, k.layouts = d.learner.lesson(k.entry), map[parent]*layout{}
		d.adopt(k)
	}
	for int(of.ID) >= len(d.classes) {
		d.classes = append(d.classes, nil)
	}
	d.classes[of.ID] = k
	return k
}

// block is the general path through a block.
func (d *Decoder) block(k *class, p *span.Packet, b *span.Block) outcome {
	o := contradicted
	if k.layout != nil {
		o = d.read.block(k.layout, p.Data, b)
	}
	if o != contradicted {
		p.Overhead[span.BlockHeader] += int32(d.read.overhead)
		return o
	}
	row := k.unread
	if b.Class.Schema != nil && !b.Class.Inferred {
		row = d.catalog.Unattributed(b.Class, span.ReasonMismatch)
		p.Events = append(p.Events, span.Event{
			Kind: span.Mismatch, Dir: p.Dir, Channel: b.Object.Channel, Object: b.Object, Value: d.read.fault.at, Text: d.read.fault.text,
		})
	} else if row == nil {
		reason := k.entry.Blind
		if reason == "" {
			reason = span.ReasonUnknownClass
		}
		row = d.catalog.Unattributed(b.Class, reason)
		k.unread = row
	}
	d.read.spans = append(d.read.spans[:b.Spans.From], span.Span{Row: row, Start: b.Start, Bits: b.Bits})
	return o
}

// Refresh takes up what the Learner has concluded since the last call.
func (d *Decoder) Refresh() {
	for _, k := range d.classes {
		switch {
		case k == nil:
		case k.lesson != nil:
			d.adopt(k)
		case k.layout != nil:
			if d.adoptWidths(k); k.wantsWhole && d.Shapes != nil {
				d.Shapes.Forget(&k.entry.Class)
			}
		}
	}
}

// adopt reads an unknown class as the parent that now explains it best.
func (d *Decoder) adopt(k *class) {
	best := k.lesson.parent
	k.entry.RuledOut, k.entry.Alternatives = k.lesson.ruledOut, k.lesson.fitting
	if best.class == nil {
		k.layout, k.entry.Parent = nil, ""
		return
	}
	if k.layouts[best] == nil {
		l := newLayout(k.entry.In, best.class, &k.entry.Class, d)
		l.inferred, l.extensible, l.format.Movement.ShortRotation = true, true, best.shortRotation
		k.layouts[best] = l
	}
	k.layout, k.entry.Parent = k.layouts[best], best.class.Name
}
