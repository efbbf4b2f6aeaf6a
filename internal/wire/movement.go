package wire

import "repprof/internal/bitio"

// MovementFormat is a class's settings for RepMovement, which are never sent.
type MovementFormat struct {
	LocationScale, VelocityScale int
	ShortRotation                bool
}

func (f *MovementFormat) rotation() int {
	if f.ShortRotation {
		return ShortRotation
	}
	return ByteRotation
}

// A RepMovement is an actor's replicated movement.
//
//	asleep, physics           1, 1
//	has frame, has handle     1, 1       from net version 25
//	location                  quantized
//	rotation                  rotator
//	velocity                  quantized
//	angular velocity          quantized  with physics
//	server frame, handle      packed     each if flagged
//	has acceleration          1          from net version 35
//	acceleration              quantized  if flagged
type RepMovement struct {
	Location, Velocity, AngularVelocity, Acceleration Vector
	Rotation                                          Rotator
	ServerFrame, PhysicsHandle                        uint64

	Asleep, Physics, HasServerFrame, HasPhysicsHandle, HasAcceleration bool
}

// Read overwrites m.
func (m *RepMovement) Read(r *bitio.Reader, d *Dialect, f *MovementFormat) {
	velocity := movementQuantize(f.VelocityScale)
	*m = RepMovement{Asleep: r.Bool(), Physics: r.Bool()}
	if d.hasMath(VersionServerFrame) {
		m.HasServerFrame, m.HasPhysicsHandle = r.Bool(), r.Bool()
	}
	m.Location = movementQuantize(f.LocationScale).read(r, d)
	m.Rotation = ReadRotator(r, f.rotation())
	m.Velocity = velocity.read(r, d)
	if m.Physics {
		m.AngularVelocity = velocity.read(r, d)
	}
	if m.HasServerFrame {
		m.ServerFrame = r.Packed()
	}
	if m.HasPhysicsHandle {
		m.PhysicsHandle = r.Packed()
	}
	if m.HasAcceleration = d.NetVersion >= VersionAcceleration && r.Bool(); m.HasAcceleration {
		m.Acceleration = velocity.read(r, d)
	}
}

// SkipMovement moves past a RepMovement.
func SkipMovement(r *bitio.Reader, d *Dialect, f *MovementFormat) {
	if end := f.Ruler(d).End(r.View(), r.Pos(), r.Peek()); end >= 0 {
		r.Seek(end, r.End())
	} else {
		new(RepMovement).Read(r, d, f)
	}
}

// A MovementRuler is the fast path for measuring a RepMovement.
type MovementRuler struct {
	rotation     uint8 // the width of a component; 0 in a dialect that has no fast path
	acceleration bool
}

// Ruler returns the one for this format in that dialect.
func (f *MovementFormat) Ruler(d *Dialect) MovementRuler {
	if !d.hasMath(VersionServerFrame) {
		return MovementRuler{}
	}
	return MovementRuler{uint8(f.rotation()), d.NetVersion >= VersionAcceleration}
}

// End returns where the RepMovement at pos ends, whose first bits are head. That may be past
// the end of its block. It returns -1 for one that has physics or a server frame.
func (m MovementRuler) End(v bitio.View, pos int, head uint64) int {
	const optionalParts = 0b1110
	if m.rotation == 0 || head&optionalParts != 0 {
		return -1
	}
	pos += 4 + quantizedBits(head>>4)
	pos += rotatorBits(v.At(pos), int(m.rotation))
	pos += quantizedBits(v.At(pos))
	if m.acceleration {
		head = v.At(pos)
		if pos++; head&1 != 0 {
			pos += quantizedBits(head >> 1)
		}
	}
	return pos
}

// Write writes m.
func (m *RepMovement) Write(w *bitio.Writer, d *Dialect, f *MovementFormat) {
	velocity := movementQuantize(f.VelocityScale)
	w.Bool(m.Asleep)
	w.Bool(m.Physics)
	hasFrame := d.hasMath(VersionServerFrame) && w.Bool(m.HasServerFrame)
	hasHandle := d.hasMath(VersionServerFrame) && w.Bool(m.HasPhysicsHandle)
	movementQuantize(f.LocationScale).write(w, d, m.Location)
	WriteRotator(w, m.Rotation, f.rotation())
	velocity.write(w, d, m.Velocity)
	if m.Physics {
		velocity.write(w, d, m.AngularVelocity)
	}
	if hasFrame {
		w.Packed(m.ServerFrame)
	}
	if hasHandle {
		w.Packed(m.PhysicsHandle)
	}
	if d.NetVersion >= VersionAcceleration && w.Bool(m.HasAcceleration) {
		velocity.write(w, d, m.Acceleration)
	}
}
