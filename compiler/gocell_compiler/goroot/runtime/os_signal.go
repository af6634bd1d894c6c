package runtime

// Signal handlers, and the runtime's side of os/signal.
//
// A handler only sets a pending bit, and the monitor wakes the goroutine that receives signals. As in Go,
// most signals for which no program has subscribed are ignored.

import (
	"internal/abi"
	"internal/runtime/atomic"
	"math/bits"
	_ "unsafe" // for go:linkname
)

var signals struct {
	subscribed, pending uint64 // a bit for each signal, changed atomically
	receiver            atomic.Pointer[goroutine]
	isReceiverIdle      atomic.Uint32
	isQuitPending       atomic.Uint32
	original            [numSignals]*signalAction // what os/signal replaced
}

func getSignalBit(signal uint32) uint64 { return 1 << (signal - 1) }

func hasSignalSubscription() bool { return atomic.Load64(&signals.subscribed) != 0 }

func installSignalHandlers() {
	requireSyscall("rt_sigaction",
		setSignalHandler(sigSuspend, abi.FuncPCABIInternal(handleSuspendSignal), actionRestart))
	requireSyscall("rt_sigaction", setSignalHandler(sigSegv, abi.FuncPCABIInternal(handleFaultSignal), 0))
	requireSyscall("rt_sigaction", setSignalHandler(sigBus, abi.FuncPCABIInternal(handleFaultSignal), 0))
	requireSyscall("rt_sigaction",
		setSignalHandler(sigInterruptSyscall, abi.FuncPCABIInternal(handleInterruptSyscallSignal), 0))
	for signal := uint32(1); signal < numSignals; signal++ {
		if getSignalBit(signal)&defaultActionSignals == 0 && !isReservedSignal(signal) && !isSharedSignal(signal) {
			setSignalHandler(signal, abi.FuncPCABIInternal(handleUserSignal), actionRestart)
		}
	}
}

// isReservedSignal reports whether os/signal must not change the handler of signal.
func isReservedSignal(signal uint32) bool {
	return signal == 0 || signal >= numSignals || signal == sigSegv || signal == sigBus
}

// isSharedSignal reports whether the runtime sends signal to its own threads, and so must keep its handler.
func isSharedSignal(signal uint32) bool { return signal == sigSuspend || signal == sigInterruptSyscall }

// forwardSharedSignal passes signal on to os/signal, unless it came from tgkill, as the runtime's own do.
func forwardSharedSignal(signal uint32, info *signalInfo) {
	const codeTgkill = -6 // SI_TKILL
	if info.code != codeTgkill {
		handleUserSignal(signal)
	}
}

// handleInterruptSyscallSignal has nothing to do for the runtime: the delivery of the signal itself
// interrupts a system call.
func handleInterruptSyscallSignal(signal uint32, info *signalInfo) { forwardSharedSignal(signal, info) }

func handleUserSignal(signal uint32) {
	if atomic.Load64(&signals.subscribed)&getSignalBit(signal) != 0 {
		atomic.Or64(&signals.pending, getSignalBit(signal))
		wakeMonitor()
	} else if signal == sigQuit {
		signals.isQuitPending.Store(1)
		wakeMonitor()
	}
}

// dumpGoroutinesAndExit is the default action for SIGQUIT.
func dumpGoroutinesAndExit() {
	writeError(appendOtherGoroutines([]byte("SIGQUIT: quit\n")))
	exitProcess(2)
}

// raiseWithDefaultAction sends signal to the calling thread with its default action, which ends the process
// once the signal is not blocked.
func raiseWithDefaultAction(signal uint32) {
	setSignalHandler(signal, handlerDefault, 0)
	signalThread(getThreadID(), uintptr(signal))
}

// deliverSignals wakes the goroutines that handle pending signals. The monitor calls it.
func deliverSignals() {
	if signals.isQuitPending.Swap(0) != 0 {
		startSystemGoroutine(dumpGoroutinesAndExit)
	}
	if g := signals.receiver.Load(); g != nil && atomic.Load64(&signals.pending) != 0 {
		unpark(g)
	}
}

// replaceHandler installs code for signal, and saves the original action for signalDisable.
func replaceHandler(signal uint32, code uintptr) {
	if isSharedSignal(signal) {
		return
	}
	if signals.original[signal] == nil {
		signals.original[signal] = new(signalAction)
		libcSigaction(signal, nil, signals.original[signal])
	}
	setSignalHandler(signal, code, actionRestart)
}

//go:linkname signalEnable os/signal.signal_enable
func signalEnable(signal uint32) {
	if !isReservedSignal(signal) {
		atomic.Or64(&signals.subscribed, getSignalBit(signal))
		replaceHandler(signal, abi.FuncPCABIInternal(handleUserSignal))
	}
}

//go:linkname signalDisable os/signal.signal_disable
func signalDisable(signal uint32) {
	if !isReservedSignal(signal) {
		if original := signals.original[signal]; original != nil {
			libcSigaction(signal, original, nil)
		}
		atomic.And64(&signals.subscribed, ^getSignalBit(signal))
	}
}

//go:linkname signalIgnore os/signal.signal_ignore
func signalIgnore(signal uint32) {
	if !isReservedSignal(signal) {
		replaceHandler(signal, handlerIgnore)
		atomic.And64(&signals.subscribed, ^getSignalBit(signal))
	}
}

//go:linkname isSignalIgnored os/signal.signal_ignored
func isSignalIgnored(signal uint32) bool {
	var action signalAction
	return libcSigaction(signal, nil, &action) == 0 && action.handler == handlerIgnore
}

// signalReceive blocks until a subscribed signal is pending, and returns its number.
//
//go:linkname signalReceive os/signal.signal_recv
func signalReceive() uint32 {
	g := getGoroutine()
	g.owner = owner{cell: &noCell}
	signals.receiver.StoreNoWB(g)
	for {
		if pending := atomic.Load64(&signals.pending); pending != 0 {
			signal := uint32(bits.TrailingZeros64(pending)) + 1
			signals.isReceiverIdle.Store(0)
			atomic.And64(&signals.pending, ^getSignalBit(signal))
			return signal
		}
		signals.isReceiverIdle.Store(1)
		park("signal wait", nil)
	}
}

//go:linkname signalWaitUntilIdle os/signal.signalWaitUntilIdle
func signalWaitUntilIdle() {
	for atomic.Load64(&signals.pending) != 0 || signals.isReceiverIdle.Load() == 0 {
		deschedule(switchYield)
	}
}

// osHandleSigpipe follows a write to a broken standard output. That ends an executable, but not a notebook.
//
//go:linkname osHandleSigpipe os.sigpipe
func osHandleSigpipe() {
	job := getRunningJob()
	isHandled := atomic.Load64(&signals.subscribed)&getSignalBit(sigPipe) != 0 || isSignalIgnored(sigPipe)
	if job != nil && job.kind == jobProcess && !isHandled {
		raiseWithDefaultAction(sigPipe)
	}
}

// osIgnoreSIGSYS and osRestoreSIGSYS surround probes of new system calls. Only Android needs them.
//
//go:linkname osIgnoreSIGSYS os.ignoreSIGSYS
func osIgnoreSIGSYS() {}

//go:linkname osRestoreSIGSYS os.restoreSIGSYS
func osRestoreSIGSYS() {}

// syscallBeforeFork blocks all signals. A forked child shares the parent's memory, so no handler may run in
// it before it has restored the default actions.
//
//go:linkname syscallBeforeFork syscall.runtime_BeforeFork
func syscallBeforeFork() {
	enterCritical()
	prepareToBlockSignals()
	setSignalMask(allSignals)
}

//go:linkname syscallAfterFork syscall.runtime_AfterFork
func syscallAfterFork() {
	setSignalMask(0)
	leaveCritical()
}

//go:linkname syscallAfterForkInChild syscall.runtime_AfterForkInChild
func syscallAfterForkInChild() {
	for signal := uint32(1); signal < numSignals; signal++ {
		if !isSignalIgnored(signal) {
			setSignalHandler(signal, handlerDefault, 0)
		}
	}
	setSignalMask(0)
}

//go:linkname syscallBeforeExec syscall.runtime_BeforeExec
func syscallBeforeExec() { enterCritical() }

//go:linkname syscallAfterExec syscall.runtime_AfterExec
func syscallAfterExec() { leaveCritical() }
