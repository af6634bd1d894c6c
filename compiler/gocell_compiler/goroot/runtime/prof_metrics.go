package runtime

// The values of runtime/metrics that MemStats does not have. That package's overlay assigns their names.

import _ "unsafe" // for go:linkname

// schedulerStats is declared in the overlay too.
type schedulerStats = struct {
	Goroutines, Created                   uint64
	Running, Runnable, Waiting, InSyscall uint64
	Threads, GCPercent, LiveBytes         uint64
}

//go:linkname readSchedulerStats runtime/metrics.readSchedulerStats
func readSchedulerStats() (stats schedulerStats) {
	runWithWorldStopped(func() {
		forEachGoroutine(func(g *goroutine) {
			stats.Goroutines++
			switch {
			case g.inSyscall:
				stats.InSyscall++
			case g.isSuspendedCoroutine || g.state.Load() == goroutineParked:
				stats.Waiting++
			case g.holdsProcessor():
				stats.Running++
			default:
				stats.Runnable++
			}
		})
		stats.Created, stats.Threads = goroutines.lastID-mainGoroutineID, uint64(threads.count.Load())
		stats.GCPercent, stats.LiveBytes = uint64(settings.gcPercent), uint64(collector.liveBytes)
	})
	return stats
}

func (g *goroutine) holdsProcessor() bool {
	for i := range getActiveProcessors() {
		if t := scheduler.processors[i].thread; t != nil && t.current == g {
			return true
		}
	}
	return false
}

// godebugCounters holds a reader for each GODEBUG setting that has changed the behaviour of a library
// package.
var godebugCounters struct {
	lock    mutex
	readers map[string]func() uint64
}

//go:linkname registerCounter internal/godebug.registerMetric
func registerCounter(name string, read func() uint64) {
	lock(&godebugCounters.lock)
	if godebugCounters.readers == nil {
		godebugCounters.readers = map[string]func() uint64{}
	}
	godebugCounters.readers[name] = read
	unlock(&godebugCounters.lock)
}

//go:linkname readCounter runtime/metrics.readCounter
func readCounter(name string) uint64 {
	lock(&godebugCounters.lock)
	read := godebugCounters.readers[name]
	unlock(&godebugCounters.lock)
	if read == nil {
		return 0
	}
	return read()
}
