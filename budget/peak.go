package budget

import (
	"math"
	"slices"
	"strings"

	"repprof/decode/profile"
)

// The ways in which a part's share of a worst second can be known, as its text puts them.
const (
	peakExact    = "%s"
	peakNearby   = "about %s"
	peakNotKnown = "%s on average"
)

// restOfPeak names what the parts leave of their worst second.
const restOfPeak = "(headers and the rest)"

// peakParts divides a subject's worst second, and says how well. Where the profile
// does not keep that second, the parts have their mean rates.
func (c *catalog) peakParts(s *subject, d profile.Direction) (parts []part, wording string) {
	parts = c.parts(s, d)
	if s.usage[d] == nil || len(parts) == 0 {
		return parts, peakNotKnown
	}
	peak := s.usage[d].Worst.PeakRate
	if rows, prefix := c.peakRows(s, d); len(rows) > 0 {
		return withRest(c.partsOfRows(rows, prefix), peak.Value), peakExact
	}
	bits, whole := c.bitsNear(s, d, peak.Place)
	if whole == 0 {
		return parts, peakNotKnown
	}
	for i := range parts {
		parts[i].rate = math.Floor(bits[parts[i].name] / whole * float64(peak.Value))
	}
	return withRest(parts, peak.Value), peakNearby
}

// peakRows returns those of a connection or a class, and the start that their names share.
func (c *catalog) peakRows(s *subject, d profile.Direction) (rows []profile.Share, prefix string) {
	if s.connection != nil {
		return s.connection.Flow(d).PeakRows, ""
	}
	for i := range c.Classes {
		if k := &c.Classes[i]; &k.Usage == s.usage[d] {
			return k.PeakRows, k.Name + "."
		}
	}
	return nil, ""
}

func (c *catalog) partsOfRows(rows []profile.Share, prefix string) (parts []part) {
	for _, row := range rows {
		p := part{name: strings.TrimPrefix(row.Name, prefix), rate: float64(row.Bits)}
		for _, selector := range []string{propertyRule, rpcRule} {
			if s := c.find(false, selector, row.Name); s != nil {
				p.source = s.source
			}
		}
		parts = append(parts, p)
	}
	return parts
}

// withRest makes the parts add up to the whole, but for what rounding leaves.
func withRest(parts []part, whole int64) []part {
	rest := float64(whole)
	for _, p := range parts {
		rest -= p.rate
	}
	if rest < float64(len(parts)) {
		return parts
	}
	if i := slices.IndexFunc(parts, func(p part) bool { return p.name == fastArrayFraming }); i >= 0 {
		parts[i].rate += rest
		return parts
	}
	return append(parts, part{name: restOfPeak, rate: rest})
}

// bitsNear returns the bits of a subject and of its parts, by name, in the steps of a
// breakdown that cover the second up to a place. Steps longer than that would blur it.
func (c *catalog) bitsNear(s *subject, d profile.Direction, end profile.Place) (parts map[string]float64, whole float64) {
	b := c.BreakdownOf(end.Connection, d)
	if b == nil {
		return nil, 0
	}
	step, at := float64(b.StepBuckets)*c.Timeline.BucketSeconds, end.Seconds-c.Timeline.StartSeconds
	if step > 1 {
		return nil, 0
	}
	parts = map[string]float64{}
	for _, t := range b.Tracks {
		var bits float64
		for i := max(int((at-1)/step)-t.First, 0); i <= int(at/step)-t.First && i < len(t.Bits); i++ {
			bits += float64(t.Bits[i])
		}
		own, path := c.usageOf(t, d) == s.usage[d], strings.Join(t.Path, ".")
		switch {
		case own && path == "":
			whole += bits
		case own && t.Kind == profile.TrackActor:
			parts["("+path+")"] += bits
		case own:
			parts[path] += bits
		case t.Kind == profile.TrackRow && path == "" && slices.Contains(s.rows, &c.Costs[t.Index]):
			parts[c.Costs[t.Index].Name] += bits
			whole += bits
		case t.Kind == profile.TrackRow && path == "":
			parts[c.Costs[t.Index].Subject()] += bits * c.actorsShare(s, t.Index)
		}
	}
	return parts, whole
}

// usageOf returns the figures of the entry that a track follows.
func (c *catalog) usageOf(t profile.Track, d profile.Direction) *profile.Usage {
	switch t.Kind {
	case profile.TrackRow:
		return &c.Costs[t.Index].Usage
	case profile.TrackStruct:
		return c.Structs[t.Index].Usage(d)
	case profile.TrackActor:
		return &c.Actors[t.Index].Usage
	}
	return nil
}

// actorsShare is how much of a row was sent for the subject, if that is an actor.
func (c *catalog) actorsShare(s *subject, cost int) float64 {
	for _, a := range s.actors {
		for _, row := range a.Rows {
			if row.Cost == cost && row.Bits > 0 {
				return float64(row.Bits) / float64(max(c.Costs[cost].Bits, row.Bits))
			}
		}
	}
	return 0
}
