package runtime

// Finalizers, cleanups and weak pointers.
//
// Each is a weak record in a hash table, which holds its object's address as an integer, so that it does not
// keep the object alive. After marking, the records of unmarked objects expire, and a system goroutine runs
// their actions.

import (
	"internal/abi"
	"unsafe"
)

type weakRecord struct {
	address     uintptr // 0 once the object has died
	kind        weakKind
	id          uint64
	action      func(unsafe.Pointer)
	resurrected unsafe.Pointer // a finalizer's object, while it waits to run
	next        *weakRecord
}

type weakKind uint8

const (
	kindWeakPointer weakKind = iota
	kindFinalizer
	kindCleanup
)

var weakTable struct {
	lock        mutex
	buckets     []*weakRecord // a hash table by address
	count       int
	lastID      uint64
	pending     *weakRecord // expired records whose actions have yet to run
	queuedCount uint64      // how many have ever been added to pending
	isRunning   bool        // a goroutine is running them
	runner      *goroutine  // that goroutine, once it has started
}

// The callers of the functions from here to SetFinalizer hold weakTable.lock.

func getWeakBucket(address uintptr) **weakRecord {
	return &weakTable.buckets[address*0x9e3779b97f4a7c15>>32&uintptr(len(weakTable.buckets)-1)]
}

func (w *weakRecord) insertInBucket() {
	bucket := getWeakBucket(w.address)
	w.next, *bucket = *bucket, w
}

// register adds w to the table, which it grows if that is full.
func (w *weakRecord) register() {
	if old := weakTable.buckets; weakTable.count >= len(old) {
		weakTable.buckets = make([]*weakRecord, max(2*len(old), 64))
		for _, rest := range old {
			for rest != nil {
				moved := rest
				rest = rest.next
				moved.insertInBucket()
			}
		}
	}
	weakTable.count++
	w.insertInBucket()
}

// findWeakRecord returns the link that points to the matching record, or nil.
func findWeakRecord(address uintptr, kind weakKind, id uint64) **weakRecord {
	if weakTable.count == 0 {
		return nil
	}
	for link := getWeakBucket(address); *link != nil; link = &(*link).next {
		if w := *link; w.address == address && w.kind == kind && w.id == id {
			return link
		}
	}
	return nil
}

func unlinkWeakRecord(link **weakRecord) {
	if link != nil {
		w := *link
		*link, w.next = w.next, nil
		weakTable.count--
	}
}

// SetFinalizer arranges a call of finalizer(obj) once obj is unreachable. A nil finalizer cancels that.
func SetFinalizer(obj any, finalizer any) {
	t := abi.TypeOf(obj)
	if t == nil {
		fatal("runtime.SetFinalizer: first argument is nil")
	}
	if t.Kind() != abi.Pointer {
		fatal("runtime.SetFinalizer: first argument is not a pointer")
	}
	p := abi.Escape((*abi.EmptyInterface)(unsafe.Pointer(&obj)).Data)
	var action func(unsafe.Pointer)
	if finalizer != nil {
		action = newFinalizerAction(obj, finalizer)
	}
	if findObject(uintptr(p)) == 0 {
		return // it will never be freed
	}
	lock(&weakTable.lock)
	existing := findWeakRecord(uintptr(p), kindFinalizer, 0)
	if action == nil {
		unlinkWeakRecord(existing)
	} else if existing == nil {
		(&weakRecord{address: uintptr(p), kind: kindFinalizer, action: action}).register()
	}
	unlock(&weakTable.lock)
	if action != nil && existing != nil {
		fatal("runtime.SetFinalizer: finalizer already set")
	}
	KeepAlive(p)
	clearDeadStack()
}

// A Cleanup is the key of a weakRecord in weakTable. It holds no pointer, so it keeps no object alive.
type Cleanup struct {
	id      uint64
	address uintptr
}

// AddCleanup arranges a call of cleanup(arg) once ptr is unreachable.
func AddCleanup[T, S any](ptr *T, cleanup func(S), arg S) Cleanup {
	p := unsafe.Pointer(abi.Escape(ptr))
	if p == nil {
		panic("runtime.AddCleanup: ptr is nil")
	}
	if kind := abi.TypeFor[S]().Kind(); (kind == abi.Pointer || kind == abi.UnsafePointer) &&
		*(*unsafe.Pointer)(unsafe.Pointer(&arg)) == p {
		panic("runtime.AddCleanup: ptr is equal to arg, cleanup will never run")
	}
	return addCleanup(p, func(unsafe.Pointer) { cleanup(arg) })
}

func addCleanup(p unsafe.Pointer, action func(unsafe.Pointer)) Cleanup {
	if findObject(uintptr(p)) == 0 {
		return Cleanup{}
	}
	w := &weakRecord{address: uintptr(p), kind: kindCleanup, action: action}
	lock(&weakTable.lock)
	weakTable.lastID++
	w.id = weakTable.lastID
	w.register()
	unlock(&weakTable.lock)
	KeepAlive(p)
	return Cleanup{w.id, uintptr(p)}
}

// Stop unlinks the record of c, if weakTable still holds it.
func (c Cleanup) Stop() {
	lock(&weakTable.lock)
	unlinkWeakRecord(findWeakRecord(c.address, kindCleanup, c.id))
	unlock(&weakTable.lock)
}

// registerWeakPointer returns the weak pointer handle for p. Equal pointers get the same handle.
//
//go:linkname registerWeakPointer weak.runtime_registerWeakPointer
func registerWeakPointer(p unsafe.Pointer) unsafe.Pointer {
	var w *weakRecord
	lock(&weakTable.lock)
	if link := findWeakRecord(uintptr(p), kindWeakPointer, 0); link != nil {
		w = *link
	} else {
		w = &weakRecord{address: uintptr(p)}
		w.register()
	}
	unlock(&weakTable.lock)
	KeepAlive(p)
	return unsafe.Pointer(w)
}

// loadWeakPointer returns the pointer for handle, or nil. It needs no lock: once the address is in a
// register, it is a conservative root.
//
//go:linkname loadWeakPointer weak.runtime_makeStrongFromWeak
func loadWeakPointer(handle unsafe.Pointer) unsafe.Pointer {
	return unsafe.Pointer((*weakRecord)(handle).address)
}

func (w *weakRecord) isObjectDead() bool {
	return !mayBeReachable(unsafe.Pointer(w.address))
}

// processWeakRecords runs after marking, and expires the records of dead objects. It first marks what each
// finalizer's object points to, so finalizers run in dependency order, and cleanups after them.
func (m *marker) processWeakRecords() {
	for _, w := range weakTable.buckets {
		for ; w != nil; w = w.next {
			if w.kind == kindFinalizer && w.isObjectDead() {
				m.scanContents(findObject(w.address))
			}
		}
	}
	m.markTransitively()
	for kind := kindWeakPointer; kind <= kindCleanup; kind++ {
		for i := range weakTable.buckets {
			for link := &weakTable.buckets[i]; *link != nil; {
				if w := *link; w.kind == kind && w.isObjectDead() {
					unlinkWeakRecord(link)
					m.expireWeakRecord(w)
				} else {
					link = &w.next
				}
			}
		}
	}
	m.markTransitively()
}

// expireWeakRecord clears w and queues its action. A finalizer's object is resurrected until that has run.
func (m *marker) expireWeakRecord(w *weakRecord) {
	if w.kind == kindFinalizer {
		w.resurrected = unsafe.Pointer(w.address)
		m.markPointer(w.address)
	}
	w.address = 0
	if w.kind != kindWeakPointer {
		w.next, weakTable.pending = weakTable.pending, w
		weakTable.queuedCount++
	}
}

// startFinalizers starts a goroutine for the pending actions, unless one is running. The world must be
// stopped.
func startFinalizers() {
	if weakTable.pending != nil && !weakTable.isRunning {
		weakTable.isRunning, weakTable.runner = true, nil
		startSystemGoroutine(runFinalizers)
	}
}

// yieldToFinalizers yields until the pending actions have run, one of them blocks, or the timeout expires.
func yieldToFinalizers() {
	const timeout = 250e6 // nanoseconds
	for deadline := nanotime() + timeout; weakTable.isRunning && nanotime() < deadline; Gosched() {
		runner := weakTable.runner
		if runner == getGoroutine() || runner != nil && runner.state.Load() == goroutineParked {
			return
		}
	}
}

func runFinalizers() {
	weakTable.runner = getGoroutine()
	// If an action panics in a notebook, the next collection starts another goroutine.
	defer func() { weakTable.isRunning = false }()
	for {
		lock(&weakTable.lock)
		w := weakTable.pending
		if w != nil {
			weakTable.pending, w.next = w.next, nil
		}
		unlock(&weakTable.lock)
		if w == nil {
			return
		}
		action, object := w.action, w.resurrected
		w.action, w.resurrected = nil, nil
		action(object)
	}
}

// A Pinner keeps objects alive and at a fixed address. Objects never move, so it only has to reference them.
type Pinner struct{ pinned []any }

func (p *Pinner) Pin(pointer any) { p.pinned = append(p.pinned, pointer) }
func (p *Pinner) Unpin()          { p.pinned = nil }
