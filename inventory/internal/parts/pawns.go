package parts

import (
	"math"
	"slices"
	"time"

	"repprof/internal/engine"
	"repprof/inventory/internal/game"
	"repprof/replication"
)

// Each player has a character that walks about. Clients send
// their input, and the server moves the pawns.

// PawnClass is the class of a player's pawn.
const PawnClass = "InventoryCharacter"

// Lengths are in the engine's centimetres.
const (
	speed        = 600  // a second
	acceleration = 2048 // a second, each second
	// roam is how far from home a bot goes, and leash how far the server lets anyone.
	roam, leash = 4000, 6000
	standing    = 90 // the height of a pawn's centre
	// inputTimeout is how long a pawn keeps running with no word from its player.
	inputTimeout = 500 * time.Millisecond
)

// A Pawns says how closely the players live. It grows with their number, so that
// each has about as many in sight in a game of 20 as in one of 1,000.
type Pawns struct {
	// InSight is the number of pawns within the cull distance, away from the edge.
	InSight float64
}

var (
	// Crowd is a busy game, in which movement is most of the traffic.
	Crowd = Pawns{InSight: 13}
	// Sparse keeps movement small, so that one mistake stands out.
	Sparse = Pawns{InSight: 3}
)

// cullDistance is the engine's default.
const cullDistance = 15000

// home places the seats like the seeds of a sunflower, which cover a disc evenly.
func (w Pawns) home(seat int) replication.Vector {
	const goldenAngle = 2.399963229728653
	radius := cullDistance * math.Sqrt(float64(seat)/w.InSight)
	sin, cos := math.Sincos(goldenAngle * float64(seat))
	return replication.Vector{X: math.Round(radius * cos), Y: math.Round(radius * sin), Z: standing}
}

// Part returns the pawns as a part of the game.
func (w Pawns) Part() game.Part { return game.Part{Serve: w.serve, Play: walk} }

// A body is the server's state of one pawn.
type body struct {
	pawn    *replication.Object
	home    replication.Vector
	state   replication.Movement
	input   input
	inputAt time.Duration
}

func (w Pawns) serve(s *game.Server) {
	var seats []*body // nil where a player has left
	s.OnJoin(func(c *replication.Conn) {
		seat := slices.Index(seats, nil)
		if seat < 0 {
			seat, seats = len(seats), append(seats, nil)
		}
		b := &body{pawn: s.Spawn(PawnClass), home: w.home(seat)}
		b.state.Location = b.home
		b.pawn.Data, seats[seat] = b, b
		b.pawn.SetMovement(b.state)
		c.Possess(b.pawn)
	})
	s.Validate(PawnClass+".ServerMovePacked", func(c *replication.Call) bool { return len(c.Bytes()) == inputBytes })
	s.Handle(PawnClass+".ServerMovePacked", func(c *replication.Call) {
		b := c.Object.Data.(*body)
		b.input, b.inputAt = readInput(c.Bytes()), s.Now()
	})
	s.OnTick(func(now time.Duration) {
		for seat, b := range seats {
			if b != nil && b.pawn.Destroyed() {
				seats[seat] = nil
			} else if b != nil {
				b.look(s.Engine)
				b.move(now, s.Interval().Seconds())
			}
		}
	})
}

func (b *body) look(v engine.Version) {
	if v.AtLeast(engine.UE5_6) {
		b.pawn.Set("RemoteViewPitch16", uint16(b.input.pitch))
	} else {
		b.pawn.Set("RemoteViewPitch", uint8(b.input.pitch>>8))
	}
}

// move advances the pawn by one frame.
func (b *body) move(now time.Duration, seconds float64) {
	var wantX, wantY float64
	if b.input.running && now-b.inputAt < inputTimeout {
		sin, cos := math.Sincos(b.input.heading.radians())
		wantX, wantY = speed*cos, speed*sin
	}
	before, v, at := b.state, &b.state.Velocity, &b.state.Location
	dx, dy := within(wantX-v.X, wantY-v.Y, acceleration*seconds)
	v.X, v.Y = math.Round(v.X+dx), math.Round(v.Y+dy)
	dx, dy = within(at.X+v.X*seconds-b.home.X, at.Y+v.Y*seconds-b.home.Y, leash)
	at.X, at.Y = b.home.X+dx, b.home.Y+dy
	b.state.Rotation.Yaw = b.input.heading.degrees()

	if b.state != before {
		b.pawn.SetMovement(b.state)
		b.pawn.Set("ReplicatedServerLastTransformUpdateTimeStamp", now.Seconds())
	}
}

// within shortens a vector that is longer than limit.
func within(x, y, limit float64) (float64, float64) {
	if length := math.Hypot(x, y); length > limit {
		return x * limit / length, y * limit / length
	}
	return x, y
}
