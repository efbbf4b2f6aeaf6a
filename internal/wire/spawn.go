package wire

import (
	"math"

	"repprof/internal/bitio"
)

// A Spawn leads the bunch that opens an actor channel. A static actor has only
// its reference.
//
//	actor            reference
//	archetype, level references
//	location         optional vector
//	rotation         1, then a rotator; or with PlainSpawnRotation three doubles
//	scale, velocity  optional vectors
type Spawn struct {
	Actor, Archetype, Level uint64
	Location, Velocity      Vector
	Rotation                Rotator
	Scale                   Vector // zero stands for the default of 1, 1, 1
}

const spawnScale = 10

// ControllerBits is the size of what a player controller adds after its Spawn:
// the local player index, and in later versions a handshake and a connection id.
func ControllerBits(netVersion int) int {
	switch {
	case netVersion >= VersionConnectionID:
		return 8 + 32 + 32
	case netVersion >= VersionHandshakeID:
		return 8 + 32
	}
	return 8
}

// Read overwrites s. A bunch that ends after the actor only says that it is gone.
func (s *Spawn) Read(r *bitio.Reader, d *Dialect) {
	*s = Spawn{Actor: ReadObject(r)}
	if !IsDynamic(s.Actor) || r.Done() {
		return
	}
	if s.Archetype = ReadObject(r); !d.replayBefore(VersionSpawnLevel) {
		s.Level = ReadObject(r)
	}
	s.Location = readOptionalVector(r, d)
	if r.Bool() {
		s.Rotation = readSpawnRotation(r, d)
	}
	s.Scale = readOptionalVector(r, d)
	s.Velocity = readOptionalVector(r, d)
}

// Write writes s, with its vectors quantized.
func (s *Spawn) Write(w *bitio.Writer, d *Dialect) {
	w.Packed(s.Actor)
	if !IsDynamic(s.Actor) {
		return
	}
	w.Packed(s.Archetype)
	if !d.replayBefore(VersionSpawnLevel) {
		w.Packed(s.Level)
	}
	writeOptionalVector(w, d, s.Location)
	if w.Bool(s.Rotation != Rotator{}) {
		writeSpawnRotation(w, d, s.Rotation)
	}
	writeOptionalVector(w, d, s.Scale)
	writeOptionalVector(w, d, s.Velocity)
}

// readSpawnRotation fails on doubles that are no angles. No bit says which form a
// game uses, so that is how the other form is told from this one.
func readSpawnRotation(r *bitio.Reader, d *Dialect) Rotator {
	const leastAngle = 1e-40 // far below any rounding error; most other bits read as less, or as more than a turn
	if !d.PlainSpawnRotation {
		return ReadRotator(r, ShortRotation)
	}
	angles := readFloats(r, true)
	for _, angle := range angles {
		size := math.Abs(angle)
		if size != 0 && !(size >= leastAngle && size <= 360) {
			r.Fail()
		}
	}
	return Rotator(angles)
}

func writeSpawnRotation(w *bitio.Writer, d *Dialect, rot Rotator) {
	if d.PlainSpawnRotation {
		writeFloats(w, Vector(rot), true)
	} else {
		WriteRotator(w, rot, ShortRotation)
	}
}

func readOptionalVector(r *bitio.Reader, d *Dialect) Vector {
	switch {
	case !r.Bool():
		return Vector{}
	case d.replayBefore(VersionSpawnQuantize) || r.Bool():
		return ReadQuantized(r, d, spawnScale)
	}
	return ReadVector(r, d)
}

func writeOptionalVector(w *bitio.Writer, d *Dialect, v Vector) {
	if w.Bool(v != Vector{}) {
		if !d.replayBefore(VersionSpawnQuantize) {
			w.Bool(true)
		}
		WriteQuantized(w, d, v, spawnScale)
	}
}
