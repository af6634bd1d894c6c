package runtime

// Virtual memory. The heap and the stacks never move, so each is assigned a large address range, and commits
// parts of it on demand. Only committed memory counts towards RLIMIT_DATA, or towards the commit limit under
// strict overcommit.
//
// A range is normally reserved with an inaccessible mapping. RLIMIT_AS would count that too, so a process
// under any limit leaves its ranges unmapped, at addresses that Linux does not choose by itself. That also
// halves the number of mappings for each stack.

import (
	"math/bits"
	"unsafe"
)

const (
	protNone      = 0
	protRead      = 1
	protReadWrite = 3

	adviseDontNeed     = 4
	adviseHugePage     = 14
	adviseNoHugePage   = 15
	adviseGuardInstall = 102
	adviseGuardRemove  = 103

	resourceData         = 2
	resourceAddressSpace = 9
	resourceUnlimited    = ^uintptr(0)
)

var virtualMemory struct {
	size      uintptr // of the address space
	pageSize  uintptr // the system's
	isLimited bool    // untouched mappings count towards some limit
	limit     uintptr // the lower of RLIMIT_AS and RLIMIT_DATA

	nextRange, rangesEnd uintptr // the addresses that reserveRange has left
}

//go:linkname libcMallopt mallopt
func libcMallopt(option, value int32) int32

// initVirtualMemory runs on the host's thread, whose stack lies near the top of the address space.
func initVirtualMemory() {
	vm := &virtualMemory
	vm.size, vm.pageSize = 1<<bits.Len64(uint64(uintptr(frameAddress()))), uintptr(libcGetpagesize())
	vm.limit = min(getResourceLimit(resourceAddressSpace), getResourceLimit(resourceData))
	vm.isLimited = vm.limit != resourceUnlimited || !canMap(vm.size/8, protReadWrite)
	// Linux maps downwards from near the top. With an unlimited stack it maps downwards from a sixth of
	// the address space, and in the legacy layout upwards from a third. link/mapping.py has 88/512 to 89/512.
	vm.nextRange, vm.rangesEnd = vm.size/512*89, vm.size/512*170
	if vm.isLimited {
		const maxMallocArenas = -8 // glibc would reserve 64 MB for each thread that starts another
		libcMallopt(maxMallocArenas, 1)
	}
}

func getResourceLimit(resource uintptr) uintptr {
	limits := [2]uintptr{resourceUnlimited}
	rawSyscall(sysGetrlimit, resource, uintptr(unsafe.Pointer(&limits)), 0, 0, 0, 0)
	return limits[0]
}

// mapMemory maps size zeroed bytes, at hint if that range is free. It returns mmap's result.
func mapMemory(hint, size, protection uintptr) uintptr {
	const privateAnonymousNoReserve = 0x2 | 0x20 | 0x4000
	return rawSyscall(sysMmap, hint, size, protection, privateAnonymousNoReserve, noDescriptor, 0)
}

func unmapMemory(address, size uintptr) { rawSyscall(sysMunmap, address, size, 0, 0, 0, 0) }

// canMap reports whether the process's limits allow a further mapping of size bytes.
func canMap(size, protection uintptr) bool {
	address := mapMemory(0, size, protection)
	if getErrno(address) != 0 {
		return false
	}
	unmapMemory(address, size)
	return true
}

// allocateMapping maps size writable bytes, and throws if it cannot.
func allocateMapping(size uintptr) uintptr {
	address := mapMemory(0, size, protReadWrite)
	if getErrno(address) == errNoMemory {
		throwOutOfMemory(size)
	}
	return requireSyscall("mmap", address)
}

// reserveRange returns the start of size addresses that commitMemory accepts, or 0 if there are none.
// Callers hold stacks.lock, once goroutines run.
func reserveRange(size uintptr) uintptr {
	vm := &virtualMemory
	size = roundUp(size, hugePageSize) + hugePageSize
	address := vm.nextRange
	if !vm.isLimited {
		address = mapMemory(address, size, protNone)
	}
	if getErrno(address) != 0 || vm.isLimited && address+size > vm.rangesEnd {
		return 0
	}
	vm.nextRange += size
	return roundUp(address, hugePageSize)
}

// commitMemory makes a part of a reserved range accessible. It returns false if a limit forbids that.
func commitMemory(address, size uintptr) bool {
	if !virtualMemory.isLimited {
		return isWithinLimits("mprotect", rawSyscall(sysMprotect, address, size, protReadWrite, 0, 0, 0))
	}
	mapped := mapMemory(address, size, protReadWrite)
	if isWithinLimits("mmap", mapped) && mapped != address {
		unmapMemory(mapped, size) // another mapping is in the way
	}
	return mapped == address
}

// isWithinLimits returns false if result is ENOMEM, and true on success. It throws for any other error.
func isWithinLimits(syscallName string, result uintptr) bool {
	if getErrno(result) == errNoMemory {
		return false
	}
	requireSyscall(syscallName, result)
	return true
}

// decommitMemory undoes commitMemory, and discards the contents.
func decommitMemory(address, size uintptr) {
	if virtualMemory.isLimited {
		unmapMemory(address, size)
		return
	}
	discardMemory(address, size)
	protectMemory(address, size, protNone)
}

// discardMemory returns pages to the system. They read as zero afterwards.
func discardMemory(address, size uintptr) {
	if !adviseMemory(address, size, adviseDontNeed) { // refused for locked memory, and by some sandboxes
		memclr(unsafe.Pointer(address), size)
	}
}

// adviseMemory calls madvise, and reports whether it succeeded.
func adviseMemory(address, size, advice uintptr) bool {
	return rawSyscall(sysMadvise, address, size, advice, 0, 0, 0) == 0
}

// protectMemory calls mprotect, and throws if it fails.
func protectMemory(address, size, protection uintptr) {
	requireSyscall("mprotect", rawSyscall(sysMprotect, address, size, protection, 0, 0, 0))
}

const regionStep = 256 << 10

// A growingRegion is a reserved range of which a prefix is committed.
type growingRegion struct{ base, committed uintptr }

func reserveRegion(size uintptr) growingRegion {
	base := reserveRange(size)
	if base == 0 {
		throwOutOfMemory(size)
	}
	return growingRegion{base: base}
}

// commitPrefix makes the first size bytes accessible. It returns false if a limit forbids that.
func (r *growingRegion) commitPrefix(size uintptr) bool {
	if size <= r.committed {
		return true
	}
	size = roundUp(size, regionStep)
	if !commitMemory(r.base+r.committed, size-r.committed) {
		return false
	}
	r.committed = size
	return true
}
