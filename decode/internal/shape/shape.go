// Package shape is the fast path for most of a server's bunches: an actor's movement and a few
// properties of fixed width, in a handful of combinations. Once a combination has been read in
// full, a like bunch is only measured. It is passed on as a Brief, with no block and no spans.
package shape

import (
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

const (
	// HandleBits is the size of the only handles that a shape has.
	HandleBits = 8
	// StreamBits is what a block takes beside its properties: the checksum bit, and the final handle 0.
	StreamBits = 1 + HandleBits
	handles    = 1 << (HandleBits - 1)
	// Max bounds the shapes of one shard.
	Max = 1 << 9
)

// A Shape is the properties that a block holds, in order. All have a fixed width, but for one RepMovement at most.
type Shape struct {
	bits   int    // of its last property with the handle; 0 for a RepMovement
	ID     uint16 // dense, from 0
	Class  *span.Class
	Values []Value
	// FixedBits is the size of its block, less any RepMovement with its handle.
	FixedBits int32
	// Unwanted is for a sink to set, if it needs such blocks in full.
	Unwanted bool

	movement wire.MovementRuler
	moves    bool
	// next has, by handle, the shape that has that property more.
	next [handles]*Shape
}

// A Value is one property of a shape.
type Value struct {
	Row  *span.Row
	Bits int32 // with its handle; 0 for a RepMovement
}

// A Table has the shapes of one shard. The zero value is empty.
type Table struct {
	count uint16
	empty []*Shape // by class ID: the shape with no properties, which leads to all others
}

// Learn adds the shape of a block that has been read. Its spans are all properties whose handles are one byte.
func (t *Table) Learn(class *span.Class, movement wire.MovementRuler, v bitio.View, spans []span.Span) {
	for int(class.ID) >= len(t.empty) {
		t.empty = append(t.empty, nil)
	}
	if t.empty[class.ID] == nil && t.count < Max {
		t.empty[class.ID] = t.add(&Shape{Class: class, FixedBits: StreamBits, Unwanted: true, movement: movement})
	}
	for s := t.empty[class.ID]; s != nil && len(spans) > 0; spans = spans[1:] {
		next := &s.next[v.At(int(spans[0].Start))>>1%handles]
		if *next == nil {
			*next = t.extend(s, &spans[0])
		}
		s = *next
	}
}

// extend returns a new shape, or nil if there can be none.
func (t *Table) extend(s *Shape, with *span.Span) *Shape {
	value := Value{with.Row, with.Bits}
	if with.Row.Type.Bits == 0 {
		value.Bits = 0
	}
	if s.moves && value.Bits == 0 || t.count == Max {
		return nil
	}
	return t.add(&Shape{
		bits: int(value.Bits), Class: s.Class, Values: append(s.Values[:len(s.Values):len(s.Values)], value),
		FixedBits: s.FixedBits + value.Bits, movement: s.movement, moves: s.moves || value.Bits == 0,
	})
}

func (t *Table) add(s *Shape) *Shape {
	s.ID, t.count = t.count, t.count+1
	return s
}

// Forget has a class's blocks read in full again.
func (t *Table) Forget(class *span.Class) {
	if int(class.ID) < len(t.empty) {
		t.empty[class.ID] = nil
	}
}

// Find returns the shape of the block that lies from pos to end, or nil. The block must have properties.
func (t *Table) Find(class *span.Class, v bitio.View, pos, end int) *Shape {
	id, head := uint(uint32(class.ID)), v.At(pos)
	if id >= uint(len(t.empty)) || t.empty[id] == nil || head&1 != 0 {
		return nil
	}
	s := t.empty[id]
	for pos, head = pos+1, head>>1; byte(head) != 0; head = v.At(pos) {
		if s = s.next[head>>1%handles]; s == nil || head&1 != 0 {
			return nil
		}
		if pos += s.bits; s.bits == 0 {
			if pos = s.movement.End(v, pos+HandleBits, head>>HandleBits); pos < 0 {
				return nil
			}
		}
	}
	if pos+HandleBits != end || s.Unwanted {
		return nil
	}
	return s
}
