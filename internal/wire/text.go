package wire

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"repprof/internal/bitio"
)

// wide is the encoding of a string that is not ASCII. It replaces what it cannot
// convert, and so never fails.
var wide = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)

// stringHeader reads a string's count, which includes a final NUL and is
// negative for UTF-16. It fails unless the units are there.
func stringHeader(r *bitio.Reader) (count, unitBits int) {
	n, unitBits := int64(r.Int32()), 8
	if n < 0 {
		n, unitBits = -n, 16
	}
	if n*int64(unitBits) > int64(r.Left()) {
		r.Fail()
		return 0, unitBits
	}
	return int(n), unitBits
}

// SkipString moves past an FString.
func SkipString(r *bitio.Reader) {
	count, unitBits := stringHeader(r)
	r.Advance(count * unitBits)
}

// AppendString reads an FString, and appends it to buf in UTF-8.
func AppendString(buf []byte, r *bitio.Reader) []byte {
	count, unitBits := stringHeader(r)
	if unitBits == 16 {
		units := make([]byte, 2*count)
		r.Bytes(units)
		text, _ := wide.NewDecoder().Bytes(bytes.TrimSuffix(units, []byte{0, 0}))
		return append(buf, text...)
	}
	for ; count > 0; count-- {
		c := rune(r.Uint(8))
		if c == 0 && count == 1 {
			break
		}
		buf = utf8.AppendRune(buf, c)
	}
	return buf
}

// ReadString reads an FString.
func ReadString(r *bitio.Reader) string {
	var buf [64]byte
	return string(AppendString(buf[:0], r))
}

// WriteString writes s in bytes if it is ASCII, and otherwise in UTF-16.
func WriteString(w *bitio.Writer, s string) {
	switch {
	case s == "":
		w.Int32(0)
	case !strings.ContainsFunc(s, func(c rune) bool { return c >= utf8.RuneSelf }):
		w.Int32(int32(len(s) + 1))
		w.WriteBytes([]byte(s))
		w.Uint(0, 8)
	default:
		units, _ := wide.NewEncoder().Bytes([]byte(s + "\x00"))
		w.Int32(-int32(len(units) / 2))
		w.WriteBytes(units)
	}
}

// A Name is an FName: a bit, then a packed built-in index, or else a string and
// an int32 number. None is built-in 0.
type Name struct {
	Builtin bool
	Index   uint32
	Text    string
	Number  int32 // 0 for no suffix; otherwise the suffix plus 1
}

// ReadName reads an FName.
func ReadName(r *bitio.Reader) Name {
	if r.Bool() {
		return Name{Builtin: true, Index: uint32(r.Packed())}
	}
	return Name{Text: ReadString(r), Number: r.Int32()}
}

// SkipName moves past an FName, and returns its index if it is built in.
func SkipName(r *bitio.Reader) uint32 {
	if r.Bool() {
		return uint32(r.Packed())
	}
	SkipString(r)
	r.Advance(32)
	return 0
}

// WriteName writes an FName.
func WriteName(w *bitio.Writer, n Name) {
	if w.Bool(n.Builtin) {
		w.Packed(uint64(n.Index))
		return
	}
	WriteString(w, n.Text)
	w.Int32(n.Number)
}
