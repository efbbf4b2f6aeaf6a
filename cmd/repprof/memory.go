package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// defaultMemory is what the Go runtime may take. With the program's own code it stays under 1 GB.
const defaultMemory = 900e6

// liveHeap is what the last collection left.
func liveHeap() int64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// By default the heap doubles between collections. These are the percentages that it grows by instead, once it is large.
const (
	// Decoding holds much and, once clients have joined, throws little away.
	decodingGrowth = 12
	playingGrowth  = 40
)

// gcPercent is how far the heap may grow past what is live.
func gcPercent(live int64, least int) int {
	// Below smallHeap, time matters more than memory. Go adds the global variables to what is live.
	const smallHeap, globals = 60 << 20, 8 << 20
	return max(int(100*(smallHeap-live)/(live+globals)), least)
}

// tuneCollector keeps to gcPercent, unless the user has set another.
func tuneCollector(least int) {
	if os.Getenv("GOGC") != "" {
		return
	}
	var tune func(struct{})
	tune = func(struct{}) {
		debug.SetGCPercent(gcPercent(liveHeap(), least))
		runtime.AddCleanup(new(*int), tune, struct{}{}) // so again after the next collection
	}
	tune(struct{}{})
}

// allowedMemory is the default, or the user's GOMEMLIMIT if that is more.
func allowedMemory() int64 {
	limit := debug.SetMemoryLimit(-1)
	if limit == math.MaxInt64 {
		debug.SetMemoryLimit(defaultMemory)
		return defaultMemory
	}
	return max(limit, defaultMemory)
}

// A memoryError is why a command was stopped. Its value is the bytes that were allowed.
type memoryError int64

func (e memoryError) Error() string {
	return fmt.Sprintf("this input needs more than the %.1f GB of memory that repprof allows itself; "+
		"pick one server with --port, or allow more with the environment variable GOMEMLIMIT, such as GOMEMLIMIT=4GiB", float64(e)/1e9)
}

// limitMemory returns a context that is cancelled when the live heap nears what is
// allowed. Each table has a limit of its own, but an input may fill several at once.
func limitMemory(parent context.Context, allowed int64) context.Context {
	const every = 20 * time.Millisecond
	ctx, cancel := context.WithCancelCause(parent)
	go func() {
		// The rest is for what is read before the command notices.
		for liveHeap() <= allowed/6*5 {
			select {
			case <-time.After(every):
			case <-ctx.Done():
				return
			}
		}
		cancel(memoryError(allowed))
	}()
	return ctx
}
