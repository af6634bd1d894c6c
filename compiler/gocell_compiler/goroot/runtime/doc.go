// Package runtime is gocell's run-time system: the scheduler, the allocator, the collector, and the operations
// that compiled code and Go's library call. It is ordinary Go with a little assembly, and it has the public API
// of Go's package of this name.
//
// One decision shapes most of it: nothing moves. Objects and stacks keep their addresses, so the collector can
// scan stacks conservatively. LLVM then optimizes Go code with no stack maps, safe points or write barriers.
//
// # Scheduler
//
// Goroutines run on OS threads, and a thread needs one of GOMAXPROCS processors to run them. Each processor has
// a run queue, and idle ones steal work. All blocking is built on park and unpark, and a goroutine that parks
// switches directly to the next. A monitor thread fires timers, polls the network and detects deadlocks.
//
//	sched_goroutine.go, sched_thread.go   the records of goroutines and threads
//	sched_runqueue.go, sched_loop.go      processors, run queues and work stealing
//	sched_park.go, sched_switch_*.s       blocking and context switches
//	sched_monitor.go                      the monitor's event loop
//	sync_*                                channels, select and package sync, on top of park
//
// # Preemption
//
// A signal suspends a thread at any instruction, unless it is in one of the runtime's critical sections. That
// serves both to stop the world and to end a time slice. A preempted goroutine keeps its thread, and only its
// processor goes to another.
//
//	sched_suspend.go   the signal handler, and stopping the world
//	sync_lock.go       critical sections and spin locks
//	sched_syscall.go   blocking system calls
//
// # Stacks
//
// Each stack is a fixed address range of up to 1 GB, whose pages are committed on demand. A guard below it
// catches overflow, so functions have no stack check.
//
//	stack_pool.go    allocation and reuse
//	stack_fault.go   growth and overflow
//
// # Allocator
//
// The heap is one address range, divided into pages. A span of pages holds the objects of one size class. Each
// thread allocates from its own run of free slots by advancing a cursor, which the compiler inlines.
//
//	heap_classes.go   size classes
//	heap_pages.go     spans and the page allocator
//	heap_alloc.go     the fast path, its refill, and lazy sweeping
//	heap_budget.go    memory limits
//
// # Collector
//
// The collector is a stop-the-world, parallel mark-sweep. It scans the roots conservatively, and heap objects
// by their pointer masks. The mark bits then tell the allocator which slots are free.
//
//	gc_collect.go     the cycle and its pacing
//	gc_mark.go        the mark phase
//	gc_frames.go      scanning stacks
//	gc_finalizer.go   finalizers, cleanups and weak pointers
//
// # Host interface
//
// In a notebook the runtime lives in a worker process, whose Python code is called the host. The host links
// each cell into the process, and runs it as a job. Every goroutine belongs to the job that started it, so a
// cell can be interrupted or fail while the process and its variables survive.
//
//	host_api.go                           the functions that the host calls
//	host_cell.go                          jobs, and stopping their goroutines
//	host_module.go                        the linker's records of loaded code
//	host_program.go, heap_transfer.go     whole programs, which run in a process of their own
//	host_executable.go                    the entry point of a standalone executable
//
// # Other files
//
//	lang_*    what compiled code calls: defer, panic, maps, slices, strings, interfaces and print
//	lib_*     what Go's library declares without a body: reflect, os, syscall and GODEBUG
//	trace_*   stack walking, debug information and failure reports
//	prof_*    profiles and metrics
//	os_*      Linux: system calls, virtual memory and signals
//	base_*    intrinsics, settings and small utilities
//
// Names such as mallocgc, newproc and chansend are the symbols that compiled code, Go's library or other modules
// link to (see also linkname_compat.go), so they keep Go's spelling.
//
// # Directives
//
//	//gocell:inline        always inline the function
//	//gocell:noreturn      the function does not return
//	//gocell:nonilchecks   omit the function's nil checks
//	//go:noescape          the function retains no pointer argument; here also on functions with a body
//
// To start reading, follow one goroutine: hostRun, startJob, runScheduler, goroutineMain, park. Then follow one
// object: allocate, refill, collectGarbage.
package runtime
