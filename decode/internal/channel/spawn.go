package channel

import (
	"strings"

	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// maxSpawnExtra bounds the search for the size of a class's own spawn data, in bits.
const maxSpawnExtra = 512

// spawn reads the header that opens a channel, with any class-specific data.
func (t *Table) spawn(index uint32, r *bitio.Reader) {
	s := &t.shared.spawn
	*s = t.readSpawn(r)
	if !r.OK() {
		t.OpenBlind(index)
		return
	}
	t.Spawns++
	actor := t.open(index, s)
	if wire.IsDynamic(s.Actor) {
		t.Packet.Spawns = append(t.Packet.Spawns, span.Spawned{Actor: actor, Location: s.Location})
	}
	t.mapped(s.Actor, actor.Class.Name)
	if r.Done() {
		return
	}
	extra := t.findSpawnExtra(actor.Class, *r)
	r.Skip(extra)
	known := actor.Class.Schema
	actor.Controller = known.Is("PlayerController") || known == nil && extra >= 8 && (isControllerSize(extra) || namedController(actor.Class))
	if actor.Controller && isControllerSize(extra) && extra != wire.ControllerBits(t.Dialect.NetVersion) {
		t.OddControllers++
	}
}

// readSpawn reads a rotation in the form that the last one had, unless only the other
// fits. Doubles come first, since few other bits read as three angles.
func (t *Table) readSpawn(r *bitio.Reader) (s wire.Spawn) {
	d, other := t.SpawnDialect, *r
	if t.Dialect.NetVersion < wire.VersionDoubleVector {
		s.Read(r, &d)
		return s
	}
	var otherwise wire.Spawn
	d.PlainSpawnRotation = !t.quantizedRotation
	s.Read(r, &d)
	d.PlainSpawnRotation = t.quantizedRotation
	otherwise.Read(&other, &d)
	if !other.OK() || r.OK() && (r.Pos() == other.Pos() || t.endsSpawn(*r) || !t.endsSpawn(other)) {
		return s
	}
	*r, t.quantizedRotation = other, !t.quantizedRotation
	return otherwise
}

// endsSpawn reports whether blocks follow, at once or after what a player controller adds.
func (t *Table) endsSpawn(r bitio.Reader) bool {
	return t.blocksFit(r, 0, false) || t.blocksFit(r, wire.ControllerBits(t.Dialect.NetVersion), false)
}

func isControllerSize(bits int) bool { return bits == 8 || bits == 40 || bits == 72 }

func namedController(class *span.Class) bool { return strings.Contains(class.Name, "Controller") }

// findSpawnExtra returns the size of the data that a class adds to its spawn.
// That has no length, so it is the first size after which the blocks end with the bunch.
func (t *Table) findSpawnExtra(class *span.Class, r bitio.Reader) int {
	controller := wire.ControllerBits(t.Dialect.NetVersion)
	likely, seen := t.spawnExtra[class]
	if !seen && (class.Schema.Is("PlayerController") || class.Schema == nil && namedController(class)) {
		likely = controller
	}
	// A capture that lacks exports can only be asked for the right lengths.
	for _, strict := range [...]bool{true, false} {
		for _, extra := range [...]int{likely, 0, controller, 8, 40, 72} {
			if t.blocksFit(r, extra, strict) {
				return t.rememberExtra(class, likely, extra)
			}
		}
	}
	for extra := range min(maxSpawnExtra, r.Left()) {
		if t.blocksFit(r, extra, true) {
			t.Faults++
			return t.rememberExtra(class, likely, extra)
		}
	}
	return 0
}

func (t *Table) rememberExtra(class *span.Class, likely, extra int) int {
	if extra != likely {
		if t.spawnExtra == nil {
			t.spawnExtra = map[*span.Class]int{}
		}
		t.spawnExtra[class] = extra
	}
	return extra
}

// blocksFit reports whether r holds whole blocks after skip bits. With strict,
// each must also be plausible.
func (t *Table) blocksFit(r bitio.Reader, skip int, strict bool) bool {
	h := &t.shared.header
	for r.Skip(skip); r.Left() > 0; {
		h.Read(&r, &t.Dialect, true)
		payload := r.Sub(h.Bits)
		if !r.OK() || !h.IsActor && h.Object == wire.NullGUID || strict && !t.classifier.Plausible(h, payload) {
			return false
		}
	}
	return r.Done()
}
