package runtime

// What sync.Pool and atomic.Value need: pinning a goroutine to its processor, and a hook that clears the pools
// before each collection.

import _ "unsafe" // for go:linkname

// syncPinProcessor disables preemption until syncUnpinProcessor, and returns the processor's index.
//
//go:linkname syncPinProcessor sync.runtime_procPin
func syncPinProcessor() int {
	enterCritical()
	return getThread().processor.id
}

//go:linkname syncUnpinProcessor sync.runtime_procUnpin
func syncUnpinProcessor() { leaveCritical() }

//go:linkname atomicPinProcessor sync/atomic.runtime_procPin
func atomicPinProcessor() int { return syncPinProcessor() }

//go:linkname atomicUnpinProcessor sync/atomic.runtime_procUnpin
func atomicUnpinProcessor() { leaveCritical() }

//go:linkname syncRegisterPoolCleanup sync.runtime_registerPoolCleanup
func syncRegisterPoolCleanup(cleanup func()) { collector.clearSyncPools = cleanup }
