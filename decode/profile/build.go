package profile

import (
	"math/bits"
	"slices"
	"time"

	"repprof/decode/internal/shape"
	"repprof/decode/internal/shard"
	"repprof/decode/profile/internal/shadow"
	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// maxShadowWords bounds what is remembered of all clients' arrays.
const maxShadowWords = 8 << 20

// A builder is the span.Sink of one shard. Each packet goes to its sums, and then
// to its evidence, which is given the builder to see the packet by.
type builder struct {
	*sum.Sum
	until time.Duration
	// evidence has one of each kind, and the other lists those with each method.
	evidence []any
	sends    []sendObserver
	values   []valueObserver
	bunches  []bunchObserver
	packets  [2][]packetObserver // by direction
	events   []eventObserver
	ends     []endObserver
	// These are called only when they have work, which is seldom.
	updates     *updates
	lateExports *lateExports
	marks       *marks
	oneClient   bool // the options pick one

	owners  sum.ByConn[ownership]
	shadows shadow.Budget
	sample  *drawing      // of the packet in hand, made on demand
	briefs  *shape.Briefs // the same; nil if it is in full
	data    bitio.View    // the same, for the observers of sends and values
}

// builders are all the shards of one profile.
type builders struct {
	opts  Options
	files sum.Files
	each  []*builder
	sizes declaredSizes
	// glancing is set while a snapshot is made, which must be quick.
	glancing bool
}

func newBuilders(opts Options, shards, firstConn, resumed int) *builders {
	all := &builders{opts: opts}
	for range shards {
		b := &builder{until: opts.Until, shadows: shadow.Budget(maxShadowWords / shards)}
		b.Sum = sum.New(sum.Options{From: opts.From, Warmup: opts.Warmup, Files: &all.files, FirstConn: firstConn, Resumed: resumed, Watch: b.watch})
		for _, kind := range evidenceKinds {
			b.evidence = append(b.evidence, kind.create())
		}
		b.sends = append([]sendObserver{ownershipObserver{}}, having[sendObserver](b.evidence)...)
		b.values, b.bunches = having[valueObserver](b.evidence), having[bunchObserver](b.evidence)
		for dir := range span.Direction(len(b.packets)) {
			b.packets[dir] = slices.DeleteFunc(having[packetObserver](b.evidence), func(o packetObserver) bool { return !o.Follows(dir) })
		}
		b.events, b.ends = having[eventObserver](b.evidence), having[endObserver](b.evidence)
		b.updates, b.lateExports, b.marks = having[*updates](b.evidence)[0], having[*lateExports](b.evidence)[0], having[*marks](b.evidence)[0]
		b.oneClient = opts.Decode.Connection != ""
		all.each = append(all.each, b)
	}
	return all
}

func (all *builders) sinks() (sinks shard.Sinks) {
	for _, b := range all.each {
		sinks.Each = append(sinks.Each, b)
	}
	return sinks
}

// Packet implements span.Sink.
func (b *builder) Packet(p *span.Packet) { b.BriefPacket(p, nil) }

// BriefPacket implements shape.Sink.
func (b *builder) BriefPacket(p *span.Packet, briefs *shape.Briefs) {
	if b.until > 0 && p.Time > b.until {
		b.Outlast(p, b.until)
		return
	}
	b.Add(p, briefs)
	b.sample, b.briefs = nil, briefs
	if len(p.Created) > 0 || p.Dir == span.Up {
		b.ownership().observe(p)
	}
	if len(b.Watched) > 0 {
		var r bitio.Reader
		r.Reset(p.Data, 0, 0)
		b.data = r.View()
	}
	for i := range b.Watched {
		b.observe(&b.Watched[i])
	}
	if len(b.Notable) > 0 || len(p.Events) > 0 || b.HasReliable {
		for _, o := range b.bunches {
			o.ObserveBunches(b)
		}
	}
	for _, o := range b.packets[p.Dir&1] {
		o.Observe(b)
	}
	if b.Begins {
		b.marks.begin(b)
	}
	if p.Time >= b.Now.Conn.SampleAt {
		b.updates.sample(b)
	}
	if len(p.Exports) > 0 {
		b.lateExports.observe(b)
	}
	ended := false
	for i := range p.Events {
		e := &p.Events[i]
		ended = ended || e.Kind == span.Ended
		if e.Kind == span.Message || e.Kind == span.Closed {
			b.noteFact(e)
		}
		for _, o := range b.events {
			o.ObserveEvent(b, e)
		}
	}
	for _, o := range p.Destroyed {
		b.destroy(o)
	}
	if ended {
		b.end()
	}
}

// watch gives each observer that wants a row's spans, or its elements', a bit:
// first those of sends, then those of values.
func (b *builder) watch(row *span.Row, game bool) (own, elements uint32) {
	for i, o := range b.sends {
		if row.Parent == nil && o.Wants(row, game) {
			own |= 1 << i
		}
	}
	// What the engine declares, a game cannot change.
	if !game || row.Type == nil {
		return own, 0
	}
	for i, o := range b.values {
		if o.WantsValue(row, row.Type) {
			own |= 1 << (len(b.sends) + i)
		}
		if row.Type.Kind == schema.Array && o.WantsValue(row, row.Type.Elem) {
			elements |= 1 << (len(b.sends) + i)
		}
	}
	return own, elements
}

func (b *builder) observe(send *sum.Send) {
	spans := b.Now.Packet.Spans[send.Index:send.Block.Spans.To]
	watch, t, values := &send.Watch, spans[0].Row.Type, spans
	switch spans[0].Kind {
	case span.Top:
		values = spans[:1]
	case span.Element:
		watch, t = &send.ElementWatch, t.Elem
	}
	for left := *watch; left != 0; left &= left - 1 {
		if i := bits.TrailingZeros32(left); i < len(b.sends) {
			b.sends[i].ObserveSend(b, send, spans)
		} else if !b.values[i-len(b.sends)].ObserveValues(b, send, values, t) {
			*watch &^= 1 << i
		}
	}
}

// noteFact follows what a connection says of itself.
func (b *builder) noteFact(e *span.Event) {
	c := b.Now.Conn
	switch {
	case e.Kind == span.Closed:
		b.close([...]string{span.Down: ClosedByServer, span.Up: ClosedByClient}[b.Dir])
	case e.ID == wire.Netspeed && b.Dir == span.Up:
		c.Netspeed = int(int32(e.Value))
	case e.ID == wire.Failure || e.ID == wire.CloseReason:
		if c.CloseText == "" {
			c.CloseText = sum.Tidy(e.Text)
		}
		if e.ID == wire.Failure {
			b.close(ClosedFailure)
		}
	}
}

// close notes the first sign of the connection's end. Its cause may come later.
func (b *builder) close(how string) {
	if c := b.Now.Conn; c.Close == "" {
		c.Close, c.ClosedAt = how, b.Position
	}
}

func (b *builder) destroy(o *span.Object) {
	for _, observer := range b.ends {
		observer.Destroy(b, o)
	}
	b.ownership().destroy(o)
}

func (b *builder) end() {
	for _, o := range b.ends {
		o.End(b)
	}
	b.owners.Remove(b.Now.Conn)
	b.EndConn()
}

// limits are those of the connection in hand.
func (b *builder) limits() *schema.Limits { return limitsOf(b.Now.Conn.Src.Schema) }

// digest stands for the value of a span of the packet in hand.
func (b *builder) digest(s *span.Span) uint32 {
	return shadow.Digest(b.data, int(s.Start)+int(s.Head), int(s.Bits)-int(s.Head))
}
