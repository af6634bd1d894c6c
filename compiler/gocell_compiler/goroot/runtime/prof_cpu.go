package runtime

// The sampling CPU profiler, behind runtime/pprof and the profile command. An interval timer makes Linux
// signal the thread that is using the CPU, and the handler copies that thread's return addresses into a ring
// buffer.

import (
	"internal/abi"
	"internal/runtime/atomic"
	"internal/strconv"
	"unsafe"
)

const (
	sigProfile     = 27
	profilingTimer = 2
	maxSamples     = 1 << 14
)

type cpuSample struct {
	depth     atomic.Uint32 // 0 until the handler has filled it in
	returnPCs [maxProfiledFrames]uintptr
}

var sampler struct {
	inUse                 atomic.Uint32
	samples               *[maxSamples]cpuSample
	labels                *[maxSamples]unsafe.Pointer // of each sample; these are in the heap
	writeIndex, readIndex atomic.Uint32
	lostCount             atomic.Uint32 // while the ring was full
}

type intervalTimer struct {
	interval, first struct{ seconds, microseconds int64 }
}

//go:linkname libcSetitimer setitimer
//go:noescape
func libcSetitimer(which int32, timer, previous *intervalTimer) int32

// claimSampler reserves and resets the sampler. It returns false if another profile is using it.
func claimSampler() bool {
	if !sampler.inUse.CompareAndSwap(0, 1) {
		return false
	}
	if sampler.samples == nil {
		sampler.samples = (*[maxSamples]cpuSample)(unsafe.Pointer(allocateMapping(unsafe.Sizeof(*sampler.samples))))
		sampler.labels = new([maxSamples]unsafe.Pointer)
	}
	drainSamples(func([]uintptr, unsafe.Pointer) {}) // any that came late for the last profile
	sampler.lostCount.Store(0)
	setSignalHandler(sigProfile, abi.FuncPCABIInternal(handleProfileSignal), actionRestart)
	return true
}

func releaseSampler() { sampler.inUse.Store(0) }

// setSampleRate requests hz samples a second, or none if hz is 0. Linux takes at most one in each of its
// ticks.
func setSampleRate(hz int64) {
	var timer intervalTimer
	if hz > 0 {
		period := max(1e6/hz, 1)
		timer.interval.seconds, timer.interval.microseconds = period/1e6, period%1e6
		timer.first = timer.interval
	}
	libcSetitimer(profilingTimer, &timer, nil)
}

func handleProfileSignal(_ uint32, _ *signalInfo, interrupted *signalContext) {
	t := bindSignalledThread()
	if t == nil {
		return
	}
	index := sampler.writeIndex.Load()
	if index-sampler.readIndex.Load() == maxSamples || !sampler.writeIndex.CompareAndSwap(index, index+1) {
		sampler.lostCount.Add(1)
		return
	}
	s, depth := &sampler.samples[index%maxSamples], 1
	s.returnPCs[0] = interrupted.pc + 1
	if g := t.current; g != nil {
		depth += g.copyReturnPCs(s.returnPCs[1:], interrupted.sp, interrupted.fp)
		sampler.labels[index%maxSamples] = g.language.profileLabels
	}
	s.depth.StoreRelease(uint32(depth))
}

// drainSamples calls visit for each sample in the ring, and removes it. Each stack is in the form of Callers.
func drainSamples(visit func(stack []uintptr, labels unsafe.Pointer)) {
	for ; ; sampler.readIndex.Add(1) {
		index := sampler.readIndex.Load() % maxSamples
		s := &sampler.samples[index]
		if s.depth.Load() == 0 {
			return
		}
		visit(expandInlinedCalls(s.returnPCs[:s.depth.Swap(0)]), sampler.labels[index])
		sampler.labels[index] = nil
	}
}

// profileCall runs fn, and returns a line for each sample: function, file and line of each frame, between tabs.
func profileCall(fn func()) string {
	if !claimSampler() {
		panicPlain("a CPU profile is already being taken")
	}
	defer releaseSampler()
	func() {
		defer setSampleRate(0)
		setSampleRate(1000)
		fn()
	}()

	var text []byte
	drainSamples(func(stack []uintptr, _ unsafe.Pointer) {
		for _, pc := range stack {
			p := findLocation(pc - 1)
			text = append(text, p.function+"\t"+p.file+"\t"+strconv.Itoa(p.line)+"\t"...)
		}
		text = append(text, '\n')
	})
	return string(text)
}

// cpuProfile is the state of runtime/pprof's profile. It has the sampler until it has read the last sample.
var cpuProfile struct {
	hz        int64 // 0 if there is no profile
	stopped   atomic.Uint32
	hasHeader bool
	reader    atomic.Pointer[goroutine]
}

// SetCPUProfileRate starts a profile with hz samples a second, or stops it if hz is not positive.
func SetCPUProfileRate(hz int) {
	switch p := &cpuProfile; {
	case hz > 0 && claimSampler():
		p.hz, p.hasHeader = int64(hz), false
		p.stopped.Store(0)
		setSampleRate(p.hz)
	case hz > 0:
		writeError([]byte("runtime: cannot set cpu profile rate until previous profile has finished.\n"))
	case p.hz != 0:
		setSampleRate(0)
		p.stopped.Store(1)
		if g := p.reader.Load(); g != nil {
			unpark(g)
		}
	}
}

// readCPUProfile returns the next records, each with its labels. A record is its length, an unused timestamp,
// a count and a stack. The first has the rate as its count.
//
//go:linkname readCPUProfile runtime/pprof.readProfile
func readCPUProfile() (data []uint64, labels []unsafe.Pointer, isLast bool) {
	const readInterval = 100e6
	p := &cpuProfile
	if p.hz == 0 {
		return nil, nil, true
	}
	appendRecord := func(count uint64, stack []uintptr, sampleLabels unsafe.Pointer) {
		data, labels = append(data, uint64(3+len(stack)), 0, count), append(labels, sampleLabels)
		for _, pc := range stack {
			data = append(data, uint64(pc))
		}
	}
	if !p.hasHeader {
		p.hasHeader = true
		appendRecord(uint64(p.hz), nil, nil)
	}
	p.reader.StoreNoWB(getGoroutine())
	if p.stopped.Load() == 0 && !parkUntil("sleep", nanotime()+readInterval) {
		stopGoroutine()
	}
	isLast = p.stopped.Load() != 0
	drainSamples(func(stack []uintptr, labels unsafe.Pointer) { appendRecord(1, stack, labels) })
	if lost := sampler.lostCount.Swap(0); lost > 0 {
		appendRecord(0, []uintptr{uintptr(lost)}, nil)
	}
	if isLast {
		p.hz = 0
		releaseSampler()
	}
	return data, labels, isLast
}
