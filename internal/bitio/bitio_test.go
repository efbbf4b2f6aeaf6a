package bitio

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestBytesWorkedByHand(t *testing.T) {
	for name, test := range map[string]struct {
		write func(*Writer)
		bits  int
		want  []byte
	}{
		"low bit first":          {func(w *Writer) { w.Bool(true); w.Uint(0b10, 2); w.Uint(0xff, 8) }, 11, []byte{0xfd, 0x07}},
		"negative int32":         {func(w *Writer) { w.Int32(-2) }, 32, []byte{0xfe, 0xff, 0xff, 0xff}},
		"packed 127":             {func(w *Writer) { w.Packed(127) }, 8, []byte{0xfe}},
		"packed 128":             {func(w *Writer) { w.Packed(128) }, 16, []byte{0x01, 0x02}},
		"packed 16384":           {func(w *Writer) { w.Packed(16384) }, 24, []byte{0x01, 0x01, 0x02}},
		"3 below 5 takes 2 bits": {func(w *Writer) { w.Ranged(3, 5) }, 2, []byte{0x03}},
		"4 below 5 takes 3 bits": {func(w *Writer) { w.Ranged(4, 5) }, 3, []byte{0x04}},
		"0 below 5 takes 3 bits": {func(w *Writer) { w.Ranged(0, 5) }, 3, []byte{0x00}},
		"power of two":           {func(w *Writer) { w.Ranged(1, 8192) }, 13, []byte{0x01, 0x00}},
	} {
		var w Writer
		if test.write(&w); w.Len() != test.bits || !bytes.Equal(w.Bytes(), test.want) {
			t.Errorf("%s: got %d bits %x, want %d bits %x", name, w.Len(), w.Bytes(), test.bits, test.want)
		}
	}
}

// rangedByTheBook is SerializeInt as it is defined, a bit at a time.
func rangedByTheBook(w *Writer, v, bound uint64) {
	for sum, weight := uint64(0), uint64(1); sum+weight < bound; weight *= 2 {
		if w.Bool(v&weight != 0) {
			sum += weight
		}
	}
}

func TestRangedFollowsItsDefinition(t *testing.T) {
	for bound := range uint64(130) {
		for v := range bound {
			var got, want Writer
			got.Ranged(v, bound)
			rangedByTheBook(&want, v, bound)
			r := NewReader(want.Bytes(), want.Len())
			if got.Len() != want.Len() || !bytes.Equal(got.Bytes(), want.Bytes()) || r.Ranged(bound) != v || !r.Done() {
				t.Fatalf("%d below %d: got %d bits, want %d", v, bound, got.Len(), want.Len())
			}
		}
	}
}

func TestRoundTripAtEveryOffset(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		lead, width := random.IntN(20), 1+random.IntN(64)
		v, packed := random.Uint64()>>(64-width), random.Uint64()>>random.IntN(64)
		var part, w Writer
		part.Uint(v, width)
		part.Packed(packed)
		w.Uint(1<<20-1, 20)
		w.Truncate(lead)
		w.Append(&part)
		r := NewReader(w.Bytes(), w.Len())
		r.Skip(lead)
		if r.Wide(width) != v || r.Packed() != packed || !r.Done() || w.Len() != lead+width+PackedLen(packed) {
			t.Fatalf("%d of %d bits and packed %d, after %d bits", v, width, packed, lead)
		}
	}
}

func TestFailureIsForGood(t *testing.T) {
	for name, read := range map[string]func(*Reader){
		"past the end":     func(r *Reader) { r.Uint(57); r.Uint(57) },
		"endless packed":   func(r *Reader) { r.Packed() },
		"negative skip":    func(r *Reader) { r.Skip(-1) },
		"huge skip":        func(r *Reader) { r.Skip(1 << 30) },
		"length past end":  func(r *Reader) { r.Skip(72); r.Length() },
		"sub past the end": func(r *Reader) { r.Sub(97) },
	} {
		r := NewReader(append(bytes.Repeat([]byte{0xff}, 11), 0xfe), 96)
		read(r)
		if r.Skip(0); r.OK() || r.Done() || r.Left() >= 0 {
			t.Errorf("%s did not fail", name)
		}
	}
}

func TestTerminated(t *testing.T) {
	for want, data := range map[int][]byte{-1: {0xff, 0}, 0: {1}, 10: {0, 0b111}, 15: {0, 0x80}} {
		if got := Terminated(data); got != want {
			t.Errorf("%x: got %d, want %d", data, got, want)
		}
	}
}
