package content

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"repprof/internal/bitio"
	"repprof/internal/codec"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// A drawnGame is a random schema, and a second one in which some of its members are opaque.
type drawnGame struct {
	random      *rand.Rand
	full, blind string
	// rates has how often each handle changes, and states its last number.
	rates  map[*schema.Member]float64
	states map[*schema.Type]float64
}

var drawnTypes = strings.Fields(`bool bool uint8 uint8 int32 int32 float float double bits(3) object object string name
	Vector Vector_NetQuantize Vector_NetQuantize100 Rotator RepMovement`)

// drawGame makes each member opaque with that probability.
func drawGame(seed uint64, classes int, opaque float64) *drawnGame {
	g := &drawnGame{random: rand.New(rand.NewPCG(seed, 16)), rates: map[*schema.Member]float64{}, states: map[*schema.Type]float64{}}
	both := func(format string, args ...any) {
		text := fmt.Sprintf(format, args...)
		g.full, g.blind = g.full+text, g.blind+text
	}
	member := func(name, typ string, mayHide bool) {
		g.full += fmt.Sprintf("      - {name: %s, type: %q}\n", name, typ)
		if mayHide && g.random.Float64() < opaque {
			typ = "opaque"
		}
		g.blind += fmt.Sprintf("      - {name: %s, type: %q}\n", name, typ)
	}
	leaf := func() string { return drawnTypes[g.random.IntN(len(drawnTypes))] }
	both("engine: '5.7'\nstructs:\n")
	const structs = 6
	for i := range structs {
		both("  S%d:\n    net_serialize: %t\n    members:\n", i, i%2 == 0)
		for m := range 1 + g.random.IntN(4) {
			member(fmt.Sprint("M", m), leaf(), true)
		}
	}
	both("classes:\n")
	for i := range classes {
		both("  C%d:\n    parent: Actor\n    rpcs: [{name: Call, to: client, params: [{name: A, type: %q}]}]\n    properties:\n", i, leaf())
		for p := range 2 + g.random.IntN(4<<g.random.IntN(5)) {
			switch name, s := fmt.Sprintf("C%dP%d", i, p), g.random.IntN(structs); g.random.IntN(8) {
			case 0:
				member(name, fmt.Sprint("S", s), s%2 == 0) // only a struct that is sent whole has one handle
			case 1:
				member(name, fmt.Sprintf("array<S%d>", s), true)
			default:
				member(name, leaf(), true)
			}
		}
	}
	return g
}

// block writes an update of a class. A first one has most of its properties.
func (g *drawnGame) block(in *schema.Schema, class *schema.Class, first bool) *bitio.Writer {
	var w bitio.Writer
	format := &newLayout(in, class, nil, nil).format
	w.Bool(false)
	for w.Len() == 1 {
		for i := len(class.Parent.Handles); i < len(class.Handles); i++ {
			property := class.Handles[i].Path[0].Member
			if _, drawn := g.rates[property]; !drawn {
				g.rates[property] = math.Pow(g.random.Float64(), 4)
			}
			if p := g.random.Float64(); p < g.rates[property] || first && p < 0.7 {
				w.Packed(uint64(i + 1))
				g.value(&w, class.Handles[i].Type, format)
			}
		}
	}
	w.Packed(0)
	if g.random.IntN(10) == 0 {
		var call bitio.Writer
		call.Bool(true)
		if typ := class.RPCs[0].Params[0].Type; typ.Kind != schema.Bool {
			g.value(&call, typ, format)
		}
		wire.WriteField(&w, len(class.Fields)-1, len(class.Fields), call.Len())
		w.Append(&call)
	}
	return &w
}

// value writes what games do: small integers, numbers that drift, and many zeros.
func (g *drawnGame) value(w *bitio.Writer, t *schema.Type, f *codec.Format) {
	random := g.random
	g.states[t] += 20 * random.NormFloat64()
	x := g.states[t]
	vector := wire.Vector{x, 300 - x, float64(90 * random.IntN(2))}
	var v codec.Value
	switch t.Kind {
	case schema.Composite:
		for _, m := range t.Struct.Members {
			g.value(w, m.Type, f)
		}
		return
	case schema.Array:
		count := random.IntN(6)
		w.Uint(uint64(count), wire.ArrayCountBits)
		for i := range count * len(t.Handles) {
			if random.IntN(2) == 0 {
				w.Packed(uint64(i + 1))
				g.value(w, t.Handles[i%len(t.Handles)].Type, f)
			}
		}
		w.Packed(0)
		return
	case schema.Float:
		v.N = math.Float64bits(x)
	case schema.Object:
		v.N = uint64(2 + 2*random.IntN(200))
	case schema.String, schema.Name:
		v.X = fmt.Sprint("Item_", random.IntN(1<<random.IntN(12)))
	case schema.Vector, schema.Quantized:
		v.X = vector
	case schema.Rotator:
		v.X = wire.Rotator{0, math.Abs(x), 0}
	case schema.RepMovement:
		v.X = wire.RepMovement{Location: vector, Velocity: wire.Vector{float64(random.IntN(2) * random.IntN(600))}}
	default:
		v.N = random.Uint64N(1 << random.IntN(min(t.Bits, 10)+1))
	}
	codec.Of(t).Write(w, f, v)
}
