package main

import (
	"context"
	"fmt"
	"math"
	"runtime/debug"
	"time"
)

// defaultMemory is what the Go runtime may take. With the program's own code it stays under 1 GB.
const defaultMemory = 900e6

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
		for metric(liveBytes) <= allowed/6*5 {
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
