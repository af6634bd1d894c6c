package os

import "unsafe"

// Package internal/frontend, which says so to others, imports this one.
//
//go:linkname isNotebookProcess runtime.isNotebookProcess
var isNotebookProcess bool

// close leaves a notebook's standard streams open, because later cells need them.
//
//gocell:original closeDescriptor
func (file *file) close() error {
	if isNotebookProcess && file != nil && uint(file.pfd.Sysfd) <= 2 {
		return nil
	}
	return file.closeDescriptor()
}

// The runtime is told of each descriptor that internal/poll does not manage, since a whole program's variable
// may hold it when the program ends.

//go:linkname trackDescriptor runtime.trackDescriptor
func trackDescriptor(field *int, invalidate func(field unsafe.Pointer))

//gocell:original newUntrackedProcess
func newHandleProcess(pid int, handle uintptr) *Process {
	process := newUntrackedProcess(pid, handle)
	trackDescriptor((*int)(unsafe.Pointer(&process.handle.handle)), nil)
	return process
}

//gocell:original newUntrackedRoot
func newRoot(fd int, name string) (*Root, error) {
	directory, err := newUntrackedRoot(fd, name)
	if err == nil {
		trackDescriptor(&directory.root.fd, nil)
	}
	return directory, err
}
