package route

import (
	"slices"
	"time"

	"repprof/decode/internal/probe"
	"repprof/replication/schema"
)

// A server that is met without a Welcome is watched for this long, on this many flows,
// since the maps of a game may differ only in what is seldom sent.
const (
	mapWait    = 3 * time.Second
	mapFlows   = 4
	mapSamples = 1024
)

// mayGuessMap reports whether there are maps to try, and no schema says that this is another game.
func (s *Schemas) mayGuessMap() bool {
	if s.maps == nil || len(s.mapNames) == 0 {
		return false
	}
	in, err := s.compile("", schema.Release{})
	// Files that make no sense alone may be meant to lie over a map's.
	return err != nil || !slices.ContainsFunc(in.Classes, func(c *schema.Class) bool { return !c.Stock })
}

// awaitsMap reports whether a flow with no handshake should be watched for longer.
func (r *Router) awaitsMap(q *inquiry) bool {
	return r.now-q.start < mapWait && len(q.samples) < mapSamples && r.Schemas.mayGuessMap()
}

// guessMap returns the map that reads a flow, and others of its server that wait behind it, or "".
func (r *Router) guessMap(f *flow, found *probe.Finding, release schema.Release) string {
	flows, seen := [][]probe.Sample{found.Plain}, []*flow{f}
	for i := 0; i < r.lookahead.queue.Len() && len(flows) < mapFlows; i++ {
		other := (*r.lookahead.queue.At(i)).flow
		end := slices.Index(other.ends[:], f.ends[found.Server])
		if end < 0 || other.inquiry == nil || slices.Contains(seen, other) {
			continue
		}
		samples := slices.Clone(other.inquiry.samples[:min(len(other.inquiry.samples), mapSamples)])
		for j := range samples {
			samples[j].End ^= end ^ found.Server
		}
		flows, seen = append(flows, samples), append(seen, other)
	}
	return probe.FindMap(flows, &found.Framing, r.Schemas.mapNames, func(name string) (*schema.Schema, error) {
		return r.Schemas.compile(name, release)
	})
}
