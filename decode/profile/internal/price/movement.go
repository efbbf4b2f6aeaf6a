package price

import (
	"math"
	"time"

	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/codec"
	"repprof/internal/wire"
)

// LocationScale works out the scale of the RepMovement that an actor is spawned with.
// The scale is never sent, but the spawn has the same location. It returns 0 if they do not agree at any.
func LocationScale(p *span.Packet, actor *span.Object, s *span.Span, f *codec.Format) int {
	const leastDistance, tolerance = 100, 0.1
	var r bitio.Reader
	var m wire.RepMovement
	r.Reset(p.Data, int(s.Start)+int(s.Head), int(s.Start+s.Bits))
	m.Read(&r, &f.Dialect, &f.Movement)
	length := func(v [3]float64) float64 { return math.Hypot(math.Hypot(v[0], v[1]), v[2]) }
	spawned, sent := length(p.Location(actor)), length(m.Location)*float64(f.Movement.LocationScale)
	for _, scale := range [...]int{1, 10, 100} {
		if spawned >= leastDistance && math.Abs(sent/float64(scale)-spawned) < tolerance*spawned {
			return scale
		}
	}
	return 0
}

// SameUpdate reports whether what an actor sent at two times would go in one update, if
// it had at most that many in a second.
func SameUpdate(earlier, now time.Duration, frequency float64) bool {
	// Updates that are a period apart stay apart, on whichever side of a boundary jitter puts them.
	const nearlyPeriod = 0.9
	a, b := earlier.Seconds()*frequency, now.Seconds()*frequency
	return b-a < nearlyPeriod && math.Floor(a) == math.Floor(b)
}
