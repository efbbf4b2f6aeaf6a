package content

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"repprof/decode/internal/catalog"
	"repprof/decode/internal/emit"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// Chest has handles 16 to 20.
func chestSchema(t *testing.T) *schema.Schema {
	t.Helper()
	set, err := schema.Parse("chest.yaml", []byte(`version: 1
engine: "5.7"
classes:
  Chest:
    parent: Actor
    properties:
      - {name: Gold, type: int32}
      - {name: Open, type: bool}
      - {name: Label, type: string}
      - {name: Weight, type: uint16}
      - {name: Key, type: uint64}
`))
	if err != nil {
		t.Fatal(err)
	}
	compiled, err := set.Compile(0)
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

// chestUpdate is a block's payload with some of a Chest's properties.
func chestUpdate(random *rand.Rand, in *schema.Schema) *bitio.Writer {
	w := new(bitio.Writer)
	w.Bool(false)
	for _, handle := range []uint64{2, 12, 16, 17, 18, 19, 20} {
		if random.IntN(2) == 0 {
			continue
		}
		w.Packed(handle)
		switch class := in.Class("Chest"); handle {
		case 12:
			d, format := wire.Stock(in.NetVersion), wire.MovementFormat(class.Movement)
			(&wire.RepMovement{Location: wire.Vector{random.Float64() * 1e4, 3, 4}}).Write(w, &d, &format)
		case 18:
			wire.WriteString(w, "loot")
		default:
			for range class.Handles[handle-1].Type.Bits {
				w.Bool(random.IntN(2) == 0)
			}
		}
	}
	w.Packed(0)
	return w
}

func packetOf(class *span.Class, payload *bitio.Writer) *span.Packet {
	block := span.Block{Object: &span.Object{Class: class}, Class: class, Bits: int32(payload.Len()), HasProperties: true}
	return &span.Packet{Conn: &span.Conn{Server: new(span.Server)}, Data: payload.Padded(), Blocks: []span.Block{block}}
}

func TestTheFastPathAgreesWithTheGeneralOne(t *testing.T) {
	in, names, random := chestSchema(t), new(catalog.Catalog), rand.New(rand.NewPCG(1, 2))
	d, class := New(names, new(Learner)), names.Class(in, "Chest", true)
	l, taken := d.class(class).layout, 0
	for range 20000 {
		p := packetOf(class, chestUpdate(random, in))
		b := &p.Blocks[0]
		if bit := random.IntN(2 * int(b.Bits)); bit < int(b.Bits) {
			p.Data[bit/8] ^= 1 << (bit % 8)
		}
		var fast []span.Span
		if !l.plain.block(bitio.NewReader(p.Data, int(b.Bits)).View(), b, &fast) {
			d.Read(new(Conn), p) // which is how the fast path learns of a handle
			continue
		}
		taken++
		d.read.spans = nil
		if o := d.read.block(l, p.Data, b); o != complete || d.read.overhead != streamOverhead || !slices.Equal(fast, d.read.spans) {
			t.Fatalf("% x: the fast path gives %v, and the general one %v with outcome %d", p.Data, fast, d.read.spans, o)
		}
	}
	if taken < 5000 {
		t.Errorf("only %d blocks took the fast path", taken)
	}
}

func TestAnUnknownClassWaitsUntilItHasBeenWeighed(t *testing.T) {
	in, learner, random := chestSchema(t), new(Learner), rand.New(rand.NewPCG(1, 2))
	// One shard sees the evidence, and another must learn from it.
	names, otherNames := new(catalog.Catalog), new(catalog.Catalog)
	d, other := New(names, learner), New(otherNames, learner)
	otherClass := otherNames.Class(in, "BP_Loot_C", true)
	other.class(otherClass)
	var c Conn
	var held *span.Packet
	for range 20 {
		p := packetOf(names.Class(in, "BP_Loot_C", true), chestUpdate(random, in))
		held = emit.Clone(p)
		if d.Read(&c, p) {
			t.Fatal("a packet is final before any was weighed")
		}
	}
	for _, now := range []time.Duration{time.Second, maxWait} {
		learner.Collect(&c)
		learner.Learn(now, 0, false)
		d.Refresh()
		other.Refresh()
		if final := d.Reread(&c, emit.Clone(held)); final != (now == maxWait) || otherClass.Parent != "Chest" {
			t.Errorf("after %v: final is %v, and the parent %q", now, final, otherClass.Parent)
		}
	}
}
