package poll

import "unsafe"

//go:linkname trackDescriptor runtime.trackDescriptor
func trackDescriptor(field *int, invalidate func(field unsafe.Pointer))

// Init also tells the runtime of the descriptor, which a whole program's variable may hold when it ends.
//
//gocell:original initUntracked
func (fd *FD) Init(net string, pollable bool) error {
	trackDescriptor(&fd.Sysfd, markClosed)
	return fd.initUntracked(net, pollable)
}

func markClosed(sysfd unsafe.Pointer) {
	fd := (*FD)(unsafe.Add(sysfd, -int(unsafe.Offsetof(FD{}.Sysfd))))
	fd.fdmu, fd.pd = fdMutex{state: mutexClosed}, pollDesc{}
}
