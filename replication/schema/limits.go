package schema

import (
	"math"
	"slices"

	"repprof/internal/engine"
)

// Limits are the engine settings that refuse a payload or close a connection.
type Limits struct {
	ReliableBuffer           int // bunches, per channel and direction
	MaxBunchBytes            int
	PartialReliableThreshold int // pieces; 0 is off
	FastArrayChanges         int // changes, or deletes, in one update
	ClientRate               int // bytes a second
	MulticastsPerUpdate      int // unreliable calls of one RPC in one update of its actor
	// Assumed lists, by file key, the limits that are guessed for this engine.
	Assumed []string
}

var limitKeys = []struct {
	key         string
	least, most int
	field       func(*Limits) *int
}{
	{"reliable_buffer", 2, 1 << 16, func(l *Limits) *int { return &l.ReliableBuffer }},
	{"max_bunch_bytes", 1, 1 << 28, func(l *Limits) *int { return &l.MaxBunchBytes }},
	{"partial_reliable_threshold", 0, 1 << 16, func(l *Limits) *int { return &l.PartialReliableThreshold }},
	{"fast_array_changes", 1, noChangeLimit, func(l *Limits) *int { return &l.FastArrayChanges }},
	{"client_rate", 1, math.MaxInt32, func(l *Limits) *int { return &l.ClientRate }},
	{"multicasts_per_update", 1, 1 << 16, func(l *Limits) *int { return &l.MulticastsPerUpdate }},
}

// noChangeLimit is more changes than any bunch can hold.
const noChangeLimit = 1 << 24

// stockLimits has each row's defaults up to the next row's release. The partial
// threshold was turned on somewhere from 5.0 to 5.4; off raises no false alarm.
var stockLimits = []struct {
	since engine.Version
	Limits
}{
	// buffer, bunch, partial, changes, rate, multicasts
	{engine.UE4_25, Limits{256, 65536, 0, noChangeLimit, 15000, 2, nil}},
	{engine.UE4_26, Limits{256, 65536, 0, 2048, 100000, 2, nil}},
	{engine.UE5_0, Limits{256, 65536, 0, 2048, 100000, 2, []string{"partial_reliable_threshold"}}},
	{engine.UE5_4, Limits{512, 65536, 8, 2048, 100000, 2, nil}},
}

func defaultLimits(v engine.Version) (l Limits) {
	for _, row := range stockLimits {
		if v.AtLeast(row.since) {
			l = row.Limits
		}
	}
	l.Assumed = slices.Clone(l.Assumed)
	return l
}

func readLimits(v value) map[string]int {
	var keys []string
	for _, l := range limitKeys {
		keys = append(keys, l.key)
	}
	r, limits := v.Record(keys...), map[string]int{}
	for _, l := range limitKeys {
		if v := r.Get(l.key); v.Given() {
			limits[l.key] = v.Int(l.least, l.most)
		}
	}
	return limits
}

// lay sets the limits that a file gives, which are then no longer assumed.
func (l *Limits) lay(given map[string]int) {
	for _, limit := range limitKeys {
		if n, ok := given[limit.key]; ok {
			*limit.field(l) = n
			l.Assumed = slices.DeleteFunc(l.Assumed, func(key string) bool { return key == limit.key })
		}
	}
}
