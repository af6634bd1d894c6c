package runtime

// A bump allocator for the runtime's own records, which are outside the heap and are never freed.

import "unsafe"

var permanentArena struct {
	lock       mutex
	next, end  uintptr
	totalBytes uintptr
}

// allocatePermanent returns size zeroed bytes that are never freed, and that the collector does not scan.
func allocatePermanent(size uintptr) unsafe.Pointer {
	const chunk = 256 << 10
	size = roundUp(size, 8)
	lock(&permanentArena.lock)
	if permanentArena.next+size > permanentArena.end {
		permanentArena.next = allocateMapping(chunk)
		permanentArena.end = permanentArena.next + chunk
		permanentArena.totalBytes += chunk
	}
	address := permanentArena.next
	permanentArena.next += size
	unlock(&permanentArena.lock)
	return unsafe.Pointer(address)
}
