package codec

import (
	"cmp"

	"repprof/internal/bitio"
)

// An Extent is the range of bits that a value can take.
type Extent struct {
	Least, Most int64
	Unbounded   string // why Most means nothing
}

// Limits are what a schema says of one place that holds a value.
type Limits struct {
	Name, Type          string // for the reason of an unbounded Extent
	MaxItems, MaxLength int    // 0 if not given
	LongestTag          string // of the schema's tag names
}

// Bound returns the extent of a value that holds no struct and no list.
func (c *Codec) Bound(f *Format, l *Limits) Extent { return c.bound(c, f, l) }

// MaxCount returns the largest number that an integer of this type can hold, or
// the largest int32 if that is less.
func (c *Codec) MaxCount() int64 {
	const most = 1<<31 - 1
	switch {
	case c.Kind == Ranged:
		return min(int64(c.Max)-1, most)
	case c.Kind == Packed || c.Bits >= 32:
		return most
	case c.Kind == Int:
		return 1<<(c.Bits-1) - 1
	}
	return 1<<c.Bits - 1
}

func exactly(bits int) Extent             { return between(bits, bits) }
func between(least, most int) Extent      { return Extent{Least: int64(least), Most: int64(most)} }
func atLeast(bits int, why string) Extent { return Extent{int64(bits), int64(bits), why} }

// written is the size of what write writes. Sizes are taken from the writers, so
// that each layout is described once.
func written(write func(*bitio.Writer)) Extent {
	var w bitio.Writer
	write(&w)
	return exactly(w.Len())
}

func (e Extent) plus(o Extent) Extent {
	return Extent{e.Least + o.Least, e.Most + o.Most, cmp.Or(e.Unbounded, o.Unbounded)}
}

func (e Extent) times(n int) Extent {
	return Extent{e.Least * int64(n), e.Most * int64(n), e.Unbounded}
}

// optional is e, or nothing at all.
func (e Extent) optional() Extent { return Extent{0, e.Most, e.Unbounded} }

// either is the range that covers both.
func (e Extent) either(o Extent) Extent {
	return Extent{min(e.Least, o.Least), max(e.Most, o.Most), cmp.Or(e.Unbounded, o.Unbounded)}
}
