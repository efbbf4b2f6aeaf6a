package main

import (
	"os"
	"runtime/debug"
)

// ballast is never touched, so it takes no memory. It keeps the collector from
// running all the time while the heap is small.
var ballast []byte

// tuneCollector keeps the heap close to what is live. By default it grows to twice
// that, which is a waste: decoding holds much and, once clients have joined, throws little away.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		ballast = make([]byte, 48<<20)
		debug.SetGCPercent(20)
	}
}
