package profile

import (
	"math/bits"
	"time"

	"repprof/decode/profile/internal/price"
	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

func init() { register[updates]() }

// frequencies are the update rates that may be suggested.
var frequencies = [...]float64{30, 15, 10, 5, 2}

// updates tries cheaper settings on a sample of the traffic: whole seconds of single connections.
// Its sums are weighted, and mean something only as shares of each other.
type updates struct {
	rows map[actorRow]*rowSample
	// shared has, by actor class, the headers that are not of one row alone.
	shared map[string]*joinable
	// vectors has what the game's plain vectors would lose if they were quantized.
	vectors sum.ByField[resized]
	scales  map[price.Scale]int

	samplers sum.ByConn[sampler]
	bound    map[boundRow]*rowSample
	scratch  bitio.Writer
}

type actorRow struct {
	actor string
	sum.Key
}

type boundRow struct {
	actor *span.Class
	row   *sum.Row
}

// joinable is some bits, and the part of them that each of frequencies would save.
type joinable struct {
	bits  int64
	saved [len(frequencies)]int64
}

func (j *joinable) merge(other *joinable) {
	j.bits += other.bits
	for i, saved := range other.saved {
		j.saved[i] += saved
	}
}

type rowSample struct {
	// joinable has the row's bits, with the headers of blocks and bunches that held nothing else.
	joinable
	rowBits int64
	// coarser is what the coarsest movement would save.
	coarser int64
}

type resized struct{ bits, saved int64 }

// A sampler follows one connection.
type sampler struct {
	started       bool
	first, second int64
	weight        int64 // of that second
	sentAt        map[sentPart]time.Duration
}

// A sentPart is an actor's bunch, an object's block, a row, or an item or element of one.
type sentPart struct {
	object *span.Object
	row    *span.Row
	kind   span.Kind
	id     int32
}

// strides says that one second in every is sampled, of which weight is due to the connection's
// age. A short capture's first connection is taken whole, and of a large one under 1%.
func strides(rank int, age int64) (every, weight int64) {
	const wholeSeconds, othersStride, most = 8, 4, 256
	weight = min(int64(1)<<bits.Len64(uint64(age/wholeSeconds)), most)
	if rank == 0 {
		return weight, weight
	}
	return min(weight*othersStride<<(bits.Len(uint(rank))-1), most), weight
}

// sample is called for a packet from the connection's SampleAt on, and moves that past a second that it skips.
func (e *updates) sample(b *builder) {
	const ranks = 128
	c, second := b.Now.Conn, int64(b.At/time.Second)
	if !b.Counted {
		return
	}
	s := e.samplers.Of(c)
	if !s.started {
		s.started, s.first, s.second = true, second, -1
	}
	if second != s.second {
		rank := c.Src.Index % ranks
		if b.oneClient {
			rank = 0
		}
		every, weight := strides(rank, second-s.first)
		s.second, s.weight, s.sentAt = second, weight, nil
		if (second-s.first+int64(rank))%every != 0 || c.Src.Server.Replay || c.Src.Iris != "" {
			c.SampleAt = time.Duration(second+1) * time.Second
			return
		}
	}
	p := b.Expanded()
	for i := range p.Bunches {
		if u := &p.Bunches[i]; u.Class != nil && u.Actor != nil && u.Blocks.From < u.Blocks.To {
			e.bunch(b, s, u)
		}
	}
}

// count adds bits that are saved at each frequency which joins them to the last send of the same part.
func (s *sampler) count(j *joinable, part sentPart, bits int32, now time.Duration, canWait bool) {
	const maxParts = 1 << 16
	j.bits += s.weight * int64(bits)
	last, sent := s.sentAt[part]
	if sent || len(s.sentAt) < maxParts {
		sum.Put(&s.sentAt, part, now)
	}
	for i, frequency := range frequencies {
		if sent && canWait && price.SameUpdate(last, now, frequency) {
			j.saved[i] += s.weight * int64(bits)
		}
	}
}

func (e *updates) bunch(b *builder, s *sampler, u *span.Bunch) {
	const streamBits = 1 + 8
	p, actor := b.Expanded(), b.ClassOf(u.Class).Name
	if e.shared[actor] == nil {
		sum.Put(&e.shared, actor, new(joinable))
	}
	canWait, replicates := p.Dir == span.Down && price.CanWait(u), false
	var headers *joinable
	for i := u.Blocks.From; i < u.Blocks.To; i++ {
		k, sends := &p.Blocks[i], 0
		for j := k.Spans.From; j < k.Spans.To; j++ {
			if one := &p.Spans[j]; one.Kind == span.Top {
				headers, sends = &e.send(b, s, u, k, p.Spans[j:k.Spans.To], canWait).joinable, sends+1
				replicates = replicates || one.Row.Kind != span.RPC
			}
		}
		if sends != 1 {
			headers = e.shared[actor]
		}
		bits := k.HeaderBits
		if k.HasProperties {
			bits += streamBits
		}
		if replicates {
			s.count(headers, sentPart{object: k.Object}, bits, b.At, canWait)
		}
	}
	if u.Blocks.To-u.Blocks.From > 1 {
		headers = e.shared[actor]
	}
	if replicates {
		s.count(headers, sentPart{object: u.Actor, kind: span.Header}, u.HeaderBits, b.At, canWait)
	}
}

// send samples the send that begins spans.
func (e *updates) send(b *builder, s *sampler, u *span.Bunch, k *span.Block, spans []span.Span, canWait bool) *rowSample {
	top := &spans[0]
	row := b.Bound(top.Row).Row
	r := e.bound[boundRow{u.Class, row}]
	if r == nil {
		r = e.row(actorRow{b.ClassOf(u.Class).Name, row.Own.Key})
		sum.Put(&e.bound, boundRow{u.Class, row}, r)
	}
	r.rowBits += s.weight * int64(top.Bits)
	canWait = canWait && (top.Row.Kind == span.Property || top.Row.Kind == span.FastArray)
	own := top.Bits
	for i := 0; i < len(spans) && (i == 0 || spans[i].Kind != span.Top); i++ {
		one := &spans[i]
		if one.Depth == 1 && sum.IsArray(top.Row.Type) && one.Kind != span.Header && one.Kind != span.Struct {
			own -= one.Bits
			s.count(&r.joinable, sentPart{k.Object, top.Row, one.Kind, one.Value}, one.Bits, b.At, canWait)
		}
		if row.Game && one.Kind != span.Struct && one.Row.Type != nil && one.Row.Type.Kind == schema.Vector && !one.Row.Opaque {
			e.quantize(b, s, one)
		}
	}
	s.count(&r.joinable, sentPart{object: k.Object, row: top.Row}, own, b.At, canWait)
	if top.Row.Type != nil && top.Row.Type.Kind == schema.RepMovement && !top.Row.Opaque {
		e.coarsen(b, s, u, r, top)
	}
	return r
}

func (e *updates) row(key actorRow) *rowSample {
	if e.rows[key] == nil {
		sum.Put(&e.rows, key, new(rowSample))
	}
	return e.rows[key]
}

// coarsest is the engine's setting for an actor that is no pawn.
var coarsest = schema.Movement{LocationScale: 1, VelocityScale: 1}

func (e *updates) coarsen(b *builder, s *sampler, u *span.Bunch, r *rowSample, top *span.Span) {
	if top.Row.Movement == coarsest {
		return
	}
	f, reader := price.Format(b.Now.Conn.Src.Schema, top.Row.Movement), b.valueOf(top)
	var m wire.RepMovement
	m.Read(&reader, &f.Dialect, &f.Movement)
	e.scratch.Reset()
	m.Write(&e.scratch, &f.Dialect, (*wire.MovementFormat)(&coarsest))
	r.coarser += s.weight * int64(int(top.Bits)-int(top.Head)-e.scratch.Len())
	if u.Flags.Has(span.Open) {
		key := price.Scale{Class: b.ClassOf(u.Class).Name, Assumed: f.Movement.LocationScale, Found: price.LocationScale(b.Now.Packet, u.Actor, top, &f)}
		sum.Put(&e.scales, key, e.scales[key]+1)
	}
}

// vectorScale is that of the quantized type which is suggested.
const vectorScale = 100

func (e *updates) quantize(b *builder, s *sampler, one *span.Span) {
	v := e.vectors.Of(&b.Now, b.Bound(one.Row).Field)
	v.bits += s.weight * int64(one.Bits)
	if one.Bits > int32(one.Head) {
		dialect, reader := wire.Dialect{NetVersion: b.Now.Conn.Src.Schema.NetVersion}, b.valueOf(one)
		e.scratch.Reset()
		wire.WriteQuantized(&e.scratch, &dialect, wire.ReadVector(&reader, &dialect), vectorScale)
		v.saved += s.weight * int64(int(one.Bits)-int(one.Head)-e.scratch.Len())
	}
}

// valueOf returns a reader of a span of the packet in hand.
func (b *builder) valueOf(s *span.Span) (r bitio.Reader) {
	r.Reset(b.Now.Packet.Data, int(s.Start)+int(s.Head), int(s.Start+s.Bits))
	return r
}

func (*updates) Destroy(*builder, *span.Object) {}

func (e *updates) End(b *builder) { e.samplers.Remove(b.Now.Conn) }

func (e *updates) Merge(other *updates, _ *builder) {
	for key, from := range other.rows {
		r := e.row(key)
		r.merge(&from.joinable)
		r.rowBits, r.coarser = r.rowBits+from.rowBits, r.coarser+from.coarser
	}
	for actor, from := range other.shared {
		if e.shared[actor] == nil {
			sum.Put(&e.shared, actor, new(joinable))
		}
		e.shared[actor].merge(from)
	}
	e.vectors.Merge(&other.vectors, func(a, b *resized) { *a = resized{a.bits + b.bits, a.saved + b.saved} })
	for scale, spawns := range other.scales {
		sum.Put(&e.scales, scale, e.scales[scale]+spawns)
	}
}

// Write has nothing to add: the suggestions read the sample.
func (*updates) Write(*summary) {}
