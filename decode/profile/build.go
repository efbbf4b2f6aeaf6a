package profile

import (
	"slices"
	"time"

	"repprof/decode/profile/internal/shadow"
	"repprof/decode/profile/internal/tally"
	"repprof/decode/span"
)

// The limits on a builder's tables. Rows, classes, structs and connections past
// theirs are summed under Other; past the rest, evidence is not gathered.
const (
	maxLines       = 4096
	maxFields      = 16384 // members and parameters, over all rows
	maxClasses     = 2048
	maxStructs     = 2048
	maxConnections = 1024 // that have ended, and are listed
	maxMarks       = 2048
	maxNameBytes   = 256
	maxChannels    = 1 << 15 // of one connection
	maxObjects     = 1 << 16 // of one connection
	maxShadowWords = 8 << 20 // what all clients' arrays hold
)

// A builder is the span.Sink that makes a Profile.
type builder struct {
	opts    Options
	counted bool // whether opts.From has been reached
	catalog
	sums
	live    []*conn // in no order
	files   []string
	shadows shadow.Budget
	sizes   declaredSizes

	// These describe the packet in hand.
	packet  *span.Packet
	conn    *conn
	dir     span.Direction
	here    spot
	joining bool
	sample  *Sample // made on demand

	touched  []*meter
	weighed  []*line
	elements []int32
}

// sums is all that is counted but not kept with a row or a connection.
type sums struct {
	clock     tally.Clock
	last      time.Duration // the time of the latest packet
	traffic   [2]traffic
	bunches   int64
	blockBits int64
	open      int // connections
	mostOpen  int

	marks      []mark
	largest    []proof // packets, largest first
	mismatches map[*class]*mismatch
	stalls     map[stallKey]stall
	ledger     ledger
}

// traffic is one direction of all connections.
type traffic struct {
	meter
	overhead, joinOverhead [span.Property]int64
	overheadSeries, depth  tally.Series
}

// A spot is a Place in the form that is cheap to copy.
type spot struct {
	at         time.Duration
	frame      int64
	conn, file int32
}

func newBuilder(opts Options) *builder {
	return &builder{opts: opts, counted: opts.From <= 0, shadows: maxShadowWords}
}

// Packet implements span.Sink.
func (b *builder) Packet(p *span.Packet) {
	if b.opts.Until > 0 && p.Time > b.opts.Until {
		return
	}
	if !b.counted && p.Time >= b.opts.From {
		b.restart()
	}
	b.begin(p)
	c := b.conn
	f := &c.flows[p.Dir]
	if c.references.Len() > 0 {
		b.expireReferences()
	}
	b.countPacket(f)
	// A stall ends with an ack, and this packet's bunches may then take the lost one's place.
	for i := range p.Events {
		if e := &p.Events[i]; e.Kind == span.Stall && e.Wait >= leastStall {
			b.stall(e)
		}
	}
	for i := range p.Bunches {
		b.bunch(f, &p.Bunches[i])
	}
	for i := p.Loose.From; i < p.Loose.To; i++ {
		b.loose(f, &p.Spans[i])
	}
	b.flush(f)
	if p.Bits > 0 && !b.joining && !p.Conn.Server.Replay {
		b.watchRate(f)
	}
	for i := range p.Events {
		b.event(&p.Events[i])
	}
	if c.ended {
		b.end(c)
	}
}

func (b *builder) begin(p *span.Packet) {
	file := int(b.here.file)
	if file >= len(b.files) || b.files[file] != p.File {
		if file = slices.Index(b.files, p.File); file < 0 {
			file, b.files = len(b.files), append(b.files, p.File)
		}
	}
	b.packet, b.dir, b.sample = p, p.Dir, nil
	b.here.at, b.here.frame, b.here.conn, b.here.file = max(p.Time, b.here.at), p.Frame, int32(p.Conn.Index), int32(file)
	b.clock.Advance(max(b.here.at-b.opts.From, 0))
	c, known := p.Conn.State.(*conn)
	if !known {
		c = b.join(p.Conn)
	}
	b.conn, b.joining = c, b.here.at < c.steadyFrom
}

// restart forgets all that was counted before opts.From, but not what each client has.
func (b *builder) restart() {
	b.counted, b.sums = true, sums{open: b.open}
	b.catalog.restart()
	for _, c := range b.live {
		c.restart(b.opts.From)
	}
}

func (b *builder) countPacket(f *flow) {
	p, t := b.packet, &b.traffic[b.dir]
	var overhead int64
	for category, bits := range p.Overhead {
		overhead += int64(bits)
		t.overhead[category] += int64(bits)
	}
	if b.joining {
		for category, bits := range p.Overhead {
			t.joinOverhead[category] += int64(bits)
		}
	}
	t.overheadSeries.Add(&b.clock, overhead)
	f.toldBits += overhead
	if p.Bits == 0 {
		return
	}
	b.last = b.here.at
	b.add(&t.meter, int64(p.Bits))
	b.countOnConnection(f)
	if n := len(b.largest); n < largestSamples || int64(p.Bits) > b.largest[n-1].sample.Bits {
		b.keepLargest()
	}
}

func (b *builder) bunch(f *flow, u *span.Bunch) {
	switch {
	case !u.Flags.Has(span.OnWire):
	case u.Flags.Has(span.Repeated):
		b.bunches++
		f.resent++
	default:
		b.bunches++
		if u.Flags.Has(span.Reliable) {
			b.buffer(f, u)
		}
	}
	if !u.Flags.Has(span.Delivered) {
		return
	}
	if u.Flags.Has(span.Open) && u.Actor != nil {
		b.openChannel(u)
	}
	var heaviest heaviest
	for i := u.Blocks.From; i < u.Blocks.To; i++ {
		b.block(f, u, &b.packet.Blocks[i], &heaviest)
	}
	if l := heaviest.line; u.Flags.Has(span.Reliable) || u.Slices > 1 || l != nil && u.Bits > l.sides[b.dir].weighedBunch {
		b.weighBunch(u, l)
	}
	// A client's close only answers the server's.
	if u.Flags.Has(span.Close) && b.dir == span.Down && u.Actor != nil {
		b.release(b.object(u.Actor))
	}
}

// heaviest is the largest single send of a bunch.
type heaviest struct {
	line *line
	bits int32
}

func (b *builder) block(f *flow, u *span.Bunch, k *span.Block, heaviest *heaviest) {
	// An actor was met when its channel opened, and looking at it again would miss the cache.
	if k.Object != u.Actor || b.dir == span.Up && k.Object != b.conn.caller {
		b.meet(k)
	}
	b.blockBits += int64(k.Bits)
	spans, dir := b.packet.Spans[k.Spans.From:k.Spans.To], b.dir&1
	mayRace := b.conn.mayRace(u.Channel)
	var top *line
	var total, groupBits int64
	var group *line
	for i := range spans {
		s := &spans[i]
		if s.Kind == span.Item || s.Kind == span.Header || s.Kind == span.Delete {
			continue // watchTop has read them
		}
		r := b.known(s.Row)
		if r == nil {
			r = b.bind(s.Row)
		}
		switch s.Kind {
		case span.Top:
			top = r.line
			total += int64(s.Bits)
			side := &top.sides[dir]
			if side.headBits += int64(s.Head); r.inferred {
				side.inferred = true
			}
			if !side.tryAdd(int64(s.Bits)) {
				b.add(&side.meter, int64(s.Bits))
			}
			if s.Bits > heaviest.bits {
				heaviest.line, heaviest.bits = top, s.Bits
			}
			if r.group != group {
				b.countGroup(group, groupBits)
				group, groupBits = r.group, 0
			}
			groupBits += int64(s.Bits)
			if r.watch != watchNothing {
				b.watchTop(r, u, k, spans[i:])
				mayRace = b.conn.mayRace(u.Channel)
			}
			if top.kind != span.RPC {
				f.replicated = true
				if mayRace {
					b.watchChange(top, k)
				}
			}
		case span.Member:
			r.field.sums[dir].add(int64(s.Bits), b.joining)
			if r.watch != watchNothing {
				b.watchValue(r, r.watch, s.Row.Type, s)
			}
		case span.Element:
			if r.element != watchNothing {
				b.watchValue(r, r.element, s.Row.Type.Elem, s)
			}
		case span.Struct:
			b.addMany(&r.structure.sides[dir], int64(s.Bits), 1+int64(s.Value))
			if st := r.structure; top != nil && st.latest != top.class {
				if st.latest = top.class; !slices.Contains(st.classes, top.class) {
					st.classes = append(st.classes, top.class)
				}
			}
		}
	}
	b.countGroup(group, groupBits)
	if top != nil {
		if m := &top.class.sides[dir]; !m.tryAdd(total) {
			b.add(m, total)
		}
		f.toldBits += total
	}
}

func (b *builder) countGroup(group *line, bits int64) {
	if group != nil {
		b.add(&group.sides[b.dir].meter, bits)
	}
}

// loose counts a span that lies in no block.
func (b *builder) loose(f *flow, s *span.Span) {
	r := b.bound(s.Row)
	b.add(&r.line.sides[b.dir].meter, int64(s.Bits))
	b.add(&r.line.class.sides[b.dir], int64(s.Bits))
	f.toldBits += int64(s.Bits)
}
