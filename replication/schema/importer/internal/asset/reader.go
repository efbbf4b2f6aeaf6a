package asset

import (
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// The limits on one file. Passing one costs that file.
const (
	maxEntries    = 1 << 20   // names, imports, exports, and the entries of any other list
	maxNameLength = 1024      // the engine's own, in characters
	maxNesting    = 16        // of types, and of outers
	maxParsed     = 128 << 20 // bytes of tables and declarations
)

// An input reads a file through one small window, so that what is skipped is never read.
type input struct {
	src      io.ReaderAt
	size     int64
	window   []byte
	windowAt int64
	// allowance is how many more bytes may be parsed. No byte is needed more than
	// a few times, so a file whose objects overlap cannot take long.
	allowance int64
}

const (
	windowBytes = 4096 // holds the longest name
	// reloadCost is charged to the allowance, so that jumping about is bounded too.
	reloadCost = 16
)

func newInput(src io.ReaderAt, size int64) input {
	return input{src: src, size: size, allowance: min(16*size, maxParsed)}
}

func (in *input) bytes(at int64, n int) ([]byte, error) {
	if at < in.windowAt || at+int64(n) > in.windowAt+int64(len(in.window)) {
		if in.window == nil {
			in.window = make([]byte, windowBytes)
		}
		in.window, in.windowAt = in.window[:min(windowBytes, in.size-at)], at
		in.allowance -= reloadCost
		got, err := in.src.ReadAt(in.window, at)
		if got < len(in.window) {
			in.window = in.window[:0]
			return nil, err
		}
	}
	if in.allowance -= int64(n); in.allowance < 0 {
		return nil, fmt.Errorf("its objects overlap, or its declarations pass the limit of %d MiB", maxParsed>>20)
	}
	return in.window[at-in.windowAt:][:n], nil
}

// A reader reads one part of a file. After its first error it returns zeros, so
// a caller checks once, and in each loop.
type reader struct {
	pkg      *pkg
	part     string // for messages: "the names"
	pos, end int64
	err      error
}

func (r *reader) failf(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("at byte %d, in %s, %w", r.pos, r.part, fmt.Errorf(format, args...))
	}
}

// adopt takes on the error of a reader that r led to.
func (r *reader) adopt(other *reader) {
	if r.err == nil {
		r.err = other.err
	}
}

func (r *reader) skip(n int64) {
	if n < 0 || n > r.end-r.pos {
		r.failf("%d bytes are wanted and %d remain", n, r.end-r.pos)
	}
	if r.err == nil {
		r.pos += n
	}
}

var zeros [windowBytes]byte

// take returns bytes that last until the next read.
func (r *reader) take(n int) []byte {
	at := r.pos
	if r.skip(int64(n)); r.err != nil {
		return zeros[:n]
	}
	b, err := r.pkg.input.bytes(at, n)
	if err != nil {
		r.failf("%w", err)
		return zeros[:n]
	}
	return b
}

func (r *reader) u8() uint8   { return r.take(1)[0] }
func (r *reader) u16() uint16 { return binary.LittleEndian.Uint16(r.take(2)) }
func (r *reader) u32() uint32 { return binary.LittleEndian.Uint32(r.take(4)) }
func (r *reader) u64() uint64 { return binary.LittleEndian.Uint64(r.take(8)) }
func (r *reader) i32() int32  { return int32(r.u32()) }

func (r *reader) bool32() bool {
	n := r.u32()
	if n > 1 {
		r.failf("a bool has the value %d", n)
	}
	return n == 1
}

// count reads the length of a list whose entries take at least each bytes.
func (r *reader) count(each int64) int { return r.fit(r.i32(), each) }

func (r *reader) fit(count int32, each int64) int {
	switch {
	case count < 0 || int64(count)*each > r.end-r.pos:
		r.failf("%d entries do not fit in the %d bytes that remain", count, r.end-r.pos)
	case count > maxEntries:
		r.failf("%d entries pass the limit of %d", count, maxEntries)
	}
	if r.err != nil {
		return 0
	}
	return int(count)
}

// stringSize reads a string's length. A negative one counts UTF-16 units.
func (r *reader) stringSize() (bytes int64, wide bool) {
	n := int64(r.i32())
	if n < 0 {
		return -2 * n, true
	}
	return n, false
}

func (r *reader) skipString() {
	n, _ := r.stringSize()
	r.skip(n)
}

// nameText reads the string of an entry of the name table.
func (r *reader) nameText() string {
	n, wide := r.stringSize()
	var from encoding.Encoding = charmap.ISO8859_1
	most := int64(maxNameLength + 1)
	if wide {
		from, most = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), 2*most
	}
	if n > most {
		r.failf("a name of %d bytes passes the limit of %d characters", n, maxNameLength)
		return ""
	}
	text, _ := from.NewDecoder().Bytes(r.take(int(n))) // both replace what they cannot decode
	return strings.TrimSuffix(string(text), "\x00")
}

func (r *reader) nameRef() nameRef {
	n := nameRef{r.u32(), r.u32()}
	if r.err == nil && int64(n.index) >= int64(len(r.pkg.names)) {
		r.failf("name %d is wanted, and there are %d", n.index, len(r.pkg.names))
	}
	return n
}

func (r *reader) name() string {
	n := r.nameRef()
	if r.err != nil {
		return ""
	}
	return r.pkg.text(n)
}

// word reads a name in lower case, to compare it.
func (r *reader) word() string { return strings.ToLower(r.name()) }

func (r *reader) ref() ref {
	object := ref(r.i32())
	if int(object) > len(r.pkg.exports) || int(object) < -len(r.pkg.imports) {
		r.failf("there is no object %d", object)
		return null
	}
	return object
}

func (r *reader) refs() []ref {
	list := make([]ref, r.count(4))
	for i := range list {
		list[i] = r.ref()
	}
	return list
}
