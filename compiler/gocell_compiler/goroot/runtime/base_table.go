package runtime

// A chained hash table with lock-free reads, for the runtime's caches. A link is immutable once it is
// published, and growth builds new chains, so a reader always sees a consistent table.

import (
	"internal/runtime/atomic"
	"math/bits"
	"unsafe"
)

// A readMostlyTable maps hashes to values. It stores no keys: the caller compares the values along a chain.
type readMostlyTable[T any] struct {
	buckets atomic.Pointer[[]*tableLink[T]] // the length is a power of two
	lock    mutex
	count   int
}

type tableLink[T any] struct {
	next  *tableLink[T]
	hash  uintptr
	value T
}

// getChain returns the head of the chain that holds all links with this hash, or nil.
func (t *readMostlyTable[T]) getChain(hash uintptr) *tableLink[T] {
	buckets := t.buckets.Load()
	if buckets == nil {
		return nil
	}
	return (*tableLink[T])(atomic.Loadp(getBucket(*buckets, hash)))
}

func (t *readMostlyTable[T]) add(hash uintptr, value T) {
	lock(&t.lock)
	buckets := t.buckets.Load()
	if buckets == nil || t.count >= len(*buckets)/2 {
		buckets = t.rehash(buckets)
		t.buckets.StoreNoWB(buckets)
	}
	addLink(*buckets, hash, value)
	t.count++
	unlock(&t.lock)
}

// rehash returns a bucket array twice as long as old, with a copy of each link.
func (t *readMostlyTable[T]) rehash(old *[]*tableLink[T]) *[]*tableLink[T] {
	size := 256
	if old != nil {
		size = 2 * len(*old)
	}
	buckets := make([]*tableLink[T], size)
	if old != nil {
		for _, link := range *old {
			for ; link != nil; link = link.next {
				addLink(buckets, link.hash, link.value)
			}
		}
	}
	return &buckets
}

func (t *readMostlyTable[T]) reset() {
	lock(&t.lock)
	t.buckets.StoreNoWB(nil)
	t.count = 0
	unlock(&t.lock)
}

func addLink[T any](buckets []*tableLink[T], hash uintptr, value T) {
	bucket := getBucket(buckets, hash)
	link := &tableLink[T]{next: *(**tableLink[T])(bucket), hash: hash, value: value}
	atomic.StorepNoWB(bucket, unsafe.Pointer(link))
}

func getBucket[T any](buckets []*tableLink[T], hash uintptr) unsafe.Pointer {
	return unsafe.Pointer(&buckets[hash&uintptr(len(buckets)-1)])
}

// getOrAdd returns the value for address, and calls compute if there is none yet. Two goroutines may both
// compute a missing value.
func (t *readMostlyTable[T]) getOrAdd(address uintptr, compute func() T) T {
	// Multiplication by an odd number and rotation are bijective, so equal hashes mean equal addresses.
	hash := uintptr(bits.RotateLeft64(uint64(address)*0x9E3779B97F4A7C15, 32))
	for link := t.getChain(hash); link != nil; link = link.next {
		if link.hash == hash {
			return link.value
		}
	}
	value := compute()
	t.add(hash, value)
	return value
}
