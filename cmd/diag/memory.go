package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// limitGarbage lets garbage grow to a tenth of the live heap, or to a fixed amount if that is more. Go's default, as
// much again as is live, doubles the memory of a job of a million tasks, and collects all the time in a small one.
var limitGarbage = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		setGCPercent()
	}
})

func setGCPercent() {
	const leastBytes, leastPercent, mostPercent = 24 << 20, 10, 400
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := 100 * leastBytes / max(live[0].Value.Uint64(), 1)
	debug.SetGCPercent(int(min(max(percent, leastPercent), mostPercent)))

	// This runs again after the next collection.
	runtime.AddCleanup(new(*int), func(struct{}) { setGCPercent() }, struct{}{})
}
