package channel

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"repprof/decode/internal/catalog"
	"repprof/decode/internal/emit"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// A rig is a table whose objects are of the class that their exports name.
type rig struct {
	*Table
	shared Shared
}

func (r *rig) Actor(o *span.Object, s *wire.Spawn) {
	o.Class = r.shared.Catalog.Archetype(nil, "", r.GUIDs.Name(s.Archetype))
}

func (r *rig) SubObject(o *span.Object, h *wire.BlockHeader) {
	o.Name = r.GUIDs.Name(h.Object)
	o.Class = r.shared.Catalog.Instance(nil, o.Name, false)
}

func (*rig) Plausible(*wire.BlockHeader, bitio.Reader) bool { return true }

func newRig() *rig {
	r := &rig{shared: Shared{Catalog: new(catalog.Catalog)}}
	r.Table = r.shared.NewTable(wire.Latest(), new(catalog.GUIDs).View(0), r)
	r.Packet = new(span.Packet)
	return r
}

const index = 5

// arrive puts a bunch in a new packet.
func (r *rig) arrive(h wire.BunchHeader, payload *bitio.Writer) *Piece {
	emit.Reset(r.Packet)
	h.Channel, h.Name, h.Bits = index, wire.NameActor, int32(payload.Len())
	r.Arrive(&h, emit.Data(r.Packet, payload.Bytes()), 0)
	b := &Piece{BunchHeader: h}
	if h.HasExports {
		r.ReadExports(b)
	}
	return b
}

func (r *rig) writeBlock(w *bitio.Writer, h wire.BlockHeader) {
	h.Write(w, &r.Dialect, true)
	for range h.Bits {
		w.Bool(true)
	}
}

// open spawns a Chest with a Lid in two pieces, of which the first has the exports.
func (r *rig) open(t *testing.T) {
	var exports, spawn bitio.Writer
	game := &wire.Export{GUID: 3, HasPath: true, Name: "/Script/Game"}
	wire.WriteExports(&exports, []*wire.Export{
		{GUID: 5, HasPath: true, Outer: game, Name: "Default__Chest"},
		{GUID: 10, HasPath: true, Outer: &wire.Export{GUID: 8}, Name: "Lid"},
		game,
	})
	(&wire.Spawn{Actor: 8, Archetype: 5}).Write(&spawn, &r.Dialect)
	r.writeBlock(&spawn, wire.BlockHeader{Object: 10, Stable: true, Bits: 9})
	var g Group
	if !r.Join(&g, r.arrive(wire.BunchHeader{Open: true, Partial: true, Initial: true, HasExports: true}, &exports), true) || len(r.Packet.Exports) > 0 {
		t.Fatal("the first piece was refused, or its exports did not wait for their actor")
	}
	last := r.arrive(wire.BunchHeader{Partial: true, Final: true}, &spawn)
	if !r.Join(&g, last, true) || !r.Deliver(last) || r.shared.HeldBytes != 0 {
		t.Fatalf("the last piece was refused, or %d bytes are still held", r.shared.HeldBytes)
	}
}

func TestExportsGoToTheActorThatTheyLead(t *testing.T) {
	r := newRig()
	r.open(t)
	chest := r.State(index).Actor.Class
	// Each has 8 bits of GUID, 8 of flags, 32 of length and its text with a NUL, and 8 more if it has no outer.
	want := []span.ExportedName{
		{Path: "/Script/Game", GUID: 3, Bits: 56 + 8*13},
		{Path: "/Script/Game.Default__Chest", GUID: 5, Bits: 48 + 8*15},
		{Path: "Chest.Lid", GUID: 10, Bits: 48 + 8*4},
		{Path: "/Script/Game", GUID: 3, Bits: 56 + 8*13, Repeat: true},
	}
	for i := range want {
		want[i].Actor, want[i].Channel = chest, index
	}
	if !reflect.DeepEqual(r.Packet.Exports, want) || chest.Name != "Chest" {
		t.Errorf("got %+v, want %+v", r.Packet.Exports, want)
	}
}

func TestEveryObjectIsCreatedAndDestroyedAsOften(t *testing.T) {
	r := newRig()
	alive := map[*span.Object]int{}
	count := func() (total int) {
		for _, o := range r.Packet.Created {
			alive[o]++
		}
		for _, o := range r.Packet.Destroyed {
			alive[o]--
		}
		for _, n := range alive {
			total += n * n
		}
		return total
	}
	r.open(t)
	opened := count()
	r.open(t) // the close is missing
	reopened := count()
	r.Deliver(r.arrive(wire.BunchHeader{Close: true}, new(bitio.Writer)))
	closed := count()
	var late bitio.Writer
	r.writeBlock(&late, wire.BlockHeader{Object: 10, Stable: true, Bits: 9})
	b := r.arrive(wire.BunchHeader{}, &late)
	b.Stale = true
	r.Deliver(b)
	if got := [...]int{opened, reopened, closed, count(), len(r.Packet.Created)}; got != [...]int{2, 2, 0, 0, 2} {
		t.Errorf("alive after an open, another, a close and a late bunch, and created by that: %v", got)
	}
}

func TestCustomExportsAreNoPartOfThePayload(t *testing.T) {
	r := newRig()
	r.open(t)
	var custom, block bitio.Writer
	custom.Uint(0xffff, 24)
	r.writeBlock(&block, wire.BlockHeader{IsActor: true, Bits: 9})
	var g Group
	r.Join(&g, r.arrive(wire.BunchHeader{Partial: true, Initial: true, CustomDone: true}, &custom), true)
	exported := r.Packet.Overhead[span.Export]
	last := r.arrive(wire.BunchHeader{Partial: true, Final: true}, &block)
	r.Join(&g, last, true)
	r.Deliver(last)
	if exported != 24 || len(r.Packet.Blocks) != 1 || r.Faults != 0 {
		t.Errorf("%d bits of exports, %d blocks and %d faults", exported, len(r.Packet.Blocks), r.Faults)
	}
}

func TestTheFastPathAgreesWithTheGeneralOne(t *testing.T) {
	r, random, taken := newRig(), rand.New(rand.NewPCG(1, 2)), 0
	r.open(t)
	for range 5000 {
		var w bitio.Writer
		for range 1 + random.IntN(5)/4 {
			r.writeBlock(&w, wire.BlockHeader{IsActor: random.IntN(8) > 0, Object: 10, Stable: true, HasProperties: random.IntN(2) == 0, Bits: random.IntN(400)})
		}
		w.Truncate(w.Len() - random.IntN(8)/7)
		var h wire.BunchHeader
		b := r.arrive(h, &w)
		// The fast path must leave nothing of what was in its room.
		r.Packet.Bunches = []span.Bunch{filled[span.Bunch]()}[:0]
		r.Packet.Blocks = []span.Block{filled[span.Block]()}[:0]
		if r.Updates(bitio.NewReader(r.Packet.Data, w.Len()).View(), []Extent{{b.Channel, b.Start, 0, b.Bits}}) == 0 {
			continue
		}
		taken++
		fast := emit.Clone(r.Packet)
		r.Deliver(r.arrive(h, &w))
		if general := emit.Clone(r.Packet); !reflect.DeepEqual(fast, general) {
			t.Fatalf("the fast path gives %+v, and the general one %+v", fast, general)
		}
	}
	if taken < 1000 {
		t.Errorf("only %d bunches took the fast path", taken)
	}
}

// filled returns a struct in which no flag or number is zero.
func filled[T any]() (value T) {
	v := reflect.ValueOf(&value).Elem()
	for i := range v.NumField() {
		switch f := v.Field(i); {
		case f.CanInt():
			f.SetInt(7)
		case f.CanUint():
			f.SetUint(7)
		case f.Kind() == reflect.Bool:
			f.SetBool(true)
		}
	}
	return value
}
