// Package codec has the one table of the kinds of value. Each row says how to
// measure, read, write and bound a value, so the decoder, dump, the reference
// server and declared sizes cannot disagree. Package schema gives every type its
// Codec.
//
// A Reader that is passed here escapes to the heap, so keep one and reuse it.
package codec

import (
	"slices"

	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// A Codec is how the values of one type are sent whole, with no handles. It never
// changes, and is safe for concurrent use.
type Codec struct {
	*Kind
	Bits  int    // the width, if it is fixed; otherwise 0
	Max   uint64 // the bound of a Ranged
	Scale int    // of a Quantized

	// Count is the integer that comes first: the elements of a List, or the bits of
	// a Struct that has a length.
	Count *Codec
	Elem  *Codec // of a List

	Members []Member // of a Struct
	// Assumed marks a Struct whose layout a game or a release may have changed, so
	// that bits which do not fit it prove nothing.
	Assumed bool
}

// A Member is one member of a Struct.
type Member struct {
	*Codec
	Repeat      int // elements of a static array; otherwise 1
	PresenceBit bool
	// Tested is set if later members depend on this one's value.
	Tested       bool
	When, Unless Test
}

// A Test asks whether an earlier member has one of some values. The zero Test asks nothing.
type Test struct {
	// Slot counts the members that are Tested, from 1.
	Slot   int
	Values []uint64 // a bool that is set is 1
}

// Times returns how often m is on the wire: Repeat, or 0. It takes the values of the
// Tested members before it, with 0 for one that was not sent.
func (m *Member) Times(tested []uint64) int {
	if m.When.Slot != 0 && !m.When.holds(tested) || m.Unless.Slot != 0 && m.Unless.holds(tested) {
		return 0
	}
	return m.Repeat
}

func (t *Test) holds(tested []uint64) bool { return slices.Contains(t.Values, tested[t.Slot-1]) }

// A Format is the settings that shape values, and are never sent.
type Format struct {
	Dialect  wire.Dialect
	Tags     wire.TagFormat
	Movement wire.MovementFormat

	// TagNames names the index of a fast tag for Read, and TagIndex is its reverse for Write.
	TagNames []string
	TagIndex map[string]int
	// WidestTagBits, unless it is 0, has Bound allow for an index that wide.
	WidestTagBits int
	// TagNamesMayShift has Describe give names as guesses.
	TagNamesMayShift bool
	// Describe has Read put into words what has no text of its own: "None",
	// "(tag 7)", an id in hex. Without it, Read gives what Write takes.
	Describe bool
	// StructOf finds the struct whose type has that GUID, for Measure. It returns
	// nil for one that is unknown, and may itself be nil.
	StructOf func(guid uint64) *Codec
}

// Tags is what a schema.Tags converts to.
type Tags struct {
	Fast                                   bool
	Bits, FirstSegment, ContainerCountBits int
	Names                                  []string
	Incomplete, BitsAssumed                bool
}

// Format returns the settings that shape a tag on the wire.
func (t Tags) Format() wire.TagFormat {
	return wire.TagFormat{Fast: t.Fast, Bits: t.Bits, FirstSegment: t.FirstSegment, ContainerCountBits: t.ContainerCountBits}
}

// A Value is a value that holds no struct and no list. The zero Value is the zero
// of any kind.
type Value struct {
	// N is a bool, an integer with its sign extended, a GUID, or the bits of a float64.
	N uint64
	// X is a string for every kind of text and for a tag, a []string for a tag
	// container, or a wire.Vector, wire.Rotator or wire.RepMovement.
	X any
}

// Read reads a value that holds no struct and no list. It reports false if its size
// is unknown. Bits that do not fit fail r.
func (c *Codec) Read(r *bitio.Reader, f *Format) (Value, bool) {
	if c.read == nil {
		return Value{}, false
	}
	return c.read(c, r, f)
}

// Write writes a value that holds no struct and no list. It reports false if the
// layout is unknown.
func (c *Codec) Write(w *bitio.Writer, f *Format, v Value) bool {
	if c.write == nil {
		return false
	}
	c.write(c, w, f, v)
	return true
}

// Integer reads a bool, an integer or an enum.
func (c *Codec) Integer(r *bitio.Reader) uint64 {
	v, _ := c.read(c, r, nil)
	return v.N
}

// Number returns a value that has no X as a bool, int64, uint64, float32, float64 or GUID.
func (c *Codec) Number(v Value) any { return c.number(c, v.N) }

// A GUID is the value of an object reference.
type GUID uint64

// A Link ties a declaration to its Codec. A package that embeds one under an
// unexported name exports nothing by it.
type Link struct{ to *Codec }

func (l *Link) link() *Link { return l }

// A Declaration is a *schema.Type or a *schema.Struct.
type Declaration interface{ link() *Link }

// Bind gives a new declaration its Codec.
func Bind(d Declaration, c *Codec) { d.link().to = c }

var unlinked = &Codec{Kind: Opaque}

// Of returns a declaration's Codec.
func Of(d Declaration) *Codec {
	if c := d.link().to; c != nil {
		return c
	}
	return unlinked
}

// Same reports whether two codecs give the same bits the same meaning. It takes
// whether their formats agree on tags.
func Same(a, b *Codec, sameTags bool) bool {
	if a == nil || b == nil {
		return a == b
	}
	if a.Kind != b.Kind || a.Bits != b.Bits || a.Max != b.Max || a.Scale != b.Scale {
		return false
	}
	if a.Kind == Tag || a.Kind == TagContainer {
		return sameTags
	}
	sameTest := func(a, b Test) bool { return a.Slot == b.Slot && slices.Equal(a.Values, b.Values) }
	return Same(a.Count, b.Count, sameTags) && Same(a.Elem, b.Elem, sameTags) && slices.EqualFunc(a.Members, b.Members, func(a, b Member) bool {
		return a.Repeat == b.Repeat && a.PresenceBit == b.PresenceBit && a.Tested == b.Tested &&
			sameTest(a.When, b.When) && sameTest(a.Unless, b.Unless) && Same(a.Codec, b.Codec, sameTags)
	})
}
