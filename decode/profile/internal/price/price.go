// Package price works out what recorded traffic would have cost after a change to the
// game. It reads each value that the change touches, measures it in its new form, and
// then puts the blocks, bunches and packets together again.
package price

import (
	"errors"
	"math"
	"slices"
	"time"

	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/replication/schema"
)

// maxValues bounds what one Pricer remembers of what its clients have.
const maxValues = 1 << 20

// A Pricer prices one change on some connections.
type Pricer struct {
	Totals
	// Err is why the change cannot be priced. After it, packets are ignored.
	Err error

	change  *schema.Change
	plans   map[planKey]*plan
	classes map[classKey]*classPlan
	rows    map[*span.Row]*rowPlan
	conns   map[*span.Conn]*conn
	updates update

	reader    reader
	sizer     sizer
	arguments value

	// These are of the packet in hand.
	packet *span.Packet
	view   View
	conn   *conn
	plan   *plan
	// charges are those of the bunch in hand.
	charges []charge
}

// A View is what a Pricer needs to know of a packet, beside what it holds.
type View struct {
	// Counted is false for a packet that is only followed.
	Counted bool
	// Owns reports whether the client owns an actor.
	Owns      func(*span.Object) bool
	RateLimit int // bytes a second
}

type conn struct {
	flows    [2]flow
	objects  map[*span.Object]*object
	exported FirstExports
}

// An actor is the part of an object that only an actor has.
type actor struct {
	updatedAt time.Duration
	update    update // its last; 0 before the first
	// bunchIn is the last update that paid for a bunch's header.
	bunchIn               update
	rows                  []*Row // of that update, while the connection is at its limit
	roleKnown, autonomous bool
}

// A bunch is a delivered one, with what the change makes of its actor.
type bunch struct {
	*span.Bunch
	actor     *actor
	frequency float64
	// wait is the time since the actor's last update, if this is one. It is slowed if
	// its actor also has a new frequency.
	wait   time.Duration
	slowed bool
}

// New returns a Pricer that has seen no packet.
func New(change *schema.Change) *Pricer {
	return &Pricer{
		Totals: NewTotals(), change: change, plans: map[planKey]*plan{},
		classes: map[classKey]*classPlan{}, rows: map[*span.Row]*rowPlan{}, conns: map[*span.Conn]*conn{},
	}
}

func (p *Pricer) fail(err error) {
	if p.Err == nil {
		p.Err = err
	}
}

// Packet prices a packet. Each connection's must come in order.
func (p *Pricer) Packet(packet *span.Packet, view View) {
	if p.conns[packet.Conn] == nil {
		p.conns[packet.Conn] = &conn{objects: map[*span.Object]*object{}}
	}
	p.packet, p.view, p.conn = packet, view, p.conns[packet.Conn]
	if packet.Conn.Iris != "" {
		p.fail(Refusal(p.change, errors.New("the traffic is Iris, whose values cannot be read one by one")))
	}
	if len(packet.Blocks) > 0 && p.Err == nil {
		p.choosePlan(planKey{packet.Conn.Schema, packet.Conn.Server.TagBits})
	}
	if p.Err != nil || packet.Handshake {
		return
	}
	p.repack(&p.conn.flows[packet.Dir])
	for _, o := range packet.Destroyed {
		p.forget(o)
	}
	if slices.ContainsFunc(packet.Events, func(e span.Event) bool { return e.Kind == span.Ended }) {
		for o := range p.conn.objects {
			p.forget(o)
		}
		delete(p.conns, packet.Conn)
	}
	if p.reader.held > maxValues {
		p.fail(Refusal(p.change, errors.New("the clients hold more values of what it changes than fit in memory: price one client with --connection")))
	}
}

// A planKey is a schema, and the width that the traffic has shown its tags to have.
type planKey struct {
	*schema.Schema
	tagBits int
}

func (p *Pricer) choosePlan(key planKey) {
	p.plan = p.plans[key]
	if p.plan != nil {
		return
	}
	s := key.WithTagBits(key.tagBits)
	p.plan, p.Err = newPlan(p.change, s)
	if p.Err != nil {
		return
	}
	p.plans[key], p.Planned = p.plan, true
	for _, k := range p.plan.classes {
		p.Altered = p.Altered || k.altered
	}
	for _, c := range p.plan.to.Classes {
		if s.Class(c.Name) == nil {
			p.Undeclared[c.Name], p.Altered = true, true
		}
	}
}

func (c *conn) object(o *span.Object) *object {
	if c.objects[o] == nil {
		c.objects[o] = new(object)
	}
	return c.objects[o]
}

func (p *Pricer) forget(o *span.Object) {
	for _, state := range p.conn.object(o).properties {
		p.reader.held -= state.weight() + state.fast.weight()
	}
	delete(p.conn.objects, o)
}

func (p *Pricer) nextUpdate() {
	p.updates++
	p.reader.update, p.sizer.update = p.updates, p.updates
}

func (p *Pricer) tally(category span.Category, growth int) {
	if p.view.Counted {
		p.Overhead[p.packet.Dir][category] += int64(growth)
	}
}

func (p *Pricer) doubt(row *Row, why Doubt) {
	if p.view.Counted {
		row.Doubt |= why
	}
}

func (p *Pricer) doubtPackets(why Doubt) {
	if p.view.Counted {
		p.PacketDoubt[p.packet.Dir] |= why
	}
}

func (p *Pricer) tallyOf(r *rowPlan) *Row {
	if r.tallies[p.packet.Dir] == nil {
		r.tallies[p.packet.Dir] = p.tallyNamed(r.src, r.src.Name)
	}
	return r.tallies[p.packet.Dir]
}

func (p *Pricer) tallyNamed(src *span.Row, name string) *Row {
	row := p.row(Key{src.Class.Name, name, p.packet.Dir})
	if src.Inferred {
		row.Doubt |= Inferred
	}
	if src.Estimated {
		row.Doubt |= Placed
	}
	return row
}

// repack prices the packet's bunches, and what they make of the packets of its frame.
func (p *Pricer) repack(f *flow) {
	packet := p.packet
	oldBits, oldPackets := f.difference()
	if packet.Bits > 0 {
		f.count(packet, f.open(packet), p.view.RateLimit)
	}
	for i := range packet.Bunches {
		if u := &packet.Bunches[i]; u.Flags.Has(span.OnWire|span.Exports) && waits(u) {
			f.wait(u)
		}
	}
	p.exports(f)
	growth := 0
	for i := range packet.Bunches {
		switch u := &packet.Bunches[i]; {
		case u.Flags.Has(span.Delivered):
			growth += p.bunch(f, u)
		case u.Flags.Has(span.Repeated):
			growth += p.resend(f, u)
		case u.Flags.Has(span.OnWire) && !u.Flags.Has(span.Exports):
			f.wait(u)
		}
	}
	bits, packets := f.difference()
	p.tally(span.PacketHeader, int(bits-oldBits)-growth)
	if p.view.Counted {
		p.Packets[packet.Dir] += packets - oldPackets
	}
	if packet.Bits > 0 {
		p.conn.flows[1-packet.Dir].hear(f)
	}
	if f.changed && (f.irregular || f.after.split || f.emptied()) || packets != oldPackets {
		p.doubtPackets(Repacked)
	}
}

func waits(u *span.Bunch) bool { return u.Flags&(span.Delivered|span.Repeated) == 0 }

// difference is what the change has added so far.
func (f *flow) difference() (bits, packets int64) {
	oldBits, oldPackets := f.before.total()
	bits, packets = f.after.total()
	return bits - oldBits, packets - oldPackets
}

// resend returns by how much a repeated bunch grows.
func (p *Pricer) resend(f *flow, u *span.Bunch) (growth int) {
	if ratio, changed := f.shrunk[sequenceOf(u, 0)]; changed {
		growth = int(math.Round(float64(u.Bits)*ratio)) - int(u.Bits)
		f.changed = true
		p.tally(span.Resent, growth)
		p.doubtPackets(Resends)
	}
	f.before.add(int(u.HeaderBits+u.Bits), f.room)
	f.after.add(int(u.HeaderBits+u.Bits)+growth, f.room)
	return growth
}

// bunch returns by how much a delivered bunch grows, with its headers and exports.
func (p *Pricer) bunch(f *flow, src *span.Bunch) (growth int) {
	lead := pieces{header: int(src.HeaderBits)}
	if w := f.pieces[src.Channel]; w != nil && !src.Flags.Has(span.OnWire) {
		lead = *w
		*w = pieces{header: w.header} // several may have waited
		f.irregular = true
	}
	u, payload, blockHeaders := p.follow(src), int(src.Bits), 0
	p.charges = p.charges[:0]
	for i := src.Blocks.From; i < src.Blocks.To; i++ {
		k := &p.packet.Blocks[i]
		bits, overhead := p.block(u, k)
		payload, blockHeaders = payload+bits-int(k.HeaderBits+k.Bits), blockHeaders+overhead
	}
	if src.Flags.Has(span.Reliable) && src.Bits > 0 {
		f.remember(src, float64(payload)/float64(src.Bits))
	}
	oldHeaders, exports := f.place(&f.before, src, &lead, int(src.Bits)), lead.exports
	if lead.spared > 0 {
		lead.spare()
		p.doubtPackets(Exports)
	}
	headers := 0
	switch {
	case lead.lead == 0 && u.slowed && u.actor.bunchIn == u.actor.update:
		f.after.add(payload, f.room)
		p.doubtPackets(Frequency)
	case lead.lead > 0 || payload != 0 || src.Bits == 0 || src.Flags&(span.Open|span.Close) != 0:
		headers = f.place(&f.after, src, &lead, payload)
		if u.slowed {
			u.actor.bunchIn = u.actor.update
		}
	}
	p.tally(span.Export, lead.exports-exports)
	p.tally(span.BunchHeader, headers-oldHeaders)
	growth = payload - int(src.Bits) + lead.exports - exports + headers - oldHeaders
	f.changed = f.changed || growth != 0
	if f.limited && growth != 0 {
		f.freed -= growth
		p.doubtPackets(RateLimit)
	}
	if f.limited && u.wait > 0 {
		missed := p.refill(f, u, blockHeaders)
		f.after.add(missed, f.room)
		growth += missed
	}
	return growth
}

// spare takes out the names that would not be sent, and with the last of them their pieces.
func (w *pieces) spare() {
	w.exports = max(w.exports-w.spared, 0)
	if !w.needed {
		w.exports, w.exportHeaders, w.lead = 0, 0, 0
	}
}

// follow works out which update of its actor a bunch would be.
func (p *Pricer) follow(src *span.Bunch) *bunch {
	u := &bunch{Bunch: src}
	if src.Actor == nil || src.Blocks.From == src.Blocks.To {
		return u
	}
	a, now := &p.conn.object(src.Actor).actor, p.packet.Time
	u.actor = a
	if p.packet.Dir == span.Up || !p.noteState(u) {
		return u
	}
	if a.update != 0 {
		u.wait = now - a.updatedAt
	}
	if k := p.classOf(src.Actor.Class, false); k != nil {
		u.frequency = k.frequency
	}
	u.slowed = u.frequency > 0
	if a.update == 0 || !u.slowed || !CanWait(src) || !SameUpdate(a.updatedAt, now, u.frequency) {
		p.updates++
		a.update = p.updates
	}
	a.updatedAt, p.reader.update, p.sizer.update = now, a.update, a.update
	return u
}

// CanWait reports whether a bunch may be part of a later update.
func CanWait(u *span.Bunch) bool { return u.Flags&(span.Reliable|span.Open|span.Close) == 0 }

// noteState follows the actor's role, and reports whether the bunch holds more than RPCs.
func (p *Pricer) noteState(u *bunch) (replicates bool) {
	const autonomousProxy = 2
	blocks := p.packet.Blocks[u.Blocks.From:u.Blocks.To]
	for _, s := range p.packet.Spans[blocks[0].Spans.From:blocks[len(blocks)-1].Spans.To] {
		if s.Kind != span.Top {
			continue
		}
		replicates = replicates || s.Row.Kind != span.RPC
		if s.Row.Name == "RemoteRole" && s.Row.Type != nil && s.Row.Type.Kind == schema.Enum {
			var r bitio.Reader
			r.Reset(p.packet.Data, int(s.Start)+int(s.Head), int(s.Start+s.Bits))
			u.actor.roleKnown, u.actor.autonomous = true, r.Wide(min(r.Left(), 64)) == autonomousProxy
		}
	}
	return replicates
}
