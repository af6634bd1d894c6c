package metrics

// The set of metrics is the implementation's to choose. All lists those that gocell's runtime measures,
// and Read answers any other with KindBad.

import (
	"internal/godebugs"
	"runtime"
	"runtime/debug"
)

type schedulerStats = struct {
	Goroutines, Created                   uint64
	Running, Runnable, Waiting, InSyscall uint64
	Threads, GCPercent, LiveBytes         uint64
}

func readSchedulerStats() schedulerStats
func readCounter(name string) uint64

func readAllMetrics() map[string]uint64 {
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	s := readSchedulerStats()
	values := map[string]uint64{
		"/cgo/go-to-c-calls:calls":                    uint64(runtime.NumCgoCall()),
		"/gc/cycles/automatic:gc-cycles":              uint64(m.NumGC - m.NumForcedGC),
		"/gc/cycles/forced:gc-cycles":                 uint64(m.NumForcedGC),
		"/gc/cycles/total:gc-cycles":                  uint64(m.NumGC),
		"/gc/gogc:percent":                            s.GCPercent,
		"/gc/gomemlimit:bytes":                        uint64(debug.SetMemoryLimit(-1)),
		"/gc/heap/allocs:bytes":                       m.TotalAlloc,
		"/gc/heap/allocs:objects":                     m.Mallocs,
		"/gc/heap/frees:bytes":                        m.TotalAlloc - m.Alloc,
		"/gc/heap/frees:objects":                      m.Frees,
		"/gc/heap/goal:bytes":                         m.NextGC,
		"/gc/heap/live:bytes":                         s.LiveBytes,
		"/gc/heap/objects:objects":                    m.HeapObjects,
		"/gc/heap/tiny/allocs:objects":                0, // no objects are packed into shared blocks
		"/memory/classes/heap/free:bytes":             m.HeapIdle - m.HeapReleased,
		"/memory/classes/heap/objects:bytes":          m.HeapAlloc,
		"/memory/classes/heap/released:bytes":         m.HeapReleased,
		"/memory/classes/heap/stacks:bytes":           m.StackInuse,
		"/memory/classes/heap/unused:bytes":           m.HeapInuse - m.HeapAlloc,
		"/memory/classes/metadata/mcache/free:bytes":  m.MCacheSys - m.MCacheInuse,
		"/memory/classes/metadata/mcache/inuse:bytes": m.MCacheInuse,
		"/memory/classes/metadata/mspan/free:bytes":   m.MSpanSys - m.MSpanInuse,
		"/memory/classes/metadata/mspan/inuse:bytes":  m.MSpanInuse,
		"/memory/classes/metadata/other:bytes":        m.GCSys,
		"/memory/classes/os-stacks:bytes":             m.StackSys - m.StackInuse,
		"/memory/classes/other:bytes":                 m.OtherSys,
		"/memory/classes/profiling/buckets:bytes":     m.BuckHashSys,
		"/memory/classes/total:bytes":                 m.Sys,
		"/sched/gomaxprocs:threads":                   uint64(runtime.GOMAXPROCS(0)),
		"/sched/goroutines-created:goroutines":        s.Created,
		"/sched/goroutines/not-in-go:goroutines":      s.InSyscall,
		"/sched/goroutines/runnable:goroutines":       s.Runnable,
		"/sched/goroutines/running:goroutines":        s.Running,
		"/sched/goroutines/waiting:goroutines":        s.Waiting,
		"/sched/goroutines:goroutines":                s.Goroutines,
		"/sched/threads/total:threads":                s.Threads,
	}
	for _, setting := range godebugs.All {
		if !setting.Opaque && setting.Package != "runtime" {
			name := "/godebug/non-default-behavior/" + setting.Name + ":events"
			values[name] = readCounter(name)
		}
	}
	return values
}

func All() []Description {
	var supported []Description
	values := readAllMetrics()
	for _, description := range allDesc {
		if _, ok := values[description.Name]; ok {
			supported = append(supported, description)
		}
	}
	return supported
}

func Read(samples []Sample) {
	values := readAllMetrics()
	for i := range samples {
		samples[i].Value = Value{}
		if value, ok := values[samples[i].Name]; ok {
			samples[i].Value = Value{kind: KindUint64, scalar: value}
		}
	}
}
