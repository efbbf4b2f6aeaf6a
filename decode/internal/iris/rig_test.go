package iris

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"repprof/decode/internal/catalog"
	"repprof/decode/internal/emit"
	"repprof/decode/internal/iris/iristest"
	"repprof/decode/span"
	"repprof/internal/bitio"
)

type (
	bunch     = iristest.Bunch
	batchOf   = iristest.Batch
	objects   = []iristest.Object
	calls     = []iristest.Call
	paths     = [][]iristest.Name
	creations = iristest.Creation
)

var v56 = iristest.Layout{Minor: 6}

// A rig feeds one connection, and sums what it reports by name.
type rig struct {
	t    testing.TB
	conn *Conn
	dir  span.Direction
	now  time.Duration
	// bits has categories, "Class.Row", "actor Class" and "export Path".
	bits        map[string]int
	iris        span.IrisBits
	sent, total int
	alive       map[*span.Object]int
}

func newRig(t testing.TB) *rig { return newRigOn(t, new(catalog.GUIDs)) }

func newRigOn(t testing.TB, guids *catalog.GUIDs) *rig {
	shared := &Shared{Catalog: new(catalog.Catalog), MaxHeldBytes: 1 << 20}
	return &rig{t: t, conn: shared.NewConn(new(span.Conn), guids.View(0)), bits: map[string]int{}, alive: map[*span.Object]int{}}
}

func (r *rig) send(payloads ...*bitio.Writer) *rig {
	for _, w := range payloads {
		p := &span.Packet{Dir: r.dir, Time: r.now}
		emit.Data(p, w.Bytes())
		r.conn.Bunch(p, 0, int32(w.Len()))
		r.sent += w.Len()
		r.sum(p)
	}
	return r
}

func (r *rig) batches(l iristest.Layout, list ...batchOf) *rig {
	return r.send(l.Bunch(bunch{Batches: list}))
}

// sum also checks all that sinks take for granted.
func (r *rig) sum(p *span.Packet) {
	add := func(name string, bits int32) { r.bits[name] += int(bits) }
	for category, bits := range p.Overhead {
		add(span.Category(category).String(), bits)
		r.total += int(bits)
	}
	for _, s := range p.Spans {
		add(s.Row.Kind.String(), s.Bits)
		add(s.Row.Class.Name+"."+s.Row.Name, s.Bits)
		r.total += int(s.Bits)
		if s.Start < 0 || s.Bits < int32(s.Head) || int(s.Start+s.Bits) > 8*(len(p.Data)-bitio.Slack) {
			r.t.Fatalf("a span lies outside its packet: %+v", s)
		}
	}
	for _, o := range p.Created {
		r.alive[o]++
	}
	next := p.Loose.To
	for _, u := range p.Bunches {
		add("actor "+u.Class.Name, u.ExportBits+u.SpawnBits)
		for _, k := range p.Blocks[u.Blocks.From:u.Blocks.To] {
			add("actor "+u.Class.Name, k.HeaderBits+k.Bits)
			if r.alive[k.Object] == 0 || k.Spans.From != next {
				r.t.Fatalf("block %+v has no living object, or its spans do not start at %d", k, next)
			}
			next = k.Spans.To
		}
	}
	for _, o := range p.Destroyed {
		r.alive[o]--
		if r.alive[o] < 0 {
			r.t.Fatalf("object %d was destroyed twice", o.GUID)
		}
	}
	for _, e := range p.Exports {
		add("export "+e.Path, e.Bits)
		if e.Repeat {
			add("repeat "+e.Path, e.Bits)
		}
	}
	r.iris.CombinedBits += p.Iris.CombinedBits
	r.iris.UnknownClassBits += p.Iris.UnknownClassBits
	r.iris.DebugBits += p.Iris.DebugBits
}

// end flushes the connection, and checks that each bit was counted once.
func (r *rig) end() *rig {
	r.t.Helper()
	for _, dir := range []span.Direction{span.Down, span.Up} {
		p := &span.Packet{Dir: dir}
		emit.Data(p, nil)
		r.conn.Flush(p)
		r.sum(p)
	}
	r.conn.Release()
	if s := r.conn.shared; r.total != r.sent || s.Objects != 0 || s.TokenBytes != 0 || s.heldBytes != 0 {
		r.t.Fatalf("%d bits of %d were counted; still held: %d objects, %d and %d bytes", r.total, r.sent, s.Objects, s.TokenBytes, s.heldBytes)
	}
	maps.DeleteFunc(r.bits, func(_ string, bits int) bool { return bits == 0 })
	return r
}

// expect checks some of the sums. A want of -1 stands for any but 0.
func (r *rig) expect(want map[string]int) {
	r.t.Helper()
	for name, bits := range want {
		if got := r.bits[name]; got != bits && (bits >= 0 || got == 0) {
			r.t.Errorf("%s: got %d bits, want %d, in\n%v", name, got, bits, r)
		}
	}
}

func (r *rig) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(r.bits)) {
		fmt.Fprintf(&text, "%8d %s\n", r.bits[name], name)
	}
	return text.String()
}

// spawn is the creation of an actor, with the export of its archetype unless class is empty.
func spawn(id, archetype, protocol uint64, class string, state int) batchOf {
	b := batchOf{Root: id, Objects: objects{{ID: id, State: state, Creation: &creations{Protocol: protocol, Source: archetype, Spawned: true}}}}
	if class != "" {
		b.Exports = paths{{{ID: archetype, Token: archetype, Text: "Default__" + class}, {ID: archetype + 2, Token: archetype + 2, Text: "/Game/" + class}}}
	}
	return b
}

func update(id uint64, state int) batchOf {
	return batchOf{Root: id, Objects: objects{{ID: id, State: state}}}
}

func parts(id uint64, list ...iristest.Part) batchOf {
	return batchOf{Root: id, Objects: objects{{ID: id, Parts: list}}}
}
