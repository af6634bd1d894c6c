package runtime

// Small functions that library packages declare without a body and the runtime defines. A call of one that is
// defined nowhere panics with "gocell does not support" and its name.

import _ "unsafe" // for go:linkname

//go:linkname syncFatal sync.fatal
func syncFatal(message string) { fatal(message) }

//go:linkname syncThrow sync.throw
func syncThrow(message string) { fatal(message) }

//go:linkname mutexFatal internal/sync.fatal
func mutexFatal(message string) { fatal(message) }

//go:linkname mutexThrow internal/sync.throw
func mutexThrow(message string) { fatal(message) }

//go:linkname uniqueAwaitCleanups unique.runtime_blockUntilEmptyCleanupQueue
func uniqueAwaitCleanups(timeout int64) bool { return awaitCleanups(timeout) }

// awaitCleanups waits up to timeout nanoseconds for the pending cleanups to finish. The tests of packages
// sync and unique call it.
//
//go:linkname awaitCleanups sync_test.runtime_blockUntilEmptyCleanupQueue
func awaitCleanups(timeout int64) (done bool) {
	for deadline := nanotime() + timeout; !done && nanotime() < deadline; Gosched() {
		lock(&weakTable.lock)
		done = weakTable.pending == nil && !weakTable.isRunning
		unlock(&weakTable.lock)
	}
	return done
}

// Cryptography.

//go:linkname randFatal crypto/rand.fatal
func randFatal(message string) { fatal(message) }

//go:linkname sysrandFatal crypto/internal/sysrand.fatal
func sysrandFatal(message string) { fatal(message) }

//go:linkname fipsFatal crypto/internal/fips140.fatal
func fipsFatal(message string) { fatal(message) }

//go:linkname fipsGetIndicator crypto/internal/fips140.getIndicator
func fipsGetIndicator() uint8 { return getGoroutine().language.fipsIndicator }

//go:linkname fipsSetIndicator crypto/internal/fips140.setIndicator
func fipsSetIndicator(indicator uint8) { getGoroutine().language.fipsIndicator = indicator }

//go:linkname fipsIsBypassed crypto/fips140.isBypassed
func fipsIsBypassed() bool { return getGoroutine().language.fipsBypassed }

//go:linkname fipsSetBypass crypto/fips140.setBypass
func fipsSetBypass() { getGoroutine().language.fipsBypassed = true }

//go:linkname fipsUnsetBypass crypto/fips140.unsetBypass
func fipsUnsetBypass() { getGoroutine().language.fipsBypassed = false }

// markStandardCrypto does nothing. The library calls it only to leave a marker in the executable.
//
//go:linkname markStandardCrypto crypto/internal/boring/sig.StandardCrypto
func markStandardCrypto() {}

// programBuildInfo is set by the linker. A notebook has none.
//
//go:linkname programBuildInfo
var programBuildInfo string

// debugModuleInfo returns the build information with 16 bytes of padding at each end, which package debug
// strips.
//
//go:linkname debugModuleInfo runtime/debug.modinfo
func debugModuleInfo() string {
	if programBuildInfo == "" {
		return ""
	}
	padding := string(make([]byte, 16))
	return padding + programBuildInfo + padding
}
