package main

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// By default the heap doubles between collections. These are the percentages that it grows by instead, once it is large.
const (
	// Decoding holds much and, once clients have joined, throws little away.
	decodingGrowth = 12
	playingGrowth  = 40
)

const liveBytes, allocatedBytes, collections = "/gc/heap/live:bytes", "/gc/heap/allocs:bytes", "/gc/cycles/total:gc-cycles"

func metric(name string) int64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// A pacer says when the collector next runs.
type pacer struct {
	growth          int
	live, allocated int64 // at the last collection
}

// next takes what a collection left, and all that was allocated until then. It returns the GOGC to go on with.
func (p *pacer) next(live, allocated int64) int {
	// Below smallHeap, time matters more than memory. Go adds the global variables to what is live.
	const smallHeap, globals, joining = 60 << 20, 8 << 20, 10 << 20
	growth := p.growth
	// While clients join, most of what is allocated stays, and collecting sooner would free little.
	if 2*(live-p.live) > allocated-p.allocated {
		growth += min(growth, int(100*joining/(live+globals)))
	}
	p.live, p.allocated = live, allocated
	return max(int(100*(smallHeap-live)/(live+globals)), growth)
}

// tuneCollector paces the collector, unless the user has set GOGC.
func tuneCollector(growth int) {
	if os.Getenv("GOGC") != "" {
		return
	}
	p := pacer{growth: growth}
	debug.SetGCPercent(p.next(0, 0))
	// A cleanup would tell of a collection too late: it waits for the sweep, which on busy cores lasts until the next.
	go func() {
		var seen int64
		for range time.Tick(10 * time.Millisecond) {
			if now := metric(collections); now != seen {
				seen = now
				debug.SetGCPercent(p.next(metric(liveBytes), metric(allocatedBytes)))
			}
		}
	}()
}
