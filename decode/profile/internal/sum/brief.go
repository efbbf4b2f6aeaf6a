package sum

import (
	"cmp"
	"math"
	"time"

	"repprof/decode/internal/shape"
	"repprof/decode/span"
)

// A brief is counted whole, under its shape. The shape then adds to its rows once
// for the packet, and to their histograms once at the end.

const (
	// maxShapeSizes bounds the sizes of one shape, and maxAllSizes those of a shard's shapes together.
	maxShapeSizes = 1 << 10
	maxAllSizes   = 1 << 15
)

// shapeSums are those of one shard.
type shapeSums struct {
	byID     []*shapeSum
	sizes    int
	inPacket *shapeSum // the first of a list
	expander shape.Expander
}

type shapeSum struct {
	sizes []shapeSize // see sizeOf
	// These are of the packet in hand.
	count, blockBits, bunchHeaders, blockHeaders int64
	next                                         *shapeSum

	*shape.Shape
	owner *Class
	rows  []*Row // of its values
}

// A shapeSize is the bunches of a shape that are alike in the size of every part.
type shapeSize struct {
	count int64
	// since is the earliest time at which such a bunch was counted in full.
	// A later one sets no record, since of two equals the earlier holds it.
	since                       time.Duration
	headerBits, blockHeaderBits int16
}

// metShapes are those that have been counted in full on a connection, so that their rows have cells there.
type metShapes [shape.Max / 64]uint64

func (m *metShapes) add(s *shape.Shape)      { m[s.ID%shape.Max/64] |= 1 << (s.ID % 64) }
func (m *metShapes) has(s *shape.Shape) bool { return m[s.ID%shape.Max/64]>>(s.ID%64)&1 != 0 }

// sizeOf tells bunches apart by the size of their movement, and by whether the channel's index takes a second byte.
func sizeOf(b *shape.Brief) uint {
	return uint(b.Bits-b.Shape.FixedBits)*2 + uint(b.HeaderBits)/8%2
}

// Expanded is the packet in hand with its briefs in full, for the few that need to see those.
func (s *Sum) Expanded() *span.Packet {
	if s.expanded == nil {
		s.expanded = s.shapes.expander.Read(s.Packet, s.Briefs)
	}
	return s.expanded
}

// countBriefs counts all of the packet's briefs, or else reports false and counts none.
func (s *Sum) countBriefs() bool {
	if !s.Counted {
		return false
	}
	counted := s.shapes.count(s.Briefs, s.At, &s.Conn.shapes)
	if counted == len(s.Briefs) {
		return true
	}
	for i := range s.Briefs {
		b := &s.Briefs[i]
		if i < counted {
			s.shapes.byID[b.Shape.ID].sizes[sizeOf(b)].count--
		} else {
			s.prepare(b)
		}
	}
	for sh := s.shapes.inPacket; sh != nil; sh = sh.next {
		sh.count, sh.blockBits, sh.bunchHeaders, sh.blockHeaders = 0, 0, 0, 0
	}
	s.shapes.inPacket = nil
	return false
}

// count goes up to the first brief that could be a record or is new to its connection, and returns how many that was.
func (all *shapeSums) count(briefs []shape.Brief, now time.Duration, met *metShapes) int {
	for i := range briefs {
		b := &briefs[i]
		if !met.has(b.Shape) {
			return i
		}
		sh, index := all.byID[b.Shape.ID], sizeOf(b)
		if index >= uint(len(sh.sizes)) {
			return i
		}
		size := &sh.sizes[index]
		if now <= size.since || size.headerBits != b.HeaderBits || size.blockHeaderBits != b.BlockHeaderBits {
			return i
		}
		if sh.count == 0 {
			sh.next, all.inPacket = all.inPacket, sh
		}
		size.count++
		sh.count++
		sh.blockBits += int64(b.Bits)
		sh.bunchHeaders += int64(b.HeaderBits)
		sh.blockHeaders += int64(b.BlockHeaderBits)
	}
	return len(briefs)
}

// prepare is for a brief that is about to be counted in full, so that later ones need not be.
func (s *Sum) prepare(b *shape.Brief) {
	all := &s.shapes
	if all.byID = grown(all.byID, int(b.Shape.ID)); all.byID[b.Shape.ID] == nil {
		all.byID[b.Shape.ID] = s.newShapeSum(b.Shape)
	}
	s.Conn.shapes.add(b.Shape)
	sh, index := all.byID[b.Shape.ID], int(sizeOf(b))
	if more := index + 1 - len(sh.sizes); index >= maxShapeSizes || all.sizes+more > maxAllSizes || sh.owner == nil {
		b.Shape.Unwanted = true
		return
	}
	for ; len(sh.sizes) <= index; all.sizes++ {
		sh.sizes = append(sh.sizes, shapeSize{since: math.MaxInt64})
	}
	size := &sh.sizes[index]
	if size.headerBits == 0 {
		size.headerBits, size.blockHeaderBits = b.HeaderBits, b.BlockHeaderBits
	}
	if size.headerBits == b.HeaderBits && size.blockHeaderBits == b.BlockHeaderBits {
		size.since = min(size.since, s.At)
	}
}

// newShapeSum leaves the owner nil if there is more to note of a value than its size.
func (s *Sum) newShapeSum(of *shape.Shape) *shapeSum {
	sh := &shapeSum{Shape: of}
	owner := s.ClassOf(of.Class)
	for _, value := range of.Values {
		b := s.Bound(value.Row)
		if !b.plain || b.Row.Class != owner {
			return sh
		}
		sh.rows = append(sh.rows, b.Row)
	}
	sh.owner = owner
	return sh
}

// addShapes adds the briefs of the packet in hand to their meters.
func (s *Sum) addShapes() {
	for sh := s.shapes.inPacket; sh != nil; sh = sh.next {
		for i, row := range sh.rows {
			bits := sh.count * int64(sh.Values[i].Bits)
			if bits == 0 {
				bits = sh.blockBits - sh.count*int64(sh.FixedBits)
			}
			s.addUnsized(&row.Meter, sh.count, bits)
		}
		rowBits, actor := sh.blockBits-sh.count*shape.StreamBits, &sh.owner.Actor[span.Down]
		s.addUnsized(&sh.owner.Blocks[span.Down], sh.count, rowBits)
		s.addUnsized(&actor.Meter, sh.count, sh.bunchHeaders+sh.blockHeaders+sh.blockBits)
		overhead := actor.Overhead.during(s.Joining)
		overhead[span.BunchHeader] += sh.bunchHeaders
		overhead[span.BlockHeader] += sh.blockHeaders + sh.count*shape.StreamBits
		s.Bunches, s.BlockBits, s.Replicated = s.Bunches+sh.count, s.BlockBits+sh.blockBits, true
		s.Flow.reportedBits += rowBits
		s.rowBits[span.Property] += rowBits
		sh.count, sh.blockBits, sh.bunchHeaders, sh.blockHeaders = 0, 0, 0, 0
	}
	s.shapes.inPacket = nil
}

// addSizes brings the histograms up to date.
func (all *shapeSums) addSizes() {
	for _, sh := range all.byID {
		for i := 0; sh != nil && i < len(sh.sizes); i++ {
			if size := &sh.sizes[i]; size.count > 0 {
				sh.addSize(size, int64(i/2))
				size.count = 0
			}
		}
	}
}

func (sh *shapeSum) addSize(size *shapeSize, movementBits int64) {
	for i, row := range sh.rows {
		row.Sizes.Add(cmp.Or(int64(sh.Values[i].Bits), movementBits), size.count)
		row.HeadBits += size.count * shape.HandleBits
	}
	blockBits := int64(sh.FixedBits) + movementBits
	sh.owner.Blocks[span.Down].Sizes.Add(blockBits-shape.StreamBits, size.count)
	sh.owner.Actor[span.Down].Sizes.Add(int64(size.headerBits+size.blockHeaderBits)+blockBits, size.count)
}
