package syscall

// A notebook can redirect the standard output and error of one job's goroutines. See runtime/host_output.go.

func runtime_outputFD(fd int) int

//gocell:original writeDescriptor
func write(fd int, p []byte) (n int, err error) { return writeDescriptor(runtime_outputFD(fd), p) }

//gocell:original startProcess
func StartProcess(argv0 string, argv []string, attr *ProcAttr) (pid int, handle uintptr, err error) {
	if attr != nil {
		redirected := *attr
		redirected.Files = make([]uintptr, len(attr.Files))
		for i, fd := range attr.Files {
			redirected.Files[i] = uintptr(runtime_outputFD(int(fd)))
		}
		attr = &redirected
	}
	return startProcess(argv0, argv, attr)
}
