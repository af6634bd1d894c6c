package runtime

// The entry point of a standalone executable, which has no host process and so makes the host's calls itself.

import "unsafe"

// A startupRecord is written by the linker (link/executable.py).
type startupRecord struct {
	rootsStart, rootsEnd uintptr
	count                int
	functions            [1 << 24]uintptr // each package's initialization, then main
}

// executableMain runs the program. stack is the initial stack, on which Linux has put the number of
// arguments, the arguments and the environment.
func executableMain(stack *[1 << 24]uintptr, startup *startupRecord) {
	args, env := unsafe.Pointer(&stack[1]), unsafe.Pointer(&stack[stack[0]+2])
	hostStart((*cStrings)(args), (*cStrings)(env))
	hostSetRoots(startup.rootsStart, startup.rootsEnd)
	hostRun(&startup.functions, startup.count, jobProcess)
	for {
		hostWait(-1) // the job ends the process
	}
}
