package infer

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"repprof/internal/bitio"
	"repprof/internal/codec"
	"repprof/replication/schema"
)

func newTestModel(t *testing.T, properties string) *Model {
	t.Helper()
	set, err := schema.Parse("test.yaml", []byte("classes: {C: {properties: ["+properties+"]}}"))
	if err != nil {
		t.Fatal(err)
	}
	in, err := set.Compile(0)
	if err != nil {
		t.Fatal(err)
	}
	return NewModel(NewClass(in, in.Class("C"), codec.Format{}, Types(in)))
}

// The last bits of a value at rest look like a handle that the class has, and never sends.
func TestAnEndingThatLooksLikeAHandleIsNotNamed(t *testing.T) {
	m := newTestModel(t, "{name: Move, type: opaque}, {name: Flags, type: bits(2), count: 100}")
	const lookalike = 60
	var s Solver
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 300 {
		var w bitio.Writer
		w.Packed(1)
		w.Uint(1<<48-1-random.Uint64N(1<<16), 48)
		if atRest := i%2 == 0; atRest {
			w.Uint(1<<45-1, 45)
			w.Packed(lookalike)
			w.Uint(3, 2)
		} else {
			w.Uint(1<<57-1, 57)
			w.Uint(1<<20-1, 20)
		}
		w.Packed(0)
		s.Add(m, nil, w.Padded(), w.Len())
		s.Learn(m)
	}
	for i, one := range m.samples {
		if len(one.pieces) == 0 || one.pieces[0].Handle != 1 && one.bits > 130 {
			t.Fatalf("sample %d, of %d bits, has %v", i, one.bits, one.pieces)
		}
		for _, p := range one.pieces {
			if p.Handle == lookalike {
				t.Fatalf("sample %d has %v", i, one.pieces)
			}
		}
	}
}

func TestTheWorkForABlockAndAClassIsBounded(t *testing.T) {
	var properties []string
	for i := range 120 {
		properties = append(properties, fmt.Sprintf("{name: P%d, type: opaque}", i))
	}
	m, random := newTestModel(t, strings.Join(properties, ", ")), rand.New(rand.NewPCG(2, 2))
	var s Solver
	for m.Wants(false) > 0 {
		var w bitio.Writer
		w.Packed(1)
		for w.Len() < MaxBits-64 {
			w.Uint(random.Uint64(), 32)
		}
		w.Packed(0)
		s.Add(m, nil, w.Padded(), w.Len())
		s.Learn(m)
		if pieces := s.Place(m, *bitio.NewReader(w.Padded(), w.Len())); len(pieces) > 0 || s.steps < -MaxBits {
			t.Fatalf("noise gives %v, with %d steps left", pieces, s.steps)
		}
	}
	if len(m.samples) > maxLearnSteps/maxSteps+1 || m.Bytes() > maxBytes {
		t.Errorf("%d samples take %d bytes", len(m.samples), m.Bytes())
	}
}
