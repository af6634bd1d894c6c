package runtime

// Redirection of a job's output. While a job runs, what its own goroutines write to standard output and error
// can go to two other descriptors, so that the host can separate it from the output of earlier cells'
// goroutines.

import _ "unsafe" // for go:linkname

var jobOutputFDs [2]int // zero where there is no redirection

// hostSetJobOutput sets those descriptors. The host calls it between jobs.
func hostSetJobOutput(stdout, stderr int) { jobOutputFDs = [2]int{stdout, stderr} }

// getOutputFD returns the descriptor that the calling goroutine writes to instead of fd.
//
//go:linkname getOutputFD syscall.runtime_outputFD
func getOutputFD(fd int) int {
	if fd != 1 && fd != 2 {
		return fd
	}
	if redirected := jobOutputFDs[fd-1]; redirected != 0 {
		if g := getGoroutine(); g != nil && g.cell == getRunningJob() {
			return redirected
		}
	}
	return fd
}
