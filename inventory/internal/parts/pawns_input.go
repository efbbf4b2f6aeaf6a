package parts

import (
	"encoding/binary"
	"math"
	"math/rand/v2"

	"repprof/inventory/internal/game"
	"repprof/replication"
)

// An angle is in 1/65,536 of a turn, as the engine sends it.
type angle uint16

func angleOf(radians float64) angle { return angle(int64(math.Round(radians / math.Pi * (1 << 15)))) }

func (a angle) radians() float64 { return float64(a) * math.Pi / (1 << 15) }
func (a angle) degrees() float64 { return float64(a) * 180 / (1 << 15) }

// An input is one frame of a player's controls: the bits of ServerMovePacked.
type input struct {
	timestamp      float32
	heading, pitch angle
	running        bool
}

const inputBytes = 9

func (in input) bytes() []byte {
	b := make([]byte, inputBytes)
	binary.LittleEndian.PutUint32(b, math.Float32bits(in.timestamp))
	binary.LittleEndian.PutUint16(b[4:], uint16(in.heading))
	binary.LittleEndian.PutUint16(b[6:], uint16(in.pitch))
	if in.running {
		b[8] = 1
	}
	return b
}

func readInput(b []byte) input {
	return input{
		timestamp: math.Float32frombits(binary.LittleEndian.Uint32(b)),
		heading:   angle(binary.LittleEndian.Uint16(b[4:])),
		pitch:     angle(binary.LittleEndian.Uint16(b[6:])),
		running:   b[8] != 0,
	}
}

// A walker runs from one spot near home to the next, and sometimes rests there.
// It steers by its own reckoning, so that the network cannot change its input.
type walker struct {
	random       *rand.Rand
	seconds      float64 // in one frame
	x, y         float64 // from home
	goalX, goalY float64
	rest, look   int // frames left
	lookStep     angle
	input        input
}

func walk(b *game.Bot) {
	b.NeedPawn(PawnClass)
	w := walker{random: b.Rand("walk"), seconds: b.Interval().Seconds()}
	b.Every(0, func(pawn *replication.Object) { pawn.Call("ServerMovePacked", w.step().bytes()) })
}

func (w *walker) step() input {
	stride := speed * w.seconds
	if math.Hypot(w.goalX-w.x, w.goalY-w.y) < stride {
		sin, cos := math.Sincos(2 * math.Pi * w.random.Float64())
		radius := roam * math.Sqrt(w.random.Float64())
		w.goalX, w.goalY = radius*cos, radius*sin
		w.rest = max(0, w.random.IntN(90)-45)
	}
	w.input.timestamp += float32(w.seconds)
	if w.input.running = w.rest == 0; w.input.running {
		w.input.heading = angleOf(math.Atan2(w.goalY-w.y, w.goalX-w.x))
		sin, cos := math.Sincos(w.input.heading.radians())
		w.x, w.y = w.x+stride*cos, w.y+stride*sin
	} else {
		w.rest--
	}
	w.glance()
	return w.input
}

// glance looks up or down for a few frames, about once a second.
func (w *walker) glance() {
	const frames, furthest = 8, 6000
	if w.look > 0 {
		w.input.pitch += w.lookStep
		w.look--
	} else if w.random.IntN(24) == 0 {
		goal := w.random.IntN(2*furthest) - furthest
		w.look, w.lookStep = frames, angle((goal-int(int16(w.input.pitch)))/frames)
	}
}
