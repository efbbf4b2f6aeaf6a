package price

import (
	"math"

	"repprof/internal/bitio"
	"repprof/internal/codec"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// A converter writes a recorded value as the new type, and says how well it fits.
type converter func(w *bitio.Writer, m *mapping, f *formats, v *codec.Value) fit

type fit uint8

const (
	fits fit = iota
	// sizeGuessed is for a new form that holds more than was recorded.
	sizeGuessed
	losesFraction
	outOfRange
)

// formats are those of the recorded values, and of the new ones.
type formats struct{ from, to codec.Format }

func tagFormat(s *schema.Schema) wire.TagFormat {
	t := &s.Tags
	return wire.TagFormat{Fast: t.Fast, Bits: t.Bits, FirstSegment: t.FirstSegment, ContainerCountBits: t.ContainerCountBits}
}

// Format is that of the values of a class with those movement settings.
func Format(s *schema.Schema, m schema.Movement) codec.Format {
	return codec.Format{Dialect: wire.Dialect{NetVersion: s.NetVersion}, Tags: tagFormat(s), Movement: wire.MovementFormat(m)}
}

// converterFor returns nil if values of the one type say nothing of the other.
func converterFor(from, to *schema.Type, tags schema.Tags) converter {
	fastTags := tags.Fast && tags.Bits > 0
	switch {
	case isNumber(from) && isNumber(to):
		return convertNumber
	case isVector(from) && isVector(to):
		return convertVector
	case isText(from) && isText(to):
		return convertText
	case from.Kind == schema.RepMovement && to.Kind == schema.RepMovement:
		return convertMovement
	case fastTags && to.Kind == schema.Tag && (isText(from) || from.Kind == schema.Tag),
		fastTags && to.Kind == schema.TagContainer && from.Kind == schema.TagContainer:
		return convertTags
	}
	return nil
}

func isNumber(t *schema.Type) bool {
	switch t.Kind {
	case schema.Bool, schema.Int, schema.Uint, schema.Float, schema.Enum, schema.Ranged, schema.Packed:
		return t.Bits <= 64
	}
	return false
}

func isVector(t *schema.Type) bool {
	return t.Kind == schema.Vector || t.Kind == schema.Quantized || t.Kind == schema.Normal
}

func isText(t *schema.Type) bool { return t.Kind == schema.String || t.Kind == schema.Name }

// A number is a sign and a magnitude, since no Go type holds both int64 and uint64.
type number struct {
	magnitude uint64
	negative  bool
}

func wholeNumber(t *schema.Type, n uint64) (number, fit) {
	switch f := math.Float64frombits(n); {
	case t.Kind == schema.Int && int64(n) < 0:
		return number{-n, true}, fits
	case t.Kind != schema.Float:
		return number{n, false}, fits
	case !(math.Abs(f) < 1<<64):
		return number{}, outOfRange
	case f != math.Round(f):
		return number{uint64(math.Abs(math.Round(f))), math.Round(f) < 0}, losesFraction
	default:
		return number{uint64(math.Abs(f)), f < 0}, fits
	}
}

// limit is the largest magnitude that an integer type holds on one side of zero.
func limit(t *schema.Type, negative bool) uint64 {
	all := uint64(math.MaxUint64) >> (64 - t.Bits)
	switch {
	case t.Kind == schema.Int && negative:
		return all/2 + 1
	case t.Kind == schema.Int:
		return all / 2
	case negative:
		return 0
	case t.Kind == schema.Bool:
		return 1
	case t.Kind == schema.Ranged:
		return t.Max - 1
	case t.Kind == schema.Packed:
		return math.MaxUint32
	case t.Kind == schema.Enum:
		return min(all, t.Max)
	}
	return all
}

func convertNumber(w *bitio.Writer, m *mapping, f *formats, v *codec.Value) fit {
	n, how := wholeNumber(m.from, v.N)
	if m.to.Kind == schema.Float {
		codec.Of(m.to).Write(w, &f.to, codec.Value{})
		x := math.Abs(math.Float64frombits(v.N))
		if m.from.Kind == schema.Float && m.to.Bits == 32 && x > math.MaxFloat32 && !math.IsInf(x, 0) {
			return outOfRange
		}
		return fits
	}
	if most := limit(m.to, n.negative); n.magnitude > most {
		n.magnitude, how = most, outOfRange
	}
	v.N = n.magnitude
	if n.negative {
		v.N = -v.N
	}
	codec.Of(m.to).Write(w, &f.to, *v)
	return how
}

func convertVector(w *bitio.Writer, m *mapping, f *formats, v *codec.Value) fit {
	to := codec.Of(m.to)
	to.Write(w, &f.to, *v)
	if m.to.Kind != schema.Vector {
		// Rounding is the purpose. Only what the type clamps does not fit.
		step := 1e-3
		if m.to.Kind == schema.Quantized {
			step = 1 / float64(m.to.Scale)
		}
		back, _ := to.Read(bitio.NewReader(w.Padded(), w.Len()), &f.to)
		was, _ := v.X.(wire.Vector)
		now, _ := back.X.(wire.Vector)
		for i := range was {
			if !(math.Abs(was[i]-now[i]) <= step) {
				return outOfRange
			}
		}
	}
	if m.from.Kind == schema.Quantized && m.to.Scale > m.from.Scale {
		return sizeGuessed
	}
	return fits
}

func convertText(w *bitio.Writer, m *mapping, f *formats, v *codec.Value) fit {
	codec.Of(m.to).Write(w, &f.to, *v)
	return sizeGuessed // the engine has a number for some names, and sends that
}

func convertMovement(w *bitio.Writer, m *mapping, f *formats, v *codec.Value) fit {
	codec.Of(m.to).Write(w, &f.to, *v)
	was, now := f.from.Movement, f.to.Movement
	if now.LocationScale > was.LocationScale || now.VelocityScale > was.VelocityScale || now.ShortRotation && !was.ShortRotation {
		return sizeGuessed
	}
	return fits
}

func convertTags(w *bitio.Writer, m *mapping, f *formats, v *codec.Value) fit {
	count, format := 1, &f.to.Tags
	if m.to.Kind == schema.TagContainer {
		list, _ := v.X.([]string)
		count = len(list)
		wire.WriteTagCount(w, format, count)
	}
	for range count {
		new(wire.Tag).Write(w, &f.to.Dialect, format)
	}
	if format.FirstSegment > 0 && format.FirstSegment < format.Bits {
		return sizeGuessed // the index is not known, and a high one takes a second segment
	}
	return fits
}
