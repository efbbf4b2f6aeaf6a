// Package iristest writes Iris bunches. It shares no code with the reader.
package iristest

import (
	"math/bits"
	"math/rand/v2"
	"unicode/utf16"

	"repprof/internal/bitio"
)

// A Layout is the way that one build of the engine writes.
type Layout struct {
	Minor       int // the 6 of 5.6
	FactoryBits int // if not the release's own
	// Sizes and Sentinels are the two debug variables.
	Sizes, Sentinels bool
}

// A Bunch is the payload of one bunch.
type Bunch struct {
	StreamChange bool
	Tokens       []Token
	Destroys     []uint64
	Batches      []Batch
	OtherBits    int // of a third stream
}

// A Token is a string and its number. Type 0 is an object's name.
type Token struct {
	Index, Type uint64
	Text        string
}

// A Name is one step of an exported path. Without a Token it is only referred to,
// and without Text its token is taken to be known.
type Name struct {
	ID, Token uint64
	Text      string
}

// A Batch is one root object's data, or with Notice the destruction of a placed actor.
type Batch struct {
	Notice  []Name
	Root    uint64
	Parents []uint64
	Objects []Object
	Tokens  []Token
	Exports [][]Name // each an object, and then its outers
	Load    []uint64
}

// An Object is the root of its batch if their ids are equal.
type Object struct {
	ID       uint64
	End      uint64
	Creation *Creation
	State    int // bits of noise
	// Calls and Parts make the ordered list.
	Calls, Unordered []Call
	Parts            []Part
}

// A Creation leads an object's first state. Source is its archetype, its class or itself.
type Creation struct {
	Protocol, Source uint64
	Spawned, Delta   bool
}

// A Call is an RPC. Object is written only in the batch of id 0.
type Call struct {
	Object, SubObject    uint64
	Descriptor, Function uint64
	Reliable             bool
	Parameters           int // bits of noise
}

// A Part is a slice of something large. Count and Kind are written in the first.
type Part struct {
	Sequence, Count, Kind uint64
	Data                  *bitio.Writer
}

// The kinds of whole.
const (
	KindRPC  = 0
	KindHuge = 2
)

type writer struct {
	*bitio.Writer
	Layout
}

func (l Layout) writer() writer { return writer{new(bitio.Writer), l} }

// Bunch returns a bunch's payload.
func (l Layout) Bunch(b Bunch) *bitio.Writer {
	w, streams := l.writer(), 2+min(b.OtherBits, 1)
	w.Uint(uint64(streams-1), 5)
	hasTokens, hasReplication := w.Bool(len(b.Tokens) > 0), w.Bool(len(b.Destroys)+len(b.Batches) > 0)
	w.Uint(1, streams-2)
	if l.Minor >= 6 && w.Bool(b.StreamChange) {
		w.Uint(0b10, streams)
		w.Uint(3, 4)
	}
	if hasTokens {
		w.tokens(b.Tokens)
	}
	if hasReplication {
		w.debugFlags()
		w.Uint(uint64(len(b.Destroys)+len(b.Batches)), 16)
		w.Uint(uint64(len(b.Destroys)), 16)
		for _, id := range b.Destroys {
			w.destroy(id)
		}
		for _, batch := range b.Batches {
			w.batch(batch, 16)
		}
	}
	w.noise(b.OtherBits)
	return w.Writer
}

func (w writer) destroy(id uint64) {
	w.packed(id, 3)
	if w.Minor < 6 {
		w.handle(0)
	}
	if w.Minor < 8 {
		w.Bool(true)
	} else {
		w.Uint(1, 3)
	}
}

// Huge returns the parts of a huge object, numbered from first.
func (l Layout) Huge(first uint64, batches ...Batch) []Part {
	w := l.writer()
	w.Uint(uint64(len(batches)), 16)
	w.debugFlags()
	for _, batch := range batches {
		w.batch(batch, 32)
	}
	return w.split(first, KindHuge)
}

// LargeCall returns the parts of a call on an object, numbered from first.
func (l Layout) LargeCall(first uint64, c Call) []Part {
	w := l.writer()
	w.call(c, false)
	return w.split(first, KindRPC)
}

func (w writer) split(first, kind uint64) (parts []Part) {
	const partBits = 1024
	for at := 0; at < w.Len(); at += partBits {
		data := new(bitio.Writer)
		data.Copy(w.Padded(), at, min(partBits, w.Len()-at))
		parts = append(parts, Part{Sequence: first + uint64(len(parts)), Kind: kind, Data: data})
	}
	parts[0].Count = uint64(len(parts))
	return parts
}

func (w writer) noise(n int) {
	random := rand.New(rand.NewPCG(uint64(n), uint64(w.Len())))
	for range n {
		w.Uint(random.Uint64(), 1)
	}
}

func (w writer) packed(v uint64, countBits int) {
	bytes := (bits.Len64(v|1) + 7) / 8
	w.Uint(uint64(bytes-1), countBits)
	w.Uint(v, 8*bytes)
}

func (w writer) handle(id uint64) {
	if w.Bool(id != 0) {
		w.packed(id, 3)
	}
}

func (w writer) reference(id uint64) {
	w.Uint(0, 2)
	w.handle(id)
}

func (w writer) token(index uint64) {
	w.packed(index, 2)
	w.Bool(true)
}

func (w writer) text(s string) {
	data, width := []byte(s), 8
	isWide := w.Bool(len([]rune(s)) < len(s))
	if isWide {
		data = nil
		for _, unit := range utf16.Encode([]rune(s)) {
			for shift := (bits.Len16(unit) - 1) / 7 * 7; shift > 0; shift -= 7 {
				data = append(data, byte(unit>>shift)|0x80)
			}
			data = append(data, byte(unit)&0x7F)
		}
	}
	if w.Minor < 8 {
		w.Uint(uint64(len(data)), 16)
	} else {
		w.packed(uint64(len(data)), 1)
	}
	if w.Minor >= 8 && !isWide {
		width = 7
	}
	for _, b := range data {
		w.Uint(uint64(b), width)
	}
}

func (w writer) tokens(list []Token) {
	for _, t := range list {
		w.Bool(true)
		w.token(t.Index)
		w.Uint(t.Type, 3)
		w.text(t.Text)
	}
	w.Bool(false)
}

func (w writer) path(names []Name) {
	w.Bool(false)
	for _, n := range names {
		w.handle(n.ID)
		if !w.Bool(n.Token != 0) {
			return
		}
		w.Uint(0b10, 2)
		w.token(n.Token)
		if w.Bool(n.Text != "") {
			w.text(n.Text)
		}
	}
	w.handle(0)
}

func (w writer) debugFlags() {
	if w.Minor >= 6 {
		w.Bool(w.Sizes)
		w.Bool(w.Sentinels)
	}
}

func (w writer) sentinel() {
	if w.Sentinels {
		w.Uint(0xAD, 8)
	}
}

func (w writer) factory(n uint64) {
	switch {
	case w.FactoryBits > 0:
		w.Uint(n, w.FactoryBits)
	case w.Minor >= 7:
		w.Uint(n, 4)
	default:
		w.Uint(n, 3)
	}
}
