package price

import (
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/engine"
	"repprof/replication/schema"
)

// streamBits is the checksum bit and the final 0 of a block's properties.
const streamBits = 1 + endBits

// An object is what one client has of an actor or a sub-object.
type object struct {
	properties map[slot]*property
	introduced bool
	// blockIn and streamIn are the last updates that paid for its block's header and for streamBits.
	blockIn, streamIn update
	actor
}

// A slot is a property, or one element of a static array.
type slot struct {
	*propertyPlan
	index int
}

// A property is the state of one slot.
type property struct {
	value
	fast fastArray
	made madeFast
	// charged is what the update chargedIn has been charged for it so far.
	charged   []charge
	chargedIn update
}

// A charge is some bits of one row, after the change.
type charge struct {
	row  *Row
	bits int
}

// A block is the work on one content block.
type block struct {
	*Pricer
	*span.Block
	bunch  *bunch
	object *object
	// initial is set for the object's first block on its channel.
	initial bool
	// before and after are the bits of its rows, and inStream is set if any property is left.
	before, after int
	inStream      bool
	// pending is the property whose handles are being read.
	pending *property
	of      *rowPlan
}

// block returns the new size of a block, and of that the part which is not in rows.
func (p *Pricer) block(u *bunch, k *span.Block) (bits, overhead int) {
	o := p.conn.object(k.Object)
	b := block{Pricer: p, Block: k, bunch: u, object: o, initial: !o.introduced && (u.Flags.Has(span.Open) || !p.packet.Conn.Late)}
	o.introduced = true
	if !u.slowed {
		p.nextUpdate()
	}
	class := p.classOf(k.Class, false)
	spans := p.packet.Spans[:k.Spans.To]
	for i := k.Spans.From; i < k.Spans.To; i++ {
		if spans[i].Kind == span.Top {
			b.send(spans[i:], u.slowed || class != nil && class.altered)
		}
	}
	b.settle()
	p.tally(span.BlockHeader, b.before-int(k.Bits+k.HeaderBits))
	overhead = b.overhead()
	p.tally(span.BlockHeader, overhead)
	return b.after + overhead, overhead
}

func (b *block) overhead() int {
	o, now := b.object, b.reader.update
	framing := int(b.Bits) - b.before
	if framing >= streamBits && (!b.inStream || o.streamIn == now) {
		framing -= streamBits
	}
	if b.inStream {
		o.streamIn = now
	}
	payload := framing + b.after
	switch {
	case b.Bits == 0:
		return int(b.HeaderBits)
	case o.blockIn == now, payload == 0 && !b.initial: // a new object needs a block, even an empty one
		return framing
	}
	o.blockIn = now
	return framing + int(b.HeaderBits) + bitio.PackedLen(uint64(max(payload, 0))) - bitio.PackedLen(uint64(b.Bits))
}

func (b *block) charge(row *Row, bits int) {
	b.after += bits
	b.charges = append(b.charges, charge{row, bits})
	if b.view.Counted {
		row.After += int64(bits)
	}
}

// send prices the send that begins spans.
func (b *block) send(spans []span.Span, altered bool) {
	s := &spans[0]
	r := b.rowOf(s.Row)
	row, field := b.tallyOf(r), r.isField()
	b.before += int(s.Bits)
	if b.view.Counted {
		row.Before += int64(s.Bits)
	}
	switch prop := r.prop; {
	case prop == nil && r.call == nil:
		if altered && b.view.Counted && s.Row.Kind == span.Unattributed {
			b.Unread[b.Class.Name] += int64(s.Bits)
		}
		b.keep(row, int(s.Bits), field)
	case prop == nil && r.call.removed, prop != nil && (prop.now == nil || !b.admits(prop, row)):
	case prop == nil:
		b.call(r, s)
	case field && s.Row.Kind == span.FastArray && (r.reshaped || b.bunch.slowed):
		b.fastArray(r, spans)
	case field:
		b.charge(row, r.fieldBits(s, prop.field, int(s.Bits)-int(s.Head)))
	case r.reshaped || b.bunch.slowed:
		b.property(r, s)
	default:
		b.keep(row, int(s.Bits)+r.handleGrowth(s), false)
	}
}

// handleGrowth is what the row's new number adds to its handle.
func (r *rowPlan) handleGrowth(s *span.Span) int {
	return bitio.PackedLen(uint64(r.handle)) - int(s.Head)
}

func (b *block) keep(row *Row, bits int, field bool) {
	b.charge(row, bits)
	b.inStream = b.inStream || !field
}

// admits reports whether a property's new condition lets it go to this client now.
func (b *block) admits(prop *propertyPlan, row *Row) bool {
	if prop.condition == "" {
		return true
	}
	a := b.bunch.actor
	owner := b.view.Owns(b.bunch.Actor)
	simulated := !owner || a.roleKnown && !a.autonomous
	sends, _ := engine.ConditionSends(prop.condition, b.initial, owner, simulated)
	toOwner, _ := engine.ConditionSends(prop.condition, b.initial, true, false)
	toOthers, decided := engine.ConditionSends(prop.condition, b.initial, false, true)
	if toOwner != toOthers || !decided {
		b.doubt(row, Ownership)
	}
	return sends
}

func (b *block) begin(r *rowPlan, s *span.Span) *reader {
	d := &b.reader
	d.formats, d.onlyChanges = &r.formats, r.prop != nil && r.prop.onlyChanges
	d.r.Reset(b.packet.Data, int(s.Start)+int(s.Head), int(s.Start+s.Bits))
	b.sizer.format = &r.to
	return d
}

// end notes how the values of a send fitted, and reports whether it was read whole.
func (b *block) end(r *rowPlan, s *span.Span, read bool) bool {
	d, row := &b.reader, b.tallyOf(r)
	if b.view.Counted && read {
		row.DoNotFit += d.fits[outOfRange] + d.fits[losesFraction]
		row.LoseFraction += d.fits[losesFraction]
	}
	if d.fits[sizeGuessed] > 0 {
		b.doubt(row, Unrecorded)
	}
	if d.dropped || d.onlyChanges {
		b.doubt(row, Unchanged)
	}
	if !read && b.view.Counted {
		b.Unread[b.Class.Name] += int64(s.Bits)
		b.doubt(row, Unreadable)
	}
	d.fits, d.dropped = [len(d.fits)]int64{}, false
	return read
}

func (b *block) measured(row *Row) {
	if b.sizer.assumed {
		b.doubt(row, Unrecorded)
	}
	b.sizer.assumed = false
}

func (b *block) call(r *rowPlan, s *span.Span) {
	payload := int(s.Bits) - int(s.Head)
	if r.reshaped {
		d := b.begin(r, s)
		b.arguments.reset()
		d.parameters(&r.call.params, &b.arguments)
		if b.end(r, s, d.r.Done()) {
			payload = b.sizer.parameters(&r.call.params, &b.arguments)
			b.measured(b.tallyOf(r))
		}
	}
	b.charge(b.tallyOf(r), r.fieldBits(s, r.call.field, payload))
}

func (b *block) state(r *rowPlan) *property {
	key := slot{r.prop, r.path[0].Index}
	if b.object.properties == nil {
		b.object.properties = map[slot]*property{}
	}
	if b.object.properties[key] == nil {
		b.object.properties[key] = new(property)
	}
	return b.object.properties[key]
}

// recharge makes way for the new size of a property that the update in hand already holds.
func (b *block) recharge(state *property) {
	if state.chargedIn == b.reader.update {
		for _, c := range state.charged {
			b.charge(c.row, -c.bits)
			b.doubt(c.row, Frequency)
		}
	}
	state.charged, state.chargedIn = state.charged[:0], b.reader.update
}

func (b *block) chargeFor(state *property, row *Row, bits int) {
	state.charged = append(state.charged, charge{row, bits})
	b.charge(row, bits)
	b.measured(row)
}

func (b *block) fastArray(r *rowPlan, spans []span.Span) {
	s, d, state := &spans[0], b.begin(r, &spans[0]), b.state(r)
	payload := state.fast.resend(d, &b.sizer, r.prop, spans)
	if !b.end(r, s, d.r.OK()) {
		b.charge(b.tallyOf(r), int(s.Bits))
		return
	}
	b.recharge(state)
	if payload > 0 {
		b.chargeFor(state, b.tallyOf(r), r.fieldBits(s, r.prop.field, payload))
	}
}

// property reads one handle. The property is measured once all of its handles are read.
func (b *block) property(r *rowPlan, s *span.Span) {
	state := b.state(r)
	if state != b.pending {
		b.settle()
	}
	d, m := b.begin(r, s), r.prop.mapping
	if s.Row.Type.Kind == schema.RepMovement && r.reshaped && b.bunch.Flags.Has(span.Open) {
		b.checkScale(r, s)
	}
	switch {
	case !r.reshaped && len(r.path) == 1 && m.from.Kind != schema.Array:
		// It need not be read, and so may be of any type.
		state.known, state.bits, state.due = true, s.Bits-int32(s.Head), d.update
		d.r.Advance(int(state.bits))
	case s.Row.Opaque:
		d.r.Fail()
	default:
		d.handle(m, &state.value, r.path[1:])
	}
	if b.end(r, s, d.r.Done()) {
		b.pending, b.of = state, r
	} else {
		b.keep(b.tallyOf(r), int(s.Bits), false)
	}
}

func (b *block) settle() {
	state, r, s := b.pending, b.of, &b.sizer
	if state == nil {
		return
	}
	b.pending, s.format, s.sends = nil, &r.to, s.sends[:0]
	b.recharge(state)
	if r.prop.to.Kind == schema.FastArray {
		row := b.tallyOf(r)
		b.doubt(row, MadeFast)
		if payload := state.made.resend(s, r.prop, &state.value, b.packet.Conn.Late && !b.initial); payload > 0 {
			b.chargeFor(state, row, r.newFieldBits(r.prop.field, payload))
		}
		return
	}
	s.delta(r.prop.mapping, &state.value, r.prop.handle+r.path[0].Index*r.prop.handles)
	for _, one := range s.sends {
		row := b.tallyOf(r)
		if one.handle != r.handle {
			row = b.tallyNamed(r.src, r.class.now.Handles[one.handle-1].Name)
		}
		b.chargeFor(state, row, one.bits)
		b.inStream = true
	}
}

// checkScale holds the schema's scale for a location against the actor's spawn, which says its own.
func (b *block) checkScale(r *rowPlan, s *span.Span) {
	if scale := LocationScale(b.packet, b.Object, s, &r.from); scale != 0 && b.Object == b.bunch.Actor {
		key := Scale{b.Class.Name, r.from.Movement.LocationScale, scale}
		b.Scales[key]++
	}
}
