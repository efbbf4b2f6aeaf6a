package codec

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"repprof/internal/bitio"
	"repprof/internal/wire"
)

func skipString(_ *Codec, r *bitio.Reader, _ *Format) bool {
	wire.SkipString(r)
	return true
}

// verifyString knows that a string ends with a NUL.
func verifyString(_ *Codec, r *bitio.Reader, _ *Format) bool {
	empty := uint32(r.Peek()) == 0
	wire.SkipString(r)
	if !empty && r.OK() && byte(r.PeekAt(r.Pos()-8)) != 0 {
		r.Fail()
	}
	return true
}

func readString(_ *Codec, r *bitio.Reader, _ *Format) (Value, bool) {
	return Value{X: wire.ReadString(r)}, true
}

func writeString(_ *Codec, w *bitio.Writer, _ *Format, v Value) { wire.WriteString(w, as[string](v)) }

// boundString allows for UTF-16, which one character beyond ASCII brings about.
func boundString(_ *Codec, _ *Format, l *Limits) Extent {
	if l.MaxLength == 0 {
		return atLeast(32, l.Name+" has no max_length")
	}
	return between(32, 32+16*(l.MaxLength+1))
}

func skipName(_ *Codec, r *bitio.Reader, _ *Format) bool {
	wire.SkipName(r)
	return true
}

func verifyName(c *Codec, r *bitio.Reader, f *Format) bool {
	if r.Bool() {
		r.Packed()
		return true
	}
	verifyString(c, r, f)
	if r.Int32() < 0 {
		r.Fail()
	}
	return true
}

func readName(_ *Codec, r *bitio.Reader, f *Format) (Value, bool) {
	return Value{X: f.nameText(wire.ReadName(r))}, true
}

func (f *Format) nameText(n wire.Name) string {
	switch {
	case n.Builtin && f.Describe && n.Index == 0:
		return "None"
	case n.Builtin && f.Describe:
		return fmt.Sprintf("(built-in name %d)", n.Index)
	case n.Number > 0:
		return n.Text + "_" + strconv.Itoa(int(n.Number-1))
	}
	return n.Text
}

func writeName(_ *Codec, w *bitio.Writer, _ *Format, v Value) {
	wire.WriteName(w, toName(as[string](v)))
}

// toName splits a number off the end, as an FName does. The empty name is None.
func toName(text string) wire.Name {
	if text == "" {
		return wire.Name{Builtin: true}
	}
	if i := strings.LastIndexByte(text, '_'); i > 0 {
		n, err := strconv.ParseUint(text[i+1:], 10, 30)
		if err == nil && strconv.Itoa(int(n)) == text[i+1:] {
			return wire.Name{Text: text[:i], Number: int32(n) + 1}
		}
	}
	return wire.Name{Text: text}
}

func boundName(c *Codec, f *Format, l *Limits) Extent {
	return exactly(1).plus(boundString(c, f, l).plus(exactly(32)).either(exactly(bitio.PackedLen(0))))
}

func skipText(_ *Codec, r *bitio.Reader, f *Format) bool { return wire.SkipText(r, &f.Dialect) }

func readText(_ *Codec, r *bitio.Reader, f *Format) (Value, bool) {
	source, known := wire.ReadText(r, &f.Dialect)
	return Value{X: source}, known
}

func writeText(_ *Codec, w *bitio.Writer, _ *Format, v Value) { wire.WriteText(w, as[string](v)) }

// boundText is that of a text with a namespace, a key and a source. One that is
// formatted from others has no bound but a max_bits.
func boundText(c *Codec, f *Format, l *Limits) Extent {
	invariant := written(func(w *bitio.Writer) { wire.WriteText(w, "") })
	return exactly(32 + 8).plus(boundString(c, f, l).times(3)).either(invariant)
}

func skipNetID(_ *Codec, r *bitio.Reader, _ *Format) bool {
	wire.SkipUniqueNetID(r)
	return true
}

func readNetID(_ *Codec, r *bitio.Reader, f *Format) (Value, bool) {
	var id wire.UniqueNetID
	id.Read(r)
	if f.Describe && id.Encoded {
		id.ID = hex.EncodeToString([]byte(id.ID))
	}
	return Value{X: id.ID}, true
}

func writeNetID(_ *Codec, w *bitio.Writer, _ *Format, v Value) {
	const nullPlatform = 1 // that of a game with no online platform
	(&wire.UniqueNetID{Type: nullPlatform, ID: as[string](v)}).Write(w)
}

func boundNetID(c *Codec, f *Format, l *Limits) Extent {
	return exactly(8).plus(boundString(c, f, l).times(2).optional())
}

func skipTag(_ *Codec, r *bitio.Reader, f *Format) bool { return wire.SkipTag(r, &f.Dialect, &f.Tags) }

func readTag(_ *Codec, r *bitio.Reader, f *Format) (Value, bool) {
	name, known := f.readTag(r)
	return Value{X: name}, known
}

func (f *Format) readTag(r *bitio.Reader) (name string, known bool) {
	var t wire.Tag
	known = t.Read(r, &f.Dialect, &f.Tags)
	switch {
	case !f.Describe && (t.Dynamic || t.Fast != f.Tags.Fast):
		r.Fail() // Write could not send it again
	case !t.Fast && !t.Dynamic:
		name = f.nameText(t.Name)
	case t.Fast && t.Index < uint64(len(f.TagNames)) && f.Describe && f.TagNamesMayShift:
		name = fmt.Sprintf("(tag %d, perhaps %s)", t.Index, f.TagNames[t.Index])
	case t.Fast && t.Index < uint64(len(f.TagNames)):
		name = f.TagNames[t.Index]
	case f.Describe:
		name = fmt.Sprintf("(tag %d)", t.Index)
	}
	return name, known
}

func writeTag(_ *Codec, w *bitio.Writer, f *Format, v Value) { f.writeTag(w, as[string](v)) }

func (f *Format) writeTag(w *bitio.Writer, name string) {
	var t wire.Tag
	switch index, known := f.TagIndex[name]; {
	case !f.Tags.Fast:
		t.Name = toName(name)
	case known:
		t.Index = uint64(index)
	default:
		// The engine's index for no tag, if the width has room for it.
		t.Index = uint64(min(len(f.TagNames)+1, 1<<f.Tags.Bits-1))
	}
	t.Write(w, &f.Dialect, &f.Tags)
}

func boundTag(c *Codec, f *Format, l *Limits) Extent {
	size := func(t wire.Tag) Extent {
		return written(func(w *bitio.Writer) { t.Write(w, &f.Dialect, &f.Tags) })
	}
	e := size(wire.Tag{Name: wire.Name{Builtin: true}})
	switch {
	case f.Tags.Fast && f.WidestTagBits > 0:
		widest := *f
		widest.Tags.Bits, widest.WidestTagBits = max(f.Tags.Bits, f.WidestTagBits), 0
		return e.either(boundTag(c, &widest, l))
	case f.Tags.Fast && f.Tags.Bits > 0:
		return e.either(size(wire.Tag{Index: 1<<f.Tags.Bits - 1}))
	case f.Tags.Fast:
		e.Unbounded = l.Name + " is a fast tag, and tags.bits is not given"
	case l.MaxLength > 0:
		name := boundName(c, f, l)
		e.Most += name.Most - name.Least
	case l.LongestTag != "":
		return e.either(size(wire.Tag{Name: wire.Name{Text: l.LongestTag}}))
	default:
		e.Unbounded = l.Name + " is a tag sent by name, with no max_length and no tags.names"
	}
	return e
}

// LongestString returns the one that takes the most bits on the wire.
func LongestString(list []string) (longest string) {
	var most int64
	for _, s := range list {
		if e := written(func(w *bitio.Writer) { wire.WriteString(w, s) }); e.Most > most {
			longest, most = s, e.Most
		}
	}
	return longest
}

func skipTags(c *Codec, r *bitio.Reader, f *Format) bool {
	for count := wire.ReadTagCount(r, &f.Tags); count > 0 && r.OK(); count-- {
		if !skipTag(c, r, f) {
			return false
		}
	}
	return true
}

func readTags(_ *Codec, r *bitio.Reader, f *Format) (Value, bool) {
	names := []string{}
	for count := wire.ReadTagCount(r, &f.Tags); count > 0 && r.OK(); count-- {
		name, known := f.readTag(r)
		if !known {
			return Value{X: names}, false
		}
		names = append(names, name)
	}
	return Value{X: names}, true
}

func writeTags(_ *Codec, w *bitio.Writer, f *Format, v Value) {
	names := as[[]string](v)
	wire.WriteTagCount(w, &f.Tags, len(names))
	for _, name := range names {
		f.writeTag(w, name)
	}
}

func boundTags(c *Codec, f *Format, l *Limits) Extent {
	count := 1<<f.Tags.ContainerCountBits - 1
	if l.MaxItems > 0 {
		count = min(count, l.MaxItems)
	}
	return exactly(1).plus(exactly(f.Tags.ContainerCountBits).plus(boundTag(c, f, l).times(count)).optional())
}
