// Package infer works out where a value of unknown size ends.
//
// Properties have no length, but a block has, and its handles rise. So the ways to
// read the rest of a block form a small graph (lattice.go). Each way has a probability
// (score.go), by how often the class sends those handles (rates.go) and how often they
// have had those widths or types (widths.go). The counts are learnt from sampled blocks
// in a few rounds (model.go), and a block is always judged by the other blocks, never
// by itself (sample.go). Only what nearly all the probability agrees on is named (pieces.go).
package infer

import (
	"fmt"

	"repprof/internal/bitio"
	"repprof/internal/codec"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// A Class is what is declared of the blocks to be read. It never changes.
type Class struct {
	*schema.Class
	In     *schema.Schema
	Format codec.Format
	types  []Type
	// unsized is set, by handle, for a type that is or holds one of unknown size.
	unsized []bool
}

// NewClass takes the types to try from Types.
func NewClass(in *schema.Schema, c *schema.Class, format codec.Format, types []Type) *Class {
	k := &Class{Class: c, In: in, Format: format, types: types, unsized: make([]bool, len(c.Handles)+1)}
	known := map[*codec.Codec]bool{}
	for i, h := range c.Handles {
		reserved := h.Type.Kind == schema.FastArray || h.Type.Kind == schema.Delta
		k.unsized[i+1] = h.Type.Bits == 0 && !reserved && holdsUnsized(codec.Of(h.Type), known)
	}
	return k
}

// holdsUnsized counts a struct that the game may have changed as one.
func holdsUnsized(c *codec.Codec, known map[*codec.Codec]bool) bool {
	holds, seen := known[c]
	if seen || c.Kind == codec.Struct && c.Count != nil {
		return holds
	}
	known[c] = false
	holds = c.Kind == codec.Opaque || c.Assumed || c.Elem != nil && holdsUnsized(c.Elem, known)
	for _, m := range c.Members {
		holds = holds || holdsUnsized(m.Codec, known)
	}
	known[c] = holds
	return holds
}

// A Type is one that a value of unknown size may turn out to have.
type Type struct {
	Name  string // as a schema spells it
	codec *codec.Codec
}

// maxElementBits is the widest that an unknown value inside an array is tried as.
const maxElementBits = 192

// Types lists the engine's types whose size varies, and then the fixed widths.
// Those are only for inside an array, since a whole value's width is counted anyway.
func Types(in *schema.Schema) []Type {
	types := []Type{
		{"object", &codec.Codec{Kind: codec.Object}},
		{"string", &codec.Codec{Kind: codec.String}},
		{"name", &codec.Codec{Kind: codec.Name}},
		{"text", &codec.Codec{Kind: codec.Text}},
		{"Vector_NetQuantize", &codec.Codec{Kind: codec.Quantized, Scale: 1}},
		{"Vector_NetQuantize10", &codec.Codec{Kind: codec.Quantized, Scale: 10}},
		{"Vector_NetQuantize100", &codec.Codec{Kind: codec.Quantized, Scale: 100}},
		{"Rotator", &codec.Codec{Kind: codec.Rotator}},
		{"RepMovement", &codec.Codec{Kind: codec.RepMovement}},
		{"GameplayTag", &codec.Codec{Kind: codec.Tag}},
		{"GameplayTagContainer", &codec.Codec{Kind: codec.TagContainer}},
		{"UniqueNetId", &codec.Codec{Kind: codec.UniqueNetID}},
	}
	for _, s := range in.Structs {
		if s.Stock && s.NetSerialize {
			types = append(types, Type{s.Name, codec.Of(s)})
		}
	}
	for bits := 1; bits <= maxElementBits; bits++ {
		types = append(types, Type{widthName(bits), &codec.Codec{Kind: codec.Uint, Bits: bits}})
	}
	return types
}

func widthName(bits int) string { return fmt.Sprintf("bits(%d)", bits) }

// measure moves r past the value of a handle, and reports whether its size is known.
// With a guess, that is the type of whatever has no known size.
func (k *Class) measure(r *bitio.Reader, handle int, guess *codec.Codec) bool {
	t := k.Handles[handle-1].Type
	switch {
	case t.Kind == schema.Array:
		return k.array(r, t, guess)
	case guess != nil:
		return guess.Verify(r, &k.Format)
	}
	return !k.unsized[handle] && codec.Of(t).Measure(r, &k.Format)
}

// array moves r past the changed elements of a dynamic array.
func (k *Class) array(r *bitio.Reader, t *schema.Type, guess *codec.Codec) bool {
	each := uint64(len(t.Handles))
	most, last := each*r.Uint(wire.ArrayCountBits), uint64(0)
	for r.OK() {
		handle := r.Packed()
		if handle == 0 {
			break
		}
		if handle <= last || handle > most {
			r.Fail()
			break
		}
		last = handle
		if !k.element(r, t.Handles[(handle-1)%each].Type, guess) {
			return false
		}
	}
	return true
}

func (k *Class) element(r *bitio.Reader, t *schema.Type, guess *codec.Codec) bool {
	if t.Kind == schema.Array {
		return k.array(r, t, guess)
	}
	start, c := r.Pos(), codec.Of(t)
	if !c.Assumed && c.Measure(r, &k.Format) {
		return true
	}
	r.Seek(start, r.End())
	return guess != nil && guess.Verify(r, &k.Format)
}

// sendsField reports whether the server can send the field with that index.
func (k *Class) sendsField(index int) bool {
	if index >= len(k.Fields) {
		return false
	}
	f := k.Fields[index]
	if f.RPC != nil {
		return f.RPC.To != schema.ToServer
	}
	kind := f.Property.Type.Kind
	return kind == schema.FastArray || kind == schema.Delta || kind == schema.Opaque
}
