package wire

import (
	"math"
	"strconv"

	"repprof/internal/bitio"
)

// The kinds of FText, which the engine calls its history.
const (
	textInvariant = iota - 1
	textBase
	textNamedFormat
	textOrderedFormat
	textBlueprintFormat
	textNumber
	textPercent
	textCurrency
	textDate
	textTime
	textDateTime
	textTransform
	textStringTable
	textGenerator
)

// The types of a format's argument.
const (
	argumentInt = iota
	argumentUint
	argumentFloat
	argumentDouble
	argumentText
	argumentGender
)

const (
	// MaxTextDepth bounds texts that are formatted from other texts.
	MaxTextDepth      = 16
	numberOptionsBits = 2*32 + 8 + 4*32
	customDateStyle   = 5
)

// ReadText reads an FText, and returns what it is made from: its source string,
// its format's pattern, its number or its key in a string table. It reports false
// for a kind whose size is unknown.
func ReadText(r *bitio.Reader, d *Dialect) (string, bool) {
	t := textReader{r: r, dialect: d, wanted: true}
	t.text(0)
	return t.source, !t.unknown
}

// SkipText is ReadText without the string, and allocates nothing.
func SkipText(r *bitio.Reader, d *Dialect) bool {
	t := textReader{r: r, dialect: d}
	t.text(0)
	return !t.unknown
}

// WriteText writes s as an FText that is not translated.
func WriteText(w *bitio.Writer, s string) {
	w.Uint(0, 32)
	w.Uint(textInvariant&0xff, 8)
	if s == "" {
		w.Uint(0, 32)
		return
	}
	w.Uint(1, 32)
	WriteString(w, s)
}

type textReader struct {
	r       *bitio.Reader
	dialect *Dialect
	wanted  bool // source is still to be found
	source  string
	unknown bool // nothing more is read once this is set
}

func (t *textReader) text(depth int) {
	r := t.r
	r.Advance(32) // flags
	kind := r.Signed(8)
	if depth > MaxTextDepth {
		t.unknown = true
		return
	}
	switch kind {
	case textInvariant:
		if r.Uint(32) != 0 {
			t.sourceString()
		}
		t.wanted = false
	case textBase:
		SkipString(r) // namespace
		SkipString(r) // key
		t.sourceString()
	case textNamedFormat, textOrderedFormat, textBlueprintFormat:
		t.format(kind, depth)
	case textCurrency:
		SkipString(r) // code
		t.number(depth)
	case textNumber, textPercent:
		t.number(depth)
	case textDate, textTime, textDateTime:
		t.date(kind)
	case textTransform:
		if t.text(depth + 1); !t.unknown {
			r.Advance(8)
		}
	case textStringTable:
		SkipName(r)
		t.sourceString()
	case textGenerator:
		builtin := r.Peek()&1 != 0
		if index := SkipName(r); !builtin || index != 0 {
			r.Skip(8 * int(r.Int32()))
		}
	default:
		t.unknown = true
	}
}

func (t *textReader) sourceString() {
	if t.wanted {
		t.source, t.wanted = ReadString(t.r), false
	} else {
		SkipString(t.r)
	}
}

// format reads a pattern, which is a text, and its arguments.
func (t *textReader) format(kind int64, depth int) {
	r := t.r
	if t.text(depth + 1); t.unknown {
		return
	}
	t.wanted = false
	count := r.Int32()
	if count < 0 {
		r.Fail()
	}
	for ; count > 0 && r.OK() && !t.unknown; count-- {
		if kind != textOrderedFormat {
			SkipString(r) // the argument's name
		}
		if kind == textBlueprintFormat {
			t.blueprintArgument(depth)
		} else {
			t.argument(depth)
		}
	}
}

func (t *textReader) argument(depth int) {
	r := t.r
	var number float64
	switch r.Uint(8) {
	case argumentInt:
		number = float64(r.Signed(64))
	case argumentUint, argumentGender:
		number = float64(r.Wide(64))
	case argumentFloat:
		number = float64(math.Float32frombits(uint32(r.Uint(32))))
	case argumentDouble:
		number = math.Float64frombits(r.Wide(64))
	case argumentText:
		t.text(depth + 1)
	default:
		t.unknown = true
	}
	if t.wanted {
		t.source, t.wanted = strconv.FormatFloat(number, 'g', -1, 64), false
	}
}

func (t *textReader) blueprintArgument(depth int) {
	switch r := t.r; r.Uint(8) {
	case argumentInt:
		if r.Advance(32); t.dialect.NetVersion >= VersionDoubleVector {
			r.Advance(32) // Unreal 5 widened it
		}
	case argumentFloat:
		r.Advance(32)
	case argumentDouble:
		r.Advance(64)
	case argumentText:
		t.text(depth + 1)
	case argumentGender:
		r.Advance(8)
	default:
		t.unknown = true
	}
}

func (t *textReader) number(depth int) {
	if t.argument(depth); t.unknown {
		return
	}
	if t.r.Uint(32) != 0 {
		t.r.Advance(numberOptionsBits)
	}
	SkipString(t.r) // culture
}

func (t *textReader) date(kind int64) {
	r := t.r
	r.Advance(64) // ticks
	style := r.Uint(8)
	if kind == textDateTime {
		if r.Advance(8); style == customDateStyle {
			SkipString(r) // pattern
		}
	}
	SkipString(r) // time zone
	SkipString(r) // culture
}
