package session

import (
	"maps"
	"slices"
	"strings"

	"repprof/capture"
	"repprof/internal/units"
)

// Seen lists all that a source has seen: "3 UDP datagrams, 20 frames of TCP".
func Seen(stats capture.Stats) string {
	var seen []string
	if stats.Datagrams > 0 {
		seen = append(seen, units.Plural(stats.Datagrams, "UDP datagram"))
	}
	for _, kind := range slices.Sorted(maps.Keys(stats.Other)) {
		seen = append(seen, units.Plural(stats.Other[kind], "frame")+" of "+kind)
	}
	if stats.Dropped > 0 {
		seen = append(seen, units.Plural(stats.Dropped, "packet")+" that the capture dropped")
	}
	if len(seen) == 0 {
		return "no packets"
	}
	return strings.Join(seen, ", ")
}
