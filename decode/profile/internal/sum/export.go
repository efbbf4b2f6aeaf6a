package sum

import (
	"time"

	"repprof/decode/profile/internal/tally"
	"repprof/decode/span"
)

// maxPoints is how many sends of a name are kept apart, before it is worth a series.
const maxPoints = 32

// An Export is one name that GUID exports carried.
type Export struct {
	Path            string
	Amount, Repeats Amount
	FirstRepeat     Position
	// Actors has the bits that each actor class's bunches carried.
	Actors map[string]int64

	traces [2]trace // by direction
	// Most names are sent once to each client, and a series would be nearly all zeros.
	points []point
	series tally.Series
}

type point struct {
	at   time.Duration // from the timeline's start
	bits int64
}

func (s *Sum) exportNamed(path string) *Export {
	if e := s.Exports.byKey[path]; e != nil {
		return e
	}
	return s.Exports.get(Tidy(path), Other, s.scale*maxExports, func(got string) *Export { return &Export{Path: got} })
}

func (s *Sum) export(name *span.ExportedName) {
	// One with no path is left in the rest of the category.
	if name.Time < s.opts.From || name.Path == "" {
		return
	}
	e, bits, joining := s.exportNamed(name.Path), int64(name.Bits), name.Time < s.Conn.steadyFrom
	e.Amount.add(1, bits, joining)
	if name.Repeat {
		e.Repeats.add(1, bits, joining)
		e.FirstRepeat.KeepEarliest(Position{name.Time, name.Frame, s.Position.Conn, s.File})
	}
	if name.Actor != nil {
		class := s.ClassOf(name.Actor).Name
		Put(&e.Actors, class, e.Actors[class]+bits)
	}
	s.logExport(e, bits, name.Time-s.opts.From)
	e.chart(&s.Clock, point{name.Time - s.opts.From, bits})
}

func (e *Export) chart(clock *tally.Clock, points ...point) {
	e.points = append(e.points, points...)
	if len(e.points) >= maxPoints {
		e.Series(clock)
	}
}

// Series returns its bits over time.
func (e *Export) Series(clock *tally.Clock) *tally.Series {
	past := *clock
	for _, p := range e.points {
		past.Seek(p.at)
		e.series.Add(&past, p.bits)
	}
	e.points = e.points[:0]
	return &e.series
}

func (e *Export) merge(other *Export, clock *tally.Clock) {
	e.Amount.Merge(other.Amount)
	e.Repeats.Merge(other.Repeats)
	e.FirstRepeat.KeepEarliest(other.FirstRepeat)
	for class, bits := range other.Actors {
		Put(&e.Actors, class, e.Actors[class]+bits)
	}
	e.series.Merge(clock, &other.series)
	e.chart(clock, other.points...)
}
