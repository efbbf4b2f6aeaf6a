package infer

import "math/bits"

// A size is what one sampled value adds to the count of a width or a type.
type size struct {
	handle, width int32
	typ           int32 // that explains the width, or free
	// p is its probability. With sure, the value is known to have that width.
	p    float64
	sure bool
}

const free = -1

// widths counts the sizes that the values of one handle have had. A size that is only
// possible counts for little, and all such count alike: otherwise the likelier of two
// readings that both come again and again would confirm itself, right or wrong.
type widths struct {
	sure, unsure float64 // values
	// of has widths, and for each type -1 less its index.
	of       map[int32]float64
	distinct float64
	// A new width is likely to be of the same order as the others, and to leave the same remainder by 8.
	octaves    [octaves]float64
	remainders [8]float64
	// likely lists the types that are worth trying on a block that is no sample.
	likely []int32
}

const (
	octaves = 18 // up to MaxBits
	// A size counts as possible from this probability on, and then for this much.
	possible       = 0.02
	possibleWeight = 1.0 / 32
	// discount is that of a Pitman-Yor process: the more different sizes there have been, the likelier is a new one.
	discount = 0.75
)

func typeKey(typ int32) int32 { return -1 - typ }

// add counts a size, or with a sign of -1 takes it out again.
func (w *widths) add(s size, sign float64) {
	const nothing = 1e-6
	key, weight := s.width, s.p
	if !s.sure {
		weight = possibleWeight * min(s.p/possible, 1)
	}
	if s.typ != free {
		key = typeKey(s.typ)
	}
	if w.of == nil {
		w.of = map[int32]float64{}
	}
	before := w.of[key]
	after := before + sign*weight
	w.of[key] = after
	if after < nothing {
		delete(w.of, key)
	}
	w.distinct += min(after, 1) - min(before, 1)
	if !s.sure {
		w.unsure += sign * s.p
		return
	}
	w.sure += sign * s.p
	w.octaves[bits.Len32(uint32(s.width))-1] += sign * s.p
	w.remainders[s.width%8] += sign * s.p
}

// seen is the probability that a size has by its count, and novel what is left for new ones.
func (w *widths) seen(key int32) float64 {
	n := w.of[key]
	return (n - discount*min(n, 1)) / (w.sure + w.unsure + 1)
}

func (w *widths) novel() float64 {
	return min((1+discount*w.distinct+w.unsure)/(w.sure+w.unsure+1), 1)
}

// newWidth is the probability of a width among those that have not been seen.
func (w *widths) newWidth(width int32) float64 {
	const usualOctaves, priorValues = 12, 4
	octave := bits.Len32(uint32(width)) - 1
	near := w.octaves[octave] / 2
	if octave > 0 {
		near += w.octaves[octave-1] / 4
	}
	if octave+1 < octaves {
		near += w.octaves[octave+1] / 4
	}
	// Half of all serializers write whole bytes.
	share := 1.0 / 16
	if width%8 == 0 {
		share += 1.0 / 2
	}
	order := (near + float64(priorValues)/usualOctaves) / (w.sure + priorValues)
	remainder := (w.remainders[width%8] + priorValues*share) / (w.sure + priorValues)
	return order * min(8*remainder/float64(int(1)<<octave), 1)
}
