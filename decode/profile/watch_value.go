package profile

import (
	"math"
	"math/bits"
	"slices"
	"time"

	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// numbers follows how many bits a member's values need, until they need too many.
type numbers struct {
	count     int64
	magnitude uint64 // all of them, ORed
	width     int
	negative  bool
	wide      bool
}

// maxWholeFloat is the largest that a float counts as a small whole number.
const maxWholeFloat = 1<<16 - 1

func (n *numbers) add(t *schema.Type, raw uint64) {
	value := int64(raw)
	switch t.Kind {
	case schema.Int:
		value = value << (64 - t.Bits) >> (64 - t.Bits)
	case schema.Uint:
		n.wide = value < 0
	case schema.Float:
		f := math.Float64frombits(raw)
		if t.Bits == 32 {
			f = float64(math.Float32frombits(uint32(raw)))
		}
		if f != math.Trunc(f) || math.Abs(f) > maxWholeFloat {
			n.wide = true
			return
		}
		value = int64(f)
	}
	if value < 0 {
		n.negative, value = true, ^value
	}
	n.count++
	n.magnitude |= uint64(value)
	n.width = t.Bits
	n.wide = n.wide || 2*n.needed() > n.width
}

func (n *numbers) needed() int {
	if n.negative {
		return bits.Len64(n.magnitude) + 1
	}
	return max(bits.Len64(n.magnitude), 1)
}

// fewValues is the most that a constant member may have over all items.
const fewValues = 32

// constancy follows a member of a fast array's items, until it varies.
type constancy struct {
	varies bool
	values []uint32
}

// add takes the member's value in a new item.
func (c *constancy) add(digest uint32) {
	switch {
	case c.varies || slices.Contains(c.values, digest):
	case len(c.values) == fewValues:
		c.varies = true
	default:
		c.values = append(c.values, digest)
	}
}

// guidSetBits bounds a guidSet. GUIDs that far apart share a bit, which can only
// hide a reference that is unmapped.
const guidSetBits = 1 << 20

// A guidSet holds dynamic GUIDs.
type guidSet []uint64

func (s *guidSet) add(guid uint64) {
	if !wire.IsDynamic(guid) {
		return
	}
	bit := guid / 2 % guidSetBits
	*s = grown(*s, int(bit/64))
	(*s)[bit/64] |= 1 << (bit % 64)
}

func (s guidSet) has(guid uint64) bool {
	bit := guid / 2 % guidSetBits
	return int(bit/64) < len(s) && s[bit/64]&(1<<(bit%64)) != 0
}

// maxReferences bounds those that one connection waits on.
const maxReferences = 4096

// A reference names a dynamic object that the client did not have at the time.
type reference struct {
	proof
	guid    uint64
	line    *line
	inItems bool
}

type unmapped struct {
	first      proof
	references int
	inItems    bool
}

func (b *builder) guid(s *span.Span) uint64 {
	var r bitio.Reader
	r.Reset(b.packet.Data, int(s.Start)+int(s.Head), int(s.Start+s.Bits))
	return r.Packed()
}

func (b *builder) watchReference(l *line, inItems bool, s *span.Span) {
	c := b.conn
	if b.dir == span.Up || c.src.Late || c.references.Len() >= maxReferences {
		return
	}
	if guid := b.guid(s); wire.IsDynamic(guid) && !c.known.has(guid) {
		r, clues := reference{proof{spot: b.here}, guid, l, inItems}, b.cluesOf(l)
		if clues.references++; clues.references <= sampledSuspects {
			b.prove(&r.proof)
		}
		c.references.Push(r)
	}
}

func (b *builder) expireReferences() {
	c := b.conn
	for q := &c.references; q.Len() > 0 && b.packet.Bits > 0; q.Pop() {
		r := q.At(q.Head())
		if b.here.at-r.at <= time.Second {
			break
		}
		if c.known.has(r.guid) {
			continue
		}
		c.known.add(r.guid) // so that one object counts once
		u := c.unmapped[r.line]
		if u.references++; u.references == 1 {
			u.first = r.proof
		}
		u.inItems = u.inItems || r.inItems
		put(&c.unmapped, r.line, u)
	}
}
